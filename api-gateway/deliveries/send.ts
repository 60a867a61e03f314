// Hands a message to the resource that an ARN names.
import { randomUUID } from "node:crypto";
import type { HttpParameters } from "@aws-sdk/client-eventbridge";
import { splitArn } from "../../common/arns.js";
import { mapValues } from "../../common/records.js";
import { isRegion, locate } from "../../common/regions.js";
import { backendFor } from "../../crds/backends.js";
import { isApiDestination, isEventBus } from "../../crds/event-targets.js";
import { backendClient } from "../backend/own-calls.js";
import { AwsError, unsupported } from "../errors.js";
import type { Sender } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { roleClient } from "../role-clients.js";
import { invokeApiDestination } from "./api-destinations/index.js";
import { DeliveryFailure } from "./failures.js";

export interface Message {
  arn: string;
  body: string;
  /** For a topic. */
  subject?: string;
  /** For a queue or a topic. */
  attributes?: Record<string, { DataType: "String" | "Number"; StringValue: string }>;
  /** A FIFO queue's message group, or a stream's partition key. */
  group?: string;
  /** Who must be allowed to send it. Absent for a service's own events to the default bus. */
  sender?: Sender;
  /** For a function that a subscription filter invokes. See `LogLines`. */
  viaLogs?: string[];
  /** For a stream, whose record is then the bytes that the body encodes. */
  encoding?: "base64";
  /** For an event bus, where the body is the event's detail. */
  event?: { Source: string; DetailType: string; Resources: string[] };
  /** For an API destination, with any JSON paths already resolved. */
  http?: HttpParameters;
}

async function toQueue(context: RequestContext, { arn, body, attributes, group }: Message): Promise<void> {
  const sqs = backendClient(context, "sqs", (await import("@aws-sdk/client-sqs")).SQS);
  const { accountId: QueueOwnerAWSAccountId, resource: QueueName } = splitArn(arn);
  const { QueueUrl } = await sqs.getQueueUrl({ QueueName, QueueOwnerAWSAccountId });
  await sqs.sendMessage({ QueueUrl, MessageBody: body, MessageAttributes: attributes, MessageGroupId: group });
}

/** Replaces half of a surrogate pair, as shortening a text can leave. The SDK's Query encoder would throw on it. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

async function toTopic(context: RequestContext, { arn, body, subject, attributes = {} }: Message): Promise<void> {
  const sns = backendClient(context, "sns", (await import("@aws-sdk/client-sns")).SNS);
  const MessageAttributes = mapValues(attributes, (one) => ({ ...one, StringValue: wellFormed(one.StringValue) }));
  await sns.publish({ TopicArn: arn, Message: wellFormed(body), Subject: subject, MessageAttributes });
}

async function toBus(context: RequestContext, { arn, body, event }: Message): Promise<void> {
  const events = backendClient(context, "events", (await import("@aws-sdk/client-eventbridge")).EventBridge);
  const { Entries = [] } = await events.putEvents({ Entries: [{ ...event, Detail: body, EventBusName: arn }] });
  const { ErrorCode, ErrorMessage = "" } = Entries[0] ?? {};
  if (ErrorCode) throw new DeliveryFailure(ErrorCode, ErrorMessage);
}

async function toEventBridge(context: RequestContext, message: Message): Promise<void> {
  if (isApiDestination(message.arn)) await invokeApiDestination(context, message);
  else await toBus(context, message);
}

async function toStateMachine(context: RequestContext, { arn, body }: Message): Promise<void> {
  const { SFN } = await import("@aws-sdk/client-sfn");
  const states = roleClient(context, { roleArn: undefined, sessionName: context.action.service }, SFN);
  await states.startExecution({ stateMachineArn: arn, input: body });
}

async function toStream(
  context: RequestContext,
  { arn, body, encoding, group = randomUUID() }: Message,
): Promise<void> {
  const kinesis = backendClient(context, "kinesis", (await import("@aws-sdk/client-kinesis")).Kinesis);
  await kinesis.putRecord({ StreamName: arn.split("/")[1], Data: Buffer.from(body, encoding), PartitionKey: group });
}

async function toFirehose(context: RequestContext, { arn, body, encoding }: Message): Promise<void> {
  const firehose = backendClient(context, "firehose", (await import("@aws-sdk/client-firehose")).Firehose);
  await firehose.putRecord({ DeliveryStreamName: arn.split("/")[1], Record: { Data: Buffer.from(body, encoding) } });
}

async function toLogGroup(context: RequestContext, { arn, body }: Message): Promise<void> {
  const logs = backendClient(context, "logs", (await import("@aws-sdk/client-cloudwatch-logs")).CloudWatchLogs);
  const stream = { logGroupName: arn.split(":")[6], logStreamName: randomUUID() };
  await logs.createLogStream(stream);
  await logs.putLogEvents({ ...stream, logEvents: [{ timestamp: Date.now(), message: body }] });
}

const SENDERS = new Map([
  ["sqs", toQueue],
  ["sns", toTopic],
  ["events", toEventBridge],
  ["firehose", toFirehose],
  ["kinesis", toStream],
  ["logs", toLogGroup],
  ["states", toStateMachine],
]);

export async function send(context: RequestContext, message: Message): Promise<void> {
  const { service, region, accountId } = splitArn(message.arn);
  const sender = SENDERS.get(service);
  if (!sender || !isRegion(region)) throw unsupported(`deliveries to ${message.arn}`);
  if (service !== "states" && !backendFor(context.backends, service))
    throw unsupported(`the service ${service} without a backend`);
  // PutEvents asks the policy of another account's bus.
  if (accountId !== context.location.accountId && !isEventBus(message.arn))
    throw new AwsError("AccessDenied", "Stackyard does not deliver to another account.", 403);
  await sender({ ...context, location: locate(context.location.accountId, region), isDelivery: true }, message);
}
