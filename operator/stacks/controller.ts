// Reconciles Stacks. A step loads the stack's state, calls the engine's `next`, and stores the new state and events in
// the ledger. Only then does it act: it writes Exports, sends tasks to CloudResources, and publishes `.status`.
import { aliasOf } from "../../crds/aliases.js";
import { STACKS } from "../../crds/kinds.js";
import { stackKey } from "../../crds/names.js";
import { ANNOTATIONS, LABELS } from "../../crds/schemas/common.js";
import { stackNameSchema } from "../../crds/schemas/deployment.js";
import { type Stack, STACK_FINALIZER } from "../../crds/schemas/stack.js";
import { next, type Step } from "../../engine/lifecycle/next.js";
import { holdingRefactor } from "../../engine/lifecycle/refactoring.js";
import type { Input } from "../../engine/lifecycle/run.js";
import { isDeclared, stackNameOf } from "../../engine/lifecycle/spec.js";
import { isBusy } from "../../engine/lifecycle/statuses.js";
import { keyOf } from "../../kube/objects.js";
import { saveStatus } from "../../kube/status.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isTerminating, isUnlabelledSystemNamespace, stackContextOf } from "../accounts.js";
import { resourceCopiesOf } from "../backups/resources.js";
import { attachToLedger, hasStackCopy } from "../backups/stacks.js";
import { stackGroup, stackHoldingName } from "../cache-groups.js";
import { refreshRegistry } from "../catalogs.js";
import { releaseChangeSets } from "../change-sets/release.js";
import { conditionsFor, isReconciling, readyConditionOf } from "../conditions.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached } from "../deps.js";
import { raiseEventInBackground } from "../kube-events.js";
import type { ObjectChanges } from "../object-changes.js";
import { dependencyObstacle } from "./dependencies.js";
import { publishExports } from "./exports.js";
import { releaseUnusedImports } from "./imported-values.js";
import { type Interest, wakeInterested } from "./interests.js";
import { sendNotifications } from "./notifications.js";
import { resourcesOf } from "./observations.js";
import { withoutOverriddenFields } from "./overridden-fields.js";
import { type PublishProgress, publishStatus } from "./publish.js";
import { OUTPUTS_NOT_WRITTEN, reportStep } from "./report.js";
import { type EngineDeps, runEngine } from "./run-engine.js";
import { sendTasks } from "./send-tasks.js";
import { stepWithinLimits } from "./size-limits.js";

const CONCURRENCY = 32;
/** With the queue's backoff, a few seconds. */
const FAILURES_BEFORE_WARNING = 8;

/**
 * Each step rewrites the whole ledger. So while more than `outcomes` tasks have yet to report, the next step is put off
 * by `msEach` for each, up to `maxMs`, and handles many reports at once.
 */
const BATCHING = { outcomes: 16, msEach: 3, maxMs: 500 };

/** A stack that waits looks again no more often than the first, and after the second even if no watch has woken it. */
const WAITING_MS = { least: 200, most: 10_000 };

type Deps = EngineDeps & QueueDeps & ObjectChanges & Cached<"changeSets" | "statusListeners">;

/** What the controller keeps in memory between a stack's steps. Losing it in a restart does no harm. */
interface StepMemory extends PublishProgress {
  rejections: Map<string, string>;
  interests: Set<Interest>;
  lastStep?: { at: number; generation?: number; isWaiting: boolean };
}

/** Whether something outside its own object and its resources can give the stack work. */
function followsOthers(stack: Stack): boolean {
  const { writeOutputsTo, templateFrom, filesFrom, dependsOn, retryInterval, driftDetection } = stack.spec;
  const secret = isDeclared(stack) ? stack.spec.parametersFrom : undefined;
  return [writeOutputsTo, templateFrom, filesFrom, dependsOn, retryInterval, driftDetection, secret].some(Boolean);
}

/** Tells without loading the ledger that a step would do nothing. */
function isAtRest(stack: Stack): boolean {
  const { metadata, status } = stack;
  const reconcile = metadata.annotations?.[ANNOTATIONS.reconcile];
  if (status?.stackStatus === undefined || isReconciling(stack) || status.waiting) return false;
  if (status.observedGeneration !== metadata.generation || followsOthers(stack)) return false;
  return (reconcile === undefined || reconcile === status.handledReconcile) && hasStackCopy(stack);
}

/** The parts of the engine's input that only kubectl sets. */
function declaredInput(deps: Deps, stack: Stack): Pick<Input, "reconcile" | "dependencies" | "driftedAt"> {
  const { metadata, spec, status } = stack;
  const isReverting = spec.driftDetection?.mode === "revert" && status?.drift?.status === "DRIFTED";
  return {
    reconcile: metadata.annotations?.[ANNOTATIONS.reconcile],
    dependencies: dependencyObstacle(deps, stack),
    driftedAt: isReverting ? status.drift?.checkedAt : undefined,
  };
}

