import { SNS } from "@aws-sdk/client-sns";
import type { Case } from "../case.js";

const needs = { Topic: { Type: "AWS::SNS::Topic" }, Queue: { Type: "AWS::SQS::Queue" } };
const queue = { Protocol: "sqs", Endpoint: { "Fn::GetAtt": ["Queue", "Arn"] } };
const subscription = { ...queue, TopicArn: { Ref: "Topic" } };
const policy = (Action: string) => ({ Statement: [{ Effect: "Allow", Principal: "*", Action, Resource: "*" }] });

export default [
  {
    type: "AWS::SNS::Topic",
    needs: { Queue: needs.Queue },
    ref: /^arn:aws:sns:us-east-1:\d{12}:app-Subject-\w+$/,
    attributes: { TopicName: /^app-Subject-\w+$/ },
    observe: async ({ client, id }) => ({
      ...(await client(SNS).getTopicAttributes({ TopicArn: id })).Attributes,
      ...(await client(SNS).listTagsForResource({ ResourceArn: id })),
      ...(await client(SNS).listSubscriptionsByTopic({ TopicArn: id })),
    }),
    states: [
      [
        { DisplayName: "News", Tags: [{ Key: "a", Value: "1" }] },
        { DisplayName: "News", Tags: [{ Key: "a", Value: "1" }], Subscriptions: [] },
      ],
      [{ Subscription: [queue] }, { DisplayName: "", Tags: [], Subscriptions: [{ Protocol: "sqs" }] }],
    ],
  },
  {
    type: "AWS::SNS::Subscription",
    needs,
    ref: /^arn:aws:sns:us-east-1:\d{12}:app-Topic-\w+:[\da-f-]{36}$/,
    observe: async ({ client, id }) =>
      (await client(SNS).getSubscriptionAttributes({ SubscriptionArn: id })).Attributes,
    states: [
      [{ ...subscription, RawMessageDelivery: true }, { RawMessageDelivery: "true" }],
      [
        { ...subscription, FilterPolicy: { kind: ["order"] } },
        { RawMessageDelivery: "false", FilterPolicy: '{"kind":["order"]}' },
      ],
    ],
  },
  {
    type: "AWS::SNS::TopicPolicy",
    needs: { Topic: needs.Topic },
    ref: /^app-Subject-\w+$/,
    async observe({ client, values }) {
      const found = JSON.parse((await client(SNS).getTopicAttributes({ TopicArn: values.Topic })).Attributes!.Policy!);
      return found.Id === "__default_policy_ID" ? undefined : found;
    },
    states: [
      [{ Topics: [{ Ref: "Topic" }], PolicyDocument: policy("sns:Publish") }, policy("sns:Publish")],
      [{ Topics: [{ Ref: "Topic" }], PolicyDocument: policy("sns:*") }, policy("sns:*")],
    ],
  },
] satisfies Case[];
