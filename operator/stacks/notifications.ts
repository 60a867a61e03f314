// Publishes a stack's events to its NotificationARNs and to the default event bus: in order, and at least once.
import { stackUidOf } from "../../crds/identities.js";
import { STACKS } from "../../crds/kinds.js";
import type { StackEvent } from "../../crds/schemas/events.js";
import type { Step } from "../../engine/lifecycle/next.js";
import { isBusy } from "../../engine/lifecycle/statuses.js";
import { hasBackend } from "../../provisioners/live/connection.js";
import { isRefusal } from "../../provisioners/live/errors.js";
import { sns } from "../../provisioners/services/sns/live.js";
import type { Ledgers, StackContext } from "../deps.js";
import { type EventDeps, raiseEventInBackground } from "../kube-events.js";
import {
  EVENTS_AT_ONCE,
  hasListeners,
  putStatusEvents,
  type StatusEvent,
  type StatusEventDeps,
} from "../status-events.js";

/** How long an operation's final status is put off while SNS or EventBridge cannot be reached. */
const MAX_DELAY_MS = 120_000;
/** Leaves room for the rest in SNS's 256 KB, whatever the characters. */
const MAX_PROPERTIES_LENGTH = 60_000;

type Deps = EventDeps & Ledgers & StatusEventDeps;

export interface NotificationCursor {
  /** The sequence number of the last event that was published or skipped. */
  notified?: number;
}

function messageOf({ identity }: StackContext, { id, time, resource, status, reason = "", token }: StackEvent): string {
  const { stackId, stackName, accountId } = identity;
  const fields = {
    StackId: stackId,
    Timestamp: time,
    EventId: id,
    LogicalResourceId: resource?.logicalId ?? stackName,
    Namespace: accountId,
    PhysicalResourceId: resource ? resource.physicalId : stackId,
    ResourceProperties: resource?.properties?.slice(0, MAX_PROPERTIES_LENGTH) ?? "null",
    ResourceStatus: status,
    ResourceStatusReason: reason,
    ResourceType: resource?.type ?? "AWS::CloudFormation::Stack",
    StackName: stackName,
    ClientRequestToken: token ?? "null",
  };
  return Object.entries(fields)
    .map(([name, value]) => (value === undefined ? "" : `${name}='${value}'\n`))
    .join("");
}

function statusEventOf({ identity: { stackId } }: StackContext, event: StackEvent): StatusEvent {
  const { time, resource, status = "", reason = "", token } = event;
  const detail = {
    "stack-id": stackId,
    ...(resource && {
      "logical-resource-id": resource.logicalId,
      "physical-resource-id": resource.physicalId ?? "",
      "resource-type": resource.type,
    }),
    "status-details": { status, "status-reason": reason },
    ...(token && { "client-request-token": token }),
  };
  return { kind: resource ? "resource" : "stack", resource: stackId, time, detail };
}

/** The operation's events after the cursor. They are the step's own, unless a crash or an outage has left older ones. */
async function unsent(
  { deps, stack }: StackContext<Ledgers>,
  { state, events }: Step,
  after: number,
): Promise<StackEvent[]> {
  if (state.counters.events - events.length === after) return events;
  const ledger = await deps.ledgers.get(stack.metadata.namespace, stackUidOf(stack));
  const found: StackEvent[] = [];
  for await (const { event } of ledger ? deps.ledgers.events(ledger) : []) {
    if (event.sequence <= after || event.operationId !== state.operation?.id) break;
    found.push(event);
  }
  return found.reverse();
}

function warn({ deps, stack }: StackContext<EventDeps>, { state }: Step, id: string, message: string): void {
  raiseEventInBackground(deps, STACKS, stack, {
    id: `${state.operation?.id ?? ""}/${id}`,
    warning: true,
    reason: "NotNotified",
    message,
  });
}

async function toBus(context: StackContext<Deps>, step: Step, events: StackEvent[]): Promise<void> {
  const statusEvents = events
    .filter(({ status, hook }) => status && !hook)
    .map((event) => statusEventOf(context, event));
  await putStatusEvents(context.deps, context.identity, statusEvents).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    warn(context, step, "default", `Events could not be put on the default event bus: ${error.message}`);
  });
}

async function publish(
  context: StackContext<Deps>,
  step: Step,
  { topics, isHeard }: { topics: string[]; isHeard: boolean },
  cursor: NotificationCursor,
): Promise<void> {
  const refused = new Set<string>();
  const events = await unsent(context, step, cursor.notified ?? 0);
  for (const [index, event] of events.entries()) {
    if (isHeard && index % EVENTS_AT_ONCE === 0)
      await toBus(context, step, events.slice(index, index + EVENTS_AT_ONCE));
    for (const TopicArn of event.status ? topics.filter((topic) => !refused.has(topic)) : []) {
      const api = await sns.client(context.deps.connection, context.identity);
      const notification = { TopicArn, Subject: "AWS CloudFormation Notification", Message: messageOf(context, event) };
      await api.publish(notification).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
        refused.add(TopicArn);
        warn(context, step, TopicArn, `Events could not be published to ${TopicArn}: ${error.message}`);
      });
    }
    cursor.notified = event.sequence;
  }
}

function topicsOf(context: StackContext<Deps>, step: Step): string[] {
  const topics = step.state.deployment?.notificationARNs ?? [];
  if (topics.length === 0 || hasBackend(context.deps.connection, "sns")) return topics;
  if (!isBusy(step.state.status))
    warn(context, step, "", "No events are published, because no backend stands behind SNS.");
  return [];
}

export async function sendNotifications(
  context: StackContext<Deps>,
  step: Step,
  cursor: NotificationCursor,
): Promise<void> {
  const { deps, stack, identity } = context;
  const { state } = step;
  const topics = topicsOf(context, step);
  const isHeard = hasListeners(deps, stack.metadata.namespace, identity.region);
  cursor.notified ??= stack.status?.notifiedThrough;
  if (topics.length === 0) {
    // A rule that is made later hears nothing of what happened before it.
    cursor.notified = isHeard ? (cursor.notified ?? state.counters.events - step.events.length) : undefined;
    if (!isHeard) return;
  }
  await publish(context, step, { topics, isHeard }, cursor).catch((error: unknown) => {
    // While the operation runs, its next step tries again.
    if (isBusy(state.status)) return;
    if (Date.now() < state.clock + MAX_DELAY_MS) throw error;
    warn(context, step, "", `Events could not be published: ${(error as Error).message}`);
  });
}
