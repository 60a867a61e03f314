// Who is checked, by which policies, and what they and their account are told.
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { IAM } from "@aws-sdk/client-iam";
import { KMS } from "@aws-sdk/client-kms";
import { Organizations } from "@aws-sdk/client-organizations";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { STS } from "@aws-sdk/client-sts";
import { expect, test } from "vitest";
import { Account, eventually, refusal } from "../support/account.js";
import { allow, clientsWith, denialsOf, deny, makeRole, policyText, servicePrincipal } from "../support/policies.js";
import { setIamMode, stackyardIam, trusting } from "../support/policies.js";

async function scene() {
  const account = new Account();
  const { QueueUrl } = await account.client(SQS).createQueue({ QueueName: "jobs" });
  const send = (client: SQS) => client.sendMessage({ QueueUrl, MessageBody: "job" });
  const arn = `arn:aws:sqs:us-east-1:${account.id}:jobs`;
  return { account, iam: account.client(IAM), role: await makeRole(account), QueueUrl, arn, send };
}

test("a change of a role's policies holds from the very next request", async () => {
  const { account, iam, role, arn, send } = await scene();
  const sqs = (await role.assume())(SQS);
  expect(await refusal(send(sqs))).toEqual({
    code: "AccessDenied",
    message: `User: arn:aws:sts::${account.id}:assumed-role/worker/one is not authorized to perform: sqs:sendmessage on resource: ${arn} because no identity-based policy allows the sqs:sendmessage action`,
  });
  for (let round = 0; round < 5; round++) {
    await role.may(allow("sqs:SendMessage", arn));
    await Promise.all([send(sqs), send(sqs), send(sqs)]);
    await role.may(allow("sqs:*"), deny("sqs:Send*"));
    await expect(send(sqs)).rejects.toThrow("with an explicit deny in an identity-based policy");
  }
  await iam.deleteRolePolicy({ RoleName: "worker", PolicyName: "own" });

  const managed = { RoleName: "worker", PolicyArn: "arn:aws:iam::aws:policy/AmazonSQSFullAccess" };
  await iam.attachRolePolicy(managed);
  await send(sqs);
  await iam.detachRolePolicy(managed);
  await expect(send(sqs)).rejects.toThrow("no identity-based policy");

  const PolicyArn = (await iam.createPolicy({ PolicyName: "p", PolicyDocument: policyText(allow("sqs:*")) })).Policy!
    .Arn;
  await iam.attachRolePolicy({ RoleName: "worker", PolicyArn });
  await send(sqs);
  await iam.createPolicyVersion({ PolicyArn, PolicyDocument: policyText(allow("s3:*")), SetAsDefault: true });
  await expect(send(sqs)).rejects.toThrow("no identity-based policy");
});

test("a boundary and a session's policies each narrow a role", async () => {
  const { iam, role, send } = await scene();
  await role.may(allow("*"));
  const reading = "arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess";
  for (const terms of [{ Policy: policyText(allow("s3:*")) }, { PolicyArns: [{ arn: reading }] }])
    await expect(send((await role.assume(terms))(SQS))).rejects.toThrow("because no session policy allows");
  const sqs = (await role.assume({ Policy: policyText(allow("sqs:*")) }))(SQS);
  await send(sqs);
  await iam.putRolePermissionsBoundary({ RoleName: "worker", PermissionsBoundary: reading });
  await expect(send(sqs)).rejects.toThrow("because no permissions boundary allows");
  expect((await refusal(role.assume({ Policy: "{" }))).code).toBe("MalformedPolicyDocument");
});

