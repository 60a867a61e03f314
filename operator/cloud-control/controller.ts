// Answers the ResourceRequests that the gateway writes for Cloud Control calls. A read or a list is answered in the
// request's status. A create, an update or a delete becomes a task on a CloudResource, whose progress is copied back.
import type { Patch } from "rfc6902";
import type { Json, JsonObject } from "../../common/json.js";
import { locate } from "../../common/regions.js";
import { isPrivateName } from "../../crds/registry.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type {
  ResourceDescription,
  ResourceRequest,
  ResourceRequestStatus,
} from "../../crds/schemas/resource-request.js";
import { pack } from "../../crds/stores/packing.js";
import { Refusal, resourceNotFound } from "../../engine/errors.js";
import { recombine } from "../../engine/secrets.js";
import { type Hidden, revealText } from "../../engine/values.js";
import { keyOf } from "../../kube/objects.js";
import { saveStatus } from "../../kube/status.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isOutage } from "../../provisioners/live/errors.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { accountIdOf, isTerminating, settingsOf } from "../accounts.js";
import { catalogAt, refreshRegistry } from "../catalogs.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached, KubeApi } from "../deps.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { identifierOf, physicalIdOf, type ResourceScope } from "../resources/locating.js";
import { describe, listResources, readResource, requireResource } from "./reads.js";
import { checkIdle, startCreate, startDelete, startUpdate } from "./writes.js";

const CONCURRENCY = 16;
/** The gateway deletes a READ or LIST request once it has the answer. This is for when the gateway died first. */
const READ_LIFETIME_MS = 60_000;
/** With the queue's backoff, about ten seconds. */
const MAX_RETRIES = 10;

type Deps = InspectionDeps & QueueDeps & KubeApi & Cached<"stacks" | "requests">;

type StatusPatch = Omit<ResourceRequestStatus, "time">;

const answer = (descriptions: ResourceDescription[], next?: string): StatusPatch => ({
  phase: "SUCCESS",
  models: pack(JSON.stringify(descriptions)),
  next,
});

function failure(reason: string): StatusPatch {
  const [, message = reason, errorCode = "GeneralServiceException"] =
    /^Resource handler returned message: "(.*)" \(.*HandlerErrorCode: (\w+)\)$/s.exec(reason) ?? [];
  return { phase: "FAILED", message, errorCode };
}

function progressOf(
  { model }: ResourceScope,
  { metadata, spec }: ResourceRequest,
  resource: CloudResource | undefined,
): StatusPatch {
  if (!resource && spec.operation === "DELETE") return { phase: "SUCCESS" };
  if (resource?.spec.task?.id !== metadata.uid)
    return { phase: "FAILED", errorCode: "ResourceConflict", message: "Another operation took the resource over." };
  const { status } = resource;
  const started = {
    resource: resource.metadata.name,
    ...(physicalIdOf(resource) !== undefined && { identifier: identifierOf(model, resource) }),
  };
  const phase = status?.taskId === metadata.uid ? status.phase : "Working";
  if (phase === "Failed") return { ...started, ...failure(status?.reason ?? "") };
  return phase === "Complete"
    ? { ...started, phase: "SUCCESS", message: status?.reason }
    : { ...started, phase: "IN_PROGRESS" };
}

export class ResourceRequestController {
  readonly queue: WorkQueue;

  constructor(private readonly deps: Deps) {
    const options = { controller: "cloud-control", concurrency: CONCURRENCY, objects: deps.requests };
    this.queue = controllerQueue(deps, options, (key, { failures }) => this.reconcile(key, failures));
    deps.requests.onChange((request) => this.queue.add(keyOf(request)));
    deps.resources.onChange((resource) => {
      for (const request of deps.requests.group(keyOf(resource))) this.queue.add(keyOf(request));
    });
  }

  private async reconcile(key: string, failures: number): Promise<number | undefined> {
    const request = this.deps.requests.get(key);
    if (!request || isTerminating(this.deps, request.metadata.namespace)) return undefined;
    if (request.status && request.status.phase !== "IN_PROGRESS") return this.cleanUp(request, request.status);
    const statusPatch = await this.advance(request).catch((error: unknown): StatusPatch => {
      if (error instanceof Refusal) return { phase: "FAILED", errorCode: error.code, message: error.message };
      if (error instanceof ProvisioningError || (failures >= MAX_RETRIES && !isOutage(error)))
        return failure((error as Error).message);
      throw error;
    });
    await this.report(request, statusPatch);
    return undefined;
  }

