// Resources that are made through their own services: Cloud Control lists and reads them, and a stack imports them.
import type { Stack } from "@aws-sdk/client-cloudformation";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { Lambda } from "@aws-sdk/client-lambda";
import { Organizations } from "@aws-sdk/client-organizations";
import { Route53 } from "@aws-sdk/client-route-53";
import { S3 } from "@aws-sdk/client-s3";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SFN } from "@aws-sdk/client-sfn";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { only } from "../../provisioners/backend/values.js";
import { parseIdentifier } from "../../provisioners/registry/identifiers.js";
import { resourceTypeOf, serviceProblems } from "../../provisioners/registry/index.js";
import { typeModel } from "../../provisioners/registry/type-model.js";
import { proposeImport } from "../adoption/support.js";
import { execute } from "../lifecycle/support.js";
import { Account } from "../support/account.js";
import { cloudControl, driftOf } from "../support/drift.js";

const OPTIONS = { Capabilities: ["CAPABILITY_NAMED_IAM" as const] };
const Tags = [{ Key: "team", Value: "shop" }];
const ZipFile = zipSync({ "index.js": strToU8("exports.handler = async () => 1;") });

const policy = (statement: object) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const trusting = (Service: string) => policy({ Principal: { Service }, Action: "sts:AssumeRole" });
const fromSns = (Action: string, Resource: string) =>
  policy({ Principal: { Service: "sns.amazonaws.com" }, Action, Resource });

async function expectEnd(account: Account, { StackId, StackStatus }: Stack, status: string) {
  const failures = (await account.events(StackId!)).filter((event) => event.ResourceStatus!.endsWith("FAILED"));
  expect(
    StackStatus,
    failures.map((event) => `${event.LogicalResourceId}: ${event.ResourceStatusReason}`).join("\n"),
  ).toBe(status);
}

/** A resource, what it must read as, and the write-only properties that its template needs. */
type Expected = [type: string, identifier: string | undefined, properties: object, writeOnly?: object];

/** Imports them all into one stack, each with the properties that it is read with, and after those before it. */
async function expectImportable(account: Account, expected: Expected[]) {
  const control = cloudControl(account);
  const Resources: Record<string, object> = {};
  const identifiers: Record<string, Record<string, string>> = {};
  for (const [index, [name, identifier = "", properties, writeOnly]] of expected.entries()) {
    const [Type, model] = [`AWS::${name}`, typeModel(`AWS::${name}`)];
    expect(await control.list(Type)).toContain(identifier);
    const read = only(await control.get(Type, identifier), Object.keys(model.schema.properties));
    expect(read, Type).toMatchObject(properties);
    const Properties = { ...read, ...writeOnly };
    const problems = [
      ...resourceTypeOf(model).validate(Properties, () => false),
      ...serviceProblems(model, Properties),
    ];
    expect(problems, Type).toEqual([]);
    const logicalId = `${name.replace("::", "")}${index}`;
    Resources[logicalId] = { Type, Properties, DeletionPolicy: "Delete", DependsOn: Object.keys(Resources) };
    identifiers[logicalId] = parseIdentifier(model, identifier)!;
  }
  const types = [...new Set(expected.map(([name]) => `AWS::${name}`))];
  const before = await Promise.all(types.map(control.list));
  const changeSet = await proposeImport(account, { Resources }, identifiers, OPTIONS);
  expect(changeSet.StatusReason).toBeUndefined();
  await expectEnd(account, await execute(account, changeSet), "IMPORT_COMPLETE");
  expect(await driftOf(account)).toEqual([]);
  expect(await Promise.all(types.map(control.list))).toEqual(before);
}

async function makeRole(account: Account, service: string) {
  const AssumeRolePolicyDocument = JSON.stringify(trusting(service));
  return (await account.client(IAM).createRole({ RoleName: "worker", AssumeRolePolicyDocument, Tags })).Role!.Arn!;
}

