// No label takes its values from what users write, so the number of series is bounded.
import { Counter, Gauge, Histogram } from "prom-client";
import { SECONDS } from "../kube/metrics.js";
import type { WorkQueue } from "../kube/work-queue.js";
import { PUBLIC_CATALOG } from "../provisioners/registry/catalog.js";

/** Custom, private and unknown types are all "other", because users choose their names. */
export function typeLabel(type: string): string {
  return PUBLIC_CATALOG.types(type).known && !type.startsWith("Custom::") ? type : "other";
}

export const operations = new Counter({
  name: "stackyard_stack_operations_total",
  help: "Stack operations that have ended, by the status that they ended in.",
  labelNames: ["operation", "status"],
});

export const reconciles = new Histogram({
  name: "stackyard_reconcile_duration_seconds",
  help: "Reconciles, and how long they took.",
  labelNames: ["controller", "outcome"],
  buckets: SECONDS,
});

export const provisionerCalls = new Histogram({
  name: "stackyard_provisioner_call_duration_seconds",
  help: "Calls of provisioners, and how long they took.",
  labelNames: ["type", "action", "outcome"],
  buckets: SECONDS,
});

/** The queues that `stackyard_queue_keys` reports, by controller name. */
export const measuredQueues = new Map<string, WorkQueue>();

new Gauge({
  name: "stackyard_queue_keys",
  help: "Objects in a controller's queue.",
  labelNames: ["controller", "state"],
  collect() {
    for (const [controller, queue] of measuredQueues) {
      for (const [state, count] of Object.entries(queue.sizes)) this.set({ controller, state }, count);
    }
  },
});

/** Times `work`, under the outcome `success` or `error`. */
export async function timed<T>(
  histogram: Histogram,
  labels: Record<string, string>,
  work: () => Promise<T>,
): Promise<T> {
  const end = histogram.startTimer(labels);
  try {
    const result = await work();
    end({ outcome: "success" });
    return result;
  } catch (error) {
    end({ outcome: "error" });
    throw error;
  }
}
