// The body of a job that polls a queue or a stream, for as long as its owner exists: a mapping or a pipe.
import { setTimeout as sleep } from "node:timers/promises";
import { splitArn } from "../../common/arns.js";
import { AwsError, PermissionError } from "../errors.js";
import { authorizeReading } from "../iam/senders.js";
import { awaitsRestore } from "../jobs/job.js";
import type { Sender } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { type Consumer, TROUBLE_MS } from "./consumer.js";
import { readQueue } from "./queue.js";
import { type Positions, type Progress, readStream } from "./stream.js";

const IDLE_MS = 500;
/**
 * The job is stored before its owner, so that no crash leaves an owner without one. It waits this long for the owner
 * to appear.
 */
const HEAD_START_MS = 30_000;

/** The job's state, which is stored. */
export interface Poller {
  uuid: string;
  createdAt: number;
  positions: Positions;
}

export interface Owner {
  sourceArn: string;
  /** Undefined while the owner is switched off. */
  consumer: Consumer | undefined;
  /** Whose role must be allowed to read. */
  reader: Sender | undefined;
  /** Awaited before reading begins. An AwsError puts the reading off. */
  prepare?(): Promise<void>;
}

type FindOwner = () => Promise<Owner | undefined>;

/** Until the owner is switched off or deleted. */
async function read(context: RequestContext, owner: Owner, find: FindOwner, progress: Progress): Promise<void> {
  await owner.prepare?.();
  let denial: AwsError | undefined;
  // Without the permission it stops as if it had been switched off, and so gives back what it holds.
  const current = async (): Promise<Consumer | undefined> => {
    const { consumer, reader } = (await find()) ?? {};
    try {
      if (consumer && reader) await authorizeReading(context, reader, owner.sourceArn);
    } catch (error) {
      // An outage is for the next call of the source to meet.
      if (error instanceof PermissionError) denial = error;
      else if (!(error instanceof AwsError)) throw error;
    }
    return denial ? undefined : consumer;
  };
  if (splitArn(owner.sourceArn).service === "sqs") await readQueue(context, owner.sourceArn, current);
  else await readStream(context, owner.sourceArn, current, progress);
  if (denial) throw denial;
}

export async function poll<State extends Poller>(
  context: RequestContext,
  poller: State,
  checkpoint: (state: State) => Promise<void>,
  find: FindOwner,
): Promise<undefined> {
  const progress: Progress = {
    positions: poller.positions,
    async store(positions) {
      await checkpoint({ ...poller, positions });
      progress.positions = positions;
    },
  };
  for (;;) {
    const owner = await find();
    if (!owner && Date.now() > poller.createdAt + HEAD_START_MS && !awaitsRestore(context)) return undefined;
    let pauseMs = IDLE_MS;
    try {
      if (owner?.consumer) await read(context, owner, find, progress);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      pauseMs = TROUBLE_MS;
    }
    await sleep(pauseMs, undefined, { signal: context.signal });
  }
}
