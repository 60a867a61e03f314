// A pipe, as the consumer of its source: it filters, and says what each outcome of a batch means for the source.
import { DeliveryFailure } from "../../api-gateway/deliveries/failures.js";
import { deliver } from "../../api-gateway/deliveries/index.js";
import { AwsError } from "../../api-gateway/errors.js";
import { mayYetArrive } from "../../api-gateway/jobs/job.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import type { Abandoned, Consumer, Item, ReadSettings, Result } from "../../api-gateway/sources/consumer.js";
import { abandonedReport } from "../../api-gateway/sources/reports.js";
import { QUOTA_EXCEEDED } from "../../api-gateway/storage/refusal.js";
import { matchesPatternText } from "../../common/event-patterns.js";
import { isConflict, unless } from "../../kube/errors.js";
import { asPipe } from "./calls.js";
import { decoded, eventOf, identifierOf } from "./events.js";
import { execute } from "./execution.js";
import { type Pipe, pipeArn, pipesOf, sourceKindOf, sourceParametersOf } from "./record.js";
import { maxSourceBatchOf } from "./rules.js";

/** So that one queue leaves most of the account's concurrency to others. */
const MAX_QUEUE_BATCHES = 10;
const MAX_CAUSE_LENGTH = 1000;

function readSettingsOf(pipe: Pipe): ReadSettings {
  const given = sourceParametersOf(pipe);
  return {
    ...given,
    BatchSize: Math.min(given.BatchSize ?? (sourceKindOf(pipe) === "sqs" ? 10 : 100), maxSourceBatchOf(pipe)),
    BisectBatchOnFunctionError: given.OnPartialBatchItemFailure === "AUTOMATIC_BISECT",
  };
}

/** A service's message can quote a hidden value, so only its code is given. */
function causeOf(error: unknown): string {
  if (error instanceof DeliveryFailure) return error.summary;
  return error instanceof AwsError ? error.code : (error as Error).name;
}

function logFailure({ log }: RequestContext, { name }: Pipe, events: number, causes: string[]): void {
  const cause = [...new Set(causes)].join(" ").slice(0, MAX_CAUSE_LENGTH);
  log.warn({ pipe: name, events, cause }, "a pipe did not deliver");
}

/** Unless it has been changed meanwhile, which may have removed the cause. */
async function stop(context: RequestContext, pipe: Pipe, stopReason: string): Promise<void> {
  const found = await pipesOf(context).find(pipe.name);
  if (found?.record.modifiedAt !== pipe.modifiedAt) return;
  await unless(isConflict, pipesOf(context).save({ ...found, record: { ...found.record, stopReason } }));
}

/** As on AWS, a failure that is not the user's uses up no retry, and brings no message closer to its dead-letter queue. */
async function resultOfError(context: RequestContext, pipe: Pipe, error: unknown): Promise<Result> {
  if (!(error instanceof AwsError) || error instanceof DeliveryFailure) return { kind: "failed" };
  if (error.code === "StateMachineTypeNotSupported") {
    await stop(context, pipe, "A standard state machine cannot enrich, and as a target needs FIRE_AND_FORGET.");
    return { kind: "throttled" };
  }
  if (error.status < 500 && error.code !== QUOTA_EXCEEDED && !mayYetArrive(context, error)) return { kind: "failed" };
  // A queue's reader keeps only a throttled batch.
  return { kind: sourceKindOf(pipe) === "sqs" ? "throttled" : "unavailable" };
}

async function take(context: RequestContext, pipe: Pipe, items: Item[]): Promise<Result> {
  const events = items.map((item) => eventOf(pipe, item));
  try {
    const failures = await execute(context, pipe, events);
    if (failures.length === 0) return { kind: "answered", failed: [] };
    logFailure(
      context,
      pipe,
      failures.length,
      failures.map(({ cause }) => cause),
    );
    const ids = events.map((event) => identifierOf(pipe, event));
    if (failures.some(({ id }) => !ids.includes(id))) return { kind: "failed" };
    return { kind: "answered", failed: items.filter((_, index) => failures.some(({ id }) => id === ids[index])) };
  } catch (error) {
    if (context.signal.aborted) throw error;
    if (error instanceof AwsError && error.status === 429) return { kind: "throttled" };
    logFailure(context, pipe, items.length, [causeOf(error)]);
    return resultOfError(context, pipe, error);
  }
}

async function abandon(context: RequestContext, pipe: Pipe, abandoned: Abandoned): Promise<void> {
  const { condition, shardId, items } = abandoned;
  const arn = sourceParametersOf(pipe).DeadLetterConfig?.Arn;
  const records = { shardId, from: items[0]?.id, events: items.length };
  context.log.warn({ pipe: pipe.name, ...records, cause: condition, deadLetters: arn }, "a pipe gave records up");
  if (!arn) return;
  const origin = { partnerResourceArn: pipeArn(context, pipe.name), condition };
  const body = JSON.stringify({ context: origin, ...abandonedReport(pipe.sourceArn, abandoned) });
  await deliver(context, { arn, body, sender: asPipe(context, pipe) });
}

export function pipeConsumer(context: RequestContext, pipe: Pipe): Consumer {
  const filters = pipe.settings.SourceParameters?.FilterCriteria?.Filters ?? [];
  return {
    settings: readSettingsOf(pipe),
    concurrency: () => Promise.resolve(MAX_QUEUE_BATCHES),
    wants(item) {
      if (filters.length === 0) return true;
      const event = decoded(pipe, eventOf(pipe, item));
      if (filters.some(({ Pattern = "" }) => matchesPatternText(Pattern, event))) return true;
      context.log.debug({ pipe: pipe.name, event: item.id }, "no filter of a pipe matched");
      return false;
    },
    take: (items) => take(context, pipe, items),
    abandon: (batch) => abandon(context, pipe, batch),
  };
}
