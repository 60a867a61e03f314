// What built-in services send to functions and to a backend's services.
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { SNS } from "@aws-sdk/client-sns";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/account.js";
import { admitting, policyText } from "../support/policies.js";
import { BackendAccount, permission } from "./backend-account.js";

describe.concurrent("S3 notifications", () => {
  test("a template's function hears of the objects that its filter lets through", async () => {
    const account = new BackendAccount();
    const Filter = {
      S3Key: {
        Rules: [
          { Name: "prefix", Value: "in/" },
          { Name: "suffix", Value: ".txt" },
        ],
      },
    };
    const LambdaConfigurations = [
      { Event: "s3:ObjectCreated:*", Function: { "Fn::GetAtt": ["Listener", "Arn"] }, Filter },
    ];
    await account.create("app", {
      Resources: {
        Listener: account.inline("exports.handler = async (e) => console.log('HEARD', JSON.stringify(e));", {
          FunctionName: "listener",
        }),
        Permission: permission("s3", "arn:aws:s3:::files"),
        Files: {
          Type: "AWS::S3::Bucket",
          Properties: { BucketName: "files", NotificationConfiguration: { LambdaConfigurations } },
        },
      },
    });
    expect((await account.resources("app")).Files!.ResourceStatusReason).toBeUndefined();
    for (const Key of ["out/a.txt", "in/a.png", "in/a b.txt"])
      await account.s3.putObject({ Bucket: "files", Key, Body: "hello" });

    const [line, ...others] = await eventually(async () => {
      const lines = await account.logged("listener", "HEARD");
      expect(lines).not.toEqual([]);
      return lines;
    });
    expect(others).toEqual([]);
    expect(JSON.parse(line!.replace(/^.*HEARD/, "")).Records).toMatchObject([
      {
        eventSource: "aws:s3",
        eventName: "ObjectCreated:Put",
        s3: {
          bucket: { name: "files", arn: "arn:aws:s3:::files" },
          object: { key: "in/a+b.txt", size: 5, eTag: "5d41402abc4b2a76b9719d911017c592" },
        },
      },
    ]);
  });

  test("a queue gets the test event, and then each kind of event in order", async () => {
    const account = new BackendAccount();
    const { s3 } = account;
    const [Bucket, Key] = ["files", "a"];
    const queue = await account.queue("events");
    await s3.createBucket({ Bucket });
    await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } });
    const Events = ["s3:ObjectCreated:*", "s3:ObjectRemoved:*", "s3:ObjectTagging:Put"] as const;
    const QueueConfigurations = [{ QueueArn: queue.arn, Events: [...Events] }];
    await s3.putBucketNotificationConfiguration({ Bucket, NotificationConfiguration: { QueueConfigurations } });

    const { VersionId } = await s3.putObject({ Bucket, Key, Body: "1" });
    await s3.copyObject({ Bucket, Key: "b", CopySource: "files/a" });
    const { UploadId } = await s3.createMultipartUpload({ Bucket, Key: "c" });
    const { ETag } = await s3.uploadPart({ Bucket, Key: "c", UploadId, PartNumber: 1, Body: "1" });
    await s3.completeMultipartUpload({
      Bucket,
      Key: "c",
      UploadId,
      MultipartUpload: { Parts: [{ ETag, PartNumber: 1 }] },
    });
    await s3.putObjectTagging({ Bucket, Key, Tagging: { TagSet: [{ Key: "k", Value: "v" }] } });
    await s3.deleteObjectTagging({ Bucket, Key });
    await s3.deleteObject({ Bucket, Key });
    await s3.deleteObjects({ Bucket, Delete: { Objects: [{ Key, VersionId }] } });

    const [first, ...rest] = (await account.receive(queue.url, 7)).map(({ json }) => json);
    expect(first).toMatchObject({ Service: "Amazon S3", Event: "s3:TestEvent", Bucket });
    expect(rest.map(({ Records }) => Records[0].eventName)).toEqual([
      ...["ObjectCreated:Put", "ObjectCreated:Copy", "ObjectCreated:CompleteMultipartUpload", "ObjectTagging:Put"],
      ...["ObjectRemoved:DeleteMarkerCreated", "ObjectRemoved:Delete"],
    ]);
    expect(rest[0].Records[0].s3.object.versionId).toBe(VersionId);
  });

  test("topics and EventBridge hear too, but no queue of another account", async () => {
    const [account, other] = [new BackendAccount(), new BackendAccount()];
    const [viaTopic, viaRule, theirs] = [
      await account.queue("topic"),
      await account.queue("rule"),
      await other.queue("rule"),
    ];
    const { TopicArn } = await account.client(SNS).createTopic({ Name: "files" });
    await account
      .client(SNS)
      .setTopicAttributes({ TopicArn, AttributeName: "Policy", AttributeValue: policyText(admitting("s3")) });
    await account.client(SNS).subscribe({ TopicArn, Protocol: "sqs", Endpoint: viaTopic.arn });
    await account.client(EventBridge).putRule({ Name: "files", EventPattern: '{"source":["aws.s3"]}' });
    await account.client(EventBridge).putTargets({ Rule: "files", Targets: [{ Id: "queue", Arn: viaRule.arn }] });
    await account.s3.createBucket({ Bucket: "files" });
    await account.s3.putBucketNotificationConfiguration({
      Bucket: "files",
      SkipDestinationValidation: true,
      NotificationConfiguration: {
        TopicConfigurations: [{ TopicArn, Events: ["s3:ObjectCreated:Put"] }],
        QueueConfigurations: [{ QueueArn: theirs.arn, Events: ["s3:ObjectCreated:Put"] }],
        EventBridgeConfiguration: {},
      },
    });
    await account.s3.putObject({ Bucket: "files", Key: "a b", Body: "1" });

    expect((await account.receive(viaTopic.url, 1))[0]!.json.Subject).toBe("Amazon S3 Notification");
    expect((await account.receive(viaRule.url, 1))[0]!.json).toMatchObject({
      "detail-type": "Object Created",
      resources: ["arn:aws:s3:::files"],
      detail: { bucket: { name: "files" }, object: { key: "a b", size: 1 }, reason: "PutObject" },
    });
    expect((await other.sqs.receiveMessage({ QueueUrl: theirs.url })).Messages ?? []).toEqual([]);
  });
});

