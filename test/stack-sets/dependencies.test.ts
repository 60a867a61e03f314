import { expect } from "vitest";
import { fail, hold, template, test } from "../lifecycle/support.js";
import { type Account, eventually, refusal } from "../support/account.js";
import { APP, dependingOn, describeSet, makeSet, NETWORK, placed, target } from "./dependency-support.js";
import { EAST, finished, instances, organize } from "./support.js";

const expectPlaced = (admin: Account, member: Account, ...wanted: (string | undefined)[]) =>
  eventually(async () => expect(await placed(admin, member)).toEqual(wanted), 60_000, 200);
const dependenciesOf = async (admin: Account, name: string) =>
  (await describeSet(admin, name)).AutoDeployment!.DependsOn;

test("through the CLI, an account gets a set after its dependency, and loses it before", async ({ account }) => {
  const { root, unit, member, move } = await organize(account);
  const [first, second] = [await unit(), await unit()];
  const network = await makeSet(account, "network", NETWORK);
  await account.aws(
    ...["cloudformation", "create-stack-set", "--stack-set-name", "app", "--template-body", APP],
    ...["--permission-model", "SERVICE_MANAGED"],
    ...["--auto-deployment", `Enabled=true,RetainStacksOnAccountRemoval=false,DependsOn=${network}`],
  );
  expect(await dependenciesOf(account, "app")).toEqual([network]);
  await target(account, ["network", "app"], [first, second]);
  const [mover, broken] = [await member(), await member()];
  await fail(broken, { logicalId: "Network" });
  const finishCreating = await hold(mover, { logicalId: "Network" });
  await move(mover, first);
  await expectPlaced(account, mover, `RUNNING ${first}`, undefined);
  await move(broken, first);
  await finishCreating();
  await expectPlaced(account, mover, `SUCCEEDED ${first}`, `SUCCEEDED ${first}`);

  await expectPlaced(account, broken, `FAILED ${first}`, `FAILED ${first}`);
  const unreached = (await instances(account, { StackSetName: "app" })).find((one) => one.Account === broken.id)!;
  expect([unreached.StackId, unreached.StatusReason]).toEqual([undefined, expect.stringContaining("network")]);

  const finishDeleting = await hold(mover, { logicalId: "App", operation: "Delete" });
  await move(mover, second);
  await expectPlaced(account, mover, `SUCCEEDED ${first}`, `RUNNING ${first}`);
  await finishDeleting();
  await expectPlaced(account, mover, `SUCCEEDED ${second}`, `SUCCEEDED ${second}`);
  await move(mover, root);
  await expectPlaced(account, mover, undefined, undefined);
});

test("one account that leaves while another joins blocks neither set", async ({ account }) => {
  const { root, unit, member, move } = await organize(account);
  const teams = await unit();
  await makeSet(account, "app", APP, await makeSet(account, "network", NETWORK));
  const [leaver, slow, joiner] = [await member(teams), await member(), await member()];
  await target(account, ["network", "app"], [teams]);
  const release = await hold(slow, { logicalId: "Network" });
  await move(slow, teams);
  await expectPlaced(account, slow, `RUNNING ${teams}`, undefined);
  await Promise.all([move(joiner, teams), move(leaver, root)]);
  await expectPlaced(account, leaver, `SUCCEEDED ${teams}`, undefined);
  await release();
  await expectPlaced(account, leaver, undefined, undefined);
  for (const one of [slow, joiner]) await expectPlaced(account, one, `SUCCEEDED ${teams}`, `SUCCEEDED ${teams}`);
});

