import { Lambda } from "@aws-sdk/client-lambda";
import { S3 } from "@aws-sdk/client-s3";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SSM } from "@aws-sdk/client-ssm";
import { expect } from "vitest";
import { DRIFT_DETECTIONS } from "../../crds/kinds.js";
import { findingsOf } from "../../crds/stores/drift-findings.js";
import {
  APP,
  execute,
  fail,
  oneQueue,
  physicalIds,
  propose,
  queue,
  stackIn,
  tags,
  template,
  test,
} from "../lifecycle/support.js";
import { parameters, refusal } from "../support/account.js";
import { cloudControl, detectDrift, driftOf, set } from "../support/drift.js";
import { overwrite, parameter, QUEUE, valueOf } from "./support.js";

const REVERT = { DeploymentMode: "REVERT_DRIFT" } as const;
const twoParameters = (value = "one") =>
  template({ First: parameter(value, { Name: "first" }), Second: parameter("two", { Name: "second" }) });

test("a changed and a deleted resource show in every place that reports drift", async ({ account }) => {
  await account.create(
    "app",
    template({ ...twoParameters().Resources, Note: { Type: "AWS::CDK::Metadata" }, Queue: queue() }),
  );
  expect((await account.describe("app")).DriftInformation).toEqual({ StackDriftStatus: "NOT_CHECKED" });
  expect((await detectDrift(account)).detection).toMatchObject({
    StackDriftStatus: "IN_SYNC",
    DriftedStackResourceCount: 0,
  });

  await overwrite(account, "first", "changed");
  await account.client(SSM).deleteParameter({ Name: "second" });
  const { detection, drifts } = await detectDrift(account);
  expect(detection).toMatchObject({ StackDriftStatus: "DRIFTED", DriftedStackResourceCount: 2 });
  expect(Object.keys(drifts)).toEqual(["First", "Queue", "Second"]);
  expect(drifts.First).toMatchObject({
    PhysicalResourceId: "first",
    StackResourceDriftStatus: "MODIFIED",
    PropertyDifferences: [
      { PropertyPath: "/Value", ExpectedValue: "one", ActualValue: "changed", DifferenceType: "NOT_EQUAL" },
    ],
  });
  expect(JSON.parse(drifts.First!.ActualProperties!)).toEqual({ Name: "first", Type: "String", Value: "changed" });
  const filtered = await account.cfn.describeStackResourceDrifts({
    ...APP,
    StackResourceDriftStatusFilters: ["DELETED"],
  });
  expect(filtered.StackResourceDrifts).toMatchObject([{ LogicalResourceId: "Second" }]);
  expect((await account.describe("app")).DriftInformation).toEqual({
    StackDriftStatus: "DRIFTED",
    LastCheckTimestamp: detection.Timestamp,
  });
  const listed = Object.values(await account.resources("app")).map(
    (one) => one.DriftInformation!.StackResourceDriftStatus,
  );
  expect(listed).toEqual(["MODIFIED", "NOT_CHECKED", "IN_SYNC", "DELETED"]);
  expect(await account.kubectl("get", "stacks", "-o", "wide")).toMatch(/DRIFT.*\napp .* DRIFTED/);
});

test("a check of one resource keeps what is known of the others", async ({ account }) => {
  await account.create("app", template({ ...twoParameters().Resources, Note: { Type: "AWS::CDK::Metadata" } }));
  await Promise.all([overwrite(account, "first", "x"), overwrite(account, "second", "x")]);
  await detectDrift(account);
  await overwrite(account, "first", "one");
  const check = (LogicalResourceId: string) => account.cfn.detectStackResourceDrift({ ...APP, LogicalResourceId });
  expect((await check("First")).StackResourceDrift!.StackResourceDriftStatus).toBe("IN_SYNC");
  const { StackResourceDrifts } = await account.cfn.describeStackResourceDrifts(APP);
  expect(StackResourceDrifts!.map((one) => one.StackResourceDriftStatus)).toEqual(["IN_SYNC", "MODIFIED"]);
  expect((await refusal(check("Note"))).message).toBe(
    "Drift detection is not supported for ResourceType [AWS::CDK::Metadata].",
  );
  expect((await refusal(check("Nope"))).message).toMatch(/Nope does not exist/);
});

test("a busy stack and an unknown run are refused", async ({ account }) => {
  await stackIn(account, "UPDATE_IN_PROGRESS");
  expect((await refusal(account.cfn.detectStackDrift(APP))).message).toMatch(/UPDATE_IN_PROGRESS/);
  expect(await refusal(account.cfn.describeStackDriftDetectionStatus({ StackDriftDetectionId: "a/b" }))).toEqual({
    code: "ValidationError",
    message: "Stack drift detection result [a/b] does not exist",
  });
});