test("a user's key has the policies of the user and its groups, until it is switched off", async () => {
  const { account, iam, send } = await scene();
  await iam.createUser({ UserName: "ci", Path: "/bots/" });
  const key = (await iam.createAccessKey({ UserName: "ci" })).AccessKey!;
  const as = clientsWith(account, key);
  const Arn = `arn:aws:iam::${account.id}:user/bots/ci`;
  expect(await as(STS).getCallerIdentity({})).toMatchObject({ Account: account.id, Arn });
  await expect(send(as(SQS))).rejects.toThrow(`User: ${Arn} is not authorized`);
  const temporary = clientsWith(account, (await as(STS).getSessionToken({})).Credentials!);
  await expect(send(temporary(SQS))).rejects.toThrow(`User: ${Arn} is not authorized`);

  await iam.createGroup({ GroupName: "all" });
  const own = allow("ssm:PutParameter", "arn:aws:ssm:*:*:parameter/${aws:username}/*");
  await iam.putGroupPolicy({ GroupName: "all", PolicyName: "p", PolicyDocument: policyText(allow("sqs:*"), own) });
  await iam.addUserToGroup({ GroupName: "all", UserName: "ci" });
  await send(as(SQS));
  await as(SSM).putParameter({ Name: "/ci/a", Value: "1", Type: "String" });
  await expect(as(SSM).putParameter({ Name: "/cd/a", Value: "1", Type: "String" })).rejects.toThrow("ssm:PutParameter");

  await iam.updateAccessKey({ UserName: "ci", AccessKeyId: key.AccessKeyId, Status: "Inactive" });
  expect((await refusal(as(STS).getCallerIdentity({}))).code).toBe("InvalidClientTokenId");
});

test("a role admits only whom it trusts, and one that does not exist is not restricted", async () => {
  const { account, role, send } = await scene();
  const sts = account.client(STS);
  await expect((await makeRole(account, "fn", servicePrincipal("lambda"))).assume()).rejects.toThrow(
    `User: arn:aws:iam::${account.id}:root is not authorized to perform: sts:AssumeRole on resource: arn:aws:iam::${account.id}:role/fn`,
  );
  const chained = (await role.assume())(STS);
  const [byAccount, byName] = [await makeRole(account, "wide"), await makeRole(account, "near", { AWS: role.arn })];
  await byName.assume({}, chained);
  await expect(byAccount.assume({}, chained)).rejects.toThrow("sts:AssumeRole");
  await role.may(allow("sts:AssumeRole", byAccount.arn));
  await byAccount.assume({}, chained);

  const guarded = trusting({ AWS: account.id }, { Condition: { StringEquals: { "sts:ExternalId": "word" } } });
  await account.client(IAM).updateAssumeRolePolicy({ RoleName: "wide", PolicyDocument: policyText(guarded) });
  await expect(byAccount.assume()).rejects.toThrow("sts:AssumeRole");
  await byAccount.assume({ ExternalId: "word" });
  await expect(role.assume({ Tags: [{ Key: "a", Value: "b" }] })).rejects.toThrow("sts:TagSession");

  const { Credentials } = await sts.assumeRole({
    RoleArn: `arn:aws:iam::${account.id}:role/none`,
    RoleSessionName: "one",
  });
  await send(clientsWith(account, Credentials!)(SQS));
});

test("tags of the session and of the resource, and an item's key, can decide", async () => {
  const { account, iam, role, QueueUrl, send } = await scene();
  const tagging = trusting({ AWS: account.id }, { Action: ["sts:AssumeRole", "sts:TagSession"] });
  await iam.updateAssumeRolePolicy({ RoleName: "worker", PolicyDocument: policyText(tagging) });
  await role.may(
    allow("sqs:*", "*", { Condition: { StringEquals: { "aws:ResourceTag/team": "${aws:PrincipalTag/team}" } } }),
    allow("dynamodb:*", "*", {
      Condition: { "ForAllValues:StringEquals": { "dynamodb:LeadingKeys": "${aws:PrincipalTag/team}" } },
    }),
  );
  const as = await role.assume({ Tags: [{ Key: "team", Value: "red" }] });
  await expect(send(as(SQS))).rejects.toThrow("sqs:sendmessage");
  await account.client(SQS).tagQueue({ QueueUrl, Tags: { team: "red" } });
  await send(as(SQS));

  await account.client(DynamoDB).createTable({
    TableName: "items",
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: [{ AttributeName: "team", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "team", AttributeType: "S" }],
  });
  const calls = (S: string) => [
    () => as(DynamoDB).putItem({ TableName: "items", Item: { other: { S: "red" }, team: { S } } }),
    () => as(DynamoDB).batchGetItem({ RequestItems: { items: { Keys: [{ team: { S } }] } } }),
    () =>
      as(DynamoDB).query({
        TableName: "items",
        KeyConditionExpression: "#t = :t",
        ExpressionAttributeNames: { "#t": "team" },
        ExpressionAttributeValues: { ":t": { S } },
      }),
  ];
  for (const call of calls("red")) await call();
  for (const call of calls("blue")) await expect(call()).rejects.toThrow("no identity-based policy");
});

