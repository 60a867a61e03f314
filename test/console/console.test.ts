import { S3 } from "@aws-sdk/client-s3";
import { SSM } from "@aws-sdk/client-ssm";
import { STS } from "@aws-sdk/client-sts";
import { expect, test } from "vitest";
import { LABELS } from "../../crds/schemas/common.js";
import { ENCRYPTED_QUEUES, guardHook, install, queue, upload } from "../extensions/support.js";
import { Account, bodyOf, eventually, parameters, refusal } from "../support/account.js";
import { LOGGED, PASSWORD, startFailingShop } from "../support/failing-shop.js";
import { clientsWith, document as policy, trusting } from "../support/policies.js";
import { expectText, openTab, photograph, useBrowser } from "./browser.js";

const openPage = useBrowser();
const open = (account: Account, route = {}, options = {}) =>
  openPage(account.stackyard.endpoint, { account: account.id, ...route }, options);

const TOPIC = { Type: "AWS::SNS::Topic" };
const ONE_TOPIC = { Resources: { Topic: TOPIC } };
const TABS = ["Graph", "Resources", "Events", "Parameters", "Outputs", "Template", "Drift", "Change sets"];

test("a failure is followed through nested stacks into the function's log", async () => {
  const account = new Account();
  await account.create("billing", ONE_TOPIC);
  await startFailingShop(account);
  await account.settled("shop");
  const page = await open(account);
  await page.getByRole("main").getByRole("link", { name: "shop" }).click();
  await expectText(
    page,
    ".cause",
    "shop › Database › Schema › Migration",
    "Migration 0007 failed",
    LOGGED,
    "with ****",
  );
  await expectText(page, "nav li li li", "Schema");
  await page.getByRole("img", { name: /^CREATE_FAILED, .*Embedded stack/ }).waitFor();
  expect(await page.locator(".timeline li").count()).toBe(6);
  await photograph(page, "console");

  await page.locator(".cause").getByRole("link", { name: "Schema" }).click();
  await expectText(page, "h1", /^shop-Database-\w+-Schema-/);
  expect(page.received.join()).not.toContain(PASSWORD);
});

test("a hook's verdict is the root cause", async () => {
  const account = new Account();
  await install(
    account,
    guardHook(await upload(account, "rules.guard", ENCRYPTED_QUEUES), { TargetOperations: ["RESOURCE"] }),
  );
  await account.create("shop", { Resources: { Orders: queue() } });
  const page = await open(account, { stack: "shop" });
  await expectText(
    page,
    ".cause",
    "shop › Orders",
    "Acme::Guard::Queues",
    "queues_are_encrypted",
    "Encrypt the queue.",
  );
  await page.getByRole("img", { name: /^CREATE_FAILED, .*The following hook/ }).waitFor();
  await photograph(page, "hook");
});

test("a log is left out once the NoEcho values that it may hold are lost", async () => {
  const account = new Account();
  await startFailingShop(account);
  await account.settled("shop");
  await account.kubectl("delete", "secrets", "--selector", LABELS.hiddenValues, "--wait=false");
  const page = await open(account, { stack: "shop" });
  await expectText(page, ".cause", "Migration 0007 failed");
  expect(page.received.join()).not.toContain(PASSWORD);
  expect(await page.locator(".cause").innerText()).not.toContain(LOGGED);
});

test("an operation is shown as it happens", async () => {
  const account = new Account();
  const mend = await account.fault({ logicalId: "Slow", delaySeconds: 3600 });
  const page = await open(account);
  await expectText(page, "main", "no stacks");
  const Resources = { Slow: TOPIC, Later: { ...TOPIC, DependsOn: "Slow" } };
  await account.cfn.createStack({ StackName: "live", TemplateBody: bodyOf({ Resources }) });
  await page.getByRole("main").getByRole("link", { name: "live" }).click();
  await page.locator(".bar.busy").waitFor();
  await openTab(page, "Graph");
  await expectText(page, ".node.busy", "Slow");
  await expectText(page, ".node.quiet", "Later");
  await mend();
  await expectText(page, ".node.good", "Slow", "Later");
  await expectText(page, "h1", "CREATE_COMPLETE");
  await account.delete("live");
  await expectText(page, "h1", "DELETE_COMPLETE");
  await expectText(page, "body > nav", "Deleted (1)");
});

