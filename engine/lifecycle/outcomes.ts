// Reads what the CloudResources report about their tasks, and updates the stack's entries and events to match.
import { attempt, Refusal, resourceNotFound } from "../errors.js";
import { trace } from "../plan/blueprint.js";
import { define } from "../plan/definition.js";
import { reveal, type ValueObject } from "../values.js";
import { isCustom, noteReplacement } from "./custom.js";
import { logHooks } from "./hooks.js";
import { liveScope } from "./live-scope.js";
import type { Report } from "./ports.js";
import type { Run } from "./run.js";
import type { Entry, Instance, ResourceStatus, Task } from "./state.js";

const CLEANUP_ATTEMPTS = 3;
const EXPRESS_REASON =
  "Resource operation completed using Express Mode. It may continue becoming available in the background.";

interface RunningTask {
  entry: Entry;
  instance: Instance;
  task: Task;
  properties?: ValueObject;
}

/** A replacement is a Create task, but an update to the user. */
function verbOf({ status }: Entry): "CREATE" | "UPDATE" | "IMPORT" {
  return status.startsWith("UPDATE") ? "UPDATE" : status.startsWith("IMPORT") ? "IMPORT" : "CREATE";
}

/** Even in Express mode, an output waits for the resource whose attribute it reads. */
function mayFinishEarly(run: Run, { logicalId }: Entry): boolean {
  const { outputs, scope } = run.plan.blueprint;
  const references = [...outputs.values()].flatMap(({ value }) => trace(value, scope).references);
  return !references.some((reference) => reference.logicalId === logicalId && reference.attribute !== undefined);
}

function sizeOf(attributes: ValueObject = {}): number {
  return JSON.stringify(reveal(attributes)).length;
}

function complete(run: Run, inProgress: RunningTask, report: Report, reason = report.reason): void {
  const { entry, instance, properties } = inProgress;
  const { physicalId, attributes } = report;
  if (checksConsistency(run, inProgress)) noteConsistencyCheck(run, inProgress);
  const { overflow } = run.input;
  if (overflow !== undefined && sizeOf(attributes) > sizeOf(instance.attributes))
    return run.fail(entry, `${verbOf(entry)}_FAILED`, { reason: overflow, properties });
  entry.instance = { ...instance, physicalId, attributes, created: true, dirty: undefined };
  Object.assign(entry, { physicalId, task: undefined, outcome: "done" });
  run.record(entry, `${verbOf(entry)}_COMPLETE`, { reason, properties });
  if (entry.makingWay === undefined) return;
  entry.makingWay = undefined;
  run.record(entry, "UPDATE_COMPLETE", { reason, properties });
}

function noteConsistencyCheck(run: Run, { entry, task, properties }: RunningTask): void {
  if (task.progress === "Stabilizing") return;
  const reason = "Eventual consistency check initiated";
  run.record(entry, entry.status, { reason, properties, detailedStatus: "CONFIGURATION_COMPLETE" });
}

/** Such a resource is ready here at once, so its CloudResource never reports Stabilizing. */
function checksConsistency(run: Run, { entry, instance, task }: RunningTask): boolean {
  return task.action === "Create" && !instance.adopted && run.reads.types(entry.type).checksConsistency === true;
}

function noteProgress(run: Run, inProgress: RunningTask, phase: Task["progress"]): void {
  const { entry, task } = inProgress;
  if (phase === "Stabilizing") noteConsistencyCheck(run, inProgress);
  entry.task = { ...(entry.task ?? task), progress: phase };
}

function noteSignals(run: Run, { entry, task, properties }: RunningTask, { signals }: Report): void {
  if (!signals) return;
  for (const { status, uniqueId } of signals.slice(task.signals ?? 0)) {
    run.record(entry, entry.status, { reason: `Received ${status} signal with UniqueId ${uniqueId}`, properties });
  }
  entry.task = { ...task, signals: signals.length };
}

function collectChange(run: Run, inProgress: RunningTask, report: Report): void {
  const { entry, instance, task, properties } = inProgress;
  const { phase, physicalId, reason = "" } = report;
  if (task.action === "Create" && physicalId !== undefined && instance.physicalId === undefined) {
    Object.assign(entry, { physicalId, instance: { ...instance, physicalId } });
    run.record(entry, entry.status, {
      reason: instance.adopted ? "Resource import started." : "Resource creation Initiated",
      properties,
    });
  }
  noteSignals(run, inProgress, report);
  if (phase === "Complete") complete(run, inProgress, report, task.identifier && "Resource import completed.");
  else if (phase === "Failed") run.fail(entry, `${verbOf(entry)}_FAILED`, { reason, properties });
  else if (phase === "Stabilizing" && run.operation.mode === "EXPRESS" && mayFinishEarly(run, entry)) {
    complete(run, inProgress, report, EXPRESS_REASON);
  } else noteProgress(run, inProgress, phase);
}

