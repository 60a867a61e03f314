import type { CloudWatch } from "@aws-sdk/client-cloudwatch";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { refused } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";
import { alarmNote } from "./alarm-note.js";
import { alarmTags, cloudWatch } from "./api.js";

/** A test of one alarm's state in a rule, such as `ALARM("name")`. */
const STATE_TEST = /\b(?:ALARM|OK|INSUFFICIENT_DATA)\s*\(\s*(?:"([^"]+)"|'([^']+)'|([^()"'\s]+))\s*\)/g;

const STORED = [
  ...["ActionsEnabled", "ActionsSuppressor", "ActionsSuppressorExtensionPeriod", "ActionsSuppressorWaitPeriod"],
  ...["ActionConfiguration", "AlarmActions", "AlarmDescription", "AlarmRule", "InsufficientDataActions", "OKActions"],
];

/** This is checked here because the backend does not know of the alarms that are recorded only. */
async function checkAlarmsExist({ api, text, target, resource }: ApiContext<CloudWatch>): Promise<void> {
  const named = [...(text("AlarmRule") ?? "").matchAll(STATE_TEST)].map((match) => match.slice(1).join(""));
  const AlarmNames = [...new Set(named.map((one) => afterLast(":alarm:", one)))];
  if (AlarmNames.length === 0) return;
  const { MetricAlarms = [], CompositeAlarms = [] } = await api.describeAlarms({
    AlarmNames,
    AlarmTypes: ["MetricAlarm", "CompositeAlarm"],
    MaxRecords: 100,
  });
  const found = [...MetricAlarms, ...CompositeAlarms].map(({ AlarmName }) => AlarmName);
  const missing = AlarmNames.filter((name) => !found.includes(name) && !target.records?.hasId(name));
  if (missing.length === 0) return;
  const arns = missing.map((name) => resource.arnOf("cloudwatch", `alarm:${name}`)).join(", ");
  throw refused(
    "ValidationError",
    `Could not save the composite alarm as alarms [${arns}] in the alarm rule do not exist`,
  );
}

async function put(context: ApiContext<CloudWatch>): Promise<void> {
  await checkAlarmsExist(context);
  await context.send("putCompositeAlarm", { AlarmName: context.resource.name }, { only: STORED });
}

export const CompositeAlarm = declare(cloudWatch, {
  read: async ({ api, id }) =>
    (await api.describeAlarms({ AlarmNames: [id], AlarmTypes: ["CompositeAlarm"] })).CompositeAlarms?.[0],
  list: (api) => valuesOf(api, "describeAlarms", "CompositeAlarms", "AlarmName", { AlarmTypes: ["CompositeAlarm"] }),
  create: put,
  update: put,
  delete: ({ api, id }) => api.deleteAlarms({ AlarmNames: [id] }),
  tags: alarmTags,
  confirms: ["ActionConfiguration"],
  note: alarmNote,
  limits: "Only topics and functions run as [actions](triggers.md#alarms). A suppressor's periods have no effect.",
});