test("across accounts, both the caller's policies and the queue's must allow", async () => {
  const [{ account, QueueUrl, arn, send }, other] = [await scene(), new Account()];
  const role = await makeRole(other);
  const [root, sqs] = [other.client(SQS), (await role.assume())(SQS)];
  await expect(send(root)).rejects.toThrow("because no resource-based policy allows");
  await account
    .client(SQS)
    .addPermission({ QueueUrl, Label: "l", AWSAccountIds: [other.id], Actions: ["SendMessage"] });
  await send(root);
  await expect(send(sqs)).rejects.toThrow("because no identity-based policy allows");
  await role.may(allow("sqs:*", arn));
  await send(sqs);
  await expect(sqs.purgeQueue({ QueueUrl })).rejects.toThrow("because no resource-based policy allows");
});

test("a key's policy or a grant must allow a role, whatever its own policies say", async () => {
  const { account, role } = await scene();
  const [kms, theirs] = [account.client(KMS), (await role.assume())(KMS)];
  const owner = allow("kms:*", "*", { Principal: { AWS: `arn:aws:iam::${account.id}:role/admin` } });
  const { KeyId } = (await kms.createKey({ Policy: policyText(owner) })).KeyMetadata!;
  await kms.createAlias({ AliasName: "alias/data", TargetKeyId: KeyId });
  const plain = { KeyId: "alias/data", Plaintext: Buffer.from("text") };
  const { CiphertextBlob } = await kms.encrypt(plain);
  await role.may(allow("kms:*"));
  await expect(theirs.encrypt(plain)).rejects.toThrow(
    `key/${KeyId} because no resource-based policy allows the kms:Encrypt`,
  );
  await expect(theirs.decrypt({ CiphertextBlob })).rejects.toThrow("no resource-based policy");
  await kms.createGrant({ KeyId, GranteePrincipal: role.arn, Operations: ["Decrypt"] });
  await theirs.decrypt({ CiphertextBlob });
  await kms.putKeyPolicy({
    KeyId,
    PolicyName: "default",
    Policy: policyText({ ...owner, Principal: { AWS: account.id } }),
  });
  await theirs.encrypt(plain);
});

test("a bucket's policy can admit a role, and its Deny stops even the root, which can still remove it", async () => {
  const { account, role } = await scene();
  const [s3, theirs, object] = [
    account.client(S3),
    (await role.assume())(S3),
    { Bucket: "files", Key: "a", Body: "a" },
  ];
  await s3.createBucket({ Bucket: "files" });
  const all = ["arn:aws:s3:::files", "arn:aws:s3:::files/*"];
  const plainText = deny("s3:*", all, { Principal: "*", Condition: { Bool: { "aws:SecureTransport": "false" } } });
  const unencrypted = deny("s3:PutObject", all, {
    Principal: "*",
    Condition: { Null: { "s3:x-amz-server-side-encryption": "true" } },
  });
  await s3.putBucketPolicy({
    Bucket: "files",
    Policy: policyText(allow("s3:*Object", all, { Principal: { AWS: role.arn } }), plainText, unencrypted),
  });
  await theirs.putObject({ ...object, ServerSideEncryption: "AES256" });
  for (const client of [s3, theirs])
    await expect(client.putObject(object)).rejects.toThrow("with an explicit deny in a resource-based policy");
  // Only a caller that may list the bucket learns that a key is missing.
  await expect(theirs.getObject({ Bucket: "files", Key: "none" })).rejects.toThrow(
    's3:ListBucket on resource: "arn:aws:s3:::files"',
  );
  await role.may(allow("s3:ListBucket"));
  expect((await refusal(theirs.getObject({ Bucket: "files", Key: "none" }))).code).toBe("NoSuchKey");

  await s3.putBucketPolicy({ Bucket: "files", Policy: policyText(deny("s3:*", all, { Principal: "*" })) });
  const { Errors } = await theirs.deleteObjects({ Bucket: "files", Delete: { Objects: [{ Key: "a" }] } });
  expect(Errors).toMatchObject([{ Key: "a", Code: "AccessDenied" }]);
  await s3.deleteBucketPolicy({ Bucket: "files" });
  await s3.headObject(object);
});

