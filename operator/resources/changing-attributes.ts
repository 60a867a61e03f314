// The parts of a changing attribute that the resource's service cannot give.
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { textsIn } from "../../common/values.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { isReadable } from "../../crds/stores/readable.js";
import type { Target } from "../../provisioners/provisioner.js";
import { describeResource } from "../../provisioners/recorded/resource.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { callProvisioner, type ProvisionerDeps } from "./call-provisioner.js";

/**
 * The stored attributes that an earlier release made up. A resource keeps these, since other resources were built from
 * them: another IPv6 range for a VPC would replace its subnets.
 */
export function keptStandIns(target: Target): JsonObject {
  const model = PUBLIC_CATALOG.model(target.type);
  const standIns = Object.entries(model.override.formerStandIns?.(describeResource(target, model)) ?? {});
  return Object.fromEntries(
    standIns.flatMap(([name, item]) =>
      item && textsIn(own(target.attributes, name)).includes(item) ? [[name, [item]]] : [],
    ),
  );
}

/** Those that exist, oldest first. */
function recordedOfType(deps: ProvisionerDeps, beside: CloudResource, type: string): CloudResource[] {
  const order = ({ metadata }: CloudResource): string => `${metadata.creationTimestamp} ${metadata.name}`;
  return deps.resources
    .inNamespace(beside.metadata.namespace)
    .filter(({ spec }) => spec.type === type && spec.region === beside.spec.region)
    .filter(({ metadata, status }) => status?.tier === "recorded" && status.attributes && !metadata.deletionTimestamp)
    .filter(isReadable)
    .sort((a, b) => order(a).localeCompare(order(b)));
}

/** Adds the items of the recorded resources that extend this one. */
export async function withRecordedItems(
  deps: ProvisionerDeps,
  resource: CloudResource,
  attributes: JsonObject,
): Promise<JsonObject> {
  const { extendedBy } = PUBLIC_CATALOG.model(resource.spec.type).override;
  if (!extendedBy) return attributes;
  const extended = { ...attributes };
  for (const other of recordedOfType(deps, resource, extendedBy.type)) {
    const target = await callProvisioner(deps, other, "Read", (call) => Promise.resolve(call.target));
    const extension = describeResource(target, PUBLIC_CATALOG.model(target.type));
    if (extension.text(extendedBy.parentProperty) !== resource.status?.physicalId) continue;
    for (const [name, item] of Object.entries(extendedBy.items(extension)))
      if (item) extended[name] = [...textsIn(own(extended, name)), item];
  }
  return extended;
}
