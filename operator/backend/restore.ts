// Re-creates, from their CloudResources, the resources that a backend has lost. Their contents, such as a queue's
// messages, are gone. Whatever comes back with another id or attribute says so in its status and in an Event.
import { isDeepEqual } from "../../common/equality.js";
import type { Json, JsonObject } from "../../common/json.js";
import { CLOUD_RESOURCES, STACKS } from "../../crds/kinds.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { keyOf } from "../../kube/objects.js";
import { whileRestoring } from "../../provisioners/backend/service.js";
import { without } from "../../provisioners/backend/values.js";
import { snapshotSourceOf } from "../../provisioners/databases/restoring.js";
import { ProvisioningError, type Target } from "../../provisioners/provisioner.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import type { Cached } from "../deps.js";
import { type EventDeps, raiseEventInBackground } from "../kube-events.js";
import { parentOf } from "../nested/family.js";
import { callProvisioner, type ProvisionerDeps } from "../resources/call-provisioner.js";
import { noteStatus } from "../resources/progress.js";
import { inRestoreOrder } from "./restore-order.js";

const TIMES = /(Time|Timestamp|Date|At)$/;

type Deps = ProvisionerDeps & EventDeps & Cached<"stacks">;

interface RestoreResult {
  resource: CloudResource;
  recreated: boolean;
  restoredAs?: string;
  /** What did not come back as it was. */
  problem?: string;
}

/** Ignores the origins of URLs: a queue's id is a URL, and the gateway's port may have changed. */
function sameButForOrigin(one: Json | undefined, other: Json | undefined): boolean {
  const withoutOrigin = (leaf: unknown): unknown =>
    typeof leaf === "string" ? leaf.replace(/https?:\/\/[^/"]+/g, "") : (leaf ?? null);
  return isDeepEqual(one, other, (left, right) => withoutOrigin(left) === withoutOrigin(right));
}

function lostAttributes(before: JsonObject, after: JsonObject): string | undefined {
  const lost = Object.keys(before).filter((name) => !TIMES.test(name) && !sameButForOrigin(before[name], after[name]));
  return lost.length > 0 ? `Fn::GetAtt still gives what could not be restored: ${lost.join(", ")}.` : undefined;
}

function isSettled({ spec, status }: CloudResource): boolean {
  return status?.phase === "Complete" && status.taskId === spec.task?.id;
}

/** The `status.epoch` of a resource that is partly made again. It is no run's id, so the resource still counts as lost. */
const begunIn = (backendRunId: string): string => `restoring/${backendRunId}`;

/** Lets a later restore finish a create that an outage or a crash has cut off. */
function progressOf(deps: ProvisionerDeps, resource: CloudResource, backendRunId: string): Target["createProgress"] {
  const epoch = begunIn(backendRunId);
  return {
    preexisting: resource.status?.epoch === epoch ? resource.status.preexisting : undefined,
    begin: (preexisting) => noteStatus(deps, resource, () => ({ epoch, preexisting })),
    storeId: (restoredAs) => noteStatus(deps, resource, () => ({ restoredAs })),
    reset: () => noteStatus(deps, resource, () => ({ preexisting: undefined })),
  };
}

function recreate(deps: ProvisionerDeps, resource: CloudResource, backendRunId: string): Promise<RestoreResult> {
  const { physicalId = "", restoredAs: earlier, epoch } = resource.status ?? {};
  return callProvisioner(deps, resource, "Apply", async ({ provisioner: outer, target }) => {
    // A workload's pods are still running. Only its entry in the backend, which `inner` makes, was lost.
    const provisioner = outer.inner ?? outer;
    const isPresent = await provisioner.isPresent?.(target);
    if (isPresent && epoch !== begunIn(backendRunId)) return { resource, recreated: false, restoredAs: earlier };
    const made = await provisioner.create({
      ...target,
      physicalId: isPresent ? target.physicalId : undefined,
      attributes: undefined,
      createProgress: progressOf(deps, resource, backendRunId),
      // Without them, a create whose dependency is missing fails and is retried, instead of becoming a recorded resource.
      records: undefined,
      restoredFrom: snapshotSourceOf(target),
    });
    // The attributes are not compared during an update, which is about to report new ones.
    const before = isSettled(resource) && !outer.inner ? target.attributes : undefined;
    const fixed = without(before ?? {}, PUBLIC_CATALOG.types(target.type).changingAttributes ?? []);
    if (sameButForOrigin(made.physicalId, physicalId))
      return { resource, recreated: true, problem: lostAttributes(fixed, made.attributes) };
    const problem = `Its id could not be restored: it is now ${made.physicalId}, while Ref still gives ${physicalId}.`;
    return { resource, recreated: true, restoredAs: made.physicalId, problem };
  });
}

async function record(
  deps: EventDeps & Cached<"stacks" | "resources">,
  { resource, recreated, restoredAs, problem }: RestoreResult,
  backendRunId: string,
): Promise<void> {
  const { spec } = resource;
  await noteStatus(deps, resource, () => ({
    epoch: backendRunId,
    preexisting: undefined,
    restoredAs,
    ...(problem && { reason: `Stackyard: ${problem}` }),
  }));
  const stack = parentOf(deps, resource);
  const raise = (id: string, reason: string, message: string): void => {
    const content = { id: `${backendRunId}/${id}`, warning: true, reason, message };
    if (stack) raiseEventInBackground(deps, STACKS, stack, content);
    else raiseEventInBackground(deps, CLOUD_RESOURCES, resource, content);
  };
  if (recreated)
    raise("", "BackendRestarted", "The backend restarted. Its resources were re-created, and their contents are gone.");
  if (problem) raise(spec.seed, "NotRestored", `${spec.logicalId} (${spec.type}): ${problem}`);
}

/** Retries the failures for as long as a round restores something, since properties do not show every dependency. */
async function restoreInRounds(
  deps: Deps,
  stale: CloudResource[],
  backendRunId: string,
  mustStop: () => boolean,
): Promise<void> {
  const failed: RestoreResult[] = [];
  for (const resource of stale) {
    if (mustStop()) return;
    // An earlier round may have stored how far it came.
    const { status } = deps.resources.get(keyOf(resource)) ?? resource;
    try {
      await record(deps, await recreate(deps, { ...resource, status }, backendRunId), backendRunId);
    } catch (error) {
      if (!(error instanceof ProvisioningError)) throw error;
      failed.push({ resource, recreated: false, problem: `It could not be re-created: ${error.message}` });
    }
  }
  if (failed.length < stale.length)
    return restoreInRounds(
      deps,
      failed.map(({ resource }) => resource),
      backendRunId,
      mustStop,
    );
  for (const result of failed) await record(deps, result, backendRunId);
}

/** All of `lost` must be in one namespace. */
export function restore(
  deps: Deps,
  lost: CloudResource[],
  backendRunId: string,
  mustStop: () => boolean,
): Promise<void> {
  return whileRestoring(() => restoreInRounds(deps, inRestoreOrder(lost), backendRunId, mustStop));
}
