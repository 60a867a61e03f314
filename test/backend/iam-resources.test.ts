// For each service that apps call: the action and the resource that a call needs, and the error without them. Both are
// from AWS's Service Authorization Reference.
import { APIGateway } from "@aws-sdk/client-api-gateway";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { CognitoIdentityProvider } from "@aws-sdk/client-cognito-identity-provider";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EC2 } from "@aws-sdk/client-ec2";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Firehose } from "@aws-sdk/client-firehose";
import { IAM } from "@aws-sdk/client-iam";
import { Kinesis } from "@aws-sdk/client-kinesis";
import { Lambda } from "@aws-sdk/client-lambda";
import { Route53 } from "@aws-sdk/client-route-53";
import { S3 } from "@aws-sdk/client-s3";
import { Scheduler } from "@aws-sdk/client-scheduler";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SFN } from "@aws-sdk/client-sfn";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { beforeAll, expect, test } from "vitest";
import { Account, refusal } from "../support/account.js";
import { allow, makeRole } from "../support/policies.js";

type Role = Awaited<ReturnType<typeof makeRole>>;
type As = Awaited<ReturnType<Role["assume"]>>;

const account = new Account();
const arn = (service: string, resource: string) => `arn:aws:${service}:us-east-1:${account.id}:${resource}`;
const [PLAIN, JSON_CODE] = ["AccessDenied", "AccessDeniedException"];
const [object, Key, Data] = [{ Bucket: "files", Key: "in/a b" }, { id: { S: "1" } }, Buffer.from("1")];
const [OBJECTS, BUCKET, TABLE] = ["arn:aws:s3:::files/in/*", "arn:aws:s3:::files", arn("dynamodb", "table/items")];
const QueueUrl = `${account.stackyard.endpoint}/${account.id}/jobs`;
let role: Role, as: As;

beforeAll(async () => {
  role = await makeRole(account);
  as = await role.assume();
  await account.client(S3).createBucket({ Bucket: "files" });
  await account.client(SecretsManager).createSecret({ Name: "db", SecretString: "word" });
});

