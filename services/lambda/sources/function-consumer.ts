// A mapping's function, as the consumer of its source.
import { randomUUID } from "node:crypto";
import { deliver } from "../../../api-gateway/deliveries/index.js";
import { AwsError } from "../../../api-gateway/errors.js";
import type { Abandoned, Consumer, Item, Result, WindowFields } from "../../../api-gateway/sources/consumer.js";
import { abandonedReport, failuresIn } from "../../../api-gateway/sources/reports.js";
import { matchesPatternText } from "../../../common/event-patterns.js";
import { isJsonObject, parsedIfJson } from "../../../common/json.js";
import { readerFor } from "../access.js";
import type { LambdaContext } from "../context.js";
import { addressOf } from "../functions.js";
import { invokeFunction } from "../invoke.js";
import { functions } from "../record.js";
import { type Mapping, mappings, sourceKindOf } from "./mapping.js";

/** So that one queue leaves most of the account's concurrency to other functions. */
const MAX_QUEUE_BATCHES = 10;

function resultIn({ settings }: Mapping, payload: string, items: Item[], window?: WindowFields): Result {
  const answer = parsedIfJson(payload);
  const failed = settings.FunctionResponseTypes?.includes("ReportBatchItemFailures") ? failuresIn(answer, items) : [];
  const state = isJsonObject(answer) ? answer.state : undefined;
  const lacksState = window?.isFinalInvokeForWindow === false && state === undefined;
  return !failed || lacksState ? { kind: "failed" } : { kind: "answered", failed, state };
}

async function invoke(context: LambdaContext, mapping: Mapping, items: Item[], window?: WindowFields): Promise<Result> {
  const Records = items.map(({ record }) => record);
  const event = JSON.stringify({ Records, ...(window && { ...window, eventSourceARN: mapping.sourceArn }) });
  try {
    const { failed, payload } = await invokeFunction(context, mapping.functionArn, event, { signal: context.signal });
    return failed ? { kind: "failed" } : resultIn(mapping, payload, items, window);
  } catch (error) {
    if (!(error instanceof AwsError) || context.signal.aborted) throw error;
    if (error.status === 429) return { kind: "throttled" };
    context.log.warn({ code: error.code }, "an event source's function did not run");
    return { kind: "unavailable" };
  }
}

/** It is only for show, so it does not hold the batch up if it cannot be stored. */
async function noteResult(context: LambdaContext, mapping: Mapping, result: Result): Promise<void> {
  const isDone = result.kind === "answered" && result.failed.length === 0;
  const lastResult = isDone ? "OK" : "PROBLEM: Function call failed";
  if (lastResult === mapping.lastResult) return;
  try {
    const found = await mappings(context).find(mapping.name);
    if (found) await mappings(context).save({ ...found, record: { ...found.record, lastResult } });
  } catch (error) {
    context.log.debug({ err: error }, "a mapping's last result was not stored");
  }
}

async function reportAbandoned(context: LambdaContext, mapping: Mapping, abandoned: Abandoned): Promise<void> {
  const { condition, attempts: approximateInvokeCount } = abandoned;
  const arn = mapping.settings.DestinationConfig?.OnFailure?.Destination;
  const report = abandonedReport(mapping.sourceArn, abandoned);
  if (!arn || !report) return;
  const requestContext = {
    requestId: randomUUID(),
    functionArn: mapping.functionArn,
    condition,
    approximateInvokeCount,
  };
  const sender = await readerFor(context, mapping.functionArn);
  await deliver(context, { arn, body: JSON.stringify({ requestContext, ...report }), sender });
}

export function functionConsumer(context: LambdaContext, mapping: Mapping): Consumer {
  const { settings, functionArn, sourceArn } = mapping;
  const filters = settings.FilterCriteria?.Filters ?? [];
  return {
    settings,
    async concurrency() {
      const found = await functions(context).find(addressOf(context.location, { FunctionName: functionArn }).name);
      const limits = [found?.record.reservedConcurrency, settings.ScalingConfig?.MaximumConcurrency];
      return Math.min(MAX_QUEUE_BATCHES, ...limits.map((limit) => limit ?? Infinity));
    },
    wants: ({ filtered }) =>
      filters.length === 0 || filters.some(({ Pattern = "" }) => matchesPatternText(Pattern, filtered)),
    async take(items, window) {
      const result = await invoke(context, mapping, items, window);
      if (sourceKindOf(sourceArn) !== "sqs" && result.kind !== "throttled") await noteResult(context, mapping, result);
      return result;
    },
    abandon: (batch) => reportAbandoned(context, mapping, batch),
  };
}
