// Registering private types, choosing their default versions and deregistering them.
import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { derivedUuid } from "../../../common/derived-uuid.js";
import { TYPE_VERSIONS } from "../../../crds/kinds.js";
import { reservedNamespaceOf, typeArnOf } from "../../../crds/registry.js";
import type { RegistryType, TypeVersion, TypeVersionSpec } from "../../../crds/schemas/registry.js";
import { isConflict, unless } from "../../../kube/errors.js";
import type { AccountContext, WorkContext } from "../../context.js";
import { addressOf, changeType, kindOfName, registryError, typeNotFound } from "../../extensions/addresses.js";
import { storedVersion } from "../../extensions/catalog.js";
import { readRoles } from "../../extensions/execution-roles.js";
import { ensureVersion, registration } from "../../extensions/registration.js";
import { follow } from "../../follow.js";
import { enqueue } from "../../jobs/job.js";
import { page } from "../../protocols/paging.js";

export async function RegisterType(
  input: api.RegisterTypeInput,
  context: AccountContext,
): Promise<api.RegisterTypeOutput> {
  const { TypeName: typeName = "", Type: kind = kindOfName(typeName), ClientRequestToken } = input;
  const { region } = context.location;
  const reserved = reservedNamespaceOf(typeName);
  if (reserved) throw registryError(`Type name ${typeName} is using a restricted namespace ${reserved}`);
  if ((kind === "MODULE") !== (kindOfName(typeName) === "MODULE"))
    throw registryError(
      `Type name ${typeName} is not valid for a ${kind}. A name ends in ::MODULE only if it is a module's.`,
    );
  const spec: TypeVersionSpec = {
    ...{ region, kind, typeName, package: input.SchemaHandlerPackage ?? "", ...readRoles(context, input) },
    time: new Date().toISOString(),
    progress: "IN_PROGRESS",
  };
  const token =
    ClientRequestToken === undefined ? randomUUID() : derivedUuid(region, kind, typeName, ClientRequestToken);
  await enqueue(context, registration, { token, spec }, { id: token });
  await ensureVersion(context, { token, spec });
  return { RegistrationToken: token };
}

const hasEnded = ({ spec }: TypeVersion): boolean => spec.progress !== "IN_PROGRESS";

/** Waits for the end, as a describe call for a stack does: the CLI's waiter would sleep for 30 s. */
export async function DescribeTypeRegistration(
  { RegistrationToken: token = "" }: api.DescribeTypeRegistrationInput,
  context: AccountContext & WorkContext,
): Promise<api.DescribeTypeRegistrationOutput> {
  const { location, account } = context;
  const found = await storedVersion(context, token);
  if (found?.spec.region !== location.region) throw registryError(`No registration has the token '${token}'.`);
  const timeoutMs = account.settings.settleSeconds * 1000;
  const { spec } = (await follow(context, TYPE_VERSIONS, found, { isDone: hasEnded, timeoutMs })) ?? found;
  const isComplete = spec.progress === "COMPLETE";
  return {
    ProgressStatus: spec.progress,
    Description:
      spec.failure ?? `Deployment is currently in DEPLOY_STAGE of status ${isComplete ? "COMPLETED" : "IN_PROGRESS"}`,
    TypeArn: isComplete ? typeArnOf(location, spec) : undefined,
    TypeVersionArn: isComplete ? typeArnOf(location, spec, spec.versionId) : undefined,
  };
}

export async function ListTypeRegistrations(
  input: api.ListTypeRegistrationsInput,
  { client, account: { namespace }, location }: AccountContext,
): Promise<api.ListTypeRegistrationsOutput> {
  const { Type, TypeName, TypeArn, RegistrationStatusFilter = "IN_PROGRESS" } = input;
  const wanted = (namespace ? await client.list(TYPE_VERSIONS, { namespace }) : []).filter(
    ({ spec }) =>
      spec.region === location.region &&
      spec.progress === RegistrationStatusFilter &&
      spec.kind === (Type ?? spec.kind) &&
      spec.typeName === (TypeName ?? spec.typeName) &&
      (TypeArn === undefined || TypeArn === typeArnOf(location, spec)),
  );
  const keyOf = ({ metadata, spec }: TypeVersion): string => spec.time + metadata.name;
  const { items, NextToken } = page(wanted, input.NextToken, { keyOf, size: input.MaxResults });
  return { RegistrationTokenList: items.map(({ metadata }) => metadata.name), NextToken };
}

function requireVersion({ spec }: RegistryType, versionId: string): void {
  if (!spec.versions.some(({ id }) => id === versionId)) throw typeNotFound(`${spec.typeName}/${versionId}`);
}

export async function SetTypeDefaultVersion(
  input: api.SetTypeDefaultVersionInput,
  context: AccountContext,
): Promise<void> {
  const address = addressOf(context, input);
  const { versionId } = address;
  await changeType(context, address, (type) => {
    if (versionId === undefined) throw registryError("Specify the version, by VersionId or in the Arn.");
    requireVersion(type, versionId);
    return { defaultVersionId: versionId };
  });
}

/** The id of the version to deregister. That of a type's only version stands for the type. */
function versionToDeregister(type: RegistryType, versionId: string | undefined): string | undefined {
  const { typeName, versions, defaultVersionId, activation } = type.spec;
  if (activation) throw registryError(`${typeName} was activated, and not registered. Deactivate it instead.`);
  if (versionId !== undefined) requireVersion(type, versionId);
  if (versions.length === 1) return versions[0]?.id;
  if (versionId === undefined)
    throw registryError(
      "This type has more than one active version. Please deregister non-default active versions before attempting " +
        "to deregister the type.",
    );
  if (versionId !== defaultVersionId) return versionId;
  throw registryError(
    `Version '${versionId}' is the default version and cannot be deregistered. Deregister the resource type ` +
      `'${typeName}' instead.`,
  );
}

export async function DeregisterType(input: api.DeregisterTypeInput, context: AccountContext): Promise<void> {
  const address = addressOf(context, input);
  const before = await changeType(context, address, (type) => {
    const leaving = versionToDeregister(type, address.versionId);
    const versions = type.spec.versions.filter(({ id }) => id !== leaving);
    return versions.length > 0 ? { versions } : { versions, defaultVersionId: undefined };
  });
  const leaving = versionToDeregister(before, address.versionId);
  const version = await storedVersion(context, before.spec.versions.find(({ id }) => id === leaving)?.object);
  if (!version) return;
  // This only puts its collection off.
  const spec = { ...version.spec, deregisteredAt: new Date().toISOString() };
  await unless(isConflict, context.client.update(TYPE_VERSIONS, { ...version, spec }));
}
