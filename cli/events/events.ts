// Prints a stack's latest operation, and why it failed.
import { setTimeout as sleep } from "node:timers/promises";
import type { Cause, EventRow, FailedChangeSet, StackView } from "../../api-gateway/console/views.js";
import { type Caller, read, ReadError } from "../../console/client.js";
import { isBusy } from "../../engine/lifecycle/statuses.js";
import { callerOf } from "../caller.js";
import { printable } from "../terminal.js";

const POLL_MS = 300;
/** Long enough for a gateway or an API server to restart. */
const RETRY_FOR_MS = 30_000;
const EXIT_CODES = { succeeded: 0, failed: 1, running: 3 };

export interface EventsOptions {
  follow?: boolean;
  endpoint: string;
  region?: string;
}

function print(text: string): void {
  console.log(printable(text.replaceAll("\r\n", "\n").trimEnd()));
}

function lineOf({ time, status, logicalId, type, reason = "" }: EventRow, stackName: string): string {
  return `${new Date(time).toTimeString().slice(0, 8)}  ${status.padEnd(27)}  ${logicalId ?? stackName} (${type})  ${reason}`;
}

function failureOf({ name, reason = "", findings }: FailedChangeSet): string {
  const lines = findings.map(({ logicalId, type, reason: found }) => `${logicalId} (${type}): ${found}`);
  return [`\nThe change set ${name} failed:`, ...(lines.length > 0 ? lines : [reason])].join("\n  ");
}

function explanationOf({ trail, event, inRollback, logs }: Cause): string {
  const path = [trail[0]?.stackName, ...trail.map(({ logicalId }) => logicalId)].filter(Boolean).join(" > ");
  const lines = [
    ...(event.reason ?? "").split("\n"),
    ...logs.flatMap(({ group, lines: logged }) => [`${group}:`, ...logged.map((line) => `  ${line}`)]),
  ];
  const heading = `${inRollback ? "The rollback failed at" : "Root cause"}: ${path} (${event.type}) ${event.status}`;
  return ["", heading, ...lines.map((line) => `  ${line}`)].join("\n");
}

export function outcomeOf({ status, isPending, refusal, operations }: StackView): keyof typeof EXIT_CODES {
  if (isPending) return "running";
  if (refusal !== undefined) return "failed";
  // The final event appears just before the status changes. Wait for the status, which a script will read next.
  return isBusy(status) ? "running" : (operations.at(-1)?.outcome ?? "running");
}

async function readAgain(caller: Caller, id: string, signal: AbortSignal): Promise<StackView> {
  const deadline = Date.now() + RETRY_FOR_MS;
  for (;;) {
    await sleep(POLL_MS);
    try {
      return await read(caller, "stack", id, signal);
    } catch (error) {
      if (!(error instanceof ReadError && [0, 502, 503].includes(error.status)) || Date.now() > deadline) throw error;
    }
  }
}

/**
 * The sequence number after which printing starts, normally just before the latest operation. If a request is pending
 * or was refused, that operation belongs to an earlier request and is skipped too.
 */
function sequenceToPrintAfter({ operations, isPending, refusal }: StackView): number {
  const { events = [], outcome } = operations.at(-1) ?? {};
  const isOld = outcome !== "running" && (isPending || refusal !== undefined);
  return isOld ? (events.at(-1)?.sequence ?? 0) : (events[0]?.sequence ?? 0) - 1;
}

/** Resolves to the exit code. */
export async function showEvents(name: string, options: EventsOptions, signal: AbortSignal): Promise<number> {
  const caller = await callerOf(options);
  let stack = await read(caller, "stack", name, signal);
  let printed = sequenceToPrintAfter(stack);
  for (;;) {
    const fresh = stack.operations.flatMap(({ events }) => events).filter(({ sequence }) => sequence > printed);
    for (const event of fresh) print(lineOf(event, stack.name));
    printed = fresh.at(-1)?.sequence ?? printed;
    if (!options.follow || outcomeOf(stack) !== "running") break;
    // Poll by id, because a deleted stack can no longer be found by name.
    stack = await readAgain(caller, stack.id, signal);
  }
  print(`\n${stack.name}: ${stack.status}`);
  if (stack.refusal !== undefined) print(`\nRoot cause: ${stack.refusal}`);
  else if (!stack.isPending) for (const cause of stack.causes) print(explanationOf(cause));
  if (stack.failedChangeSet) print(failureOf(stack.failedChangeSet));
  return EXIT_CODES[outcomeOf(stack)];
}