function mayStartOperation({ metadata, status }: Stack): boolean {
  return status?.observedGeneration !== metadata.generation && !isBusy(status?.stackStatus);
}

export class StackController {
  readonly queue: WorkQueue;
  private readonly memory = new Map<string, StepMemory>();
  /** The stacks whose ledgers may have an old copy of a resource's status. */
  private readonly changedResources = new Set<string>();

  constructor(private readonly deps: Deps) {
    this.queue = controllerQueue(
      deps,
      { controller: "stack", concurrency: CONCURRENCY, objects: deps.stacks, restoresItself: true },
      (key, { tries }) => this.reconcile(key).catch((error: unknown) => this.reportRetrying(key, error, tries)),
    );
    deps.stacks.onChange((stack, previous) => {
      const alias = previous?.metadata.annotations?.[ANNOTATIONS.alias];
      const waiting = alias
        ? deps.stacks.inNamespace(stack.metadata.namespace).filter((one) => stackNameOf(one) === alias)
        : [];
      for (const other of waiting) this.queue.add(keyOf(other));
      // If this object has gone, another with the same stack name may now take the name.
      for (const namesake of [stack, ...deps.stacks.group(stackGroup(stack))]) this.queue.add(keyOf(namesake));
    });
    deps.resources.onChange((resource) => {
      for (const stack of deps.stacks.group(stackGroup(resource))) {
        this.changedResources.add(keyOf(stack));
        this.queue.add(keyOf(stack));
      }
    });
    deps.exports.onChange((object) => {
      for (const stack of deps.stacks.group(stackGroup(object))) this.queue.add(keyOf(stack));
    });
    wakeInterested(deps, {
      interestsOf: (key) => this.memory.get(key)?.interests,
      wake: (key) => this.queue.add(key),
    });
  }

  private async reconcile(key: string): Promise<number | undefined> {
    const stack = this.deps.stacks.get(key);
    if (!stack || isAtRest(stack)) this.memory.delete(key);
    if (!stack) {
      this.changedResources.delete(key);
      return undefined;
    }
    const { namespace, deletionTimestamp } = stack.metadata;
    const nameProblem = this.nameProblemOf(stack);
    // A terminating namespace refuses new objects, so no step can be stored. Each CloudResource's finalizer deletes its
    // own resource instead.
    const abandoned = isTerminating(this.deps, namespace);
    const cannotStart = nameProblem ?? (!stack.status?.stackId && isUnlabelledSystemNamespace(this.deps, namespace));
    if (stack.status?.stackStatus === "DELETE_COMPLETE" || (deletionTimestamp && (abandoned || cannotStart))) {
      await this.remove(stack);
    } else if (nameProblem) {
      const conditions = conditionsFor(stack, { phase: "stalled", reason: "InvalidName", message: nameProblem });
      await saveStatus(this.deps.stacks, stack, { observedGeneration: stack.metadata.generation, conditions });
    } else if (!abandoned) return this.advance(await this.adopt(stack));
    return undefined;
  }

  private async advance(found: Stack): Promise<number | undefined> {
    const { metadata } = found;
    if (metadata.annotations?.[ANNOTATIONS.deletedAt] && !metadata.deletionTimestamp) {
      await this.deps.client.delete(STACKS, found);
      return undefined;
    }
    const attached = await attachToLedger(this.deps, found);
    if (!attached.stack) return attached.wakeAt;
    const stack = await withoutOverriddenFields(this.deps, attached.stack);
    if (isAtRest(stack) && !this.changedResources.has(keyOf(stack))) return undefined;
    return this.batchingUntil(stack) ?? this.step(stack);
  }

  private batchingUntil(stack: Stack): number | undefined {
    const { lastStep } = this.memory.get(keyOf(stack)) ?? {};
    if (!lastStep || lastStep.generation !== stack.metadata.generation) return undefined;
    if (lastStep.isWaiting)
      return lastStep.at + WAITING_MS.least > Date.now() ? lastStep.at + WAITING_MS.least : undefined;
    const { length } = resourcesOf(this.deps, stack).filter(({ spec, status }) => spec.task?.id !== status?.taskId);
    const until = lastStep.at + Math.min(length * BATCHING.msEach, BATCHING.maxMs);
    return length > BATCHING.outcomes && until > Date.now() ? until : undefined;
  }

  /** After repeated failures, raises an Event with the error, so that `kubectl describe` shows it. */
  private reportRetrying(key: string, error: unknown, failures: number): never {
    const stack = this.deps.stacks.get(key);
    const { message } = error as Error;
    if (stack && failures === FAILURES_BEFORE_WARNING) {
      raiseEventInBackground(this.deps, STACKS, stack, { id: message, warning: true, reason: "Retrying", message });
    }
    throw error;
  }