function collectFailedDelete(run: Run, { entry, instance, properties }: RunningTask, reason: string): void {
  const { removal } = entry;
  // The resource was to be replaced and is still there, so a rollback keeps it instead of deleting it after all.
  if (!removal && entry.makingWay === instance.seed && run.reads.types(entry.type).deletesBeforeReplacing)
    Object.assign(entry, { makingWay: undefined, instance: { ...instance, dirty: true } });
  if (!removal || !run.state.status?.includes("CLEANUP")) {
    run.fail(entry, "DELETE_FAILED", { reason, properties });
    return;
  }
  // A cleanup never fails the stack: after CLEANUP_ATTEMPTS, the resource is left in place and detached.
  run.record(entry, "DELETE_FAILED", { reason });
  const attempts = removal.attempts + 1;
  const exhausted = attempts >= CLEANUP_ATTEMPTS;
  Object.assign(entry, {
    task: undefined,
    removal: { ...removal, policy: exhausted ? "Abandon" : removal.policy, attempts },
  });
  if (exhausted) run.operation.incomplete = true;
}

/** A Commit or a Claim is sent after the last point of rollback, so its failure does not fail the stack. */
function collectCommit(run: Run, { entry, instance, task }: RunningTask, { phase, reason }: Report): void {
  if (phase !== "Complete" && phase !== "Failed") {
    entry.task = { ...task, progress: phase };
    return;
  }
  Object.assign(entry, { task: undefined, instance: { ...instance, uncommitted: undefined } });
  const isUntagged = task.action === "Claim" && phase === "Failed";
  run.record(entry, `${verbOf(entry)}_COMPLETE`, {
    reason: isUntagged ? `Stackyard: its tags were not set. ${reason ?? ""}` : reason,
  });
}

function removedStatus({ instance, task }: RunningTask): ResourceStatus {
  if (task.action === "Delete") return "DELETE_COMPLETE";
  return instance.adopted ? "IMPORT_ROLLBACK_COMPLETE" : "DELETE_SKIPPED";
}

/** Fails a task that no CloudResource has, so its properties are evaluated again for the event. */
function failUnsent(run: Run, entry: Entry, reason: string): void {
  const resource = run.plan.blueprint.resources.get(entry.logicalId);
  const definition =
    resource &&
    attempt(() => define(resource, run.reads.types(entry.type), {}, liveScope(run).seenBy(entry.logicalId)));
  const properties = definition instanceof Refusal ? undefined : definition?.properties;
  run.fail(entry, `${verbOf(entry)}_FAILED`, { reason, properties });
}

/**
 * For a task whose CloudResource does not exist: a removal is done, an update has failed, and a create is yet to be
 * sent.
 */
function collectGone(run: Run, inProgress: RunningTask): void {
  const { entry, task } = inProgress;
  if (task.action === "Commit" || task.action === "Claim") return collectCommit(run, inProgress, { phase: "Complete" });
  if (task.action === "Update") failUnsent(run, entry, resourceNotFound(entry.type, entry.physicalId));
  if (task.action === "Create" || task.action === "Update") return;
  const abandoned = (entry.removal?.attempts ?? 0) >= CLEANUP_ATTEMPTS;
  if (!abandoned)
    run.record(entry, removedStatus(inProgress), {
      properties: task.properties,
    });
  Object.assign(entry, { instance: undefined, task: undefined, outcome: entry.removal && "done" });
}

function collectReport(run: Run, inProgress: RunningTask, report: Report, isUpdate = false): void {
  const { entry, task } = inProgress;
  if (task.action === "Commit" || (task.action === "Claim" && !isUpdate)) collectCommit(run, inProgress, report);
  else if (task.action !== "Delete") collectChange(run, inProgress, report);
  else if (report.phase === "Failed") collectFailedDelete(run, inProgress, report.reason ?? "");
  else if (report.phase !== "Complete") entry.task = { ...task, progress: report.phase };
}

function withHooksLogged(run: Run, inProgress: RunningTask, { hooks }: Report): RunningTask {
  if (!hooks) return inProgress;
  const { entry, task } = inProgress;
  entry.task = { ...task, hooks: logHooks(run, hooks, task.hooks, entry) };
  return { ...inProgress, task: entry.task };
}

function collect(run: Run, entry: Entry, instance: Instance, task: Task): void {
  const observed = run.reads.observe(instance);
  const inProgress = { entry, instance, task, properties: observed?.definition.properties };
  const rejection = run.reads.rejection(task);
  const report = observed?.taskId === task.id ? observed.report : undefined;
  if (rejection !== undefined) failUnsent(run, entry, rejection);
  else if (!observed) collectGone(run, inProgress);
  else if (report) collectReport(run, withHooksLogged(run, inProgress, report), report, observed.isUpdate);
}

export function collectOutcomes(run: Run): void {
  for (const entry of run.state.entries) {
    if (isCustom(entry)) noteReplacement(run, entry);
    if (entry.instance && entry.task) collect(run, entry, entry.instance, entry.task);
  }
}

/**
 * Cancels the running creates and updates, and returns whether all have stopped. A task that has not reported yet is
 * waited for, because only its report says what there is to undo.
 */
export function cancelForwardTasks(run: Run): boolean {
  const running = run.state.entries.filter(
    ({ task }) => (task?.action === "Create" || task?.action === "Update") && !task.rollback,
  );
  for (const entry of running) {
    if (!entry.task?.progress || !entry.instance) continue;
    const reason = `Resource ${entry.task.action === "Create" ? "creation" : "update"} cancelled`;
    const properties = run.reads.observe(entry.instance)?.definition.properties;
    run.fail(entry, `${verbOf(entry)}_FAILED`, { reason, properties });
  }
  return running.every(({ task }) => !task);
}
