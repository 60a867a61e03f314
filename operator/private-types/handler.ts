// Carries out the tasks of a private type. Its handlers are a user's code, so each invocation runs in the background.
import { withLock } from "../../common/locks.js";
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import { keyOf } from "../../kube/objects.js";
import { Background } from "../background.js";
import type { ProvisionerDeps } from "../resources/call-provisioner.js";
import { createOrUpdate, type ProvisioningResult } from "../resources/create-or-update.js";
import type { ResourceHandler } from "../resources/handler.js";
import { noteStatus, type Progress } from "../resources/progress.js";
import { destroy } from "../resources/removal.js";
import { handlerStateOf, StillWorking } from "./provisioner.js";

/** A describe call does not wait for a callback that is further off than this. */
const WAITING_MS = 20_000;

const invocations = new Background<ProvisioningResult | undefined>();

/** Undefined if the handler is to be called back. */
async function invoke(
  deps: ProvisionerDeps,
  given: CloudResource,
  task: ResourceTask,
): Promise<ProvisioningResult | undefined> {
  // An invocation for an earlier task may have named the resource meanwhile.
  const status = (deps.resources.get(keyOf(given)) ?? given).status;
  // A handler gets one update, from the properties that it was last asked for.
  const resource = { ...given, spec: { ...given.spec, lastApplied: undefined }, status };
  try {
    if (task.action === "Delete") return await destroy(deps, resource, task).then(() => ({}));
    const result = await createOrUpdate(deps, resource);
    // The task may have been cancelled, and then the delete that follows has to know what was made.
    if (task.action === "Create") await noteStatus(deps, resource, () => ({ physicalId: result.physicalId }));
    return result;
  } catch (error) {
    if (error instanceof StillWorking) return undefined;
    throw error;
  }
}

function advance(deps: ProvisionerDeps, resource: CloudResource, task: ResourceTask): Progress {
  const { metadata, status } = resource;
  const { round = 0, dueAt = "" } = handlerStateOf(resource) ?? {};
  const isRecorded = status?.recordedProgress?.taskId === task.id;
  const wakeAt = Date.parse(dueAt);
  if (wakeAt > Date.now() && !isRecorded) {
    const phase = wakeAt - Date.now() > WAITING_MS ? "Waiting" : "Working";
    return { outcome: "pending", statusPatch: { phase, reason: undefined }, wakeAt };
  }
  const key = `${metadata.uid} ${task.id} ${round}`;
  const polled = invocations.poll(key, () => withLock(`handler ${metadata.uid}`, () => invoke(deps, resource, task)));
  if (!("value" in polled))
    return {
      outcome: "pending",
      until: polled.until,
      statusPatch: round > 0 ? { phase: "Working", reason: undefined } : undefined,
    };
  // Without a result, the status that asks for the callback is on its way.
  if (!polled.value) return { outcome: "pending" };
  return { outcome: "done", statusPatch: { ...polled.value, handler: undefined, recordedProgress: undefined } };
}

export const privateTypeHandler: ResourceHandler<ProvisionerDeps> = {
  handles: ({ spec }) => spec.typeVersion !== undefined,
  advance: (deps, resource, task) => Promise.resolve().then(() => advance(deps, resource, task)),
};