test("dependencies are checked at the call, can be changed, and end with the set that they name", async ({
  account,
}) => {
  await organize(account);
  const a = await makeSet(account, "a", NETWORK);
  const b = await makeSet(account, "b", NETWORK, a);
  const c = await makeSet(account, "c", NETWORK, b);
  await account.cfn.createStackSet({ StackSetName: "own", TemplateBody: NETWORK });
  const own = (await describeSet(account, "own")).StackSetARN!;
  const update = (StackSetName: string, ...arns: string[]) =>
    account.cfn.updateStackSet({ StackSetName, UsePreviousTemplate: true, ...dependingOn(...arns) });
  const refused = async (...arns: string[]) => (await refusal(update("a", ...arns))).message;
  expect(await refused(c)).toMatch(/Circular/);
  expect(await refused(a)).toMatch(/Circular/);
  expect(await refused("b")).toMatch(/not a stack set's ARN/);
  expect(await refused(own)).toMatch(/SERVICE_MANAGED/);
  expect(await refused(...Array.from({ length: 11 }, (_, index) => b + index))).toMatch(/at most 10/);
  expect((await refusal(makeSet(account, "d", NETWORK, `${a}0`))).message).toMatch(/does not exist/);

  await finished(account, update("c", a, b), { StackSetName: "c" });
  await account.cfn.deleteStackSet({ StackSetName: "b" });
  await makeSet(account, "b", NETWORK);
  const kept = account.cfn.updateStackSet({ StackSetName: "c", UsePreviousTemplate: true });
  expect((await finished(account, kept, { StackSetName: "c" })).Status).toBe("SUCCEEDED");
  const { Summaries } = await account.cfn.listStackSets({ Status: "ACTIVE" });
  expect(Summaries!.find(({ StackSetName }) => StackSetName === "c")!.AutoDeployment!.DependsOn).toEqual([a]);
  await finished(account, update("c"), { StackSetName: "c" });
  expect(await dependenciesOf(account, "c")).toEqual([]);
});

test("a StackSet object names its dependencies, and stalls on a cycle", async ({ account }) => {
  const { unit, member } = await organize(account);
  const teams = await unit();
  const apply = (name: string, template: string, dependsOn: string[]) =>
    account.apply("StackSet", name, {
      template,
      permissionModel: "SERVICE_MANAGED",
      autoDeployment: { enabled: true, dependsOn },
      instances: [{ organizationalUnitIds: [teams], regions: [EAST] }],
    });
  await apply("app", APP, ["network"]);
  await apply("network", NETWORK, []);
  const { StackSetARN } = await describeSet(account, "network");
  expect(await dependenciesOf(account, "app")).toEqual([StackSetARN]);
  await apply("network", NETWORK, ["app"]);
  await account.kubectl("wait", "--for=condition=Stalled", "stackset/network");
  expect(await account.kubectl("get", "stacksets", "-o", "wide")).toContain("Circular dependency");
  await expectPlaced(account, await member(teams), `SUCCEEDED ${teams}`, `SUCCEEDED ${teams}`);
});

test("AWS::CloudFormation::StackSet takes dependencies", async ({ account }) => {
  const { unit, member } = await organize(account);
  const teams = await unit();
  const set = (StackSetName: string, TemplateBody: string, ...dependencies: unknown[]) => ({
    Type: "AWS::CloudFormation::StackSet",
    Properties: {
      StackSetName,
      TemplateBody,
      ...dependingOn(...(dependencies as string[])),
      StackInstancesGroup: [{ DeploymentTargets: { OrganizationalUnitIds: [teams] }, Regions: [EAST] }],
    },
  });
  const sets = (dependency: unknown) =>
    template({ Network: set("network", NETWORK), App: set("app", APP, dependency) });
  const arn = { "Fn::Sub": "arn:aws:cloudformation:${AWS::Region}:${AWS::AccountId}:stackset/${Network}" };
  expect((await account.create("sets", sets(arn))).StackStatus).toBe("CREATE_COMPLETE");
  expect((await account.update("sets", sets({ Ref: "Network" }))).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect(await dependenciesOf(account, "app")).toEqual([(await describeSet(account, "network")).StackSetARN]);
  await expectPlaced(account, await member(teams), `SUCCEEDED ${teams}`, `SUCCEEDED ${teams}`);
});
