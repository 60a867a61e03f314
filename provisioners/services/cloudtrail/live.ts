import type { CloudTrail } from "@aws-sdk/client-cloudtrail";
import { isTrue } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { only } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";

const cloudTrail = service("cloudtrail", () => import("@aws-sdk/client-cloudtrail"), "CloudTrail");

/** A template may give the topic's ARN. */
const topicOf = ({ text }: ApiContext<CloudTrail>): { SnsTopicName?: string } => ({
  SnsTopicName: text("SnsTopicName")?.split(":").at(-1),
});

const AGGREGATIONS = "AggregationConfigurations";
const SELECTORS = ["AdvancedEventSelectors", "EventSelectors"];
const ALL_MANAGEMENT_EVENTS = [{ ReadWriteType: "All", IncludeManagementEvents: true, DataResources: [] }];

const Trail = declare(cloudTrail, {
  read: async ({ api, id }) => (await api.getTrail({ Name: id })).Trail,
  reads: {
    InsightSelectors: async ({ api, id }) => (await api.getInsightSelectors({ TrailName: id })).InsightSelectors,
    [AGGREGATIONS]: async ({ api, id }) => (await api.getEventConfiguration({ TrailName: id }))[AGGREGATIONS],
    AdvancedEventSelectors: async ({ api, id }) =>
      (await api.getEventSelectors({ TrailName: id })).AdvancedEventSelectors,
    EventSelectors: async ({ api, id }) => (await api.getEventSelectors({ TrailName: id })).EventSelectors,
    IsLogging: async ({ api, id }) => (await api.getTrailStatus({ Name: id })).IsLogging,
  },
  aliases: { EnableLogFileValidation: ["LogFileValidationEnabled"] },
  list: (api) => valuesOf(api, "describeTrails", "trailList", "Name", { includeShadowTrails: false }),
  create: (context) => context.send("createTrail", { Name: context.resource.name, ...topicOf(context) }),
  update: (change) => change.send("updateTrail", { Name: change.id, ...topicOf(change) }),
  async configure({ api, send, ifSupported, id, properties, text, changed }) {
    if (changed("IsLogging"))
      await (isTrue(text("IsLogging")) ? api.startLogging({ Name: id }) : api.stopLogging({ Name: id }));
    if (changed(...SELECTORS)) {
      const given = only(properties, SELECTORS);
      const from = Object.keys(given).length > 0 ? given : { EventSelectors: ALL_MANAGEMENT_EVENTS };
      await send("putEventSelectors", { TrailName: id }, { from, applies: SELECTORS });
    }
    if (changed("InsightSelectors")) await send("putInsightSelectors", { TrailName: id });
    if (changed(AGGREGATIONS)) {
      const mapping = { from: { [AGGREGATIONS]: properties[AGGREGATIONS] ?? [] }, applies: [AGGREGATIONS] };
      await ifSupported(AGGREGATIONS, send("putEventConfiguration", { TrailName: id }, mapping));
    }
  },
  delete: ({ api, id }) => api.deleteTrail({ Name: id }),
  tags: {
    add: ({ api, current }, tags) => api.addTags({ ResourceId: current.TrailARN, TagsList: toTagList(tags) }),
    remove: ({ api, current }, keys) =>
      api.removeTags({ ResourceId: current.TrailARN, TagsList: keys.map((Key) => ({ Key, Value: "" })) }),
    list: async ({ api, current }) =>
      (await api.listTags({ ResourceIdList: [current.TrailARN ?? ""] })).ResourceTagList?.[0]?.TagsList ?? [],
  },
  defaults: {
    CloudWatchLogsLogGroupArn: "",
    CloudWatchLogsRoleArn: "",
    EnableLogFileValidation: false,
    InsightSelectors: [],
    IsMultiRegionTrail: false,
    IsOrganizationTrail: false,
    KMSKeyId: "",
    RecursiveLogging: true,
    S3KeyPrefix: "",
    SnsTopicName: "",
  },
  keptWhenDropped: ["IncludeGlobalServiceEvents"],
  attributes: ({ current }) => ({ SnsTopicArn: current.SnsTopicARN ?? "" }),
  applies: ["IsLogging", "SnsTopicName"],
  limits: "It logs nothing.",
});

export const cloudTrailTypes = { Trail };
