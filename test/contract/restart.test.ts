// Every backend type comes back when the moto of `stackyard dev` has forgotten it.
import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EVENTS } from "../../crds/kube/objects.js";
import { Account, eventually } from "../support/account.js";
import { type Launched, makeTemporaryDir, type Stackyard, startDev } from "../support/control-plane.js";
import { killMoto } from "../support/moto.js";
import { CASES, expectStatus, OPTIONS, sceneOf, STACK, subjectOf, templateOf } from "./case.js";

const cases = CASES.map((one) => [one.title, one] as const);
const deployed = new Map<string, { account: Account; epoch?: string }>();
let stackyard: Stackyard & Launched;

beforeAll(async () => {
  stackyard = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
});

afterAll(async () => {
  await stackyard.stop();
  rmSync(stackyard.stateDir, { recursive: true, force: true });
});

describe("before", () => {
  test.concurrent.for(cases)("%s is deployed", { timeout: 120_000 }, async ([title, subject]) => {
    const account = new Account({ stackyard });
    const stack = await account.create(STACK, templateOf(subject, subject.states[1]), OPTIONS);
    await expectStatus(account, stack, "CREATE_COMPLETE");
    deployed.set(title, { account, epoch: (await subjectOf(account)).status!.epoch });
  });
});

describe("after", () => {
  beforeAll(() => killMoto(stackyard.pid));

  test.concurrent.for(cases)("%s is back", { timeout: 400_000 }, async ([title, subject]) => {
    const { account, epoch } = deployed.get(title)!;
    const { reason = "", restoredAs } = await eventually(
      async () => {
        const status = (await subjectOf(account)).status!;
        expect(status.epoch).not.toBe(epoch);
        return status;
      },
      360_000,
      1000,
    );
    if (subject.notRestored) expect(reason).toMatch(subject.notRestored);
    else expect(reason).not.toMatch(/restored|re-created/);

    const scene = await sceneOf(account, subject);
    expect(await subject.observe({ ...scene, id: restoredAs ?? scene.id })).toMatchObject(subject.states[1][1]);
    await eventually(async () => {
      const items = await account.kube.list(EVENTS, { namespace: account.namespace });
      expect(items.map(({ message }) => message)).toContainEqual(expect.stringContaining("their contents are gone"));
    });
  });
});
