import { Firehose } from "@aws-sdk/client-firehose";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, keysOf, ROLE_ARN, SECOND_TAGS } from "../shared.js";

const to = (Prefix: string) => ({
  ExtendedS3DestinationConfiguration: { BucketARN: "arn:aws:s3:::lake", RoleARN: ROLE_ARN, Prefix },
});

export default [
  {
    type: "AWS::KinesisFirehose::DeliveryStream",
    ref: /^app-Subject-\w+$/,
    attributes: { Arn: arnLike("firehose", "deliverystream/app-Subject-\\w+") },
    async observe({ client, id: DeliveryStreamName }) {
      const { DeliveryStreamDescription } = await client(Firehose).describeDeliveryStream({ DeliveryStreamName });
      const { Tags } = await client(Firehose).listTagsForDeliveryStream({ DeliveryStreamName });
      return { ...DeliveryStreamDescription!.Destinations![0]!.ExtendedS3DestinationDescription, tags: keysOf(Tags) };
    },
    states: [
      [
        { ...to("one/"), Tags: FIRST_TAGS },
        { Prefix: "one/", tags: ["a"] },
      ],
      [
        { ...to("two/"), Tags: SECOND_TAGS },
        { Prefix: "two/", tags: ["b"] },
      ],
    ],
  },
] satisfies Case[];
