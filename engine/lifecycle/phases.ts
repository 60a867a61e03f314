// What each in-progress status does, and where it leads.
import type { StackStatusName } from "../../crds/schemas/stack.js";
import { attempt, Refusal } from "../errors.js";
import { defineOutput } from "../plan/definition.js";
import { advanceResources } from "./apply.js";
import { advanceForward, expressReason } from "./forward.js";
import { passesHooks } from "./hooks.js";
import { advanceImportRollback } from "./importing.js";
import { liveScope } from "./live-scope.js";
import { commitNestedStacks } from "./nested.js";
import { cancelForwardTasks } from "./outcomes.js";
import { abandon, advanceRemovals } from "./remove.js";
import type { Run } from "./run.js";
import { enterCleanup, failedEntries, failureSummary } from "./transitions.js";

const FORCED_ROLLBACK_REASON =
  "One or more resources were skipped during UpdateRollback. These resources were not rolled back and may have " +
  "drifted from the template. Run drift detection (DetectStackDrift) to review their current state before your next " +
  "update.";

/** Returns false until the tasks of an interrupted create or update have stopped. Their outcomes are then cleared. */
function finishInterruptedTasks(run: Run): boolean {
  const { operation, state } = run;
  if (!operation.interrupted) return true;
  if (!cancelForwardTasks(run)) return false;
  for (const entry of state.entries) entry.outcome = undefined;
  Object.assign(operation, { interrupted: undefined, cancelled: undefined });
  return true;
}

/** `beginRollback` has restored the old outputs, but rolling a resource back may have given it new attributes. */
function refreshOutputs(run: Run): void {
  const scope = liveScope(run);
  run.state.outputs = run.state.outputs.map((output) => {
    const declaration = run.plan.blueprint.outputs.get(output.key);
    const current = declaration && attempt(() => defineOutput(output.key, declaration, scope));
    return !current || current instanceof Refusal ? output : current;
  });
}

function advanceUpdateRollback(run: Run): void {
  if (!finishInterruptedTasks(run)) return;
  advanceResources(run, { rollback: true });
  if (run.state.entries.some(({ task }) => task)) return;
  const failed = failedEntries(run);
  if (failed.length > 0 && run.operation.force) {
    for (const entry of failed) Object.assign(entry, { outcome: undefined, skip: true });
    return advanceUpdateRollback(run);
  }
  if (failed.length > 0) return run.enter("UPDATE_ROLLBACK_FAILED", failureSummary(run));
  refreshOutputs(run);
  enterCleanup(run, "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS");
}

function advanceCleanup(run: Run): void {
  const { state, operation } = run;
  if (operation.awaitingParent || !commitNestedStacks(run) || !advanceRemovals(run)) return;
  state.entries = state.entries.filter(({ removal }) => !removal);
  const leftover = operation.incomplete ? "Update successful. One or more resources could not be deleted." : undefined;
  if (state.status === "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS")
    run.enter("UPDATE_COMPLETE", leftover ?? expressReason(run));
  else
    run.enter("UPDATE_ROLLBACK_COMPLETE", operation.force ? FORCED_ROLLBACK_REASON : (leftover ?? expressReason(run)));
}

function advanceTeardown(run: Run, kind: "ROLLBACK" | "DELETE"): void {
  if (!finishInterruptedTasks(run) || !commitNestedStacks(run) || !advanceRemovals(run)) return;
  const failed = failedEntries(run);
  if (failed.length > 0 && kind === "DELETE" && run.operation.force) {
    failed.forEach(abandon);
    advanceRemovals(run);
  } else if (failed.length > 0) {
    run.enter(`${kind}_FAILED`, failureSummary(run));
  } else {
    run.state.changeSetId = undefined;
    run.enter(`${kind}_COMPLETE`, expressReason(run));
  }
}

function advanceDelete(run: Run): void {
  if (!finishInterruptedTasks(run)) return;
  // A create that failed with OnFailure=DELETE is being undone, which no hook sees.
  const passes = attempt(() => run.operation.type !== "DELETE_STACK" || passesHooks(run, "DELETE"));
  if (passes instanceof Refusal) run.enter("DELETE_FAILED", passes.message);
  else if (passes) advanceTeardown(run, "DELETE");
}

export const PHASES: Partial<Record<StackStatusName, (run: Run) => void>> = {
  CREATE_IN_PROGRESS: advanceForward,
  UPDATE_IN_PROGRESS: advanceForward,
  IMPORT_IN_PROGRESS: advanceForward,
  IMPORT_ROLLBACK_IN_PROGRESS: advanceImportRollback,
  UPDATE_COMPLETE_CLEANUP_IN_PROGRESS: advanceCleanup,
  UPDATE_ROLLBACK_IN_PROGRESS: advanceUpdateRollback,
  UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS: advanceCleanup,
  ROLLBACK_IN_PROGRESS: (run) => advanceTeardown(run, "ROLLBACK"),
  DELETE_IN_PROGRESS: advanceDelete,
};
