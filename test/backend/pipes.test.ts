// EventBridge Pipes. The rules of templates and of validation have tables in services/pipes.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { Kinesis } from "@aws-sdk/client-kinesis";
import { type CreatePipeRequest, Pipes } from "@aws-sdk/client-pipes";
import { SFN } from "@aws-sdk/client-sfn";
import { describe, expect, test } from "vitest";
import { getAtt, needed, ref, ROLE_ARN } from "../contract/shared.js";
import { eventually, refusal } from "../support/account.js";
import { queuePolicy } from "../support/policies.js";
import { table } from "../support/templates.js";
import { BackendAccount } from "./backend-account.js";

const pipe = (Source: unknown, Target: unknown, more = {}) =>
  needed("Pipes::Pipe", { RoleArn: ROLE_ARN, Source, Target, ...more });
const Queue = needed("SQS::Queue");
const Stream = needed("Kinesis::Stream", { Name: "clicks", ShardCount: 1 });
const fromStart = (more = {}) => ({ KinesisStreamParameters: { StartingPosition: "TRIM_HORIZON", ...more } });
const filter = (pattern: object) => ({ FilterCriteria: { Filters: [{ Pattern: JSON.stringify(pattern) }] } });

class PipesAccount extends BackendAccount {
  readonly pipes = this.client(Pipes);

  createPipe(Name: string, Source: string, Target: string, more: Partial<CreatePipeRequest> = {}) {
    return this.pipes.createPipe({ Name, Source, Target, RoleArn: this.role, ...more });
  }

  send(QueueUrl: string | undefined, ...bodies: unknown[]) {
    const Entries = bodies.map((body, index) => ({ Id: `m${index}`, MessageBody: JSON.stringify(body) }));
    return this.sqs.sendMessageBatch({ QueueUrl, Entries });
  }

  put(...values: unknown[]) {
    const Records = values.map((value) => ({ Data: Buffer.from(JSON.stringify(value)), PartitionKey: "key" }));
    return this.client(Kinesis).putRecords({ StreamName: "clicks", Records });
  }

  async bodies(QueueUrl: string | undefined, count: number) {
    return (await this.receive(QueueUrl!, count)).map(({ json }) => json);
  }

  holds(QueueUrl: string | undefined, count: number) {
    return eventually(async () => {
      const { Attributes } = await this.sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
      expect(Attributes).toMatchObject({
        ApproximateNumberOfMessages: String(count),
        ApproximateNumberOfMessagesNotVisible: "0",
      });
    });
  }
}

