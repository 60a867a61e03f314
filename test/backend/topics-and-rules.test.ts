// What topics, rules and schedules send to functions and to other targets.
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Firehose } from "@aws-sdk/client-firehose";
import { SNS } from "@aws-sdk/client-sns";
import { describe, expect, test } from "vitest";
import { getAtt, needed, ref, ROLE_ARN } from "../contract/shared.js";
import { queuePolicy } from "../support/policies.js";
import { BackendAccount, permission } from "./backend-account.js";

const Topic = needed("SNS::Topic");
const Queue = needed("SQS::Queue");
const Open = queuePolicy(["Queue"], "events", "sns");
const subscription = (more = {}) =>
  needed("SNS::Subscription", { TopicArn: ref("Topic"), Protocol: "lambda", Endpoint: getAtt("Listener"), ...more });
const order = (total: number, EventBusName?: string) => ({
  Source: "shop",
  DetailType: "Order",
  Detail: JSON.stringify({ total }),
  EventBusName,
});

describe.concurrent("a topic", () => {
  test("notifies a function of what passes its filter, and shows no relay", async () => {
    const account = new BackendAccount();
    const { Topic: TopicArn, Subscription: SubscriptionArn } = await account.deploy({
      Listener: account.listener(),
      Topic,
      Permission: permission("sns", ref("Topic")),
      Subscription: subscription({ FilterPolicy: { kind: ["order"] } }),
    });
    const sns = account.client(SNS);
    const kind = (StringValue: string) => ({ MessageAttributes: { kind: { DataType: "String", StringValue } } });
    await sns.publish({ TopicArn, Message: "no", ...kind("other") });
    const { MessageId } = await sns.publish({ TopicArn, Message: "one & <two>", Subject: "hello", ...kind("order") });
    expect((await account.heard(1))[0].Records).toMatchObject([
      {
        EventSource: "aws:sns",
        EventSubscriptionArn: SubscriptionArn,
        Sns: {
          MessageId,
          TopicArn,
          Subject: "hello",
          SignatureVersion: "1",
          SigningCertUrl: expect.stringMatching(/SimpleNotificationService-\w+\.pem$/),
          UnsubscribeUrl: expect.stringContaining(`?Action=Unsubscribe&SubscriptionArn=${SubscriptionArn}`),
          Message: "one & <two>",
          MessageAttributes: { kind: { Type: "String", Value: "order" } },
        },
      },
    ]);
    await sns.publishBatch({
      TopicArn,
      PublishBatchRequestEntries: [
        { Id: "a", Message: "no" },
        { Id: "b", Message: "batched", ...kind("order") },
      ],
    });
    expect((await account.heard(2))[1].Records[0].Sns.Message).toBe("batched");

    expect((await sns.listSubscriptions({})).Subscriptions).toMatchObject([
      { Protocol: "lambda", Endpoint: account.arn("listener") },
    ]);
    expect((await sns.getSubscriptionAttributes({ SubscriptionArn })).Attributes!.Protocol).toBe("lambda");
    expect((await account.sqs.listQueues({})).QueueUrls ?? []).toEqual([]);
  });

  test("dead-letters what a function's policy does not let in", async () => {
    const account = new BackendAccount();
    const Subscription = subscription({ RedrivePolicy: { deadLetterTargetArn: getAtt("Queue") } });
    const ids = await account.deploy({ Listener: account.listener(), Topic, Queue, Open, Subscription });
    await account.client(SNS).publish({ TopicArn: ids.Topic, Message: "lost" });
    const [letter] = await account.receive(ids.Queue!, 1);
    expect(letter!.MessageAttributes!.ERROR_MESSAGE!.StringValue).toContain(
      "sns.amazonaws.com is not authorized to perform: lambda:InvokeFunction",
    );
  });

  test("carries a custom resource's request", async () => {
    const account = new BackendAccount();
    const answer = `const request = JSON.parse(event.Records[0].Sns.Message);
      await fetch(request.ResponseURL, { method: "PUT", body: JSON.stringify({ ...request, Status: "SUCCESS", PhysicalResourceId: "made" }) });`;
    const { Thing } = await account.deploy({
      Listener: account.listener(answer),
      Topic,
      Permission: permission("sns"),
      Subscription: subscription(),
      Thing: {
        Type: "Custom::Thing",
        DependsOn: ["Subscription", "Permission"],
        Properties: { ServiceToken: ref("Topic") },
      },
    });
    expect(Thing).toBe("made");
  });
});

