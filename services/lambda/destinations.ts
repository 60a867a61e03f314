// Where the outcome of an asynchronous invocation goes: its destination, and for a failure the dead-letter queue.
import type { LocationContext } from "../../api-gateway/context.js";
import { deliver } from "../../api-gateway/deliveries/index.js";
import type { Message } from "../../api-gateway/deliveries/send.js";
import { parsedIfJson } from "../../common/json.js";
import { asFunction } from "./access.js";
import type { LambdaContext } from "./context.js";
import { type Addressed, functionArn } from "./functions.js";
import { noteInLog } from "./logs.js";
import type { QueuedEvent } from "./queued-event.js";
import { type EventConfig, LATEST } from "./record.js";

export interface Outcome {
  condition: "Success" | "RetriesExhausted" | "EventAgeExceeded" | "NotInvokable";
  /** The function's result or error as JSON text, or why it did not run. */
  detail: string;
  /** Whether `detail` is from the function. */
  ran: boolean;
}

export function eventConfigOf({ record, qualifier = LATEST }: Addressed): EventConfig["settings"] {
  return record.eventConfigs.find((config) => config.qualifier === qualifier)?.settings ?? {};
}

export function errorIn({ detail, ran }: Outcome): string {
  const { errorMessage } = (ran ? JSON.parse(detail) : {}) as { errorMessage?: unknown };
  return typeof errorMessage === "string" ? errorMessage : detail;
}

function toDestination(
  context: LocationContext,
  target: Addressed,
  event: QueuedEvent,
  outcome: Outcome,
): Omit<Message, "arn"> {
  const { condition, detail, ran } = outcome;
  const failed = condition !== "Success";
  const qualified = functionArn(context.location, target.name, target.qualifier ?? LATEST);
  const responseContext = {
    statusCode: 200,
    executedVersion: target.version.version,
    ...(failed && { functionError: "Unhandled" }),
  };
  const record = {
    version: "1.0",
    timestamp: new Date().toISOString(),
    requestContext: {
      requestId: event.requestId,
      functionArn: qualified,
      condition,
      approximateInvokeCount: event.attempts,
    },
    requestPayload: JSON.parse(event.payload || "{}") as unknown,
    // A Python handler that returns bytes may answer with any text.
    ...(ran && { responseContext, responsePayload: parsedIfJson(detail) }),
  };
  const DetailType = `Lambda Function Invocation Result - ${failed ? "Failure" : "Success"}`;
  return { body: JSON.stringify(record), event: { Source: "lambda", DetailType, Resources: [qualified] } };
}

function toDeadLetters({ payload, requestId }: QueuedEvent, outcome: Outcome): Omit<Message, "arn"> {
  const attributes: Message["attributes"] = {
    RequestID: { DataType: "String", StringValue: requestId },
    ErrorCode: { DataType: "Number", StringValue: outcome.ran ? "200" : "429" },
    ErrorMessage: { DataType: "String", StringValue: errorIn(outcome).slice(0, 1024) || "Unknown" },
  };
  return { body: payload || "{}", attributes };
}

export async function reportOutcome(
  context: LambdaContext,
  target: Addressed,
  event: QueuedEvent,
  outcome: Outcome,
): Promise<void> {
  const failed = outcome.condition !== "Success";
  const destination = eventConfigOf(target).DestinationConfig?.[failed ? "OnFailure" : "OnSuccess"]?.Destination;
  const deadLetters = failed && target.version.settings.DeadLetterConfig?.TargetArn;
  const messages = [
    ...(destination ? [{ arn: destination, ...toDestination(context, target, event, outcome) }] : []),
    ...(deadLetters ? [{ arn: deadLetters, ...toDeadLetters(event, outcome) }] : []),
  ];
  for (const one of messages) {
    const refusal = await deliver(context, { ...one, sender: asFunction(context, target.name, target.version) });
    if (refusal === undefined) continue;
    await noteInLog(
      context,
      target.name,
      `The outcome of the event ${event.requestId} did not reach ${one.arn}: ${refusal}`,
    );
  }
}
