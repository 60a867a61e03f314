// The names of an account's private extensions, and which version of one is meant.
import { regionalArn } from "../common/arns.js";
import type { Location } from "../common/regions.js";
import { hashedName } from "./names.js";
import type { ExtensionKind, RegistryType, RegistryTypeSpec, TypeConfiguration } from "./schemas/registry.js";

const RESERVED_NAMESPACES = ["alexa", "amazon", "amzn", "aws", "custom", "dev"];
const NAME = /^[A-Za-z0-9]{2,64}(::[A-Za-z0-9]{2,64}){2}(::MODULE)?$/;

export const DEFAULT_CONFIGURATION = "default";

type Named = Pick<RegistryTypeSpec, "kind" | "typeName">;

/** The first part of the name in lower case, if AWS keeps that for itself. */
export function reservedNamespaceOf(typeName: string): string | undefined {
  const namespace = typeName.split("::", 1)[0]?.toLowerCase();
  return RESERVED_NAMESPACES.find((reserved) => reserved === namespace);
}

/** Whether an account could have registered something under this name. */
export function isPrivateName(typeName: string): boolean {
  return reservedNamespaceOf(typeName) === undefined && NAME.test(typeName);
}

export function registryObjectName(region: string, { kind, typeName }: Named): string {
  return hashedName(typeName, [region, kind, typeName]);
}

export function typeArnOf(location: Location, { kind, typeName }: Named, versionId?: string): string {
  const path = [kind.toLowerCase(), typeName.replaceAll("::", "-"), ...(versionId ? [versionId] : [])];
  return regionalArn(location, "cloudformation", `type/${path.join("/")}`);
}

export interface TypeArn extends Named {
  region: string;
  /** Empty for a public type. */
  accountId: string;
  /** Only a public type that is not one of AWS's resource types has one. */
  publisherId?: string;
  versionId?: string;
}

export function parseTypeArn(arn: string): TypeArn | undefined {
  const [, region = "", accountId = "", kind, path = ""] =
    /^arn:[\w-]+:cloudformation:([\w-]+):(\d{12}|):type\/(resource|module|hook)\/(.+)$/.exec(arn) ?? [];
  if (!kind) return undefined;
  const parts = path.split("/");
  const publisherId = accountId === "" && parts.length > 1 ? parts.shift() : undefined;
  const [name = "", versionId] = parts;
  const typeName = name.replaceAll("-", "::");
  return { region, accountId, kind: kind.toUpperCase() as ExtensionKind, typeName, publisherId, versionId };
}

export function versionIdOf(number: number): string {
  return String(number).padStart(8, "0");
}

/** False once it has been deregistered or deactivated. */
export function isLive({ spec }: RegistryType): boolean {
  return spec.activation?.isActive ?? spec.versions.length > 0;
}

export function configurationOf({ spec }: RegistryType, alias = DEFAULT_CONFIGURATION): TypeConfiguration | undefined {
  return spec.configurations?.find((one) => one.alias === alias);
}

/**
 * The name of the TypeVersion to deploy with. A stack stays with the version that its resources have, which are
 * `deployed`. Once that is deregistered it moves to the default, if there is one.
 */
export function versionToUse(type: RegistryType | undefined, deployed: string[] = []): string | undefined {
  const { versions = [], defaultVersionId } = type?.spec ?? {};
  const kept = versions.find(({ object }) => deployed.includes(object));
  return (kept ?? versions.find(({ id }) => id === defaultVersionId))?.object ?? deployed[0];
}
