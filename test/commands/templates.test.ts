import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { counter, ENCRYPTED_QUEUES, queue } from "../extensions/support.js";
import { Account, bodyOf, outputsOf } from "../support/account.js";
import { makeTemporaryDir } from "../support/control-plane.js";
import { command } from "./support.js";

const TEMPLATE = `Parameters:
  Stage: {Type: String, AllowedValues: [test, live]}
  Password: {Type: String, NoEcho: true}
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Statement: []}
Outputs:
  Both: {Value: !Sub "\${Stage} \${Password}"}
`;
const BROKEN = TEMPLATE.replace("      Assume", "      Colour: red\n      Assume");

test("validate reports each file, and fails if any does", async () => {
  expect(await command(["validate", "examples/orders.yaml"]).ended).toEqual({
    code: 0,
    output: "examples/orders.yaml: valid\n",
  });
  const { code, output } = await command(["validate", "absent.yaml", "-", "examples/orders.yaml"], {}, BROKEN).ended;
  expect([code, ...output.split("\n")]).toEqual([
    1,
    "absent.yaml: There is no such file.",
    "-:8:7: Unsupported property [Colour]",
    "examples/orders.yaml: valid",
    "",
  ]);
});

test.for([
  ["Windows line ends", `\uFEFF${BROKEN.replaceAll("\n", "\r\n")}`, "-:8:7: Unsupported"],
  ["UTF-16", Buffer.from(`\uFEFF${BROKEN}`, "utf16le"), "-:8:7: Unsupported"],
  ["broken YAML", "Resources:\n  A: b\n c: d", "-:3:2: Template format error: YAML not well-formed.\n"],
  ["nothing", "", "-:1:1: Template format error: unsupported structure."],
] as const)("validate reads %s", async ([, input, expected]) => {
  expect((await command(["validate", "-"], {}, input).ended).output).toContain(expected);
});

test.concurrent.for([
  [{ STACKYARD_PYTHON: "/no/such/python" }, /not checked.*\/no\/such\/python.*set STACKYARD_PYTHON/],
  [{ STACKYARD_CACHE_DIR: "/dev/null/cache" }, /not checked.*could not be installed.*\/dev\/null/],
] as const)("validate fails without SAM's translator: %j", async ([env, reason]) => {
  const { code, output } = await command(["validate", "examples/sam-app/template.yaml"], env).ended;
  expect([code, output]).toEqual([1, expect.stringMatching(reason)]);
  expect(output).not.toContain(": valid");
});

test("manifest does without SAM's translator, and says so", async () => {
  const env = { STACKYARD_PYTHON: "/no/such/python" };
  const { code, output } = await command(["manifest", "examples/sam-app/template.yaml"], env).ended;
  expect([code, output]).toEqual([0, expect.stringMatching(/warning: .*not checked.*\/no\/such\/python/)]);
  expect(output).toContain("CAPABILITY_IAM");
});

test("validate refuses a parameter that no template has", async () => {
  const { code, output } = await command(["validate", "-p", "Stage=test", "-p", "Colour=red", "-"], {}, TEMPLATE).ended;
  expect([code, output]).toEqual([1, expect.stringContaining("[Colour] do not exist")]);
});

const CONTROLS = "a\u001b[2J\u009b\r\n\u202eb";
const TOPIC = { Type: "AWS::SNS::Topic" };

test.concurrent.for([
  ["validate", { Resources: { It: { ...TOPIC, Properties: { [CONTROLS]: 1 } } } }],
  ["validate", { Transform: CONTROLS, Resources: { It: TOPIC } }],
  ["manifest --name s", { Description: CONTROLS, Resources: { It: TOPIC } }],
  [
    "manifest --name s -p P=x",
    { Parameters: { P: { Type: "String", MinLength: 2, ConstraintDescription: CONTROLS } }, Resources: { It: TOPIC } },
  ],
] as const)("%s escapes the control characters of %j", async ([line, template]) => {
  const { output } = await command([...line.split(" "), "-"], {}, JSON.stringify(template)).ended;
  expect(output).toContain("u001b[2J");
  expect(output).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test("a manifest deploys with kubectl", async () => {
  const account = await new Account({ region: "eu-west-1" }).open();
  await account.kubectl("create", "secret", "generic", "values", "--from-literal=Password=open=sesame");
  const flags = ["--name", "MyStack", "-n", account.namespace, "--region", account.region, "-p", "Stage=test"];
  const long = `${TEMPLATE}${"# Longer than a pipe holds.\n".repeat(5000)}`;
  const { output: input } = await command(
    ["manifest", "-", ...flags, "--parameters-from", "values", "--tag", "team=a=b"],
    {},
    long,
  ).ended;
  await account.run("kubectl", ["apply", "--server-side", "--filename", "-"], { input });
  await account.kubectl("wait", "--for=condition=Ready", "stacks", "--all");
  const stack = await account.describe("MyStack");
  expect([outputsOf(stack), stack.Tags]).toEqual([{ Both: "test open=sesame" }, [{ Key: "team", Value: "a=b" }]]);
  expect((await account.cfn.getTemplate({ StackName: "MyStack" })).TemplateBody).toBe(long);
});

test.for([
  ["--name s -p Stage=test -p Password=x", "Password is NoEcho"],
  ["--name s -p Stage=test", "[Password] must have values"],
  ["--name s -p Stage=other --parameters-from v", "must be one of AllowedValues"],
  ["--name s -p Colour=red --parameters-from v", "[Colour] do not exist"],
  ["--name 1s", "is no stack name"],
  ["--name s -p Stage", "Key=Value"],
])("manifest %s is refused", async ([flags, reason]) => {
  const refused = await command(["manifest", "-", ...flags!.split(" ")], {}, TEMPLATE).ended;
  expect(refused).toEqual({ code: 1, output: expect.stringContaining(reason!) });
});

test("validate --rules places a failed Guard rule at its resource, and names a bad rule file", async () => {
  const folder = makeTemporaryDir();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = (name: string) => join(folder, name);
  mkdirSync(path("rules"));
  writeFileSync(path("rules/queues.guard"), Buffer.from(`\uFEFF${ENCRYPTED_QUEUES}`, "utf16le"));
  writeFileSync(path("broken.guard"), "rule broken {");
  writeFileSync(path("good.json"), bodyOf({ Resources: { Queue: queue({ KmsMasterKeyId: "k" }), Mine: counter({}) } }));
  const validate = (rules: string, ...files: string[]) =>
    command(["validate", "--rules", path(rules), ...files], {}, "Resources:\n  Plain:\n    Type: AWS::SQS::Queue\n")
      .ended;
  const [mixed, broken, absent] = await Promise.all([
    validate("rules", "-", path("good.json")),
    validate("broken.guard", path("good.json")),
    validate("absent.guard", path("good.json")),
  ]);
  expect([mixed.code, ...mixed.output.split("\n")]).toEqual([
    1,
    "-:2:3: The rule queues_are_encrypted failed for Plain: Encrypt the queue.",
    `${path("good.json")}: valid, if the account has these private types, which were not checked: Acme::Test::Counter.`,
    "",
  ]);
  expect(broken).toEqual({ code: 1, output: expect.stringMatching(/Failed to parse Guard file '.*broken.guard'/) });
  expect(absent).toEqual({ code: 1, output: expect.stringContaining("absent.guard: There is no such file.") });
});