test.concurrent("a queue, a topic, a bucket and a role read with their tags and policies", async () => {
  const account = new Account();
  const [sqs, sns, s3, iam] = [account.client(SQS), account.client(SNS), account.client(S3), account.client(IAM)];
  const queueArn = `arn:aws:sqs:us-east-1:${account.id}:orders`;
  const sending = fromSns("sqs:SendMessage", queueArn);
  const Attributes = { VisibilityTimeout: "45", Policy: JSON.stringify(sending) };
  const { QueueUrl } = await sqs.createQueue({ QueueName: "orders", Attributes, tags: { team: "shop" } });
  const { TopicArn } = await sns.createTopic({ Name: "news", Tags, Attributes: { DisplayName: "News" } });
  const publishing = fromSns("sns:Publish", TopicArn!);
  await sns.setTopicAttributes({ TopicArn, AttributeName: "Policy", AttributeValue: JSON.stringify(publishing) });
  const subscription = { Protocol: "sqs", Endpoint: queueArn };
  await sns.subscribe({ TopicArn, ...subscription });

  const Bucket = "pictures";
  const reading = fromSns("s3:GetObject", "arn:aws:s3:::pictures/*");
  await s3.createBucket({ Bucket });
  await s3.putBucketTagging({ Bucket, Tagging: { TagSet: Tags } });
  await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } });
  await s3.putBucketPolicy({ Bucket, Policy: JSON.stringify(reading) });
  const Rules = [{ ID: "old", Status: "Enabled" as const, Filter: { Prefix: "tmp/" }, Expiration: { Days: 7 } }];
  await s3.putBucketLifecycleConfiguration({ Bucket, LifecycleConfiguration: { Rules } });

  await makeRole(account, "lambda.amazonaws.com");
  const allowed = policy({ Action: "s3:GetObject", Resource: "*" });
  const PolicyArn = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess";
  await iam.putRolePolicy({ RoleName: "worker", PolicyName: "read", PolicyDocument: JSON.stringify(allowed) });
  await iam.attachRolePolicy({ RoleName: "worker", PolicyArn });
  expect(await cloudControl(account).list("AWS::IAM::ManagedPolicy")).toEqual([]);

  const lifecycle = { Rules: [{ Id: "old", Status: "Enabled", Prefix: "tmp/", ExpirationInDays: 7 }] };
  const Policies = [{ PolicyName: "read", PolicyDocument: allowed }];
  await expectImportable(account, [
    ["SQS::Queue", QueueUrl, { QueueName: "orders", VisibilityTimeout: 45, Tags }],
    ["SQS::QueueInlinePolicy", QueueUrl, { PolicyDocument: sending }],
    ["SNS::Topic", TopicArn, { TopicName: "news", DisplayName: "News", Subscription: [subscription], Tags }],
    ["SNS::TopicInlinePolicy", TopicArn, { PolicyDocument: publishing }],
    ["S3::Bucket", Bucket, { VersioningConfiguration: { Status: "Enabled" }, LifecycleConfiguration: lifecycle, Tags }],
    ["S3::BucketPolicy", Bucket, { Bucket, PolicyDocument: reading }],
    ["IAM::Role", "worker", { Policies, ManagedPolicyArns: [PolicyArn], Tags }],
  ]);
});

test.concurrent("a table reads with its indexes, its stream and its expiry", async () => {
  const account = new Account();
  const dynamoDb = account.client(DynamoDB);
  const keyed = (AttributeName: string) => [{ AttributeName, KeyType: "HASH" as const }];
  const shape = {
    BillingMode: "PAY_PER_REQUEST" as const,
    KeySchema: keyed("id"),
    AttributeDefinitions: ["id", "user"].map((AttributeName) => ({ AttributeName, AttributeType: "S" as const })),
    GlobalSecondaryIndexes: [
      { IndexName: "byUser", KeySchema: keyed("user"), Projection: { ProjectionType: "ALL" as const } },
    ],
  };
  const StreamSpecification = { StreamViewType: "NEW_AND_OLD_IMAGES" as const };
  const TimeToLiveSpecification = { AttributeName: "until", Enabled: true };
  await dynamoDb.createTable({
    TableName: "orders",
    ...shape,
    StreamSpecification: { ...StreamSpecification, StreamEnabled: true },
    Tags,
  });
  await dynamoDb.updateTimeToLive({ TableName: "orders", TimeToLiveSpecification });

  const control = cloudControl(account);
  const read = await control.get("AWS::DynamoDB::Table", "orders");
  expect([read, ...read.GlobalSecondaryIndexes].map((one) => one.ProvisionedThroughput)).toEqual([
    undefined,
    undefined,
  ]);
  const table: Expected = [
    "DynamoDB::Table",
    "orders",
    { ...shape, StreamSpecification, TimeToLiveSpecification, Tags },
  ];
  await expectImportable(account, [table]);
});

