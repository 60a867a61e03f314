// Delivers the messages that the gateway sends for a service, such as S3's notifications, EventBridge's events and the
// outcomes of asynchronous invocations. A message that cannot be delivered now becomes a job.
import { splitArn } from "../../common/arns.js";
import type { RestoreContext } from "../context.js";
import { type AwsError, isRefusal } from "../errors.js";
import { authorizeSending } from "../iam/senders.js";
import { enqueue, type JobKind, mayYetArrive } from "../jobs/job.js";
import { portOf } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { QUOTA_EXCEEDED } from "../storage/refusal.js";
import { logFailure } from "./failures.js";
import { type Message, send } from "./send.js";

/** One try, which throws if it fails. A function's event is only queued. */
export async function handOver(context: RequestContext, message: Message): Promise<void> {
  const { arn: nameOrArn, body: payload, sender, viaLogs } = message;
  if (splitArn(nameOrArn).service === "lambda")
    return portOf(context, "functions").invokeLater(context, {
      nameOrArn,
      payload,
      senders: sender && [sender],
      viaLogs,
    });
  if (sender) await authorizeSending(context, sender, message.arn);
  await send(context, message);
}

/** Whether the destination has refused the message for good. */
export function isFinal(context: RestoreContext, error: unknown): error is AwsError {
  // A Firehose stream writes to S3, where the message has to wait for room.
  return isRefusal(error) && !mayYetArrive(context, error) && error.code !== QUOTA_EXCEEDED;
}

/** Resolves to why the destination has refused it, if it has. */
async function attempt(context: RequestContext, message: Message): Promise<string | undefined> {
  try {
    await handOver(context, message);
    return undefined;
  } catch (error) {
    if (!isFinal(context, error)) throw error;
    logFailure(context, message.arn, error, "a delivery was refused");
    return error.message;
  }
}

export const delivery: JobKind<Message> = {
  name: "delivery",
  // The stored message does not say which service first tried to send it.
  service: "stackyard",
  run: (message, context) => attempt(context, message).then(() => undefined),
};

/** Delivers now, or else as a job once the backend is back. Resolves to why it was refused, if it was. */
export async function deliver(context: RequestContext, message: Message): Promise<string | undefined> {
  try {
    return await attempt(context, message);
  } catch {
    await enqueue(context, delivery, message);
    return undefined;
  }
}

/** What the destination refuses goes to the dead-letter queue, if there is one. */
export async function deliverOrDeadLetter(
  context: RequestContext,
  message: Message,
  deadLetterArn: string | undefined,
): Promise<void> {
  const refusal = await deliver(context, message);
  if (refusal === undefined || deadLetterArn === undefined) return;
  const attributes = { ERROR_MESSAGE: { DataType: "String" as const, StringValue: refusal } };
  await deliver(context, { arn: deadLetterArn, body: message.body, attributes, sender: message.sender });
}
