import type { CloudWatch, MetricAlarm } from "@aws-sdk/client-cloudwatch";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { hasOwnBackend } from "../../live/connection.js";
import { ignoring } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";
import { alarmNote } from "./alarm-note.js";
import { alarmTags, cloudWatch } from "./api.js";
import { CompositeAlarm } from "./composite-alarm.js";

/** The properties that moto keeps. */
const STORED = [
  ...["ActionsEnabled", "AlarmActions", "AlarmDescription", "ComparisonOperator", "DatapointsToAlarm", "Dimensions"],
  ...["EvaluateLowSampleCountPercentile", "EvaluationPeriods", "InsufficientDataActions", "MetricName", "Metrics"],
  ...["Namespace", "OKActions", "Period", "Statistic", "Threshold", "ThresholdMetricId", "TreatMissingData", "Unit"],
];

/** And those that only our moto does. */
const OWN_MOTO_SETTINGS = [
  "ActionConfiguration",
  "EvaluationCriteria",
  "EvaluationInterval",
  "EvaluationWindow",
  "WarmUpConfiguration",
];

async function putAlarm({ send, markUnsupported, resource, text }: ApiContext<CloudWatch>): Promise<void> {
  const put = (...more: string[]): Promise<unknown> =>
    send("putMetricAlarm", { AlarmName: resource.name }, { only: [...STORED, ...OWN_MOTO_SETTINGS, ...more] });
  const isPercentile = text("ExtendedStatistic")?.startsWith("p") ?? true;
  // Of the extended statistics, a moto that is selected by URL takes only percentiles.
  const refusals = isPercentile ? [] : ["InvalidParameterValue", "InvalidParameterValueException"];
  if (await ignoring(refusals, put("ExtendedStatistic"))) return;
  await put();
  markUnsupported("ExtendedStatistic");
}

const Alarm = declare<CloudWatch, MetricAlarm>(cloudWatch, {
  read: async ({ api, id }) => (await api.describeAlarms({ AlarmNames: [id] })).MetricAlarms?.[0],
  list: (api) => valuesOf(api, "describeAlarms", "MetricAlarms", "AlarmName"),
  create: putAlarm,
  async update(change) {
    const { StateValue, StateReason, StateReasonData } = change.current;
    await putAlarm(change);
    if (hasOwnBackend(change.connection, "monitoring")) return;
    // On AWS an update leaves the state as it is. A moto that is selected by URL starts again from OK.
    const { MetricAlarms } = await change.api.describeAlarms({ AlarmNames: [change.id] });
    if (MetricAlarms?.[0]?.StateValue === StateValue) return;
    await change.api.setAlarmState({ AlarmName: change.id, StateValue, StateReason, StateReasonData });
  },
  delete: ({ api, id }) => api.deleteAlarms({ AlarmNames: [id] }),
  tags: alarmTags,
  confirms: OWN_MOTO_SETTINGS,
  note: alarmNote,
  limits:
    "Metric math and anomaly detection are not [evaluated](triggers.md#alarms). Only topics and functions run as actions.",
});

const putDashboard = ({ send, resource }: ApiContext<CloudWatch>): Promise<unknown> =>
  send("putDashboard", { DashboardName: resource.name });

const Dashboard = declare(cloudWatch, {
  read: ({ api, id }) => api.getDashboard({ DashboardName: id }),
  list: (api) => valuesOf(api, "listDashboards", "DashboardEntries", "DashboardName"),
  create: putDashboard,
  update: putDashboard,
  delete: ({ api, id }) => api.deleteDashboards({ DashboardNames: [id] }),
  tags: {
    add: ({ api, current, ifSupported }, tags) =>
      ifSupported(
        "Tags",
        api.tagResource({ ResourceARN: current.DashboardArn, Tags: toTagList(tags) }),
        "ResourceNotFoundException",
      ),
    remove: ({ api, current }, TagKeys) =>
      unlessGone(api.untagResource({ ResourceARN: current.DashboardArn, TagKeys })),
    list: async ({ api, current }) => (await api.listTagsForResource({ ResourceARN: current.DashboardArn })).Tags ?? [],
  },
});

export const cloudWatchTypes = { Alarm, CompositeAlarm, Dashboard };
