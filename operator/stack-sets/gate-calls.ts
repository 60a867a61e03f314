// Runs account gates in the background, since one may take fifteen minutes. Nothing here is stored: an operator that
// starts with no result in the ledger invokes the gate again.
import { setTimeout as sleep } from "node:timers/promises";
import type { GateResult } from "../../engine/stack-sets/state.js";
import { isOutage } from "../../provisioners/live/errors.js";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 3000;
/** About half a minute, for a function that is throttled or not yet active. */
const MAX_FAILURES = 15;

type Invoke = (signal: AbortSignal) => Promise<GateResult>;

interface Call {
  controller: AbortController;
  isRunning: boolean;
  tries: number;
  /** `tries` without the outages, which are no reason to give up. */
  failures: number;
  result?: GateResult;
}

export class GateCalls {
  /** By the key of the StackSet, and then by the call's id. */
  private readonly calls = new Map<string, Map<string, Call>>();

  constructor(private readonly wake: (setKey: string) => void) {}

  /** Starts the call unless it is running or has ended. The set is woken when it should ask again. */
  resultOf(setKey: string, id: string, invoke: Invoke): GateResult | undefined {
    const calls = this.calls.get(setKey) ?? new Map<string, Call>();
    const call = calls.get(id) ?? { controller: new AbortController(), isRunning: false, tries: 0, failures: 0 };
    this.calls.set(setKey, calls.set(id, call));
    if (!call.result && !call.isRunning) void this.attempt(call, invoke).then(() => this.wake(setKey));
    return call.result;
  }

  /** Forgets the set's other calls, and hangs up on those that are running. */
  keepOnly(setKey: string, ids: string[]): void {
    const [calls, kept] = [this.calls.get(setKey), new Set(ids)];
    for (const [id, { controller }] of calls ?? []) {
      if (kept.has(id)) continue;
      controller.abort();
      calls?.delete(id);
    }
    if (calls?.size === 0) this.calls.delete(setKey);
  }

  private async attempt(call: Call, invoke: Invoke): Promise<void> {
    call.isRunning = true;
    try {
      call.result = await invoke(call.controller.signal);
    } catch (error) {
      const { name, message } = error as Error;
      // A reserved concurrency of 0 throttles for ever.
      if (!isOutage(error) || name === "TooManyRequestsException") call.failures++;
      if (call.failures >= MAX_FAILURES)
        call.result = { status: "FAILED", reason: `The account gate function could not be invoked: ${message}` };
      else await sleep(Math.min(FIRST_BACKOFF_MS * 2 ** call.tries++, MAX_BACKOFF_MS), undefined, { ref: false });
    }
    call.isRunning = false;
  }
}
