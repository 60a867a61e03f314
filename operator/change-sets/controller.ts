import { randomUUID } from "node:crypto";
import { stackUidOf } from "../../crds/identities.js";
import { STACKS } from "../../crds/kinds.js";
import { ARCHIVED_ANNOTATION, type ChangeSet } from "../../crds/schemas/change-set.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { isExecuted, withExecution } from "../../engine/change-sets/execution.js";
import { specDigest } from "../../engine/lifecycle/spec.js";
import { currentStatus, isBusy } from "../../engine/lifecycle/statuses.js";
import { keyOf, ownerReference } from "../../kube/objects.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isTerminating, stackContextOf } from "../accounts.js";
import { hasWaitedEnough, nextLookAt } from "../backups/arrivals.js";
import { stackGroup, stackHoldingName } from "../cache-groups.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached } from "../deps.js";
import { createStack } from "../stacks/creation.js";
import type { EngineDeps } from "../stacks/run-engine.js";
import { computeChangeSetStatus } from "./compute-status.js";
import { saveChangeSetStatus, settleChangeSet } from "./settle.js";

const CONCURRENCY = 8;

type Deps = EngineDeps & QueueDeps & Cached<"changeSets">;

/** Not reconciled: an archived one is only read, and a nested stack's change set is written along with its root's. */
function isPassive({ metadata, spec }: ChangeSet): boolean {
  return metadata.annotations?.[ARCHIVED_ANNOTATION] !== undefined || spec.nested !== undefined;
}

function ownerOf({ metadata }: ChangeSet): { name: string; uid: string } | undefined {
  return metadata.ownerReferences?.find(({ kind }) => kind === STACKS.kind);
}

function isIdle(stack: Stack): boolean {
  return stack.status?.observedGeneration === stack.metadata.generation && !isBusy(currentStatus(stack));
}

export class ChangeSetController {
  readonly queue: WorkQueue;

  constructor(private readonly deps: Deps) {
    this.queue = controllerQueue(
      deps,
      { controller: "change-set", concurrency: CONCURRENCY, objects: deps.changeSets },
      (key) => this.reconcile(key),
    );
    deps.changeSets.onChange((changeSet) => this.queue.add(keyOf(changeSet)));
    deps.stacks.onChange((stack) => {
      // While the stack is busy, its own controller keeps its change sets current.
      if (!isIdle(stack)) return;
      for (const changeSet of deps.changeSets.group(stackGroup(stack))) this.queue.add(keyOf(changeSet));
    });
  }

  private async reconcile(key: string): Promise<number | undefined> {
    const found = this.deps.changeSets.get(key);
    if (!found || isPassive(found) || isTerminating(this.deps, found.metadata.namespace)) return;
    if (this.awaitsRestoredStack(found)) return nextLookAt(found);
    const stack = await this.stackOf(found);
    if (!stack) return this.deps.changeSets.remove(found).then(() => undefined);
    const attached = await this.attach(found, stack);
    const changeSet = isIdle(stack) ? await this.withStatus(attached, stack) : undefined;
    if (changeSet?.spec.execute) await this.execute(changeSet, stack);
    return undefined;
  }

  /** Undefined while its hooks are running. */
  private async withStatus(changeSet: ChangeSet, stack: Stack): Promise<ChangeSet | undefined> {
    const { status, spec } = changeSet;
    if (status?.specDigest === specDigest(spec) || isExecuted(status?.executionStatus))
      return settleChangeSet(this.deps, changeSet, stack);
    const computed = await computeChangeSetStatus(await stackContextOf(this.deps, stack), changeSet);
    if (!("until" in computed)) return saveChangeSetStatus(this.deps, changeSet, computed);
    void computed.until.then(() => this.queue.add(keyOf(changeSet)));
    return undefined;
  }

  /** A restored change set has its stack's label, but no owner. Making a stack for it would keep the real one out. */
  private awaitsRestoredStack(changeSet: ChangeSet): boolean {
    const uid = changeSet.metadata.labels?.[LABELS.stackUid];
    if (uid === undefined || ownerOf(changeSet) || hasWaitedEnough(changeSet)) return false;
    // If the stack is in another namespace, this is a copy.
    return !this.deps.stacks.all().some((stack) => stackUidOf(stack) === uid);
  }

  /** Undefined if the change set belonged to a stack that has gone. */
  private async stackOf(changeSet: ChangeSet): Promise<Stack | undefined> {
    const { stacks } = this.deps;
    const { metadata, spec } = changeSet;
    const owner = ownerOf(changeSet);
    if (owner) {
      const cached = stacks.get(keyOf({ metadata: { ...metadata, name: owner.name } }));
      const stack = cached?.metadata.uid === owner.uid ? cached : await stacks.refresh(metadata.namespace, owner.name);
      return stack?.metadata.uid === owner.uid ? stack : undefined;
    }
    const existing = stackHoldingName(stacks.group(stackGroup(changeSet)));
    if (existing) return existing;
    const requests = [{ id: randomUUID(), action: "Review" as const }];
    return createStack(this.deps, metadata.namespace, { stackName: spec.stackName, region: spec.region, requests });
  }

  /** Adds the labels and the owner reference that a ChangeSet from kubectl lacks, and one from the gateway has. */
  private async attach(changeSet: ChangeSet, stack: Stack): Promise<ChangeSet> {
    const { metadata } = changeSet;
    const isLabelled = metadata.labels?.[LABELS.stackUid] === stackUidOf(stack);
    if (isLabelled && ownerOf(changeSet)) return changeSet;
    const ours = { [LABELS.stackUid]: stackUidOf(stack), [LABELS.changeSetUid]: metadata.uid };
    const labels = { ...metadata.labels, ...(!isLabelled && ours) };
    const others = metadata.ownerReferences?.filter(({ kind }) => kind !== STACKS.kind) ?? [];
    const ownerReferences = [...others, ownerReference(STACKS, stack)];
    return this.deps.changeSets.update({ ...changeSet, metadata: { ...metadata, labels, ownerReferences } });
  }

  private async execute(changeSet: ChangeSet, stack: Stack): Promise<void> {
    const { changeSetId, executionStatus } = changeSet.status ?? {};
    if (executionStatus !== "AVAILABLE" || !changeSetId) return;
    const request = { id: randomUUID(), time: new Date().toISOString(), changeSetId };
    await this.deps.stacks.update(withExecution(stack, changeSet, request));
  }
}
