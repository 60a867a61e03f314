import { SQS } from "@aws-sdk/client-sqs";
import type { Case } from "../case.js";

const policy = (Action: string) => ({ Statement: [{ Effect: "Allow", Principal: "*", Action, Resource: "*" }] });

export default [
  {
    type: "AWS::SQS::Queue",
    ref: /^http:\/\/.+\/\d{12}\/app-Subject-\w+$/,
    attributes: {
      Arn: /^arn:aws:sqs:us-east-1:\d{12}:app-Subject-\w+$/,
      QueueUrl: /^http:\/\/127.+\/app-Subject-\w+$/,
    },
    async observe({ client, id: QueueUrl }) {
      const { Attributes } = await client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
      return { ...Attributes, tags: Object.entries((await client(SQS).listQueueTags({ QueueUrl })).Tags!) };
    },
    states: [
      [
        { DelaySeconds: 5, Tags: [{ Key: "a", Value: "1" }] },
        { DelaySeconds: "5", VisibilityTimeout: "30", tags: [["a", "1"]] },
      ],
      [
        { VisibilityTimeout: 60, Tags: [{ Key: "b", Value: "2" }] },
        { DelaySeconds: "0", VisibilityTimeout: "60", tags: [["b", "2"]] },
      ],
    ],
  },
  {
    type: "AWS::SQS::QueuePolicy",
    needs: { Queue: { Type: "AWS::SQS::Queue" } },
    ref: /^app-Subject-\w+$/,
    async observe({ client, values }) {
      const { Attributes } = await client(SQS).getQueueAttributes({ QueueUrl: values.Queue, AttributeNames: ["All"] });
      return Attributes!.Policy ? JSON.parse(Attributes!.Policy) : undefined;
    },
    states: [
      [{ Queues: [{ Ref: "Queue" }], PolicyDocument: policy("sqs:SendMessage") }, policy("sqs:SendMessage")],
      [{ Queues: [{ Ref: "Queue" }], PolicyDocument: policy("sqs:*") }, policy("sqs:*")],
    ],
  },
] satisfies Case[];