  private async report(request: ResourceRequest, statusPatch: StatusPatch): Promise<void> {
    const latest = this.deps.requests.get(keyOf(request)) ?? request;
    const time = latest.status?.phase === statusPatch.phase ? latest.status.time : new Date().toISOString();
    await saveStatus(this.deps.requests, latest, { ...latest.status, ...statusPatch, time });
  }

  private resourceOf({ metadata, status }: ResourceRequest): CloudResource | undefined {
    const { resources } = this.deps;
    if (status?.resource) return resources.get(`${metadata.namespace}/${status.resource}`);
    // The operator may have crashed between writing the task and storing `status.resource`.
    return resources.inNamespace(metadata.namespace).find(({ spec }) => spec.task?.id === metadata.uid);
  }

  /** Deletes the CloudResource of a failed create, and the request itself once it has expired. */
  private async cleanUp(request: ResourceRequest, status: ResourceRequestStatus): Promise<number | undefined> {
    const { metadata, spec } = request;
    const leftover =
      spec.operation === "CREATE" && status.phase === "FAILED" && status.resource && this.resourceOf(request);
    if (leftover && leftover.spec.task?.id === metadata.uid) await this.deps.resources.remove(leftover);
    const isRead = spec.operation === "READ" || spec.operation === "LIST";
    const expiry =
      Date.parse(status.time) +
      Math.max(
        READ_LIFETIME_MS,
        isRead ? 0 : settingsOf(this.deps, metadata.namespace).deletedStackRetentionSeconds * 1000,
      );
    if (expiry > Date.now()) return expiry;
    await this.deps.requests.remove(request);
    return undefined;
  }

  private async documentOf({ metadata, spec }: ResourceRequest): Promise<Json> {
    const text = spec.document
      ? (recombine(await this.deps.hiddenValues.open(metadata.namespace, spec.document)) as string | Hidden)
      : "{}";
    return JSON.parse(revealText(text)) as Json;
  }

  private async advance(request: ResourceRequest): Promise<StatusPatch> {
    const { deps } = this;
    const { metadata, spec } = request;
    const { namespace, uid } = metadata;
    const { operation, type, identifier = "" } = spec;
    if (!request.status && isPrivateName(type)) await refreshRegistry(deps, namespace);
    const scope = {
      deps,
      namespace,
      model: catalogAt(deps, { namespace, region: spec.region }).model(type),
      location: locate(await accountIdOf(deps, namespace), spec.region),
    };
    if (operation === "READ") return answer([describe(await requireResource(scope, identifier))]);
    const document = await this.documentOf(request);
    if (operation === "LIST") {
      const { descriptions, next } = await listResources(scope, { ...spec, matching: document as JsonObject });
      return answer(descriptions, next);
    }
    const resource = this.resourceOf(request);
    if (operation === "DELETE" && resource?.spec.task?.id !== uid) return this.remove(request, scope);
    if (resource ?? request.status) return progressOf(scope, request, resource);
    const started =
      operation === "CREATE"
        ? await startCreate(scope, uid, document as JsonObject)
        : await startUpdate(scope, uid, await requireResource(scope, identifier), document as unknown as Patch);
    return progressOf(scope, request, started);
  }

  /** Stores IN_PROGRESS before the task. Otherwise a retry could not tell a finished deletion from NotFound. */
  private async remove(request: ResourceRequest, scope: ResourceScope<Deps>): Promise<StatusPatch> {
    const { identifier = "" } = request.spec;
    const found = await readResource(scope, identifier);
    if (!found && request.status) return { phase: "SUCCESS" };
    if (!found)
      return {
        phase: "FAILED",
        errorCode: "NotFound",
        identifier,
        message: resourceNotFound(request.spec.type, identifier),
      };
    checkIdle(scope, found);
    await this.report(request, { phase: "IN_PROGRESS", identifier, resource: found.resource.metadata.name });
    return progressOf(scope, request, await startDelete(scope, request.metadata.uid, found));
  }
}
