// Advances CREATE_IN_PROGRESS, UPDATE_IN_PROGRESS and IMPORT_IN_PROGRESS: run the transforms, validate, deploy the
// resources, and then either set the outputs or start the rollback.
import { attempt, Refusal } from "../errors.js";
import { defineOutput } from "../plan/definition.js";
import { exportsOf, importsOf, plannedExports } from "../plan/exports.js";
import { refuseLost } from "../secrets.js";
import { advanceResources, policyDenial } from "./apply.js";
import { passesHooks } from "./hooks.js";
import { beginImportRollback, checkImports, retagImported } from "./importing.js";
import { liveScope } from "./live-scope.js";
import { lookUpOnce } from "./lookups.js";
import { cancelForwardTasks } from "./outcomes.js";
import { preflight } from "./preflight.js";
import { advanceRefactor } from "./refactoring.js";
import type { Run } from "./run.js";
import { listedEntries } from "./state.js";
import { finishTransforms } from "./transform.js";
import { beginDelete, beginRollback, commit, enterCleanup, failedEntries, failureSummary } from "./transitions.js";
import { isMonitoring, watchAlarms } from "./triggers.js";

export function expressReason({ operation }: Run): string | undefined {
  return operation.mode === "EXPRESS"
    ? "Stack operation completed using Express Mode. Resources may continue becoming available in the background."
    : undefined;
}

function failOperation(run: Run, error: string): void {
  run.operation.error = error;
  run.state.failure ??= error;
}

/** The checks that come before any resource is touched. It also reserves the template's imports. */
function checkBeforeDeploying(run: Run): void {
  const { state, operation, plan: target } = run;
  const plannedChange = { stack: run.input.stack, state, target, imports: operation.imports };
  if (operation.resourcesToImport) checkImports(plannedChange, operation.resourcesToImport, run.reads);
  const findings = preflight(plannedChange, run.reads, operation.disableValidation);
  for (const finding of findings) run.emit({ finding });
  if (findings[0]) {
    state.failure ??= `${findings[0].logicalId} (${findings[0].type}) failed validation: ${findings[0].reason}`;
    state.detailedStatus = "VALIDATION_FAILED";
    throw new Refusal(
      `Validation failed with ${findings.length} error(s). Call DescribeEvents to retrieve the full list of issues ` +
        "with resource and property details, resolve each error, then retry the operation.",
    );
  }
  importsOf(target.blueprint, (name) => lookUpOnce(run, { kind: "import", name }));
  run.reads.checkExports(plannedExports(target.blueprint));
  for (const entry of listedEntries(state)) {
    const removed = entry.instance?.created && !target.blueprint.resources.has(entry.logicalId);
    const reason = removed && policyDenial(run, "Update:Delete", entry);
    if (reason) run.fail(entry, "UPDATE_FAILED", { reason });
  }
}

function succeed(run: Run): void {
  const { state } = run;
  const importing = state.status === "IMPORT_IN_PROGRESS";
  if (importing && !retagImported(run)) return;
  const scope = liveScope(run);
  const outputs = [...run.plan.blueprint.outputs].flatMap(([key, output]) => defineOutput(key, output, scope) ?? []);
  run.reservations.reserveExports(exportsOf(outputs));
  Object.assign(state, { outputs, stableOutputs: state.stableOutputs ?? state.outputs });
  if (state.status === "UPDATE_IN_PROGRESS") return enterCleanup(run, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS");
  commit(run);
  run.enter(importing ? "IMPORT_COMPLETE" : "CREATE_COMPLETE", expressReason(run));
}

function handleFailure(run: Run): void {
  const { state, operation } = run;
  const { error, onFailure, mode } = operation;
  const creating = state.status === "CREATE_IN_PROGRESS";
  const { detailedStatus } = state;
  // A nested stack that fails to create is deleted by its parent's rollback.
  if (onFailure === "DO_NOTHING" || (creating && operation.fromParent)) {
    const summary = failureSummary(run, mode === "EXPRESS" ? " via Express Mode" : "");
    run.enter(creating ? "CREATE_FAILED" : "UPDATE_FAILED", error ?? summary);
    state.detailedStatus = detailedStatus;
    return;
  }
  if (creating && detailedStatus === "VALIDATION_FAILED")
    run.emit({ status: "CREATE_FAILED", reason: error, detailedStatus });
  const cause = error === undefined ? failureSummary(run) : `${error}. `;
  if (creating && onFailure === "DELETE") beginDelete(run, `${cause}Delete requested by user.`, { undoing: true });
  else beginRollback(run, state.stable ? (error ?? cause) : `${cause}Rollback requested by user.`);
}

function noteConfigurationComplete(run: Run): void {
  const { state } = run;
  const settled = state.entries.filter(({ outcome, task }) => outcome === "done" || task?.progress === "Stabilizing");
  if (state.status !== "CREATE_IN_PROGRESS" || state.detailedStatus) return;
  if (settled.length < run.plan.blueprint.resources.size) return;
  state.detailedStatus = "CONFIGURATION_COMPLETE";
  run.emit({
    status: state.status,
    reason: "Eventual consistency check initiated",
    detailedStatus: state.detailedStatus,
  });
}

/** With rollback disabled, a resource's failure stops only what depends on it. */
function mustHalt(run: Run): boolean {
  const { error, onFailure } = run.operation;
  return error !== undefined || (onFailure !== "DO_NOTHING" && failedEntries(run).length > 0);
}

function proceed(run: Run): void {
  const { operation } = run;
  if (run.input.overflow !== undefined) throw new Refusal(run.input.overflow);
  for (const { key, value } of run.plan.deployment.parameters) refuseLost(value, `the parameter ${key}`);
  if (!operation.checked && finishTransforms(run)) {
    operation.checked = true;
    checkBeforeDeploying(run);
  }
  if (operation.deadline !== undefined && run.input.now >= operation.deadline) {
    throw new Refusal("Stack creation time exceeded the specified timeout");
  }
  if (operation.checked && passesHooks(run, operation.type === "CREATE_STACK" ? "CREATE" : "UPDATE"))
    deployResources(run);
}

function deployResources(run: Run): void {
  const { operation, state } = run;
  watchAlarms(run);
  if (!mustHalt(run)) advanceResources(run, { haltOnFailure: operation.onFailure !== "DO_NOTHING" });
  if (failedEntries(run).length > 0) return;
  if (state.entries.some(({ task }) => task)) noteConfigurationComplete(run);
  else if (!isMonitoring(run)) succeed(run);
}

export function advanceForward(run: Run): void {
  if (run.operation.refactor) return advanceRefactor(run);
  const { status } = run.state;
  const refusal = run.operation.error === undefined ? attempt(() => proceed(run)) : undefined;
  if (refusal) failOperation(run, refusal.message);
  if (run.state.status !== status) return;
  if (mustHalt(run)) cancelForwardTasks(run);
  const failed = run.operation.error !== undefined || failedEntries(run).length > 0;
  if (!failed || run.state.entries.some(({ task }) => task)) return;
  if (status === "IMPORT_IN_PROGRESS") beginImportRollback(run, run.operation.error ?? failureSummary(run));
  else handleFailure(run);
}
