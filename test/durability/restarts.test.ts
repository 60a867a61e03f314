// `stackyard dev` with its defaults, stopped in each way.
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DynamoDBStreams } from "@aws-sdk/client-dynamodb-streams";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Firehose } from "@aws-sdk/client-firehose";
import { Kinesis } from "@aws-sdk/client-kinesis";
import { Pipes } from "@aws-sdk/client-pipes";
import { SNS } from "@aws-sdk/client-sns";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BackendAccount } from "../backend/backend-account.js";
import { Flow } from "../lambda/durable/support.js";
import { eventually, outputsOf } from "../support/account.js";
import { confirmIfAsked, startEndpoint } from "../support/endpoint.js";
import { idsIn, putItem, queueNames, seedByHand } from "../support/backend-data.js";
import { motoLog, motoPid, restartMoto } from "../support/moto.js";
import { admitting, policyText } from "../support/policies.js";
import { table } from "../support/templates.js";
import { backendFolders, type Site, stackyard, startSite } from "./support.js";

let site: Site;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.remove());

const SEEDER = `
import boto3, cfnresponse
def handler(event, context):
    if event["RequestType"] != "Delete":
        boto3.client("dynamodb").put_item(TableName=event["ResourceProperties"]["Table"], Item={"id": {"S": "seed"}})
    cfnresponse.send(event, context, cfnresponse.SUCCESS, {}, "seed")
`;

test("Ctrl-C and kill -9 lose nothing, and bring nothing back", async () => {
  const account = new BackendAccount({ stackyard: site });
  const Resources = {
    Table: table({ StreamSpecification: { StreamViewType: "KEYS_ONLY" } }),
    Doomed: { Type: "AWS::SQS::Queue" },
    Seeder: account.inline(SEEDER, { Runtime: "python3.12" }),
    Seed: {
      Type: "Custom::Seed",
      Properties: { ServiceToken: { "Fn::GetAtt": ["Seeder", "Arn"] }, Table: { Ref: "Table" } },
    },
  };
  const Outputs = { Stream: { Value: { "Fn::GetAtt": ["Table", "StreamArn"] } } };
  const { Table, Doomed } = await account.deploy(Resources, { Outputs });
  const expectSeeded = await seedByHand(account);
  await account.sqs.deleteQueue({ QueueUrl: Doomed });
  const [streams, StreamArn] = [account.client(DynamoDBStreams), outputsOf(await account.describe("app")).Stream];
  const { ShardId } = (await streams.describeStream({ StreamArn })).StreamDescription!.Shards![0]!;
  const { ShardIterator } = await streams.getShardIterator({ StreamArn, ShardId, ShardIteratorType: "LATEST" });

  const flow = await new Flow(account).create({ Timeout: 600 });
  const approval = await flow.start({ run: "approval" });
  const CallbackId = await flow.callbackOf(approval);
  const stepsOf = async (arn: string) =>
    (await flow.history(arn)).flatMap(({ EventType, Name }) =>
      EventType!.startsWith("Step") ? `${EventType} ${Name}` : [],
    );
  let interrupted = "";

  const written: string[] = [];
  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    await putItem(account, Table!, signal);
    written.push(signal);
    if (signal === "SIGKILL") {
      interrupted = await flow.start({ run: "hang" });
      await eventually(async () => expect(await stepsOf(interrupted)).toContain("StepStarted second"));
      process.kill(motoPid(site.pid), signal);
    }
    await site.restart(signal);
    // At once, and with a client that does not retry.
    expect(await idsIn(account, Table!)).toEqual([...written, "seed"]);
    await expectSeeded();
    expect(await queueNames(account)).toEqual(["byhand"]);
    const { Records } = await account.client(DynamoDBStreams).getRecords({ ShardIterator });
    expect(Records!.map(({ dynamodb }) => dynamodb!.Keys!.id!.S)).toEqual(written);
  }
  expect(motoLog(site)).toBe("");
  await flow.approve(approval, CallbackId);
  expect(await flow.result(interrupted)).toBe("resumed");
  expect(await stepsOf(interrupted)).toEqual([
    "StepStarted first",
    "StepSucceeded first",
    "StepStarted second",
    "StepSucceeded second",
  ]);
});

