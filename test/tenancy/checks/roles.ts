import { expect, test } from "vitest";
import { codeOf } from "../../s3/helpers.js";
import { outputsOf, refusal } from "../../support/account.js";
import { permitted } from "../../support/policies.js";
import { PRIVATE, type Scene } from "../scene.js";
import { parameter, showing, unique } from "../tenant.js";

const CLOUDFORMATION = { Service: "cloudformation.amazonaws.com" };

function describing(Resource: string, Effect = "Allow") {
  const Statement = [{ Effect, Action: "cloudformation:Describe*", Resource }];
  return { PolicyName: "read", PolicyDocument: { Statement } };
}

export function roleChecks(scene: Scene) {
  test("a role can be assumed only if it exists and trusts the caller", async () => {
    const { owner, stranger } = scene;
    const [open, closed] = await Promise.all([
      owner.role({ AWS: stranger.id }, permitted("ssm:GetParameter")),
      owner.role({ AWS: owner.id }),
    ]);
    for (const arn of [
      closed,
      `${open}x`,
      open.replace("role/", "role/path/"),
      open.replace(owner.id, "999999999999"),
    ]) {
      expect(await refusal(stranger.assume(arn))).toEqual({
        code: "AccessDenied",
        message: `User: arn:aws:iam::${stranger.id}:root is not authorized to perform: sts:AssumeRole on resource: ${arn}`,
      });
    }
    expect((await refusal(stranger.assume(open, { DurationSeconds: 3601 }))).message).toContain("MaxSessionDuration");
    expect(await (await stranger.assume(open)).value(scene.name)).toBe(PRIVATE);
  });

  test("trust can name one role, and ask for an external id", async () => {
    const { owner, stranger } = scene;
    const ci = await stranger.role({ AWS: stranger.id }, { Path: "/team/", ...permitted("sts:AssumeRole") });
    const guarded = await owner.role(
      { AWS: ci },
      { Condition: { StringEquals: { "sts:ExternalId": "word" } }, ...permitted("ssm:GetParameter") },
    );
    const session = await stranger.assume(ci);
    expect(await codeOf(stranger.assume(guarded, { ExternalId: "word" }))).toBe("AccessDenied");
    expect(await codeOf(session.assume(guarded))).toBe("AccessDenied");
    expect(await (await session.assume(guarded, { ExternalId: "word" })).value(scene.name)).toBe(PRIVATE);
  });

  test("a service role must be the account's own, exist and trust CloudFormation", async () => {
    const { owner, stranger } = scene;
    const [good, untrusting, foreign] = await Promise.all([
      stranger.role(CLOUDFORMATION),
      stranger.role({ Service: "lambda.amazonaws.com" }),
      owner.role(CLOUDFORMATION),
    ]);
    const name = unique("app");
    expect(await stranger.create(name, showing("x"), { RoleARN: good })).toMatchObject({
      StackStatus: "CREATE_COMPLETE",
    });
    for (const [RoleARN, message] of [
      [`${good}x`, `Role ${good}x is invalid or cannot be assumed`],
      [untrusting, `Role ${untrusting} is invalid or cannot be assumed`],
      [foreign, "Cross-account pass role is not allowed."],
    ]) {
      expect((await refusal(stranger.create(unique("app"), showing("x"), { RoleARN }))).message).toBe(message);
      expect((await refusal(stranger.delete(name, { RoleARN }))).message).toBe(message);
      expect((await stranger.handWritten(showing("x"), { roleARN: RoleARN })).message).toContain(message);
    }
  });

  const output = (RoleArn: string) => ({ "Fn::GetStackOutput": { StackName: scene.name, OutputName: "Out", RoleArn } });
  const own = () => `arn:aws:cloudformation:*:${scene.owner.id}:stack/${scene.name}/*`;
  const attached = (policy: object) => ({
    Policy: { Type: "AWS::IAM::Policy", Properties: { ...policy, Roles: [{ Ref: "Role" }] } },
  });
  const READ_ONLY = { ManagedPolicyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"] };

  test.for<[string, () => object]>([
    ["an inline policy", () => ({ Policies: [describing(own())] })],
    ["an attached policy", () => ({ beside: attached(describing("*")) })],
    ["one of AWS's policies", () => READ_ONLY],
  ])("Fn::GetStackOutput reads through a trusting role with %s", async ([, permissions]) => {
    const role = await scene.owner.role({ AWS: scene.stranger.id }, permissions());
    expect(outputsOf(await scene.stranger.create(unique("reader"), showing(output(role))))).toEqual({ Out: PRIVATE });
  });

  test.for<[string, () => [object, object], string]>([
    ["trusts another", () => [{ AWS: scene.owner.id }, READ_ONLY], "sts:AssumeRole"],
    ["has no policy", () => [{ AWS: scene.stranger.id }, {}], "cloudformation:DescribeStacks"],
    [
      "may read another stack",
      () => [{ AWS: scene.stranger.id }, { Policies: [describing(own().replace(scene.name, "other"))] }],
      "cloudformation:DescribeStacks",
    ],
    [
      "is denied the stack",
      () => [{ AWS: scene.stranger.id }, { ...READ_ONLY, beside: attached(describing(own(), "Deny")) }],
      "cloudformation:DescribeStacks",
    ],
  ])("Fn::GetStackOutput fails, by the API and by kubectl, if the role %s", async ([, role, action]) => {
    const { owner, stranger } = scene;
    const name = unique("reader");
    const template = { Resources: { Copy: parameter(name, output(await owner.role(...role()))) } };
    expect((await stranger.create(name, template)).StackStatus).toBe("ROLLBACK_COMPLETE");
    expect(JSON.stringify(await stranger.events(name))).toContain(`is not authorized to perform: ${action}`);
    expect((await stranger.handWritten(template)).message).toContain(`is not authorized to perform: ${action}`);
  });

  test("a stack reads as its service role", async () => {
    const { owner, stranger } = scene;
    const RoleARN = await stranger.role(CLOUDFORMATION, permitted("sts:AssumeRole"));
    const template = showing(output(await owner.role({ AWS: RoleARN }, READ_ONLY)));
    expect((await stranger.create(unique("reader"), template)).StackStatus).toBe("ROLLBACK_COMPLETE");
    expect(outputsOf(await stranger.create(unique("reader"), template, { RoleARN }))).toEqual({ Out: PRIVATE });
  });
}
