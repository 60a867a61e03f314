import type { CloudWatchLogs, LogGroup as Described } from "@aws-sdk/client-cloudwatch-logs";
import { isTrue } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { only } from "../../backend/values.js";
import { handlerError } from "../../live/errors.js";
import { every, idsUnder, valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";
import { metricFilterProblem } from "./filter-checks.js";
import { arnOf, policyReads, setPolicies } from "./group-policies.js";

const logs = service("logs", () => import("@aws-sdk/client-cloudwatch-logs"), "CloudWatchLogs");

const MAX_FILTERS = 100;

/** The listing is sorted by name, so an exact match for the prefix is on the first page. */
async function groupNamed(api: CloudWatchLogs, name: string | undefined): Promise<Described | undefined> {
  const { logGroups = [] } = await api.describeLogGroups({ logGroupNamePrefix: name });
  return logGroups.find(({ logGroupName }) => logGroupName === name);
}

const groupNames = (api: CloudWatchLogs): Promise<string[]> =>
  valuesOf(api, "describeLogGroups", "logGroups", "logGroupName");

const SWITCHES = [
  ["BearerTokenAuthenticationEnabled", "putBearerTokenAuthentication"],
  ["DeletionProtectionEnabled", "putLogGroupDeletionProtection"],
] as const;

const LogGroup = declare(logs, {
  read: ({ api, id }) => groupNamed(api, id),
  list: groupNames,
  reads: policyReads,
  create: ({ send, resource }) =>
    send("createLogGroup", { logGroupName: resource.name }, { only: ["KmsKeyId", "LogGroupClass"] }),
  async update({ api, id: logGroupName, current, text, changed }) {
    if (changed("LogGroupClass") && (text("LogGroupClass") ?? "STANDARD") !== (current.logGroupClass ?? "STANDARD"))
      throw handlerError("The class of a log group cannot be changed after it is created.", "NotUpdatable");
    if (!changed("KmsKeyId")) return;
    const kmsKeyId = text("KmsKeyId");
    await (kmsKeyId ? api.associateKmsKey({ logGroupName, kmsKeyId }) : api.disassociateKmsKey({ logGroupName }));
  },
  async configure(change) {
    const { send, ifSupported, id: logGroupName, text, changed } = change;
    await setPolicies(change);
    for (const [name, operation] of SWITCHES.filter(([one]) => changed(one))) {
      // Both are off to begin with.
      if (isTrue(text(name)) || isTrue(change.previous[name]))
        await ifSupported(name, send(operation, { logGroupIdentifier: logGroupName }));
    }
    if (!changed("RetentionInDays")) return;
    await send(text("RetentionInDays") ? "putRetentionPolicy" : "deleteRetentionPolicy", { logGroupName });
  },
  delete: ({ api, id }) => api.deleteLogGroup({ logGroupName: id }),
  tags: {
    add: ({ api, current }, tags) => api.tagResource({ resourceArn: arnOf(current), tags }),
    remove: ({ api, current }, tagKeys) => api.untagResource({ resourceArn: arnOf(current), tagKeys }),
    list: async ({ api, current }) => (await api.listTagsForResource({ resourceArn: arnOf(current) })).tags ?? {},
  },
  defaults: { BearerTokenAuthenticationEnabled: false, DeletionProtectionEnabled: false },
  applies: [
    "KmsKeyId",
    "LogGroupClass",
    "RetentionInDays",
    ...Object.keys(policyReads),
    ...SWITCHES.map(([name]) => name),
  ],
  note: ({ properties }) => (properties.DataProtectionPolicy ? "Its events are not audited or masked." : undefined),
  limits: "Events do not expire. Its data protection and index policies are stored, and have no effect.",
});

const LogStream = declare(logs, {
  read: async ({ send, id }) =>
    (await send("describeLogStreams", { logStreamNamePrefix: id })).logStreams?.find(
      ({ logStreamName }) => logStreamName === id,
    ),
  list: (api) =>
    idsUnder(groupNames(api), (logGroupName) =>
      valuesOf(api, "describeLogStreams", "logStreams", "logStreamName", { logGroupName }),
    ),
  create: ({ send, resource }) => send("createLogStream", { logStreamName: resource.name }),
  delete: ({ send, id }) => send("deleteLogStream", { logStreamName: id }),
});

function checkFilter({ target }: ApiContext<CloudWatchLogs>): void {
  const problem = metricFilterProblem(target.properties);
  if (problem) throw handlerError(problem, "InvalidRequest");
}

async function checkRoomForFilter({ api, text, resource }: ApiContext<CloudWatchLogs>): Promise<void> {
  const logGroupName = text("LogGroupName");
  if (!(await groupNamed(api, logGroupName))) throw handlerError("The specified log group does not exist.", "NotFound");
  const { metricFilters = [] } = await api.describeMetricFilters({ logGroupName });
  const others = metricFilters.filter(({ filterName }) => filterName !== resource.name);
  if (others.length >= MAX_FILTERS) throw handlerError("Resource limit exceeded.", "GeneralServiceException");
}

const FILTER_OPTIONS = ["ApplyOnTransformedLogs", "EmitSystemFieldDimensions", "FieldSelectionCriteria"];

function putFilter(context: ApiContext<CloudWatchLogs>): Promise<unknown> {
  const { LogGroupName = "", FilterPattern = "", MetricTransformations = [] } = context.properties;
  const from = { LogGroupName, FilterPattern, MetricTransformations, ...only(context.properties, FILTER_OPTIONS) };
  return context.send("putMetricFilter", { filterName: context.resource.name }, { from });
}

const MetricFilter = declare(logs, {
  read: async ({ send, id }) =>
    (await send("describeMetricFilters", { filterNamePrefix: id })).metricFilters?.find(
      ({ filterName }) => filterName === id,
    ),
  list: async (api) =>
    (await every(api, "describeMetricFilters", "metricFilters")).map(({ logGroupName, filterName }) =>
      [logGroupName, filterName].join("|"),
    ),
  async create(context) {
    checkFilter(context);
    await checkRoomForFilter(context);
    await putFilter(context);
  },
  async update(change) {
    checkFilter(change);
    // moto's put adds a second filter of the same name.
    await unlessGone(change.send("deleteMetricFilter", { filterName: change.id }));
    await putFilter(change);
  },
  delete: ({ send, id }) => send("deleteMetricFilter", { filterName: id }),
  reads: {
    ApplyOnTransformedLogs: ({ current, properties }) =>
      current.applyOnTransformedLogs ?? (properties.ApplyOnTransformedLogs ? undefined : false),
  },
  confirms: FILTER_OPTIONS,
  applies: ["FilterPattern", "MetricTransformations", ...FILTER_OPTIONS],
});

const SUBSCRIPTION_OPTIONS = ["ApplyOnTransformedLogs", "EmitSystemFields", "FieldSelectionCriteria"];

function putSubscription({ send, resource, text }: ApiContext<CloudWatchLogs>): Promise<unknown> {
  return send("putSubscriptionFilter", { filterName: resource.name, filterPattern: text("FilterPattern") ?? "" });
}

const SubscriptionFilter = declare(logs, {
  unavailable: ({ text, target }) => {
    const [, , service = "", , accountId] = text("DestinationArn")?.split(":") ?? [];
    const isReached = ["lambda", "kinesis", "firehose"].includes(service) && accountId === target.accountId;
    return isReached ? undefined : "Only the account's own functions, and Kinesis and Firehose streams, get logs.";
  },
  read: async ({ send, id }) =>
    (await send("describeSubscriptionFilters", { filterNamePrefix: id })).subscriptionFilters?.find(
      ({ filterName }) => filterName === id,
    ),
  list: (api) =>
    idsUnder(
      groupNames(api),
      (logGroupName) =>
        valuesOf(api, "describeSubscriptionFilters", "subscriptionFilters", "filterName", { logGroupName }),
      "child first",
    ),
  create: putSubscription,
  update: putSubscription,
  delete: ({ send, id }) => send("deleteSubscriptionFilter", { filterName: id }),
  applies: ["DestinationArn", "Distribution", "FilterPattern", "RoleArn", ...SUBSCRIPTION_OPTIONS],
  note: ({ properties }) => noEffectNote(properties, ["EmitSystemFields", "FieldSelectionCriteria"]),
  limits: "It delivers to the account's own functions, and Kinesis and Firehose streams.",
});

const putPolicy = ({ send }: ApiContext<CloudWatchLogs>): Promise<unknown> => send("putResourcePolicy");

const ResourcePolicy = declare(logs, {
  read: async ({ api, id }) =>
    (await api.describeResourcePolicies({})).resourcePolicies?.find(({ policyName }) => policyName === id),
  list: (api) => valuesOf(api, "describeResourcePolicies", "resourcePolicies", "policyName"),
  create: putPolicy,
  update: putPolicy,
  delete: ({ api, id }) => api.deleteResourcePolicy({ policyName: id }),
  applies: ["PolicyDocument"],
});

export const logsTypes = { LogGroup, LogStream, MetricFilter, ResourcePolicy, SubscriptionFilter };
