// Private types and hooks, in sigv4 mode.
import { expect, test } from "vitest";
import { EXTENSIONS_SERVICE } from "../../crds/extension-calls.js";
import { parameter } from "../adoption/support.js";
import {
  COUNTER,
  counter,
  counterPackage,
  counters,
  install,
  lambdaHook,
  register,
  registerCounter,
  verdicts,
} from "../extensions/support.js";
import { refusal } from "../support/account.js";
import { allow, deny, makeRole } from "../support/policies.js";
import { newTenant } from "./support.js";

test("a tenant's types and hooks work for it alone, and only the operator can run their code", async () => {
  const [owner, other] = await Promise.all([newTenant(), newTenant()]);
  const { RegistrationToken, TypeArn } = await registerCounter(owner);
  const shown =
    "return { hookStatus: 'SUCCESS', message: (await fetch(event.requestData.payload)).status + ' ' + event.requestData.payload };";
  await install(owner, lambdaHook(shown));
  const app = { Resources: { Counter: counter({}) } };
  expect((await owner.create("app", app)).StackStatus).toBe("CREATE_COMPLETE");
  expect(await counters(owner)).toEqual({ visits: "1" });
  const [status, url] = (await verdicts(owner, "app"))[0]!.split(" ").slice(-2);
  expect([status, (await fetch(url!)).status]).toEqual(["200", 403]);

  expect((await refusal(other.create("app", app))).message).toContain("Unrecognized resource types");
  expect((await refusal(other.cfn.describeType({ Arn: TypeArn }))).code).toBe("TypeNotFoundException");
  expect((await refusal(other.cfn.describeTypeRegistration({ RegistrationToken }))).code).toBe("CFNRegistryException");
  expect((await other.cfn.listHookResults({})).HookResults).toEqual([]);
  const ExecutionRoleArn = `arn:aws:iam::${owner.id}:role/any`;
  expect((await refusal(register(other, COUNTER, counterPackage(), { ExecutionRoleArn }))).code).toMatch(
    /^AccessDenied/,
  );

  const { accessKeyId, secretAccessKey } = owner.clientConfig.credentials;
  const call = JSON.stringify({ call: "InvokeHandler", version: RegistrationToken, event: {} });
  const signing = [
    "--aws-sigv4",
    `aws:amz:us-east-1:${EXTENSIONS_SERVICE}`,
    "--user",
    `${accessKeyId}:${secretAccessKey}`,
  ];
  expect(
    await owner.run("curl", ["--silent", "--noproxy", "*", ...signing, "--data", call, owner.stackyard.endpoint]),
  ).toContain("Only Stackyard's operator runs extensions.");
});

test("an alias does not get round a policy on its stack's name", async () => {
  const owner = await newTenant();
  await owner.create("production", { Resources: { Value: parameter("x") } });
  await owner.cfn.setAlias({ StackName: "production", AliasName: "scratch" });
  const role = await makeRole(owner);
  await role.may(
    allow("cloudformation:*"),
    deny("cloudformation:DeleteStack", "arn:aws:cloudformation:*:*:stack/production/*"),
  );
  const inside = await owner.assume(role.arn);
  expect((await inside.describe("scratch")).StackName).toBe("production");
  await expect(inside.cfn.deleteStack({ StackName: "scratch" })).rejects.toThrow("explicit deny");
});
