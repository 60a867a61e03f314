// Decodes a stack's CloudResources, with their hidden values, into the `Observation`s that the engine reads.
import { stackUidOf } from "../../crds/identities.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import type { Observation } from "../../engine/lifecycle/ports.js";
import type { Definition } from "../../engine/plan/definition.js";
import { recombine } from "../../engine/secrets.js";
import type { ValueObject } from "../../engine/values.js";
import { resourceGroup } from "../cache-groups.js";
import type { Cached, HiddenValues } from "../deps.js";

const decoded = new WeakMap<CloudResource, Observation>();

export async function openDefinition(
  { hiddenValues }: HiddenValues,
  namespace: string,
  sealed: Sealed,
): Promise<Definition> {
  return recombine(await hiddenValues.open(namespace, sealed)) as Definition;
}

export async function openValues(
  { hiddenValues }: HiddenValues,
  namespace: string,
  sealed: Sealed | undefined,
): Promise<ValueObject | undefined> {
  return sealed && (recombine(await hiddenValues.open(namespace, sealed)) as ValueObject);
}

async function decode(deps: HiddenValues, resource: CloudResource): Promise<Observation> {
  const { metadata, spec, status } = resource;
  const observation: Observation = {
    definition: await openDefinition(deps, metadata.namespace, spec.definition),
    taskId: spec.task?.id,
    isUpdate: spec.task?.action === "Update",
  };
  if (status?.predecessor && status.physicalId) {
    observation.replacement = { predecessor: status.predecessor, physicalId: status.physicalId };
  }
  if (status && status.taskId === spec.task?.id) {
    const attributes = await openValues(deps, metadata.namespace, status.attributes);
    const { phase, reason, physicalId, wait } = status;
    const signals = wait && spec.task?.action === "Create" ? status.signals : undefined;
    const hooks = status.hooks?.taskId === status.taskId ? status.hooks?.reports : undefined;
    observation.report = { phase, reason, physicalId, signals, attributes, hooks };
  }
  decoded.set(resource, observation);
  return observation;
}

export function resourcesOf({ resources }: Cached<"resources">, stack: Stack): CloudResource[] {
  return resources.group(resourceGroup(stack.metadata.namespace, stackUidOf(stack)));
}

/** The stack's CloudResources, by seed. */
export async function observeResources(
  deps: HiddenValues & Cached<"resources">,
  stack: Stack,
): Promise<Map<string, Observation>> {
  const observations = new Map<string, Observation>();
  for (const resource of resourcesOf(deps, stack)) {
    observations.set(resource.spec.seed, decoded.get(resource) ?? (await decode(deps, resource)));
  }
  return observations;
}
