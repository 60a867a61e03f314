// Begins each kind of operation. requests.ts and edits.ts decide which one, and when.
import type { OperationType, StackRequest } from "../../crds/schemas/stack.js";
import { attempt, Refusal } from "../errors.js";
import { plan, type Plan } from "../plan/deployment.js";
import { canStartOperation, isNested } from "./nested.js";
import { checkPlannedChange } from "./preflight.js";
import { applyRefactor, releaseHold } from "./refactoring.js";
import { requestedInputs } from "./requested.js";
import type { Run } from "./run.js";
import { onFailureOf, specDigest } from "./spec.js";
import { existingEntries, listedEntries, type Operation, type StackState } from "./state.js";
import { isStable } from "./statuses.js";
import { beginCleanup, beginDelete, beginPass, beginRollback, USER_INITIATED } from "./transitions.js";

const LAST_OPERATIONS = 2;

function begin(run: Run, request: StackRequest, type: OperationType, options: Partial<Operation> = {}): void {
  const { state } = run;
  const { id, token, mode, roleARN, caller, fromParent } = request;
  const interrupted = !canStartOperation(state) || undefined;
  state.operation = {
    id,
    type,
    token,
    caller,
    mode,
    fromParent,
    interrupted,
    onFailure: state.operation?.onFailure ?? "ROLLBACK",
    ...options,
  };
  // `lastOperations` keeps the previous operation only if this one rolls it back.
  const earlier = type.includes("ROLLBACK") ? state.lastOperations : [];
  state.lastOperations = [{ id, type }, ...earlier].slice(0, LAST_OPERATIONS);
  state.roleARN = roleARN ?? state.roleARN;
  const { parent } = run.input.spec;
  state.parent = parent && { stackId: parent.stackId, rootId: parent.rootId };
}

export function planSpec(
  run: Run,
  { resolvedParameters, processedTemplateRef: processedRef }: StackRequest,
): Plan | Refusal {
  const { spec, stack, overflow } = run.input;
  if (overflow !== undefined) return new Refusal(overflow);
  return attempt(() => {
    const target = plan(
      { spec, resolvedParameters, processedRef, ...requestedInputs(run, run.state) },
      stack,
      run.reads,
    );
    checkPlannedChange({ stack, state: run.state, target }, spec.stackPolicy, {
      existingPolicy: isStable(run.state.status),
    });
    return target;
  });
}

function grant(state: StackState, capabilities: StackState["capabilities"]): void {
  state.earlierCapabilities = capabilities?.length ? undefined : (state.earlierCapabilities ?? state.capabilities);
  state.capabilities = capabilities?.length ? capabilities : undefined;
}

/** Marks the spec, and the objects that it reads, as acted on. */
export function noteSpec({ state, input, reads }: Run): void {
  Object.assign(state, { specDigest: specDigest(input.spec), sourcesDigest: reads.sources().digest });
}

export function deploy(run: Run, request: StackRequest, target: Plan | Refusal): void {
  const { state } = run;
  const { spec, now } = run.input;
  const { changeSetId, stackPolicyDuringUpdate } = request;
  const { resourcesToImport, reversals } = request;
  const creating = request.action === "Create" || state.status === "REVIEW_IN_PROGRESS";
  const error = target instanceof Refusal ? target.message : undefined;
  begin(run, { roleARN: spec.roleARN, mode: spec.mode, ...request }, creating ? "CREATE_STACK" : "UPDATE_STACK", {
    onFailure: onFailureOf(spec),
    retainExceptOnCreate: spec.retainExceptOnCreate,
    disableValidation: spec.disableValidation,
    resourceTypes: spec.resourceTypes,
    deadline: creating && spec.timeoutInMinutes ? now + spec.timeoutInMinutes * 60_000 : undefined,
    imports: resourcesToImport?.map(({ logicalId }) => logicalId) ?? request.imports,
    resourcesToImport,
    reversals,
    changeSetId,
    stackPolicyDuringUpdate,
    hooks: {},
    error,
  });
  if (!(target instanceof Refusal)) state.deployment = target.deployment;
  state.lookups &&= { ...state.lookups, current: {} };
  grant(state, spec.capabilities);
  Object.assign(state, { changeSetId, failure: error });
  noteSpec(run);
  if (creating) Object.assign(state, { entries: [], deletionTime: undefined, timeoutInMinutes: spec.timeoutInMinutes });
  // Drop the entries of resources that were never created, so that their logical ids can be reused with another type.
  state.entries = existingEntries(state);
  beginPass(run, `${resourcesToImport ? "IMPORT" : creating ? "CREATE" : "UPDATE"}_IN_PROGRESS`, USER_INITIATED);
  if (!creating || changeSetId) state.lastUpdatedTime = run.time;
}

