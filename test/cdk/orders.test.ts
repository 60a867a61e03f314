// The orders example, with the real CDK and AWS CLI, and moto behind the gateway.
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package.js";
import { stackyard } from "../durability/support.js";
import { Account, eventually, outputsOf } from "../support/account.js";
import { runCdk } from "../support/cdk.js";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";
import { expectNoDrift } from "../support/drift.js";
import { denialsOf } from "../support/policies.js";

const APP = join(PACKAGE_ROOT, "examples/cdk-orders");
const LISTINGS = [
  ["apigatewayv2", "get-apis", "Items"],
  ["dynamodb", "list-tables", "TableNames"],
  ["lambda", "list-event-source-mappings", "EventSourceMappings"],
  ["sns", "list-subscriptions", "Subscriptions"],
  ["sns", "list-topics", "Topics"],
  ["sqs", "list-queues", "QueueUrls"],
] as const;

let dev: Awaited<ReturnType<typeof startDev>>;

beforeAll(async () => {
  dev = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
});

afterAll(async () => {
  await dev.stop();
  rmSync(dev.stateDir, { recursive: true, force: true });
});

function counts(account: Account) {
  return Promise.all(
    LISTINGS.map(
      async ([service, command, member]) =>
        JSON.parse((await account.aws(service, command)) || "{}")[member]?.length ?? 0,
    ),
  );
}

test("an order that is posted ends up in the table, which no other account sees", { timeout: 400_000 }, async () => {
  const [account, other] = [new Account({ stackyard: dev }), new Account({ stackyard: dev })];
  await runCdk(account, APP, ["bootstrap"]);
  await runCdk(account, APP, ["deploy", "--require-approval=never"]);
  await expectNoDrift(account);
  const { ApiUrl, TableName } = outputsOf(await account.describe("Orders"));

  const orders: object[] = [];
  const order = async (item: string) => {
    const response = await fetch(`${ApiUrl}/orders`, { method: "POST", body: JSON.stringify({ item }) });
    expect(response.status).toBe(202);
    orders.push({ id: { S: (await response.json()).id }, item: { S: item } });
    await eventually(async () => {
      const { Items } = JSON.parse(await account.aws("dynamodb", "scan", "--table-name", TableName!));
      expect(new Set(Items)).toEqual(new Set(orders));
    });
  };
  await order("kettle");
  expect(await counts(account)).toEqual([1, 1, 1, 1, 1, 2]);

  expect(await counts(other)).toEqual([0, 0, 0, 0, 0, 0]);
  await expect(other.aws("dynamodb", "scan", "--table-name", TableName!)).rejects.toThrow("ResourceNotFoundException");

  // The app works on, and the CDK still knows it, after its account has been saved, deleted and loaded.
  const file = join(dev.stateDir, "orders.tar.gz");
  expect(await stackyard(dev, "account", "save", account.id, file)).toMatchObject({ code: 0 });
  await account.kubectl("delete", "namespace", account.namespace);
  expect(await stackyard(dev, "account", "load", file)).toMatchObject({ code: 0 });
  await order("teapot");
  expect(await runCdk(account, APP, ["deploy", "--require-approval=never"])).toContain("no changes");

  await runCdk(account, APP, ["destroy", "--force"]);
  expect(await counts(account)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(await denialsOf(account)).toEqual([]);
});

const SOURCE = readFileSync(join(APP, "app.js"), "utf8");
const MISSING = { grantPublish: "sns:Publish", grantWriteData: "dynamodb:PutItem" };

test("without any one of its grants it breaks, and the denial names the action", { timeout: 400_000 }, async () => {
  expect(SOURCE.match(/(?<=\.)grant\w*/g)).toEqual(Object.keys(MISSING));
  const [account, app] = [new Account({ stackyard: dev }), join(dev.stateDir, "ungranted")];
  cpSync(APP, app, { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(app, "node_modules"));
  await runCdk(account, app, ["bootstrap"]);
  const denied: string[] = [];
  for (const [grant, action] of Object.entries(MISSING)) {
    writeFileSync(join(app, "app.js"), SOURCE.replace(new RegExp(`.*\\.${grant}\\(.*`), ""));
    await runCdk(account, app, ["deploy", "--require-approval=never"]);
    const { ApiUrl, TableName } = outputsOf(await account.describe("Orders"));
    await fetch(`${ApiUrl}/orders`, { method: "POST", body: '{"item":"kettle"}' });
    denied.unshift(action);
    await eventually(async () => expect((await denialsOf(account)).map((denial) => denial.action)).toEqual(denied));
    expect(JSON.parse(await account.aws("dynamodb", "scan", "--table-name", TableName!)).Count).toBe(0);
  }
});
