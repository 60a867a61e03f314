// Small input that describes enormous work. Each part has a 256 MB heap here, and would die of building any of them.
import { S3 } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Account, bodyOf, refusal, type TemplateInput } from "../support/account.js";
import { type Install, startInstall } from "../support/install.js";
import { claiming, FORM, send } from "./wire.js";

let install: Install;
let account: Account;
let serial = 0;

beforeAll(async () => {
  install = await startInstall({ env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  account = new Account({ stackyard: install });
  await account.client(S3).createBucket({ Bucket: "templates" });
});
afterAll(() => install.stop());
afterEach(async () => {
  const stack = await account.create(`after${++serial}`, { Resources: { Topic: TOPIC } });
  expect(stack.StackStatus).toBe("CREATE_COMPLETE");
});

const TOPIC = { Type: "AWS::SNS::Topic" };
const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const named = (count: number, value: unknown) => Object.fromEntries(times(count, (index) => [`N${index}`, value]));
const holding = (Metadata: unknown, rest = {}) => ({
  ...rest,
  Resources: { Topic: { ...TOPIC, Metadata: { Metadata } } },
});
const nest = (levels: number, seed: unknown, wrap: (inner: unknown, level: number) => unknown) =>
  times(levels, (level) => level).reduce(wrap, seed);
const multiplied = (levels: number, seed: unknown, factor = 10) =>
  nest(levels, seed, (a) => ({ "Fn::Sub": ["${a}".repeat(factor), { a }] }));
const patterned = (count: number, AllowedPattern: string, Default: string, Type = "String") =>
  holding(0, { Parameters: named(count, { Type, AllowedPattern, Default }) });
const loops = (levels: number, body: object) => ({
  Transform: "AWS::LanguageExtensions",
  Resources: nest(levels, body, (inner, level) => ({
    [`Fn::ForEach::L${level}`]: [`I${level}`, times(100, String), inner],
  })),
});

const TOO_MUCH = /functions produce more than 33554432 characters/;
const BIG_MAPPING = { Mappings: { M: { a: { b: times(20_000, () => "x") } } } };

const BOMBS: [string, TemplateInput, RegExp][] = [
  [
    "YAML aliases",
    `a0: &a0 x\n${times(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n")}`,
    /aliases are not/,
  ],
  ["nested JSON", `{"Resources":${"[".repeat(400_000)}${"]".repeat(400_000)}}`, /200 levels/],
  ["nested YAML", `Resources: ${"[".repeat(400_000)}`, /200 levels/],
  ["nested YAML blocks", `${"- ".repeat(400_000)}x`, /200 levels/],
  ["a template of 2 MB", holding("x".repeat(2_000_000)), /exceed/],
  ["a string that multiplies", holding(multiplied(12, "x")), /a string is longer than/],
  ["an unknown that multiplies", holding(multiplied(4, { Ref: "AWS::StackId" }, 10_000)), /longer than|produce more/],
  ["many long strings", holding(times(1000, () => multiplied(6, "xxx"))), TOO_MUCH],
  [
    "long strings in many resources",
    { Resources: named(500, holding(multiplied(6, "xxx")).Resources.Topic) },
    TOO_MUCH,
  ],
  [
    "long strings in many conditions",
    holding(0, { Conditions: named(500, { "Fn::Equals": [multiplied(6, "xxx"), ""] }) }),
    TOO_MUCH,
  ],
  [
    "a long list, many times",
    holding(
      times(20_000, () => ({ "Fn::FindInMap": ["M", "a", "b"] })),
      BIG_MAPPING,
    ),
    TOO_MUCH,
  ],
  ["a split into millions", holding({ "Fn::Split": [",", multiplied(6, ",,,")] }), TOO_MUCH],
  ["nested Base64", holding(nest(150, "x", (inner) => ({ "Fn::Base64": inner }))), /longer than|produce more/],
  ["a runaway pattern", patterned(1, "(a+)+b", "a".repeat(100)), /takes more than 250 ms/],
  ["many slow patterns", patterned(200, "(a+)+b|a*", "a".repeat(21)), /takes more than 250 ms/],
  [
    "a slow pattern for a long list",
    patterned(1, "(a+)+b|a*\\d*", times(150, (n) => "a".repeat(21) + n).join(), "CommaDelimitedList"),
    /250 ms/,
  ],
  ["a long pattern", patterned(1, "\\p{".repeat(200_000), "a"), /longer than 8192/],
  [
    "loops that make a trillion resources",
    loops(6, { "T${I0}x${I1}x${I2}x${I3}x${I4}x${I5}": TOPIC }),
    /data limit exceeded/,
  ],
  ["loops that make nothing", loops(6, {}), /data limit exceeded/],
];

/** Why the call was refused or, if it was accepted, why the stack failed. */
async function outcomeOf(template: TemplateInput) {
  const Key = `t${++serial}`;
  await account.client(S3).putObject({ Bucket: "templates", Key, Body: bodyOf(template) });
  const TemplateURL = `${install.endpoint}/templates/${Key}`;
  try {
    await account.cfn.createStack({ StackName: Key, TemplateURL, Capabilities: ["CAPABILITY_AUTO_EXPAND"] });
  } catch (error) {
    return String(error);
  }
  await account.settled(Key);
  return (await account.events(Key)).map((event) => event.ResourceStatusReason ?? event.ResourceStatus).join("\n");
}

test.for(BOMBS)("%s", { timeout: 30_000 }, async ([, template, reason]) => {
  expect((await outcomeOf(template)).slice(0, 2000)).toMatch(reason);
});

test("a resource's value that multiplies", async () => {
  const { Resources } = holding(multiplied(4, { Ref: "First" }, 10_000));
  expect(await outcomeOf({ Resources: { First: TOPIC, ...Resources } })).toMatch(TOO_MUCH);
});

test("a megabyte of escapes in Fn::Sub is read in one pass", { timeout: 30_000 }, async () => {
  const Outputs = { It: { Value: { "Fn::Select": [0, ["x", { "Fn::Sub": `${"${!".repeat(300_000)}}` }]] } } };
  expect(await outcomeOf({ Resources: { Topic: TOPIC }, Outputs })).toMatch(/CREATE_COMPLETE$/);
});

test.for(["cloudformation", "ssm", "sts", "secretsmanager"])("a body of 300 MB for %s", async (service) => {
  const target = { "x-amz-target": "Any.GetParameter" };
  const headers = { ...FORM, ...claiming(account.id, service), ...target };
  const { status, text } = await send(install.endpoint, { headers, body: Buffer.alloc(300_000_000, "a") });
  expect([status, text]).toEqual([413, expect.stringContaining("longer than")]);
});

test.for([
  ["a huge index", "Action=ListStacks&StackStatusFilter.member.99999999999999=CREATE_COMPLETE", 200],
  ["a name of a million parts", `Action=ListStacks&${"a.".repeat(1_000_000)}=1`, 200],
  ["19,000 deep fields", `Action=ListStacks&${times(19_000, (n) => `${n}${".a".repeat(15)}=`).join("&")}`, 200],
  ["100,000 deep fields", `Action=ListStacks&${times(100_000, (n) => `${n}${".a".repeat(15)}=`).join("&")}`, 400],
] as const)("a query with %s", async ([, body, status]) => {
  const headers = { ...FORM, ...claiming(account.id, "cloudformation") };
  expect((await send(install.endpoint, { headers, body })).status).toBe(status);
});

test("a template that is too long to send inline", async () => {
  const { message } = await refusal(account.cfn.validateTemplate({ TemplateBody: "#".repeat(60_000) }));
  expect(message).toContain("less than or equal to 51200");
});
