import type { CloudResource, CloudResourceStatus } from "../../crds/schemas/cloud-resource.js";
import { isConflict, retryOnConflict, unless } from "../../kube/errors.js";
import { type Draft, keyOf } from "../../kube/objects.js";
import { saveStatus } from "../../kube/status.js";
import { conditionsFor } from "../conditions.js";
import type { Cached } from "../deps.js";

/** How far a task has come. A pending one is reconciled again at `wakeAt`, after `until`, and whenever its CloudResource changes. */
export type Progress =
  | { outcome: "done" | "failed"; statusPatch: Partial<CloudResourceStatus> }
  | { outcome: "pending"; statusPatch?: CloudResourceStatus; wakeAt?: number; until?: Promise<void> };

export function withConditions(resource: CloudResource, status: CloudResourceStatus): CloudResourceStatus {
  const phase = status.phase === "Complete" ? "ready" : status.phase === "Failed" ? "stalled" : "reconciling";
  const [ready] = conditionsFor(resource, { phase, reason: status.phase });
  return { ...status, conditions: ready && [ready] };
}

/** Acts on the newest version of the object, if it is still there. */
export function withLatest(
  { resources }: Cached<"resources">,
  resource: CloudResource,
  write: (latest: CloudResource) => Promise<unknown>,
): Promise<void> {
  return retryOnConflict(async () => {
    const latest = resources.get(keyOf(resource));
    if (latest?.metadata.uid === resource.metadata.uid) await write(latest);
  });
}

/** Patches the status without changing `phase` or `taskId`, so that it does not count as a report on the task. */
export function noteStatus(
  deps: Cached<"resources">,
  resource: CloudResource,
  change: (status: CloudResourceStatus) => Partial<CloudResourceStatus>,
): Promise<void> {
  return withLatest(deps, resource, (latest) => {
    const { status = { phase: "Working" } } = latest;
    return saveStatus(deps.resources, latest, { ...status, ...change(status) });
  });
}

/** Creates a CloudResource, already Complete and without a task, for a resource that exists. Safe to repeat. */
export async function createComplete(
  { resources }: Cached<"resources">,
  draft: Draft<CloudResource>,
  status: Omit<CloudResourceStatus, "phase">,
): Promise<void> {
  const { namespace = "", name } = draft.metadata;
  const stored = (await unless(isConflict, resources.create(draft))) ?? (await resources.refresh(namespace, name));
  if (stored && !stored.status) await resources.updateStatus({ ...stored, status: { phase: "Complete", ...status } });
}
