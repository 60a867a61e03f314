// What services do for an account's resources: as a role, or as themselves by a destination's policy.
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { IAM } from "@aws-sdk/client-iam";
import { Scheduler } from "@aws-sdk/client-scheduler";
import { SFN } from "@aws-sdk/client-sfn";
import { SNS } from "@aws-sdk/client-sns";
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import { expect, test } from "vitest";
import { getAtt, ref } from "../contract/shared.js";
import { eventually, outputsOf, refusal } from "../support/account.js";
import { admitting, allow, denialsOf, document, makeRole, policyText, queuePolicy } from "../support/policies.js";
import { servicePrincipal, serviceRole, trusting } from "../support/policies.js";
import { BackendAccount, permission } from "./backend-account.js";

const QUEUE = { Type: "AWS::SQS::Queue" };
const EVENT = { Entries: [{ Source: "shop", DetailType: "Order", Detail: "{}" }] };

const deniedIn = (account: BackendAccount, ...expected: object[]) =>
  eventually(async () =>
    expect(await denialsOf(account)).toEqual(
      expect.arrayContaining(expected.map((one) => expect.objectContaining(one))),
    ),
  );

test("a rule reaches a queue and a topic only by their policies, or by its role", async () => {
  const account = new BackendAccount();
  const [events, sns] = [account.client(EventBridge), account.client(SNS)];
  const [target, dead] = [await account.queue("target", []), await account.queue("dead")];
  const { TopicArn } = await sns.createTopic({ Name: "news" });
  const { RuleArn } = await events.putRule({ Name: "r", EventPattern: '{"source":["shop"]}' });
  const aim = (more = {}) =>
    events.putTargets({
      Rule: "r",
      Targets: [{ Id: "1", Arn: target.arn, DeadLetterConfig: { Arn: dead.arn }, ...more }],
    });
  const admit = (SourceArn: string) => {
    const Policy = policyText({ ...admitting("events"), Condition: { ArnEquals: { "aws:SourceArn": SourceArn } } });
    return account.sqs.setQueueAttributes({ QueueUrl: target.url, Attributes: { Policy } });
  };
  const put = async (to: { url: string }) => (await events.putEvents(EVENT), (await account.receive(to.url, 1))[0]!);

  await aim();
  expect((await put(dead)).MessageAttributes!.ERROR_CODE!.StringValue).toBe("NO_PERMISSIONS");
  await admit(RuleArn!);
  await put(target);
  await admit(`${RuleArn}2`);
  await put(dead);

  const role = await makeRole(account, "sender", servicePrincipal("events"));
  await aim({ RoleArn: role.arn });
  await put(dead);
  await role.may(allow("sqs:SendMessage", target.arn));
  await put(target);
  await account
    .client(IAM)
    .updateAssumeRolePolicy({ RoleName: "sender", PolicyDocument: policyText(trusting(servicePrincipal("sns"))) });
  expect((await put(dead)).MessageAttributes!.ERROR_MESSAGE!.StringValue).toContain("not authorized to assume");

  // A topic's default policy does not admit EventBridge.
  await aim({ Arn: TopicArn });
  await put(dead);
});

const writingLogs = (Resource: string) =>
  document(allow(["logs:CreateLogStream", "logs:PutLogEvents"], Resource, { Principal: servicePrincipal("events") }));
const ruleTo = (target: string) => ({
  Type: "AWS::Events::Rule",
  Properties: { EventPattern: { source: ["shop"] }, Targets: [{ Id: "1", Arn: getAtt(target, "Arn") }] },
});

test.each(["the account's", "its own"])("a rule writes to a log group by %s policy, and not without", async (kind) => {
  const account = new BackendAccount();
  const group = (more = {}) => ({ Type: "AWS::Logs::LogGroup", Properties: { LogGroupName: "events", ...more } });
  await account.deploy({ Group: group(), Rule: ruleTo("Group") });
  await account.client(EventBridge).putEvents(EVENT);
  await deniedIn(account, { principal: "events.amazonaws.com", action: "logs:PutLogEvents" });

  const policy = writingLogs("arn:aws:logs:*:*:log-group:events:*");
  const Properties = { PolicyName: "writers", PolicyDocument: JSON.stringify(policy) };
  const admitted =
    kind === "its own"
      ? { Group: group({ ResourcePolicyDocument: policy }) }
      : { Group: group(), Policy: { Type: "AWS::Logs::ResourcePolicy", Properties } };
  await account.deploy({ ...admitted, Rule: ruleTo("Group") });
  await account.client(EventBridge).putEvents(EVENT);
  await eventually(async () =>
    expect((await account.client(CloudWatchLogs).filterLogEvents({ logGroupName: "events" })).events).toHaveLength(1),
  );
});

