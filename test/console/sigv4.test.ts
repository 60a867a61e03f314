import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Account } from "../support/account.js";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";
import { Tenant } from "../tenancy/tenant.js";
import { expectText, photograph, useBrowser } from "./browser.js";

const openPage = useBrowser();

test("in sigv4 mode it shows the signed-in account, and nothing of any other", async () => {
  const stackyard = await startDev({ stateDir: makeTemporaryDir(), env: { STACKYARD_AUTH: "sigv4" } });
  onTestFinished(() => stackyard.stop().then(() => rmSync(stackyard.stateDir, { recursive: true })));
  const { endpoint } = stackyard;
  const tenantWith = async (name: string) => {
    const keys = await new Account({ stackyard }).run("stackyard", ["account", "create", name, "--output=json"]);
    const tenant = new Tenant(stackyard, JSON.parse(keys));
    const { StackId } = await tenant.create(`${name}-stack`, { Resources: { It: { Type: "AWS::SNS::Topic" } } });
    return Object.assign(tenant, { stackId: StackId! });
  };
  const [mine, theirs] = [await tenantWith("mine"), await tenantWith("theirs")];

  const page = await openPage(endpoint, { account: theirs.id });
  const signIn = async (secret: string) => {
    await page.getByLabel("Access key ID").fill(mine.keys.accessKeyId);
    await page.getByLabel("Secret access key").fill(secret);
    await page.keyboard.press("Enter");
  };
  await signIn("wrong");
  await expectText(page, "[role=alert]", /signature/);
  await photograph(page, "sign-in");
  await signIn(mine.keys.secretAccessKey);
  await expectText(page, "body > nav", "mine-stack");
  await page.reload();
  await expectText(page, "body > nav", "mine-stack");
  expect(await page.getByLabel("Account").locator("option").allInnerTexts()).toEqual([`${mine.id} mine`]);
  expect(page.received.join()).not.toMatch(new RegExp(`theirs|${theirs.id}`));

  await page.goto(`${endpoint}/_stackyard/#${new URLSearchParams({ account: theirs.id, stack: theirs.stackId })}`);
  await expectText(page, "[role=alert]", "does not exist");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.reload();
  await expectText(page, "h1", "Sign in");

  const authorization = `AWS4-HMAC-SHA256 Credential=${theirs.id}/20260101/us-east-1/stackyard/aws4_request`;
  for (const headers of [{}, { authorization }] as Record<string, string>[]) {
    const response = await fetch(`${endpoint}/_stackyard/api/overview`, { headers });
    expect([400, 403]).toContain(response.status);
  }
});
