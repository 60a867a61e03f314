import { Kinesis } from "@aws-sdk/client-kinesis";
import type { Case } from "../case.js";

const tag = (Key: string) => [{ Key, Value: "1" }];
const StreamEncryption = { EncryptionType: "KMS", KeyId: "alias/aws/kinesis" };

export default [
  {
    type: "AWS::Kinesis::Stream",
    ref: /^app-Subject-\w+$/,
    attributes: { Arn: /^arn:aws:kinesis:us-east-1:\d{12}:stream\/app-Subject-\w+$/ },
    observe: async ({ client, id: StreamName }) => ({
      ...(await client(Kinesis).describeStreamSummary({ StreamName })).StreamDescriptionSummary,
      ...(await client(Kinesis).listTagsForStream({ StreamName })),
    }),
    states: [
      [
        { ShardCount: 1, RetentionPeriodHours: 48, Tags: tag("a") },
        { OpenShardCount: 1, RetentionPeriodHours: 48, EncryptionType: "NONE", Tags: tag("a") },
      ],
      [
        { ShardCount: 3, StreamEncryption, Tags: tag("b") },
        { OpenShardCount: 3, RetentionPeriodHours: 24, ...StreamEncryption, Tags: tag("b") },
      ],
    ],
  },
] satisfies Case[];