test("every tab shows users' text as text, and no hidden value", async () => {
  const account = new Account();
  const markup = "<img src=x onerror=alert(1)>";
  const template = (value: string) => `
Description: ${markup}
Parameters:
  Note: {Type: String}
  Password: {Type: String, NoEcho: true, Default: default-${PASSWORD}}
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Setting: {Type: AWS::SSM::Parameter, Properties: {Name: setting, Type: String, Value: !Sub "${value}\${Password}"}}
  Remark: {Type: AWS::SSM::Parameter, Properties: {Name: remark, Type: String, Value: !Ref Note}}
Outputs:
  Note: {Value: !Ref Note}
  Password: {Value: !Ref Password}`;
  const Parameters = parameters({ Note: markup, Password: PASSWORD });
  await account.create("text", template("a"), { Parameters });
  await account.client(SSM).putParameter({ Name: "setting", Value: `${PASSWORD}!`, Overwrite: true });
  await account.client(SSM).putParameter({ Name: "remark", Value: "edited", Overwrite: true });
  await account.cfn.describeStackDriftDetectionStatus(await account.cfn.detectStackDrift({ StackName: "text" }));
  await account.cfn.createChangeSet({
    StackName: "text",
    ChangeSetName: "next",
    TemplateBody: template("b"),
    Parameters,
  });

  const page = await open(account, { stack: "text" });
  const expected = [
    ["Setting"],
    [/Setting[^]*built-in/, /Topic[^]*recorded/],
    ["User Initiated"],
    [`Note\t${markup}`, "Password\t****"],
    [`Note\t${markup}`, "Password\t****"],
    ['NoEcho: true, Default: "****"}'],
    ["MODIFIED", /onerror=alert\(1\)>\s+edited/],
    ["Modify Setting", "****"],
  ];
  for (const [index, tab] of TABS.entries()) {
    await openTab(page, tab);
    await expectText(page, ".tabs ~ *", ...expected[index]!);
    expect(await page.locator("img").count()).toBe(0);
    await photograph(page, tab);
  }
  expect(page.received.filter((text) => text.includes(PASSWORD))).toEqual([]);
});

test("a change set is a diff, with its replacements called out", async () => {
  const account = new Account();
  const queue = (Properties: object) => ({ Type: "AWS::SQS::Queue", Properties });
  await account.create("s", {
    Resources: { Orders: queue({ QueueName: "old" }), Mail: queue({ DelaySeconds: 1 }), Gone: TOPIC },
  });
  const Resources = {
    Orders: queue({ QueueName: "new" }),
    Mail: queue({ DelaySeconds: 2 }),
    Added: queue({ DelaySeconds: 3 }),
  };
  await account.cfn.createChangeSet({ StackName: "s", ChangeSetName: "next", TemplateBody: bodyOf({ Resources }) });
  const page = await open(account, { stack: "s", tab: "Change sets" }, { colorScheme: "dark" });
  await expectText(page, "main", "Changes: 4. Replacements: 1.", "Remove Gone", "Add Added");
  await expectText(page, ".replaced", /^Modify Orders.*Will be replaced/, "forces replacement");
  expect(await page.locator(".replaced del, .replaced ins").allInnerTexts()).toEqual(["old", "new"]);
  expect(await page.getByRole("region", { name: "Mail" }).locator("del, ins").allInnerTexts()).toEqual(["1", "2"]);
  await photograph(page, "change-set");
});

test("a change set counts a replacement in a nested stack, or says that it cannot know", async () => {
  const account = new Account();
  const s3 = account.client(S3);
  await s3.createBucket({ Bucket: "templates" });
  const parentOf = async (QueueName: string) => {
    const Body = bodyOf({ Resources: { Orders: { Type: "AWS::SQS::Queue", Properties: { QueueName } } } });
    await s3.putObject({ Bucket: "templates", Key: QueueName, Body });
    const Properties = { TemplateURL: `https://templates.s3.amazonaws.com/${QueueName}` };
    return bodyOf({ Resources: { Data: { Type: "AWS::CloudFormation::Stack", Properties } } });
  };
  await account.create("s", await parentOf("old"));
  const input = { StackName: "s", TemplateBody: await parentOf("new") };
  await account.cfn.createChangeSet({ ...input, ChangeSetName: "shallow" });
  await account.cfn.createChangeSet({ ...input, ChangeSetName: "deep", IncludeNestedStacks: true });
  const page = await open(account, { stack: "s", tab: "Change sets" });
  await expectText(page, "summary", /deep.*Changes: 2. Replacements: 1\./, /shallow.*Replacements: unknown/);
  await expectText(page, ".change .replaced", /^Modify Orders.*Will be replaced/);
  await photograph(page, "nested-change-set");
});