test("a recorded resource drifts through Cloud Control, and an update leaves the rest of that drift", async ({
  account,
}) => {
  const body = (DelaySeconds: number) =>
    template({ Queue: queue({ DelaySeconds, VisibilityTimeout: 5, Tags: tags({ a: "1" }) }) });
  await account.create("app", body(1), { Tags: tags({ team: "red" }) });
  const { Queue } = await physicalIds(account);
  await cloudControl(account).patch(
    QUEUE,
    Queue!,
    set("/DelaySeconds", 9),
    { op: "remove", path: "/VisibilityTimeout" },
    set("/Tags", tags({ team: "red", b: "2" })),
    set("/MaximumMessageSize", 2048),
  );
  const rest = [
    "Queue REMOVE /VisibilityTimeout: 5 -> null",
    'Queue REMOVE /Tags/0: {"Key":"a","Value":"1"} -> null',
    'Queue ADD /Tags/2: null -> {"Key":"b","Value":"2"}',
  ];
  expect(await driftOf(account)).toEqual(["Queue NOT_EQUAL /DelaySeconds: 1 -> 9", ...rest]);
  await account.update("app", body(2));
  expect(await driftOf(account)).toEqual(rest);
  await cloudControl(account).delete(QUEUE, Queue!);
  expect(await driftOf(account)).toEqual(["Queue DELETED"]);
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
});

test("buckets, functions and secrets are read from their services, without their defaults or write-only values", async ({
  account,
}) => {
  const Bucket = {
    BucketName: "assets",
    VersioningConfiguration: { Status: "Enabled" },
    CorsConfiguration: { CorsRules: [{ AllowedMethods: ["GET"], AllowedOrigins: ["*"], MaxAge: 60 }] },
    LifecycleConfiguration: { Rules: [{ Status: "Enabled", ExpirationInDays: 7, Prefix: "tmp/" }] },
  };
  const Function = {
    FunctionName: "worker",
    Role: `arn:aws:iam::${account.id}:role/r`,
    Runtime: "nodejs20.x",
    Handler: "index.handler",
    Code: { ZipFile: "x" },
    Timeout: "10",
    Environment: { Variables: { ONE: "1" } },
  };
  await account.create(
    "app",
    template({
      Bucket: { Type: "AWS::S3::Bucket", Properties: Bucket },
      Function: { Type: "AWS::Lambda::Function", Properties: Function },
      Secret: {
        Type: "AWS::SecretsManager::Secret",
        Properties: { Name: "key", Description: "old", SecretString: "s3cret" },
      },
    }),
  );
  const { drifts } = await detectDrift(account);
  expect(Object.values(drifts).map((one) => [one.StackResourceDriftStatus, one.DriftStatusReason])).toEqual(
    Array(3).fill(["IN_SYNC", undefined]),
  );

  await account.client(S3).putBucketVersioning({ Bucket: "assets", VersioningConfiguration: { Status: "Suspended" } });
  await account.client(S3).deleteBucketLifecycle({ Bucket: "assets" });
  await account.client(Lambda).updateFunctionConfiguration({
    FunctionName: "worker",
    MemorySize: 256,
    Environment: { Variables: { ONE: "1", TWO: "2" } },
  });
  await account.client(SecretsManager).updateSecret({ SecretId: "key", Description: "new", SecretString: "rotated" });
  expect(await driftOf(account)).toEqual([
    "Bucket NOT_EQUAL /VersioningConfiguration/Status: Enabled -> Suspended",
    `Bucket REMOVE /LifecycleConfiguration: ${JSON.stringify(Bucket.LifecycleConfiguration)} -> null`,
    "Function ADD /Environment/Variables/TWO: null -> 2",
    "Secret NOT_EQUAL /Description: old -> new",
  ]);
  await execute(account, await propose(account, "", { ...REVERT, TemplateBody: undefined, UsePreviousTemplate: true }));
  expect(await driftOf(account)).toEqual([]);
});

