// Mistakes that AWS refuses and moto takes, and valid templates that moto would refuse or get wrong.
import { APIGateway } from "@aws-sdk/client-api-gateway";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { IAM } from "@aws-sdk/client-iam";
import { Route53 } from "@aws-sdk/client-route-53";
import { SFN } from "@aws-sdk/client-sfn";
import { SNS } from "@aws-sdk/client-sns";
import { expect, test } from "vitest";
import { getAtt, needed, ref, ROLE_ARN } from "../contract/shared.js";
import { execute, propose } from "../lifecycle/support.js";
import { outputsOf, refusal } from "../support/account.js";
import { driftOf } from "../support/drift.js";
import { queuePolicy } from "../support/policies.js";
import { BackendAccount } from "./backend-account.js";

const PolicyDocument = { Statement: [{ Effect: "Allow", Principal: "*", Action: "*", Resource: "*" }] };
const table = (properties = {}) =>
  needed("DynamoDB::Table", {
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
    KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
    ...properties,
  });
const leadingTo = (Next: string) => ({ StartAt: "A", States: { A: { Type: "Pass", Next }, B: { Type: "Succeed" } } });
const machine = (Next: string) =>
  needed("StepFunctions::StateMachine", { RoleArn: ROLE_ARN, Definition: leadingTo(Next) });
const lifecycle = (rule: object) =>
  needed("S3::Bucket", { LifecycleConfiguration: { Rules: [{ Status: "Enabled", ...rule }] } });

