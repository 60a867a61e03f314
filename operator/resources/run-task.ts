import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import { keyOf } from "../../kube/objects.js";
import { Outage } from "../../provisioners/live/errors.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { awaitHooks } from "../hooks/resources.js";
import { authorizeTask } from "./authorization.js";
import { type HandlerDeps, handlerFor } from "./handlers.js";
import type { Progress } from "./progress.js";

/**
 * Gives a task to its handler. For a resource in a backend, it first makes sure that the backend has not lost the
 * account's resources, and afterwards notes in `status.epoch` which run of the backend has this one.
 */
export async function runTask(deps: HandlerDeps, resource: CloudResource, task: ResourceTask): Promise<Progress> {
  const held = await awaitHooks(deps, resource, task);
  if (held) return held;
  await authorizeTask(deps, resource, task);
  const advance = (current: CloudResource): Promise<Progress> =>
    handlerFor(deps, current, task).advance(deps, current, task);
  const backendRunId = await deps.backendRuns.requireCurrent(resource);
  if (backendRunId === undefined) return advance(resource);

  // Restoring the resource may have changed its status.
  const { status } = deps.resources.get(keyOf(resource)) ?? resource;
  const progress = await advance({ ...resource, status }).catch(async (error: unknown) => {
    const hasRestarted =
      error instanceof ProvisioningError &&
      (await deps.backendRuns.requireCurrent(resource, { thorough: true })) !== backendRunId;
    throw hasRestarted ? new Outage("The backend restarted meanwhile.") : error;
  });
  const { statusPatch } = progress;
  if (statusPatch?.tier === "backend" || statusPatch?.inBackend) statusPatch.epoch = backendRunId;
  return progress;
}