test("a deploy whose change set failed validation shows each finding, until a later one succeeds", async () => {
  const account = new Account();
  const Resources = { One: { ...TOPIC, Properties: { Colour: 1 } }, Two: { ...TOPIC, Properties: { Shape: 1 } } };
  const input = { StackName: "s", ChangeSetType: "CREATE" as const };
  await account.cfn.createChangeSet({ ...input, ChangeSetName: "bad", TemplateBody: bodyOf({ Resources }) });
  const page = await open(account, { stack: "s" });
  await expectText(page, ".cause", /change set failed\s+bad/i, /One[^]*\[Colour\]/, /Two[^]*\[Shape\]/);
  await photograph(page, "failed-validation");
  await openTab(page, "Change sets");
  await expectText(page, ".operation .finding", "[Colour]", "[Shape]");
  await account.cfn.createChangeSet({ ...input, ChangeSetName: "good", TemplateBody: bodyOf(ONE_TOPIC) });
  await page.locator(".cause").waitFor({ state: "detached" });
});

test("a drift finding shows its differences beside its reason", async () => {
  const account = new Account();
  await account.create("s", ONE_TOPIC);
  const page = await open(account, { stack: "s" });
  const differences = [{ PropertyPath: "/DisplayName", ExpectedValue: "old", ActualValue: "new" }];
  const findings = [
    { logicalId: "Topic", status: "MODIFIED", reason: "Tags were not compared.", differences },
    { logicalId: "Other", status: "UNKNOWN", reason: "Nothing was compared." },
  ];
  await page.route("**/api/drift?*", (route) => route.fulfill({ json: { findings } }));
  await openTab(page, "Drift");
  await expectText(page, "tbody", /DisplayName\s+old\s+new\s+Tags were not compared/, /UNKNOWN\s+Nothing was/);
  await photograph(page, "drift-reason");
});

test("an outdated or a drifted stack instance is not green", async () => {
  const [admin, member] = [new Account(), new Account()];
  const set = { StackSetName: "baseline" };
  const bodyWith = (Value: string) =>
    bodyOf({ Resources: { It: { Type: "AWS::SSM::Parameter", Properties: { Name: "it", Type: "String", Value } } } });
  const finish = async (started: Promise<{ OperationId?: string }>) => {
    const { OperationId } = await started;
    const describe = () => admin.cfn.describeStackSetOperation({ ...set, OperationId });
    await eventually(async () => expect((await describe()).StackSetOperation!.Status).toBe("SUCCEEDED"));
  };
  const inRegions = (...Regions: string[]) => ({ ...set, Accounts: [member.id], Regions });
  await admin.cfn.createStackSet({ ...set, TemplateBody: bodyWith("a") });
  await finish(admin.cfn.createStackInstances(inRegions("eu-west-1", "us-east-1", "us-west-2")));
  await finish(admin.cfn.updateStackSet({ ...inRegions("us-east-1", "us-west-2"), TemplateBody: bodyWith("b") }));
  await member.client(SSM).putParameter({ Name: "it", Value: "edited", Overwrite: true });
  await finish(admin.cfn.detectStackSetDrift(set));
  const page = await open(admin);
  await page.getByRole("link", { name: "baseline" }).click();
  await expectText(page, "tbody", /OUTDATED[^]*DRIFTED[^]*SUCCEEDED/);
  expect(await page.locator("tbody .good").count()).toBe(1);
  await photograph(page, "stack-set-outdated");
});

test("200 resources fit the page's width at full size, each below what it needs", async () => {
  const account = new Account();
  const needsOf = (n: number) =>
    n === 0 ? [] : [...new Set([0, Math.floor(n / 6)])].map((other) => `Resource${other}`);
  const entries = Array.from({ length: 200 }, (_, n) => [`Resource${n}`, { ...TOPIC, DependsOn: needsOf(n) }]);
  await account.fault({ logicalId: "Resource20", message: "planned" });
  await account.create("big", { Resources: Object.fromEntries(entries) }, { DisableRollback: true });
  const page = await open(account, { stack: "big", tab: "Graph" }, { viewport: { width: 1280, height: 1100 } });
  await expectText(page, ".node.bad", "Resource20");
  const boxes = await page
    .locator(".node")
    .evaluateAll((nodes) =>
      nodes.map((node) => ({ id: node.title.split("\n")[0]!, ...node.getBoundingClientRect().toJSON() })),
    );
  expect(boxes).toHaveLength(200);
  for (const box of boxes) {
    expect(box.width > 150 && box.right <= 1280).toBe(true);
    const overlapping = boxes.filter(
      ({ left, right, top, bottom }) => left < box.right && right > box.left && top < box.bottom && bottom > box.top,
    );
    expect(overlapping).toEqual([box]);
    for (const need of needsOf(Number(box.id.slice(8))))
      expect(boxes.find(({ id }) => id === need).bottom).toBeLessThan(box.top);
  }
  await photograph(page, "graph");
  await page.locator(".node.bad").click();
  await expectText(page, ".chosen", "needs Resource0, Resource3, and is needed by 6 resources");
  expect(await page.locator(".traced").count()).toBe(8);
  await photograph(page, "graph-traced");
});

