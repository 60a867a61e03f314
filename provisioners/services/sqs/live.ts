import type { SQS } from "@aws-sdk/client-sqs";
import { declare, type DeclaredType } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { sharedPolicy } from "../../backend/shared-policy.js";
import { attributeMap } from "../../backend/values.js";
import { every } from "../../live/listing.js";

const sqs = service("sqs", () => import("@aws-sdk/client-sqs"), "SQS");

const DEFAULTS = {
  ContentBasedDeduplication: false,
  DelaySeconds: 0,
  KmsDataKeyReusePeriodSeconds: 300,
  KmsMasterKeyId: "",
  // As on AWS, although a new queue has 1 MiB.
  MaximumMessageSize: 262_144,
  MessageRetentionPeriod: 345_600,
  ReceiveMessageWaitTimeSeconds: 0,
  RedriveAllowPolicy: "",
  RedrivePolicy: "",
  VisibilityTimeout: 30,
};
/** AWS leaves these as they are when the template drops them. */
const KEPT = ["DeduplicationScope", "FifoThroughputLimit", "SqsManagedSseEnabled"];
const SETTINGS = [...Object.keys(DEFAULTS), ...KEPT];

/** Without `MaxResults`, SQS stops at 1,000 and gives no token. */
const queueUrls = (api: SQS): Promise<string[]> => every(api, "listQueues", "QueueUrls", { MaxResults: 1000 });

const Queue = declare(sqs, {
  read: async ({ api, id }) => (await api.getQueueAttributes({ QueueUrl: id, AttributeNames: ["All"] })).Attributes,
  find: async ({ api, resource }) => [(await api.getQueueUrl({ QueueName: resource.name })).QueueUrl],
  list: queueUrls,
  redundant: ({ KmsMasterKeyId }) => (KmsMasterKeyId ? ["SqsManagedSseEnabled"] : ["KmsDataKeyReusePeriodSeconds"]),
  async create({ api, resource, properties }) {
    // SQS refuses FifoQueue=false.
    const Attributes = {
      ...attributeMap(properties, SETTINGS),
      ...(properties.FifoQueue === true && { FifoQueue: "true" }),
    };
    return (await api.createQueue({ QueueName: resource.name, Attributes })).QueueUrl;
  },
  async update({ api, id, properties, current: { Policy }, changed }) {
    const changes = attributeMap(
      properties,
      SETTINGS.filter((name) => changed(name)),
    );
    if (Object.keys(changes).length === 0) return;
    // moto clears the policy unless the request has it.
    await api.setQueueAttributes({ QueueUrl: id, Attributes: { ...(Policy && { Policy }), ...changes } });
  },
  delete: ({ api, id }) => api.deleteQueue({ QueueUrl: id }),
  tags: {
    add: ({ api, id }, Tags) => api.tagQueue({ QueueUrl: id, Tags }),
    remove: ({ api, id }, TagKeys) => api.untagQueue({ QueueUrl: id, TagKeys }),
    list: async ({ api, id }) => (await api.listQueueTags({ QueueUrl: id })).Tags ?? {},
  },
  defaults: DEFAULTS,
  keptWhenDropped: KEPT,
  applies: SETTINGS,
  appliesOnCreate: ["FifoQueue"],
});

const policyOn = (property: string, list?: typeof queueUrls): DeclaredType =>
  sharedPolicy(
    sqs,
    property,
    ({ api }, QueueUrl, Policy = "") => api.setQueueAttributes({ QueueUrl, Attributes: { Policy } }),
    async ({ api }, QueueUrl) =>
      (await api.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes?.Policy,
    list && { list, sharedAs: "Queues" },
  );

export const sqsTypes = { Queue, QueueInlinePolicy: policyOn("Queue", queueUrls), QueuePolicy: policyOn("Queues") };
