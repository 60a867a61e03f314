import type * as api from "@aws-sdk/client-cloudformation";
import { z } from "zod";
import { derivedUuid } from "../../../common/derived-uuid.js";
import { stackUidOf } from "../../../crds/identities.js";
import type { ChangeSet } from "../../../crds/schemas/change-set.js";
import type { StackEvent, ValidationFinding } from "../../../crds/schemas/events.js";
import type { HookReport } from "../../../crds/schemas/hook-result.js";
import type { Stack } from "../../../crds/schemas/stack.js";
import type { EventCursor } from "../../../crds/stores/ledgers.js";
import { Refusal } from "../../../engine/errors.js";
import type { StackIdentity } from "../../../engine/identity.js";
import { blocks, hookStatusReason } from "../../../engine/lifecycle/hooks.js";
import type { StoreContext, WorkContext } from "../../context.js";
import { decodeToken, encodeToken, PAGE_SIZE } from "../../protocols/paging.js";
import { creationTimeOf, listedChangeSets, previewOf, requireChangeSet } from "../change-sets.js";
import { awaitPickup } from "../settling.js";
import { identityOf, listStacks, MISSING, requireStack } from "../stacks.js";

const cursorSchema = z.object({ before: z.int(), chunk: z.string().optional() });

function isCursor(position: unknown): position is EventCursor {
  return cursorSchema.safeParse(position).success;
}

async function readPage(
  context: StoreContext & WorkContext,
  stack: Stack,
  token: string | undefined,
  include: (event: StackEvent) => boolean,
): Promise<{ events: StackEvent[]; next?: StackEvent; NextToken?: string }> {
  let cursor = token === undefined ? undefined : decodeToken(token, isCursor);
  const { metadata } = await awaitPickup(context, stack);
  const ledger = await context.ledgers.get(metadata.namespace, stackUidOf(stack));
  const events: StackEvent[] = [];
  for await (const { event, rest } of ledger ? context.ledgers.events(ledger, cursor) : []) {
    if (!include(event)) continue;
    if (events.length === PAGE_SIZE) return { events, next: event, NextToken: encodeToken(cursor) };
    events.push(event);
    cursor = rest;
  }
  return { events };
}

function describeHook(hook: HookReport): Partial<api.StackEvent> {
  return {
    HookType: hook.typeName,
    HookStatus: hook.status,
    HookStatusReason: hookStatusReason(hook),
    HookInvocationPoint: "PRE_PROVISION",
    HookInvocationId: hook.id,
    HookFailureMode: hook.failureMode,
  };
}

function toStackEvent({ stackId, stackName }: StackIdentity, event: StackEvent): api.StackEvent {
  const { resource = { logicalId: stackName, physicalId: stackId, type: "AWS::CloudFormation::Stack" } } = event;
  return {
    StackId: stackId,
    StackName: stackName,
    EventId: event.id,
    OperationId: event.operationId,
    Timestamp: new Date(event.time),
    LogicalResourceId: resource.logicalId,
    PhysicalResourceId: resource.physicalId ?? "",
    ResourceType: resource.type,
    // The SDK's type lacks the statuses that only a stack has.
    ResourceStatus: event.status as api.ResourceStatus | undefined,
    ResourceStatusReason: event.reason,
    ResourceProperties: event.resource?.properties,
    ClientRequestToken: event.token,
    DetailedStatus: event.detailedStatus,
    ...(event.hook && describeHook(event.hook)),
  };
}

