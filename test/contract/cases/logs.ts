import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { allow, policyText, servicePrincipal } from "../../support/policies.js";
import type { Case } from "../case.js";
import { getAtt, ROLE_ARN } from "../shared.js";

const needs = { Group: { Type: "AWS::Logs::LogGroup" } };
const LogGroupName = { Ref: "Group" };
const metric = { MetricName: "Errors", MetricNamespace: "App", MetricValue: "1" };
const toStream = { LogGroupName, DestinationArn: getAtt("Stream"), RoleArn: ROLE_ARN };
const unlessEmpty = <T>(list: T[] = []) => (list.length > 0 ? list : undefined);

export default [
  {
    type: "AWS::Logs::LogGroup",
    ref: /^app-Subject-\w+$/,
    attributes: { Arn: /^arn:aws:logs:us-east-1:\d{12}:log-group:app-Subject-\w+:\*$/ },
    async observe({ client, id }) {
      const [group] = (await client(CloudWatchLogs).describeLogGroups({ logGroupNamePrefix: id })).logGroups!;
      if (!group) return undefined;
      const { tags } = await client(CloudWatchLogs).listTagsForResource({ resourceArn: group.logGroupArn });
      return { retention: group.retentionInDays ?? "none", tags: Object.keys(tags!) };
    },
    states: [
      [
        { RetentionInDays: 7, Tags: [{ Key: "a", Value: "1" }] },
        { retention: 7, tags: ["a"] },
      ],
      [{ Tags: [{ Key: "b", Value: "2" }] }, { retention: "none", tags: ["b"] }],
    ],
  },
  {
    type: "AWS::Logs::LogStream",
    needs,
    ref: /^(app-Subject-\w+|named)$/,
    replaces: true,
    async observe({ client, id, values }) {
      const query = { logGroupName: values.Group, logStreamNamePrefix: id };
      return unlessEmpty((await client(CloudWatchLogs).describeLogStreams(query)).logStreams);
    },
    states: [
      [{ LogGroupName }, [{}]],
      [{ LogGroupName, LogStreamName: "named" }, [{ logStreamName: "named" }]],
    ],
  },
  {
    type: "AWS::Logs::MetricFilter",
    needs,
    ref: /^Subject-\w+$/,
    observe: async ({ client, values }) =>
      unlessEmpty((await client(CloudWatchLogs).describeMetricFilters({ logGroupName: values.Group })).metricFilters),
    states: [
      [
        { LogGroupName, FilterPattern: "", MetricTransformations: [{ ...metric, DefaultValue: 0 }] },
        [{ filterPattern: "", metricTransformations: [{ metricName: "Errors", defaultValue: 0 }] }],
      ],
      [
        {
          LogGroupName,
          FilterPattern: '{ $.level = "error" }',
          MetricTransformations: [{ ...metric, Dimensions: [{ Key: "Route", Value: "$.route" }] }],
        },
        [{ filterPattern: '{ $.level = "error" }', metricTransformations: [{ dimensions: { Route: "$.route" } }] }],
      ],
    ],
  },
  {
    type: "AWS::Logs::ResourcePolicy",
    ref: /^writers$/,
    observe: async ({ client }) =>
      unlessEmpty((await client(CloudWatchLogs).describeResourcePolicies({})).resourcePolicies),
    states: ["events", "es"].map((service) => {
      const policyDocument = policyText(allow("logs:PutLogEvents", "*", { Principal: servicePrincipal(service) }));
      return [{ PolicyName: "writers", PolicyDocument: policyDocument }, [{ policyName: "writers", policyDocument }]];
    }),
  },
  {
    type: "AWS::Logs::SubscriptionFilter",
    needs: { ...needs, Stream: { Type: "AWS::Kinesis::Stream", Properties: { ShardCount: 1 } } },
    ref: /^Subject-\w+$/,
    async observe({ client, values }) {
      const found = await client(CloudWatchLogs).describeSubscriptionFilters({ logGroupName: values.Group });
      return unlessEmpty(found.subscriptionFilters);
    },
    states: [
      [{ ...toStream, FilterPattern: "", Distribution: "Random" }, [{ filterPattern: "", distribution: "Random" }]],
      [{ ...toStream, FilterPattern: "ERROR" }, [{ filterPattern: "ERROR", distribution: "ByLogStream" }]],
    ],
  },
] satisfies Case[];