test("a confirmation and an archive outlive the backend", async ({ onTestFinished }) => {
  const { origin, got } = await startEndpoint(onTestFinished, async ({ body }) => {
    await confirmIfAsked(body);
    return { status: 200 };
  });
  const account = new BackendAccount({ stackyard: site });
  const [sns, events] = [account.client(SNS), account.client(EventBridge)];
  const { TopicArn } = await sns.createTopic({ Name: "news", Attributes: { Policy: policyText(admitting("events")) } });
  await sns.subscribe({ TopicArn, Protocol: "http", Endpoint: origin });
  await got("/", 1);
  const Arn = `arn:aws:events:us-east-1:${account.id}:event-bus/default`;
  const { ArchiveArn } = await events.createArchive({ ArchiveName: "all", EventSourceArn: Arn });
  await events.putEvents({ Entries: [{ Source: "shop", DetailType: "Order", Detail: "{}" }] });

  await restartMoto(site, "SIGKILL");
  await events.putRule({ Name: "shop", EventPattern: '{"source":["shop"]}' });
  await events.putTargets({ Rule: "shop", Targets: [{ Id: "topic", Arn: TopicArn }] });
  const span = { EventStartTime: new Date(0), EventEndTime: new Date() };
  await events.startReplay({ ReplayName: "again", EventSourceArn: ArchiveArn, ...span, Destination: { Arn } });
  const { Message } = JSON.parse((await got("/", 2))[1]!.body);
  expect(JSON.parse(Message)).toMatchObject({ source: "shop", "replay-name": "again" });
});