describe.concurrent("a rule", () => {
  test("takes matching events to a function, a queue and another bus, and the archive keeps them", async () => {
    const account = new BackendAccount();
    const EventPattern = { source: ["shop"], detail: { total: [{ numeric: [">", 10] }] } };
    const InputTransformer = { InputPathsMap: { total: "$.detail.total" }, InputTemplate: '{"big": <total>}' };
    const ids = await account.deploy({
      Listener: account.listener(),
      Queue,
      Open,
      Bus: needed("Events::EventBus", { Name: "orders" }),
      Archive: needed("Events::Archive", { SourceArn: getAtt("Bus") }),
      Permission: permission("events", getAtt("Rule")),
      Rule: needed("Events::Rule", {
        EventBusName: ref("Bus"),
        EventPattern,
        Targets: [
          { Id: "function", Arn: getAtt("Listener") },
          { Id: "bus", Arn: `arn:aws:events:us-east-1:${account.id}:event-bus/default`, RoleArn: ROLE_ARN },
        ],
      }),
      Second: needed("Events::Rule", {
        EventPattern,
        Targets: [{ Id: "queue", Arn: getAtt("Queue"), InputTransformer }],
      }),
      Off: needed("Events::Rule", {
        EventPattern,
        State: "DISABLED",
        Targets: [{ Id: "queue", Arn: getAtt("Queue") }],
      }),
    });
    const events = account.client(EventBridge);
    const { Entries } = await events.putEvents({ Entries: [order(5, "orders"), order(50, "orders")] });
    expect(await account.heard(1)).toMatchObject([
      { id: Entries![1]!.EventId, source: "shop", "detail-type": "Order", account: account.id, detail: { total: 50 } },
    ]);
    expect((await account.receive(ids.Queue!, 1))[0]!.json).toEqual({ big: 50 });
    expect((await events.describeArchive({ ArchiveName: ids.Archive })).EventCount).toBe(2);
  });

  test("with a schedule runs at the next minute", { timeout: 120_000 }, async () => {
    const account = new BackendAccount();
    const ids = await account.deploy({
      Queue,
      Open,
      Rule: needed("Events::Rule", {
        ScheduleExpression: "cron(* * * * ? *)",
        Targets: [{ Id: "queue", Arn: getAtt("Queue") }],
      }),
    });
    const [message] = await account.receive(ids.Queue!, 1, 70_000);
    expect(message!.json).toMatchObject({
      source: "aws.events",
      "detail-type": "Scheduled Event",
      time: expect.stringMatching(/:00Z$/),
    });
  });

  test("says which targets get nothing", async () => {
    const account = new BackendAccount();
    const Targets = [{ Id: "build", Arn: `arn:aws:codebuild:us-east-1:${account.id}:project/build` }];
    await account.deploy({ Rule: needed("Events::Rule", { EventPattern: { source: ["shop"] }, Targets }) });
    expect((await account.resources("app")).Rule!.ResourceStatusReason).toContain("Nothing is delivered to build");
    expect((await account.client(EventBridge).putEvents({ Entries: [order(1)] })).FailedEntryCount).toBe(0);
  });
});

test.concurrent("a schedule with a rate runs at once", async () => {
  const account = new BackendAccount();
  const Target = { Arn: getAtt("Listener"), RoleArn: ROLE_ARN, Input: '{"by": "<aws.scheduler.schedule-arn>"}' };
  const Schedule = needed("Scheduler::Schedule", {
    Name: "daily",
    ScheduleExpression: "rate(1 day)",
    FlexibleTimeWindow: { Mode: "OFF" },
    Target,
  });
  await account.deploy({ Listener: account.listener(), Schedule });
  expect(await account.heard(1)).toEqual([{ by: `arn:aws:scheduler:us-east-1:${account.id}:schedule/default/daily` }]);
});

test.concurrent("a delivery stream writes to our bucket", async () => {
  const account = new BackendAccount();
  const ids = await account.deploy({
    Bucket: needed("S3::Bucket"),
    Stream: needed("KinesisFirehose::DeliveryStream", {
      ExtendedS3DestinationConfiguration: { BucketARN: getAtt("Bucket"), RoleARN: ROLE_ARN, Prefix: "raw/" },
    }),
  });
  await account.client(Firehose).putRecordBatch({
    DeliveryStreamName: ids.Stream,
    Records: [{ Data: Buffer.from("a\n") }, { Data: Buffer.from("b\n") }],
  });
  const [{ Key }] = (await account.s3.listObjectsV2({ Bucket: ids.Bucket })).Contents as [{ Key: string }];
  expect(Key).toMatch(/^raw\/\d{4}\/\d\d\/\d\d\/\d\d\/app-Stream-/);
  expect(await (await account.s3.getObject({ Bucket: ids.Bucket, Key })).Body!.transformToString()).toBe("a\nb\n");
});
