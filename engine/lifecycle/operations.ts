// Reads an event log as a list of operations, and finds what made one fail.
import type { StackEvent } from "../../crds/schemas/events.js";
import { blocks } from "./hooks.js";
import { USER_INITIATED } from "./transitions.js";

export interface PastOperation {
  /** The status that it began with, without `_IN_PROGRESS`. */
  action: string;
  /** The status that it has reached. */
  status: string;
  outcome: "running" | "succeeded" | "failed";
  /** Oldest first. */
  events: StackEvent[];
}

const RUNNING = /_IN_PROGRESS$/;

function isStackEvent({ resource, status, hook }: StackEvent): boolean {
  return !resource && !hook && status !== undefined;
}

/** Whether the event starts an operation. A CancelUpdateStack does not: it counts as the failure of its update. */
function begins(event: StackEvent, before: StackEvent | undefined): boolean {
  const isCancel = event.status === "UPDATE_ROLLBACK_IN_PROGRESS" && before?.status === "UPDATE_IN_PROGRESS";
  return (
    isStackEvent(event) &&
    !isCancel &&
    (event.reason === USER_INITIATED ||
      (event.operationId !== before?.operationId && !RUNNING.test(before?.status ?? "")))
  );
}

function summarize(events: StackEvent[]): PastOperation {
  const stackEvents = events.filter(isStackEvent);
  const [action, status] = [stackEvents[0]?.status?.replace(RUNNING, "") ?? "", stackEvents.at(-1)?.status ?? ""];
  const ended = status === `${action}_COMPLETE` ? "succeeded" : "failed";
  return { action, status, outcome: RUNNING.test(status) ? "running" : ended, events };
}

/** Both lists are oldest first. If `events` starts in the middle of an operation, that operation is left out. */
export function operationsIn(events: StackEvent[]): PastOperation[] {
  const groups: StackEvent[][] = [];
  let before: StackEvent | undefined;
  for (const event of events) {
    if ((before ?? event.reason === USER_INITIATED) && begins(event, before)) groups.push([]);
    groups.at(-1)?.push(event);
    if (isStackEvent(event)) before = event;
  }
  return groups.map(summarize).filter(({ action }) => action !== "REVIEW");
}

function isCause({ finding, hook, resource, status = "", reason = "" }: StackEvent): boolean {
  if (hook) return blocks(hook);
  if (finding) return true;
  return Boolean(resource) && status.endsWith("_FAILED") && !/^Resource \w+ cancelled$/.test(reason);
}

/** The failure that caused the rollback, and then any that stopped the rollback. Failures in a cleanup do not count. */
export function causesOf({ action, status, events }: PastOperation): StackEvent[] {
  const isTurningPoint = (event: StackEvent): boolean =>
    isStackEvent(event) && !new RegExp(`^${action}_(IN_PROGRESS|COMPLETE)`).test(event.status ?? "");
  const turn = events.findIndex(isTurningPoint);
  if (turn < 0) return [];
  const first = events.slice(0, turn).find(isCause) ?? events[turn];
  const second = status.endsWith("_FAILED") ? events.slice(turn).find(isCause) : undefined;
  return [first, second].filter((event) => event !== undefined);
}