test("a service control policy binds a member's root and its stacks, and not the management account", async () => {
  const [{ account: member, send }, management] = [await scene(), await scene()];
  const organizations = management.account.client(Organizations);
  await organizations.createOrganization({});
  const { Handshake } = await organizations.inviteAccountToOrganization({ Target: { Id: member.id, Type: "ACCOUNT" } });
  await member.client(Organizations).acceptHandshake({ HandshakeId: Handshake!.Id });
  const [{ Id: TargetId, PolicyTypes = [] } = {}] = (await organizations.listRoots({})).Roots!;
  if (PolicyTypes.length === 0)
    await organizations.enablePolicyType({ RootId: TargetId, PolicyType: "SERVICE_CONTROL_POLICY" });
  const Content = policyText(deny(["sqs:SendMessage", "sns:CreateTopic"]));
  const { Policy } = await organizations.createPolicy({
    Name: "quiet",
    Description: "",
    Type: "SERVICE_CONTROL_POLICY",
    Content,
  });
  const attachment = { PolicyId: Policy!.PolicySummary!.Id, TargetId };
  await organizations.attachPolicy(attachment);

  await expect(send(member.client(SQS))).rejects.toThrow("with an explicit deny in a service control policy");
  await management.send(management.account.client(SQS));
  expect((await member.create("app", { Resources: { Topic: { Type: "AWS::SNS::Topic" } } })).StackStatus).toBe(
    "ROLLBACK_COMPLETE",
  );
  await organizations.detachPolicy(attachment);
  await send(member.client(SQS));
});

test("denials are listed with their cause and their remedy, which works, and no other account sees them", async () => {
  const { account, role, arn, send, QueueUrl } = await scene();
  const sqs = (await role.assume())(SQS);
  await role.may({ Sid: "Never", ...deny("sqs:PurgeQueue") });
  for (const call of [() => sqs.purgeQueue({ QueueUrl }), () => send(sqs), () => send(sqs)]) await refusal(call());
  const principal = `arn:aws:sts::${account.id}:assumed-role/worker/one`;
  const denials = await denialsOf(account);
  expect(denials).toMatchObject([
    {
      principal,
      action: "sqs:SendMessage",
      resource: arn,
      count: 2,
      isEnforced: true,
      policyKind: "identity-based policy",
    },
    { action: "sqs:PurgeQueue", deniedBy: { policy: `own, in ${role.arn}`, statement: { Sid: "Never" } } },
  ]);
  expect(await stackyardIam(account, "denials")).toContain(JSON.stringify(allow("sqs:SendMessage", arn)));
  await role.may(denials[0]!.remedy.statement);
  await send(sqs);
  expect(await stackyardIam(new Account(), "denials")).toBe("Nothing has been denied.\n");
});

