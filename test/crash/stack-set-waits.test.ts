// kill -9 while a stack set waits for an account's gate, and another set waits for that one.
import { expect, test } from "vitest";
import { APP, makeSet, NETWORK, placed, target } from "../stack-sets/dependency-support.js";
import { makeGate, OPEN, verdicts } from "../stack-sets/gate-support.js";
import { organize } from "../stack-sets/support.js";
import { eventually } from "../support/account.js";
import { useCrashSite } from "./site.js";

const site = useCrashSite();

test("a gate that had not answered is asked again, and the sets keep their order", async () => {
  site.start();
  const admin = site.account();
  const { unit, member, move } = await organize(admin);
  const [teams, joiner] = [await unit(), await member()];
  await makeSet(admin, "app", APP, await makeSet(admin, "network", NETWORK));
  await target(admin, ["network", "app"], [teams]);
  const gate = await makeGate(joiner);
  await move(joiner, teams);
  await eventually(() => expect(gate.calls()).toBe(1));
  await site.kill();
  site.start();
  await eventually(() => expect(gate.calls()).toBe(2));
  expect(await placed(admin, joiner)).toEqual([`RUNNING ${teams}`, undefined]);
  gate.answer(OPEN);
  const deployed = async () => expect(await placed(admin, joiner)).toEqual(Array(2).fill(`SUCCEEDED ${teams}`));
  await eventually(deployed, 60_000, 300);
  for (const StackSetName of ["network", "app"]) {
    const [latest] = (await admin.cfn.listStackSetOperations({ StackSetName })).Summaries!;
    expect(await verdicts(admin, latest!, { StackSetName })).toEqual(["SUCCEEDED/SUCCEEDED"]);
  }
});
