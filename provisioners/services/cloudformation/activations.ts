// TypeActivation and HookTypeConfig, and the two types that only a verified publisher can have.
import type * as api from "@aws-sdk/client-cloudformation";
import { isTrue, textAt } from "../../../common/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import { handlerError, ignoring } from "../../live/errors.js";
import type { Inspected, Target } from "../../provisioner.js";
import { cloudFormationClient } from "./client.js";
import {
  configurationAt,
  describeLive,
  GONE,
  hookConfigurationIn,
  hookDocumentOf,
  loggingOf,
  privateTypes,
} from "./registry-calls.js";

/** ActivateType would take over a hook of the same name, so a create first makes sure that there is none. */
async function claimName(cfn: api.CloudFormation, target: Target, TypeName: string | undefined): Promise<void> {
  const { type, physicalId, createProgress } = target;
  if (physicalId !== undefined || createProgress?.preexisting || TypeName === undefined) return;
  const holder = await ignoring(GONE, cfn.describeType({ Type: "HOOK", TypeName }));
  if (holder?.Visibility === "PRIVATE")
    throw handlerError(`Resource of type '${type}' with identifier '${TypeName}' already exists.`, "AlreadyExists");
  await createProgress?.begin([]);
}

/** Stores the ARN at once, so that a rollback finds a hook whose configuration is then refused. */
export async function activate(cfn: api.CloudFormation, target: Target, input: api.ActivateTypeInput): Promise<string> {
  await claimName(cfn, target, input.TypeNameAlias);
  const { Arn = "" } = await cfn.activateType(input);
  if (target.physicalId === undefined) await target.createProgress?.storeId(Arn);
  return Arn;
}

export async function deactivate(cfn: api.CloudFormation, { physicalId: Arn }: Target): Promise<void> {
  if (Arn !== undefined) await ignoring(GONE, cfn.deactivateType({ Arn }));
}

export const typeActivation = builtIn({
  client: cloudFormationClient,
  async create(cfn, target) {
    const text = (name: string): string | undefined => textAt(target.properties, name);
    const Arn = await activate(cfn, target, {
      ...{ Type: text("Type") as api.ThirdPartyType, TypeName: text("TypeName"), TypeNameAlias: text("TypeNameAlias") },
      ...{
        PublicTypeArn: text("PublicTypeArn"),
        PublisherId: text("PublisherId"),
        ExecutionRoleArn: text("ExecutionRoleArn"),
      },
      MajorVersion: Number(text("MajorVersion")) || undefined,
      VersionBump: text("VersionBump") as api.VersionBump | undefined,
      AutoUpdate: isTrue(target.properties.AutoUpdate ?? true),
      LoggingConfig: loggingOf(target.properties),
    });
    // Under another alias it is another hook.
    if (Arn !== target.physicalId) await deactivate(cfn, target);
    return { physicalId: Arn, attributes: { Arn } };
  },
  delete: deactivate,
  async inspect(cfn, { physicalId }) {
    const found = await describeLive(cfn, physicalId);
    if (!found?.OriginalTypeName) return undefined;
    const { Arn = "", Type = "HOOK", TypeName = "", OriginalTypeName, OriginalTypeArn = "", PublisherId = "" } = found;
    const properties = {
      Type,
      TypeName: OriginalTypeName,
      TypeNameAlias: TypeName,
      PublicTypeArn: OriginalTypeArn,
      PublisherId,
    };
    return {
      physicalId: Arn,
      attributes: { Arn },
      properties: { ...properties, ExecutionRoleArn: found.ExecutionRoleArn ?? null },
    };
  },
  list: async (connection, location) =>
    (await privateTypes(connection, location, { Filters: { Category: "ACTIVATED" } })).map(({ TypeArn }) => TypeArn),
});

function describedConfiguration(found: api.TypeConfigurationDetails): Inspected {
  const { Arn: ConfigurationArn = "", TypeArn = "", TypeName = "", Alias = "", Configuration = "" } = found;
  const properties = { TypeArn, TypeName, Configuration, ConfigurationAlias: Alias };
  return { physicalId: ConfigurationArn, attributes: { ConfigurationArn }, properties };
}

function configurationOf(
  cfn: api.CloudFormation,
  { physicalId = "" }: Target,
): Promise<api.TypeConfigurationDetails | undefined> {
  return physicalId.startsWith("arn:")
    ? configurationAt(cfn, { TypeConfigurationArn: physicalId })
    : Promise.resolve(undefined);
}

export const hookTypeConfig = builtIn({
  client: cloudFormationClient,
  async create(cfn, { properties }) {
    const TypeArn = textAt(properties, "TypeArn");
    const { ConfigurationArn = "" } = await cfn.setTypeConfiguration({
      ...(TypeArn ? { TypeArn } : { Type: "HOOK", TypeName: textAt(properties, "TypeName") }),
      Configuration: textAt(properties, "Configuration"),
      ConfigurationAlias: textAt(properties, "ConfigurationAlias"),
    });
    return { physicalId: ConfigurationArn, attributes: { ConfigurationArn } };
  },
  // No call deletes a configuration, so the hook is turned off.
  async delete(cfn, target) {
    const found = await configurationOf(cfn, target);
    if (!found) return;
    const off = {
      ...hookConfigurationIn(found.Configuration),
      TargetStacks: undefined,
      HookInvocationStatus: "DISABLED",
    };
    await cfn.setTypeConfiguration({
      TypeArn: found.TypeArn,
      ConfigurationAlias: found.Alias,
      Configuration: hookDocumentOf(off),
    });
  },
  async inspect(cfn, target) {
    const found = await configurationOf(cfn, target);
    return found && describedConfiguration(found);
  },
  async list(connection, location) {
    const cfn = await cloudFormationClient(connection, location);
    const hooks = await privateTypes(connection, location, { Type: "HOOK" });
    return Promise.all(hooks.map(async ({ TypeArn }) => (await configurationAt(cfn, { TypeArn }))?.Arn));
  },
});

export const publisher = builtIn({
  client: cloudFormationClient,
  async create(cfn, { properties }) {
    const { PublisherId = "" } = await cfn.registerPublisher({
      AcceptTermsAndConditions: isTrue(properties.AcceptTermsAndConditions),
      ConnectionArn: textAt(properties, "ConnectionArn"),
    });
    return { physicalId: PublisherId, attributes: { PublisherId } };
  },
  delete: () => Promise.resolve(),
});

export const publicTypeVersion = builtIn({
  client: cloudFormationClient,
  async create(cfn, { properties }) {
    const [Arn, TypeName, Type] = ["Arn", "TypeName", "Type"].map((name) => textAt(properties, name));
    const { PublicTypeArn = "" } = await cfn.publishType({ Arn, TypeName, Type: Type as api.ThirdPartyType });
    return { physicalId: PublicTypeArn, attributes: { PublicTypeArn } };
  },
  delete: () => Promise.resolve(),
});
