// Every backend type, through its whole life, in the moto of `stackyard dev`.
import { rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { identifierOf } from "../../operator/resources/locating.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { parseIdentifier } from "../../provisioners/registry/identifiers.js";
import { typeModel } from "../../provisioners/registry/type-model.js";
import { proposeImport } from "../adoption/support.js";
import { execute } from "../lifecycle/support.js";
import { Account, eventually } from "../support/account.js";
import { type Launched, makeTemporaryDir, type Stackyard, startDev } from "../support/control-plane.js";
import { cloudControl, driftOf } from "../support/drift.js";
import { motoLog } from "../support/moto.js";
import {
  type Case,
  CASES,
  expectGone,
  expectStatus,
  OPTIONS,
  sceneOf,
  STACK,
  type State,
  subjectOf,
  templateOf,
} from "./case.js";

let stackyard: Stackyard & Launched;

beforeAll(async () => {
  stackyard = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
});

afterAll(async () => {
  await stackyard.stop();
  if (process.env.MOTO_LOG) console.error(motoLog(stackyard));
  rmSync(stackyard.stateDir, { recursive: true, force: true });
});

async function expectInSync(account: Account, { uncompared, uncomparedInNeeds }: Case) {
  const unknown = Object.entries({ ...uncomparedInNeeds, ...(uncompared && { Subject: uncompared }) }).map(
    ([name, property]) => `${name} UNKNOWN Stackyard: these could not be compared: ${property}.`,
  );
  expect(await driftOf(account, STACK)).toEqual(unknown);
}

async function expectState(account: Account, subject: Case, [, seen]: State) {
  const scene = await sceneOf(account, subject);
  expect(scene.id).toMatch(subject.ref);
  for (const [name, shape] of Object.entries(subject.attributes ?? {})) expect(scene.values[name], name).toMatch(shape);
  expect(await subject.observe(scene)).toMatchObject(seen);
  const { tier, reason } = (await subjectOf(account)).status!;
  expect({ tier, reason }).toEqual({ tier: "backend", reason: subject.note && expect.stringMatching(subject.note) });
  await expectInSync(account, subject);
  return scene;
}

/** Has the stack and Stackyard forget the subject, and then imports it from its service alone. */
async function reimport(account: Account, subject: Case, state: State) {
  const { metadata, status } = await subjectOf(account);
  const { Resources } = templateOf(subject, state);
  const withPolicy = (DeletionPolicy: string) => ({
    Resources: { ...Resources, Subject: { ...Resources.Subject, DeletionPolicy } },
  });
  await account.update(STACK, withPolicy("Retain"), OPTIONS);
  await account.update(STACK, templateOf(subject), OPTIONS);
  const identifier = identifierOf(
    typeModel(subject.type),
    (await account.kube.get(CLOUD_RESOURCES, account.namespace, metadata.name))!,
  );
  expect(await cloudControl(account).list(subject.type)).toContain(identifier);
  await account.kube.delete(CLOUD_RESOURCES, { metadata });
  await eventually(async () => expect(await subjectOf(account)).toBeUndefined());
  const changeSet = await proposeImport(
    account,
    withPolicy("Delete"),
    { Subject: parseIdentifier(typeModel(subject.type), identifier)! },
    OPTIONS,
  );
  expect(changeSet.StatusReason).toBeUndefined();
  await expectStatus(account, await execute(account, changeSet), "IMPORT_COMPLETE");
  expect((await subjectOf(account)).status!.physicalId).toBe(status!.physicalId);
  await expectInSync(account, subject);
}

/** Leaves the status as a crash does when the service has been called and nothing has been written since. */
async function repeatCreate(account: Account) {
  const resource = await subjectOf(account);
  const status = { phase: "Working" as const, preexisting: resource.status!.preexisting };
  await account.kube.updateStatus(CLOUD_RESOURCES, { ...resource, status });
  await eventually(async () => expect((await subjectOf(account)).status!.phase).not.toBe("Working"));
  expect((await subjectOf(account)).status).toMatchObject({
    phase: "Complete",
    physicalId: resource.status!.physicalId,
  });
}

test("every backend type has a case", () => {
  expect([...new Set(CASES.map(({ type }) => type))].sort()).toEqual([...BACKEND_TYPES.keys()].sort());
});

test.concurrent.for(CASES.map((one) => [one.title, one] as const))("%s", { timeout: 180_000 }, async ([, subject]) => {
  const account = new Account({ stackyard });
  const [first, second] = subject.states;
  const update = async (template: object, status = "UPDATE_COMPLETE") =>
    expectStatus(account, await account.update(STACK, template, OPTIONS), status);

  await expectStatus(account, await account.create(STACK, templateOf(subject, first), OPTIONS), "CREATE_COMPLETE");
  const created = await expectState(account, subject, first);
  if (!subject.isUnlisted) await repeatCreate(account);
  await expectState(account, subject, first);

  // The change is made, and then undone.
  await account.fault({ logicalId: "Spoiler", message: "Spoiled" });
  const Spoiler = { Type: "AWS::CDK::Metadata", DependsOn: "Subject" };
  await update(templateOf(subject, second, { Spoiler }), "UPDATE_ROLLBACK_COMPLETE");
  const restored = await expectState(account, subject, first);
  // What was deleted to make way for its replacement is made anew, and may or may not get its old id.
  const isRemade = subject.replaces && PUBLIC_CATALOG.types(subject.type).deletesBeforeReplacing;
  if (!isRemade) expect(restored.id !== created.id, "whether it is another").toBe(subject.changesRef ?? false);

  if (!subject.isFixed) await update(templateOf(subject, second));
  const updated = await expectState(account, subject, second);
  expect(updated.id !== created.id, "whether it was replaced").toBe(subject.replaces ?? subject.changesRef ?? false);
  if (updated.id !== created.id) await expectGone(subject, isRemade ? restored : created);

  if (PUBLIC_CATALOG.types(subject.type).identifier) await reimport(account, subject, second);

  // By itself first, since it could otherwise go unnoticed with its parent.
  await update(templateOf(subject));
  if (subject.staysForGood) expect(await subject.observe(updated)).toMatchObject(second[1]);
  else if (!subject.staysUntilParentGoes) await expectGone(subject, updated);
  await expectStatus(account, await account.delete(STACK), "DELETE_COMPLETE");
  if (subject.staysUntilParentGoes) await expectGone(subject, updated);
});
