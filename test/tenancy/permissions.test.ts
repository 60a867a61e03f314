// Inside an account, in sigv4 mode.
import { IAM } from "@aws-sdk/client-iam";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { STS } from "@aws-sdk/client-sts";
import { expect, test } from "vitest";
import { read } from "../../console/client.js";
import { ensureRoleKey } from "../../crds/credentials/access-keys.js";
import { refusal } from "../support/account.js";
import {
  allow,
  clientsWith,
  denialsOf,
  deny,
  makeRole,
  policyText,
  servicePrincipal,
  setIamMode,
} from "../support/policies.js";
import { newTenant } from "./support.js";

test("a role that trusts another tenant gives it that role's permissions, and no more", async () => {
  const [owner, guest] = await Promise.all([newTenant(), newTenant()]);
  for (const Name of ["shared", "private"]) await owner.ssm.putParameter({ Name, Value: Name, Type: "String" });
  const role = await makeRole(owner, "guest", { AWS: guest.id });
  await role.may(allow("ssm:GetParameter", "arn:aws:ssm:*:*:parameter/shared"));
  // The guest's own setting has no say in the owner's account.
  await setIamMode(guest, "off");
  const inside = await guest.assume(role.arn);
  expect(await inside.value("shared")).toBe("shared");
  const views = {
    endpoint: owner.stackyard.endpoint,
    region: owner.region,
    credentials: inside.clientConfig.credentials,
  };
  for (const call of [
    () => inside.value("private"),
    () => inside.s3.listBuckets({}),
    () => inside.cfn.listStacks({}),
    () => inside.client(SQS).createQueue({ QueueName: "q" }),
    () =>
      inside
        .client(IAM)
        .putRolePolicy({ RoleName: "guest", PolicyName: "all", PolicyDocument: policyText(allow("*")) }),
    () => read(views, "overview"),
    () => read(views, "denials"),
  ])
    await expect(call()).rejects.toThrow("is not authorized to perform");

  await owner.client(IAM).deleteRolePolicy({ RoleName: "guest", PolicyName: "own" });
  await owner.client(IAM).deleteRole({ RoleName: "guest" });
  await expect(inside.value("shared")).rejects.toThrow("no identity-based policy");
});

test("a refused tenant learns nothing of the role's trust policy", async () => {
  const [owner, guest] = await Promise.all([newTenant(), newTenant()]);
  const AssumeRolePolicyDocument = policyText({
    ...deny("sts:AssumeRole"),
    Resource: undefined,
    Sid: "Confidential",
    Principal: { AWS: guest.id },
  });
  const { arn } = await makeRole(owner, "shut", {}, { AssumeRolePolicyDocument });
  await setIamMode(owner, "off");
  for (const RoleArn of [arn, `${arn}2`])
    await expect(guest.assume(RoleArn)).rejects.toThrow(new RegExp(`${RoleArn}$`));
  const denials = await denialsOf(guest);
  expect(denials).toHaveLength(2);
  expect(JSON.stringify(denials)).not.toContain("Confidential");
});

test("a user's key and a task's are verified, and have only their own permissions", async () => {
  const tenant = await newTenant();
  const iam = tenant.client(IAM);
  await iam.createUser({ UserName: "ci" });
  await iam.putUserPolicy({ UserName: "ci", PolicyName: "own", PolicyDocument: policyText(allow("sqs:ListQueues")) });
  await (await makeRole(tenant, "task", servicePrincipal("ecs-tasks"))).may(allow("sqs:ListQueues"));
  const ofTask = await ensureRoleKey(tenant.kube, tenant.namespace, { accountId: tenant.id, roleName: "task" });
  const ofUser = (await iam.createAccessKey({ UserName: "ci" })).AccessKey!;
  for (const [key, name] of [
    [ofUser, "user/ci"],
    [{ AccessKeyId: ofTask.accessKeyId, SecretAccessKey: ofTask.secretAccessKey }, "assumed-role/task/task"],
  ] as const) {
    const as = clientsWith(tenant, key);
    expect((await as(STS).getCallerIdentity({})).Arn).toContain(`::${tenant.id}:${name}`);
    await as(SQS).listQueues({});
    await expect(as(SSM).describeParameters({})).rejects.toThrow("ssm:DescribeParameters");
    const forged = clientsWith(tenant, { ...key, SecretAccessKey: "guess" });
    expect((await refusal(forged(STS).getCallerIdentity({}))).code).toBe("SignatureDoesNotMatch");
  }
  await iam.deleteAccessKey({ UserName: "ci", AccessKeyId: ofUser.AccessKeyId });
  expect((await refusal(clientsWith(tenant, ofUser)(STS).getCallerIdentity({}))).code).toBe("InvalidClientTokenId");
});
