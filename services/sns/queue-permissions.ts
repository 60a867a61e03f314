// The backend delivers a topic's messages to its queues, and asks no policy. So the gateway tells it which to leave out.
import type { Subscription } from "@aws-sdk/client-sns";
import type { BackendRequest } from "../../api-gateway/backend/messages.js";
import { deliver } from "../../api-gateway/deliveries/index.js";
import { type Objection, objectionsTo, record } from "../../api-gateway/iam/authorize.js";
import { needsToSend } from "../../api-gateway/iam/senders.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { type Attributes, deadLetterArnOf, isSet } from "./attributes.js";
import type { Published } from "./notification.js";

/** See backend/patches/sns.py. */
const REFUSED_HEADER = "x-gateway-refused";

/** By the subscription's ARN. */
export type Objections = Map<string, Objection>;

export async function objectionsOfQueues(
  context: RequestContext,
  sourceArn: string,
  subscriptions: Subscription[],
): Promise<Objections> {
  const found = subscriptions
    .filter(({ Protocol }) => Protocol === "sqs")
    .map(async ({ SubscriptionArn = "", Endpoint = "" }) => {
      const objections = await objectionsTo(
        context,
        { kind: "service", service: "sns", sourceArn },
        needsToSend(Endpoint),
      );
      return objections.map((objection) => [SubscriptionArn, objection] as const);
    });
  return new Map((await Promise.all(found)).flat());
}

export function withoutRefused(request: BackendRequest, objections: Objections): BackendRequest {
  const ids = [...objections].filter(([, { denial }]) => denial.isEnforced).map(([arn]) => arn.replace(/.*:/, ""));
  return ids.length > 0 ? { ...request, ownHeaders: { ...request.ownHeaders, [REFUSED_HEADER]: ids.join() } } : request;
}

/** For a message that the subscription's filter has let through. */
export async function reportRefused(
  context: RequestContext,
  subscription: Attributes,
  message: Published,
  objection: Objection,
): Promise<void> {
  record(context, [objection]);
  const [arn, { TopicArn = "", RawMessageDelivery }] = [deadLetterArnOf(subscription), subscription];
  if (!objection.denial.isEnforced || arn === undefined) return;
  const body = isSet(RawMessageDelivery)
    ? message.Message
    : JSON.stringify({ Type: "Notification", TopicArn, ...message });
  const attributes = { ERROR_MESSAGE: { DataType: "String" as const, StringValue: objection.denial.message } };
  await deliver(context, { arn, body, attributes, sender: { service: "sns", sourceArn: TopicArn } });
}
