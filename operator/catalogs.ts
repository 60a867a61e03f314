// Which types a stack, a resource or an account has, from the caches of the account's registry.
import { registryObjectName, versionToUse } from "../crds/registry.js";
import type { CloudResource } from "../crds/schemas/cloud-resource.js";
import type { ExtensionKind, RegistryType, TypeVersion } from "../crds/schemas/registry.js";
import type { Stack } from "../crds/schemas/stack.js";
import { unpack } from "../crds/stores/packing.js";
import { accountCatalog, type Catalog } from "../provisioners/registry/catalog.js";
import type { TypeModel } from "../provisioners/registry/type-model.js";
import type { Cached, Registry } from "./deps.js";
import { resourcesOf } from "./stacks/observations.js";

/** An account's namespace, and a region. */
export interface RegistryPlace {
  namespace: string;
  region: string;
}

export function placeOf({ metadata, spec }: Stack | CloudResource): RegistryPlace {
  return { namespace: metadata.namespace, region: spec.region };
}

export function registryTypeAt(
  { registryTypes }: Registry,
  { namespace, region }: RegistryPlace,
  kind: ExtensionKind,
  typeName: string,
): RegistryType | undefined {
  return registryTypes.get(`${namespace}/${registryObjectName(region, { kind, typeName })}`);
}

function versionNamed({ typeVersions }: Registry, namespace: string, name = ""): TypeVersion | undefined {
  return typeVersions.get(`${namespace}/${name}`);
}

/** With the default versions, but for the types that are among `deployed`. */
export function catalogAt(deps: Registry, place: RegistryPlace, deployed: () => CloudResource[] = () => []): Catalog {
  const found = new Map<string, TypeVersion | undefined>();
  return accountCatalog((typeName) => {
    if (!found.has(typeName)) {
      const used = deployed().flatMap(({ spec }) => (spec.type === typeName ? (spec.typeVersion ?? []) : []));
      const name = versionToUse(registryTypeAt(deps, place, "RESOURCE", typeName), used);
      found.set(typeName, versionNamed(deps, place.namespace, name));
    }
    return found.get(typeName);
  });
}

export function catalogOf(deps: Registry & Cached<"resources">, stack: Stack): Catalog {
  return catalogAt(deps, placeOf(stack), () => resourcesOf(deps, stack));
}

/** In the version of this id, or else the default. */
export function modelAt(deps: Registry, place: RegistryPlace, typeName: string, versionId?: string): TypeModel {
  const type = registryTypeAt(deps, place, "RESOURCE", typeName);
  const name =
    versionId === undefined ? versionToUse(type) : type?.spec.versions.find(({ id }) => id === versionId)?.object;
  return accountCatalog(() => versionNamed(deps, place.namespace, name)).model(typeName);
}

/** By the version that the resource was last deployed with. */
export function modelOf(deps: Registry, { metadata, spec }: CloudResource): TypeModel {
  return accountCatalog(() => versionNamed(deps, metadata.namespace, spec.typeVersion)).model(spec.type);
}

/** Of the module's default version. */
export function moduleFragment(deps: Registry, place: RegistryPlace, typeName: string): string | undefined {
  const version = versionNamed(deps, place.namespace, versionToUse(registryTypeAt(deps, place, "MODULE", typeName)));
  return version?.spec.fragment && unpack(version.spec.fragment);
}

/** The watches may be behind, and work that starts now must see what its caller has just registered or turned on. */
export async function refreshRegistry(deps: Registry, namespace: string): Promise<void> {
  await deps.registryTypes.resync(namespace);
  const behind = deps.registryTypes
    .inNamespace(namespace)
    .flatMap(({ spec }) => spec.versions)
    .filter(({ id, object }) => versionNamed(deps, namespace, object)?.spec.versionId !== id);
  await Promise.all(behind.map(({ object }) => deps.typeVersions.refresh(namespace, object)));
}
