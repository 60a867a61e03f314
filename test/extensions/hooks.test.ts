import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { expect, test } from "vitest";
import { parameter, valueOf } from "../adoption/support.js";
import { Account, bodyOf, eventually, parameters, refusal } from "../support/account.js";
import { cloudControl, set } from "../support/drift.js";
import { STACKYARD_MAIN } from "../support/control-plane.js";
import {
  BUCKET,
  ENCRYPTED_QUEUES,
  failures,
  guardHook,
  install,
  lambdaHook,
  pythonPackage,
  queue,
  register,
  roleFor,
  upload,
  verdicts,
  zip,
} from "./support.js";

const PLAIN = { Resources: { Queue: queue() } };
const ENCRYPTED = { Resources: { Queue: queue({ SqsManagedSseEnabled: true }) } };
const RULE_FAILED = "Template failed validation, the following rule(s) failed: queues_are_encrypted.";

async function guarded(more: object = {}, rules: string | Uint8Array = ENCRYPTED_QUEUES, name = "rules.guard") {
  const account = new Account();
  const uri = await upload(account, name, rules);
  return { account, uri, arn: await install(account, guardHook(uri, more)) };
}

test("with the AWS CLI, a Guard hook blocks an unencrypted queue, and then only warns", async () => {
  const { account, uri, arn } = await guarded();
  const file = join(account.stackyard.stateDir, `${account.id}.json`);
  writeFileSync(file, bodyOf(PLAIN));
  const deploy = (name: string) =>
    account.aws("cloudformation", "deploy", "--stack-name", name, "--template-file", file);

  await expect(deploy("blocked")).rejects.toThrow("Failed to create/update the stack");
  const { StackStatus, StackId } = await account.describe("blocked");
  expect(StackStatus).toBe("ROLLBACK_COMPLETE");
  const events = await account.events("blocked");
  expect(events.filter(({ LogicalResourceId }) => LogicalResourceId !== "blocked")).toEqual([]);
  const failed = events.filter(({ HookStatus }) => HookStatus === "HOOK_COMPLETE_FAILED");
  expect(failed).toMatchObject([
    {
      HookType: "Acme::Guard::Queues",
      HookFailureMode: "FAIL",
      HookInvocationPoint: "PRE_PROVISION",
      HookStatusReason: `Hook failed with message: ${RULE_FAILED}`,
    },
  ]);
  const listed = await account.aws(
    "cloudformation",
    "list-hook-results",
    "--type-arn",
    arn,
    "--status",
    "HOOK_COMPLETE_FAILED",
  );
  expect(JSON.parse(listed).HookResults).toMatchObject([
    {
      HookExecutionTarget: StackId,
      FailureMode: "FAIL",
      InvocationPoint: "PRE_PROVISION",
      HookStatusReason: RULE_FAILED,
    },
  ]);
  expect(await account.cfn.getHookResult({ HookResultId: failed[0]!.HookInvocationId })).toMatchObject({
    OriginalTypeName: "AWS::Hooks::GuardHook",
    Annotations: [{ AnnotationName: "queues_are_encrypted", Status: "FAILED" }],
  });
  await expect(account.run(process.execPath, [STACKYARD_MAIN, "events", "blocked"])).rejects.toThrow(
    /Root cause: blocked .*HOOK_COMPLETE_FAILED\n {2}Acme::Guard::Queues: Hook failed.*\n {2}\[queues_are_encrypted\] Queue: [^]*Encrypt the queue/,
  );
  expect((await account.create("good", ENCRYPTED)).StackStatus).toBe("CREATE_COMPLETE");
  expect((await account.update("good", PLAIN)).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");

  await install(account, guardHook(uri, { FailureMode: "WARN" }), "update");
  await deploy("warned");
  expect(await verdicts(account, "warned")).toEqual([
    `warned CREATE_IN_PROGRESS HOOK_COMPLETE_FAILED: Hook failed with message: ${RULE_FAILED} Failure was ignored under WARN failure mode.`,
  ]);

  await account.delete("hooks");
  await account.create("free", PLAIN);
  expect(await verdicts(account, "free")).toEqual([]);
});

test("a hook holds for a Stack from kubectl, for many stacks at once, and only in its account and region", async () => {
  const { account } = await guarded();
  await account.apply("Stack", "declared", { template: bodyOf(PLAIN) });
  const stacks = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => account.create(`s${n}`, n % 2 ? PLAIN : ENCRYPTED)));
  expect(stacks.map(({ StackStatus }) => StackStatus)).toEqual(
    Array(3).fill(["CREATE_COMPLETE", "ROLLBACK_COMPLETE"]).flat(),
  );
  await account.kubectl("wait", "stack/declared", "--for=condition=Stalled");
  expect(await account.kubectl("get", "stack/declared", "-o", "yaml")).toContain("queues_are_encrypted");
  for (const other of [new Account(), new Account({ id: account.id, region: "eu-west-1" })])
    expect((await other.create("app", PLAIN)).StackStatus).toBe("CREATE_COMPLETE");
});

