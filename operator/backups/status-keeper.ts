// Keeps the copies of status-copies.ts current, and gives a restored object its status and its owners back. Stacks and
// their CloudResources are restored from their ledgers instead.
import { without } from "../../common/records.js";
import { CHANGE_SETS, LEDGERS, STACKS } from "../../crds/kinds.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { DriftDetection } from "../../crds/schemas/drift-detection.js";
import type { Fault } from "../../crds/schemas/fault.js";
import { isGenerated } from "../../crds/schemas/generator.js";
import type { StackRefactor } from "../../crds/schemas/stack-refactor.js";
import type { Cache } from "../../kube/cache.js";
import { KubeError } from "../../kube/errors.js";
import { keyOf, type Kind, type KubeObject, ownerReference } from "../../kube/objects.js";
import { atGeneration } from "../../kube/status.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isTerminating } from "../accounts.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Caches, KubeApi, Ledgers } from "../deps.js";
import { hasWork } from "../resources/has-work.js";
import { nextLookAt, type Verdict } from "./arrivals.js";
import { verdictOnSet } from "./stack-sets.js";
import { hasStatusCopy, type StatusCopy, statusCopyOf, withStatusCopy } from "./status-copies.js";

/** An object's annotations take 256 KiB together. A larger status is copied without its details. */
const MAX_COPY_BYTES = 100_000;
const DETAILS = ["preview", "changes", "results", "attributes"];

const OWNER_KINDS: Kind<KubeObject>[] = [STACKS, CHANGE_SETS, LEDGERS];

type Deps = QueueDeps & KubeApi & Ledgers & Caches;
type Kept = KubeObject & { spec: object; status?: object };

interface Keeping<T> {
  /** What to copy. Undefined for a status that is about to change, or that its controller can work out again. */
  statusOf(object: T): object | undefined;
  verdictOn?(object: T): Promise<Verdict>;
}

class StatusKeeper<T extends Kept> {
  readonly queue: WorkQueue;

  constructor(
    private readonly deps: Deps,
    readonly objects: Cache<T>,
    name: string,
    private readonly keeping: Keeping<T>,
  ) {
    const options = { controller: `${name}-status-copy`, concurrency: 4, objects, restoresItself: true };
    this.queue = controllerQueue(deps, options, (key) => this.reconcile(key));
    objects.onChange((object) => {
      if (statusCopyOf(object) ?? keeping.statusOf(object)) this.queue.add(keyOf(object));
    });
  }

  private async reconcile(key: string): Promise<number | undefined> {
    const object = this.objects.get(key);
    if (!object || object.metadata.deletionTimestamp || isTerminating(this.deps, object.metadata.namespace)) return;
    const stored = statusCopyOf(object);
    if (!object.status) return stored && this.restore(object, stored);
    if (stored?.owners && !object.metadata.ownerReferences) return this.restoreOwners(object, stored.owners);
    const copy = this.copyOf(object);
    if (!hasStatusCopy(object, copy)) await this.objects.update(withStatusCopy(object, copy));
    return undefined;
  }

  private copyOf(object: T): StatusCopy | undefined {
    const whole = atGeneration(this.keeping.statusOf(object), 1);
    if (!whole) return undefined;
    const status = [whole, without(whole, DETAILS)].find(
      (one) => Buffer.byteLength(JSON.stringify(one)) <= MAX_COPY_BYTES,
    );
    const owners = (object.metadata.ownerReferences ?? [])
      .filter((owner) => OWNER_KINDS.some(({ kind }) => kind === owner.kind))
      .map(({ kind, name }) => ({ kind, name }));
    return status && { status, owners: owners.length > 0 ? owners : undefined };
  }

  private async restore(object: T, copy: StatusCopy): Promise<number | undefined> {
    const restored = { ...object, status: atGeneration(copy.status, object.metadata.generation ?? 1) };
    const verdict = (await this.keeping.verdictOn?.(restored)) ?? "ready";
    if (verdict === "early") return nextLookAt(object);
    try {
      await (verdict === "ready"
        ? this.objects.updateStatus(restored)
        : this.objects.update(withStatusCopy(object, undefined)));
    } catch (error) {
      // The copy was edited, and is no status any more.
      if (!(error instanceof KubeError && [400, 422].includes(error.code))) throw error;
      await this.objects.update(withStatusCopy(object, undefined));
    }
    return undefined;
  }

  private async restoreOwners(object: T, owners: NonNullable<StatusCopy["owners"]>): Promise<number | undefined> {
    const { metadata } = object;
    const ownerReferences = [];
    for (const { kind: kindName, name } of owners) {
      const kind = OWNER_KINDS.find((one) => one.kind === kindName);
      const owner = kind && (await this.deps.client.get(kind, metadata.namespace, name));
      if (!owner) return nextLookAt(object);
      ownerReferences.push(ownerReference(kind, owner));
    }
    await this.objects.update({ ...object, metadata: { ...metadata, ownerReferences } });
    return undefined;
  }
}

/** For a status that is nothing without its results. Its controller works a large one out again. */
function ifSmall(status: object | undefined): object | undefined {
  return JSON.stringify(status ?? {}).length < MAX_COPY_BYTES / 2 ? status : undefined;
}

export function statusKeepers(
  deps: Deps,
): { objects: Pick<Cache<KubeObject>, "all" | "inNamespace">; queue: WorkQueue }[] {
  const statusOf = ({ status }: Kept): object | undefined => status;
  return [
    new StatusKeeper(deps, deps.changeSets, "change-set", {
      statusOf: ({ status }) =>
        ["AVAILABLE", "EXECUTE_IN_PROGRESS"].includes(status?.executionStatus ?? "") ? undefined : status,
    }),
    new StatusKeeper(deps, deps.resources, "resource", {
      statusOf: (resource) =>
        resource.metadata.labels?.[LABELS.stackUid] !== undefined || hasWork(resource) ? undefined : resource.status,
    }),
    new StatusKeeper(deps, deps.requests, "cloud-control", {
      statusOf: ({ spec, status }) => (spec.operation === "READ" || spec.operation === "LIST" ? undefined : status),
    }),
    new StatusKeeper(deps, deps.stackSets, "stack-set", {
      statusOf: ({ status }) => (status?.stackSetId === undefined ? undefined : { stackSetId: status.stackSetId }),
      verdictOn: (set) => verdictOnSet(deps, set),
    }),
    new StatusKeeper<DriftDetection>(deps, deps.detections, "drift", { statusOf }),
    new StatusKeeper<StackRefactor>(deps, deps.refactors, "refactor", { statusOf }),
    new StatusKeeper(deps, deps.scans, "resource-scan", { statusOf: ({ status }) => ifSmall(status) }),
    new StatusKeeper(deps, deps.generatedTemplates, "generated-template", {
      statusOf: (template) => (isGenerated(template) ? ifSmall(template.status) : undefined),
    }),
    new StatusKeeper<Fault>(deps, deps.faults, "fault", { statusOf }),
  ];
}
