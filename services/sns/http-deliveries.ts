// Posts one message to an HTTP subscription, with the retries of its delivery policy and its dead-letter queue.
import { DeliveryFailure, logFailure } from "../../api-gateway/deliveries/failures.js";
import { callEndpoint, isSuccess } from "../../api-gateway/deliveries/http.js";
import { deliver } from "../../api-gateway/deliveries/index.js";
import { awaitsRestore, type JobKind } from "../../api-gateway/jobs/job.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { type Attributes, deadLetterArnOf, isSet, subscriptionAt, topicAt } from "./attributes.js";
import { deliveryPolicyOf } from "./delivery-policy.js";
import { confirmationToken, subscribeUrl, topicOf, unsubscribeUrl } from "./links.js";
import type { Published } from "./notification.js";
import { signatureOf } from "./signatures.js";

const TIMEOUT_MS = 15_000;
const RESTORE_POLL_MS = 5000;

interface Post {
  subscriptionArn: string;
  /** Without a `Message`, it asks for the subscription to be confirmed. */
  message: Published | Pick<Published, "MessageId" | "Timestamp">;
  retries: number;
}

interface Content {
  body: string;
  headers: Record<string, string>;
}

async function confirmationOf(context: RequestContext, post: Post, topic: Attributes): Promise<Content> {
  const TopicArn = topicOf(post.subscriptionArn);
  const fields = {
    Type: "SubscriptionConfirmation",
    MessageId: post.message.MessageId,
    Token: confirmationToken(context, post.subscriptionArn),
    TopicArn,
    Message: `You have chosen to subscribe to the topic ${TopicArn}.\nTo confirm the subscription, visit the SubscribeURL included in this message.`,
    SubscribeURL: subscribeUrl(context, post.subscriptionArn),
    Timestamp: post.message.Timestamp,
  };
  const body = JSON.stringify({ ...fields, ...(await signatureOf(context, fields, topic.SignatureVersion)) });
  return { body, headers: { "x-amz-sns-message-type": fields.Type } };
}

async function notificationOf(
  context: RequestContext,
  { MessageId, Subject, Message, Timestamp, MessageAttributes }: Published,
  { SubscriptionArn = "", TopicArn, RawMessageDelivery }: Attributes,
  topic: Attributes,
): Promise<Content> {
  const fields = { Type: "Notification", MessageId, TopicArn, Subject: Subject ?? undefined, Message, Timestamp };
  const headers = { "x-amz-sns-message-type": fields.Type, "x-amz-sns-subscription-arn": SubscriptionArn };
  if (isSet(RawMessageDelivery)) return { body: Message, headers: { ...headers, "x-amz-sns-rawdelivery": "true" } };
  const body = JSON.stringify({
    ...fields,
    ...(await signatureOf(context, fields, topic.SignatureVersion)),
    UnsubscribeURL: unsubscribeUrl(context, SubscriptionArn),
    ...(Object.keys(MessageAttributes).length > 0 && { MessageAttributes }),
  });
  return { body, headers };
}

async function postTo(context: RequestContext, url: string, { body, headers }: Content): Promise<void> {
  const answer = await callEndpoint(context, { url, method: "POST", headers, body, timeoutMs: TIMEOUT_MS });
  if (isSuccess(answer)) return;
  const isRetryable = answer.status >= 500 || answer.status === 429;
  throw new DeliveryFailure("ErrorFromTarget", `The endpoint returned HTTP status ${answer.status}`, { isRetryable });
}

export const httpDeliveryJob: JobKind<Post> = {
  name: "sns-post",
  service: "sns",
  async run(post, context) {
    const { subscriptionArn, message, retries } = post;
    const subscription = await subscriptionAt(context, subscriptionArn);
    const topic = subscription && (await topicAt(context, topicOf(subscriptionArn)));
    if (!topic) {
      if (awaitsRestore(context)) return { state: post, delayMs: RESTORE_POLL_MS };
      context.log.warn({ destination: subscriptionArn }, "a message was dropped, as its subscription has gone");
      return undefined;
    }
    const { contentType, delays } = deliveryPolicyOf(topic.DeliveryPolicy, subscription.DeliveryPolicy);
    const isNotification = "Message" in message;
    const content = await (isNotification
      ? notificationOf(context, message, subscription, topic)
      : confirmationOf(context, post, topic));
    const headers = {
      ...content.headers,
      "x-amz-sns-message-id": message.MessageId,
      "x-amz-sns-topic-arn": topicOf(subscriptionArn),
      "content-type": contentType,
      "user-agent": "Amazon Simple Notification Service Agent",
    };
    try {
      await postTo(context, subscription.Endpoint ?? "", { ...content, headers });
    } catch (error) {
      if (!(error instanceof DeliveryFailure)) throw error;
      const delay = error.status >= 500 ? delays[retries] : undefined;
      if (delay !== undefined) {
        logFailure(context, subscriptionArn, error, "a delivery failed, and will be repeated");
        return { state: { ...post, retries: retries + 1 }, delayMs: delay * 1000 };
      }
      const arn = isNotification ? deadLetterArnOf(subscription) : undefined;
      logFailure(context, subscriptionArn, error, `a delivery was ${arn ? "dead-lettered" : "dropped"}`);
      const attributes = { ERROR_MESSAGE: { DataType: "String" as const, StringValue: error.message } };
      if (arn)
        await deliver(context, {
          arn,
          body: content.body,
          attributes,
          sender: { service: "sns", sourceArn: subscriptionArn.replace(/:[^:]*$/, "") },
        });
    }
    return undefined;
  },
};
