import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { expect, test } from "vitest";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { overwrite, parameter, proposeImport, RETAIN } from "../adoption/support.js";
import { execute } from "../lifecycle/support.js";
import { Account, bodyOf, eventually, outputsOf, parameters, refusal } from "../support/account.js";
import { cloudControl, driftOf, set } from "../support/drift.js";
import {
  COUNTER,
  counter,
  counterPackage,
  counters,
  counterSchema,
  failures,
  pythonPackage,
  register,
  registerCounter,
  roleFor,
  upload,
} from "./support.js";

const Outputs = {
  Id: { Value: { Ref: "Counter" } },
  Double: { Value: { "Fn::GetAtt": "Counter.Double" } },
  Release: { Value: { "Fn::GetAtt": "Counter.Release" } },
};
const app = (properties: object = {}, others: object = {}) => ({
  Resources: { Counter: counter(properties), ...others },
  Outputs,
});

/** What the handlers have printed, but for reads. */
async function calls(account: Account) {
  const { events } = await account
    .client(CloudWatchLogs)
    .filterLogEvents({ logGroupName: "/aws/cloudformation/Acme-Test-Counter" });
  return events!.map(({ message }) => message!.trim()).filter((line) => /^call (?!READ)/.test(line));
}

test("with the AWS CLI, a type with a Python handler is created, updated, rolled back, drifts and is deleted", async () => {
  const account = new Account();
  const cfn = async (...args: string[]) => JSON.parse((await account.aws("cloudformation", ...args)) || "{}");
  const { RegistrationToken } = await cfn(
    ...["register-type", "--type", "RESOURCE", "--type-name", COUNTER],
    ...["--schema-handler-package", await upload(account, "counter.zip", counterPackage())],
    ...["--execution-role-arn", await roleFor(account, "resources", "ssm:*")],
  );
  await cfn("wait", "type-registration-complete", "--registration-token", RegistrationToken);
  const file = join(account.stackyard.stateDir, `${account.id}.json`);
  const deploy = (template: object) => {
    writeFileSync(file, bodyOf(template));
    return account.aws("cloudformation", "deploy", "--stack-name", "app", "--template-file", file);
  };

  await deploy(app());
  expect(outputsOf(await account.describe("app"))).toEqual({ Id: "/counters/visits", Double: "2", Release: "one" });
  await deploy(app({ Count: 4 }));
  expect(outputsOf(await account.describe("app")).Double).toBe("8");
  await expect(
    deploy(app({ Count: 5 }, { Unlucky: { ...counter({ Name: "unlucky", Count: 13 }), DependsOn: "Counter" } })),
  ).rejects.toThrow();
  expect((await account.settled("app")).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect(await failures(account, "app")).toEqual([
    expect.stringMatching(
      /^Resource handler returned message: "Unlucky 13" \(RequestToken: [\w-]+, HandlerErrorCode: InvalidRequest\)$/,
    ),
  ]);
  expect(await counters(account)).toEqual({ visits: "4" });

  expect(await driftOf(account)).toEqual([]);
  await overwrite(account, "/counters/visits", "9");
  expect(await driftOf(account)).toEqual(["Counter NOT_EQUAL /Count: 4 -> 9"]);
  await cfn("delete-stack", "--stack-name", "app");
  await cfn("wait", "stack-delete-complete", "--stack-name", "app");
  expect(await counters(account)).toEqual({});
  expect(await calls(account)).toEqual([
    "call CREATE one None '1'",
    "call CREATE one /counters/visits '1'",
    "call UPDATE one /counters/visits '4'",
    "call UPDATE one /counters/visits '5'",
    "call CREATE one None '13'",
    "call UPDATE one /counters/visits '4'",
    "call DELETE one /counters/visits '4'",
  ]);
});

test("its schema decides validation and replacement, and a NoEcho value stays hidden", async () => {
  const account = new Account();
  await registerCounter(account);
  await account.create("bad", app({ Name: "Capital", Count: -1, Colour: "red" }));
  const { OperationEvents } = await account.cfn.describeEvents({ StackName: "bad", Filters: { FailedEvents: true } });
  expect(OperationEvents!.flatMap(({ ValidationStatusReason: reason }) => reason ?? []).join("\n")).toMatch(
    /(?=[^]*Colour)(?=[^]*pattern)(?=[^]*-1)/,
  );
  const badAttribute = { ...app(), Outputs: { No: { Value: { "Fn::GetAtt": "Counter.Triple" } } } };
  expect((await account.create("attribute", badAttribute)).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect((await refusal(new Account().create("app", app()))).message).toContain(
    `Unrecognized resource types: [${COUNTER}]`,
  );

  await account.create("app", app());
  const { Id } = await account.cfn.createChangeSet({
    StackName: "app",
    ChangeSetName: "c",
    TemplateBody: bodyOf(app({ Name: "views" })),
  });
  const changeSet = await account.cfn.describeChangeSet({ ChangeSetName: Id });
  expect(changeSet.Changes).toMatchObject([{ ResourceChange: { Action: "Modify", Replacement: "True" } }]);
  await execute(account, changeSet);
  expect(await counters(account)).toEqual({ views: "1" });

  const Parameters = { Secret: { Type: "String", NoEcho: true } };
  const options = { Parameters: parameters({ Secret: "hunter2" }) };
  await account.update("app", { Parameters, ...app({ Name: "other", Password: { Ref: "Secret" } }) }, options);
  await account.update(
    "app",
    { Parameters, ...app({ Name: "other", Count: 13, Password: { Ref: "Secret" } }) },
    options,
  );
  expect(await failures(account, "app")).toEqual([expect.stringContaining('"Unlucky ****"')]);
  expect(await account.kubectl("get", "stackyard", "-o", "json")).not.toContain("hunter2");
});

test("a stack keeps the version that it deployed with, also once the type has been deregistered", async () => {
  const account = new Account();
  const first = await registerCounter(account);
  await account.create("old", app({ Name: "old" }));
  const second = await registerCounter(account, "two", { required: ["Name", "Count", "Password"] });
  await account.cfn.setTypeDefaultVersion({ Arn: second.TypeVersionArn });
  expect(outputsOf(await account.create("new", app({ Name: "new", Password: "p" }))).Release).toBe("two");
  expect(outputsOf(await account.update("old", app({ Name: "old", Count: 2 }))).Release).toBe("one");

  await account.cfn.deregisterType({ Arn: first.TypeVersionArn });
  expect(outputsOf(await account.update("old", app({ Name: "old", Password: "p" }))).Release).toBe("two");
  await account.cfn.deregisterType({ Type: "RESOURCE", TypeName: COUNTER });
  expect((await refusal(account.create("third", app()))).message).toContain("Unrecognized resource types");
  await Promise.all([account.delete("old"), account.delete("new")]);
  expect(await counters(account)).toEqual({});
});

test("it works in Cloud Control and in an import, with the account's configuration", async () => {
  const account = new Account();
  await registerCounter(account);
  await overwrite(account, "prefix", "team-");
  await account.cfn.setTypeConfiguration({
    Type: "RESOURCE",
    TypeName: COUNTER,
    Configuration: '{"Prefix": "{{resolve:ssm:prefix}}"}',
  });
  const control = cloudControl(account);
  const { Identifier } = await control.create(COUNTER, { Name: "made", Count: 1, Password: "p" });
  expect(Identifier).toBe("/counters/team-made");
  expect((await control.patch(COUNTER, Identifier!, set("/Count", 3))).OperationStatus).toBe("SUCCESS");
  expect(await control.get(COUNTER, Identifier!)).toEqual({
    Id: Identifier,
    Name: "made",
    Count: 3,
    Double: 6,
    Release: "one",
  });
  expect((await refusal(control.patch(COUNTER, Identifier!, set("/Name", "other")))).code).toBe(
    "NotUpdatableException",
  );
  expect(await control.create(COUNTER, { Name: "no", Count: 13 })).toMatchObject({
    ErrorCode: "InvalidRequest",
    StatusMessage: "Unlucky 13",
  });
  await overwrite(account, "/counters/outside", "7");
  expect(await control.list(COUNTER)).toEqual(["/counters/outside", Identifier]);
  expect((await control.delete(COUNTER, Identifier!)).OperationStatus).toBe("SUCCESS");

  const template = { Resources: { Counter: { ...counter({ Name: "outside", Count: 7 }), ...RETAIN } } };
  const missing = await proposeImport(account, template, { Counter: { Id: "/counters/none" } });
  expect(missing.StatusReason).toContain("was not found");
  await account.cfn.deleteChangeSet({ ChangeSetName: missing.ChangeSetId });
  const imported = await execute(
    account,
    await proposeImport(account, template, { Counter: { Id: "/counters/outside" } }),
  );
  expect(imported.StackStatus).toBe("IMPORT_COMPLETE");
  expect(await driftOf(account)).toEqual([]);
  await account.update("app", { Resources: { Counter: counter({ Name: "outside", Count: 8 }) } });
  expect(await counters(account)).toEqual({ outside: "8" });
});

test("a callback waits for its delay, a rollback deletes what a cancelled create made, and a handler may report by the API", async () => {
  const account = new Account();
  await registerCounter(account);
  const started = Date.now();
  await account.create("delayed", app({ Name: "delayed", Delay: 2 }));
  expect(Date.now() - started).toBeGreaterThan(2000);

  await account.create("app", { Resources: { Value: parameter("x") } });
  const waiting = async (Name: string) => {
    await account.cfn.updateStack({
      StackName: "app",
      TemplateBody: bodyOf(app({ Name, Delay: 600 }, { Value: parameter("x") })),
    });
    await eventually(async () =>
      expect((await account.resources("app")).Counter?.PhysicalResourceId).toBe(`/counters/${Name}`),
    );
  };
  await waiting("cancelled");
  await account.cfn.cancelUpdateStack({ StackName: "app" });
  await account.settled("app");
  expect(await counters(account)).toEqual({ delayed: "1" });

  await waiting("reported");
  const resources = await account.kube.list(CLOUD_RESOURCES, { namespace: account.namespace });
  const BearerToken = resources.find(({ status }) => status?.handler)!.spec.task!.id;
  await account.cfn.recordHandlerProgress({ BearerToken, OperationStatus: "SUCCESS" });
  expect((await account.settled("app")).StackStatus).toBe("UPDATE_COMPLETE");
});

test.each([
  ["raise ValueError('no')", /The handler failed\. ValueError: no \(see the log group/],
  ["return 'done'", /answer is no progress event/],
  ["return {'status': 'SUCCESS', 'resourceModel': {}}", /lacks the primary identifier, Id/],
  [
    "return {'status': 'FAILED', 'errorCode': 'Unknown', 'message': str(event['requestData']['callerCredentials'])}",
    /"None"/,
  ],
])("a handler that does %s fails its resource with the cause", async (body, reason) => {
  const account = new Account();
  await register(account, COUNTER, pythonPackage(counterSchema(), `def handle(event, _context):\n    ${body}`));
  expect((await account.create("app", app())).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect(await failures(account, "app")).toEqual([expect.stringMatching(reason)]);
});

test("a handler has only the rights of its role", async () => {
  const account = new Account();
  await register(account, COUNTER, counterPackage(), {
    ExecutionRoleArn: await roleFor(account, "resources", "ssm:Get*"),
  });
  await account.create("app", app());
  expect(await failures(account, "app")).toEqual([
    expect.stringContaining("not authorized to perform: ssm:PutParameter"),
  ]);
});
