// A stack does to its resources only what its role may, or without one what its caller may.
import { CloudControl } from "@aws-sdk/client-cloudcontrol";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, test } from "vitest";
import { bodyOf, refusal } from "../support/account.js";
import { allow, makeRole, servicePrincipal, serviceRole } from "../support/policies.js";
import { BackendAccount } from "./backend-account.js";

const queue = (Properties = {}) => ({
  Resources: { Queue: { Type: "AWS::SQS::Queue", Properties: { QueueName: "team-jobs", ...Properties } } },
});
const lastFailure = async (account: BackendAccount, stack = "app") =>
  (await account.failures(stack)).filter((one) => one?.includes("not authorized")).at(-1);

test("its role needs the action that makes, changes and deletes each resource", async () => {
  const account = new BackendAccount();
  const role = await makeRole(account, "deployer", servicePrincipal("cloudformation"));
  const [options, mine] = [{ RoleARN: role.arn }, "arn:aws:sqs:*:*:team-*"];
  await role.may(allow("sqs:CreateQueue", mine));
  expect((await account.create("other", queue({ QueueName: "others" }), options)).StackStatus).toBe(
    "ROLLBACK_COMPLETE",
  );
  expect(await lastFailure(account, "other")).toMatch(
    /assumed-role\/deployer\/AWSCloudFormation is not authorized to perform: sqs:createqueue on resource: \S+:others because no identity-based .*HandlerErrorCode: AccessDenied/,
  );
  expect((await account.create("app", queue(), options)).StackStatus).toBe("CREATE_COMPLETE");

  // The stack keeps its role.
  expect((await account.update("app", queue({ DelaySeconds: 5 }))).StackStatus).toMatch(/^UPDATE_ROLLBACK/);
  expect(await lastFailure(account)).toContain("sqs:setqueueattributes");
  expect((await account.delete("app")).StackStatus).toBe("DELETE_FAILED");
  expect((await account.sqs.listQueues({})).QueueUrls).toHaveLength(1);
  await role.may(allow("sqs:DeleteQueue", mine));
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect((await account.sqs.listQueues({})).QueueUrls ?? []).toEqual([]);
});

test("its role must trust CloudFormation, and be allowed to pass a function's role, also in a nested stack", async () => {
  const account = new BackendAccount();
  const [stranger, role] = [
    await makeRole(account),
    await makeRole(account, "deployer", servicePrincipal("cloudformation")),
  ];
  expect(await refusal(account.create("app", queue(), { RoleARN: stranger.arn }))).toEqual({
    code: "ValidationError",
    message: `Role ${stranger.arn} is invalid or cannot be assumed`,
  });
  await account.s3.createBucket({ Bucket: "templates" });
  await account.s3.putObject({
    Bucket: "templates",
    Key: "inner",
    Body: bodyOf({ Resources: { Listener: account.listener() } }),
  });
  const outer = {
    Resources: {
      Inner: {
        Type: "AWS::CloudFormation::Stack",
        Properties: { TemplateURL: "https://templates.s3.amazonaws.com/inner" },
      },
    },
  };
  await role.may(allow(["cloudformation:*", "lambda:*"]));
  expect((await account.create("first", outer, { RoleARN: role.arn })).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect(await lastFailure(account, (await account.resources("first")).Inner!.PhysicalResourceId)).toContain(
    `iam:PassRole on resource: ${account.role}`,
  );
  await role.may(
    allow(["cloudformation:*", "lambda:*"]),
    allow("iam:PassRole", account.role, {
      Condition: { StringEquals: { "iam:PassedToService": "lambda.amazonaws.com" } },
    }),
  );
  expect((await account.create("second", outer, { RoleARN: role.arn })).StackStatus).toBe("CREATE_COMPLETE");
});

test("without a role it has its caller's permissions, and the caller must be allowed to pass one", async () => {
  const account = new BackendAccount();
  const [caller, strong] = [
    await makeRole(account),
    await makeRole(account, "strong", servicePrincipal("cloudformation")),
  ];
  await strong.may(allow("*"));
  await caller.may(allow(["cloudformation:*", "sqs:*"]));
  const as = await caller.assume();
  const create = async (StackName: string, template: object, RoleARN?: string) => {
    await as(CloudFormation).createStack({
      StackName,
      TemplateBody: bodyOf(template),
      RoleARN,
      Capabilities: ["CAPABILITY_IAM"],
    });
    return (await account.settled(StackName)).StackStatus;
  };
  const admin = { Resources: { Admin: serviceRole("lambda", allow("*")) } };
  expect(await create("queue", queue())).toBe("CREATE_COMPLETE");
  expect(await create("app", admin)).toBe("ROLLBACK_COMPLETE");
  expect(await lastFailure(account)).toContain("assumed-role/worker/one is not authorized to perform: iam:CreateRole");
  await expect(create("passed", admin, strong.arn)).rejects.toThrow("iam:PassRole");
  await expect(as(CloudControl).createResource({ TypeName: "AWS::SNS::Topic", DesiredState: "{}" })).rejects.toThrow(
    "SNS:CreateTopic",
  );

  // The next operation is its own caller's.
  await caller.may(allow("cloudformation:*"));
  expect((await account.delete("queue")).StackStatus).toBe("DELETE_COMPLETE");
  expect((await account.client(SQS).listQueues({})).QueueUrls ?? []).toEqual([]);
});