test("a hook on resources blocks a create and an update, and its rollback touches nothing", async () => {
  const rules = zip({
    "values.guard": "rule short { Resources.*.Properties.Value != 'long' }",
    "deep/names.guard": "rule kept when Previous exists { Previous.*.Properties.Value != 'final' }",
    "README.md": "Not a rule.",
  });
  const more = { TargetOperations: ["RESOURCE"], TargetFilters: { TargetNames: ["AWS::SSM::*"] }, LogBucket: BUCKET };
  const { account } = await guarded(more, rules, "rules.zip");
  const app = (value: unknown) => ({
    Parameters: { Secret: { Type: "String", NoEcho: true, Default: "long" } },
    Resources: { Queue: queue(), Value: parameter(value, { Name: "value" }) },
  });

  const { StackId } = await account.create("blocked", app({ Ref: "Secret" }));
  expect(await failures(account, StackId!)).toContain("The following hook(s) failed: [Acme::Guard::Queues]");
  expect((await refusal(valueOf(account, "value"))).code).toBe("ParameterNotFound");
  const { HookResults } = await account.cfn.listHookResults({});
  const result = await account.cfn.getHookResult({ HookResultId: HookResults![0]!.HookResultId });
  expect(result.Target).toMatchObject({ TargetTypeName: "AWS::SSM::Parameter", TargetId: "Value", Action: "CREATE" });
  expect(result.Annotations![0]!.StatusMessage).not.toContain("long");
  const reports = await account.client(S3).listObjectsV2({ Bucket: BUCKET, Prefix: "cfn-guard-validate-report/" });
  const report = await account.client(S3).getObject({ Bucket: BUCKET, Key: reports.Contents![0]!.Key });
  expect(await report.Body!.transformToString()).toMatch(/^(?!.*long).*"short".*\*{4}/);

  await account.create("app", app("final"));
  const { Id } = await account.cfn.createChangeSet({
    StackName: "app",
    ChangeSetName: "c",
    TemplateBody: bodyOf(app("next")),
  });
  expect((await account.cfn.describeChangeSetHooks({ ChangeSetName: Id })).Hooks).toMatchObject([
    {
      FailureMode: "FAIL",
      TargetDetails: { ResourceTargetDetails: { LogicalResourceId: "Value", ResourceAction: "Modify" } },
    },
  ]);
  expect((await account.update("app", app("next"))).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect(await valueOf(account, "value")).toMatchObject({ Value: "final", Version: 1 });
  const deleted = await account.delete("app");
  expect((await verdicts(account, deleted.StackId!)).map((line) => line.split(":")[0])).toEqual([
    "Value CREATE_IN_PROGRESS HOOK_COMPLETE_SUCCEEDED",
    "Value UPDATE_IN_PROGRESS HOOK_COMPLETE_FAILED",
    "Value DELETE_IN_PROGRESS HOOK_COMPLETE_SUCCEEDED",
  ]);
});

test("hooks judge a change set as it is made, and a Cloud Control request before it changes anything", async () => {
  const { account } = await guarded({ TargetOperations: ["CHANGE_SET", "CLOUD_CONTROL"] });
  const { Id } = await account.cfn.createChangeSet({
    ...{ StackName: "app", ChangeSetName: "c", ChangeSetType: "CREATE" },
    TemplateBody: bodyOf(PLAIN),
  });
  expect(await account.cfn.describeChangeSet({ ChangeSetName: Id })).toMatchObject({
    Status: "FAILED",
    ExecutionStatus: "UNAVAILABLE",
    StatusReason: expect.stringContaining("The following hook(s) failed: [Acme::Guard::Queues]"),
  });
  expect(await account.cfn.listHookResults({ TargetType: "CHANGE_SET", TargetId: Id })).toMatchObject({
    TargetId: Id,
    HookResults: [{ Status: "HOOK_COMPLETE_FAILED", HookStatusReason: RULE_FAILED }],
  });

  const control = cloudControl(account);
  const { RequestToken, OperationStatus } = await control.create("AWS::SQS::Queue", {});
  expect(OperationStatus).toBe("FAILED");
  expect((await control.api.getResourceRequestStatus({ RequestToken })).HooksProgressEvent).toMatchObject([
    { HookTypeName: "Acme::Guard::Queues", HookStatus: "HOOK_COMPLETE_FAILED", HookStatusMessage: RULE_FAILED },
  ]);
  expect(await control.list("AWS::SQS::Queue")).toEqual([]);
  const { Identifier } = await control.create("AWS::SQS::Queue", { SqsManagedSseEnabled: true });
  expect(
    (await control.patch("AWS::SQS::Queue", Identifier!, set("/SqsManagedSseEnabled", false))).OperationStatus,
  ).toBe("FAILED");
  expect(await control.get("AWS::SQS::Queue", Identifier!)).toMatchObject({ SqsManagedSseEnabled: true });
  expect((await control.delete("AWS::SQS::Queue", Identifier!)).OperationStatus).toBe("SUCCESS");
});

test("a bad rule file fails its hook with the cause, and the hook can still be turned off", async () => {
  const { account, uri, arn } = await guarded({}, "rule broken {");
  await account.create("a", ENCRYPTED);
  expect(await verdicts(account, "a")).toEqual([
    expect.stringMatching(/HOOK_FAILED: .*Failed to parse Guard file 'rules.guard'/),
  ]);
  await account.client(S3).deleteObject({ Bucket: BUCKET, Key: "rules.guard" });
  expect((await account.delete("a")).StackStatus).toBe("DELETE_FAILED");
  expect((await verdicts(account, "a")).at(-1)).toContain(`${uri} cannot be read`);
  await account.cfn.deactivateType({ Arn: arn });
  expect((await account.delete("a")).StackStatus).toBe("DELETE_COMPLETE");
});

test("ActivateType and SetTypeConfiguration install a hook, which reads its parameters and needs its role's rights", async () => {
  const account = new Account();
  const rules = await upload(account, "rules.guard", "\uFEFFrule allowed {\r\n Resources.*.Type in Allowed\r\n}\r\n");
  const inputParams = await upload(account, "allowed.yaml", "Allowed: [AWS::SSM::Parameter]");
  const activate = (ExecutionRoleArn: string) =>
    account.cfn.activateType({
      ...{ Type: "HOOK", TypeName: "AWS::Hooks::GuardHook", PublisherId: "aws-hooks" },
      ...{ TypeNameAlias: "Acme::Guard::Types", ExecutionRoleArn },
    });
  const [weak, reader] = [await roleFor(account, "hooks", "sqs:*"), await roleFor(account, "hooks", "s3:GetObject")];
  const { Arn: TypeArn } = await activate(weak);
  const configure = (more: object) => {
    const Properties = { ruleLocation: { uri: rules }, inputParams };
    const HookConfiguration = {
      HookInvocationStatus: "ENABLED",
      TargetOperations: ["STACK"],
      FailureMode: "FAIL",
      Properties,
      ...more,
    };
    return account.cfn.setTypeConfiguration({
      TypeArn,
      Configuration: JSON.stringify({ CloudFormationConfiguration: { HookConfiguration } }),
    });
  };
  expect(await refusal(configure({ FailureMode: "STOP" }))).toMatchObject({
    code: "CFNRegistryException",
    message: /FailureMode/,
  });
  expect((await refusal(configure({ Properties: {} }))).message).toContain("ruleLocation");
  await configure({});
  await account.create("denied", PLAIN);
  expect(await verdicts(account, "denied")).toEqual([expect.stringContaining("s3:GetObject")]);
  await activate(reader);
  expect((await account.create("queue", PLAIN)).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect((await account.create("value", { Resources: { Value: parameter("x") } })).StackStatus).toBe("CREATE_COMPLETE");

  const activated = async () =>
    (await account.cfn.listTypes({ Visibility: "PRIVATE", Filters: { Category: "ACTIVATED" } })).TypeSummaries;
  expect(await activated()).toMatchObject([{ TypeArn, OriginalTypeName: "AWS::Hooks::GuardHook" }]);
  await account.cfn.deactivateType({ Type: "HOOK", TypeName: "Acme::Guard::Types" });
  expect(await account.cfn.describeType({ Arn: TypeArn })).toMatchObject({
    DeprecatedStatus: "DEPRECATED",
    Visibility: "PRIVATE",
  });
  expect(await activated()).toEqual([]);
});

test("a Lambda hook gets AWS's events, is called back, and is tried again when it crashes", async () => {
  const account = new Account();
  const code = `
    const { requestData: { payload, targetModel, targetName }, requestContext: { invocation, callbackContext } } = event;
    if (event.stackId.includes("/crash/")) throw new Error("No luck " + (globalThis.tries = (globalThis.tries ?? 0) + 1));
    if (event.stackId.includes("/endless/") || invocation === 1) return { hookStatus: "IN_PROGRESS", callbackContext: { asked: 1 } };
    const shown = payload ? Object.keys(JSON.parse((await (await fetch(payload)).json()).template).Resources) : targetModel;
    return { hookStatus: "SUCCESS", message: JSON.stringify([event.actionInvocationPoint, targetName, callbackContext, shown]) };`;
  await install(account, lambdaHook(code, { TargetOperations: ["STACK", "RESOURCE"] }));
  await account.create("app", { Resources: { Queue: queue({ DelaySeconds: 5 }) } });
  expect((await verdicts(account, "app")).map((line) => JSON.parse(line.split("message: ")[1]!))).toEqual([
    ["CREATE_PRE_PROVISION", "STACK", { asked: 1 }, ["Queue"]],
    ["CREATE_PRE_PROVISION", "AWS::SQS::Queue", { asked: 1 }, { resourceProperties: { DelaySeconds: "5" } }],
  ]);
  await account.create("crash", PLAIN);
  expect(await verdicts(account, "crash")).toEqual([expect.stringMatching(/HOOK_FAILED: .*Error: No luck 4/)]);
  await account.create("endless", PLAIN);
  expect(await verdicts(account, "endless")).toEqual([expect.stringContaining("IN_PROGRESS 3 times")]);
});

test("a hook that hangs times out, holds up no other account, and its request can be cancelled", async () => {
  const account = new Account();
  await install(
    account,
    lambdaHook("await new Promise((end) => setTimeout(end, 50_000));", {
      TargetOperations: ["STACK", "CLOUD_CONTROL"],
    }),
  );
  await account.cfn.createStack({ StackName: "app", TemplateBody: bodyOf(PLAIN) });
  const { api, list } = cloudControl(account);
  const { ProgressEvent } = await api.createResource({ TypeName: "AWS::SQS::Queue", DesiredState: "{}" });
  const { RequestToken, OperationStatus } = ProgressEvent!;
  expect(OperationStatus).toBe("PENDING");
  expect((await api.cancelResourceRequest({ RequestToken })).ProgressEvent!.OperationStatus).toBe("CANCEL_IN_PROGRESS");
  expect((await api.getResourceRequestStatus({ RequestToken })).ProgressEvent!.OperationStatus).toBe("CANCEL_COMPLETE");
  expect((await refusal(api.cancelResourceRequest({ RequestToken }))).code).toBe("ConcurrentModificationException");
  expect((await new Account().create("app", PLAIN)).StackStatus).toBe("CREATE_COMPLETE");
  expect(await verdicts(account, "app")).toEqual([]);
  expect((await account.settled("app")).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect(await verdicts(account, "app")).toEqual([expect.stringMatching(/HOOK_FAILED: .*timed out after 30 seconds/)]);
  expect(await list("AWS::SQS::Queue")).toEqual([]);
});

test("a registered hook is installed by its resource types, and runs only for its handlers' targets", async () => {
  const account = new Account();
  const schema = {
    typeName: "Acme::Limits::Delay",
    description: "Limits a queue's delay.",
    typeConfiguration: { properties: { Limit: { type: "integer" } }, additionalProperties: false },
    handlers: { preCreate: { targetNames: ["AWS::SQS::*"], permissions: [] } },
  };
  const code = `
import json
def handle(event, _context):
    data = event["requestData"]
    assert json.loads(data["callerCredentials"])["sessionToken"]
    fits = int(data["targetModel"]["resourceProperties"]["DelaySeconds"]) <= event["hookModel"]["Limit"]
    return {"hookStatus": "SUCCESS" if fits else "FAILED", "errorCode": None if fits else "NonCompliant", "message": "Checked"}
`;
  const HookConfiguration = { TargetStacks: "ALL", FailureMode: "FAIL", Properties: { Limit: 10 } };
  const Properties = {
    TypeName: schema.typeName,
    SchemaHandlerPackage: await upload(account, "hook.zip", pythonPackage(schema, code)),
    ExecutionRoleArn: await roleFor(account, "hooks", "ssm:GetParameter"),
  };
  const Configuration = JSON.stringify({ CloudFormationConfiguration: { HookConfiguration } });
  await install(account, {
    Resources: {
      Version: { Type: "AWS::CloudFormation::HookVersion", Properties },
      Default: { Type: "AWS::CloudFormation::HookDefaultVersion", Properties: { TypeVersionArn: { Ref: "Version" } } },
      Config: {
        Type: "AWS::CloudFormation::HookTypeConfig",
        Properties: { TypeArn: { "Fn::GetAtt": "Default.Arn" }, Configuration },
      },
    },
    Outputs: { Arn: { Value: { Ref: "Version" } } },
  });
  const app = {
    Parameters: { Delay: { Type: "Number" } },
    Resources: { Value: parameter("x"), Queue: queue({ DelaySeconds: { Ref: "Delay" } }) },
  };
  const create = (name: string, Delay: string) => account.create(name, app, { Parameters: parameters({ Delay }) });
  expect((await create("slow", "11")).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect((await create("quick", "10")).StackStatus).toBe("CREATE_COMPLETE");
  expect(await verdicts(account, "quick")).toEqual([
    "Queue CREATE_IN_PROGRESS HOOK_COMPLETE_SUCCEEDED: Hook succeeded with message: Checked",
  ]);
  const noHandlers = await register(account, "Acme::Limits::Delay", pythonPackage({ ...schema, handlers: {} }, ""), {
    Type: "HOOK",
  });
  expect(noHandlers.Description).toBe("schema.json declares no handler.");
  expect((await account.delete("hooks")).StackStatus).toBe("DELETE_COMPLETE");
  await eventually(async () => expect((await account.cfn.listTypes({})).TypeSummaries).toEqual([]));
});

test("with no hook, the calls answer as AWS's do", async () => {
  const account = new Account();
  const { Id } = await account.cfn.createChangeSet({
    StackName: "a",
    ChangeSetName: "c",
    ChangeSetType: "CREATE",
    TemplateBody: bodyOf(PLAIN),
  });
  expect(await account.cfn.describeChangeSetHooks({ ChangeSetName: Id })).toMatchObject({
    ChangeSetId: Id,
    Status: "PLANNED",
    Hooks: [],
  });
  expect((await account.cfn.listHookResults({})).HookResults).toEqual([]);
  expect(await refusal(account.cfn.listHookResults({ TargetType: "STACK", TargetId: "a" }))).toEqual({
    code: "ValidationError",
    message: "Invalid TargetType: STACK",
  });
  expect(await refusal(account.cfn.getHookResult({ HookResultId: crypto.randomUUID() }))).toEqual({
    code: "HookResultNotFound",
    message: "The hook result was not found.",
  });
  expect(await refusal(account.cfn.recordHandlerProgress({ BearerToken: "t", OperationStatus: "SUCCESS" }))).toEqual({
    code: "ValidationError",
    message: "BearerToken 't' is invalid",
  });
});
