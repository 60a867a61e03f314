// Hooks, as a stack's operation sees them. The stack's own run here, before any resource is touched. A resource's run
// before its task, and its CloudResource reports them.
import type { HookAction, HookReport } from "../../crds/schemas/hook-result.js";
import { bracketed, Refusal } from "../errors.js";
import type { Run } from "./run.js";
import type { Entry, LoggedHooks } from "./state.js";

export function blocks({ failureMode, status }: HookReport): boolean {
  return failureMode === "FAIL" && (status === "HOOK_COMPLETE_FAILED" || status === "HOOK_FAILED");
}

function isRunning({ status }: HookReport): boolean {
  return status === "HOOK_IN_PROGRESS";
}

/** Why the operation fails. Undefined if these hooks let it go on. */
export function hookFailure(reports: HookReport[]): string | undefined {
  const names = reports.filter(blocks).map(({ typeName }) => typeName);
  return names.length > 0 ? `The following hook(s) failed: ${bracketed(names)}` : undefined;
}

/** As an event words it. */
export function hookStatusReason(report: HookReport): string {
  const { status, reason = "" } = report;
  if (isRunning(report)) return "Invoking hook";
  if (status === "HOOK_COMPLETE_SUCCEEDED") return `Hook succeeded with message: ${reason}`;
  const failed = `Hook failed with message: ${reason}`;
  return blocks(report) ? failed : `${failed.replace(/\.?$/, ".")} Failure was ignored under WARN failure mode.`;
}

/** With what the hook's rules say, for people. */
export function verdictOf(report: HookReport): string {
  return [`${report.typeName}: ${hookStatusReason(report)}`, report.details].filter(Boolean).join("\n");
}

/** Adds an event for each hook that has begun or ended since `logged`. Without `entry`, they are the stack's. */
export function logHooks(run: Run, reports: HookReport[], logged: LoggedHooks = {}, entry?: Entry): LoggedHooks {
  const log = (hook: HookReport): void => {
    if (entry) run.record(entry, entry.status, { hook });
    else run.emit({ status: run.state.status, hook });
  };
  for (const report of reports.filter(({ id, status }) => logged[id] !== status)) {
    if (!isRunning(report) && logged[report.id] === undefined)
      log({ ...report, status: "HOOK_IN_PROGRESS", reason: undefined, details: undefined });
    log(report);
    if (blocks(report))
      run.state.failure ??= `${entry ? `${entry.logicalId} (${entry.type}): ` : ""}${verdictOf(report)}`;
  }
  return Object.fromEntries(reports.map(({ id, status }) => [id, status]));
}

/** False while the stack's hooks are running. Throws a Refusal if one blocks the operation. */
export function passesHooks(run: Run, action: HookAction): boolean {
  const { operation, state } = run;
  const { deployment, stable, roleARN } = state;
  if (!operation.hooks || !deployment) return true;
  const reports = run.hooks.runOnStack({
    ...{ action, roleArn: roleARN, operationId: operation.id, changeSetId: operation.changeSetId },
    templateRef: deployment.templateRef,
    previousTemplateRef: action === "UPDATE" ? stable?.templateRef : undefined,
  });
  operation.hooks = logHooks(run, reports, operation.hooks);
  if (reports.some(isRunning)) return false;
  operation.hooks = undefined;
  const failure = hookFailure(reports);
  if (failure) throw new Refusal(failure);
  return true;
}
