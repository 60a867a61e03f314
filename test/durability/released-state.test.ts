// A state directory that a release wrote opens, updates and deletes, also after a backup and a restore. The steps build
// on one another.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { Organizations } from "@aws-sdk/client-organizations";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SNS } from "@aws-sdk/client-sns";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { OWN_RUN_ID } from "../../crds/backends.js";
import { BUCKETS, CLOUD_RESOURCES, EXPORTS, STACK_SETS, STACKS } from "../../crds/kinds.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import { NAMESPACES } from "../../kube/objects.js";
import { LambdaAccount } from "../lambda/support.js";
import { finished } from "../stack-sets/support.js";
import { bodyOf, eventually, outputsOf } from "../support/account.js";
import { queueNames } from "../support/backend-data.js";
import { discardCluster, restoreBackup, takeBackup } from "../support/backup.js";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";
import { driftOf } from "../support/drift.js";
import { denialsOf, setIamMode } from "../support/policies.js";
import { ACCOUNT_ID, app, BUCKET, child, declared, parameter, PASSWORD } from "./state-sample-templates.js";

const SAMPLES = join(import.meta.dirname, "samples");
const SET = { StackSetName: "set" };

const CASES = readdirSync(SAMPLES)
  .filter((name) => name.startsWith("state-"))
  .flatMap((sample) => [false, true].map((isRestored) => ({ sample, isRestored })));