test("a stack set is a grid, whose cells lead into their accounts and regions", async () => {
  const [admin, good, bad] = [new Account(), new Account(), new Account()];
  await bad.fault({ message: "over quota" });
  await admin.cfn.createStackSet({ StackSetName: "baseline", TemplateBody: bodyOf(ONE_TOPIC) });
  await admin.cfn.createStackInstances({
    StackSetName: "baseline",
    Accounts: [good.id, bad.id],
    Regions: ["us-east-1", "eu-west-1"],
    OperationPreferences: { FailureToleranceCount: 2 },
  });
  const page = await open(admin);
  await page.getByRole("link", { name: "baseline" }).click();
  await expectText(page, "thead", "Account\teu-west-1\tus-east-1");
  await expectText(page, `tr:has-text("${good.id}")`, /SUCCEEDED[^]*SUCCEEDED/);
  await expectText(page, `tr:has-text("${bad.id}")`, /FAILED[^]*FAILED/, "over quota");
  await photograph(page, "stack-set");
  await page.locator(`tr:has-text("${good.id}") a`).first().click();
  await expectText(page, "h1", "StackSet-baseline");
  expect(await page.getByLabel("Region").inputValue()).toBe("eu-west-1");
});

test("it works by keyboard alone, in either theme", async () => {
  const [first, second] = [await new Account().open(), new Account({ region: "eu-west-1" })];
  await second.create("elsewhere", ONE_TOPIC);
  const page = await open(first, {}, { colorScheme: "dark" });
  const tabTo = async (selector: string) => {
    const target = page.locator(selector).first();
    await target.waitFor({ state: "attached" });
    for (let presses = 0; !(await target.evaluate((node) => node === document.activeElement)); presses++) {
      expect(presses, selector).toBeLessThan(30);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(`select:has-text("${second.id}")`);
  await page.keyboard.press("Space");
  await page.keyboard.type(second.id);
  await page.keyboard.press("Enter");
  await tabTo('select:has-text("eu-west-1")');
  await page.keyboard.type("eu");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(18, 22, 28)");
  await tabTo('select:has-text("light")');
  await page.keyboard.type("light");
  await eventually(async () => expect(await background()).toBe("rgb(255, 255, 255)"));
  for (const link of ['nav a:has-text("elsewhere")', '.tabs a:has-text("Graph")']) {
    await tabTo(link);
    await page.keyboard.press("Enter");
  }
  await tabTo(".node");
  await expectText(page, ".chosen", "needs nothing");
});

test("a denial is listed with what would allow it, and its text stays text", async () => {
  const account = new Account();
  const Role = {
    Type: "AWS::IAM::Role",
    Properties: { RoleName: "worker", AssumeRolePolicyDocument: policy(trusting({ AWS: account.id })) },
  };
  await account.create("roles", { Resources: { Role } }, { Capabilities: ["CAPABILITY_NAMED_IAM"] });
  const page = await open(account);
  await page.getByRole("link", { name: "Denials" }).click();
  await expectText(page, "main", "Nothing has been denied");
  const RoleArn = `arn:aws:iam::${account.id}:role/worker`;
  const { Credentials } = await account.client(STS).assumeRole({ RoleArn, RoleSessionName: "one" });
  await refusal(clientsWith(account, Credentials!)(S3).getObject({ Bucket: "files", Key: "<b>bold</b>" }));
  await expectText(
    page,
    ".denial",
    "s3:GetObject",
    "files/<b>bold</b>",
    "No identity-based policy",
    RoleArn,
    '"arn:aws:s3:::files/*"',
  );
  await photograph(page, "denials");
});
