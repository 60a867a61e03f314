import { SSM } from "@aws-sdk/client-ssm";
import { expect } from "vitest";
import { STACK_REFACTORS } from "../../crds/kinds.js";
import {
  inventory,
  physicalIds,
  queue,
  statuses,
  tags,
  template,
  templateOf,
  test,
  topic,
} from "../lifecycle/support.js";
import { eventually, refusal } from "../support/account.js";
import { driftOf } from "../support/drift.js";
import { executeRefactor, overwrite, parameter, proposeRefactor, valueOf } from "./support.js";

const Anchor = topic();
const exporting = (Value: unknown, Name: string) => ({ Outputs: { Out: { Value, Export: { Name } } } });

test("a rename touches nothing, and the resource goes on under its old name", async ({ account }) => {
  const body = (name: string, value = "v") =>
    template({ [name]: parameter(value), User: queue({ Tags: [{ Key: "of", Value: { Ref: name } }] }) });
  const { StackId } = await account.create("app", body("Old"));
  const { Old, User } = await physicalIds(account);
  await overwrite(account, Old!, "drifted");
  const refactor = await proposeRefactor(account, { app: body("New") });
  expect(refactor).toMatchObject({ Status: "CREATE_COMPLETE", ExecutionStatus: "AVAILABLE", StackIds: [StackId] });
  const { StackRefactorActions } = await account.cfn.listStackRefactorActions(refactor as never);
  const ResourceMapping = {
    Source: { StackName: StackId, LogicalResourceId: "Old" },
    Destination: { StackName: StackId, LogicalResourceId: "New" },
  };
  expect(StackRefactorActions).toMatchObject([
    { Action: "MOVE", Entity: "RESOURCE", Detection: "AUTO", PhysicalResourceId: Old, ResourceMapping },
  ]);

  expect(await executeRefactor(account, refactor)).toBe("EXECUTE_COMPLETE");
  expect((await account.describe("app")).StackStatus).toBe("UPDATE_COMPLETE");
  expect(await physicalIds(account)).toEqual({ New: Old, User });
  expect(await templateOf(account)).toEqual(body("New"));
  expect(await valueOf(account, Old!)).toMatchObject({ Value: "drifted", Version: 2 });
  expect((await refusal(account.update("app", body("New")))).message).toBe("No updates are to be performed.");
  await account.update("app", body("New", "next"));
  expect(await physicalIds(account)).toEqual({ New: Old, User });
  expect((await valueOf(account, Old!)).Value).toBe("next");
  await account.delete("app");
  expect((await account.client(SSM).describeParameters({})).Parameters).toEqual([]);
});

test("a resource moves to another stack, which then owns it", async ({ account }) => {
  await account.create("a", template({ Anchor, Moved: parameter("v") }), { Tags: tags({ from: "a" }) });
  await account.create("b", template({ Anchor }), { Tags: tags({ to: "b" }) });
  const { Moved } = await physicalIds(account, "a");
  const refactor = await proposeRefactor(
    account,
    { a: template({ Anchor }), b: template({ Anchor, Here: parameter("v") }) },
    ["a.Moved>b.Here"],
  );
  expect(await executeRefactor(account, refactor)).toBe("EXECUTE_COMPLETE");
  expect([await statuses(account, "a"), await statuses(account, "b")]).toEqual([
    { Anchor: "CREATE_COMPLETE" },
    { Anchor: "CREATE_COMPLETE", Here: "CREATE_COMPLETE" },
  ]);
  expect([(await account.describe("a")).StackStatus, (await account.describe("b")).StackStatus]).toEqual([
    "UPDATE_COMPLETE",
    "UPDATE_COMPLETE",
  ]);
  expect(await driftOf(account, "b")).toEqual([]);
  await account.delete("a");
  expect((await valueOf(account, Moved!)).Version).toBe(1);
  await account.delete("b");
  expect(await inventory(account)).toEqual([]);
  expect((await account.client(SSM).describeParameters({})).Parameters).toEqual([]);
  expect(
    (await account.cfn.listStackRefactors({ ExecutionStatusFilter: ["EXECUTE_COMPLETE"] })).StackRefactorSummaries,
  ).toMatchObject([{ StackRefactorId: refactor.StackRefactorId }]);
});

test("a split into a new stack hands over an export that a third stack imports", async ({ account }) => {
  const shared = exporting({ Ref: "Data" }, "data");
  await account.create("app", template({ Data: queue(), User: parameter({ Ref: "Data" }) }, shared));
  await account.create("reader", template({ Reader: parameter({ "Fn::ImportValue": "data" }) }));
  const { Data } = await physicalIds(account);
  const templates = {
    app: template({ User: parameter({ "Fn::ImportValue": "data" }) }),
    data: template({ Data: queue() }, shared),
  };
  expect((await proposeRefactor(account, templates)).StatusReason).toMatch(/Stack \[data\] does not exist/);
  const refactor = await proposeRefactor(account, templates, [], true);
  const { StackRefactorActions } = await account.cfn.listStackRefactorActions(refactor as never);
  expect(StackRefactorActions!.map(({ Action, Entity }) => `${Action} ${Entity}`)).toEqual([
    "CREATE STACK",
    "MOVE RESOURCE",
  ]);
  expect(await executeRefactor(account, refactor)).toBe("EXECUTE_COMPLETE");
  const { StackId, StackStatus } = await account.describe("data");
  expect(StackStatus).toBe("CREATE_COMPLETE");
  expect((await account.cfn.listExports({})).Exports).toEqual([
    { Name: "data", Value: Data, ExportingStackId: StackId },
  ]);
  expect((await account.cfn.listImports({ ExportName: "data" })).Imports!.sort()).toEqual(["app", "reader"]);
  expect((await account.delete("data")).StackStatusReason).toMatch(/in use by/);
});

