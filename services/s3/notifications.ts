// Tells a bucket's functions, queues, topics and EventBridge what has happened to an object.
import type { Event, NotificationConfiguration, NotificationConfigurationFilter } from "@aws-sdk/client-s3";
import { deliver } from "../../api-gateway/deliveries/index.js";
import type { Message } from "../../api-gateway/deliveries/send.js";
import { AwsError, isRefusal, PermissionError, unlessRefused } from "../../api-gateway/errors.js";
import { authorizeSending } from "../../api-gateway/iam/senders.js";
import { portOf, type Sender } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { backendFor } from "../../crds/backends.js";
import { type Bucket, bucketArn, documentOf } from "./buckets.js";
import type { S3Context } from "./context.js";

/** Replication has no request. */
type Cause = RequestContext & Partial<Pick<S3Context, "request">>;

const SUBJECT = "Amazon S3 Notification";

/** By the event's name, what EventBridge calls it and the operation behind it. */
const KINDS = {
  "ObjectCreated:Put": ["Object Created", "PutObject"],
  "ObjectCreated:Copy": ["Object Created", "CopyObject"],
  "ObjectCreated:CompleteMultipartUpload": ["Object Created", "CompleteMultipartUpload"],
  "ObjectRemoved:Delete": ["Object Deleted", "DeleteObject", "Permanently Deleted"],
  "ObjectRemoved:DeleteMarkerCreated": ["Object Deleted", "DeleteObject", "Delete Marker Created"],
  "ObjectTagging:Put": ["Object Tags Added"],
  "ObjectTagging:Delete": ["Object Tags Deleted"],
  "ObjectAcl:Put": ["Object ACL Updated"],
} satisfies Record<string, string[]>;

export type EventName = keyof typeof KINDS;

interface Affected {
  key: string;
  size?: number;
  etag?: string;
  versionId?: string;
}

interface Subscriber {
  arn: string;
  Id?: string;
  Events?: Event[];
  Filter?: NotificationConfigurationFilter;
}

interface Occurrence extends Affected {
  name: EventName;
  sequencer: string;
}

function configurationOf(bucket: Bucket): NotificationConfiguration {
  return documentOf(bucket, "notification") ?? {};
}

function senderFor(context: RequestContext, { metadata }: Bucket): Sender {
  return { service: "s3", sourceArn: bucketArn(context, metadata.name) };
}

function subscribersIn(configuration: NotificationConfiguration): Subscriber[] {
  const { LambdaFunctionConfigurations = [], QueueConfigurations = [], TopicConfigurations = [] } = configuration;
  return [
    ...LambdaFunctionConfigurations.map((one) => ({ ...one, arn: one.LambdaFunctionArn ?? "" })),
    ...QueueConfigurations.map((one) => ({ ...one, arn: one.QueueArn ?? "" })),
    ...TopicConfigurations.map((one) => ({ ...one, arn: one.TopicArn ?? "" })),
  ];
}

const subscribersOf = (bucket: Bucket): Subscriber[] => subscribersIn(configurationOf(bucket));

/** S3's events carry keys form-encoded (a space is `+`), and filters may be written that way too. */
function encoded(key: string): string {
  return new URLSearchParams({ key }).toString().slice("key=".length).replaceAll("%2F", "/");
}

function wants({ Events = [], Filter }: Subscriber, { name, key }: Occurrence): boolean {
  const names = [`s3:${name}`, `s3:${name.replace(/:.*/, ":*")}`];
  const fits = (text: string): boolean =>
    (Filter?.Key?.FilterRules ?? []).every(({ Name, Value = "" }) =>
      Name?.toLowerCase() === "prefix" ? text.startsWith(Value) : text.endsWith(Value),
    );
  return Events.some((event) => names.includes(event)) && (fits(key) || fits(encoded(key)));
}

function toSubscriber(context: Cause, bucket: Bucket, { arn, Id }: Subscriber, occurrence: Occurrence): Message {
  const { name, key, size, etag, versionId, sequencer } = occurrence;
  const owner = { principalId: context.location.accountId };
  const record = {
    eventVersion: "2.1",
    eventSource: "aws:s3",
    awsRegion: bucket.spec.region,
    eventTime: new Date().toISOString(),
    eventName: name,
    userIdentity: owner,
    requestParameters: { sourceIPAddress: context.request?.message.socket.remoteAddress },
    responseElements: { "x-amz-request-id": context.requestId, "x-amz-id-2": context.requestId },
    s3: {
      s3SchemaVersion: "1.0",
      configurationId: Id,
      bucket: { name: bucket.metadata.name, ownerIdentity: owner, arn: bucketArn(context, bucket.metadata.name) },
      object: { key: encoded(key), size, eTag: etag, versionId, sequencer },
    },
  };
  return { arn, subject: SUBJECT, body: JSON.stringify({ Records: [record] }), sender: senderFor(context, bucket) };
}

