// Reconciles CloudResources. It applies any injected Fault, gives `spec.task` to its handler (see handlers.ts), waits
// for the resource to be ready, and writes the outcome into `.status`, which wakes the stack's controller.
import { HOSTED_LABEL, lacksHostedLabel } from "../../crds/hosted.js";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import {
  type CloudResource,
  type CloudResourceStatus,
  RESOURCE_FINALIZER,
  type ResourceTask,
} from "../../crds/schemas/cloud-resource.js";
import { Refusal } from "../../engine/errors.js";
import { isConflict } from "../../kube/errors.js";
import { withFinalizer } from "../../kube/finalizers.js";
import { keyOf } from "../../kube/objects.js";
import { saveStatus } from "../../kube/status.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isOutage } from "../../provisioners/live/errors.js";
import { MissingPermission, ProvisioningError } from "../../provisioners/provisioner.js";
import { isTerminating, mayActAs, regainAccount } from "../accounts.js";
import { restoreUnlessNew } from "../backups/resources.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached } from "../deps.js";
import { raiseEventInBackground } from "../kube-events.js";
import { typeLabel } from "../metrics.js";
import { resourcesOf } from "../stacks/observations.js";
import { type Injection, injectionFor } from "./faults.js";
import { type HandlerDeps, handlerFor, startHandlerWatches } from "./handlers.js";
import { hasWork } from "./has-work.js";
import { POLICY_POLL_MS, PolicyWaits } from "./policy-waits.js";
import { type Progress, withConditions, withLatest } from "./progress.js";
import { awaitReadiness } from "./readiness.js";
import { destroy } from "./removal.js";
import { runTask } from "./run-task.js";

const CONCURRENCY = 16;
/** For an error that is neither a refusal nor an outage. With the queue's backoff, about two minutes. */
const MAX_RETRIES = 20;

const REQUEST_IDS = /(Request ?(?:Token|ID|Id): )[\w-]+/g;

type Deps = HandlerDeps & QueueDeps & Cached<"faults">;

/** A retained workload's pods and volume have no API to delete them by, so deleting its CloudResource does. */
function isAbandonedWorkload({ spec, status }: CloudResource): boolean {
  return spec.retained === true && status?.tier === "workload";
}

function isFinal(error: unknown, failures: number): boolean {
  if (error instanceof ProvisioningError || error instanceof Refusal) return true;
  return failures >= MAX_RETRIES && !isOutage(error);
}

function isFuture(time: string | undefined): time is string {
  return time !== undefined && Date.parse(time) > Date.now();
}

/** Each resource type has a queue of its own, so a slow one holds up no other. */
export class ResourceControllers {
  private readonly queues = new Map<string, WorkQueue>();
  private readonly policyWaits: PolicyWaits;
  private stopped = false;

  constructor(private readonly deps: Deps) {
    this.policyWaits = new PolicyWaits(deps);
    deps.resources.onChange((resource) => this.add(resource));
    startHandlerWatches(deps, (resource) => this.add(resource));
    // A restored resource waits for its stack.
    deps.stacks.onChange((stack, previous) => {
      if (stack.status?.stackId === previous?.status?.stackId) return;
      for (const resource of resourcesOf(deps, stack)) if (!resource.status) this.add(resource);
    });
    deps.faults.onChange((fault) => {
      if (deps.faults.get(keyOf(fault))) return;
      for (const resource of deps.resources.inNamespace(fault.metadata.namespace))
        if (resource.status?.fault) this.add(resource);
    });
  }

