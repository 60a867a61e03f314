// Each event source mapping has a job that polls for it, on one replica at a time.
import { setTimeout as sleep } from "node:timers/promises";
import { AwsError } from "../../errors.js";
import { enqueue, type JobKind, type Rescheduled } from "../../jobs/job.js";
import type { Context } from "../../service.js";
import { type Mapping, mappings, sourceKindOf } from "./mapping.js";
import { pollQueue } from "./queue.js";
import { pollStream, type Positions } from "./stream.js";

const IDLE_MS = 500;
const TROUBLE_MS = 2000;
/** The job is stored before its mapping, so that no crash leaves a mapping without one. */
const HEAD_START_MS = 30_000;

interface Poller {
  uuid: string;
  createdAt: number;
  positions: Positions;
}

async function poll(poller: Poller, context: Context): Promise<Rescheduled<Poller> | undefined> {
  const read = async (): Promise<Mapping | undefined> => (await mappings(context).find(poller.uuid))?.record;
  const ifEnabled = (mapping: Mapping | undefined): Mapping | undefined =>
    mapping?.settings.Enabled === false ? undefined : mapping;
  for (;;) {
    let pauseMs = IDLE_MS;
    const mapping = await read();
    if (!mapping && Date.now() > poller.createdAt + HEAD_START_MS) return undefined;
    try {
      if (mapping && ifEnabled(mapping) && sourceKindOf(mapping.sourceArn) === "sqs") {
        await pollQueue(context, mapping, async () => ifEnabled(await read()));
        pauseMs = 0;
      } else if (mapping && ifEnabled(mapping)) {
        const positions = await pollStream(context, mapping, poller.positions);
        if (positions) return { state: { ...poller, positions }, delayMs: 0 };
      }
    } catch (error) {
      // The backend is down, or the source is gone. Either may be back.
      if (!(error instanceof AwsError)) throw error;
      pauseMs = TROUBLE_MS;
    }
    await sleep(pauseMs, undefined, { signal: context.signal });
  }
}

export const polling: JobKind<Poller> = { name: "event-source", isEndless: true, run: poll };

export function startPolling(context: Context, uuid: string, positions: Positions): Promise<void> {
  return enqueue(context, polling, { uuid, createdAt: Date.now(), positions }, { id: uuid });
}
