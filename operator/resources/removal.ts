// Deletes a resource. What AWS would leave behind, such as a final snapshot, becomes a CloudResource that no stack
// owns.
import { derivedUuid } from "../../common/derived-uuid.js";
import { textAt } from "../../common/values.js";
import { namedResourceObjectName } from "../../crds/names.js";
import { type CloudResource, RESOURCE_FINALIZER } from "../../crds/schemas/cloud-resource.js";
import { isReadable } from "../../crds/stores/readable.js";
import { hideEchoes, separate } from "../../engine/secrets.js";
import { reveal } from "../../engine/values.js";
import type { Snapshot, Target } from "../../provisioners/provisioner.js";
import { describeResource } from "../../provisioners/recorded/resource.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { isTerminating } from "../accounts.js";
import type { Cached, HiddenValues } from "../deps.js";
import { openDefinition } from "../stacks/observations.js";
import { callProvisioner, type ProvisionerCall, type ProvisionerDeps } from "./call-provisioner.js";
import { createComplete } from "./progress.js";

async function storeLeftover(
  deps: HiddenValues & Cached<"resources">,
  source: CloudResource,
  left: Snapshot,
  { definition }: ProvisionerCall,
): Promise<void> {
  const { type, physicalId, properties, tier = "recorded" } = left;
  const { metadata, spec } = source;
  const { namespace } = metadata;
  const name = namedResourceObjectName(type, [physicalId, spec.region]);
  const sealed = await deps.hiddenValues.seal(
    namespace,
    separate({ properties: hideEchoes(properties, definition.properties) }),
  );
  const overrides = {
    type,
    name: physicalId,
    seed: derivedUuid(spec.seed, "snapshot"),
    definition: sealed,
    retained: true,
  };
  const draft = {
    metadata: { namespace, name, finalizers: [RESOURCE_FINALIZER] },
    spec: {
      ...spec,
      ...overrides,
      deletionPolicy: "Retain" as const,
      task: undefined,
      previous: undefined,
      lastApplied: undefined,
    },
  };
  await createComplete(deps, draft, { physicalId, tier });
}

function leftoverOf(target: Target): Snapshot | undefined {
  const model = PUBLIC_CATALOG.model(target.type);
  const { leavesBehind, deletedWithParent } = model.override;
  if (!leavesBehind || target.physicalId === undefined) return undefined;
  if (deletedWithParent && !target.records?.hasId(textAt(target.properties, deletedWithParent) ?? "")) return undefined;
  return leavesBehind(describeResource(target, model), target.physicalId);
}

/** Removes the leftovers that last only as long as this resource, as their type's `deletedWithParent` says. */
async function removeDependents(
  deps: HiddenValues & Cached<"resources">,
  { metadata, spec, status }: CloudResource,
): Promise<void> {
  for (const other of deps.resources.inNamespace(metadata.namespace)) {
    if (!other.spec.retained || other.spec.region !== spec.region || !isReadable(other)) continue;
    const { deletedWithParent } = PUBLIC_CATALOG.model(other.spec.type).override;
    if (deletedWithParent === undefined) continue;
    const { properties } = await openDefinition(deps, metadata.namespace, other.spec.definition);
    if (reveal(properties)[deletedWithParent] === status?.physicalId)
      await deps.resources.remove(other, RESOURCE_FINALIZER);
  }
}

export function destroy(deps: ProvisionerDeps, resource: CloudResource, { snapshot = false }): Promise<void> {
  return callProvisioner(deps, resource, "Delete", async (call) => {
    const { provisioner, target } = call;
    const taken = snapshot ? await provisioner.snapshot?.(target) : undefined;
    await provisioner.delete(target, { keepsData: taken?.tier === "workload" });
    if (isTerminating(deps, resource.metadata.namespace)) return;
    // Stored after the delete, since a refused delete leaves no snapshot. Their names derive from the target, so a
    // retry makes no second one.
    for (const left of [taken, leftoverOf(target)]) if (left) await storeLeftover(deps, resource, left, call);
    await removeDependents(deps, resource);
  });
}
