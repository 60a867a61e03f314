import type { EventRow } from "../../api-gateway/console/views.js";

export interface Bar {
  /** Milliseconds since the operation began. */
  from: number;
  to: number;
  status: string;
  reason?: string;
}

/** Each resource's timeline bars by logical id, one for each create, update or delete. A running one ends at `now`. */
export function barsOf(events: EventRow[], now: number): Map<string, Bar[]> {
  const start = Date.parse(events[0]?.time ?? "");
  const rows = new Map<string, Bar[]>();
  for (const { logicalId, time, status, reason } of events) {
    if (logicalId === undefined || status.startsWith("HOOK_")) continue;
    const bars = rows.get(logicalId) ?? [];
    const at = Date.parse(time) - start;
    const from = bars.at(-1)?.status.endsWith("_IN_PROGRESS") ? (bars.pop()?.from ?? at) : at;
    bars.push({ from, to: status.endsWith("_IN_PROGRESS") ? Math.max(at, now - start) : at, status, reason });
    rows.set(logicalId, bars);
  }
  return rows;
}