  add(resource: CloudResource): void {
    const isMarked = resource.metadata.finalizers?.includes(RESOURCE_FINALIZER) && !lacksHostedLabel(resource);
    if (this.stopped || (!hasWork(resource) && isMarked)) return;
    const name = typeLabel(resource.spec.type);
    const queue =
      this.queues.get(name) ??
      controllerQueue(
        this.deps,
        { controller: name, concurrency: CONCURRENCY, objects: this.deps.resources },
        (key, { failures }) => this.reconcile(key, failures),
      );
    this.queues.set(name, queue);
    queue.add(keyOf(resource));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.queues.values()].map((queue) => queue.stop()));
  }

  private async reconcile(key: string, failures: number): Promise<number | undefined> {
    const found = this.deps.resources.get(key);
    if (!found) return undefined;
    const resource = await withFinalizer(this.deps.resources, await this.labelled(found), RESOURCE_FINALIZER, true);
    if (!hasWork(resource) || this.deps.resources.isRemoving(resource)) return undefined;
    if (!(await this.isInItsAccount(resource))) return this.rejectWrongAccount(resource);
    if (resource.metadata.deletionTimestamp) return this.finalize(resource);
    const { task } = resource.spec;
    if (!task || isTerminating(this.deps, resource.metadata.namespace)) return undefined;
    const restore = await restoreUnlessNew(this.deps, resource);
    if (restore) return restore.wakeAt;
    const fault = await injectionFor(this.deps, resource, task);
    if (isFuture(fault?.startAt)) {
      await this.report(resource, { phase: "Waiting", reason: `Delayed by the Fault ${fault.name}.`, fault });
      return Date.parse(fault.startAt);
    }
    return this.attempt(resource, task, fault, failures);
  }

  private async attempt(
    resource: CloudResource,
    task: ResourceTask,
    fault: Injection | undefined,
    failures: number,
  ): Promise<number | undefined> {
    try {
      return await this.perform(resource, task, fault);
    } catch (error) {
      if (isConflict(error)) throw error;
      if (error instanceof MissingPermission && this.policyWaits.goesOn(resource, task))
        return Date.now() + POLICY_POLL_MS;
      const final = isFinal(error, failures);
      await this.report(resource, { phase: final ? "Failed" : "Working", reason: (error as Error).message, fault });
      if (final) return undefined;
      throw error;
    }
  }

  private labelled(resource: CloudResource): CloudResource | Promise<CloudResource> {
    if (!lacksHostedLabel(resource) || this.deps.resources.isRemoving(resource)) return resource;
    const labels = { ...resource.metadata.labels, [HOSTED_LABEL]: "true" };
    return this.deps.resources.update({ ...resource, metadata: { ...resource.metadata, labels } });
  }

  private async perform(
    resource: CloudResource,
    task: ResourceTask,
    fault: Injection | undefined,
  ): Promise<number | undefined> {
    if (fault?.message !== undefined && !fault.stableAt) throw new ProvisioningError(fault.message);

    const isStabilizing = resource.status?.taskId === task.id && resource.status.phase === "Stabilizing";
    const progress: Progress = isStabilizing
      ? { outcome: "done", statusPatch: {} }
      : await runTask(this.deps, resource, task);
    if (progress.outcome !== "done" || task.action === "Delete") return this.follow(resource, progress, fault);
    if (handlerFor(this.deps, resource, task).relaysChildStatus)
      return this.finish(resource, progress.statusPatch, fault);
    const readiness = await awaitReadiness(this.deps, resource, progress.statusPatch);
    if (readiness.outcome !== "done") return this.follow(resource, readiness, fault);
    return this.stabilize(resource, readiness.statusPatch, fault);
  }

  /** Stays in Stabilizing for as long as an injected Fault says. */
  private async stabilize(
    resource: CloudResource,
    result: Progress["statusPatch"],
    fault: Injection | undefined,
  ): Promise<number | undefined> {
    if (isFuture(fault?.stableAt)) {
      await this.report(resource, { ...result, phase: "Stabilizing", fault });
      return Date.parse(fault.stableAt);
    }
    return this.finish(resource, result, fault);
  }

  private async finish(
    resource: CloudResource,
    result: Progress["statusPatch"],
    fault: Injection | undefined,
  ): Promise<undefined> {
    const end =
      fault?.message === undefined
        ? { phase: "Complete" as const }
        : { phase: "Failed" as const, reason: fault.message };
    await this.report(resource, { ...result, ...end, fault });
    return undefined;
  }

  /** Records a task that is pending or has failed, or a deletion that is done. */
  private async follow(resource: CloudResource, progress: Progress, fault?: Injection): Promise<number | undefined> {
    if (progress.outcome === "pending") {
      if (progress.statusPatch) await this.report(resource, { ...progress.statusPatch, fault });
      void progress.until?.then(() => this.add(resource));
      return progress.wakeAt;
    }
    await (progress.outcome === "failed"
      ? this.report(resource, { ...progress.statusPatch, phase: "Failed", fault })
      : this.remove(resource));
    return undefined;
  }

  /** A restored namespace may not have been given its Account back yet, and a rejection would be final. */
  private async isInItsAccount({ metadata, spec }: CloudResource): Promise<boolean> {
    if (await mayActAs(this.deps, metadata.namespace, spec.accountId)) return true;
    const namespace = await this.deps.namespaces.refresh("", metadata.namespace);
    if (namespace && !namespace.metadata.deletionTimestamp) await regainAccount(this.deps, namespace);
    return mayActAs(this.deps, metadata.namespace, spec.accountId);
  }

  /** The object names an account that is not its namespace's, so no provisioner gets to see it. */
  private async rejectWrongAccount(resource: CloudResource): Promise<undefined> {
    const { metadata, spec } = resource;
    const reason = `Stackyard: the namespace ${metadata.namespace} is not the account ${spec.accountId}.`;
    const leaving = metadata.deletionTimestamp !== undefined || spec.task?.action === "Delete";
    await (leaving ? this.remove(resource) : this.report(resource, { phase: "Failed", reason }));
  }

  /** The object itself has been deleted: by kubectl, or with its namespace. */
  private async finalize(resource: CloudResource): Promise<number | undefined> {
    const { metadata, spec } = resource;
    // A namespace's deletion ignores DeletionPolicy, and goes on even if a resource cannot be deleted.
    if (isTerminating(this.deps, metadata.namespace)) {
      // Our own backend drops an account's data whole, once the namespace has gone.
      if (!this.deps.backendRuns.backendOf(resource)?.isOwn)
        await destroy(this.deps, resource, {}).catch((error: unknown) => {
          this.deps.log.warn({ err: error, key: keyOf(resource) }, "left behind with its namespace");
        });
    } else if (spec.task?.action === "Delete") return this.deleteResource(resource, spec.task);
    else if (!spec.deletionPolicy.startsWith("Retain") || isAbandonedWorkload(resource)) {
      return this.deleteResource(resource, {
        id: metadata.uid,
        action: "Delete",
        snapshot: spec.deletionPolicy === "Snapshot",
      });
    }
    await this.remove(resource);
    return undefined;
  }

  private async deleteResource(resource: CloudResource, task: ResourceTask): Promise<number | undefined> {
    const progress = await runTask(this.deps, resource, task).catch(async (error: unknown) => {
      if (handlerFor(this.deps, resource, task).relaysChildStatus) throw error;
      // Request ids differ on each try. With them, each try would change the status and so trigger the next without a
      // backoff.
      const message = (error as Error).message.replace(REQUEST_IDS, "$1-");
      raiseEventInBackground(this.deps, CLOUD_RESOURCES, resource, {
        id: message,
        warning: true,
        reason: "DeleteFailed",
        message,
      });
      await this.report(resource, { phase: "Failed", reason: message });
      throw error;
    });
    return this.follow(resource, progress);
  }

  private remove(resource: CloudResource): Promise<void> {
    return withLatest(this.deps, resource, (latest) => this.deps.resources.remove(latest, RESOURCE_FINALIZER));
  }

  /** Written even if a new task has arrived meanwhile: that task needs to know what this one made. */
  private report(resource: CloudResource, statusPatch: CloudResourceStatus): Promise<void> {
    return withLatest(this.deps, resource, (latest) => {
      const status = { ...latest.status, waiting: undefined, ...statusPatch, taskId: resource.spec.task?.id };
      return saveStatus(this.deps.resources, latest, withConditions(latest, status));
    });
  }
}
