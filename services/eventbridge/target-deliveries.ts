// Delivers to one target of a rule or a schedule, with its retry policy and its dead-letter queue.
import type { RetryPolicy } from "@aws-sdk/client-eventbridge";
import { DeliveryFailure, logFailure } from "../../api-gateway/deliveries/failures.js";
import { deliver, handOver, isFinal } from "../../api-gateway/deliveries/index.js";
import type { Message } from "../../api-gateway/deliveries/send.js";
import type { AwsError } from "../../api-gateway/errors.js";
import { enqueue, type JobKind, type Rescheduled } from "../../api-gateway/jobs/job.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { mapValues } from "../../common/records.js";
import { DELIVERABLE, isApiDestination, isDeliverable, universalTargetOf } from "../../crds/event-targets.js";
import { nextTry } from "./retries.js";
import { callUniversalTarget } from "./universal-targets.js";

export interface TargetDelivery {
  service: "events" | "scheduler";
  message: Message;
  /** For a universal target. */
  roleArn?: string;
  retryPolicy?: RetryPolicy;
  deadLetterArn?: string;
  /** The attributes that tell a dead letter's reader where it comes from. */
  origin: Record<string, string>;
}

interface Pending extends TargetDelivery {
  since: number;
  retries: number;
}

/** A rule's dead letters have EventBridge's own codes. */
const ERROR_CODES: [RegExp, string][] = [
  [/^ThirdAccountHop$/, "THIRD_ACCOUNT_HOP_DETECTED"],
  [/^ThirdRegionHop$/, "THIRD_REGION_HOP_DETECTED"],
  [/^(ConnectionFailure|HostNotAllowed)$/, "CONNECTION_FAILURE"],
  [/^Timeout$/, "TIMEOUT"],
  [/AccessDenied|Authorization/, "NO_PERMISSIONS"],
  [/NotFound|NonExistent|DoesNotExist/, "NO_RESOURCE"],
  [/Invalid|Validation/, "INVALID_PARAMETER"],
];

export async function giveUp(
  context: RequestContext,
  { service, message, deadLetterArn, origin }: TargetDelivery,
  error: AwsError,
  more: Record<string, string> = {},
): Promise<void> {
  logFailure(context, message.arn, error, `a delivery was ${deadLetterArn ? "dead-lettered" : "dropped"}`);
  if (!deadLetterArn) return;
  const ruleCode = ERROR_CODES.find(([pattern]) => pattern.test(error.code))?.[1] ?? "ERROR_FROM_TARGET";
  const why = { ERROR_CODE: service === "events" ? ruleCode : error.code, ERROR_MESSAGE: error.message || error.code };
  const attributes = mapValues({ ...origin, TARGET_ARN: message.arn, ...why, ...more }, (StringValue) => ({
    DataType: "String" as const,
    StringValue,
  }));
  // A rule's dead-letter queue must admit EventBridge itself, whatever role its target has.
  const sender = service === "events" && message.sender ? { ...message.sender, roleArn: undefined } : message.sender;
  await deliver(context, { arn: deadLetterArn, body: message.body, attributes, sender });
}

async function reach(context: RequestContext, { service, message, roleArn }: TargetDelivery): Promise<void> {
  const universal = service === "scheduler" && universalTargetOf(message.arn);
  if (universal) await callUniversalTarget(context, universal, roleArn, message.body);
  else if (isDeliverable(message.arn)) await handOver(context, message);
  else throw new DeliveryFailure("UnsupportedOperation", `Stackyard: ${DELIVERABLE}`);
}

function numbered(pending: Pending): TargetDelivery {
  const { service, message, retries } = pending;
  if (service === "events") return pending;
  const body = message.body.replaceAll("<aws.scheduler.attempt-number>", String(retries + 1));
  return { ...pending, message: { ...message, body } };
}

/** Throws during an outage of Stackyard's own. */
async function attempt(pending: Pending, given: RequestContext): Promise<Rescheduled<Pending> | undefined> {
  const context = { ...given, action: { service: pending.service } };
  const delivery = numbered(pending);
  try {
    await reach(context, delivery);
  } catch (error) {
    if (isFinal(context, error)) {
      await giveUp(context, delivery, error);
      return undefined;
    }
    if (!(error instanceof DeliveryFailure)) throw error;
    const { retryPolicy = {}, retries, since } = pending;
    const tries = { retries, ageMs: Date.now() - since, retryAfterMs: error.retryAfterMs, jitter: Math.random() };
    const next = nextTry(retryPolicy, tries);
    if ("delayMs" in next) {
      logFailure(context, delivery.message.arn, error, "a delivery failed, and will be repeated");
      return { state: { ...pending, retries: retries + 1 }, delayMs: next.delayMs };
    }
    const more = { EXHAUSTED_RETRY_CONDITION: next.exhausted, RETRY_ATTEMPTS: String(retries) };
    await giveUp(context, delivery, error, more);
  }
  return undefined;
}

export const targetDeliveryJob: JobKind<Pending> = { name: "target-delivery", service: "events", run: attempt };

export async function deliverToTarget(context: RequestContext, delivery: TargetDelivery): Promise<void> {
  const pending = { ...delivery, since: Date.now(), retries: 0 };
  const { arn } = delivery.message;
  const later = { state: pending, delayMs: 0 };
  // PutEvents and a schedule's next run must not wait for a slow endpoint.
  const isSlow = isApiDestination(arn) || universalTargetOf(arn) !== undefined;
  const next = isSlow ? later : await attempt(pending, context).catch(() => later);
  if (next) await enqueue(context, targetDeliveryJob, next.state, { delayMs: next.delayMs });
}
