import type { SNS, Subscription as Listed } from "@aws-sdk/client-sns";
import type { JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt } from "../../../common/values.js";
import { backendFor, NO_BACKENDS } from "../../../crds/backends.js";
import { outboundProblem } from "../../../crds/outbound-hosts.js";
import { changedExcept } from "../../backend/changes.js";
import type { ApiContext } from "../../backend/context.js";
import { declare, type DeclaredType } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { sharedPolicy } from "../../backend/shared-policy.js";
import { attributeMap, reconcile, textOrJson } from "../../backend/values.js";
import type { Connection } from "../../live/connection.js";
import type { Discovered } from "../../live/discovery.js";
import { handlerError } from "../../live/errors.js";
import { every, valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";
import { readBack } from "../../live/read-back.js";
import { toTagList } from "../../live/tag-lists.js";
import { loggingChanges, loggingIn } from "./delivery-logging.js";

export const sns = service("sns", () => import("@aws-sdk/client-sns"), "SNS");

const TOPIC_DEFAULTS = {
  ArchivePolicy: "{}",
  ContentBasedDeduplication: false,
  DisplayName: "",
  FifoThroughputScope: "Topic",
  KmsMasterKeyId: "",
  MaximumMessageSize: 262_144,
  SignatureVersion: "1",
  TracingConfig: "PassThrough",
};
const SUBSCRIPTION_DEFAULTS = {
  DeliveryPolicy: "",
  // `FilterPolicyScope` must be set first, since `FilterPolicy` is checked against it.
  FilterPolicyScope: "MessageAttributes",
  FilterPolicy: "{}",
  RawMessageDelivery: false,
  RedrivePolicy: "",
  ReplayPolicy: "{}",
  SubscriptionRoleArn: "",
};
/** The id of the policy that a topic has by default. */
const DEFAULT_POLICY_ID = "__default_policy_ID";
const DEFAULT_ACTIONS = [
  ...["GetTopicAttributes", "SetTopicAttributes", "AddPermission", "RemovePermission"],
  ...["DeleteTopic", "Subscribe", "ListSubscriptionsByTopic", "Publish"],
];

function subscriptionsOf(api: SNS, TopicArn: string | undefined): Promise<Listed[]> {
  return allPages(async (NextToken) => {
    const page = await api.listSubscriptionsByTopic({ TopicArn, NextToken });
    return [page.Subscriptions, page.NextToken];
  });
}

const topicArns = (api: SNS): Promise<string[]> => valuesOf(api, "listTopics", "Topics", "TopicArn");

const addressOf = ({ Protocol, Endpoint }: Listed | JsonObject): string => JSON.stringify([Protocol, Endpoint]);

/** Any backend but our own posts by itself, to every host. */
function unreachedNotes(connection: Connection, subscriptions: JsonObject[]): string[] {
  if (!backendFor(connection.backends ?? NO_BACKENDS, "sns")?.isOwn) return [];
  const problems = subscriptions
    .filter(({ Protocol }) => Protocol === "http" || Protocol === "https")
    .flatMap((one) => outboundProblem(connection, textAt(one, "Endpoint") ?? "") ?? []);
  return [...new Set(problems)].map((problem) => `An endpoint gets no message. ${problem}`);
}

const joined = (notes: (string | undefined)[]): string | undefined => notes.filter(Boolean).join(" ") || undefined;

const Topic = declare(sns, {
  read: async ({ api, id }) => (await api.getTopicAttributes({ TopicArn: id })).Attributes,
  list: topicArns,
  reads: {
    DataProtectionPolicy: async ({ api, id }) =>
      (await api.getDataProtectionPolicy({ ResourceArn: id })).DataProtectionPolicy,
    DeliveryStatusLogging: ({ current }) => loggingIn(current),
  },
  async actual({ api, id, properties, target }) {
    const written = objectsIn(properties.Subscription).map(addressOf);
    // Those that an AWS::SNS::Subscription has made are not the topic's.
    const own = (await subscriptionsOf(api, id)).filter(
      (one) => written.includes(addressOf(one)) || !target.records?.hasId(one.SubscriptionArn ?? ""),
    );
    return readBack(target, { Subscription: own });
  },
  create({ api, resource, properties }) {
    const fifo = properties.FifoTopic === true && { FifoTopic: "true" };
    return api.createTopic({ Name: resource.name, Attributes: { ...fifo } });
  },
  async configure({ api, send, ifSupported, id: TopicArn, properties, previous, changed }) {
    const names = Object.keys(TOPIC_DEFAULTS).filter((name) => changed(name));
    const attributes = { ...attributeMap(properties, names), ...loggingChanges(previous, properties) };
    for (const [AttributeName, AttributeValue] of Object.entries(attributes)) {
      await api.setTopicAttributes({ TopicArn, AttributeName, AttributeValue });
    }
    if (changed("DataProtectionPolicy")) {
      const DataProtectionPolicy = textOrJson(properties.DataProtectionPolicy) ?? "";
      const request = api.putDataProtectionPolicy({ ResourceArn: TopicArn, DataProtectionPolicy });
      await ifSupported("DataProtectionPolicy", request);
    }
    if (!changed("Subscription")) return;
    const listed = await subscriptionsOf(api, TopicArn);
    const matching = (one: JsonObject): Listed[] => listed.filter((other) => addressOf(other) === addressOf(one));
    await reconcile(
      { previous: objectsIn(previous.Subscription), wanted: objectsIn(properties.Subscription) },
      {
        keyOf: addressOf,
        add: (from) => send("subscribe", { TopicArn }, { from }),
        remove: (one) => Promise.all(matching(one).map(({ SubscriptionArn }) => api.unsubscribe({ SubscriptionArn }))),
      },
    );
  },
  delete: ({ api, id }) => api.deleteTopic({ TopicArn: id }),
  tags: {
    add: ({ api, id }, tags) => api.tagResource({ ResourceArn: id, Tags: toTagList(tags) }),
    remove: ({ api, id }, TagKeys) => api.untagResource({ ResourceArn: id, TagKeys }),
    list: async ({ api, id }) => (await api.listTagsForResource({ ResourceArn: id })).Tags ?? [],
  },
  defaults: TOPIC_DEFAULTS,
  applies: [...Object.keys(TOPIC_DEFAULTS), "DataProtectionPolicy", "DeliveryStatusLogging", "Subscription"],
  appliesOnCreate: ["FifoTopic"],
  note: ({ connection, properties }) =>
    joined([
      ...unreachedNotes(connection, objectsIn(properties.Subscription)),
      noEffectNote(properties, [
        "ArchivePolicy",
        "DataProtectionPolicy",
        "DeliveryStatusLogging",
        "MaximumMessageSize",
      ]),
    ]),
  limits: "Its archive, data protection, logging and size settings are stored, and have no effect.",
});

/** A subscription is in its topic's region. Before it has an ARN, only `Region` can name another than the stack's. */
function regionalApi({ connection, target, text }: ApiContext<SNS>, arn?: string): Promise<SNS> {
  return sns.client(connection, { ...target, region: arn?.split(":")[3] || text("Region") || target.region });
}

const Subscription = declare(sns, {
  async read(context) {
    const api = await regionalApi(context, context.id);
    return (await api.getSubscriptionAttributes({ SubscriptionArn: context.id })).Attributes;
  },
  find: async (context) =>
    (await subscriptionsOf(await regionalApi(context), context.text("TopicArn")))
      .filter((one) => addressOf(one) === addressOf(context.properties))
      .map(({ SubscriptionArn }) => SubscriptionArn),
  // One that is not confirmed has no ARN yet.
  discover: async (api) =>
    (await every(api, "listSubscriptions", "Subscriptions"))
      .filter(({ SubscriptionArn }) => SubscriptionArn?.startsWith("arn:"))
      .map((one): Discovered => ({
        identifier: one.SubscriptionArn ?? "",
        isPartOf: ({ physicalId, properties }) =>
          physicalId === one.TopicArn && objectsIn(properties.Subscription).map(addressOf).includes(addressOf(one)),
      })),
  async create(context) {
    const [TopicArn, Protocol, Endpoint] = ["TopicArn", "Protocol", "Endpoint"].map(context.text);
    const api = await regionalApi(context);
    return (await api.subscribe({ TopicArn, Protocol, Endpoint, ReturnSubscriptionArn: true })).SubscriptionArn;
  },
  update(change) {
    // Compared with the subscription's actual region, so that the rollback passes.
    const isElsewhere = (change.text("Region") || change.target.region) !== change.id.split(":")[3];
    if (change.changed("Region") && isElsewhere && !changedExcept(change, "Region"))
      throw handlerError("The Region of a subscription cannot be changed by itself.", "NotUpdatable");
    return Promise.resolve();
  },
  async configure(change) {
    const { id, properties, changed } = change;
    const api = await regionalApi(change, id);
    const names = Object.keys(SUBSCRIPTION_DEFAULTS).filter((name) => changed(name));
    for (const [AttributeName, AttributeValue] of Object.entries(attributeMap(properties, names))) {
      await api.setSubscriptionAttributes({ SubscriptionArn: id, AttributeName, AttributeValue });
    }
  },
  delete: async (found) => (await regionalApi(found, found.id)).unsubscribe({ SubscriptionArn: found.id }),
  defaults: SUBSCRIPTION_DEFAULTS,
  applies: Object.keys(SUBSCRIPTION_DEFAULTS),
  appliesOnCreate: ["Endpoint", "Protocol", "TopicArn"],
  accepts: ["Region"],
  note: ({ connection, properties }) =>
    joined([...unreachedNotes(connection, [properties]), noEffectNote(properties, ["ReplayPolicy"])]),
  limits: "Only hosts that the install allows are posted to. Nothing is replayed or throttled.",
});

function defaultPolicy(TopicArn: string): string {
  const Statement = {
    Sid: "__default_statement_ID",
    Effect: "Allow",
    Principal: { AWS: "*" },
    Action: DEFAULT_ACTIONS.map((action) => `SNS:${action}`),
    Resource: TopicArn,
    Condition: { StringEquals: { "AWS:SourceOwner": TopicArn.split(":")[4] } },
  };
  return JSON.stringify({ Version: "2008-10-17", Id: DEFAULT_POLICY_ID, Statement: [Statement] });
}

const policyOn = (property: string, list?: typeof topicArns): DeclaredType =>
  sharedPolicy(
    sns,
    property,
    ({ api }, TopicArn, AttributeValue = defaultPolicy(TopicArn)) =>
      api.setTopicAttributes({ TopicArn, AttributeName: "Policy", AttributeValue }),
    async ({ api, properties }, TopicArn) => {
      const policy = (await api.getTopicAttributes({ TopicArn })).Attributes?.Policy;
      // A template may give its own policy the default's id.
      const isWritten = textOrJson(properties.PolicyDocument)?.includes(DEFAULT_POLICY_ID);
      return policy?.includes(DEFAULT_POLICY_ID) && !isWritten ? undefined : policy;
    },
    list && { list, sharedAs: "Topics" },
  );

export const snsTypes = {
  Subscription,
  Topic,
  TopicInlinePolicy: policyOn("TopicArn", topicArns),
  TopicPolicy: policyOn("Topics"),
};
