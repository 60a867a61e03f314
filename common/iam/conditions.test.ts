// The cases are those of the IAM User Guide's pages on condition operators, multivalued keys and policy variables.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { conditionHolds } from "./conditions.js";
import { isArnLike, isStartLike } from "./patterns.js";
import { applies, namedPolicy } from "./policy.js";

type Values = string | string[] | undefined;

/** A request in which every other key is absent. */
function keysOf(given: Record<string, Values>) {
  const entries = Object.entries(given).map(([key, values]) => [key.toLowerCase(), [values ?? []].flat()]);
  return { ...Object.fromEntries(entries), "*": [] };
}

const RANGES = ["203.0.113.0/24", "2001:DB8:1234:5678::/64"];
const HOME = ["", "home/", "home/${aws:username}/"];
const TYPES = ["t1.*", "t2.*", "m3.*"];
const FINANCE = "arn:aws:someservice:*:111122223333:finance/*";
const NESTED = "arn:aws:someservice:us-east-2:999999999999:store/abc:111122223333:finance/document.txt";
const TOPIC = "arn:aws:sns:us-east-1:123456789012:topic";
const ATTRIBUTES = ["ID", "Message", "Tags"];

test.each<[operator: string, wanted: string | string[], actual: Values, holds: boolean]>([
  ["StringEquals", "iamuser-admin", "iamuser-admin", true],
  ["StringEquals", "iamuser-admin", "dev-ops", false],
  ["StringEquals", "iamuser-admin", "IAMUser-Admin", false],
  ["StringEquals", "iamuser-*", "iamuser-admin", false],
  ["StringEquals", "iamuser-admin", undefined, false],
  ["StringEqualsIgnoreCase", "iamuser-admin", "IAMUser-Admin", true],
  ["StringNotEquals", ["111122223333", "444455556666"], "444455556666", false],
  ["StringNotEquals", ["111122223333", "444455556666"], "777788889999", true],
  ["StringNotEquals", "a", undefined, true],
  ["StringNotEqualsIgnoreCase", "a", "A", false],
  ["StringLike", HOME, "", true],
  ["StringLike", HOME, "home/", true],
  ["StringLike", HOME, "home/martha/", true],
  ["StringLike", HOME, "home/nikki/", false],
  ["StringLike", "t?.micro", "t2.micro", true],
  ["StringNotLike", TYPES, "t2.micro", false],
  ["StringNotLike", TYPES, undefined, true],
  ["NumericLessThanEquals", "10", "10", true],
  ["NumericLessThanEquals", "10", "9", true],
  ["NumericLessThanEquals", "10", "15", false],
  ["NumericLessThanEquals", "10", undefined, false],
  ["NumericLessThan", "10", "10", false],
  ["NumericEquals", "1.2", "1.20", true],
  ["NumericNotEquals", "10", "9", true],
  ["NumericGreaterThan", "9", "10", true],
  ["NumericGreaterThanEquals", "10", "9", false],
  ["DateGreaterThan", "2020-01-01T00:00:01Z", "2020-06-01T00:00:00Z", true],
  ["DateGreaterThan", "2020-01-01T00:00:01Z", "2020-01-01T00:00:01Z", false],
  ["DateGreaterThan", "2020-01-01T00:00:01Z", undefined, false],
  ["DateGreaterThanEquals", "2020-01-01T00:00:01Z", "1577836801", true],
  ["DateEquals", "2020-01-01", "2020-01-01T01:00:00+01:00", true],
  ["DateNotEquals", "2020-01-01", "2020-01-02T00:00:00Z", true],
  ["DateLessThan", "2020-06-30T23:59:59Z", "2020-07-01T00:00:00Z", false],
  ["DateLessThanEquals", "2020", "2020-01-01T00:00:00Z", true],
  ["Bool", "false", "false", true],
  ["Bool", "false", "true", false],
  ["Bool", "false", undefined, false],
  ["BoolIfExists", "false", undefined, true],
  ["BinaryEquals", "QmluYXJ5VmFsdWVJbkJhc2U2NA==", "QmluYXJ5VmFsdWVJbkJhc2U2NA==", true],
  ["BinaryEquals", "QmluYXJ5VmFsdWVJbkJhc2U2NA==", "T3RoZXI=", false],
  ["BinaryEquals", "QmluYXJ5VmFsdWVJbkJhc2U2NA==", undefined, false],
  ["IpAddress", RANGES, "203.0.113.255", true],
  ["IpAddress", RANGES, "203.0.114.0", false],
  ["IpAddress", RANGES, "2001:db8:1234:5678::1", true],
  ["IpAddress", RANGES, undefined, false],
  ["IpAddress", "203.0.113.7", "203.0.113.8", false],
  ["NotIpAddress", RANGES, "198.51.100.1", true],
  ["NotIpAddress", RANGES, "203.0.113.1", false],
  ["StringLike", FINANCE, NESTED, true],
  ["ArnLike", FINANCE, NESTED, false],
  ["ArnEquals", FINANCE, "arn:aws:someservice:us-east-2:111122223333:finance/document.txt", true],
  ["ArnEquals", TOPIC, TOPIC, true],
  ["ArnEquals", TOPIC, `${TOPIC}2`, false],
  ["ArnEquals", TOPIC, undefined, false],
  ["ArnNotEquals", TOPIC, `${TOPIC}2`, true],
  ["ArnNotLike", FINANCE, undefined, true],
  ["StringLike", TYPES, undefined, false],
  ["StringLikeIfExists", TYPES, undefined, true],
  ["StringLikeIfExists", TYPES, "t1.micro", true],
  ["StringLikeIfExists", TYPES, "m2.micro", false],
  ["StringNotEqualsIfExists", "a", undefined, true],
  ["Null", "true", undefined, true],
  ["Null", "true", "2020-01-01T00:00:01Z", false],
  ["Null", "false", "2020-01-01T00:00:01Z", true],
  ["ForAllValues:StringEquals", ATTRIBUTES, ["Message", "Tags"], true],
  ["ForAllValues:StringEquals", ATTRIBUTES, ["Message", "UserName"], false],
  ["ForAllValues:StringEquals", ATTRIBUTES, undefined, true],
  ["ForAnyValue:StringEquals", ["ID", "PostDateTime"], ["UserName", "Message", "PostDateTime"], true],
  ["ForAnyValue:StringEquals", ["ID", "PostDateTime"], ["UserName"], false],
  ["ForAnyValue:StringEquals", ["ID", "PostDateTime"], undefined, false],
  ["ForAllValues:StringNotLike", "key1*", ["key2", "key3"], true],
  ["ForAnyValue:StringNotLike", "key1*", ["key1", "key2"], true],
])("%s %j, with %j in the request: %s", (operator, wanted, actual, expected) => {
  const keys = keysOf({ "svc:Key": actual, "aws:username": "martha" });
  expect(conditionHolds({ [operator]: { "SVC:key": wanted } }, keys)).toBe(expected);
});

