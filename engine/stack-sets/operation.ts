// Runs one stack set operation: works out its items, one for each instance, starts them as the schedule allows, and
// collects their outcomes.
import { attempt, Refusal } from "../errors.js";
import { parseArn } from "../identity.js";
import { checkPreferences, checkTargets, isServiceManaged } from "./checks.js";
import { adoptDefinition } from "./requests.js";
import { itemFor, type Outcome, type SetRun, siteOf } from "./run.js";
import { schedule } from "./schedule.js";
import {
  instanceAt,
  type Item,
  type Parameters,
  type SetDefinition,
  type SetOperation,
  siteKey,
  type StackInstance,
} from "./state.js";
import { distinct, instancesFor, sitesFor, withoutUnits, withUnits } from "./targets.js";

type Request = NonNullable<SetOperation["request"]>;

/** Leaves room in a stack's name for "StackSet-", a hyphen and a UUID. */
const MAX_NAME_LENGTH = 82;
const MAX_REASON_LENGTH = 1024;
const STOPPED = "Cancelled since the operation was stopped";

function importItems({ state, reads }: SetRun, { stackIds = [], organizationalUnitIds = [] }: Request): Item[] {
  const items = stackIds.map((stackId) => {
    const arn = parseArn("stack", stackId);
    if (!arn) throw new Refusal(`${stackId} is not a stack's ARN`);
    const site = { account: arn.accountId, region: arn.region };
    const unitId = organizationalUnitIds.find((id) => reads.view?.accountsUnder(id)?.includes(site.account));
    if (isServiceManaged(state.definition) && !unitId)
      throw new Refusal(`The account of ${stackId} is in none of the given organizational units`);
    const existing = instanceAt(state, site);
    if (existing && existing.detailed !== "FAILED_IMPORT")
      throw new Refusal(`The stack set has an instance in ${site.account} and ${site.region} already`);
    return { ...itemFor({ ...site, unitId }), stackId };
  });
  if (distinct(items).length < items.length)
    throw new Refusal("A stack set can have only one stack in each account and region");
  for (const { unitId, region } of items)
    state.units = withUnits(
      state.units,
      { organizationalUnitIds: unitId ? [unitId] : [], regions: [region] },
      reads.view,
    );
  return items;
}

/** Given overrides replace all of the instance's, except the keys in `kept` (UsePreviousValue). */
function overridesAfter(
  { overrides }: StackInstance,
  given: Parameters | undefined,
  kept: string[] = [],
): Parameters | undefined {
  return given && { ...Object.fromEntries(Object.entries(overrides).filter(([key]) => kept.includes(key))), ...given };
}

function itemsFor(run: SetRun, request: Request, definition: SetDefinition): Item[] {
  const { state, reads } = run;
  const { action } = request;
  if (action === "Import") return importItems(run, request);
  if (action === "DetectDrift")
    return state.instances.filter(({ stackId }) => stackId).map((instance) => itemFor(siteOf(instance)));
  if (action !== "Update" || request.regions)
    checkTargets(request, definition, reads.view, { creating: action === "CreateInstances" });
  const overrides = reads.overrides(request, definition);
  if (action === "CreateInstances") {
    state.units = withUnits(state.units, request, reads.view);
    return sitesFor(request, reads.view).map((site) => itemFor({ ...site, overrides }));
  }
  if (action === "DeleteInstances") state.units = withoutUnits(state.units, request);
  return instancesFor(state, request, reads.view).map((instance) =>
    itemFor({ ...instance, overrides: overridesAfter(instance, overrides, request.keptOverrides) }),
  );
}

function newInstance(run: SetRun, { id }: SetOperation, item: Item): StackInstance {
  const stackName = `StackSet-${run.input.name.slice(0, MAX_NAME_LENGTH)}-${run.newId()}`;
  const instance: StackInstance = {
    ...siteOf(item),
    stackName,
    overrides: {},
    detailed: "PENDING",
    lastOperationId: id,
  };
  run.state.instances.push(instance);
  return instance;
}

