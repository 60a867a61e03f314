// Answers the ResourceRequests that the gateway writes for Cloud Control calls. A read or a list is answered in the
// request's status. A create, an update or a delete becomes a task on a CloudResource, whose progress is copied back.
import type { Patch } from "rfc6902";
import type { Json, JsonObject } from "../../common/json.js";
import { locate } from "../../common/regions.js";
import { isPrivateName } from "../../crds/registry.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import {
  isFinished,
  type ResourceDescription,
  type ResourceRequest,
  type ResourceRequestStatus,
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
import { modelAt, refreshRegistry } from "../catalogs.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached, KubeApi } from "../deps.js";
import type { HookRunner } from "../hooks/index.js";
import { hasWork } from "../resources/has-work.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { identifierOf, physicalIdOf, type ResourceScope } from "../resources/locating.js";
import { withConditions, withLatest } from "../resources/progress.js";
import { Admission, HeldByHooks } from "./admission.js";
import { describe, listResources, readResource, requireResource } from "./reads.js";
import { checkIdle, startCreate, startDelete, startUpdate } from "./writes.js";

const CONCURRENCY = 16;
/** The gateway deletes a READ or LIST request once it has the answer. This is for when the gateway died first. */
const READ_LIFETIME_MS = 60_000;
/** With the queue's backoff, about ten seconds. */
const MAX_RETRIES = 10;

const CANCELLED = "The request was cancelled.";

type Deps = InspectionDeps & QueueDeps & KubeApi & HookRunner & Cached<"stacks" | "requests">;

type StatusPatch = Omit<ResourceRequestStatus, "time">;

const answer = (descriptions: ResourceDescription[], next?: string): StatusPatch => ({
  phase: "SUCCESS",
  models: pack(JSON.stringify(descriptions)),
  next,
});

const hasStarted = ({ status }: ResourceRequest): boolean => status !== undefined && status.phase !== "PENDING";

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
    if (request.status && isFinished(request)) return this.cleanUp(request, request.status);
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
    const made = spec.operation === "CREATE" && status.resource ? this.resourceOf(request) : undefined;
    // Cancelling undoes nothing.
    const isLeftOver = status.phase === "FAILED" || (status.phase === "CANCEL_COMPLETE" && !made?.status?.physicalId);
    if (isLeftOver && made?.spec.task?.id === metadata.uid) await this.deps.resources.remove(made);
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

  private async scopeOf({ metadata: { namespace }, spec, status }: ResourceRequest): Promise<ResourceScope<Deps>> {
    const { deps } = this;
    const isChange = spec.operation !== "READ" && spec.operation !== "LIST";
    if (!status && (isChange || isPrivateName(spec.type))) await refreshRegistry(deps, namespace);
    const model = modelAt(deps, { namespace, region: spec.region }, spec.type, spec.typeVersionId);
    if (!model.known && !status) throw new Refusal(`The type '${spec.type}' cannot be found.`, "TypeNotFoundException");
    return { deps, namespace, model, location: locate(await accountIdOf(deps, namespace), spec.region) };
  }

  private async advance(request: ResourceRequest): Promise<StatusPatch> {
    const { spec } = request;
    const scope = await this.scopeOf(request);
    if (spec.operation === "READ") return answer([describe(await requireResource(scope, spec.identifier ?? ""))]);
    if (spec.operation === "LIST") {
      const matching = (await this.documentOf(request)) as JsonObject;
      const { descriptions, next } = await listResources(scope, { ...spec, matching });
      return answer(descriptions, next);
    }
    if (spec.cancel) return this.cancel(request, scope);
    const admission = new Admission(scope, request);
    const statusPatch = await this.change(request, scope, admission).catch((error: unknown): StatusPatch => {
      if (!(error instanceof HeldByHooks)) throw error;
      void error.until?.then(() => this.queue.add(keyOf(request)));
      return error.until
        ? { phase: "PENDING" }
        : { phase: "FAILED", errorCode: "InvalidRequest", message: error.message };
    });
    return { ...statusPatch, hooks: admission.reports ?? request.status?.hooks };
  }

  private async change(
    request: ResourceRequest,
    scope: ResourceScope<Deps>,
    admission: Admission,
  ): Promise<StatusPatch> {
    const [{ uid }, { operation, identifier = "" }] = [request.metadata, request.spec];
    const resource = this.resourceOf(request);
    if (operation === "DELETE" && resource?.spec.task?.id !== uid) return this.remove(request, scope, admission);
    if (resource ?? hasStarted(request)) return progressOf(scope, request, resource);
    const document = await this.documentOf(request);
    const started =
      operation === "CREATE"
        ? await startCreate(scope, uid, document as JsonObject, admission.admit)
        : await startUpdate(
            scope,
            uid,
            await requireResource(scope, identifier),
            document as unknown as Patch,
            admission.admit,
          );
    return progressOf(scope, request, started);
  }

  /** Stores IN_PROGRESS before the task. Otherwise a retry could not tell a finished deletion from NotFound. */
  private async remove(
    request: ResourceRequest,
    scope: ResourceScope<Deps>,
    admission: Admission,
  ): Promise<StatusPatch> {
    const { identifier = "" } = request.spec;
    const found = await readResource(scope, identifier);
    if (!found && hasStarted(request)) return { phase: "SUCCESS" };
    if (!found) {
      const message = resourceNotFound(request.spec.type, identifier);
      return { phase: "FAILED", errorCode: "NotFound", identifier, message };
    }
    checkIdle(scope, found);
    admission.admit(found.state);
    const resource = found.resource.metadata.name;
    await this.report(request, { phase: "IN_PROGRESS", identifier, resource, hooks: admission.reports });
    return progressOf(scope, request, await startDelete(scope, request.metadata.uid, found));
  }

  /** Ends the task where it stands. A call of a service that is under way may still take effect. */
  private async cancel(request: ResourceRequest, scope: ResourceScope<Deps>): Promise<StatusPatch> {
    const resource = this.resourceOf(request);
    const { uid } = request.metadata;
    const isOurs = resource?.spec.task?.id === uid;
    if (!resource && !hasStarted(request)) return { phase: "CANCEL_COMPLETE" };
    if (!isOurs || (!hasWork(resource) && resource.status?.reason !== CANCELLED))
      return progressOf(scope, request, resource);
    await withLatest(this.deps, resource, (latest) => {
      const status = { ...latest.status, taskId: uid, phase: "Failed" as const, reason: CANCELLED };
      return saveStatus(this.deps.resources, latest, withConditions(latest, status));
    });
    return { phase: "CANCEL_COMPLETE", resource: resource.metadata.name };
  }
}
