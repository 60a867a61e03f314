// The account's configuration of a private type. A hook's says whether, and for what, it runs.
import type * as api from "@aws-sdk/client-cloudformation";
import type { z } from "zod";
import { regionalArn } from "../../../common/arns.js";
import { isJsonObject, type JsonObject, parsedIfJson } from "../../../common/json.js";
import { without } from "../../../common/records.js";
import type { Location } from "../../../common/regions.js";
import { asMap, textsIn } from "../../../common/values.js";
import { hookDocument } from "../../../crds/hooks.js";
import { configurationOf, DEFAULT_CONFIGURATION, typeArnOf, versionToUse } from "../../../crds/registry.js";
import type { Sealed } from "../../../crds/schemas/common.js";
import type { RegistryType } from "../../../crds/schemas/registry.js";
import { recombine, separate } from "../../../engine/secrets.js";
import { Hidden, revealText } from "../../../engine/values.js";
import { documentProblems } from "../../../provisioners/registry/private-validation.js";
import type { AccountContext, StoreContext } from "../../context.js";
import { addressOf, changeType, findLiveType, registryError } from "../../extensions/addresses.js";
import { storedVersion } from "../../extensions/catalog.js";
import { schemaOf } from "../../extensions/descriptions.js";
import { PUBLIC_HOOKS } from "../../extensions/public-types.js";
import { unlessRefused } from "../../errors.js";

const MAX_ALIASES = 20;
const CONFIGURATION_ARN = /^(arn:.*?:type)-configuration(\/\w+\/[\w-]+)\/(\w+)$/;

function configurationArnOf(location: Location, { spec }: RegistryType, alias: string): string {
  const path = [spec.kind.toLowerCase(), spec.typeName.replaceAll("::", "-"), alias];
  return regionalArn(location, "cloudformation", `type-configuration/${path.join("/")}`);
}

function refuse(problems: string[]): void {
  if (problems.length > 0) throw registryError(`Model validation failed (${problems.slice(0, 10).join("\n")})`);
}

function parsed<T>(form: z.ZodType<T>, document: JsonObject): T {
  const { data, error } = form.safeParse(document);
  refuse(error?.issues.map(({ path, message }) => `${["#", ...path].join("/")}: ${message}`) ?? []);
  return data as T;
}

/** The schema of a registered type's configuration, with the definitions that it may refer to. */
async function configurationSchemaOf(context: AccountContext, type: RegistryType): Promise<JsonObject | undefined> {
  const { typeConfiguration, definitions = {} } = schemaOf(await storedVersion(context, versionToUse(type)));
  return isJsonObject(typeConfiguration) ? { definitions, ...typeConfiguration } : undefined;
}

async function checkedAndSealed(context: StoreContext, type: RegistryType, text: string): Promise<Sealed> {
  const { kind, typeName, activation } = type.spec;
  const document = parsedIfJson(text);
  if (!isJsonObject(document)) throw registryError("The configuration must be a JSON object.");
  const schema = await configurationSchemaOf(context, type);
  if (kind !== "HOOK") {
    if (!schema) throw registryError(`The schema of ${typeName} declares no typeConfiguration.`);
    refuse(documentProblems(schema, document));
    // It often holds the key of the service that the type manages.
    return context.hiddenValues.seal(type.metadata.namespace, separate(new Hidden(text)));
  }
  const { Properties } = parsed(hookDocument, document).CloudFormationConfiguration.HookConfiguration;
  const form = PUBLIC_HOOKS.get(activation?.originalTypeName ?? "")?.properties;
  if (form) parsed(form, Properties);
  else if (schema) refuse(documentProblems(schema, Properties));
  return { json: text };
}

export async function SetTypeConfiguration(
  input: api.SetTypeConfigurationInput,
  context: StoreContext,
): Promise<api.SetTypeConfigurationOutput> {
  const { ConfigurationAlias: alias = DEFAULT_CONFIGURATION, Configuration: text = "" } = input;
  const changed = await changeType(context, addressOf(context, { ...input, Arn: input.TypeArn }), async (type) => {
    const others = type.spec.configurations?.filter((one) => one.alias !== alias) ?? [];
    if (others.length >= MAX_ALIASES)
      throw registryError(`Stackyard keeps at most ${MAX_ALIASES} configurations of a type.`);
    const revision = (configurationOf(type, alias)?.revision ?? 0) + 1;
    const document = await checkedAndSealed(context, type, text);
    return { configurations: [...others, { alias, revision, time: new Date().toISOString(), document }] };
  });
  return { ConfigurationArn: configurationArnOf(context.location, changed, alias) };
}

async function shownText(context: StoreContext, type: RegistryType, document: Sealed): Promise<string> {
  if (type.spec.kind === "HOOK") return document.json;
  const text = revealText(recombine(await context.hiddenValues.open(type.metadata.namespace, document)) as Hidden);
  const pointers = textsIn((await configurationSchemaOf(context, type))?.writeOnlyProperties);
  const writeOnly = pointers.map((pointer) => pointer.split("/")[2]);
  return writeOnly.length > 0 ? JSON.stringify(without(asMap(parsedIfJson(text)), writeOnly)) : text;
}

async function describe(
  context: StoreContext,
  { TypeConfigurationArn = "", TypeConfigurationAlias, ...identifier }: api.TypeConfigurationIdentifier,
): Promise<api.TypeConfigurationDetails | undefined> {
  const [, start, path = "", alias = TypeConfigurationAlias] = CONFIGURATION_ARN.exec(TypeConfigurationArn) ?? [];
  const selector = start ? { Arn: start + path } : { ...identifier, Arn: identifier.TypeArn };
  const type = await findLiveType(context, addressOf(context, selector));
  const found = type && configurationOf(type, alias);
  return (
    found && {
      Arn: configurationArnOf(context.location, type, found.alias),
      Alias: found.alias,
      Configuration: await shownText(context, type, found.document),
      LastUpdated: new Date(found.time),
      TypeArn: typeArnOf(context.location, type.spec),
      TypeName: type.spec.typeName,
      IsDefaultConfiguration: found.alias === DEFAULT_CONFIGURATION,
    }
  );
}

export async function BatchDescribeTypeConfigurations(
  { TypeConfigurationIdentifiers: identifiers = [] }: api.BatchDescribeTypeConfigurationsInput,
  context: StoreContext,
): Promise<api.BatchDescribeTypeConfigurationsOutput> {
  const [TypeConfigurations, Errors]: [api.TypeConfigurationDetails[], api.BatchDescribeTypeConfigurationsError[]] = [
    [],
    [],
  ];
  for (const TypeConfigurationIdentifier of identifiers.slice(0, 100)) {
    const found = await unlessRefused(describe(context, TypeConfigurationIdentifier));
    if (found) TypeConfigurations.push(found);
    else Errors.push({ ErrorCode: "404", ErrorMessage: "TypeConfiguration not found", TypeConfigurationIdentifier });
  }
  return { TypeConfigurations, Errors, UnprocessedTypeConfigurations: identifiers.slice(100) };
}
