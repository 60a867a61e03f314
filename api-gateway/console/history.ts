// A stack's recent operations, and why the last one failed.
import { stackUidOf } from "../../crds/identities.js";
import type { StackEvent } from "../../crds/schemas/events.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { verdictOf } from "../../engine/lifecycle/hooks.js";
import { causesOf, operationsIn, type PastOperation } from "../../engine/lifecycle/operations.js";
import { USER_INITIATED } from "../../engine/lifecycle/transitions.js";
import { redactOutput } from "../../engine/secrets.js";
import { hide, isLost, type Value } from "../../engine/values.js";
import { findStack, identityOf, stateOf } from "../cloudformation/stacks.js";
import type { StoreContext } from "../context.js";
import { type FunctionLogEvent, portOf } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import type { Cause, EventRow } from "./views.js";

const STACK_TYPE = "AWS::CloudFormation::Stack";
/** Events are read newest first, and whole operations only, until either limit is reached. */
const ENOUGH = { operations: 10, events: 1000 };
const LOG_LINES = 40;
const CLOCK_SKEW_MS = 1000;
/** Lambda's own lines, as text and as JSON. A report that tells of a failure is not routine. */
const ROUTINE = /^(INIT_START|START|END|REPORT(?!.*Status)) |^\{.*?"type":"platform\.(?!.*"status":"(?!success))/;
const START = /^START |^\{.*?"type":"platform\.start"/;

export async function recentOperations({ ledgers }: StoreContext, stack: Stack): Promise<PastOperation[]> {
  const ledger = await ledgers.get(stack.metadata.namespace, stackUidOf(stack));
  const events: StackEvent[] = [];
  let starts = 0;
  for await (const { event } of ledger ? ledgers.events(ledger) : []) {
    events.push(event);
    const isStart = event.reason === USER_INITIATED && !event.status?.includes("ROLLBACK");
    if (isStart && (++starts >= ENOUGH.operations || events.length >= ENOUGH.events)) break;
  }
  return operationsIn(events.reverse());
}

export function toEventRow({ sequence, time, resource, finding, hook, status, reason }: StackEvent): EventRow {
  const { logicalId, type = STACK_TYPE } = finding ?? resource ?? {};
  if (hook) return { sequence, time, logicalId, type, status: hook.status, reason: verdictOf(hook) };
  return { sequence, time, logicalId, type, status: status ?? "VALIDATION_FAILED", reason: finding?.reason ?? reason };
}

/** After a rollback, only the spec's Secret still has the values that the failed operation was given. */
async function hiddenValuesOf(context: StoreContext, stack: Stack): Promise<Value[]> {
  const { metadata, spec } = stack;
  const { deployment, stable, entries } = await stateOf(context, stack);
  const given = spec.parametersFrom && (await context.hiddenValues.get(metadata.namespace, spec.parametersFrom));
  const parameters = [deployment, stable].flatMap((one) => one?.parameters ?? []);
  return [
    hide(Object.values(given || {})),
    ...parameters.map(({ value, resolved = "" }) => [value, resolved]),
    ...entries.map(({ instance }) => instance?.attributes ?? {}),
  ];
}

/** The resource's provider, and any function that its message points to, as the CDK's framework does. */
function functionsOf({ resource, reason = "" }: StackEvent): string[] {
  const provider = /"ServiceToken":"[^"]*:function:([\w-]+)/.exec(resource?.properties ?? "")?.[1];
  // By its own group, or by its stream in another.
  const mentions = reason.matchAll(/\/aws\/lambda\/([\w-]+)|\d\/([\w-]+)\[/g);
  const mentioned = [...mentions].map(([, inGroup, name = inGroup ?? ""]) => name);
  return [...new Set([...mentioned, ...(provider ? [provider] : [])])];
}

/**
 * The log lines from `from` to `to`. A function may still log after it has answered, so lines after `to` are kept until
 * the next invocation starts.
 */
function linesBetween(log: FunctionLogEvent[], from: number, to: number): string[] {
  const since = log.filter(({ timestamp }) => timestamp >= from - CLOCK_SKEW_MS);
  const later = since.findIndex(({ timestamp, message }) => timestamp > to && START.test(message));
  return since.slice(0, later < 0 ? undefined : later).flatMap(({ message }) => (ROUTINE.test(message) ? [] : message));
}

async function logsOf(
  context: RequestContext,
  stacks: Stack[],
  { events }: PastOperation,
  event: StackEvent,
): Promise<Cause["logs"]> {
  const names = functionsOf(event);
  if (names.length === 0) return [];
  const secrets = await Promise.all(stacks.map((stack) => hiddenValuesOf(context, stack)));
  // A value whose Secret has gone cannot be recognized, and so cannot be masked.
  if (isLost(secrets)) return [];
  const first = events.find(({ resource }) => resource?.logicalId === event.resource?.logicalId) ?? event;
  const found = await Promise.all(names.map((name) => portOf(context, "functions").logsOfFunction(context, name)));
  const logs = found
    .flatMap((byGroup) => [...byGroup])
    .map(([group, log]) => {
      const during = linesBetween(log, Date.parse(first.time), Date.parse(event.time));
      // As one text, since a value can span lines.
      const text = redactOutput(during.join("\n"), secrets);
      return { group, lines: text ? text.split("\n").slice(-LOG_LINES) : [] };
    });
  return logs.filter(({ lines }) => lines.length > 0);
}

/**
 * Follows a failed event down through nested stacks to the resource that caused it. `stacks` is the path so far, and
 * its last stack has `event`.
 */
async function traceCause(
  context: RequestContext,
  stacks: Stack[],
  operation: PastOperation,
  event: StackEvent,
  inRollback: boolean,
): Promise<Cause> {
  const [stack] = stacks.slice(-1) as [Stack];
  const { stackId, stackName } = identityOf(context, stack);
  const step = { stackId, stackName, logicalId: toEventRow(event).logicalId };
  const childId = event.resource?.type === STACK_TYPE && event.resource.physicalId;
  const child = childId ? await findStack(context, childId) : undefined;
  const startedBy = ({ events }: PastOperation): string => events[0]?.time ?? "";
  const inner = (child ? await recentOperations(context, child) : []).findLast(
    (one) => startedBy(one) >= startedBy(operation) && startedBy(one) <= event.time && causesOf(one).length > 0,
  );
  const innerEvent = inner && causesOf(inner).at(inRollback ? -1 : 0);
  if (!child || !innerEvent || stacks.map(stackUidOf).includes(stackUidOf(child)))
    return {
      trail: [step],
      event: toEventRow(event),
      inRollback,
      logs: await logsOf(context, stacks, operation, event),
    };
  const cause = await traceCause(context, [...stacks, child], inner, innerEvent, inRollback);
  return { ...cause, trail: [step, ...cause.trail] };
}

export function rootCauses(
  context: RequestContext,
  stack: Stack,
  operation: PastOperation | undefined,
): Promise<Cause[]> {
  const causes = operation
    ? causesOf(operation).map((event, index) => traceCause(context, [stack], operation, event, index > 0))
    : [];
  return Promise.all(causes);
}
