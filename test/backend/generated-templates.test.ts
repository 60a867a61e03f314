import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as api from "@aws-sdk/client-cloudformation";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { IAM } from "@aws-sdk/client-iam";
import { Lambda } from "@aws-sdk/client-lambda";
import { S3 } from "@aws-sdk/client-s3";
import { SFN } from "@aws-sdk/client-sfn";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, onTestFinished, test } from "vitest";
import { overwrite, parameter } from "../adoption/support.js";
import { zip } from "../extensions/support.js";
import { Account, eventually, parameters, refusal } from "../support/account.js";
import { runCdk } from "../support/cdk.js";
import { makeTemporaryDir } from "../support/control-plane.js";
import { driftOf } from "../support/drift.js";
import { serviceRole } from "../support/policies.js";
import { KEYED_BY_ID } from "../support/templates.js";

const TYPES = ["AWS::DynamoDB::Table", "AWS::SNS::*", "AWS::SQS::Queue"];

async function makeByHand(account: Account) {
  const [sqs, arn] = [account.client(SQS), `arn:aws:sqs:us-east-1:${account.id}:orders`];
  await sqs.createQueue({ QueueName: "orders-dead" });
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: `${arn}-dead`, maxReceiveCount: 3 });
  const { QueueUrl } = await sqs.createQueue({
    QueueName: "orders",
    Attributes: { DelaySeconds: "7", RedrivePolicy },
    tags: { team: "shop" },
  });
  const { TopicArn } = await account.client(SNS).createTopic({ Name: "alerts", Attributes: { DisplayName: "Alerts" } });
  const tables = account.client(DynamoDB);
  await tables.createTable({ TableName: "carts", ...KEYED_BY_ID, Tags: [{ Key: "team", Value: "shop" }] });
  await tables.updateTimeToLive({
    TableName: "carts",
    TimeToLiveSpecification: { AttributeName: "until", Enabled: true },
  });
  return { QueueUrl: QueueUrl!, TopicArn: TopicArn! };
}

function scanned(account: Account, ResourceScanId: string | undefined) {
  return eventually(
    async () => {
      const scan = await account.cfn.describeResourceScan({ ResourceScanId });
      expect(scan.Status).not.toBe("IN_PROGRESS");
      return scan;
    },
    100_000,
    300,
  );
}