test("an asynchronous invocation's outcome goes to its destination, and a failure also to the dead-letter queue", async () => {
  const account = new BackendAccount();
  const [good, bad, dead] = [await account.queue("good"), await account.queue("bad"), await account.queue("dead")];
  const code = "exports.handler = async ({ fail }) => { if (fail) throw new Error('no stock'); return { sold: 1 }; };";
  const DestinationConfig = { OnSuccess: { Destination: good.arn }, OnFailure: { Destination: bad.arn } };
  await account.create("app", {
    Resources: {
      Seller: account.inline(code, { FunctionName: "seller", DeadLetterConfig: { TargetArn: dead.arn } }),
      Config: {
        Type: "AWS::Lambda::EventInvokeConfig",
        Properties: {
          FunctionName: { Ref: "Seller" },
          Qualifier: "$LATEST",
          MaximumRetryAttempts: 1,
          DestinationConfig,
        },
      },
    },
  });
  expect(Object.values(await account.resources("app")).flatMap((one) => one.ResourceStatusReason ?? [])).toEqual([]);
  for (const fail of [false, true])
    await account.invoke("seller", { fail }, { InvocationType: "Event", LogType: "None" });

  expect((await account.receive(good.url, 1))[0]!.json).toMatchObject({
    requestContext: { functionArn: account.arn("seller:$LATEST"), condition: "Success", approximateInvokeCount: 1 },
    requestPayload: { fail: false },
    responsePayload: { sold: 1 },
  });
  expect((await account.receive(bad.url, 1))[0]!.json).toMatchObject({
    requestContext: { condition: "RetriesExhausted", approximateInvokeCount: 2 },
    responseContext: { functionError: "Unhandled", executedVersion: "$LATEST" },
    responsePayload: { errorMessage: "no stock" },
  });
  expect((await account.receive(dead.url, 1))[0]).toMatchObject({
    json: { fail: true },
    MessageAttributes: { ErrorCode: { StringValue: "200" }, ErrorMessage: { StringValue: "no stock" } },
  });
});

test("a dead letter reaches a topic though its error message is cut in the middle of an emoji", async () => {
  const account = new BackendAccount();
  const dead = await account.queue("dead");
  const code = "exports.handler = async () => { throw new Error('x' + '\\u{1F4E6}'.repeat(600)); };";
  const Subscription = [{ Protocol: "sqs", Endpoint: dead.arn }];
  await account.deploy({
    Topic: { Type: "AWS::SNS::Topic", Properties: { Subscription } },
    Seller: account.inline(code, { FunctionName: "seller", DeadLetterConfig: { TargetArn: { Ref: "Topic" } } }),
  });
  await account.lambda.putFunctionEventInvokeConfig({ FunctionName: "seller", MaximumRetryAttempts: 0 });
  await account.invoke("seller", { order: 1 }, { InvocationType: "Event", LogType: "None" });

  expect((await account.receive(dead.url, 1))[0]!.json).toMatchObject({
    Message: '{"order":1}',
    MessageAttributes: { ErrorMessage: { Value: expect.stringMatching(/^x\u{1F4E6}+\uFFFD?$/u) } },
  });
});
