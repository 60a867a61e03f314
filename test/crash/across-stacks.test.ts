// kill -9 in the operations that span several objects.
import { expect, test } from "vitest";
import { CLOUD_RESOURCES, EXPORTS, LEDGERS, SET_LEDGERS, STACK_REFACTORS, STACKS } from "../../crds/kinds.js";
import { overwrite, parameter, proposeImport, proposeRefactor, valueOf } from "../adoption/support.js";
import { inventory, physicalIds, template, topic } from "../lifecycle/support.js";
import { finished, greetingIn, idsOf, peers, SET, standing, TemplateBody, EAST } from "../stack-sets/support.js";
import { eventually, parameters } from "../support/account.js";
import { ROUNDS, useCrashSite } from "./site.js";

const site = useCrashSite();
const SLOW = { timeout: 300_000 };

test.for(ROUNDS)("a stack set's operations resume, and deploy each instance once (round %i)", SLOW, async () => {
  const admin = site.account();
  const targets = peers(admin, 4);
  const OperationPreferences = { MaxConcurrentCount: 2, FailureToleranceCount: 1 };
  const where = { ...SET, Accounts: idsOf(targets), Regions: [EAST], OperationPreferences };
  const crashThrough = async (call: Promise<{ OperationId?: string }>) => {
    const started = await call;
    const { result, kills } = await site.crashUntil(() => finished(admin, started), [SET_LEDGERS, STACKS], {
      least: 2,
      spread: 10,
    });
    expect([result.Status, kills > 0]).toEqual(["SUCCEEDED", true]);
    await site.kill();
  };
  await admin.cfn.createStackSet({ ...SET, TemplateBody });
  await crashThrough(admin.cfn.createStackInstances(where));
  await crashThrough(
    admin.cfn.updateStackSet({
      ...SET,
      TemplateBody,
      Parameters: parameters({ Greeting: "hi" }),
      OperationPreferences,
    }),
  );
  expect(await standing(admin)).toEqual(Array(4).fill("CURRENT/SUCCEEDED"));
  for (const target of targets) expect(await valueOf(target, "greeting")).toMatchObject({ Value: "hi", Version: 2 });
  await crashThrough(admin.cfn.deleteStackInstances({ ...where, RetainStacks: false }));
  for (const target of targets)
    expect([await greetingIn(target), (await target.cfn.listStacks({})).StackSummaries!.length]).toEqual([
      undefined,
      1,
    ]);
});

test.for(ROUNDS)("a refactor moves everything, and an import takes everything (round %i)", SLOW, async () => {
  const account = site.account();
  const moved = { One: parameter("1"), Two: parameter({ Ref: "One" }) };
  const Outputs = { Out: { Value: { Ref: "Two" }, Export: { Name: "two" } } };
  site.start();
  await account.create("a", template({ Anchor: topic(), ...moved, User: parameter({ Ref: "Two" }) }, { Outputs }));
  const before = await physicalIds(account, "a");
  const a = template({ Anchor: topic(), User: parameter({ "Fn::ImportValue": "two" }) });
  const { StackRefactorId } = await proposeRefactor(account, { a, b: template(moved, { Outputs }) }, [], true);
  await site.kill();
  await account.cfn.executeStackRefactor({ StackRefactorId });
  const executed = () =>
    eventually(async () =>
      expect((await account.cfn.describeStackRefactor({ StackRefactorId })).ExecutionStatus).toBe("EXECUTE_COMPLETE"),
    );
  const kinds = [STACK_REFACTORS, STACKS, LEDGERS, CLOUD_RESOURCES, EXPORTS];
  expect((await site.crashUntil(executed, kinds, { least: 1, spread: 3 })).kills).toBeGreaterThan(3);
  expect([await physicalIds(account, "a"), await physicalIds(account, "b")]).toEqual([
    { Anchor: before.Anchor, User: before.User },
    { One: before.One, Two: before.Two },
  ]);
  expect((await account.cfn.listImports({ ExportName: "two" })).Imports).toEqual(["a"]);
  expect((await valueOf(account, before.Two!)).Version).toBe(1);

  await overwrite(account, "outside", "x");
  const Imported = parameter("x", { Name: "outside" }, { DeletionPolicy: "Delete" });
  const { ChangeSetId } = await proposeImport(account, template({ Imported }), { Imported: { Name: "outside" } });
  await site.kill();
  await account.cfn.executeChangeSet({ ChangeSetName: ChangeSetId });
  const { result, kills } = await site.crashUntil(() => account.settled("app"), [LEDGERS, CLOUD_RESOURCES], {
    least: 1,
    spread: 2,
  });
  expect([result.StackStatus, kills > 1]).toEqual(["IMPORT_COMPLETE", true]);
  for (const name of ["app", "a", "b"]) expect((await account.delete(name)).StackStatus).toBe("DELETE_COMPLETE");
  expect(await inventory(account)).toEqual([]);
  for (const name of ["outside", before.One!, before.Two!])
    await expect(valueOf(account, name)).rejects.toMatchObject({ name: "ParameterNotFound" });
  await site.kill();
});
