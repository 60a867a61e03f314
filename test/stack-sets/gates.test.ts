import { expect } from "vitest";
import { template, test } from "../lifecycle/support.js";
import { type Account, eventually, parameters } from "../support/account.js";
import { allow, serviceRole } from "../support/policies.js";
import { GATE, makeGate, OPEN, resultsOf, SHUT, verdicts } from "./gate-support.js";
import {
  AT_ONCE,
  deployed,
  EAST,
  finished,
  greetingIn,
  idsOf,
  peer,
  peers,
  SET,
  standing,
  TemplateBody,
  WEST,
} from "./support.js";

test("through the CLI, a gate's FAILED counts toward the tolerance, and each operation asks anew", async ({
  account,
}) => {
  const targets = peers(account, 4);
  const [open, ungated, shut] = targets as [Account, Account, Account];
  const [passing, failing] = await Promise.all([makeGate(open, OPEN), makeGate(shut, SHUT)]);
  const { OperationId, Status } = await deployed(account, targets);
  const listing = ["list-stack-set-operation-results", "--stack-set-name", "base", "--operation-id", OperationId!];
  const { Summaries } = JSON.parse(await account.aws("cloudformation", ...listing));
  const StatusReason = `Function not found: arn:aws:lambda:${EAST}:${ungated.id}:function:${GATE}`;
  expect([Status, Summaries]).toMatchObject([
    "FAILED",
    [
      { Status: "SUCCEEDED", AccountGateResult: { Status: "SUCCEEDED" } },
      { Status: "SUCCEEDED", AccountGateResult: { Status: "SKIPPED", StatusReason } },
      { Status: "FAILED", AccountGateResult: { Status: "FAILED" } },
      { Status: "CANCELLED" },
    ],
  ]);
  expect(Summaries[3]).not.toHaveProperty("AccountGateResult");
  expect((await shut.cfn.listStacks({})).StackSummaries).toEqual([]);

  passing.answer({ error: "An alarm is on" });
  failing.answer(OPEN);
  const changes = { Parameters: parameters({ Greeting: "hi" }), OperationPreferences: { FailureToleranceCount: 1 } };
  const update = await finished(account, account.cfn.updateStackSet({ ...SET, TemplateBody, ...changes }));
  expect(update.Status).toBe("SUCCEEDED");
  expect((await resultsOf(account, update))[0]!.AccountGateResult).toEqual({
    Status: "FAILED",
    StatusReason: expect.stringContaining("An alarm is on"),
  });
  expect(await Promise.all(targets.map((one) => greetingIn(one)))).toEqual(["hello", "hi", "hi", "hi"]);

  passing.answer({});
  const where = { ...SET, Accounts: [open.id], Regions: [EAST] };
  const removal = await finished(account, account.cfn.deleteStackInstances({ ...where, RetainStacks: false }));
  expect([await verdicts(account, removal), (await standing(account))[0]]).toEqual([
    ["FAILED/FAILED"],
    "OUTDATED/FAILED",
  ]);
  const release = await finished(account, account.cfn.deleteStackInstances({ ...where, RetainStacks: true }));
  expect(await verdicts(account, release)).toEqual(["SUCCEEDED/SKIPPED"]);
  expect([await greetingIn(open), passing.calls(), failing.calls()]).toEqual(["hello", 3, 2]);
});

test("a slow gate holds up only its own instance, for each set that asks, and a stop does not wait for it", async ({
  account,
}) => {
  const targets = peers(account, 2);
  const [slow, other] = targets as [Account, Account];
  const gate = await makeGate(slow);
  await account.cfn.createStackSet({ ...SET, TemplateBody });
  const where = { ...SET, Accounts: idsOf(targets), Regions: [EAST, WEST], OperationPreferences: AT_ONCE };
  const started = await account.cfn.createStackInstances(where);
  const rival = peer(account);
  await rival.cfn.createStackSet({ ...SET, TemplateBody });
  const stopped = await rival.cfn.createStackInstances({ ...SET, Accounts: [slow.id], Regions: [EAST] });
  await eventually(async () => {
    expect(gate.calls()).toBe(2);
    const passed = "SUCCEEDED/SKIPPED";
    expect(await verdicts(account, started)).toEqual([passed, "RUNNING/-", passed, passed]);
  });
  expect([await greetingIn(slow), await greetingIn(other)]).toEqual([undefined, "hello"]);
  await rival.cfn.stopStackSetOperation({ ...SET, OperationId: stopped.OperationId });
  expect([(await finished(rival, stopped)).Status, await verdicts(rival, stopped)]).toEqual([
    "STOPPED",
    ["CANCELLED/-"],
  ]);
  gate.answer(OPEN);
  await finished(account, started);
  expect([await greetingIn(slow), gate.calls()]).toEqual(["hello", 2]);
});

test("a gate that the execution role may not invoke is skipped", async ({ account }) => {
  const target = peer(account);
  const gate = await makeGate(target, SHUT);
  const { Type, Properties } = serviceRole("cloudformation", allow("ssm:*"));
  const Role = { Type, Properties: { ...Properties, RoleName: "AWSCloudFormationStackSetExecutionRole" } };
  await target.create("role", template({ Role }), { Capabilities: ["CAPABILITY_NAMED_IAM"] });
  expect(await resultsOf(account, await deployed(account, [target]))).toMatchObject([
    {
      Status: "SUCCEEDED",
      AccountGateResult: { Status: "SKIPPED", StatusReason: expect.stringContaining("lambda:InvokeFunction") },
    },
  ]);
  expect(gate.calls()).toBe(0);
});
