import { expect, test } from "vitest";
import { isLike } from "./patterns.js";
import { allows, isEveryone } from "./policy.js";

const ROOT = "arn:aws:iam::111111111111:root";
const assume = {
  action: "sts:AssumeRole",
  principal: { type: "AWS" as const, names: ["111111111111", ROOT] },
  keys: { "sts:externalid": ["word"], "sts:sourceidentity": [] },
};
const ALLOW = { Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: ROOT } };
const DENY = { ...ALLOW, Effect: "Deny" };
const trusts = (...Statement: object[]) => allows([JSON.parse(JSON.stringify({ Statement }))], assume);

test.each([
  ["a*c", "abbc", true],
  ["a*c", "abcd", false],
  ["a?c", "abc", true],
  ["a?c", "ac", false],
  ["*", "", true],
  ["*a*", "*b", false],
  ["a.c", "abc", false],
  ["*a".repeat(50) + "b", "a".repeat(500), false],
])("the pattern %s on %s", (pattern, text, expected) => expect(isLike(pattern, text)).toBe(expected));

// A statement that applies allows, or denies; one that cannot be decided only denies.
test.each<[object, boolean | "undecided"]>([
  [{}, true],
  [{ Action: ["sts:TagSession", "STS:assume*"] }, true],
  [{ Action: "sts:AssumeRoleWithSAML" }, false],
  [{ Action: undefined, NotAction: "iam:*" }, true],
  [{ Action: undefined, NotAction: "sts:*" }, false],
  [{ Action: undefined }, "undecided"],
  [{ Principal: "*" }, true],
  [{ Principal: { AWS: "*" } }, true],
  [{ Principal: { AWS: ["222222222222", 111111111111] } }, true],
  [{ Principal: { AWS: "arn:aws:iam::*:root" } }, false],
  [{ Principal: { AWS: "arn:aws:iam::111111111111:role/ci" } }, false],
  [{ Principal: { Service: ROOT } }, false],
  [{ Principal: { AWS: "{{resolve:ssm:trusted}}" } }, "undecided"],
  [{ Principal: undefined }, "undecided"],
  [{ Principal: undefined, NotPrincipal: { AWS: "222222222222" } }, true],
  [{ Condition: { StringEquals: { "STS:ExternalId": ["other", "word"] } } }, true],
  [{ Condition: { StringEquals: { "sts:ExternalId": "Word" } } }, false],
  [{ Condition: { StringEqualsIgnoreCase: { "sts:ExternalId": "Word" } } }, true],
  [{ Condition: { StringNotEquals: { "sts:ExternalId": ["other", "word"] } } }, false],
  [{ Condition: { StringLike: { "sts:ExternalId": "w*" }, StringNotLike: { "sts:ExternalId": "*d" } } }, false],
  [{ Condition: { StringEquals: { "sts:SourceIdentity": "me" } } }, false],
  [{ Condition: { StringNotEquals: { "sts:SourceIdentity": "me" } } }, true],
  [{ Condition: { StringEqualsIfExists: { "sts:SourceIdentity": "me" } } }, true],
  [{ Condition: { StringEqualsIfExists: { "sts:ExternalId": "me" } } }, false],
  [{ Condition: { "ForAllValues:StringEquals": { "sts:SourceIdentity": "me" } } }, true],
  [{ Condition: { "ForAnyValue:StringNotEquals": { "sts:SourceIdentity": "me" } } }, false],
  [{ Condition: { Null: { "sts:ExternalId": "true" } } }, false],
  [{ Condition: { Null: { "sts:ExternalId": false, "sts:SourceIdentity": true } } }, true],
  [{ Condition: { StringEquals: { "sts:ExternalId": "${aws:username}" } } }, "undecided"],
  [{ Condition: { StringNotEquals: { "aws:PrincipalOrgID": "o-1" } } }, "undecided"],
  [{ Condition: { NumericNear: { "sts:ExternalId": 1 } } }, "undecided"],
  [{ Condition: { StringEquals: "word" } }, "undecided"],
  [{ Action: "s3:*", Condition: { IpAddress: { "aws:SourceIp": "10.0.0.0/8" } } }, false],
])("a statement with %j applies: %s", (changes, applies) => {
  expect(trusts({ ...ALLOW, ...changes })).toBe(applies === true);
  expect(trusts(ALLOW, { ...DENY, ...changes })).toBe(applies === false);
});

const reading = (more: object) => ({ Statement: { Effect: "Allow", Action: "*", ...more } });

test.each([
  [[], false],
  [[undefined, {}, { Statement: [] }], false],
  [[reading({ Resource: "stack/app/*" })], true],
  [[JSON.stringify(reading({ Resource: "*" }))], true],
  [[reading({ Resource: "stack/App/*" })], false],
  [[reading({ NotResource: "stack/other/*" })], true],
  [[reading({})], false],
  [[reading({ Resource: "*", Effect: "allow" })], false],
  [[reading({ Resource: "*" }), reading({ Resource: "*", Effect: "Deny" })], false],
  [[reading({ Resource: "*" }), "not JSON"], false],
])("the policies %j allow reading a stack: %s", (policies, expected) => {
  const access = { action: "cloudformation:DescribeStacks", resource: "stack/app/1", keys: {} };
  expect(allows(policies, access)).toBe(expected);
});

test.for([
  ["*", true],
  [["*"], true],
  [{ AWS: "*" }, true],
  [{ AWS: ["111111111111", "*"] }, true],
  [{ AWS: "111111111111" }, false],
  [{ Service: "*" }, false],
] as const)("whether the principal %j is everyone", ([principal, expected]) => {
  expect(isEveryone(principal)).toBe(expected);
});

test.each([
  ["IpAddress", "10.0.0.0/8", "10.1.2.3", true],
  ["IpAddress", ["10.0.0.0/16", "10.1.2.3"], "10.1.2.3", true],
  ["IpAddress", "10.0.0.0/16", "10.1.2.3", false],
  ["IpAddress", "2001:db8::/32", "2001:db8::1", true],
  ["IpAddress", "0.0.0.0/0", "::1", false],
  ["IpAddress", "10.0.0.0/99", "10.0.0.0", false],
  ["NotIpAddress", "10.0.0.0/16", "10.1.2.3", true],
])("%s %j holds for %s: %s", (operator, ranges, address, holds) => {
  const policy = reading({ Condition: { [operator]: { "aws:SourceIp": ranges } } });
  expect(allows([policy], { action: "a:B", keys: { "aws:sourceip": [address] } })).toBe(holds);
});