export async function DescribeStackEvents(
  input: api.DescribeStackEventsInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeStackEventsOutput> {
  const stack = await requireStack(context, input.StackName, MISSING.bracketed);
  const { events, NextToken } = await readPage(context, stack, input.NextToken, ({ finding }) => !finding);
  const identity = identityOf(context, stack);
  return { StackEvents: events.map((event) => toStackEvent(identity, event)), NextToken };
}

function describeFinding({ logicalId, type, name, path, reason }: ValidationFinding): api.OperationEvent {
  return {
    EventType: "VALIDATION_ERROR",
    LogicalResourceId: logicalId,
    PhysicalResourceId: "",
    ResourceType: type,
    ValidationName: name,
    ValidationPath: path,
    ValidationStatus: "FAILED",
    ValidationStatusReason: reason,
    ValidationFailureMode: "FAIL",
  };
}

function isFailure({ finding, hook, status }: StackEvent): boolean {
  if (hook) return blocks(hook);
  return finding !== undefined || (status?.endsWith("_FAILED") ?? false);
}

function operationStatusOf({
  status = "",
  operationType = "CREATE_STACK",
}: StackEvent): api.OperationEvent["OperationStatus"] {
  if (status.endsWith("_IN_PROGRESS")) return "IN_PROGRESS";
  const undone = status.includes("ROLLBACK") && !operationType.includes("ROLLBACK");
  return undone || status.endsWith("_FAILED") ? "FAILED" : "SUCCEEDED";
}

function toOperationEvent(identity: StackIdentity, event: StackEvent): api.OperationEvent {
  const common = { ...toStackEvent(identity, event), OperationType: event.operationType };
  if (event.finding) return { ...common, ...describeFinding(event.finding) };
  if (event.hook) return { ...common, EventType: isFailure(event) ? "HOOK_INVOCATION_ERROR" : "PROGRESS_EVENT" };
  if (!event.resource) return { ...common, EventType: "STACK_EVENT", OperationStatus: operationStatusOf(event) };
  return { ...common, EventType: isFailure(event) ? "PROVISIONING_ERROR" : "PROGRESS_EVENT" };
}

function creationIdOf({ status }: ChangeSet): string {
  return derivedUuid(status?.changeSetId);
}

/** The CDK prints every failed event as a validation error. Only if there is none does it show the reason, or ask for hooks. */
function changeSetEvents(changeSet: ChangeSet, failedOnly: boolean): api.OperationEvent[] {
  const { stackId, changeSetId, status } = changeSet.status ?? {};
  const progress = (OperationStatus: api.OperationEvent["OperationStatus"]): api.OperationEvent[] =>
    failedOnly ? [] : [{ EventType: "STACK_EVENT", OperationStatus }];
  const findings = previewOf(changeSet).findings?.map(describeFinding) ?? [];
  const outcome = status ? progress(status === "FAILED" ? "FAILED" : "SUCCEEDED") : [];
  return [...outcome, ...findings, ...progress("IN_PROGRESS")].map((event) => ({
    ...event,
    EventId: derivedUuid(changeSetId, event),
    StackId: stackId,
    OperationId: creationIdOf(changeSet),
    OperationType: "CREATE_CHANGESET",
    Timestamp: creationTimeOf(changeSet),
  }));
}

/** An operation is most often some stack's latest, so the statuses are searched before the event logs. */
async function stackWithOperation(context: StoreContext & WorkContext, operationId: string): Promise<Stack> {
  const stacks = await listStacks(context, { withDeleted: true });
  const recent = stacks.find(({ spec, status }) =>
    [...(spec.requests ?? []), ...(status?.lastOperations ?? [])].some(({ id }) => id === operationId),
  );
  if (recent) return recent;
  for (const stack of stacks) {
    const { events } = await readPage(context, stack, undefined, (event) => event.operationId === operationId);
    if (events.length > 0) return stack;
    const changeSets = await listedChangeSets(context, stack);
    if (changeSets.some(({ changeSet }) => creationIdOf(changeSet) === operationId)) return stack;
  }
  throw new Refusal(`Operation [${operationId}] does not exist`);
}

export async function DescribeEvents(
  input: api.DescribeEventsInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeEventsOutput> {
  const { StackName, ChangeSetName, OperationId } = input;
  const failedOnly = input.Filters?.FailedEvents ?? false;
  if (ChangeSetName !== undefined) {
    const { changeSet } = await requireChangeSet(context, { StackName, ChangeSetName });
    return { OperationEvents: changeSetEvents(changeSet, failedOnly) };
  }
  if (StackName === undefined && OperationId === undefined) {
    throw new Refusal("One of ChangeSetName, OperationId or StackName must be specified.");
  }
  const stack = await (StackName
    ? requireStack(context, StackName, MISSING.bracketed)
    : stackWithOperation(context, OperationId ?? ""));
  const include = (event: StackEvent): boolean =>
    event.operationId !== undefined &&
    event.operationId === (OperationId ?? event.operationId) &&
    (!failedOnly || isFailure(event));
  const { events, next, NextToken } = await readPage(context, stack, input.NextToken, include);

  // The creation of a change set is an operation too, but is not in the log. It goes on the page that covers its time.
  const newest = input.NextToken && events[0] ? Date.parse(events[0].time) : Infinity;
  const oldest = next ? Date.parse(next.time) : -Infinity;
  const creations = (await listedChangeSets(context, stack))
    .map(({ changeSet }) => changeSet)
    .filter((one) => creationTimeOf(one).getTime() > oldest && creationTimeOf(one).getTime() <= newest)
    .filter((one) => OperationId === undefined || creationIdOf(one) === OperationId)
    .flatMap((one) => changeSetEvents(one, failedOnly));
  const identity = identityOf(context, stack);
  const all = [...events.map((event) => toOperationEvent(identity, event)), ...creations];
  return { OperationEvents: all.sort((a, b) => Number(b.Timestamp) - Number(a.Timestamp)), NextToken };
}
