// Work that may take long, such as a user's code, runs outside the controllers' queues, so that it holds up nothing else.
import { LRUCache } from "lru-cache";
import { Refusal } from "../engine/errors.js";

/** Long enough for a controller to store the outcome, and shorter than the collector's grace period. */
const OUTCOME_KEPT_MS = 5 * 60_000;

export type Polled<T> = { value: T } | { until: Promise<void> };

/** Remembers each outcome for a while, so that a repeated reconcile does not repeat the work. A restart forgets them. */
export class Background<T> {
  private readonly running = new Map<string, Promise<void>>();
  private readonly outcomes = new LRUCache<string, { value: T } | { error: unknown }>({
    max: 10_000,
    ttl: OUTCOME_KEPT_MS,
  });

  /** Starts `work` unless it has been started under this key. Poll again after `until`. Throws what the work threw. */
  poll(key: string, work: () => Promise<T>): Polled<T> {
    const outcome = this.outcomes.get(key);
    if (!outcome) return { until: this.running.get(key) ?? this.start(key, work) };
    if ("value" in outcome) return outcome;
    // An error other than a refusal may be temporary, so the next poll starts the work again.
    if (!(outcome.error instanceof Refusal)) this.outcomes.delete(key);
    throw outcome.error;
  }

  private start(key: string, work: () => Promise<T>): Promise<void> {
    const ended = work()
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      )
      .then((outcome) => {
        this.outcomes.set(key, outcome);
        this.running.delete(key);
      });
    this.running.set(key, ended);
    return ended;
  }
}
