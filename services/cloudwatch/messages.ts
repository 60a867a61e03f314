// What CloudWatch sends to topics, functions and EventBridge when an alarm's state changes.
import type { StateValue } from "@aws-sdk/client-cloudwatch";
import type { Message } from "../../api-gateway/deliveries/send.js";
import { regionalArn, splitArn } from "../../common/arns.js";
import type { Location } from "../../common/regions.js";

const MAX_SUBJECT_LENGTH = 100;

/** Times are in seconds since 1970. */
interface State {
  value: StateValue;
  reason: string;
  reasonData: string | null;
  at: number;
}

interface Metric {
  namespace: string;
  name: string;
  dimensions: Record<string, string>;
  stat: string;
  period: number;
  unit: string | null;
}

/** From backend/patches/alarm_changes.py. */
export interface Change {
  name: string;
  arn: string;
  description: string | null;
  configuredAt: number;
  state: State;
  previous: State;
  actions: Record<StateValue, string[]>;
  runsActions: boolean;
  /** For a composite alarm. */
  rule: string | null;
  metric: Metric | null;
  condition: object;
}

function timestamp(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace("Z", "+0000");
}

function describeState({ value, reason, reasonData, at }: State): object {
  return { value, reason, reasonData: reasonData ?? undefined, timestamp: timestamp(at) };
}

function metricsOf({ stat, period, unit, ...metric }: Metric): object[] {
  return [{ id: "m1", metricStat: { metric, period, stat, unit: unit ?? undefined }, returnData: true }];
}

function detailOf({ name, description, state, previous, rule, metric }: Change): object {
  return {
    alarmName: name,
    state: describeState(state),
    previousState: describeState(previous),
    configuration: {
      description: description ?? undefined,
      alarmRule: rule ?? undefined,
      metrics: metric ? metricsOf(metric) : undefined,
    },
  };
}

function triggerOf({ namespace, name, dimensions, stat, period, unit }: Metric): object {
  const statistic = /\d/.test(stat)
    ? { StatisticType: "ExtendedStatistic", ExtendedStatistic: stat }
    : { StatisticType: "Statistic", Statistic: stat.replace("SampleCount", "Sample_Count").toUpperCase() };
  const Dimensions = Object.entries(dimensions).map(([key, value]) => ({ value, name: key }));
  return { MetricName: name, Namespace: namespace, ...statistic, Unit: unit, Dimensions, Period: period };
}

function toTopic({ accountId, region }: Location, change: Change, arn: string): Message {
  const { name, state, actions, rule, metric, condition } = change;
  const body = JSON.stringify({
    AlarmName: name,
    AlarmDescription: change.description,
    AWSAccountId: accountId,
    AlarmConfigurationUpdatedTimestamp: timestamp(change.configuredAt),
    NewStateValue: state.value,
    NewStateReason: state.reason,
    StateChangeTime: timestamp(state.at),
    Region: region,
    AlarmArn: change.arn,
    OldStateValue: change.previous.value,
    OKActions: actions.OK,
    AlarmActions: actions.ALARM,
    InsufficientDataActions: actions.INSUFFICIENT_DATA,
    ...(rule ? { AlarmRule: rule } : { Trigger: { ...(metric && triggerOf(metric)), ...condition } }),
  });
  const sender = { service: "cloudwatch", sourceArn: change.arn };
  return { arn, body, sender, subject: `${state.value}: "${name}" in ${region}`.slice(0, MAX_SUBJECT_LENGTH - 1) };
}

function toFunction({ accountId, region }: Location, change: Change, arn: string): Message {
  const origin = {
    source: "aws.cloudwatch",
    alarmArn: change.arn,
    accountId,
    time: timestamp(change.state.at),
    region,
  };
  const sender = { service: "lambda.alarms.cloudwatch", sourceArn: change.arn };
  return { arn, sender, body: JSON.stringify({ ...origin, alarmData: detailOf(change) }) };
}

/** Undefined for an action that does not run here, such as a scaling policy. */
export function toAction(location: Location, change: Change, arn: string): Message | undefined {
  const { service } = splitArn(arn);
  if (service === "sns") return toTopic(location, change, arn);
  return service === "lambda" ? toFunction(location, change, arn) : undefined;
}

export function toEventBus(location: Location, change: Change): Message {
  return {
    arn: regionalArn(location, "events", "event-bus/default"),
    body: JSON.stringify(detailOf(change)),
    event: { Source: "aws.cloudwatch", DetailType: "CloudWatch Alarm State Change", Resources: [change.arn] },
  };
}
