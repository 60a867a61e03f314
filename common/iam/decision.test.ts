// The cases are those of the IAM User Guide's pages on policy evaluation, boundaries and the `Not…` elements.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide, type Requester, type ResourceSide } from "./decision.js";
import { namedPolicy } from "./policy.js";

const policy = (...Statement: object[]) => namedPolicy("p", JSON.stringify({ Version: "2012-10-17", Statement }));
const allow = (Action: unknown, Resource: unknown = "*", more = {}) => ({ Effect: "Allow", Action, Resource, ...more });
const deny = (Action: unknown, Resource: unknown = "*", more = {}) => ({
  ...allow(Action, Resource, more),
  Effect: "Deny",
});
const s3 = (path: string) => `arn:aws:s3:::${path}`;

const ROOT = "arn:aws:iam::111122223333:root";
const USER = "arn:aws:iam::111122223333:user/carlos";
const ROLE = "arn:aws:iam::111122223333:role/worker";
const SESSION = "arn:aws:sts::111122223333:assumed-role/worker/one";
const user: Requester = { type: "AWS", names: [USER], accountNames: ["111122223333", ROOT], identity: [] };
const session: Requester = { ...user, names: [SESSION], roleArn: ROLE };
const [ALL, NONE] = [policy(allow("*")), policy(allow("other:Action"))];

function outcome(requester: Requester, action: string, resource = s3("b/k"), side?: ResourceSide) {
  const decision = decide(requester, { action, resource, keys: { "*": [] } }, side);
  return decision.outcome === "allowed" ? "allowed" : `${decision.outcome} ${decision.kind}`;
}

const naming = (AWS: unknown, more = {}): ResourceSide => ({
  policies: [policy(allow("s3:*", "*", { Principal: { AWS } }))],
  ...more,
});