test.concurrent(
  "a function's parts are found without the mark of an owner, and a stack then deletes them",
  async () => {
    const account = new Account();
    const lambda = account.client(Lambda);
    const [FunctionName, Role] = ["greet", await makeRole(account, "lambda.amazonaws.com")];
    const settings = { Role, Handler: "index.handler", Timeout: 9, Environment: { Variables: { STAGE: "dev" } } };
    const code = { Runtime: "nodejs22.x" as const, Code: { ZipFile }, Tags: { team: "shop" } };
    const { FunctionArn: arn } = await lambda.createFunction({ FunctionName, ...settings, ...code });
    await lambda.putFunctionRecursionConfig({ FunctionName, RecursiveLoop: "Allow" });
    await lambda.publishVersion({ FunctionName, Description: "first" });
    await lambda.createAlias({ FunctionName, Name: "live", FunctionVersion: "1" });
    await lambda.createFunctionUrlConfig({ FunctionName, Qualifier: "live", AuthType: "AWS_IAM" });
    await lambda.putFunctionEventInvokeConfig({ FunctionName, MaximumRetryAttempts: 1 });
    const grant = {
      Action: "lambda:InvokeFunction",
      Principal: "s3.amazonaws.com",
      SourceArn: "arn:aws:s3:::pictures",
    };
    for (const StatementId of ["kept", "s3"]) await lambda.addPermission({ FunctionName, StatementId, ...grant });
    await lambda.addPermission({ FunctionName, Qualifier: "live", StatementId: "s3", ...grant });

    const layer = { LayerName: "tools", Description: "Tools" };
    const { LayerVersionArn } = await lambda.publishLayerVersion({ ...layer, Content: { ZipFile } });
    await lambda.publishLayerVersion({ LayerName: "tools", Content: { ZipFile } });
    const sharing = { Action: "lambda:GetLayerVersion", Principal: "111122223333" };
    await lambda.addLayerVersionPermission({ LayerName: "tools", VersionNumber: 1, StatementId: "share", ...sharing });

    const secrets = account.client(SecretsManager);
    const { ARN: SecretId } = await secrets.createSecret({ Name: "token", SecretString: "x" });
    const rotation = { RotationLambdaARN: `${arn}:1`, RotationRules: { AutomaticallyAfterDays: 30 } };
    const rotating = { StatementId: "rotate", Action: grant.Action, Principal: "secretsmanager.amazonaws.com" };
    await lambda.addPermission({ FunctionName, Qualifier: "1", ...rotating });
    await secrets.rotateSecret({ SecretId, ...rotation, RotateImmediately: false });

    const control = cloudControl(account);
    expect(await control.list("AWS::SecretsManager::RotationSchedule")).toEqual([SecretId]);
    expect(await control.get("AWS::SecretsManager::RotationSchedule", SecretId!)).toMatchObject({
      SecretId,
      ...rotation,
    });
    expect(await control.get("AWS::Lambda::Function", FunctionName)).toMatchObject({ RecursiveLoop: "Allow", Tags });
    await expectImportable(account, [
      ["Lambda::Version", `${arn}:1`, { FunctionName, Description: "first" }],
      ["Lambda::Alias", `${arn}:live`, { FunctionName, Name: "live", FunctionVersion: "1" }],
      ["Lambda::Url", `${arn}:live`, { TargetFunctionArn: arn, Qualifier: "live", AuthType: "AWS_IAM" }],
      ["Lambda::EventInvokeConfig", "greet|$LATEST", { MaximumRetryAttempts: 1 }],
      ["Lambda::Permission", "greet|s3", grant],
      ["Lambda::Permission", `${arn}:live|s3`, grant],
      ["Lambda::LayerVersion", LayerVersionArn, layer, { Content: { S3Bucket: "code", S3Key: "tools.zip" } }],
      ["Lambda::LayerVersionPermission", `${LayerVersionArn}#share`, { LayerVersionArn, ...sharing }],
    ]);

    await expectEnd(account, await account.delete("app"), "DELETE_COMPLETE");
    for (const type of ["Alias", "Url", "EventInvokeConfig", "LayerVersionPermission"])
      expect(await control.list(`AWS::Lambda::${type}`), type).toEqual([]);
    expect(await control.list("AWS::Lambda::Permission")).toEqual(["greet|kept"]);
    expect(await control.list("AWS::Lambda::LayerVersion")).toEqual([LayerVersionArn!.replace(/1$/, "2")]);
    await expectImportable(account, [
      ["Lambda::Function", FunctionName, settings, { Code: { ZipFile: "// As it is" } }],
    ]);
  },
);

