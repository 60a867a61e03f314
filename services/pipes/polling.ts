// Each pipe has a job that polls for it, on one replica at a time.
import type { AccountContext } from "../../api-gateway/context.js";
import { enqueue, type JobKind } from "../../api-gateway/jobs/job.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { type Owner, poll, type Poller } from "../../api-gateway/sources/polling.js";
import { visibilityTimeoutOf } from "../../api-gateway/sources/queue.js";
import { type Positions, positionsAt } from "../../api-gateway/sources/stream.js";
import { splitArn } from "../../common/arns.js";
import { asPipe } from "./calls.js";
import { pipeConsumer } from "./consumer.js";
import { type Pipe, pipesOf, sourceKindOf, sourceParametersOf } from "./record.js";
import { isRunning } from "./rules.js";

interface PipePoller extends Poller {
  name: string;
}

async function findOwner(context: RequestContext, { name, uuid }: PipePoller): Promise<Owner | undefined> {
  const pipe = (await pipesOf(context).find(name))?.record;
  if (pipe?.uuid !== uuid) return undefined;
  const consumer = isRunning(pipe, context.location) ? pipeConsumer(context, pipe) : undefined;
  return { sourceArn: pipe.sourceArn, consumer, reader: asPipe(context, pipe) };
}

export const polling: JobKind<PipePoller> = {
  name: "pipe",
  service: "pipes",
  isEndless: true,
  run: (poller, context, checkpoint) => poll(context, poller, checkpoint, () => findOwner(context, poller)),
};

/** No update changes a pipe's source, so a pipe for which this is false never needs a job. */
function isPolled({ location }: AccountContext, pipe: Pipe): boolean {
  const { accountId, region } = splitArn(pipe.sourceArn);
  return sourceKindOf(pipe) !== undefined && accountId === location.accountId && region === location.region;
}

/** Where a new pipe begins to read. Throws the backend's refusal if the source is not there. */
export async function startingPositions(context: RequestContext, pipe: Pipe): Promise<Positions> {
  if (!isPolled(context, pipe)) return {};
  if (sourceKindOf(pipe) === "sqs") return visibilityTimeoutOf(context, pipe.sourceArn).then(() => ({}));
  const { StartingPosition = "LATEST" } = sourceParametersOf(pipe);
  const time = { LATEST: Infinity, TRIM_HORIZON: 0, AT_TIMESTAMP: pipe.startAt ?? 0 }[StartingPosition];
  return positionsAt(context, pipe.sourceArn, time);
}

/** Stores a new pipe and its job. False if the name is taken, and the job then ends by itself. */
export async function store(context: AccountContext, pipe: Pipe, positions: Positions): Promise<boolean> {
  const { name, uuid } = pipe;
  if (isPolled(context, pipe))
    await enqueue(context, polling, { name, uuid, createdAt: Date.now(), positions }, { id: uuid });
  return pipesOf(context).create(pipe);
}