test("a policy that is only recorded may admit a service", async () => {
  const account = new BackendAccount();
  const PolicyDocument = document(allow("lambda:InvokeFunction", "*", { Principal: servicePrincipal("events") }));
  await account.deploy({
    Listener: account.listener(),
    Policy: {
      Type: "AWS::Lambda::ResourcePolicy",
      Properties: { ResourceArn: getAtt("Listener", "Arn"), PolicyDocument },
    },
    Rule: ruleTo("Listener"),
  });
  await account.client(EventBridge).putEvents(EVENT);
  expect(await account.heard(1)).toMatchObject([{ source: "shop" }]);
});

test("a topic leaves out the queues that do not admit it, also in a batch", async () => {
  const account = new BackendAccount();
  const sns = account.client(SNS);
  const [open, shut, filtered, dead] = [
    await account.queue("open"),
    await account.queue("shut", []),
    await account.queue("filtered", []),
    await account.queue("dead"),
  ];
  const { TopicArn } = await sns.createTopic({ Name: "news" });
  const subscribe = (Endpoint: string, Attributes = {}) =>
    sns.subscribe({ TopicArn, Protocol: "sqs", Endpoint, Attributes });
  await subscribe(open.arn);
  await subscribe(shut.arn, { RedrivePolicy: JSON.stringify({ deadLetterTargetArn: dead.arn }) });
  await subscribe(filtered.arn, { FilterPolicy: '{"kind":["other"]}' });
  await sns.publish({ TopicArn, Message: "1" });
  await sns.publishBatch({ TopicArn, PublishBatchRequestEntries: [{ Id: "a", Message: "2" }] });
  for (const { url } of [open, dead])
    expect((await account.receive(url, 2)).map(({ json }) => json.Message)).toEqual(["1", "2"]);
  expect((await account.sqs.receiveMessage({ QueueUrl: shut.url })).Messages ?? []).toEqual([]);
  expect(await denialsOf(account)).toMatchObject([{ principal: "sns.amazonaws.com", resource: shut.arn, count: 2 }]);
});

test("a bucket takes only destinations that admit it, and is not ahead of a policy that its stack is making", async () => {
  const notifying = (configuration: object) => ({
    Type: "AWS::S3::Bucket",
    Properties: { NotificationConfiguration: configuration },
  });
  const Event = "s3:ObjectCreated:*";
  const toQueue = {
    Queue: QUEUE,
    Bucket: notifying({ QueueConfigurations: [{ Event, Queue: getAtt("Queue", "Arn") }] }),
  };
  const toFunction = (account: BackendAccount) => ({
    Listener: account.listener(),
    Bucket: notifying({ LambdaConfigurations: [{ Event, Function: getAtt("Listener", "Arn") }] }),
  });
  const [first, second, third] = [new BackendAccount(), new BackendAccount(), new BackendAccount()];
  await third.fault({ logicalId: "Policy", delaySeconds: 3 });
  const [noPolicy, noPermission] = await Promise.all([
    first.refused(toQueue),
    second.refused(toFunction(second)),
    third.deploy({ ...toQueue, Policy: queuePolicy(["Queue"], "s3") }),
  ]);
  for (const reason of [noPolicy, noPermission])
    expect(reason).toContain("Unable to validate the following destination configurations");
  expect((await first.s3.listBuckets({})).Buckets ?? []).toEqual([]);
  expect(await denialsOf(third)).toEqual([]);
});