test.concurrent("a secret's settings, a state machine's versions and an organization's parts are found", async () => {
  const account = new Account();
  const [secrets, sfn] = [account.client(SecretsManager), account.client(SFN)];
  const roleArn = await makeRole(account, "states.amazonaws.com");
  const { ARN } = await secrets.createSecret({ Name: "token", SecretString: "x", Tags });
  await secrets.createSecret({ Name: "plain", SecretString: "x" });
  const ResourcePolicy = fromSns("secretsmanager:GetSecretValue", "*");
  await secrets.putResourcePolicy({ SecretId: ARN, ResourcePolicy: JSON.stringify(ResourcePolicy) });
  expect(await cloudControl(account).list("AWS::SecretsManager::ResourcePolicy")).toEqual([ARN]);

  const definition = JSON.stringify({ StartAt: "Done", States: { Done: { Type: "Succeed" } } });
  const machine = await sfn.createStateMachine({ name: "flow", roleArn, definition, type: "EXPRESS", publish: true });
  const { stateMachineArn, stateMachineVersionArn } = machine;
  const routingConfiguration = [{ stateMachineVersionArn, weight: 100 }];
  const alias = await sfn.createStateMachineAlias({ name: "live", routingConfiguration });

  const organizations = account.client(Organizations);
  const { Organization } = await organizations.createOrganization({});
  const makeUnit = async (Name: string, ParentId?: string) =>
    (await organizations.createOrganizationalUnit({ Name, ParentId })).OrganizationalUnit!.Id;
  const ParentId = await makeUnit("outer", (await organizations.listRoots({})).Roots![0]!.Id);
  const Content = policy({ Action: "*", Resource: "*" });
  const control = { Name: "all", Type: "SERVICE_CONTROL_POLICY" as const, Description: "All" };
  const { Policy } = await organizations.createPolicy({ ...control, Content: JSON.stringify(Content) });
  expect(await cloudControl(account).list("AWS::Organizations::Policy")).toEqual([Policy!.PolicySummary!.Id]);

  const delegation = policy({ Principal: { AWS: account.id }, Action: "organizations:ListRoots", Resource: "*" });
  const delegated = await organizations.putResourcePolicy({ Content: JSON.stringify(delegation) });
  await account.client(SSM).putParameter({ Name: "/shop/size", Type: "String", Value: "3", Tags });

  await expectImportable(account, [
    ["SSM::Parameter", "/shop/size", { Value: "3", Tags: { team: "shop" } }],
    ["Organizations::Account", account.id, {}],
    ["Organizations::ResourcePolicy", delegated.ResourcePolicy!.ResourcePolicySummary!.Id, { Content: delegation }],
    ["SecretsManager::Secret", ARN, { Name: "token", Tags }],
    ["SecretsManager::ResourcePolicy", ARN, { SecretId: ARN, ResourcePolicy: JSON.stringify(ResourcePolicy) }],
    ["StepFunctions::StateMachine", stateMachineArn, { DefinitionString: definition, StateMachineType: "EXPRESS" }],
    ["StepFunctions::StateMachineVersion", stateMachineVersionArn, { StateMachineArn: stateMachineArn }],
    ["StepFunctions::StateMachineAlias", alias.stateMachineAliasArn, { Name: "live" }],
    ["Organizations::Organization", Organization!.Id, { FeatureSet: "ALL" }],
    ["Organizations::OrganizationalUnit", await makeUnit("inner", ParentId), { Name: "inner", ParentId }],
    ["Organizations::Policy", Policy!.PolicySummary!.Id, { ...control, Content }],
  ]);
});