// Most of the resources do not exist, and a call that is allowed then fails for that.
test.each<[string, string, string, (as: As) => Promise<unknown>]>([
  ["s3:PutObject", OBJECTS, PLAIN, (as) => as(S3).putObject({ ...object, Body: "a" })],
  ["s3:PutObject", OBJECTS, PLAIN, (as) => as(S3).createMultipartUpload(object)],
  ["s3:GetObject", OBJECTS, PLAIN, (as) => as(S3).getObject(object)],
  ["s3:GetObjectVersion", OBJECTS, PLAIN, (as) => as(S3).getObject({ ...object, VersionId: "null" })],
  ["s3:GetObjectTagging", OBJECTS, PLAIN, (as) => as(S3).getObjectTagging(object)],
  ["s3:DeleteObject", OBJECTS, PLAIN, (as) => as(S3).deleteObject(object)],
  ["s3:ListBucket", BUCKET, PLAIN, (as) => as(S3).listObjectsV2({ Bucket: "files" })],
  ["s3:ListBucketVersions", BUCKET, PLAIN, (as) => as(S3).listObjectVersions({ Bucket: "files" })],
  ["s3:GetBucketNotification", BUCKET, PLAIN, (as) => as(S3).getBucketNotificationConfiguration({ Bucket: "files" })],
  ["s3:GetEncryptionConfiguration", BUCKET, PLAIN, (as) => as(S3).getBucketEncryption({ Bucket: "files" })],
  ["s3:PutLifecycleConfiguration", BUCKET, PLAIN, (as) => as(S3).deleteBucketLifecycle({ Bucket: "files" })],
  ["s3:PutBucketCORS", BUCKET, PLAIN, (as) => as(S3).deleteBucketCors({ Bucket: "files" })],
  ["s3:ListAllMyBuckets", "*", PLAIN, (as) => as(S3).listBuckets({})],
  ["dynamodb:GetItem", TABLE, JSON_CODE, (as) => as(DynamoDB).getItem({ TableName: "items", Key })],
  [
    "dynamodb:Scan",
    `${TABLE}/index/*`,
    JSON_CODE,
    (as) => as(DynamoDB).scan({ TableName: "items", IndexName: "byDay" }),
  ],
  [
    "dynamodb:BatchWriteItem",
    TABLE,
    JSON_CODE,
    (as) => as(DynamoDB).batchWriteItem({ RequestItems: { items: [{ DeleteRequest: { Key } }] } }),
  ],
  [
    "dynamodb:DeleteItem",
    TABLE,
    JSON_CODE,
    (as) => as(DynamoDB).transactWriteItems({ TransactItems: [{ Delete: { TableName: "items", Key } }] }),
  ],
  [
    "dynamodb:PartiQLSelect",
    TABLE,
    JSON_CODE,
    (as) => as(DynamoDB).executeStatement({ Statement: 'select * from "items"' }),
  ],
  [
    "sqs:SendMessage",
    arn("sqs", "jobs"),
    PLAIN,
    (as) => as(SQS).sendMessageBatch({ QueueUrl, Entries: [{ Id: "1", MessageBody: "a" }] }),
  ],
  ["sqs:GetQueueUrl", arn("sqs", "jobs"), PLAIN, (as) => as(SQS).getQueueUrl({ QueueName: "jobs" })],
  [
    "sns:Publish",
    arn("sns", "news"),
    "AuthorizationError",
    (as) => as(SNS).publish({ TopicArn: arn("sns", "news"), Message: "a" }),
  ],
  ["lambda:InvokeFunction", arn("lambda", "function:f"), JSON_CODE, (as) => as(Lambda).invoke({ FunctionName: "f" })],
  [
    "lambda:InvokeFunction",
    arn("lambda", "function:f:live"),
    JSON_CODE,
    (as) => as(Lambda).invoke({ FunctionName: "f", Qualifier: "live" }),
  ],
  [
    "states:StartExecution",
    arn("states", "stateMachine:m"),
    JSON_CODE,
    (as) => as(SFN).startExecution({ stateMachineArn: arn("states", "stateMachine:m") }),
  ],
  [
    "states:DescribeExecution",
    arn("states", "execution:m:*"),
    JSON_CODE,
    (as) => as(SFN).describeExecution({ executionArn: arn("states", "execution:m:1") }),
  ],
  [
    "events:PutEvents",
    arn("events", "event-bus/default"),
    JSON_CODE,
    (as) => as(EventBridge).putEvents({ Entries: [{ Source: "a", DetailType: "b", Detail: "{}" }] }),
  ],
  [
    "events:DisableRule",
    arn("events", "rule/shop/r"),
    JSON_CODE,
    (as) => as(EventBridge).disableRule({ Name: "r", EventBusName: "shop" }),
  ],
  [
    "scheduler:GetSchedule",
    arn("scheduler", "schedule/g/s"),
    JSON_CODE,
    (as) => as(Scheduler).getSchedule({ Name: "s", GroupName: "g" }),
  ],
  [
    "kinesis:PutRecord",
    arn("kinesis", "stream/s"),
    JSON_CODE,
    (as) => as(Kinesis).putRecord({ StreamName: "s", PartitionKey: "1", Data }),
  ],
  [
    "firehose:PutRecord",
    arn("firehose", "deliverystream/s"),
    JSON_CODE,
    (as) => as(Firehose).putRecord({ DeliveryStreamName: "s", Record: { Data } }),
  ],
  [
    "secretsmanager:GetSecretValue",
    arn("secretsmanager", "secret:db-??????"),
    JSON_CODE,
    (as) => as(SecretsManager).getSecretValue({ SecretId: "db" }),
  ],
  ["ssm:GetParameter", arn("ssm", "parameter/app/a"), JSON_CODE, (as) => as(SSM).getParameter({ Name: "/app/a:1" })],
  ["ssm:GetParameters", arn("ssm", "parameter/a"), JSON_CODE, (as) => as(SSM).getParameters({ Names: ["a"] })],
  [
    "ssm:GetParametersByPath",
    arn("ssm", "parameter/app/*"),
    JSON_CODE,
    (as) => as(SSM).getParametersByPath({ Path: "/app/" }),
  ],
  [
    "logs:CreateLogStream",
    arn("logs", "log-group:/app:*"),
    JSON_CODE,
    (as) => as(CloudWatchLogs).createLogStream({ logGroupName: "/app", logStreamName: "s" }),
  ],
  [
    "logs:FilterLogEvents",
    arn("logs", "log-group:/app:*"),
    JSON_CODE,
    (as) => as(CloudWatchLogs).filterLogEvents({ logGroupName: "/app" }),
  ],
  [
    "cognito-idp:ListUsers",
    arn("cognito-idp", "userpool/us-east-1_a"),
    JSON_CODE,
    (as) => as(CognitoIdentityProvider).listUsers({ UserPoolId: "us-east-1_a" }),
  ],
  [
    "apigateway:GET",
    "arn:aws:apigateway:us-east-1::/restapis/*",
    JSON_CODE,
    (as) => as(APIGateway).getRestApi({ restApiId: "a" }),
  ],
  [
    "cloudformation:DescribeStacks",
    arn("cloudformation", "stack/app/*"),
    PLAIN,
    (as) => as(CloudFormation).describeStacks({ StackName: "app" }),
  ],
  ["iam:GetRole", `arn:aws:iam::${account.id}:role/worker`, PLAIN, (as) => as(IAM).getRole({ RoleName: "worker" })],
  ["cloudwatch:ListMetrics", "*", PLAIN, (as) => as(CloudWatch).listMetrics({})],
  ["route53:ListHostedZones", "*", PLAIN, (as) => as(Route53).listHostedZones({})],
  ["ec2:DescribeKeyPairs", "*", "UnauthorizedOperation", (as) => as(EC2).describeKeyPairs({})],
])("%s on %s", async (action, resource, code, call) => {
  const allButIt = { Effect: "Allow", NotAction: action, Resource: "*" };
  const elsewhere =
    resource === "*" ? [] : [allow(action, resource.replace(/^((?:[^:]*:){5}(?:[a-zA-Z-]+[/:])?)/, "$1x"))];
  await role.may(allButIt, ...elsewhere);
  const denied = await refusal(call(as));
  expect(denied.code).toBe(code);
  expect(denied.message.toLowerCase()).toContain(`is not authorized to perform: ${action.toLowerCase()} `);

  await role.may(allow(action, resource));
  expect(
    await call(as).then(
      () => "",
      (error) => error.message,
    ),
  ).not.toContain("not authorized");
});

test("a copy needs to read its source, and a batch of secrets each of them", async () => {
  await account.client(S3).putObject({ Bucket: "files", Key: "source", Body: "a" });
  await role.may(allow(["s3:PutObject", "secretsmanager:BatchGetSecretValue"]));
  await expect(as(S3).copyObject({ ...object, CopySource: "files/source" })).rejects.toThrow(
    's3:GetObject on resource: "arn:aws:s3:::files/source"',
  );
  expect(await as(SecretsManager).batchGetSecretValue({ SecretIdList: ["db"] })).toMatchObject({
    SecretValues: [],
    Errors: [{ SecretId: "db", ErrorCode: JSON_CODE }],
  });
});