function temporaryFolder() {
  const folder = makeTemporaryDir();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("with the AWS CLI, a hand-made queue, topic and table are scanned, generated and imported", async () => {
  const account = new Account();
  const cfn = async (...args: string[]) => JSON.parse((await account.aws("cloudformation", ...args)) || "{}");
  await Promise.all([
    makeByHand(account),
    account.create("other", { Resources: { Managed: { Type: "AWS::SNS::Topic" } } }),
  ]);
  const { ResourceScanId } = await cfn("start-resource-scan", "--scan-filters", JSON.stringify([{ Types: TYPES }]));
  expect(await scanned(account, ResourceScanId)).toMatchObject({ Status: "COMPLETE", ResourcesScanned: 5 });
  const listed: api.ScannedResource[] = (
    await cfn("list-resource-scan-resources", "--resource-scan-id", ResourceScanId)
  ).Resources;
  const unmanaged = listed.flatMap(({ ManagedByStack, ...resource }) => (ManagedByStack ? [] : resource));
  await cfn("create-generated-template", "--generated-template-name", "shop", "--resources", JSON.stringify(unmanaged));
  const { Status, TemplateBody } = await cfn(
    "get-generated-template",
    "--generated-template-name",
    "shop",
    "--format",
    "JSON",
  );
  const kept = { DeletionPolicy: "Retain", UpdateReplacePolicy: "Retain" };
  const Tags = [{ Key: "team", Value: "shop" }];
  expect(Status).toBe("COMPLETE");
  expect(JSON.parse(TemplateBody).Resources).toMatchObject({
    DynamoDBTableCarts: {
      ...kept,
      Properties: { TableName: "carts", ...KEYED_BY_ID, Tags, TimeToLiveSpecification: { AttributeName: "until" } },
    },
    SNSTopicAlerts: { ...kept, Properties: { TopicName: "alerts", DisplayName: "Alerts" } },
    SQSQueueOrders: {
      Properties: {
        QueueName: "orders",
        DelaySeconds: 7,
        Tags,
        RedrivePolicy: { deadLetterTargetArn: { "Fn::GetAtt": ["SQSQueueOrdersDead", "Arn"] } },
      },
    },
  });

  const file = join(temporaryFolder(), "template.json");
  writeFileSync(file, TemplateBody);
  const { Resources } = await account.cfn.describeGeneratedTemplate({ GeneratedTemplateName: "shop" });
  const imports = Resources!.map(({ ResourceType, LogicalResourceId, ResourceIdentifier }) => ({
    ResourceType,
    LogicalResourceId,
    ResourceIdentifier,
  }));
  const { Id } = await cfn(
    ...["create-change-set", "--stack-name", "app", "--change-set-name", "import", "--change-set-type", "IMPORT"],
    ...["--template-body", `file://${file}`, "--resources-to-import", JSON.stringify(imports)],
  );
  await cfn("execute-change-set", "--change-set-name", Id);
  expect((await account.settled("app")).StackStatus).toBe("IMPORT_COMPLETE");
  expect(Object.values(await account.resources("app")).map(({ ResourceStatus }) => ResourceStatus)).toEqual(
    Array(4).fill("UPDATE_COMPLETE"),
  );
  expect(await driftOf(account)).toEqual([]);
});

test("one scan runs at a time, and its results are filtered and related", async () => {
  const account = new Account();
  const { cfn } = account;
  const { QueueUrl, TopicArn } = await makeByHand(account);
  const starts = await Promise.allSettled(
    [1, 2, 3].map(() => cfn.startResourceScan({ ScanFilters: [{ Types: TYPES }] })),
  );
  const [{ ResourceScanId }, ...others] = starts.flatMap((one) => (one.status === "fulfilled" ? [one.value] : [])) as [
    api.StartResourceScanOutput,
  ];
  expect(others).toEqual([]);
  expect((await refusal(cfn.listResourceScanResources({ ResourceScanId }))).code).toBe("ResourceScanInProgress");
  await scanned(account, ResourceScanId);
  const found = async (filters: object) =>
    (await cfn.listResourceScanResources({ ResourceScanId, ...filters })).Resources!.map(
      (one) => Object.values(one.ResourceIdentifier!)[0],
    );
  expect(await found({ ResourceTypePrefix: "AWS::SNS" })).toEqual([TopicArn]);
  expect(await found({ TagKey: "team", TagValue: "shop" })).toEqual(["carts", QueueUrl]);
  expect(await found({ ResourceIdentifier: "carts" })).toEqual(["carts"]);
  const related = async (ResourceType: string, ResourceIdentifier: Record<string, string>) =>
    (await cfn.listResourceScanRelatedResources({ ResourceScanId, Resources: [{ ResourceType, ResourceIdentifier }] }))
      .RelatedResources;
  expect(await related("AWS::SNS::Topic", { TopicArn })).toEqual([]);
  expect(await related("AWS::SQS::Queue", { QueueUrl })).toMatchObject([
    { ResourceIdentifier: { QueueUrl: `${QueueUrl}-dead` } },
  ]);
  expect(await refusal(new Account().cfn.describeResourceScan({ ResourceScanId }))).toEqual({
    code: "ResourceScanNotFound",
    message: "There is no ResourceScan found for the ResourceScanId.",
  });
});

test("a generated template is changed, renamed and deleted, and says which resources it could not read", async () => {
  const account = new Account();
  const { cfn } = account;
  const named = (Name: string, LogicalResourceId?: string) => ({
    ResourceType: "AWS::SSM::Parameter",
    ResourceIdentifier: { Name },
    LogicalResourceId,
  });
  const body = async (GeneratedTemplateName: string) =>
    JSON.parse((await cfn.getGeneratedTemplate({ GeneratedTemplateName })).TemplateBody!);
  for (const name of ["a", "b"]) await overwrite(account, name, name);
  const { GeneratedTemplateId } = await cfn.createGeneratedTemplate({
    GeneratedTemplateName: "first",
    Resources: [named("a", "A"), named("none", "None")],
  });
  expect(await cfn.describeGeneratedTemplate({ GeneratedTemplateName: "first" })).toMatchObject({
    Status: "FAILED",
    Resources: [
      { ResourceStatus: "COMPLETE" },
      { ResourceStatus: "FAILED", ResourceStatusReason: expect.stringContaining("was not found") },
    ],
  });
  await cfn.createGeneratedTemplate({ GeneratedTemplateName: "empty" });
  expect((await refusal(body("empty"))).code).toBe("GeneratedTemplateNotFound");
  const rename = (NewGeneratedTemplateName: string) =>
    cfn.updateGeneratedTemplate({
      GeneratedTemplateName: "first",
      NewGeneratedTemplateName,
      AddResources: [named("b")],
      RemoveResources: ["None"],
    });
  expect(await refusal(rename("empty"))).toEqual({
    code: "AlreadyExistsException",
    message: expect.stringMatching(/^Template with name empty already exists\. \(Service: .*; Proxy: null\)$/),
  });
  await rename("second");
  expect(Object.keys((await body(GeneratedTemplateId!)).Resources)).toEqual(["A", "SSMParameterB"]);
  expect((await cfn.getGeneratedTemplate({ GeneratedTemplateName: "second", Format: "YAML" })).TemplateBody).toContain(
    "\n    DeletionPolicy: Retain\n",
  );
  expect((await refusal(body("first"))).message).toMatch(/^Template with arn first does not exist \(Service: /);
  await cfn.deleteGeneratedTemplate({ GeneratedTemplateName: "second" });
  expect((await cfn.listGeneratedTemplates({})).Summaries).toMatchObject([{ GeneratedTemplateName: "empty" }]);

  const secret = {
    Parameters: { P: { Type: "String", NoEcho: true } },
    Resources: { Value: parameter({ Ref: "P" }, { Name: "secret" }) },
  };
  await account.create("app", secret, { Parameters: parameters({ P: "hunter2" }) });
  await cfn.createGeneratedTemplate({
    GeneratedTemplateName: "second",
    StackName: "app",
    Resources: [named("a", "A"), named("secret", "S")],
  });
  const based = await body("second");
  expect([Object.keys(based.Resources), based.Resources.S.Properties.Value]).toEqual([
    ["Value", "A", "S"],
    { Ref: "SValue" },
  ]);
  expect(JSON.stringify(based)).not.toContain("hunter2");
});

test(
  "cdk migrate --from-scan scans every type, and its second scan sees what is new",
  { timeout: 300_000 },
  async () => {
    const [account, folder] = [new Account(), temporaryFolder()];
    await makeByHand(account);
    const migrate = async (name: string, ...filters: string[]) => {
      const options = ["--stack-name", name, "--from-scan", "new", "--language", "typescript"];
      await runCdk(account, folder, ["migrate", ...options, ...filters]);
      return readFileSync(join(folder, name, "lib", `${name}-stack.ts`), "utf8");
    };
    const Role = `arn:aws:iam::${account.id}:role/worker`;
    const AssumeRolePolicyDocument = JSON.stringify(serviceRole("lambda").Properties.AssumeRolePolicyDocument);
    await account.client(IAM).createRole({ RoleName: "worker", AssumeRolePolicyDocument });
    const Code = { ZipFile: zip({ "index.js": "" }) };
    await account
      .client(Lambda)
      .createFunction({ FunctionName: "greet", Role, Runtime: "nodejs22.x", Handler: "index.handler", Code });
    const definition = JSON.stringify({ StartAt: "End", States: { End: { Type: "Succeed" } } });
    await account.client(SFN).createStateMachine({ name: "flow", roleArn: Role, definition });
    await account.client(S3).createBucket({ Bucket: "files" });
    expect(await migrate("all")).toMatch(
      /(?=[^]*new sqs\.CfnQueue)(?=[^]*new sns\.CfnTopic)(?=[^]*new dynamodb\.CfnTable)(?=[^]*CfnFunction)(?=[^]*CfnStateMachine)/,
    );
    const [scan] = (await account.cfn.listResourceScans({})).ResourceScanSummaries!;
    expect([scan!.Status, scan!.ScanType, scan!.StatusReason]).toEqual(["COMPLETE", "FULL", undefined]);
    await overwrite(account, "later", "x");
    expect(await migrate("later", "--filter", "type=AWS::SSM")).toContain("name: 'later'");
  },
);
