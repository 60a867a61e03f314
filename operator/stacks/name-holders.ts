import pLimit from "p-limit";
import type { Location } from "../../common/regions.js";
import { namedResourceObjectName } from "../../crds/names.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { NameHolder, ResourceName } from "../../engine/plan/validation.js";
import { keyOf } from "../../kube/objects.js";
import { provisionerFor } from "../../provisioners/index.js";
import type { BackendCheck } from "../backend/runs.js";
import type { StackContext } from "../deps.js";
import { callProvisioner, type ProvisionerDeps } from "../resources/call-provisioner.js";

const CONCURRENCY = 16;

function hasIncompleteTask({ spec, status }: CloudResource): boolean {
  return spec.task !== undefined && (status?.taskId !== spec.task.id || status.phase !== "Complete");
}

/** Throws while a restarted backend is being restored, when the resource would wrongly look deleted. */
async function isPresent(deps: ProvisionerDeps & BackendCheck, resource: CloudResource): Promise<boolean> {
  await deps.backendRuns.requireCurrent(resource);
  const latest = deps.resources.get(keyOf(resource)) ?? resource;
  return callProvisioner(
    deps,
    latest,
    "Read",
    async ({ provisioner, target }) => (await provisioner.isPresent?.(target)) ?? true,
  );
}

function recordedHolder(resource: CloudResource | undefined): NameHolder {
  if (!resource) return "none";
  return resource.spec.retained ? "unmanaged" : "stack";
}

/**
 * Who has a custom name. The service is believed over the CloudResources, since a resource can be created or deleted
 * there directly.
 */
export async function holderOfName(
  { deps, identity }: { deps: ProvisionerDeps & BackendCheck; identity: Location },
  { type, key }: ResourceName,
  resource: CloudResource | undefined,
): Promise<NameHolder> {
  const recorded = recordedHolder(resource);
  const { tier, inBackend } = resource?.status ?? {};
  const provisioner = provisionerFor(type, deps.connection, tier, inBackend);
  const [name = ""] = key;
  if ((resource && hasIncompleteTask(resource)) || name.includes("{{resolve:")) return recorded;
  const exists =
    resource && (provisioner.isPresent ?? resource.spec.typeVersion)
      ? await isPresent(deps, resource)
      : await provisioner.exists?.(identity, name);
  if (exists === undefined) return recorded;
  if (!exists) return "none";
  return recorded === "none" ? "unmanaged" : recorded;
}

export function nameHolders(
  context: StackContext<ProvisionerDeps & BackendCheck>,
  names: ResourceName[],
): Promise<NameHolder[]> {
  const { deps, stack } = context;
  return pLimit(CONCURRENCY).map(names, (resourceName) => {
    const resource = deps.resources.get(
      `${stack.metadata.namespace}/${namedResourceObjectName(resourceName.type, resourceName.key)}`,
    );
    return holderOfName(context, resourceName, resource);
  });
}
