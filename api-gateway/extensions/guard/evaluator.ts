// Evaluates Guard rules off the main thread. A thread is started on first use, and ends when it has been idle.
import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { withLock } from "../../../common/locks.js";
import { Refusal } from "../../../engine/errors.js";
import type { Evaluated, Evaluation, RuleFailure } from "./protocol.js";

/** An account uses one at a time, so its slow rule leaves another for the rest. */
const MAX_THREADS = 2;
const IDLE_MS = 5 * 60_000;

const limit = pLimit(MAX_THREADS);
const idle = new Map<Worker, NodeJS.Timeout>();

/** Loading takes long on a busy machine, and is no part of the rules' time. */
async function takeThread(): Promise<Worker> {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    return thread;
  }
  const require = createRequire(import.meta.url);
  const thread = new Worker(require.resolve("#guard-thread"), { execArgv: [] });
  await once(thread, "message");
  return thread;
}

function rest(thread: Worker): void {
  const end = (): void => void (idle.delete(thread) && thread.terminate());
  thread.unref();
  idle.set(thread, setTimeout(end, IDLE_MS).unref());
}

async function inThread(evaluation: Evaluation, timeoutMs: number): Promise<Evaluated> {
  const thread = await takeThread();
  const signal = AbortSignal.timeout(timeoutMs);
  thread.ref();
  thread.postMessage(evaluation);
  try {
    const [evaluated] = (await once(thread, "message", { signal })) as [Evaluated];
    rest(thread);
    return evaluated;
  } catch (error) {
    await thread.terminate();
    const why = signal.aborted ? `timed out after ${timeoutMs / 1000} seconds` : `failed: ${(error as Error).message}`;
    return { error: `The evaluation of the rules ${why}.` };
  }
}

/** Throws a Refusal for rules that do not parse, or that take too long. */
export async function evaluateRules(owner: string, evaluation: Evaluation, timeoutMs: number): Promise<RuleFailure[]> {
  const evaluated = await withLock(`guard ${owner}`, () => limit(() => inThread(evaluation, timeoutMs)));
  if ("error" in evaluated) throw new Refusal(evaluated.error);
  return evaluated.failures;
}
