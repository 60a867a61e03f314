// How a step shows in Kubernetes: conditions, Events and the log.
import { STACKS } from "../../crds/kinds.js";
import type { Step } from "../../engine/lifecycle/next.js";
import type { Obstacle } from "../../engine/lifecycle/run.js";
import { isBusy, isStable } from "../../engine/lifecycle/statuses.js";
import { asReason, type ConditionSummary } from "../conditions.js";
import type { Logging, StackContext } from "../deps.js";
import { type EventDeps, raiseEventInBackground } from "../kube-events.js";
import { operations } from "../metrics.js";

/** Past this many in one step, a stack's event log has the rest. */
const MAX_FAILURE_EVENTS = 10;

export const OUTPUTS_NOT_WRITTEN = "OutputsNotWritten";

const OBSTACLE_PHASES: Record<Obstacle["reason"], ConditionSummary["phase"]> = {
  Waiting: "reconciling",
  Suspended: "idle",
  DependencyCycle: "stalled",
  ExportConflict: "stalled",
};

export function conditionSummaryOf(
  { state, backlog, blocked, obstacle }: Step,
  outputProblem: string | undefined,
): ConditionSummary {
  const { status = "CREATE_IN_PROGRESS", failure } = state;
  if (obstacle) return { ...obstacle, phase: OBSTACLE_PHASES[obstacle.reason] };
  const reason = asReason(status);
  if (isBusy(status) || (backlog && !blocked)) return { phase: "reconciling", reason, message: failure };
  if (failure !== undefined) return { phase: "stalled", reason, message: failure };
  if (outputProblem !== undefined) return { phase: "stalled", reason: OUTPUTS_NOT_WRITTEN, message: outputProblem };
  return { phase: isStable(status) ? "ready" : "idle", reason };
}

function recordStatus(
  { deps, stack, identity }: StackContext<Logging>,
  { state }: Step,
  status: string,
  reason?: string,
): void {
  const { operation } = state;
  const whose = { namespace: stack.metadata.namespace, account: identity.accountId, stack: identity.stackName };
  deps.log.info({ ...whose, operation: operation?.id, status, reason }, "stack status");
  if (operation && status === state.status && !isBusy(state.status))
    operations.inc({ operation: operation.type, status });
}

export function reportStep(context: StackContext<EventDeps>, step: Step): void {
  const { deps, stack } = context;
  const { events, warnings, state } = step;
  const ofStack = events.filter(({ resource, detailedStatus, hook }) => !resource && !detailedStatus && !hook);
  for (const { id, status, reason } of ofStack) {
    if (!status) continue;
    const warning = /ROLLBACK|FAILED/.test(status);
    const message = reason?.trim() ?? (warning && !isBusy(state.status) ? state.failure : undefined) ?? status;
    recordStatus(context, step, status, reason);
    raiseEventInBackground(deps, STACKS, stack, { id, warning, reason: asReason(status), message });
  }
  const failures = events.filter(({ resource, status }) => resource && status?.endsWith("_FAILED"));
  for (const { id, resource, reason = "" } of failures.slice(0, MAX_FAILURE_EVENTS)) {
    const message = `${resource?.logicalId ?? ""}: ${reason}`;
    raiseEventInBackground(deps, STACKS, stack, { id, warning: true, reason: "ResourceFailed", message });
  }
  for (const message of warnings)
    raiseEventInBackground(deps, STACKS, stack, { id: message, warning: true, reason: "Refused", message });
}