describe("within one account", () => {
  const own = [s3("carlos/*"), s3("carlos")];
  const identity = [policy(allow("s3:ListAllMyBuckets", s3("*")), allow("s3:*", own), deny("s3:*", s3("*log*")))];
  const bucket = { policies: [policy(allow("s3:*", own, { Principal: { AWS: USER } }))] };

  test.each([
    ["the bucket of logs", identity, "carlos-logs/f", undefined, "explicitDeny identity"],
    ["his own bucket, which both allow", identity, "carlos/f", bucket, "allowed"],
    ["it by his policy alone", identity, "carlos/f", undefined, "allowed"],
    ["it by the bucket's alone", [], "carlos/f", bucket, "allowed"],
    ["another bucket", identity, "maria/f", undefined, "implicitDeny identity"],
  ])("a user writes to %s", (_what, policies, path, side, expected) =>
    expect(outcome({ ...user, identity: policies }, "s3:PutObject", s3(path), side)).toBe(expected),
  );

  test.each([
    ["iam:GetUser", "allowed"],
    ["iam:ListRoles", "allowed"],
    ["iam:CreatePolicy", "implicitDeny identity"],
    ["iam:GetOrganizationsAccessReport", "explicitDeny identity"],
    ["iam:GenerateCredentialReport", "explicitDeny identity"],
  ])("with reports denied, %s", (action, expected) => {
    const policies = [
      policy(allow(["iam:Get*", "iam:List*"]), deny("iam:*Report")),
      policy(allow("iam:GenerateCredentialReport")),
    ];
    expect(outcome({ ...user, identity: policies }, action)).toBe(expected);
  });

  // Every other policy is silent.
  test.each([
    ["a role's ARN", session, ROLE, "implicitDeny boundary"],
    ["a session's ARN", session, SESSION, "allowed"],
    ["a user's ARN", user, USER, "allowed"],
    ["the account", session, ROOT, "implicitDeny identity"],
    ["everyone", session, "*", "allowed"],
    ["another role", session, `${ROLE}2`, "implicitDeny identity"],
  ])("a resource's policy that names %s", (_what, requester, name, expected) =>
    expect(outcome({ ...requester, boundary: NONE, session: [NONE] }, "s3:GetObject", undefined, naming(name))).toBe(
      expected,
    ),
  );

  test.each<[Partial<Requester>, string]>([
    [{}, "implicitDeny identity"],
    [{ identity: undefined }, "allowed"],
    [{ identity: [ALL] }, "allowed"],
    [{ boundary: ALL }, "implicitDeny identity"],
    [{ identity: [ALL], boundary: NONE }, "implicitDeny boundary"],
    [{ identity: [ALL], boundary: ALL, session: [NONE] }, "implicitDeny session"],
    [{ identity: [ALL], session: [NONE, ALL] }, "allowed"],
    [{ session: [ALL] }, "implicitDeny identity"],
    [{ organization: [[ALL]] }, "implicitDeny identity"],
    [{ identity: [ALL], organization: [[ALL], [NONE, ALL]] }, "allowed"],
    [{ identity: [ALL], organization: [[NONE], [ALL]] }, "implicitDeny organization"],
    [{ identity: undefined, organization: [[NONE]] }, "implicitDeny organization"],
    [{ identity: [ALL], organization: [[ALL, policy(deny("s3:*"))]] }, "explicitDeny organization"],
    [{ identity: [ALL], boundary: policy(allow("*"), deny("s3:Get*")) }, "explicitDeny boundary"],
    [{ identity: [ALL], session: [policy(allow("*"), deny("s3:Get*"))] }, "explicitDeny session"],
  ])("the kinds of policy together, case %#", (policies, expected) =>
    expect(outcome({ ...session, ...policies }, "s3:GetObject")).toBe(expected),
  );

  test("a service control policy also limits what a resource's policy gives", () =>
    expect(outcome({ ...user, organization: [[NONE]] }, "s3:GetObject", undefined, naming(USER))).toBe(
      "implicitDeny organization",
    ));

  test.each([
    [[ALL], `${ROLE}2`, "implicitDeny resource"],
    [[ALL], ROOT, "allowed"],
    [[], ROOT, "implicitDeny identity"],
    [[], ROLE, "allowed"],
  ])("a key's policy and a trust policy must allow it themselves, case %#", (identity, name, expected) =>
    expect(outcome({ ...session, identity }, "s3:GetObject", undefined, naming(name, { isRequired: true }))).toBe(
      expected,
    ),
  );
});

describe("across accounts", () => {
  const identity = [policy(allow("s3:*Object*", s3("Production/*")), deny("s3:*", [s3("*log*"), s3("*log*/*")]))];
  const granted = allow(["s3:GetObject*", "s3:PutObject*"], s3("Production/*"), { Principal: { AWS: USER } });

  test.each([
    [identity, "s3:PutObject", "Production-logs/f", [], "explicitDeny identity"],
    [identity, "s3:PutObject", "Production/f", [granted], "allowed"],
    [identity, "s3:DeleteObject", "Production/f", [granted], "implicitDeny resource"],
    [[], "s3:PutObject", "Production/f", [granted], "implicitDeny identity"],
    [undefined, "s3:PutObject", "Production/f", [], "implicitDeny resource"],
    [identity, "s3:PutObject", "Production/f", [{ ...granted, Principal: { AWS: "111122223333" } }], "allowed"],
  ])("both sides must allow, case %#", (policies, action, path, statements, expected) => {
    const side = { policies: [policy(...statements)], isInOtherAccount: true };
    expect(outcome({ ...user, identity: policies }, action, s3(path), side)).toBe(expected);
  });
});

