// The manual's kubectl and Fault examples, as it has them typed.
import { expect, test } from "vitest";
import { greetingIn } from "./stack-sets/support.js";
import { Account } from "./support/account.js";
import { expectNoDrift } from "./support/drift.js";

test.concurrent("the Stack and ChangeSet examples", async () => {
  const account = await new Account().open();
  await account.kubectl("apply", "-f", "examples/stack.yaml");
  await account.kubectl("wait", "--for=condition=Ready", "stack/greeting");
  const name = await account.kubectl("get", "configmap", "greeting-outputs", "-o", "jsonpath={.data.ParameterName}");
  const value = () =>
    account.aws("ssm", "get-parameter", "--name", name, "--query", "Parameter.Value", "--output", "text");
  expect(await value()).toBe("hello\n");
  await expectNoDrift(account);

  await account.kubectl("apply", "-f", "examples/change-set.yaml");
  await account.kubectl("wait", "--for=condition=Ready", "changeset/louder");
  const changes = JSON.parse(await account.kubectl("get", "changeset", "louder", "-o", "jsonpath={.status.changes}"));
  expect(changes).toMatchObject([{ action: "Modify", logicalId: "Greeting", replacement: "False" }]);
  await account.kubectl("patch", "changeset", "louder", "--type", "merge", "--patch", '{"spec": {"execute": true}}');
  await account.kubectl("wait", "--for=condition=Ready", "changeset/louder");
  expect(await value()).toBe("HELLO\n");

  await account.kubectl("delete", "stack", "greeting");
  await expect(value()).rejects.toThrow("ParameterNotFound");
});

test.concurrent("the Fault example", async () => {
  const account = new Account();
  const deploy = ["cloudformation", "deploy", "--stack-name", "orders", "--template-file", "examples/orders.yaml"];
  await account.aws(...deploy);
  await expectNoDrift(account);
  await account.kubectl("apply", "-f", "examples/fault.yaml");
  await expect(account.aws(...deploy, "--parameter-overrides", "VisibilityTimeout=60")).rejects.toThrow(
    "Failed to create/update",
  );
  expect((await account.describe("orders")).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
});

test.concurrent("the StackSet example", async () => {
  const account = await new Account().open();
  await account.kubectl("apply", "-f", "examples/stack-set.yaml");
  await account.kubectl("wait", "--for=condition=Ready", "stackset/baseline");
  const target = new Account({ id: "222222222222", region: "eu-west-1" });
  expect([await greetingIn(target), await greetingIn(target, target.region)]).toEqual(["hello", "hello"]);
  await expectNoDrift(target);
  await account.kubectl("delete", "stackset", "baseline");
  expect(await greetingIn(target)).toBeUndefined();
});