describe.concurrent("a pipe", () => {
  test("filters and transforms, until an update drops both", async () => {
    const account = new PipesAccount();
    const resources = (more = {}) => ({ In: Queue, Out: Queue, Pipe: pipe(getAtt("In"), getAtt("Out"), more) });
    const { In, Out } = await account.deploy(
      resources({
        SourceParameters: filter({ body: { n: [1] } }),
        TargetParameters: { InputTemplate: '{"got": <$.body.n>}' },
      }),
    );
    expect((await account.resources("app")).Pipe!.ResourceStatusReason).toBeUndefined();
    await account.send(In, { n: 1 }, { n: 2 });
    expect(await account.bodies(Out, 1)).toEqual([{ got: 1 }]);
    await account.holds(In, 0);

    await account.deploy(resources());
    await account.send(In, { n: 3 });
    expect(await account.bodies(Out, 1)).toMatchObject([{ body: '{"n":3}', eventSource: "aws:sqs" }]);
  });

  test("is started, stopped, deleted and made again through the API", async () => {
    const account = new PipesAccount();
    const [{ pipes }, from, to, Name] = [account, await account.queue("in"), await account.queue("out"), "orders"];
    const creates = [1, 2].map(() => account.createPipe(Name, from.arn, to.arn, { DesiredState: "STOPPED" }));
    const outcomes = await Promise.all(creates.map((one) => one.then(({ Arn }) => Arn).catch(({ name }) => name)));
    expect(outcomes.sort()).toEqual(["ConflictException", `arn:aws:pipes:us-east-1:${account.id}:pipe/orders`]);
    await account.send(from.url, 1);
    expect(await pipes.describePipe({ Name })).toMatchObject({ DesiredState: "STOPPED", CurrentState: "STOPPED" });

    await pipes.startPipe({ Name });
    expect(await account.bodies(to.url, 1)).toMatchObject([{ body: "1" }]);
    expect((await pipes.listPipes({ CurrentState: "RUNNING" })).Pipes).toMatchObject([{ Name, Target: to.arn }]);
    await account.holds(from.url, 0);
    await pipes.stopPipe({ Name });
    await account.send(from.url, 2);
    await account.holds(from.url, 1);

    await pipes.deletePipe({ Name });
    expect(await refusal(pipes.startPipe({ Name }))).toMatchObject({ code: "NotFoundException" });
    expect(await refusal(account.createPipe(Name, `${from.arn}-missing`, to.arn))).toMatchObject({
      code: "ValidationException",
      message: expect.stringContaining("in-missing cannot be read"),
    });
    await account.createPipe(Name, from.arn, to.arn, { TargetParameters: { InputTemplate: '{"again": <$.body>}' } });
    expect(await account.bodies(to.url, 1)).toEqual([{ again: 2 }]);
  });

  test("is enriched by a function, and retries only what its target reports as failed", async () => {
    const account = new PipesAccount();
    const body = `
      if (event[0].enrich) return event.filter(({ n }) => n > 0).map(({ n, messageId }) => ({ messageId, n: n * 10 }));
      return { batchItemFailures: event.filter(({ n }) => n === 20).map(({ messageId }) => ({ itemIdentifier: messageId })) };`;
    const { In, Dead, Pipe } = await account.deploy({
      Listener: account.listener(body),
      Dead: Queue,
      In: needed("SQS::Queue", {
        VisibilityTimeout: 2,
        RedrivePolicy: { deadLetterTargetArn: getAtt("Dead"), maxReceiveCount: 2 },
      }),
      Pipe: pipe(getAtt("In"), getAtt("Listener"), {
        DesiredState: "STOPPED",
        Enrichment: getAtt("Listener"),
        EnrichmentParameters: { InputTemplate: '{"enrich": true, "n": <$.body>, "messageId": <$.messageId>}' },
      }),
    });
    await account.send(In, 0, 1, 2);
    await account.pipes.startPipe({ Name: Pipe });
    expect(await account.bodies(Dead, 1)).toEqual([2]);
    const numbers = (await account.heard(4)).map((event) => event.map(({ n }: { n: number }) => n));
    expect(numbers).toEqual([[0, 1, 2], [10, 20], [2], [20]]);
  });

  test("bisects a stream's batch, and tells the dead-letter queue of the record that fails", async () => {
    const account = new PipesAccount();
    const { Dead, Pipe } = await account.deploy({
      Listener: account.listener('if (event.some(({ data }) => atob(data) === "2")) throw new Error("Poison");'),
      Dead: Queue,
      Stream,
      Pipe: pipe(getAtt("Stream"), getAtt("Listener"), {
        DesiredState: "STOPPED",
        SourceParameters: fromStart({
          OnPartialBatchItemFailure: "AUTOMATIC_BISECT",
          MaximumRetryAttempts: 1,
          DeadLetterConfig: { Arn: getAtt("Dead") },
        }),
      }),
    });
    const { Records } = await account.put(1, 2);
    const { Arn } = await account.pipes.startPipe({ Name: Pipe });
    expect(await account.bodies(Dead, 1)).toMatchObject([
      {
        context: { partnerResourceArn: Arn, condition: "RetryAttemptsExhausted" },
        KinesisBatchInfo: { startSequenceNumber: Records![1]!.SequenceNumber, batchSize: 1 },
      },
    ]);
    const events = await account.heard(4);
    expect(events.map((event) => event.map(({ data }: { data: string }) => atob(data)).join())).toEqual([
      "1,2",
      "1",
      "2",
      "2",
    ]);
    expect(events[0][0]).toMatchObject({ partitionKey: "key", eventSource: "aws:kinesis" });
  });

  test("takes a table's changes to a bus", async () => {
    const account = new PipesAccount();
    const { Table, Out } = await account.deploy({
      Table: table({ StreamSpecification: { StreamViewType: "NEW_IMAGE" } }),
      Bus: needed("Events::EventBus", { Name: "shop" }),
      Out: Queue,
      Open: queuePolicy(["Out"], "events"),
      Rule: needed("Events::Rule", {
        EventBusName: ref("Bus"),
        EventPattern: { source: ["Pipe changes"] },
        Targets: [{ Id: "out", Arn: getAtt("Out") }],
      }),
      Pipe: pipe(getAtt("Table", "StreamArn"), getAtt("Bus"), {
        Name: "changes",
        SourceParameters: {
          DynamoDBStreamParameters: { StartingPosition: "LATEST" },
          ...filter({ eventName: ["REMOVE"] }),
        },
        TargetParameters: { EventBridgeEventBusParameters: { DetailType: "$.eventName" } },
      }),
    });
    const Keys = { id: { S: "a" } };
    await account.client(DynamoDB).putItem({ TableName: Table, Item: Keys });
    await account.client(DynamoDB).deleteItem({ TableName: Table, Key: Keys });
    expect(await account.bodies(Out, 1)).toMatchObject([{ "detail-type": "REMOVE", detail: { dynamodb: { Keys } } }]);
  });

  test("is one of several that read a stream, each for another kind of target", async ({ onTestFinished }) => {
    const requests: string[] = [];
    const server = createServer(async (request, response) => {
      requests.push(`${request.url} ${await text(request)}`);
      response.end('{"id": "enriched"}');
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());

    const account = new PipesAccount();
    const InputTemplate = '{"id": <$.data.id>}';
    const to = (target: unknown, parameters = {}, more = {}) =>
      pipe(getAtt("Stream"), target, {
        SourceParameters: fromStart(),
        TargetParameters: { InputTemplate, ...parameters },
        ...more,
      });
    const ids = await account.deploy({
      Stream,
      Fifo: needed("SQS::Queue", { FifoQueue: true }),
      ToFifo: to(getAtt("Fifo"), {
        SqsQueueParameters: { MessageGroupId: "$.data.id", MessageDeduplicationId: "$.sequenceNumber" },
      }),
      Feed: Queue,
      Open: queuePolicy(["Feed"], "sns"),
      Topic: needed("SNS::Topic", { Subscription: [{ Protocol: "sqs", Endpoint: getAtt("Feed") }] }),
      ToTopic: to(ref("Topic")),
      Copy: needed("Kinesis::Stream", { ShardCount: 1 }),
      ToCopy: to(getAtt("Copy"), { KinesisStreamParameters: { PartitionKey: "$.data.id" } }),
      Group: needed("Logs::LogGroup"),
      FromCopy: pipe(getAtt("Copy"), getAtt("Group"), {
        SourceParameters: fromStart(),
        TargetParameters: {
          InputTemplate: "Saw <$.data.id>",
          CloudWatchLogsParameters: { LogStreamName: "$.partitionKey" },
        },
      }),
      Bucket: needed("S3::Bucket"),
      Firehose: needed("KinesisFirehose::DeliveryStream", {
        ExtendedS3DestinationConfiguration: { BucketARN: getAtt("Bucket"), RoleARN: ROLE_ARN },
      }),
      ToFirehose: to(getAtt("Firehose")),
      Listener: account.listener(),
      ToFunction: to(getAtt("Listener"), { LambdaFunctionParameters: { InvocationType: "FIRE_AND_FORGET" } }),
      Connection: needed("Events::Connection", {
        AuthorizationType: "API_KEY",
        AuthParameters: { ApiKeyAuthParameters: { ApiKeyName: "key", ApiKeyValue: "value" } },
      }),
      Hook: needed("Events::ApiDestination", {
        ConnectionArn: getAtt("Connection"),
        HttpMethod: "POST",
        InvocationEndpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}/*`,
      }),
      ToHook: to(
        getAtt("Hook"),
        { InputTemplate: "", HttpParameters: { PathParameterValues: ["$.id"] } },
        {
          Enrichment: getAtt("Hook"),
          EnrichmentParameters: { InputTemplate, HttpParameters: { PathParameterValues: ["$.data.id"] } },
        },
      ),
    });
    // A pipe that took its first delivery for a failure would never come to the second.
    const seen: string[] = [];
    const sent = (id: string) => `{"id": "${id}"}`;
    for (const id of ["a", "b"]) {
      await account.put({ id });
      seen.push(id);
      const { Messages } = await account.sqs.receiveMessage({
        QueueUrl: ids.Fifo,
        WaitTimeSeconds: 20,
        VisibilityTimeout: 600,
        MessageSystemAttributeNames: ["MessageGroupId"],
      });
      expect(Messages).toMatchObject([{ Body: sent(id), Attributes: { MessageGroupId: id } }]);
      expect(await account.bodies(ids.Feed, 1)).toMatchObject([{ Message: sent(id) }]);
      expect(await account.heard(seen.length)).toContainEqual([{ id }]);
      await eventually(async () => {
        expect(requests).toEqual(seen.flatMap((one) => [`/${one} ${sent(one)}`, '/enriched {"id":"enriched"}']));
        const { events } = await account.logs.filterLogEvents({ logGroupName: ids.Group });
        expect(events).toMatchObject(seen.map((one) => ({ logStreamName: one, message: `Saw ${one}` })));
        const { Contents = [] } = await account.s3.listObjectsV2({ Bucket: ids.Bucket });
        const objects = await Promise.all(Contents.map(({ Key }) => account.s3.getObject({ Bucket: ids.Bucket, Key })));
        expect((await Promise.all(objects.map(({ Body }) => Body!.transformToString()))).sort()).toEqual(
          seen.map(sent),
        );
      });
    }
  });

  test("is enriched by an express machine, starts a standard one, and stops if it is to wait for that", async () => {
    const account = new PipesAccount();
    const machine = (StateMachineType: string, state: object) =>
      needed("StepFunctions::StateMachine", {
        RoleArn: ROLE_ARN,
        StateMachineType,
        Definition: { StartAt: "Only", States: { Only: { Type: "Pass", End: true, ...state } } },
      });
    const { In, Standard, Pipe } = await account.deploy({
      In: Queue,
      Express: machine("EXPRESS", { Parameters: { "first.$": "$[0].body" } }),
      Standard: machine("STANDARD", {}),
      Pipe: pipe(getAtt("In"), ref("Standard"), { Enrichment: ref("Express") }),
    });
    await account.send(In, 7);
    await eventually(async () =>
      expect(await account.pipes.describePipe({ Name: Pipe })).toMatchObject({
        CurrentState: "STOPPED",
        StateReason: expect.stringContaining("FIRE_AND_FORGET"),
      }),
    );
    const TargetParameters = { StepFunctionStateMachineParameters: { InvocationType: "FIRE_AND_FORGET" as const } };
    await account.pipes.updatePipe({ Name: Pipe, RoleArn: account.role, TargetParameters });
    await account.holds(In, 0);
    const states = account.client(SFN);
    const { executions } = await states.listExecutions({ stateMachineArn: Standard });
    expect(executions).toHaveLength(1);
    const { input } = await states.describeExecution({ executionArn: executions![0]!.executionArn });
    expect(JSON.parse(input!)).toEqual([{ first: "7" }]);
  });

  test("says in its status reason what does not run", async () => {
    const account = new PipesAccount();
    const { Kafka } = await account.deploy({
      In: Queue,
      Kafka: pipe("smk://broker:9092", getAtt("In"), {
        SourceParameters: { SelfManagedKafkaParameters: { TopicName: "orders" } },
      }),
      Task: pipe(getAtt("In"), `arn:aws:ecs:us-east-1:${account.id}:cluster/jobs`),
    });
    expect(await account.resources("app")).toMatchObject({
      Kafka: { ResourceStatusReason: "Stackyard: It does not run. Only SQS, Kinesis and DynamoDB are polled." },
      Task: { ResourceStatusReason: expect.stringMatching(/^Stackyard: It does not run. Only functions, /) },
    });
    expect(await account.pipes.describePipe({ Name: Kafka })).toMatchObject({ CurrentState: "STOPPED" });
  });
});