test.each([
  [{ Effect: "Allow", NotAction: "s3:DeleteBucket", Resource: s3("*") }, "s3:GetObject", s3("b/k"), "allowed"],
  [
    { Effect: "Allow", NotAction: "s3:DeleteBucket", Resource: s3("*") },
    "s3:DeleteBucket",
    s3("b"),
    "implicitDeny identity",
  ],
  [{ Effect: "Allow", NotAction: "s3:DeleteBucket", Resource: s3("*") }, "iam:GetUser", USER, "implicitDeny identity"],
  [
    { Effect: "Deny", Action: "s3:*", NotResource: s3("HR/Payroll/*") },
    "s3:GetObject",
    s3("HR/a"),
    "explicitDeny identity",
  ],
  [
    { Effect: "Deny", Action: "s3:*", NotResource: s3("HR/Payroll/*") },
    "s3:GetObject",
    s3("HR/Payroll/a"),
    "implicitDeny identity",
  ],
])("%j on %s of %s", (statement, action, resource, expected) =>
  expect(outcome({ ...user, identity: [policy(statement)] }, action, resource)).toBe(expected),
);

test("a Deny with NotPrincipal spares only those that it names", () => {
  const side = { policies: [policy(deny("s3:*", "*", { NotPrincipal: { AWS: [USER] } }))] };
  expect(outcome({ ...user, identity: [ALL] }, "s3:GetObject", undefined, side)).toBe("allowed");
  expect(outcome({ ...session, identity: [ALL] }, "s3:GetObject", undefined, side)).toBe("explicitDeny resource");
});

describe("what is not known", () => {
  const unknown = { Condition: { StringEquals: { "aws:SourceVpc": "vpc-1" } } };

  test.each([
    ["a resource", [policy(allow("s3:GetObject", s3("b/*")))], "s3:GetObject", "allowed"],
    ["a resource, of an action that is not granted", [policy(allow("s3:PutObject"))], "s3:GetObject", "implicitDeny"],
    ["a resource that a Deny may mean", [ALL, policy(deny("s3:*", s3("b/*")))], "s3:GetObject", "allowed"],
    ["a resource, where a Deny means all", [ALL, policy(deny("s3:*"))], "s3:GetObject", "explicitDeny"],
    ["an Allow's key", [policy(allow("*", "*", unknown))], "s3:GetObject", "allowed"],
    ["a Deny's key", [ALL, policy(deny("*", "*", unknown))], "s3:GetObject", "allowed"],
    ["a policy's text", [{ name: "new", statements: undefined }], "s3:GetObject", "allowed"],
    ["an action of a service with some grant", [policy(allow("eks:ListClusters"))], "eks:", "allowed"],
    ["an action of a service with none", [policy(allow("ec2:*"))], "eks:", "implicitDeny"],
  ])("%s", (_what, identity, action, expected) =>
    expect(decide({ ...user, identity }, { action, resource: "", isPartial: true, keys: {} }).outcome).toBe(expected),
  );

  test("never turns an allowed request into a denied one", () => {
    const statement = fc.record({
      Effect: fc.constantFrom("Allow", "Deny"),
      Action: fc.constantFrom("*", "s3:Get*", "s3:PutObject"),
      place: fc.constantFrom("Resource", "NotResource"),
      resource: fc.constantFrom("*", s3("b/*"), s3("c/*"), s3("b/${a:key}"), s3("?/k")),
      operator: fc.constantFrom("StringEquals", "StringNotLike", "ForAllValues:StringEquals", "Null"),
      value: fc.constantFrom("k", "x", "true"),
    });
    const property = fc.property(fc.array(statement, { maxLength: 4 }), fc.subarray(["k", "x"]), (drawn, values) => {
      const statements = drawn.map(({ place, resource, operator, value, ...rest }) => ({
        ...rest,
        [place]: resource,
        Condition: { [operator]: { "a:key": value } },
      }));
      const [requester, action] = [{ ...user, identity: [policy(...statements)] }, "s3:GetObject"];
      fc.pre(decide(requester, { action, resource: s3("b/k"), keys: { "a:key": values } }).outcome === "allowed");
      for (const resource of ["", s3("b/")])
        expect(decide(requester, { action, resource, isPartial: true, keys: {} }).outcome).toBe("allowed");
    });
    fc.assert(property, { seed: 20121017, numRuns: 1000 });
  });
});