test("audit lets a call through and lists it, and what a role has used makes a policy for just that", async () => {
  const { account, role, arn, send, QueueUrl } = await scene();
  const as = await role.assume();
  await account.client(S3).createBucket({ Bucket: "files" });
  const work = async (Key: string) => [await send(as(SQS)), await as(S3).putObject({ Bucket: "files", Key, Body: "" })];
  await expect(stackyardIam(account, "used", "worker")).rejects.toThrow("No call of the role worker");
  await setIamMode(account, "off");
  await eventually(() => send(as(SQS)));
  await as(SQS).getQueueAttributes({ QueueUrl });
  expect((await denialsOf(account)).filter(({ isEnforced }) => !isEnforced)).toEqual([]);
  await setIamMode(account, "audit");
  await eventually(async () => {
    await work("a");
    expect((await denialsOf(account)).filter(({ isEnforced }) => !isEnforced)).toHaveLength(2);
  });
  await work("b");
  const used = JSON.parse(await stackyardIam(account, "used", role.arn));
  expect(used.Statement).toEqual([
    allow(["s3:PutObject"], ["arn:aws:s3:::files/*"]),
    allow(["sqs:SendMessage"], [arn]),
  ]);

  await setIamMode(account, "enforce");
  await eventually(() => refusal(as(SQS).getQueueAttributes({ QueueUrl })));
  await role.may(...used.Statement);
  await work("c");
});

test("the simulations give the decisions of real requests, with the AWS CLI", async () => {
  const { account, iam, role, arn } = await scene();
  const fromOffice = { Condition: { IpAddress: { "aws:SourceIp": "203.0.113.0/24" } } };
  await role.may(allow("sqs:*", arn), deny("sqs:DeleteQueue"), allow("sns:Publish", "*", fromOffice));
  const actions = ["sqs:SendMessage", "sqs:DeleteQueue", "s3:GetObject", "sns:Publish"];
  const flags = [
    "--policy-source-arn",
    role.arn,
    "--resource-arns",
    arn,
    "--page-size",
    "3",
    "--action-names",
    ...actions,
  ];
  expect(JSON.parse(await account.aws("iam", "simulate-principal-policy", ...flags)).EvaluationResults).toMatchObject([
    {
      EvalDecision: "allowed",
      EvalResourceName: arn,
      MatchedStatements: [{ SourcePolicyId: "own" }],
      MissingContextValues: [],
    },
    { EvalDecision: "explicitDeny" },
    { EvalDecision: "implicitDeny", MatchedStatements: [] },
    { EvalDecision: "implicitDeny", MissingContextValues: ["aws:SourceIp"] },
  ]);
  const custom = {
    PolicyInputList: [policyText(allow("s*:*", "*", fromOffice))],
    PermissionsBoundaryPolicyInputList: [policyText(allow("sns:*"))],
    ActionNames: ["sns:Publish", "sqs:SendMessage"],
    ContextEntries: [
      { ContextKeyName: "aws:SourceIp", ContextKeyValues: ["203.0.113.5"], ContextKeyType: "ip" as const },
    ],
  };
  expect((await iam.simulateCustomPolicy(custom)).EvaluationResults).toMatchObject([
    { EvalDecision: "allowed", EvalResourceName: "*" },
    { EvalDecision: "implicitDeny", PermissionsBoundaryDecisionDetail: { AllowedByPermissionsBoundary: false } },
  ]);
  expect((await refusal(iam.simulateCustomPolicy({ ...custom, PolicyInputList: ["{"] }))).code).toBe("InvalidInput");
  expect((await refusal(iam.simulatePrincipalPolicy({ ...custom, PolicySourceArn: `${role.arn}2` }))).code).toBe(
    "NoSuchEntity",
  );
});

test("a request that names two queues or two actions is refused, since the backend might take the other", async () => {
  const { account, role, arn, QueueUrl } = await scene();
  await role.may(allow("sqs:GetQueueAttributes", arn));
  const { accessKeyId, sessionToken } = (await role.assume()).config.credentials;
  const headers = {
    authorization: `AWS4-HMAC-SHA256 Credential=${accessKeyId}/20270101/us-east-1/sqs/aws4_request, Signature=0`,
    "x-amz-security-token": sessionToken!,
  };
  const post = async (search: string) => {
    const body = new URLSearchParams({ Action: "GetQueueAttributes", QueueUrl: QueueUrl! });
    return (await fetch(`${account.stackyard.endpoint}/${search}`, { method: "POST", headers, body })).status;
  };
  expect([await post(""), await post("?Action=PurgeQueue"), await post("?QueueUrl=other")]).toEqual([200, 400, 400]);
});