test("a function's role must trust Lambda, and be allowed its source, its dead letters and its own calls", async () => {
  const account = new BackendAccount();
  const [queue, dead] = [await account.queue("jobs"), await account.queue("dead")];
  const code = `exports.handler = async (event) => { console.log("HEARD", JSON.stringify(event.Records?.[0].body));
    return new (require("@aws-sdk/client-sqs").SQS)().listQueues({}).then(() => "listed", (error) => error.name) }`;
  const make = (Role: string, more = {}) => account.function("listener", { "index.js": code }, { Role, ...more });
  expect(await refusal(make((await makeRole(account)).arn))).toEqual({
    code: "InvalidParameterValueException",
    message: "The role defined for the function cannot be assumed by Lambda.",
  });
  const role = await makeRole(account, "fn", servicePrincipal("lambda"));
  await expect(make(role.arn, { DeadLetterConfig: { TargetArn: dead.arn } })).rejects.toThrow(
    "The provided execution role does not have permissions to call SendMessage",
  );
  await make(role.arn);
  const map = () => account.lambda.createEventSourceMapping({ FunctionName: "listener", EventSourceArn: queue.arn });
  await expect(map()).rejects.toThrow(
    "The function execution role does not have permissions to call ReceiveMessage on SQS",
  );
  await role.may(allow("sqs:*", queue.arn));
  await map();
  await role.may(allow("s3:*"));
  await deniedIn(account, { action: "sqs:ReceiveMessage", count: expect.toSatisfy((count) => count > 1) });
  await account.sqs.sendMessage({ QueueUrl: queue.url, MessageBody: "waits" });
  await deniedIn(account, { action: "sqs:ReceiveMessage", count: expect.toSatisfy((count) => count > 3) });
  expect(await account.logged("listener", "HEARD")).toEqual([]);
  await role.may(allow("sqs:*"));
  expect(await account.heard(1)).toEqual(["waits"]);

  expect(await account.value("listener")).toBe("listed");
  await role.may(allow("s3:*"));
  expect(await account.value("listener")).toBe("AccessDenied");
});

test("a state machine, a pipe and a schedule act as their roles", async () => {
  const account = new BackendAccount();
  const send = { Type: "Task", Resource: "arn:aws:states:::sqs:sendMessage", End: true };
  const machine = (role: string) => ({
    Type: "AWS::StepFunctions::StateMachine",
    Properties: {
      RoleArn: getAtt(role, "Arn"),
      StateMachineType: "EXPRESS",
      Definition: {
        StartAt: "Send",
        States: { Send: { ...send, Parameters: { QueueUrl: "${url}", MessageBody: "1" } } },
      },
      DefinitionSubstitutions: { url: ref("In") },
    },
  });
  const reading = allow(["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"], getAtt("In", "Arn"));
  const resources = (...more: object[]) => ({
    In: { ...QUEUE, Properties: { VisibilityTimeout: 1 } },
    Out: QUEUE,
    States: serviceRole("states", ...more),
    Pipes: serviceRole("pipes", reading, ...more),
    Machine: machine("States"),
    Stranger: machine("Pipes"),
    Pipe: {
      Type: "AWS::Pipes::Pipe",
      Properties: { RoleArn: getAtt("Pipes", "Arn"), Source: getAtt("In", "Arn"), Target: getAtt("Out", "Arn") },
    },
  });
  const ids = await account.deploy(resources());
  const run = (stateMachineArn = ids.Machine) => account.client(SFN).startSyncExecution({ stateMachineArn });
  expect(await run()).toMatchObject({
    status: "FAILED",
    error: expect.stringMatching(/^SQS\./),
    cause: expect.stringContaining("sqs:sendmessage"),
  });
  expect(await run(ids.Stranger)).toMatchObject({
    error: "States.TaskFailed",
    cause: expect.stringContaining("The principal states.amazonaws.com is not authorized to assume the provided role"),
  });
  await account.sqs.sendMessage({ QueueUrl: ids.In, MessageBody: "1" });
  await deniedIn(account, { action: "sqs:SendMessage", principal: expect.stringContaining(ids.Pipes!) });
  await account.deploy(resources(allow("sqs:SendMessage")));
  expect((await run()).status).toBe("SUCCEEDED");
  await account.receive(ids.Out!, 2);

  const [due, dead] = [await account.queue("due"), await account.queue("dead")];
  const schedule = (RoleArn: string) =>
    account.client(Scheduler).createSchedule({
      Name: "soon",
      ScheduleExpression: `at(${new Date(Date.now() + 2000).toISOString().slice(0, 19)})`,
      FlexibleTimeWindow: { Mode: "OFF" },
      Target: { Arn: due.arn, RoleArn, DeadLetterConfig: { Arn: dead.arn } },
    });
  await expect(schedule((await makeRole(account)).arn)).rejects.toThrow(
    "must allow AWS EventBridge Scheduler to assume the role",
  );
  const role = await makeRole(account, "timer", servicePrincipal("scheduler"));
  await role.may(allow("sqs:SendMessage", dead.arn));
  await schedule(role.arn);
  expect((await account.receive(dead.url, 1))[0]!.MessageAttributes!.ERROR_CODE!.StringValue).toBe("AccessDenied");
});

