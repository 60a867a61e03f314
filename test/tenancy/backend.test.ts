// A backend checks nothing, so the gateway keeps its tenants apart.
import { Kinesis } from "@aws-sdk/client-kinesis";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, test } from "vitest";
import { newTenant } from "./support.js";

test("a tenant reaches neither another's queue by its URL nor its topic by its ARN", async () => {
  const [owner, stranger] = await Promise.all([newTenant(), newTenant()]);
  const { QueueUrl } = await owner.client(SQS).createQueue({ QueueName: "private" });
  const { TopicArn } = await owner.client(SNS).createTopic({ Name: "private" });
  await owner.client(SQS).sendMessage({ QueueUrl, MessageBody: "secret" });

  await expect(stranger.client(SQS).receiveMessage({ QueueUrl })).rejects.toThrow("cannot reach the account");
  await expect(stranger.client(SNS).publish({ TopicArn, Message: "forged" })).rejects.toThrow(
    "cannot reach the account",
  );
  expect((await stranger.client(SQS).listQueues({})).QueueUrls ?? []).toEqual([]);
  expect((await owner.client(SQS).receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: "secret" }]);
});

test("a signature over HTTP/2 is verified", async () => {
  const tenant = await newTenant();
  expect((await tenant.client(Kinesis).listStreams({})).StreamNames).toEqual([]);
  await expect(tenant.with({ secretAccessKey: "wrong" }).client(Kinesis).listStreams({})).rejects.toThrow(/signature/);
});