function toEventBridge(
  context: Cause,
  bucket: Bucket,
  { name, key, size, etag, versionId, sequencer }: Occurrence,
): Message {
  const { partition, accountId } = context.location;
  const [DetailType = "", reason, deletionType] = KINDS[name];
  const detail = {
    version: "0",
    bucket: { name: bucket.metadata.name },
    object: { key, size, etag, "version-id": versionId, sequencer },
    "request-id": context.requestId,
    requester: accountId,
    "source-ip-address": context.request?.message.socket.remoteAddress,
    reason,
    "deletion-type": deletionType,
  };
  return {
    arn: `arn:${partition}:events:${bucket.spec.region}:${accountId}:event-bus/default`,
    body: JSON.stringify(detail),
    event: { Source: "aws.s3", DetailType, Resources: [bucketArn(context, bucket.metadata.name)] },
  };
}

async function checkDestination(context: RequestContext, sender: Sender, arn: string): Promise<void> {
  const { service, accountId } = splitArn(arn);
  // Nothing is delivered to these, so there is no policy to ask.
  if (accountId !== context.location.accountId || (service !== "lambda" && !backendFor(context.backends, service)))
    return;
  if (service === "lambda") return portOf(context, "functions").checkSender(context, arn, sender);
  if (!(await unlessRefused(Promise.resolve(context.iam.rulesOf(service).guardOf?.(context, arn)))))
    throw new AwsError("NotFound", `${arn} does not exist.`);
  await authorizeSending(context, sender, arn);
}

/** As S3 does, refuses a configuration with a destination that is missing, or that does not admit the bucket. */
export async function checkDestinations(
  context: RequestContext,
  bucket: Bucket,
  configuration: NotificationConfiguration,
): Promise<void> {
  const inItsRegion = { ...context, location: { ...context.location, region: bucket.spec.region } };
  for (const arn of new Set(subscribersIn(configuration).map((one) => one.arn)))
    await checkDestination(inItsRegion, senderFor(context, bucket), arn).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      const message = `Unable to validate the following destination configurations. Stackyard: ${error.message}`;
      throw new (error instanceof PermissionError ? PermissionError : AwsError)("InvalidArgument", message);
    });
}

/** As S3 does, tries out the queues and topics that a new configuration has added. */
export async function sendTestEvents(context: RequestContext, before: Bucket, after: Bucket): Promise<void> {
  const known = subscribersOf(before).map(({ arn }) => arn);
  const added = new Set(
    subscribersOf(after).flatMap(({ arn }) => (known.includes(arn) || arn.includes(":lambda:") ? [] : arn)),
  );
  const { requestId: RequestId } = context;
  const event = { Service: "Amazon S3", Event: "s3:TestEvent", Time: new Date(), Bucket: after.metadata.name };
  const body = JSON.stringify({ ...event, RequestId, HostId: RequestId });
  await Promise.all([...added].map((arn) => deliver(context, { arn, subject: SUBJECT, body })));
}

/** Resolves once each notification is delivered or stored, so none is lost for a request that was answered. */
export async function notify(context: Cause, bucket: Bucket, name: EventName, affected: Affected): Promise<void> {
  const sequencer = Math.round((performance.timeOrigin + performance.now()) * 1000)
    .toString(16)
    .toUpperCase()
    .padStart(18, "0");
  const occurrence = { ...affected, etag: affected.etag?.replaceAll('"', ""), name, sequencer };
  const messages = subscribersOf(bucket)
    .filter((subscriber) => wants(subscriber, occurrence))
    .map((subscriber) => toSubscriber(context, bucket, subscriber, occurrence));
  if (configurationOf(bucket).EventBridgeConfiguration) messages.push(toEventBridge(context, bucket, occurrence));
  // A bucket can be called through any region, but its notification targets are in its own.
  const inItsRegion = { ...context, location: { ...context.location, region: bucket.spec.region } };
  await Promise.all(messages.map((message) => deliver(inItsRegion, message)));
}