test("a restart delivers nothing again, and still delivers what was waiting", async () => {
  const posts: string[] = [];
  const server = createServer(async (request, response) => {
    const message = atob(JSON.parse(await text(request)).records[0].data);
    posts.push(message);
    // The delivery after this one is still in the outbox when the backend is killed.
    if (message !== "hanging") response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const account = new BackendAccount({ stackyard: site });
  const [sns, queue] = [account.client(SNS), await account.queue("feed")];
  const { TopicArn } = await sns.createTopic({ Name: "news" });
  await sns.subscribe({ TopicArn, Protocol: "sqs", Endpoint: queue.arn });
  const firehose = account.client(Firehose);
  await firehose.createDeliveryStream({
    DeliveryStreamName: "posts",
    HttpEndpointDestinationConfiguration: {
      EndpointConfiguration: { Url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
      S3Configuration: { RoleARN: account.role, BucketARN: "arn:aws:s3:::backup" },
    },
  });
  const send = async (Message: string) => {
    await sns.publish({ TopicArn, Message });
    await firehose.putRecord({ DeliveryStreamName: "posts", Record: { Data: Buffer.from(Message) } });
  };
  for (const message of ["done", "hanging"]) await send(message);
  const [done, inFlight] = await account.receive(queue.url, 2);
  await account.sqs.deleteMessage({ QueueUrl: queue.url, ReceiptHandle: done!.ReceiptHandle });
  await send("waiting");
  await eventually(() => expect(posts).toEqual(["done", "hanging"]));

  await restartMoto(site, "SIGKILL");
  // Before any call of the account's.
  await eventually(() => expect(posts).toEqual(["done", "hanging", "waiting"]));
  expect((await account.receive(queue.url, 1))[0]!.json.Message).toBe("waiting");
  await account.sqs.deleteMessage({ QueueUrl: queue.url, ReceiptHandle: inFlight!.ReceiptHandle });
  const { Attributes } = await account.sqs.getQueueAttributes({ QueueUrl: queue.url, AttributeNames: ["All"] });
  expect(Attributes).toMatchObject({ ApproximateNumberOfMessages: "0", ApproximateNumberOfMessagesNotVisible: "1" });
});

test("a damaged file affects only its account, is kept aside, and is reported", async () => {
  const [victim, other] = [new BackendAccount({ stackyard: site }), new BackendAccount({ stackyard: site })];
  for (const account of [victim, other]) await account.queue("jobs");
  const [folder] = backendFolders(victim);
  let damaged: Buffer;
  await site.restart("SIGINT", () => {
    damaged = readFileSync(join(folder!, "data"));
    damaged[60]! ^= 1;
    writeFileSync(join(folder!, "data"), damaged);
  });
  expect([await queueNames(victim), await queueNames(other)]).toEqual([[], ["jobs"]]);
  await victim.queue("anew");

  const aside = join(
    folder!,
    readdirSync(folder!).find((name) => /^damaged-[^.]*$/.test(name))!,
  );
  expect(readFileSync(aside)).toEqual(damaged!);
  const report = expect.stringMatching(new RegExp(`account ${victim.id} is damaged.* kept as ${aside}`));
  expect(await victim.announced("BackendDamaged")).toEqual([report]);
  expect(await stackyard(site, "doctor")).toEqual({ code: 1, output: report });
  expect((await fetch(`${site.endpoint}/readyz`)).status).toBe(200);

  expect((await stackyard(site, "account", "delete", victim.id)).code).toBe(0);
  await eventually(async () => expect((await stackyard(site, "doctor")).code).toBe(0));
});

test("/readyz and the doctor notice a backend that hangs", async () => {
  const pid = motoPid(site.pid);
  process.kill(pid, "SIGSTOP");
  try {
    const [ready, doctor] = await Promise.all([fetch(`${site.endpoint}/readyz`), stackyard(site, "doctor")]);
    expect([ready.status, await ready.text()]).toEqual([503, "The backend does not answer.\n"]);
    expect(doctor).toEqual({ code: 1, output: expect.stringMatching(/problem +.*The backend does not answer/) });
  } finally {
    process.kill(pid, "SIGCONT");
  }
  expect((await fetch(`${site.endpoint}/readyz`)).status).toBe(200);
});

test("pipes that an earlier release kept in the backend run, and a restart repeats no record", async () => {
  const sample = join(import.meta.dirname, "samples/account-with-pipes-in-backend.tar.gz");
  expect(await stackyard(site, "account", "load", sample)).toMatchObject({ code: 0 });
  const id = "100000000002";
  const europe = new BackendAccount({ id, region: "eu-west-1", stackyard: site });
  expect(await europe.client(Pipes).describePipe({ Name: "by-hand" })).toMatchObject({
    Arn: `arn:aws:pipes:eu-west-1:${id}:pipe/by-hand`,
    SourceParameters: { KinesisStreamParameters: { StartingPositionTimestamp: new Date("2020-01-01T00:00:00Z") } },
    Tags: { team: "shop" },
  });
  async function expectMoved(n: number) {
    await europe
      .client(Kinesis)
      .putRecord({ StreamName: "clicks", Data: Buffer.from(`{"n":${n}}`), PartitionKey: "a" });
    expect(await europe.receive("seen", 1)).toMatchObject([{ json: n }]);
  }
  await expectMoved(1);
  await site.restart("SIGINT");
  await expectMoved(2);

  // Nothing has called Pipes in the stack's region.
  const account = new BackendAccount({ id, stackyard: site });
  const { In, Out } = await account.resources("app");
  await account.sqs.sendMessage({ QueueUrl: In!.PhysicalResourceId, MessageBody: "hello" });
  expect(await account.receive(Out!.PhysicalResourceId!, 1)).toMatchObject([{ json: { body: "hello" } }]);
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect((await account.client(Pipes).listPipes({})).Pipes).toEqual([]);
});