test("a signed request to an API, a GraphQL field or a function's URL needs its signer's permission", async () => {
  const account = new BackendAccount();
  const uri = {
    "Fn::Sub": "arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/${Listener.Arn}/invocations",
  };
  const [rest, http, graph] = [{ RestApiId: ref("Rest") }, { ApiId: ref("Http") }, { ApiId: getAtt("Graph", "ApiId") }];
  const made = (type: string, Properties: object, DependsOn?: string) => ({
    Type: `AWS::${type}`,
    Properties,
    DependsOn,
  });
  const urls = {
    Rest: { "Fn::Sub": "https://${Rest}.execute-api.us-east-1.amazonaws.com/prod/" },
    Http: { "Fn::Sub": "${Http.ApiEndpoint}/orders" },
    Graph: getAtt("Graph", "GraphQLUrl"),
    Url: getAtt("Url", "FunctionUrl"),
  };
  const ids = await account.deploy(
    {
      Listener: account.listener("return { statusCode: 200 }"),
      Allowed: permission("apigateway"),
      Url: made("Lambda::Url", { TargetFunctionArn: ref("Listener"), AuthType: "AWS_IAM" }),
      Rest: made("ApiGateway::RestApi", { Name: "rest" }),
      Method: made("ApiGateway::Method", {
        ...{ ...rest, ResourceId: getAtt("Rest", "RootResourceId"), HttpMethod: "POST", AuthorizationType: "AWS_IAM" },
        Integration: { Type: "AWS_PROXY", IntegrationHttpMethod: "POST", Uri: uri },
      }),
      Deployment: made("ApiGateway::Deployment", { ...rest, StageName: "prod" }, "Method"),
      Http: made("ApiGatewayV2::Api", { Name: "http", ProtocolType: "HTTP" }),
      Integration: made("ApiGatewayV2::Integration", {
        ...http,
        IntegrationType: "AWS_PROXY",
        IntegrationUri: uri,
        PayloadFormatVersion: "2.0",
      }),
      Route: made("ApiGatewayV2::Route", {
        ...http,
        RouteKey: "POST /orders",
        AuthorizationType: "AWS_IAM",
        Target: { "Fn::Sub": "integrations/${Integration}" },
      }),
      Stage: made("ApiGatewayV2::Stage", { ...http, StageName: "$default", AutoDeploy: true }, "Route"),
      Graph: made("AppSync::GraphQLApi", { Name: "graph", AuthenticationType: "AWS_IAM" }),
      Schema: made("AppSync::GraphQLSchema", { ...graph, Definition: "type Query { open: String, shut: String }" }),
    },
    { Outputs: Object.fromEntries(Object.entries(urls).map(([name, Value]) => [name, { Value }])) },
  );
  const [role, outputs] = [await makeRole(account), outputsOf(await account.describe("app"))];
  const { credentials } = (await role.assume()).config;
  async function post(name: string, service: string) {
    const { protocol, hostname, host, pathname: path } = new URL(outputs[name]!);
    const signer = new SignatureV4({
      service,
      region: "us-east-1",
      credentials: credentials as never,
      sha256: Hash.bind(null, "sha256"),
    });
    const request = {
      method: "POST",
      headers: { host, "content-type": "application/json" },
      body: '{"query":"{ open shut }"}',
    };
    return fetch(outputs[name]!, await signer.sign({ ...request, protocol, hostname, path }));
  }
  const statuses = async () =>
    [await post("Rest", "execute-api"), await post("Http", "execute-api"), await post("Url", "lambda")].map(
      ({ status }) => status,
    );
  const refusedFields = async () =>
    (await (await post("Graph", "appsync")).json()).errors.map(({ path }: never) => path[0]);

  expect([await statuses(), await refusedFields()]).toEqual([
    [403, 403, 403],
    ["open", "shut"],
  ]);
  expect((await (await post("Rest", "execute-api")).json()).Message).toContain(
    "is not authorized to perform: execute-api:Invoke",
  );
  const executing = `arn:aws:execute-api:us-east-1:${account.id}`;
  await role.may(
    allow("execute-api:Invoke", [`${executing}:${ids.Rest}/prod/POST/`, `${executing}:${ids.Http}/*/POST/orders`]),
    allow("lambda:InvokeFunctionUrl", account.arn("listener")),
    allow("appsync:GraphQL", `${ids.Graph}/types/Query/fields/open`),
  );
  expect([await statuses(), await refusedFields()]).toEqual([[200, 200, 200], ["shut"]]);
});