test("a dynamic reference is no drift, and a NoEcho value is compared but never shown", async ({ account }) => {
  const secrets = account.client(SecretsManager);
  await secrets.createSecret({ Name: "source", SecretString: "resolved-value" });
  const Resources = {
    Copy: parameter("{{resolve:secretsmanager:source}}", { Name: "copy" }),
    Hidden: parameter({ Ref: "Token" }, { Name: "hidden" }),
  };
  await account.create("app", template(Resources, { Parameters: { Token: { Type: "String", NoEcho: true } } }), {
    Parameters: parameters({ Token: "token-value" }),
  });
  await secrets.putSecretValue({ SecretId: "source", SecretString: "rotated-value" });
  expect(await driftOf(account)).toEqual([]);
  await overwrite(account, "hidden", "other-value");
  expect(await driftOf(account)).toEqual(["Hidden NOT_EQUAL /Value: **** -> ****"]);
  const stored = (await account.kube.list(DRIFT_DETECTIONS, { namespace: account.namespace })).map(findingsOf);
  expect(
    JSON.stringify([
      stored,
      await cloudControl(account).get("AWS::SSM::Parameter", "copy"),
      await cloudControl(account).get("AWS::SSM::Parameter", "hidden"),
    ]),
  ).not.toMatch(/-value/);
});

test("a DriftDetection works from kubectl", async ({ account }) => {
  await account.create("app", twoParameters());
  await overwrite(account, "second", "x");
  await account.apply("DriftDetection", "now", { stackName: "app" });
  await account.kubectl("wait", "--for=condition=Ready", "driftdetection/now");
  expect(await account.kubectl("get", "driftdetection", "now", "-o", "jsonpath={.status.drifted}")).toBe('["Second"]');
});

test("REVERT_DRIFT undoes a change and makes again what was deleted", async ({ account }) => {
  await account.create("app", twoParameters());
  expect((await propose(account, twoParameters(), { ...REVERT, ChangeSetName: "none" })).StatusReason).toMatch(
    /didn't contain changes/,
  );
  await overwrite(account, "first", "changed");
  await account.client(SSM).deleteParameter({ Name: "second" });
  await detectDrift(account);
  const changeSet = await propose(account, twoParameters(), REVERT);
  const { Changes, ...described } = await account.cfn.describeChangeSet({
    ChangeSetName: changeSet.ChangeSetId,
    IncludePropertyValues: true,
  });
  expect(described).toMatchObject({ ...REVERT, StackDriftStatus: "DRIFTED" });
  const Target = {
    Name: "Value",
    BeforeValue: "changed",
    AfterValue: "one",
    BeforeValueFrom: "ACTUAL_STATE",
    Drift: { PreviousValue: "one", ActualValue: "changed" },
  };
  expect(Changes!.map((one) => one.ResourceChange)).toMatchObject([
    { Action: "Modify", ResourceDriftStatus: "MODIFIED", Details: [{ ChangeSource: "NoModification", Target }] },
    { Action: "Add", ResourceDriftStatus: "DELETED" },
  ]);
  expect(await execute(account, changeSet)).toMatchObject({
    StackStatus: "UPDATE_COMPLETE",
    DriftInformation: { StackDriftStatus: "NOT_CHECKED" },
  });
  expect([(await valueOf(account, "first")).Value, (await valueOf(account, "second")).Value]).toEqual(["one", "two"]);
  expect(await driftOf(account)).toEqual([]);
});

test("a template that has caught up with the drift leaves the resource alone", async ({ account }) => {
  await account.create("app", twoParameters());
  await overwrite(account, "first", "changed");
  const changeSet = await propose(account, twoParameters("changed"), REVERT);
  expect(changeSet.Changes).toMatchObject([
    { ResourceChange: { Action: "SyncWithActual", LogicalResourceId: "First" } },
  ]);
  await execute(account, changeSet);
  expect(await valueOf(account, "first")).toMatchObject({ Value: "changed", Version: 2 });
  expect(await driftOf(account)).toEqual([]);
});

test("the rollback of a REVERT_DRIFT change set brings the drift back", async ({ account }) => {
  const Resources = { ...oneQueue().Resources, First: parameter("one", { Name: "first" }) };
  await account.create("app", template(Resources));
  await overwrite(account, "first", "hotfix");
  await cloudControl(account).patch(QUEUE, (await physicalIds(account)).Queue!, set("/DelaySeconds", 9));
  await fail(account, { logicalId: "Last" });
  const changeSet = await propose(
    account,
    template({ ...Resources, Last: queue({}, { DependsOn: ["First", "Queue"] }) }),
    REVERT,
  );
  expect((await execute(account, changeSet)).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect(await valueOf(account, "first")).toMatchObject({ Value: "hotfix", Version: 4 });
  expect(await driftOf(account)).toEqual([
    "First NOT_EQUAL /Value: one -> hotfix",
    "Queue NOT_EQUAL /DelaySeconds: 1 -> 9",
  ]);
});