/** AWS accepts the deletion of a stack whose exports are in use, and then cancels it. */
function cancelDelete(run: Run, { id: operationId, token }: StackRequest, reason: string): void {
  const { state } = run;
  const events = [
    run.emit({ status: "DELETE_IN_PROGRESS", reason: USER_INITIATED }),
    run.emit({ status: state.status, reason }),
  ];
  for (const event of events) Object.assign(event, { operationId, operationType: "DELETE_STACK", token });
  state.reason = reason;
}

/** Why the stack's exports keep it from being deleted. If they do not, they are locked against new importers. */
function lockExportsForDelete({ reservations }: Run): string | undefined {
  return attempt(() => reservations.reserveExports([]))?.message;
}

function remove(run: Run, request: StackRequest): void {
  if (run.state.status === "DELETE_IN_PROGRESS") return;
  const { retainResources: retain, force, undoing, retainExceptOnCreate } = request;
  const inUse = lockExportsForDelete(run);
  if (inUse) return cancelDelete(run, request, inUse);
  begin(run, request, "DELETE_STACK", { force, retainExceptOnCreate, hooks: undoing ? undefined : {} });
  run.state.failure = undefined;
  beginDelete(run, USER_INITIATED, { undoing, retain });
}

/** For `kubectl delete`. That cannot be cancelled as DeleteStack is, so it waits until no stack imports the exports. */
export function tearDown(run: Run): void {
  const { state, input } = run;
  const inUse = lockExportsForDelete(run);
  run.blocked = inUse !== undefined;
  if (inUse !== undefined && inUse === state.failure) return;
  remove(run, { id: run.newId(), action: "Delete" });
  if (inUse === undefined) state.teardownGeneration = input.generation;
  else state.failure = state.refusal = inUse;
}

function continueRollback(run: Run, request: StackRequest): void {
  const { resourcesToSkip = [], force } = request;
  const stuck = listedEntries(run.state).filter(({ outcome }) => outcome === "failed");
  const nestedSkips = stuck.some(isNested) ? resourcesToSkip.filter((name) => name.includes(".")) : [];
  begin(run, request, "CONTINUE_ROLLBACK", {
    force,
    nestedSkips,
    retainExceptOnCreate: run.operation.retainExceptOnCreate,
  });
  run.enter("UPDATE_ROLLBACK_IN_PROGRESS", USER_INITIATED);
  const invalid = resourcesToSkip.find(
    (name) => !nestedSkips.includes(name) && !stuck.some(({ logicalId }) => logicalId === name),
  );
  if (invalid !== undefined) {
    const exists = run.state.entries.some(({ logicalId }) => logicalId === invalid);
    const why = exists ? "is not in UPDATE_FAILED state" : "does not belong to the stack";
    run.enter("UPDATE_ROLLBACK_FAILED", `Resource [${invalid}] in ResourcesToSkip ${why}.`);
    return;
  }
  for (const entry of stuck) {
    // A nested stack is not skipped whole. It gets `force` itself, and skips only its own stuck resources.
    const skip = (force && !isNested(entry)) || resourcesToSkip.includes(entry.logicalId);
    Object.assign(entry, { outcome: undefined, skip: skip || undefined });
  }
}

function cancel(run: Run, { token, fromParent }: StackRequest): void {
  const { operation, state } = run;
  Object.assign(operation, {
    interrupted: true,
    cancelled: state.deployment,
    awaitingParent: undefined,
    token: token ?? operation.token,
  });
  state.failure ??= fromParent ? "The parent stack rolled back." : "The update was cancelled.";
  beginRollback(run, fromParent ? "Initiated by parent stack" : USER_INITIATED);
}

function refactor(run: Run, request: StackRequest): void {
  const { refactor: step } = request;
  if (step?.step === "Apply") applyRefactor(run, step);
  if (step?.step === "Release") releaseHold(run);
  if (step?.step !== "Hold") return;
  const creating = run.state.status === "REVIEW_IN_PROGRESS";
  begin(run, request, creating ? "CREATE_STACK" : "UPDATE_STACK", { refactor: { id: step.id } });
  beginPass(run, creating ? "CREATE_IN_PROGRESS" : "UPDATE_IN_PROGRESS", `Initiated by stack refactor ${step.id}`);
  if (!creating) run.state.lastUpdatedTime = run.time;
}

export function start(run: Run, request: StackRequest): void {
  switch (request.action) {
    case "Review":
      run.state.specDigest = specDigest(run.input.spec);
      return run.enter("REVIEW_IN_PROGRESS", USER_INITIATED);
    case "Create":
    case "Update":
    case "Import":
      return deploy(run, request, planSpec(run, request));
    case "Refactor":
      return refactor(run, request);
    case "Delete":
      return remove(run, request);
    case "Rollback":
      begin(run, request, "ROLLBACK", { retainExceptOnCreate: request.retainExceptOnCreate });
      return beginRollback(run, "User Initiated Rollback");
    case "ContinueRollback":
      return continueRollback(run, request);
    case "Cancel":
      return cancel(run, request);
    case "Commit":
      return beginCleanup(run);
  }
}
