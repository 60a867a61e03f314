// Activating public types. Here those are only AWS's Guard hook and Lambda hook.
import type * as api from "@aws-sdk/client-cloudformation";
import { HOOKS_PUBLISHER } from "../../../crds/hooks.js";
import { REGISTRY_TYPES } from "../../../crds/kinds.js";
import {
  isLive,
  parseTypeArn,
  registryObjectName,
  reservedNamespaceOf,
  typeArnOf,
  versionIdOf,
} from "../../../crds/registry.js";
import type { RegistryTypeSpec } from "../../../crds/schemas/registry.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { AccountContext } from "../../context.js";
import { addressOf, changeType, registryError, typeNotFound } from "../../extensions/addresses.js";
import { storedType } from "../../extensions/catalog.js";
import { readRoles } from "../../extensions/execution-roles.js";
import { PUBLIC_HOOKS } from "../../extensions/public-types.js";

function publicHookOf({ PublicTypeArn, Type, TypeName, PublisherId }: api.ActivateTypeInput): string {
  const given = PublicTypeArn
    ? parseTypeArn(PublicTypeArn)
    : { kind: Type, typeName: TypeName, publisherId: PublisherId };
  if (given && "versionId" in given && given.versionId !== undefined)
    throw registryError("You cannot specify public version number in the arn");
  const { kind, typeName, publisherId } = given ?? {};
  if (!kind || !typeName || !publisherId)
    throw registryError("Specify either PublicTypeArn, or TypeName, Type and PublisherId.");
  if (kind === "HOOK" && publisherId === HOOKS_PUBLISHER && PUBLIC_HOOKS.has(typeName)) return typeName;
  throw typeNotFound(typeName);
}

/** Activating a type again changes its role and its logging, and keeps its configuration. */
export function ActivateType(input: api.ActivateTypeInput, context: AccountContext): Promise<api.ActivateTypeOutput> {
  const { client, account, location } = context;
  const originalTypeName = publicHookOf(input);
  const { TypeNameAlias: alias, AutoUpdate: autoUpdate = true } = input;
  const reserved = reservedNamespaceOf(alias ?? "");
  if (reserved) throw registryError(`Type name ${alias ?? ""} is using a restricted namespace ${reserved}`);
  if (!input.ExecutionRoleArn) throw registryError("Please provide execution role to activate the Hook type");
  const address = { kind: "HOOK" as const, typeName: alias ?? originalTypeName };
  const activation = { originalTypeName, autoUpdate, isActive: true, ...readRoles(context, input) };
  return retryOnConflict(async () => {
    const type = await storedType(context, address);
    const live = type && isLive(type) ? type.spec : undefined;
    if (live && live.activation?.originalTypeName !== originalTypeName)
      throw registryError(`Another type is already called ${address.typeName}.`);
    const spec: RegistryTypeSpec = {
      ...{ ...address, region: location.region, time: new Date().toISOString(), activation },
      ...{ versions: [], lastVersion: type?.spec.lastVersion ?? 0, defaultVersionId: versionIdOf(1) },
      configurations: live?.configurations,
    };
    const metadata = { namespace: await account.namespaceForWriting(), name: registryObjectName(spec.region, spec) };
    await (type ? client.update(REGISTRY_TYPES, { ...type, spec }) : client.create(REGISTRY_TYPES, { metadata, spec }));
    return { Arn: typeArnOf(location, address) };
  });
}

export async function DeactivateType(input: api.DeactivateTypeInput, context: AccountContext): Promise<void> {
  await changeType(context, addressOf(context, input), ({ spec: { typeName, activation } }) => {
    if (!activation) throw registryError(`${typeName} was registered, and not activated. Deregister it instead.`);
    return { activation: { ...activation, isActive: false }, configurations: undefined };
  });
}
