// Reads the account's private types for one request. Nothing is fetched for AWS's own types.
import { stackUidOf } from "../../crds/identities.js";
import { CLOUD_RESOURCES, REGISTRY_TYPES, TYPE_VERSIONS } from "../../crds/kinds.js";
import { isPrivateName, registryObjectName, versionToUse } from "../../crds/registry.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { RegistryType, RegistryTypeSpec, TypeVersion } from "../../crds/schemas/registry.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { unpack } from "../../crds/stores/packing.js";
import { expandModules } from "../../engine/modules/expand.js";
import { declaredResources } from "../../engine/plan/capabilities.js";
import { replay } from "../../engine/replay.js";
import { modulesIn, type TemplateHeader } from "../../engine/template/model.js";
import { processedText } from "../../engine/transforms/process.js";
import { accountCatalog, type Catalog } from "../../provisioners/registry/catalog.js";
import type { AccountContext } from "../context.js";

export type TypeAddress = Pick<RegistryTypeSpec, "kind" | "typeName">;

/** Also one that has been deregistered or deactivated. */
export async function storedType(
  { client, account: { namespace }, location }: AccountContext,
  address: TypeAddress,
): Promise<RegistryType | undefined> {
  return namespace ? client.get(REGISTRY_TYPES, namespace, registryObjectName(location.region, address)) : undefined;
}

export async function storedTypes({
  client,
  account: { namespace },
  location,
}: AccountContext): Promise<RegistryType[]> {
  const all = namespace ? await client.list(REGISTRY_TYPES, { namespace }) : [];
  return all.filter(({ spec }) => spec.region === location.region);
}

export async function storedVersion(
  { client, account: { namespace } }: AccountContext,
  name: string | undefined,
): Promise<TypeVersion | undefined> {
  return namespace && name ? client.get(TYPE_VERSIONS, namespace, name) : undefined;
}

/** A catalog that knows the private types among `typeNames`, in the versions that `stack` would deploy with. */
export async function loadCatalog(context: AccountContext, typeNames: string[], stack?: Stack): Promise<Catalog> {
  const wanted = new Set(typeNames.filter(isPrivateName));
  const versions = new Map<string, TypeVersion | undefined>();
  if (wanted.size > 0) {
    const types = (await storedTypes(context)).filter(({ spec }) => spec.kind === "RESOURCE");
    const { namespace } = stack?.metadata ?? {};
    const labelSelector = stack && `${LABELS.stackUid}=${stackUidOf(stack)}`;
    const resources = stack ? await context.client.list(CLOUD_RESOURCES, { namespace, labelSelector }) : [];
    for (const typeName of wanted) {
      const used = resources.flatMap(({ spec }) => (spec.type === typeName ? (spec.typeVersion ?? []) : []));
      const type = types.find(({ spec }) => spec.typeName === typeName);
      versions.set(typeName, await storedVersion(context, versionToUse(type, used)));
    }
  }
  return accountCatalog((typeName) => versions.get(typeName));
}

export function catalogFor(context: AccountContext, template: TemplateHeader, stack?: Stack): Promise<Catalog> {
  return loadCatalog(
    context,
    declaredResources(template).map(({ type }) => type),
    stack,
  );
}

/** The template with the account's modules in their places. Undefined if it has none, or if transforms come first. */
export async function withModulesExpanded(
  context: AccountContext,
  header: TemplateHeader,
): Promise<string | undefined> {
  if (header.transforms.length > 0 || modulesIn(header).length === 0) return undefined;
  const load = async (typeName: string): Promise<string | undefined> => {
    const version = await storedVersion(context, versionToUse(await storedType(context, { kind: "MODULE", typeName })));
    return version?.spec.fragment && unpack(version.spec.fragment);
  };
  return processedText(await replay((read) => expandModules(header.document, (name) => read(name, () => load(name)))));
}