test("every operator and every key of a condition must hold", () => {
  const condition = { StringEquals: { "a:one": ["x", "y"], "a:two": "z" }, Bool: { "a:three": "true" } };
  const request = { "a:one": "y", "a:two": "z", "a:three": "true" };
  expect(conditionHolds(condition, keysOf(request))).toBe(true);
  for (const key of Object.keys(request))
    expect(conditionHolds(condition, keysOf({ ...request, [key]: "no" }))).toBe(false);
});

describe("policy variables", () => {
  const covers = (Resource: string, resource: string, keys: object, Version = "2012-10-17") => {
    const [statement] = namedPolicy("", { Version, Statement: { Action: "*", Resource } }).statements!;
    return applies(statement!, { action: "s3:GetObject", resource, keys: keys as never });
  };

  test.each<[string, string, Record<string, Values>, boolean]>([
    ["bucket/${aws:username}/*", "bucket/david/a", { "aws:username": "david" }, true],
    ["bucket/${aws:username}/*", "bucket/adele/a", { "aws:username": "david" }, false],
    ["bucket/${AWS:UserName}/*", "bucket/david/a", { "aws:username": "david" }, true],
    ["bucket/${aws:username}/*", "bucket//a", {}, false],
    ["bucket-${aws:PrincipalTag/team, 'company-wide'}", "bucket-yellow", { "aws:PrincipalTag/team": "yellow" }, true],
    ["bucket-${aws:PrincipalTag/team, 'company-wide'}", "bucket-company-wide", {}, true],
    ["bucket/${*}${?}${$}", "bucket/*?$", {}, true],
    ["bucket/${*}", "bucket/a", {}, false],
    ["bucket/${aws:PrincipalTag/team}", "bucket/a", { "aws:PrincipalTag/team": "*" }, false],
  ])("%s on %s with %j: %s", (pattern, resource, keys, expected) =>
    expect(covers(`arn:aws:s3:::${pattern}`, `arn:aws:s3:::${resource}`, keysOf(keys))).toBe(expected),
  );

  test("are plain text in the language's older version, and undecided where their key is not known", () => {
    const [pattern, keys] = ["arn:aws:s3:::b/${aws:username}", keysOf({ "aws:username": "david" })];
    expect(covers(pattern, "arn:aws:s3:::b/david", keys, "2008-10-17")).toBe(false);
    expect(covers(pattern, pattern, keys, "2008-10-17")).toBe(true);
    expect(covers(pattern, "arn:aws:s3:::b/david", {})).toBeUndefined();
  });
});

test("what is decided from the start of an ARN holds for every ARN with that start", () => {
  const over = (letters: string) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 5 });
  const property = fc.property(over("ab:*?"), over("ab:"), over("ab:"), (pattern, start, rest) => {
    const [whole, known] = [`arn:aws:s:*:1:${pattern}`, `arn:aws:s:r:1:${start}`];
    expect([undefined, isArnLike(whole, known + rest)]).toContain(isStartLike(whole, known));
  });
  fc.assert(property, { seed: 20121017, numRuns: 5000 });
  expect(isStartLike("arn:aws:s:*:1:stack/a/*", "arn:aws:s:r:1:stack/b/")).toBe(false);
  expect(isStartLike("arn:aws:s:*:1:stack/a/*", "arn:aws:s:r:1:stack/a/")).toBe(true);
});
