import { test } from "vitest";
import { checkFailedAccount } from "../stack-sets/failed-account.js";
import { newTenant } from "./support.js";

test("an account whose role cannot be made fails, and leaves nothing behind", async () => {
  await checkFailedAccount(await newTenant());
});
