// Takes a topic's messages to its functions and its HTTP subscriptions. The backend delivers to the rest.
import type { Subscription } from "@aws-sdk/client-sns";
import type { Interceptor } from "../../api-gateway/backend/interceptors.js";
import { backendKindOf } from "../../api-gateway/backend/kind.js";
import { type BackendAnswer, fieldsOf } from "../../api-gateway/backend/messages.js";
import { deliverOrDeadLetter } from "../../api-gateway/deliveries/index.js";
import { unlessRefused } from "../../api-gateway/errors.js";
import { enqueue } from "../../api-gateway/jobs/job.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { allPages } from "../../common/pages.js";
import { objectsIn, textAt, valueAt } from "../../common/values.js";
import { resultOf } from "./answers.js";
import { type Attributes, deadLetterArnOf, isHttp, snsClient, subscriptionAt, topicAt } from "./attributes.js";
import { httpDeliveryJob } from "./http-deliveries.js";
import { unsubscribeUrl } from "./links.js";
import { membersOf, notificationIn, passesFilter, type Published } from "./notification.js";
import { type Objections, objectionsOfQueues, reportRefused, withoutRefused } from "./queue-permissions.js";
import { signatureOf } from "./signatures.js";

const isOwnMoto = (context: RequestContext): boolean => backendKindOf(context, "sns") === "own moto";

async function listSubscriptions(context: RequestContext, TopicArn: string): Promise<Subscription[]> {
  const sns = await snsClient(context);
  return allPages(async (NextToken) => {
    // The backend says what is wrong with the topic when it gets the message.
    const page = await unlessRefused(sns.listSubscriptionsByTopic({ TopicArn, NextToken }));
    return [page?.Subscriptions, page?.NextToken];
  });
}

/** The attributes of each confirmed subscription that the gateway delivers to, or whose queue objects. */
function described(context: RequestContext, all: Subscription[], objections: Objections): Promise<Attributes[]> {
  const isOurs = ({ Protocol }: Subscription): boolean =>
    Protocol === "lambda" || (isHttp(Protocol) && isOwnMoto(context));
  const found = all
    .filter((one) => isOurs(one) || objections.has(one.SubscriptionArn ?? ""))
    .filter(({ SubscriptionArn }) => SubscriptionArn !== "PendingConfirmation")
    .map(async ({ SubscriptionArn = "", Endpoint = "", Protocol = "", TopicArn = "" }) => {
      return { ...(await subscriptionAt(context, SubscriptionArn)), SubscriptionArn, Endpoint, Protocol, TopicArn };
    });
  return Promise.all(found);
}

/** The messages that the backend accepted: each one's MessageId, and the prefix of its fields. */
function acceptedIn(action: string, fields: URLSearchParams, answer: BackendAnswer): [string, string][] {
  const result = resultOf(action, answer);
  if (action === "Publish") return [[textAt(result, "MessageId") ?? "", ""]];
  return membersOf(fields, "PublishBatchRequestEntries.member", "Id").flatMap((prefix) => {
    const accepted = objectsIn(valueAt(result, "Successful.member")).find(({ Id }) => Id === fields.get(`${prefix}Id`));
    return accepted ? [[textAt(accepted, "MessageId") ?? "", prefix]] : [];
  });
}

async function toFunction(
  context: RequestContext,
  subscription: Attributes,
  message: Published,
  topic: Attributes | undefined,
): Promise<void> {
  const { Endpoint: arn = "", SubscriptionArn = "", TopicArn = "" } = subscription;
  const fields = { Type: "Notification", TopicArn, ...message };
  const { SigningCertURL, ...signature } = topic
    ? await signatureOf(context, fields, topic.SignatureVersion)
    : { SigningCertURL: undefined };
  const links = { SigningCertUrl: SigningCertURL, UnsubscribeUrl: unsubscribeUrl(context, SubscriptionArn) };
  const record = { EventSource: "aws:sns", EventVersion: "1.0", EventSubscriptionArn: SubscriptionArn };
  const body = JSON.stringify({ Records: [{ ...record, Sns: { ...fields, ...signature, ...links } }] });
  const sender = { service: "sns", sourceArn: TopicArn };
  await deliverOrDeadLetter(context, { arn, body, sender }, deadLetterArnOf(subscription));
}

async function notify(
  context: RequestContext,
  topicArn: string,
  subscriptions: Attributes[],
  objections: Objections,
  { fields, accepted }: { fields: URLSearchParams; accepted: [string, string][] },
): Promise<void> {
  // Only our own backend has a key to sign with.
  const isSigned = isOwnMoto(context) && subscriptions.some(({ Protocol }) => Protocol === "lambda");
  const topic = isSigned ? await topicAt(context, topicArn) : undefined;
  const Timestamp = new Date().toISOString();
  for (const subscription of subscriptions) {
    const { Protocol = "", SubscriptionArn: subscriptionArn = "" } = subscription;
    const objection = objections.get(subscriptionArn);
    for (const [MessageId, prefix] of accepted) {
      const message = { MessageId, Timestamp, ...notificationIn(fields, prefix, Protocol) };
      if (!passesFilter(message, subscription)) continue;
      if (objection) await reportRefused(context, subscription, message, objection);
      else if (isHttp(Protocol)) await enqueue(context, httpDeliveryJob, { subscriptionArn, message, retries: 0 });
      else await toFunction(context, subscription, message, topic);
    }
  }
}

export const notifySubscribers: Interceptor = async ({ action = "", context, request }, forward) => {
  const fields = ["Publish", "PublishBatch"].includes(action) ? fieldsOf(request) : undefined;
  const topicArn = fields?.get("TopicArn") ?? fields?.get("TargetArn");
  if (!fields || !topicArn || topicArn.includes("/")) return forward();
  const all = await listSubscriptions(context, topicArn);
  // No other backend can be told to leave a queue out.
  const objections = await objectionsOfQueues(context, topicArn, isOwnMoto(context) ? all : []);
  const answer = await forward(withoutRefused(request, objections));
  if (answer.status !== 200) return answer;
  const published = { fields, accepted: acceptedIn(action, fields, answer) };
  await notify(context, topicArn, await described(context, all, objections), objections, published);
  return answer;
};