test.concurrent.for<[string, object, RegExp]>([
  [
    "a machine that leads to a missing state",
    machine("C"),
    /Missing 'Next' target: C at \/States\/A\/Next.*' \(Service: Sfn, Status Code: 400, Request ID: [\w-]+\) \(SDK Attempt Count: 1\)".*InvalidRequest/,
  ],
  [
    "a policy for nobody",
    needed("IAM::Policy", { PolicyName: "p", PolicyDocument }),
    /"At least one of \[Groups,Roles,Users\] must be non-empty\." .*InvalidRequest/,
  ],
  [
    "a key that is not defined",
    table({ KeySchema: ["HASH", "RANGE"].map((KeyType, index) => ({ AttributeName: ["id", "at"][index], KeyType })) }),
    /not defined in AttributeDefinitions.*InvalidRequest/,
  ],
  [
    "a transition in the past",
    lifecycle({ Transitions: [{ StorageClass: "GLACIER", TransitionInDays: -5 }] }),
    /'Days' in Transition action must be nonnegative \(Service: S3/,
  ],
])("%s fails", async ([, Subject, reason]) => {
  const account = new BackendAccount();
  const stack = await account.create("app", { Resources: { Subject } }, { Capabilities: ["CAPABILITY_IAM"] });
  expect([stack.StackStatus, await account.failures()]).toEqual(["ROLLBACK_COMPLETE", [expect.stringMatching(reason)]]);
});

test.concurrent("an invalid definition leaves a state machine as it was", async () => {
  const account = new BackendAccount();
  const sfn = account.client(SFN);
  const { Machine: stateMachineArn } = await account.deploy({ Machine: machine("B") });
  expect(await account.refused({ Machine: machine("A") })).toContain('State "B" is not reachable.');
  const definition = JSON.stringify(leadingTo("A"));
  expect((await refusal(sfn.updateStateMachine({ stateMachineArn, definition }))).code).toBe("InvalidDefinition");
  expect(await sfn.validateStateMachineDefinition({ definition })).toMatchObject({
    result: "FAIL",
    diagnostics: [{ code: "MISSING_TRANSITION_TARGET", location: "/States/B" }],
  });
  expect(JSON.parse((await sfn.describeStateMachine({ stateMachineArn })).definition!)).toEqual(leadingTo("B"));
});

test.concurrent("a table has a StreamArn only with a stream, and says when it is protected", async () => {
  const account = new BackendAccount();
  const Outputs = { Stream: { Value: getAtt("Table", "StreamArn") } };
  expect((await account.create("none", { Resources: { Table: table() }, Outputs })).StackStatus).toBe(
    "ROLLBACK_COMPLETE",
  );
  expect((await account.events("none")).map((event) => event.ResourceStatusReason)).toContain(
    "Attribute 'StreamArn' does not exist. Rollback requested by user.",
  );

  const { Table: TableName } = await account.deploy({ Table: table() });
  const Table = table({ StreamSpecification: { StreamViewType: "KEYS_ONLY" }, DeletionProtectionEnabled: true });
  const Copy = needed("SSM::Parameter", { Type: "String", Value: getAtt("Table", "StreamArn") });
  const stack = await execute(account, await propose(account, { Resources: { Table, Copy }, Outputs }));
  const { LatestStreamArn } = (await account.client(DynamoDB).describeTable({ TableName })).Table!;
  expect(outputsOf(stack)).toEqual({ Stream: LatestStreamArn });
  expect((await account.delete("app")).StackStatus).toBe("DELETE_FAILED");
  expect((await account.failures()).join()).toContain("deletion protection");
});

test.concurrent("a SAM API takes IAM authorization", async () => {
  const account = new BackendAccount();
  const event = (Path: string, Auth: object) => ({ Type: "Api", Properties: { Path, Method: "get", Auth } });
  const Hello = needed("Serverless::Function", {
    Runtime: "nodejs20.x",
    Handler: "index.handler",
    InlineCode: "exports.handler = async () => ({ statusCode: 200 });",
    Events: {
      Caller: event("/caller", { Authorizer: "AWS_IAM" }),
      NoRole: event("/none", { Authorizer: "AWS_IAM", InvokeRole: "NONE" }),
    },
  });
  const ids = await account.deploy({ Hello }, { Transform: "AWS::Serverless-2016-10-31" });
  const [api, restApiId] = [account.client(APIGateway), ids.ServerlessRestApi];
  const resourceId = (await api.getResources({ restApiId })).items!.find(({ path }) => path === "/caller")!.id;
  expect(await api.getMethod({ restApiId, resourceId, httpMethod: "GET" })).toMatchObject({
    authorizationType: "AWS_IAM",
    methodIntegration: { credentials: "arn:aws:iam::*:user/*" },
  });
  expect(await driftOf(account)).toEqual([]);
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
});

test.concurrent("an API survives dropping a path that has a child from elsewhere", async () => {
  const account = new BackendAccount();
  const api = account.client(APIGateway);
  const get = { "x-amazon-apigateway-integration": { $ref: "#/components/x-amazon-apigateway-integrations/mock" } };
  const withPaths = (...paths: string[]) => ({
    Api: needed("ApiGateway::RestApi", {
      Body: {
        ...{ openapi: "3.0.1", info: { title: "shop" } },
        components: { "x-amazon-apigateway-integrations": { mock: { type: "mock" } } },
        paths: Object.fromEntries(paths.map((path) => [path, { get }])),
      },
    }),
  });
  const { Api: restApiId } = await account.deploy(withPaths("/a/b", "/c", "/d"));
  const listed = async () =>
    Object.fromEntries(
      (await api.getResources({ restApiId, embed: ["methods"] })).items!.map((one) => [one.path, one]),
    );
  await api.createResource({ restApiId, parentId: (await listed())["/a/b"].id, pathPart: "theirs" });
  await account.deploy(withPaths("/d"));
  const after = await listed();
  expect(Object.keys(after).sort()).toEqual(["/", "/a", "/a/b", "/a/b/theirs", "/d"]);
  expect(after["/a/b"].resourceMethods?.GET).toBeUndefined();
  expect(after["/d"].resourceMethods.GET.methodIntegration.type).toBe("MOCK");
  await api.deleteResource({ restApiId, resourceId: after["/a"].id });
  expect(Object.keys(await listed()).sort()).toEqual(["/", "/d"]);
});

test.concurrent("a queue subscribes to a topic in another region", async () => {
  const account = new BackendAccount();
  const sns = new BackendAccount({ id: account.id, region: "eu-west-1" }).client(SNS);
  const { TopicArn } = await sns.createTopic({ Name: "news" });
  const feed = { TopicArn, Region: "eu-west-1", Protocol: "sqs", Endpoint: getAtt("Inbox"), RawMessageDelivery: true };
  const { Inbox } = await account.deploy({
    Inbox: needed("SQS::Queue"),
    Open: queuePolicy(["Inbox"], "sns"),
    Feed: needed("SNS::Subscription", feed),
  });
  await sns.publish({ TopicArn, Message: '"hello"' });
  expect(await account.receive(Inbox!, 1)).toMatchObject([{ json: "hello" }]);
  expect(await driftOf(account)).toEqual([]);
  await account.delete("app");
  expect((await sns.listSubscriptionsByTopic({ TopicArn })).Subscriptions).toEqual([]);
});

test.concurrent("what a template drops from a queue and a topic", async () => {
  const account = new BackendAccount();
  const RedriveAllowPolicy = { redrivePermission: "denyAll" };
  const kept = {
    Topic: needed("SNS::Topic"),
    Access: needed("SQS::QueuePolicy", { Queues: [ref("Queue")], PolicyDocument }),
  };
  const { Queue: QueueUrl, Topic: TopicArn } = await account.deploy({
    ...kept,
    Queue: needed("SQS::Queue", { RedriveAllowPolicy, MaximumMessageSize: 2048, SqsManagedSseEnabled: false }),
    Open: needed("SNS::TopicPolicy", { Topics: [ref("Topic")], PolicyDocument }),
  });
  const read = async (name: "All" | "RedriveAllowPolicy") =>
    (await account.sqs.getQueueAttributes({ QueueUrl, AttributeNames: [name] })).Attributes!;
  expect(await read("RedriveAllowPolicy")).toEqual({ RedriveAllowPolicy: JSON.stringify(RedriveAllowPolicy) });

  await account.deploy({ ...kept, Queue: needed("SQS::Queue") });
  const after = await read("All");
  expect(after).toMatchObject({ MaximumMessageSize: "262144", SqsManagedSseEnabled: "false" });
  expect([after.RedriveAllowPolicy, JSON.parse(after.Policy!)]).toEqual([undefined, PolicyDocument]);
  const { Policy } = (await account.client(SNS).getTopicAttributes({ TopicArn })).Attributes!;
  expect(JSON.parse(Policy!).Statement).toMatchObject([{ Sid: "__default_statement_ID" }]);
  expect(await refusal(account.client(IAM).getRole({ RoleName: "r" }))).toMatchObject({
    message: "The role with name r cannot be found.",
  });
});

test.concurrent("a function's log group exists from its first invocation, until it is deleted", async () => {
  const account = new BackendAccount();
  const logGroupName = "/aws/lambda/listener";
  const names = async (query = {}) =>
    (await account.logs.describeLogGroups(query)).logGroups!.map((one) => one.logGroupName);
  const resources = { Listener: account.listener(), Other: needed("Logs::LogGroup", { LogGroupName: "other" }) };
  await account.deploy(resources);
  expect(await names()).toEqual(["other"]);
  const invoke = () => account.lambda.invoke({ FunctionName: "listener" }).then(() => account.heard(1));
  await invoke();
  expect(await names({ logGroupNamePrefix: logGroupName })).toEqual([logGroupName]);
  const { logGroups, nextToken } = await account.logs.describeLogGroups({ limit: 1 });
  expect([logGroups!.length, await names({ nextToken })]).toEqual([1, ["other"]]);
  await account.logs.deleteLogGroup({ logGroupName });
  expect(await names()).toEqual(["other"]);

  await invoke();
  expect(await names()).toEqual([logGroupName, "other"]);
  await expect(account.logs.createLogGroup({ logGroupName })).rejects.toThrow("already exists");
  const Own = needed("Logs::LogGroup", { LogGroupName: { "Fn::Sub": "/aws/lambda/${Listener}" } });
  const failed = await account.update("app", { Resources: { ...resources, Own } });
  expect([failed.StackStatus, await account.failures()]).toEqual([
    "UPDATE_ROLLBACK_COMPLETE",
    expect.arrayContaining([expect.stringContaining("already exists")]),
  ]);

  await account.deploy({ Other: resources.Other });
  const resourceArn = `arn:aws:logs:us-east-1:${account.id}:log-group:${logGroupName}`;
  await account.logs.putRetentionPolicy({ logGroupName, retentionInDays: 7 });
  await account.logs.tagResource({ resourceArn, tags: { team: "a" } });
  expect((await account.logs.listTagsForResource({ resourceArn })).tags).toEqual({ team: "a" });
  expect((await account.logs.describeLogGroups({ logGroupNamePrefix: "/aws" })).logGroups).toMatchObject([
    { logGroupName, retentionInDays: 7 },
  ]);
  await account.heard(1);
});

test.concurrent("a weighted record goes alone, and can come back", async () => {
  const account = new BackendAccount();
  const Zone = needed("Route53::HostedZone", { Name: "shop.test" });
  const record = (host: string) =>
    needed("Route53::RecordSet", {
      ...{ HostedZoneId: ref("Zone"), Name: `${host}.shop.test`, Type: "A", TTL: 60 },
      ...{ ResourceRecords: ["192.0.2.1"], SetIdentifier: "blue", Weight: 1 },
    });
  const namesAfter = async (records: object) => {
    const { Zone: HostedZoneId } = await account.deploy({ Zone, ...records });
    const { ResourceRecordSets } = await account.client(Route53).listResourceRecordSets({ HostedZoneId });
    return ResourceRecordSets!.filter(({ Type }) => Type === "A").map(({ Name }) => Name);
  };
  const [Api, Www] = [record("api"), record("www")];
  await namesAfter({ Api, Www });
  const HostedZoneId = (await account.resources("app")).Zone!.PhysicalResourceId;
  const { ResourceRecordSets, MaxItems } = await account.client(Route53).listResourceRecordSets({ HostedZoneId });
  expect([MaxItems, ResourceRecordSets!.find(({ Type }) => Type === "SOA")!.ResourceRecords]).toEqual([
    300,
    [{ Value: expect.stringMatching(/^ns-\S+ awsdns-hostmaster\.amazon\.com\. 1 7200 900 1209600 86400$/) }],
  ]);
  expect(await namesAfter({ Www })).toEqual(["www.shop.test."]);
  expect(await namesAfter({ Api, Www })).toEqual(["api.shop.test.", "www.shop.test."]);
});

test.concurrent("a FIFO queue keeps the throughput settings that its template drops", async () => {
  const account = new BackendAccount();
  const settings = { DeduplicationScope: "messageGroup", FifoThroughputLimit: "perMessageGroupId" };
  await account.deploy({ Queue: needed("SQS::Queue", { FifoQueue: true, ...settings }) });
  const { Queue: QueueUrl } = await account.deploy({ Queue: needed("SQS::Queue", { FifoQueue: true }) });
  expect((await account.sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes).toMatchObject(
    settings,
  );
});
