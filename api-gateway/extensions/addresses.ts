// Finds the extension that a call of the registry means, by its ARN or by its kind and name.
import { REGISTRY_TYPES } from "../../crds/kinds.js";
import { isLive, parseTypeArn } from "../../crds/registry.js";
import type { ExtensionKind, RegistryType, RegistryTypeSpec } from "../../crds/schemas/registry.js";
import { retryOnConflict } from "../../kube/errors.js";
import type { AccountContext, LocationContext } from "../context.js";
import { AwsError } from "../errors.js";
import { storedType, type TypeAddress } from "./catalog.js";

export interface TypeSelector {
  Arn?: string;
  Type?: ExtensionKind;
  TypeName?: string;
  VersionId?: string;
}

export interface VersionAddress extends TypeAddress {
  versionId?: string;
  /** By its ARN, it is AWS's, another account's or another region's. */
  isElsewhere?: boolean;
}

export function registryError(message: string): AwsError {
  return new AwsError("CFNRegistryException", message);
}

export function typeNotFound(typeName: string): AwsError {
  return new AwsError("TypeNotFoundException", `The type '${typeName}' cannot be found.`, 404);
}

export function kindOfName(typeName: string): ExtensionKind {
  return typeName.endsWith("::MODULE") ? "MODULE" : "RESOURCE";
}

export function addressOf(
  { location }: LocationContext,
  { Arn, Type, TypeName, VersionId }: TypeSelector,
): VersionAddress {
  if ((TypeName === undefined) === (Arn === undefined))
    throw registryError("Specify either TypeName and Type, or Arn.");
  if (TypeName !== undefined) return { kind: Type ?? kindOfName(TypeName), typeName: TypeName, versionId: VersionId };
  const arn = parseTypeArn(Arn ?? "");
  if (!arn) throw typeNotFound(Arn ?? "");
  const { kind, typeName, versionId = VersionId } = arn;
  const isElsewhere = arn.accountId !== location.accountId || arn.region !== location.region;
  return { kind, typeName, versionId, isElsewhere };
}

export async function findLiveType(
  context: AccountContext,
  address: VersionAddress,
): Promise<RegistryType | undefined> {
  const type = address.isElsewhere ? undefined : await storedType(context, address);
  return type && isLive(type) ? type : undefined;
}

async function requireLiveType(context: AccountContext, address: VersionAddress): Promise<RegistryType> {
  const type = await findLiveType(context, address);
  if (!type) throw typeNotFound(address.typeName);
  return type;
}

/** One conditional write. `change` is called again if another writer gets in first. Resolves to the type as it was. */
export function changeType(
  context: AccountContext,
  address: VersionAddress,
  change: (type: RegistryType) => Partial<RegistryTypeSpec> | Promise<Partial<RegistryTypeSpec>>,
): Promise<RegistryType> {
  return retryOnConflict(async () => {
    const type = await requireLiveType(context, address);
    const spec = { ...type.spec, ...(await change(type)), time: new Date().toISOString() };
    await context.client.update(REGISTRY_TYPES, { ...type, spec });
    return type;
  });
}