function prepare(run: SetRun, operation: SetOperation): void {
  const { state } = run;
  const { request, kind } = operation;
  const definition = request?.action === "Update" ? adoptDefinition(run) : state.definition;
  if (!definition) throw new Refusal(state.failure ?? "The stack set has no valid definition.");
  checkPreferences(operation.preferences);
  const items = request ? itemsFor(run, request, definition) : operation.items;
  operation.items = items.filter((item) => kind === "Delete" || instanceAt(state, item)?.detailed !== "INOPERABLE");
  for (const item of kind === "DetectDrift" ? [] : operation.items) {
    const instance = instanceAt(state, item) ?? newInstance(run, operation, item);
    const stackName = parseArn("stack", item.stackId ?? "")?.name ?? instance.stackName;
    Object.assign(instance, {
      stackName,
      overrides: item.overrides ?? instance.overrides,
      lastOperationId: operation.id,
    });
    mark(run, operation, item, item.obstacle === undefined ? "PENDING" : "FAILED", item.obstacle);
    Object.assign(item, { overrides: undefined, obstacle: undefined });
  }
}

export function start(run: SetRun, operation: SetOperation): void {
  const refusal = attempt(() => prepare(run, operation));
  Object.assign(operation, { status: "RUNNING", request: undefined });
  run.state.failure = undefined;
  if (!refusal) return;
  operation.items = [];
  end(run, operation, "FAILED", refusal.message);
}

/** Sets an item's status, and its instance's too unless the operation only detects drift. */
function mark({ state }: SetRun, { kind }: SetOperation, item: Item, status: Item["status"], reason?: string): void {
  Object.assign(item, { status, reason: reason?.slice(0, MAX_REASON_LENGTH) });
  const instance = instanceAt(state, item);
  if (!instance || kind === "DetectDrift") return;
  // A delete that the gate has turned away has not touched the stack.
  const isDamaged = kind === "Delete" && item.gate?.status !== "FAILED";
  const failedAs = isDamaged ? "INOPERABLE" : kind === "Import" ? "FAILED_IMPORT" : "FAILED";
  Object.assign(instance, { detailed: status === "FAILED" ? failedAs : status, reason: item.reason });
}

function collect(run: SetRun, operation: SetOperation, item: Item, outcome: Outcome): void {
  const { state, input } = run;
  const { status, reason, drift, gate } = outcome;
  const instance = instanceAt(state, item);
  if (!instance) return mark(run, operation, item, "CANCELLED");
  instance.stackId = outcome.stackId ?? instance.stackId;
  if (gate) item.gate = { status: gate.status, reason: gate.reason?.slice(0, MAX_REASON_LENGTH) };
  if (status === "RUNNING") return;
  if (status === "CANCELLED") return mark(run, operation, item, status, STOPPED);
  mark(run, operation, item, status === "SKIPPED" ? "SUCCEEDED" : status, reason);
  if (operation.kind === "DetectDrift") {
    item.drift = drift;
    instance.drift = { status: drift ?? "UNKNOWN", time: input.time };
  } else if (status === "SKIPPED") instance.detailed = "SKIPPED_SUSPENDED_ACCOUNT";
  else if (status === "FAILED") return;
  else if (operation.kind === "Delete") state.instances = state.instances.filter((other) => other !== instance);
  else Object.assign(instance, { deployed: state.revision, overrides: outcome.overrides ?? instance.overrides });
}

function end({ state, input }: SetRun, operation: SetOperation, status: SetOperation["status"], reason?: string): void {
  Object.assign(operation, { status, reason, endedAt: input.time });
  if (status === "SUCCEEDED") return;
  const failed = operation.items.find((item) => item.status === "FAILED");
  const cause = reason ?? (failed && `${failed.account} ${failed.region}: ${failed.reason ?? ""}`);
  state.failure = `Operation ${operation.id} ${status}${cause === undefined ? "" : `. ${cause}`}`;
  if (operation.fromEdit)
    state.operations = state.operations.filter((other) => !other.fromEdit || other.status !== "QUEUED");
}

export function advance(run: SetRun, operation: SetOperation, outcomes: Map<string, Outcome>): void {
  const { items } = operation;
  for (const item of items) {
    const outcome = item.status === "RUNNING" ? outcomes.get(siteKey(item)) : undefined;
    if (outcome) collect(run, operation, item, outcome);
  }
  const isStopping = operation.status === "STOPPING";
  const { start: starting, cancel, failed } = schedule(items, operation.preferences);
  const reason = isStopping ? STOPPED : "Cancelled since failure tolerance has exceeded";
  for (const item of isStopping ? items.filter(({ status }) => status === "PENDING") : cancel)
    mark(run, operation, item, "CANCELLED", reason);
  for (const item of isStopping ? [] : starting) mark(run, operation, item, "RUNNING");
  if (items.some(({ status }) => status === "RUNNING" || status === "PENDING")) return;
  end(run, operation, isStopping ? "STOPPED" : failed ? "FAILED" : "SUCCEEDED");
}