test.concurrent("what a stack has made is listed once, however its template spells it", async () => {
  const account = new Account();
  const resource = (type: string, Properties: object) => ({ Type: `AWS::${type}`, Properties });
  const arnOf = (name: string) => ({ "Fn::GetAtt": [name, "Arn"] });
  const PolicyDocument = policy({ Action: "s3:GetObject", Resource: "*" });
  const SecurityGroupIngress = [{ IpProtocol: "tcp", FromPort: 80, ToPort: 80, CidrIp: "10.0.0.0/8" }];
  const record = { HostedZoneName: "example.com.", Name: "WWW.example.com", Type: "A", TTL: 60 };
  const code = { Runtime: "nodejs22.x", Handler: "index.handler", Code: { ZipFile: "exports.handler = () => 1;" } };
  const grant = { Action: "lambda:InvokeFunction", Principal: "s3.amazonaws.com" };
  const Resources = {
    Role: resource("IAM::Role", {
      AssumeRolePolicyDocument: trusting("lambda.amazonaws.com"),
      Policies: [{ PolicyName: "own", PolicyDocument }],
    }),
    Policy: resource("IAM::Policy", { PolicyName: "added", PolicyDocument, Roles: [{ Ref: "Role" }] }),
    Function: resource("Lambda::Function", { ...code, Role: arnOf("Role") }),
    Permission: resource("Lambda::Permission", { FunctionName: arnOf("Function"), ...grant }),
    Queue: resource("SQS::Queue", {}),
    Access: resource("SQS::QueuePolicy", { Queues: [{ Ref: "Queue" }], PolicyDocument: fromSns("sqs:*", "*") }),
    Topic: resource("SNS::Topic", { Subscription: [{ Protocol: "sqs", Endpoint: arnOf("Queue") }] }),
    Group: resource("EC2::SecurityGroup", { GroupDescription: "web", SecurityGroupIngress }),
    Table: resource("DynamoDB::GlobalTable", {
      BillingMode: "PAY_PER_REQUEST",
      KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
      Replicas: [{ Region: "us-east-1" }],
    }),
    Zone: resource("Route53::HostedZone", { Name: "example.com" }),
    Record: { ...resource("Route53::RecordSet", { ...record, ResourceRecords: ["192.0.2.1"] }), DependsOn: "Zone" },
  };
  const control = cloudControl(account);
  await expectEnd(account, await account.create("app", { Resources }, OPTIONS), "CREATE_COMPLETE");
  for (const part of [
    "DynamoDB::Table",
    "IAM::RolePolicy",
    "SQS::QueueInlinePolicy",
    "SNS::Subscription",
    "EC2::SecurityGroupIngress",
  ])
    expect(await control.list(`AWS::${part}`), part).toEqual([]);
  for (const type of ["Lambda::Permission", "Route53::RecordSet"])
    expect(await control.list(`AWS::${type}`), type).toHaveLength(1);
  const { SecurityGroups } = await account.client(EC2).describeSecurityGroups({});
  expect(await control.list("AWS::EC2::SecurityGroup")).toHaveLength(SecurityGroups!.length);

  const zone = (await account.resources("app")).Zone!.PhysicalResourceId!;
  const Identifier = { Name: "WWW.example.com.", HostedZoneId: zone, Type: "A", SetIdentifier: "" };
  const Taken = {
    ...resource("Route53::RecordSet", { Name: Identifier.Name, HostedZoneId: zone, Type: "A" }),
    DeletionPolicy: "Retain",
  };
  const taking = proposeImport(account, { Resources: { Taken } }, { Taken: Identifier }, { StackName: "other" });
  expect(await taking.then(({ StatusReason }) => StatusReason, String)).toMatch(/already exists in stack/);
});

test.concurrent("a list follows its service's pages", async () => {
  const account = new Account();
  const route53 = account.client(Route53);
  const { HostedZone } = await route53.createHostedZone({ Name: "example.com", CallerReference: "one" });
  // Route 53 gives 300 records at a time.
  const names = Array.from({ length: 301 }, (_, index) => `host${1000 + index}.example.com.`);
  const Changes = names.map((Name) => ({
    Action: "CREATE" as const,
    ResourceRecordSet: { Name, Type: "A" as const, TTL: 60, ResourceRecords: [{ Value: "192.0.2.1" }] },
  }));
  await route53.changeResourceRecordSets({ HostedZoneId: HostedZone!.Id, ChangeBatch: { Changes } });
  const last = [names.at(-1), HostedZone!.Id!.split("/").at(-1), "A", ""].join("|");
  const read = await cloudControl(account).get("AWS::Route53::RecordSet", last);
  expect(read).toMatchObject({ Name: names.at(-1), ResourceRecords: ["192.0.2.1"] });
  expect(read).not.toHaveProperty("SetIdentifier");
});