const twins = { One: queue(), Two: queue() };
test.for([
  [{ One: queue({ DelaySeconds: 1 }), New: queue() }, [], "not permitted during refactor operations: Modify (app.One)"],
  [{ One: queue(), New: queue(), More: topic() }, [], "Add (app.More)"],
  [{ New: queue() }, ["app.One>app.New"], "Remove (app.Two)"],
  [{ A: queue(), B: queue() }, [], "app.A could be any of app.One, app.Two"],
  [{ One: queue(), New: queue() }, ["app.Nope>app.New"], "The source app.Nope"],
  [twins, [], "moves no resource"],
] as const)("fails to create: $2", async ([Resources, mappings, reason], { account }) => {
  await account.create("app", template(twins));
  const refactor = await proposeRefactor(account, { app: template(Resources) }, [...mappings]);
  expect(refactor).toMatchObject({
    Status: "CREATE_FAILED",
    ExecutionStatus: "UNAVAILABLE",
    StatusReason: expect.stringContaining(reason),
  });
  expect((await refusal(account.cfn.executeStackRefactor(refactor as never))).message).toMatch(/UNAVAILABLE/);
});

test("a value that depends on the stack cannot move, nor can an export in use go", async ({ account }) => {
  const Named = parameter({ Ref: "AWS::StackName" });
  await account.create("a", template({ Anchor, Named, Plain: queue() }, exporting("x", "used")));
  await account.create("b", template({ Anchor }));
  await account.create("c", template({ Reader: parameter({ "Fn::ImportValue": "used" }) }));
  const named = await proposeRefactor(
    account,
    { a: template({ Anchor, Plain: queue() }, exporting("x", "used")), b: template({ Anchor, Named }) },
    ["a.Named>b.Named"],
  );
  expect(named.StatusReason).toMatch(/Modify \(b.Named\)/);
  const dropped = await proposeRefactor(account, {
    a: template({ Anchor, Named }),
    b: template({ Anchor, Plain: queue() }),
  });
  expect(dropped.StatusReason).toBe("Delete canceled. Cannot delete export used as it is in use by c.");
});

test("mappings swap two resources, and a refactor that an update has overtaken is obsolete", async ({ account }) => {
  await account.create("app", template(twins));
  const { One, Two } = await physicalIds(account);
  const swap = () => proposeRefactor(account, { app: template(twins) }, ["app.One>app.Two", "app.Two>app.One"]);
  const [first, second] = [await swap(), await swap()];
  expect(await executeRefactor(account, first)).toBe("EXECUTE_COMPLETE");
  expect(await physicalIds(account)).toEqual({ One: Two, Two: One });
  await eventually(async () =>
    expect((await account.cfn.describeStackRefactor(second as never)).ExecutionStatus).toBe("OBSOLETE"),
  );
  expect(await refusal(account.cfn.describeStackRefactor({ StackRefactorId: "nope" }))).toEqual({
    code: "StackRefactorNotFoundException",
    message: "Stack refactor [nope] does not exist",
  });
});

test("what no longer holds at the execution rolls it back whole", async ({ account }) => {
  await account.create("a", template({ Anchor, Moved: queue() }, exporting("x", "late")));
  await account.create("b", template({ Anchor }));
  const before = await physicalIds(account, "a");
  const refactor = await proposeRefactor(account, { a: template({ Anchor }), b: template({ Anchor, Moved: queue() }) });
  await account.create("c", template({ Reader: parameter({ "Fn::ImportValue": "late" }) }));
  expect(await executeRefactor(account, refactor)).toBe("ROLLBACK_COMPLETE");
  expect(await physicalIds(account, "a")).toEqual(before);
  expect((await account.describe("b")).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect((await account.update("b", template({ Anchor, More: topic() }))).StackStatus).toBe("UPDATE_COMPLETE");
});

test("a StackRefactor works from kubectl, and the Stack's spec follows", async ({ account }) => {
  await account.apply("Stack", "app", { template: JSON.stringify(template({ Old: queue() })) });
  await account.kubectl("wait", "--for=condition=Ready", "stack/app");
  const { Old } = await physicalIds(account);
  const renamed = JSON.stringify(template({ New: queue() }));
  await account.apply("StackRefactor", "rename", { stacks: [{ stackName: "app", template: renamed }], execute: true });
  await account.kubectl("wait", "--for=condition=Ready", "stackrefactor/rename");
  await account.apply("Stack", "app", { template: renamed });
  await account.kubectl("wait", "--for=condition=Ready", "stack/app");
  expect(await physicalIds(account)).toEqual({ New: Old });
  expect((await account.kube.get(STACK_REFACTORS, account.namespace, "rename"))!.metadata.finalizers).toBeUndefined();
});
