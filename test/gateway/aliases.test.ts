import { expect, test } from "vitest";
import { parameter } from "../adoption/support.js";
import { Account, bodyOf, refusal } from "../support/account.js";

const app = (value = "one") => ({ Resources: { Value: parameter(value) } });

test("an alias stands for its stack until it is removed, or the stack is deleted", async () => {
  const account = new Account();
  const { cfn } = account;
  const [{ StackId }] = await Promise.all([account.create("orders-v1", app()), account.create("other", app())]);
  await cfn.setAlias({ StackName: "orders-v1", AliasName: "orders" });
  expect(await account.describe("orders")).toMatchObject({ StackId, StackName: "orders-v1", AliasName: "orders" });
  expect(await account.update("orders", app("two"))).toMatchObject({ StackId, StackStatus: "UPDATE_COMPLETE" });
  expect(Object.keys(await account.resources("orders"))).toEqual(["Value"]);

  const codeOf = async (StackName: string, AliasName: string) =>
    (await refusal(cfn.setAlias({ StackName, AliasName }))).code;
  expect(await codeOf("other", "orders")).toBe("AlreadyExistsException");
  expect(await codeOf("other", "orders-v1")).toBe("AlreadyExistsException");
  expect(await codeOf("orders-v1", "second")).toBe("LimitExceededException");
  expect(await codeOf("other", "1st")).toBe("ValidationError");
  expect((await refusal(account.create("orders", app()))).code).toBe("AlreadyExistsException");
  expect((await refusal(new Account({ id: account.id, region: "eu-west-1" }).describe("orders"))).code).toBe(
    "ValidationError",
  );

  await cfn.removeAlias({ AliasName: "orders" });
  expect((await refusal(cfn.removeAlias({ AliasName: "orders" }))).message).toBe("Alias [orders] does not exist");
  await cfn.setAlias({ StackName: "other", AliasName: "orders" });
  await account.apply("Stack", "orders", { template: bodyOf(app()) });
  await account.kubectl("wait", "stack/orders", "--for=condition=Stalled");
  expect(await account.delete("orders")).toMatchObject({ StackName: "other", StackStatus: "DELETE_COMPLETE" });
  await account.kubectl("wait", "stack/orders", "--for=condition=Ready");
});

test("of stacks that race for an alias, exactly one gets it", async () => {
  const account = new Account();
  const names = ["a", "b", "c", "d"];
  await Promise.all(names.map((name) => account.create(name, app())));
  const results = await Promise.allSettled(
    names.map((StackName) => account.cfn.setAlias({ StackName, AliasName: "live" })),
  );
  const winners = names.filter((_, index) => results[index]!.status === "fulfilled");
  const { Stacks } = await account.cfn.describeStacks({});
  expect(winners).toHaveLength(1);
  expect(Stacks!.filter(({ AliasName }) => AliasName).map(({ StackName }) => StackName)).toEqual(winners);
});