  private nameProblemOf(stack: Stack): string | undefined {
    if (stack.status?.stackId) return undefined;
    const name = stackNameOf(stack);
    if (!stackNameSchema.safeParse(name).success) {
      return `${name} is not a valid stack name. Set spec.stackName to one that matches [a-zA-Z][-a-zA-Z0-9]*`;
    }
    const isAliased = (other: Stack): boolean => aliasOf(other) === name && other.spec.region === stack.spec.region;
    const holder =
      this.deps.stacks.inNamespace(stack.metadata.namespace).find(isAliased) ??
      stackHoldingName(this.deps.stacks.group(stackGroup(stack)));
    return holder === stack
      ? undefined
      : `Stack [${name}] already exists, as the object ${holder?.metadata.name ?? ""}`;
  }

  /** Adds the finalizer and the label that a Stack from kubectl lacks, or that have been taken off. */
  private async adopt(stack: Stack): Promise<Stack> {
    const { metadata, spec } = stack;
    const key = stackKey(spec.region, stackNameOf(stack));
    const { finalizers = [], labels, deletionTimestamp } = metadata;
    if (deletionTimestamp || (finalizers.includes(STACK_FINALIZER) && labels?.[LABELS.stackKey] === key)) return stack;
    const adopted = {
      finalizers: [...new Set([...finalizers, STACK_FINALIZER])],
      labels: { ...labels, [LABELS.stackKey]: key },
    };
    return this.deps.stacks.update({ ...stack, metadata: { ...metadata, ...adopted } });
  }

  private async remove(stack: Stack): Promise<void> {
    await releaseChangeSets(this.deps, stack);
    await this.deps.stacks.remove(stack, STACK_FINALIZER);
    this.deps.ledgerCache.forget(stack);
  }

  private async step(stack: Stack): Promise<number | undefined> {
    const { deps } = this;
    const { ledgerCache } = deps;
    const { spec, metadata } = stack;
    const memory: StepMemory = this.memory.get(keyOf(stack)) ?? {
      rejections: new Map(),
      interests: new Set(),
      statusWrittenAt: 0,
    };
    this.memory.set(keyOf(stack), memory);
    const { rejections, interests } = memory;
    const context = await stackContextOf(deps, stack);
    const { identity } = context;
    const [state] = await Promise.all([
      ledgerCache.state(stack),
      mayStartOperation(stack) && refreshRegistry(deps, metadata.namespace),
    ]);
    // An operation's end is published before the next may start, also if a crash came in between.
    const unpublished = !isBusy(state.status) && state.operation?.id !== stack.status?.operation?.id;
    const ended = unpublished || (!isBusy(state.status) && isBusy(stack.status?.stackStatus));
    const input = {
      stack: identity,
      spec,
      state,
      generation: metadata.generation ?? 0,
      deleting: Boolean(metadata.deletionTimestamp),
      ...declaredInput(deps, stack),
    };
    const wake = (): void => this.queue.add(keyOf(stack));
    const step = await stepWithinLimits(stack, (overflow) =>
      runEngine(context, { rejections, interests, wake }, (ports) =>
        next({ ...input, ended, overflow, now: Date.now() }, ports),
      ),
    );

    this.changedResources.delete(keyOf(stack));
    await ledgerCache.commit(stack, step, resourceCopiesOf(resourcesOf(deps, stack))).catch((error: unknown) => {
      this.changedResources.add(keyOf(stack));
      throw error;
    });
    if (!step.obstacle) interests.clear();
    reportStep(context, step);
    rejections.clear();
    // While a refactor holds the stack, the refactor writes its Exports.
    if (!holdingRefactor(step.state)) await publishExports(context, step.state);
    await releaseUnusedImports(context, step.state);
    const sending = sendTasks(context, step.unsentTasks, rejections);
    const publishing = sendNotifications(context, step, memory).then(() => publishStatus(context, step, memory));
    // Wait for both before throwing, so that neither is still running when the next step starts.
    await Promise.allSettled([sending, publishing]);
    const [, publishAt] = await Promise.all([sending, publishing]);
    memory.lastStep = { at: Date.now(), generation: metadata.generation, isWaiting: step.obstacle !== undefined };
    const times = [step.wakeAt, publishAt, rejections.size > 0 ? 0 : undefined, this.nextLook(stack, step)];
    const known = times.filter((time) => time !== undefined);
    return known.length > 0 ? Math.min(...known) : undefined;
  }

  /** No watch tells of a quota that has been raised, or of an output in another account. */
  private nextLook(stack: Stack, { obstacle }: Step): number | undefined {
    if (obstacle && stack.metadata.deletionTimestamp) return Date.now() + 1000;
    const published = this.deps.stacks.get(keyOf(stack)) ?? stack;
    const isHeldUp = obstacle
      ? obstacle.reason !== "Suspended"
      : readyConditionOf(published)?.reason === OUTPUTS_NOT_WRITTEN;
    return isHeldUp ? Date.now() + WAITING_MS.most : undefined;
  }
}
