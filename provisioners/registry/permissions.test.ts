import { expect, test } from "vitest";
import { findIamAction } from "./iam-catalogue.js";
import { IRREGULAR_ACTIONS } from "./irregular-actions.js";
import { typeNames } from "./load.js";
import { permissionsFor } from "./permissions.js";

const ROLE = "arn:aws:iam::111122223333:role/app";

// From the permissions that AWS's resource schemas list for their handlers.
test.each([
  ["SQS::Queue", "sqs:CreateQueue", "sqs:DeleteQueue"],
  ["S3::Bucket", "s3:CreateBucket", "s3:DeleteBucket"],
  ["S3::BucketPolicy", "s3:PutBucketPolicy", "s3:DeleteBucketPolicy"],
  ["DynamoDB::GlobalTable", "dynamodb:CreateTable", "dynamodb:DeleteTable"],
  ["Events::Rule", "events:PutRule", "events:DeleteRule"],
  ["SSM::Parameter", "ssm:PutParameter", "ssm:DeleteParameter"],
  ["EC2::VPC", "ec2:CreateVpc", "ec2:DeleteVpc"],
  ["ECS::TaskDefinition", "ecs:RegisterTaskDefinition", "ecs:DeregisterTaskDefinition"],
  ["KMS::Key", "kms:CreateKey", "kms:ScheduleKeyDeletion"],
  ["IAM::ManagedPolicy", "iam:CreatePolicy", "iam:DeletePolicy"],
  ["IAM::Policy", "iam:PutRolePolicy", "iam:DeleteRolePolicy"],
  ["StepFunctions::StateMachine", "states:CreateStateMachine", "states:DeleteStateMachine"],
  ["Cognito::UserPool", "cognito-idp:CreateUserPool", "cognito-idp:DeleteUserPool"],
  ["Cognito::IdentityPool", "cognito-identity:CreateIdentityPool", "cognito-identity:DeleteIdentityPool"],
  ["ECR::Repository", "ecr:CreateRepository", "ecr:DeleteRepository"],
  ["WAFv2::WebACL", "wafv2:CreateWebACL", "wafv2:DeleteWebACL"],
  ["EC2::VPCGatewayAttachment", "ec2:AttachInternetGateway", "ec2:DetachInternetGateway"],
  ["KinesisFirehose::DeliveryStream", "firehose:CreateDeliveryStream", "firehose:DeleteDeliveryStream"],
  ["ApiGatewayV2::Api", "apigateway:POST", "apigateway:DELETE"],
  ["CloudFormation::Stack", "cloudformation:CreateStack", "cloudformation:DeleteStack"],
  ["CloudFormation::WaitConditionHandle", undefined, undefined],
  ["CDK::Metadata", undefined, undefined],
])("%s is made by %s and deleted by %s", (type, ...expected) => {
  const actionOf = (action: "Create" | "Delete") =>
    permissionsFor({ type: `AWS::${type}`, action, properties: { Roles: ["app"] } })[0]?.action;
  expect([actionOf("Create"), actionOf("Delete")]).toEqual(expected);
});

test.each(Object.entries(IRREGULAR_ACTIONS))("%s is asked for its irregular actions", (type, names) => {
  for (const [index, action] of (["Create", "Update", "Delete"] as const).entries()) {
    const [asked] = permissionsFor({ type: `AWS::${type}`, action, properties: { Changed: 1 }, previous: {} });
    if (names[index]) expect(asked?.action.split(":")[1]).toBe(names[index]);
  }
});

test("every action that is asked for is one of IAM's", () => {
  const asked = typeNames().flatMap((type) =>
    (["Create", "Update", "Delete"] as const).flatMap((action) =>
      permissionsFor({ type, action, properties: { Roles: [] }, previous: action === "Update" ? {} : undefined }),
    ),
  );
  expect(asked.length).toBeGreaterThan(3000);
  expect(asked.filter(({ action }) => findIamAction(...(action.split(":") as [string, string])) !== action)).toEqual(
    [],
  );
});

test("an update asks for its type's action, or for any that could make its change", () => {
  const update = (type: string, properties: object) =>
    permissionsFor({
      type: `AWS::${type}`,
      action: "Update",
      properties: { Role: ROLE, ...properties },
      previous: { Role: ROLE },
    });
  expect(update("SQS::Queue", {})).toEqual([]);
  expect(update("SQS::Queue", { DelaySeconds: 1 })).toEqual([{ action: "sqs:SetQueueAttributes", alternatives: [] }]);
  expect(update("SQS::Queue", { Tags: [] })[0]!.alternatives).toContain("sqs:TagQueue");
  expect(update("Lambda::Function", { Timeout: 9 })).toMatchObject([
    { alternatives: expect.arrayContaining(["lambda:UpdateFunctionConfiguration"]) },
  ]);
});

test("a role is passed when it is given or changed, and not when a variable only names it", () => {
  const passed = (change: object) =>
    permissionsFor({ type: "AWS::Lambda::Function", action: "Create", properties: { Role: ROLE }, ...change })
      .filter(({ action }) => action === "iam:PassRole")
      .map(({ resource }) => resource);
  expect(passed({})).toEqual([ROLE]);
  expect(passed({ action: "Update", previous: { Role: `${ROLE}2` } })).toEqual([ROLE]);
  expect(passed({ action: "Delete" })).toEqual([]);
  expect(passed({ properties: { Environment: { Variables: { RoleArn: ROLE } } } })).toEqual([]);
});