describe.for(CASES)("$sample, restored: $isRestored", ({ sample, isRestored }) => {
  const stateDir = makeTemporaryDir();
  let dev: Awaited<ReturnType<typeof startDev>>;
  let account: LambdaAccount;

  beforeAll(async () => {
    execFileSync("tar", ["--extract", "--gzip", "--no-same-owner", "--file", join(SAMPLES, sample)], { cwd: stateDir });
    dev = await startDev({ stateDir, backend: "moto" });
    account = new LambdaAccount({ id: ACCOUNT_ID, stackyard: dev });
    if (isRestored) await restoreIntoNewCluster();
  });

  async function restoreIntoNewCluster() {
    const { kube, namespace } = account;
    const stacks = () => kube.list(STACKS, { namespace });
    // The first start prepares the release's objects for a backup in the background, and fills the backend.
    await eventually(async () => {
      for (const { metadata } of [...(await stacks()), ...(await kube.list(STACK_SETS, { namespace }))])
        expect(metadata.annotations).toHaveProperty([ANNOTATIONS.statusCopy]);
      for (const { metadata } of [
        (await kube.get(NAMESPACES, "", namespace))!,
        ...(await kube.list(BUCKETS, { namespace })),
      ])
        expect(metadata.annotations).toHaveProperty([ANNOTATIONS.dataKey]);
      for (const { status } of await kube.list(CLOUD_RESOURCES, { namespace }))
        expect(status?.epoch ?? OWN_RUN_ID).toBe(OWN_RUN_ID);
    });
    const shown = async () => (await stacks()).map(({ status }) => status?.stackStatus && status.stackId);
    const [before, backup] = [await shown(), await takeBackup(kube, [namespace])];
    await dev.stop();
    discardCluster(stateDir);
    dev = await startDev({ stateDir, backend: "moto", port: Number(new URL(dev.endpoint).port) });
    await restoreBackup(kube, backup, { seed: 1 });
    await eventually(async () => expect(await shown()).toEqual(before));
  }

  afterAll(async () => {
    await dev?.stop();
    rmSync(stateDir, { recursive: true, force: true });
  });

  async function ssmValues(region?: string) {
    const { Parameters } = await account.client(SSM, region).getParametersByPath({ Path: "/" });
    return Object.fromEntries(Parameters!.map(({ Name, Value }) => [Name, Value]));
  }
  const secret = async () => (await account.client(SecretsManager).getSecretValue({ SecretId: "login" })).SecretString;
  const ids = async () =>
    Object.fromEntries(Object.entries(await account.resources("app")).map(([id, one]) => [id, one.PhysicalResourceId]));

  test("it opens whole", async () => {
    const stack = await account.describe("app");
    expect(stack).toMatchObject({ StackStatus: "CREATE_COMPLETE", EnableTerminationProtection: true });
    expect([outputsOf(stack), stack.Parameters![0]!.ParameterValue]).toEqual([{ Table: "items" }, "****"]);
    expect((await account.events("app")).at(0)!.ResourceStatusReason).toBe("User Initiated");
    expect((await account.cfn.getTemplate({ StackName: "app" })).TemplateBody).toBe(bodyOf(app("one")));
    expect((await account.describe("failed")).StackStatus).toBe("ROLLBACK_COMPLETE");
    expect((await account.cfn.listImports({ ExportName: "table" })).Imports).toEqual(["importer"]);

    expect(await ssmValues()).toMatchObject({ child: "one", declared: "one", imported: "one items" });
    expect(await ssmValues("eu-west-1")).toEqual({ instance: "one" });
    expect(await secret()).toBe(PASSWORD);
    const { Body } = await account.s3.getObject({ Bucket: BUCKET, Key: "one" });
    expect(await Body!.transformToString()).toBe(bodyOf(child("one")));
    expect((await account.value("handler")).body).toBe("one");
    const { Organization } = await account.client(Organizations).describeOrganization({});
    expect(Organization!.MasterAccountId).toBe(ACCOUNT_ID);
    expect(await driftOf(account, "app")).toEqual([]);
  });

  // Its role and its queue have no policies, so it takes the changelog's upgrade step.
  test("its topic, queue and function are still wired together, and audit lists what they lack", async () => {
    await setIamMode(account, "audit");
    await account.client(SNS).publish({ TopicArn: (await ids()).Topic, Message: "still here" });
    await eventually(async () => expect(JSON.parse((await ssmValues()).polled).Message).toBe("still here"));
    await eventually(async () => {
      const lacking = (await denialsOf(account)).filter(({ isEnforced }) => !isEnforced).map(({ action }) => action);
      expect(lacking).toEqual(expect.arrayContaining(["sqs:SendMessage", "sqs:ReceiveMessage", "ssm:PutParameter"]));
    });
  });

  test("an operation that was under way finishes", async () => {
    await account.kubectl("delete", "fault", "unfinished");
    expect((await account.settled("unfinished")).StackStatus).toBe("CREATE_COMPLETE");
    expect((await ssmValues()).unfinished).toBe("one");
  });

  test("its stacks update, and keep their resources", async () => {
    const options = {
      Capabilities: ["CAPABILITY_IAM" as const],
      Parameters: [{ ParameterKey: "Password", UsePreviousValue: true }],
    };
    // The nested stack makes it an update, but nothing else may count as changed.
    expect((await account.update("app", app("one"), options)).StackStatus).toBe("UPDATE_COMPLETE");
    expect((await ssmValues()).provider).toBe("Create");

    const before = await ids();
    expect((await account.update("app", app("two"), options)).StackStatus).toBe("UPDATE_COMPLETE");
    expect(await ids()).toEqual({ ...before, Replaced: "replaced-two" });
    expect([await secret(), (await account.value("handler")).body]).toEqual([PASSWORD, "two"]);
    expect(await driftOf(account, "app")).toEqual([]);

    await account.cfn.executeChangeSet({ StackName: "importer", ChangeSetName: "pending" });
    expect((await account.settled("importer")).StackStatus).toBe("UPDATE_COMPLETE");
    await account.apply("Stack", "declared", declared("two"));
    await eventually(async () => expect((await ssmValues()).declared).toBe("two"));
    const TemplateBody = bodyOf(parameter("instance", "two"));
    expect((await finished(account, account.cfn.updateStackSet({ ...SET, TemplateBody }), SET)).Status).toBe(
      "SUCCEEDED",
    );

    const values = await ssmValues();
    expect(values).toMatchObject({ child: "two", imported: "two items", provider: "Update seeded one" });
    expect(Object.keys(values).filter((name) => name.startsWith("replaced"))).toEqual(["replaced-two"]);
    expect(await ssmValues("eu-west-1")).toEqual({ instance: "two" });
  });

  test("its stacks delete, and leave nothing", async () => {
    const { cfn, kube, namespace } = account;
    await cfn.updateTerminationProtection({ StackName: "app", EnableTerminationProtection: false });
    for (const name of ["importer", "app", "failed", "unfinished"])
      expect((await account.delete(name)).StackStatus).toBe("DELETE_COMPLETE");
    await account.kubectl("delete", "stack", "declared");
    const instances = { ...SET, Accounts: [ACCOUNT_ID], Regions: ["eu-west-1"], RetainStacks: false };
    expect((await finished(account, cfn.deleteStackInstances(instances), SET)).Status).toBe("SUCCEEDED");
    await cfn.deleteStackSet(SET);

    expect(await ssmValues()).toEqual({ polled: expect.any(String), provider: "Delete seeded" });
    expect(await ssmValues("eu-west-1")).toEqual({});
    expect([await queueNames(account), (await account.client(DynamoDB).listTables()).TableNames]).toEqual([[], []]);
    expect((await account.s3.listBuckets()).Buckets).toMatchObject([{ Name: BUCKET }]);
    expect((await account.lambda.listFunctions()).Functions).toEqual([]);
    for (const kind of [STACKS, CLOUD_RESOURCES, EXPORTS])
      await eventually(async () => expect(await kube.list(kind, { namespace })).toEqual([]));
  });
});
