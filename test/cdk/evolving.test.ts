// The CDK's commands that go beyond a deploy, with moto behind the gateway. The steps build on one another.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CloudFront } from "@aws-sdk/client-cloudfront";
import { Lambda } from "@aws-sdk/client-lambda";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ENCRYPTED_QUEUES, guardHook, install, upload } from "../extensions/support.js";
import { Account } from "../support/account.js";
import { runCdk } from "../support/cdk.js";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";
import { driftOf, expectNoDrift } from "../support/drift.js";

const SLOW = { timeout: 300_000 };
let dev: Awaited<ReturnType<typeof startDev>>;
let account: Account;

const cdk = (command: string) => runCdk(account, join(import.meta.dirname, "evolving"), command.split(" "));
const invoke = async () =>
  JSON.parse((await account.client(Lambda).invoke({ FunctionName: "worker" })).Payload!.transformToString());

async function idOf(stack: string, prefix: string) {
  return Object.entries(await account.resources(stack)).find(([name]) => name.startsWith(prefix))?.[1]
    .PhysicalResourceId;
}

async function visibilityTimeout() {
  const { Attributes } = await account
    .client(SQS)
    .getQueueAttributes({ QueueUrl: await idOf("Main", "Jobs"), AttributeNames: ["All"] });
  return Attributes!.VisibilityTimeout;
}

beforeAll(async () => {
  dev = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
  account = new Account({ stackyard: dev });
  await cdk("bootstrap");
  await cdk("deploy --all --require-approval=never");
}, SLOW.timeout);

afterAll(async () => {
  await dev.stop();
  rmSync(dev.stateDir, { recursive: true, force: true });
});

test(
  "deploy --hotswap changes a function's code, and a queue through Cloud Control, past the stack",
  SLOW,
  async () => {
    await expectNoDrift(account);
    await cdk("deploy Main --hotswap --context word=howdy --context timeout=45");
    expect([await invoke(), await visibilityTimeout()]).toEqual(["howdy", "45"]);
    expect((await account.describe("Main")).StackStatus).toBe("CREATE_COMPLETE");
  },
);

test("drift shows that, and deploy --revert-drift undoes it", SLOW, async () => {
  await expect(cdk("drift Main --fail")).rejects.toThrow(/AWS::SQS::Queue Jobs.*\/VisibilityTimeout.*30.*45/s);
  await cdk("deploy Main --revert-drift --require-approval=never");
  expect([await visibilityTimeout(), await driftOf(account, "Main")]).toEqual(["30", []]);
});

test("import adopts a bucket that was made by hand", SLOW, async () => {
  await account.client(S3).createBucket({ Bucket: "archive" });
  await account.client(S3).putObject({ Bucket: "archive", Key: "kept", Body: "data" });
  const mapping = join(dev.stateDir, "mapping.json");
  writeFileSync(mapping, JSON.stringify({ ArchiveDA4CB258: { BucketName: "archive" } }));
  await cdk(`import Main --resource-mapping ${mapping} --context imported=1`);
  expect([(await account.describe("Main")).StackStatus, await idOf("Main", "Archive")]).toEqual([
    "IMPORT_COMPLETE",
    "archive",
  ]);
  await cdk("deploy Main --require-approval=never --context imported=1");
});

const refactored = "--context imported=1 --context split=1 --context refactored=1";

test("the CDK itself refuses to refactor into a stack that is not deployed", SLOW, async () => {
  expect(await cdk(`refactor --unstable=refactor --force ${refactored}`)).toMatch(
    /The following stack is new: Alerting\s+Creation of new stacks is not yet supported by the refactor command/,
  );
  expect((await account.cfn.listStackRefactors({})).StackRefactorSummaries).toEqual([]);
});

test("refactor renames the queue, moves the bucket, and fills a stack that was deployed empty", SLOW, async () => {
  await cdk("deploy Alerting --context imported=1 --context split=1");
  const topic = await idOf("Storage", "Alerts");
  const QueueUrl = await idOf("Main", "Jobs");
  await account.client(SQS).sendMessage({ QueueUrl, MessageBody: "waiting" });
  await cdk(`refactor --unstable=refactor --force ${refactored}`);
  expect([await idOf("Main", "Tasks"), await idOf("Storage", "Archive"), await idOf("Main", "Archive")]).toEqual([
    QueueUrl,
    "archive",
    undefined,
  ]);
  expect([await idOf("Alerting", "Alerts"), await idOf("Storage", "Alerts")]).toEqual([topic, undefined]);
  await cdk(`deploy --all --require-approval=never ${refactored}`);
  expect((await account.client(SQS).receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: "waiting" }]);
  expect((await account.client(S3).listObjectsV2({ Bucket: "archive" })).KeyCount).toBe(1);
  await expectNoDrift(account);
});

test("a BucketDeployment with a distribution is deployed, updated and destroyed", SLOW, async () => {
  const s3 = account.client(S3);
  for (const [index, page] of ["index", "home"].entries()) {
    await cdk(`deploy Site --require-approval=never --method=direct --context page=${page}`);
    expect((await s3.listObjectsV2({ Bucket: "pages" })).Contents).toMatchObject([{ Key: `${page}.html` }]);
    const { Body, ContentType } = await s3.getObject({ Bucket: "pages", Key: `${page}.html` });
    expect([await Body!.transformToString(), ContentType]).toEqual(["<h1>pages</h1>", "text/html"]);
    const { StackResources } = await account.cfn.describeStackResources({ StackName: "Site" });
    const DistributionId = StackResources!.find(({ ResourceType }) =>
      ResourceType!.endsWith("::Distribution"),
    )!.PhysicalResourceId;
    const { InvalidationList } = await account.client(CloudFront).listInvalidations({ DistributionId });
    expect(InvalidationList!.Items).toHaveLength(index + 1);
  }
  await cdk("destroy Site --force --context page=home");
  await expect(s3.headBucket({ Bucket: "pages" })).rejects.toMatchObject({ name: "NotFound" });
});

test("a deploy that a hook stops at its change set prints the rule's message", SLOW, async () => {
  const rules = await upload(account, "rules.guard", ENCRYPTED_QUEUES);
  await install(account, guardHook(rules, { TargetOperations: ["CHANGE_SET"] }));
  await expect(cdk("deploy Main --exclusively --require-approval=never --context timeout=77")).rejects.toThrow(
    /Hook 'Acme::Guard::Queues' failed[^]*Encrypt the queue/,
  );
});
