// Every backend type, through its whole life, in the moto of `stackyard dev`.
import { rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { identifierOf } from "../../operator/resources/locating.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import { BUILT_IN_TYPES } from "../../provisioners/built-in/types.js";
import { UNLISTED_TYPES } from "../../provisioners/live/unlisted.js";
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
import { expectFound } from "./found.js";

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

/** `state`'s properties are its subject's, and `DeletionPolicy` says what its removal from the template does. */
function withPolicy(subject: Case, state: State, DeletionPolicy: string) {
  const template = templateOf(subject, state);
  const { Resources } = template;
  return { ...template, Resources: { ...Resources, Subject: { ...Resources.Subject, DeletionPolicy } } };
}

/** Has the stack and Stackyard forget the subject, which must have the policy `Retain`. */
async function forget(account: Account, subject: Case, whileRetained?: () => Promise<void>) {
  const { metadata } = await subjectOf(account);
  await account.update(STACK, templateOf(subject), OPTIONS);
  await whileRetained?.();
  await account.kube.delete(CLOUD_RESOURCES, { metadata });
  await eventually(async () => expect(await subjectOf(account)).toBeUndefined());
}

async function importAs(account: Account, subject: Case, identifier: string, state: State, policy: string) {
  const { Resources } = withPolicy(subject, state, policy);
  const identifiers = { Subject: parseIdentifier(typeModel(subject.type), identifier)! };
  const changeSet = await proposeImport(account, { Resources }, identifiers, OPTIONS);
  expect(changeSet.StatusReason).toBeUndefined();
  await expectStatus(account, await execute(account, changeSet), "IMPORT_COMPLETE");
  await expectInSync(account, subject);
}

/** Imports the subject from its service alone: first as Cloud Control reads it, and then as its template has it. */
async function reimport(account: Account, subject: Case, state: State) {
  const resource = await subjectOf(account);
  const identifier = identifierOf(typeModel(subject.type), resource);
  let known: string[] = [];
  await forget(account, subject, async () => void (known = await cloudControl(account).list(subject.type)));
  expect(known).toContain(identifier);

  if (!(subject.type in UNLISTED_TYPES)) {
    const found = await expectFound(account, subject, resource, known);
    await importAs(account, subject, found.identifier, [found.properties, state[1]], "Retain");
    await forget(account, subject);
  }

  await importAs(account, subject, identifier, state, "Delete");
  expect((await subjectOf(account)).status!.physicalId).toBe(resource.status!.physicalId);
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

test.concurrent("every type can be listed in a new account, which has only its default network", async () => {
  const account = new Account({ stackyard });
  await account.create(STACK, { Resources: { Filler: { Type: "AWS::CDK::Metadata" } } });
  const types = [...BACKEND_TYPES.keys(), ...BUILT_IN_TYPES.keys()].filter((type) => !(type in UNLISTED_TYPES));
  const present = [];
  for (const type of types) if ((await cloudControl(account).list(type)).length > 0) present.push(type);
  expect(present.sort()).toEqual(
    ["NetworkAcl", "RouteTable", "SecurityGroup", "SecurityGroupEgress", "Subnet", "VPC"].map(
      (name) => `AWS::EC2::${name}`,
    ),
  );
});

test.concurrent.for(CASES.map((one) => [one.title, one] as const))("%s", { timeout: 180_000 }, async ([, subject]) => {
  const account = new Account({ stackyard });
  const [first, second] = subject.states;
  const update = async (template: object, status = "UPDATE_COMPLETE") =>
    expectStatus(account, await account.update(STACK, template, OPTIONS), status);

  await expectStatus(account, await account.create(STACK, templateOf(subject, first), OPTIONS), "CREATE_COMPLETE");
  const created = await expectState(account, subject, first);
  await repeatCreate(account);
  await expectState(account, subject, first);

  // The change is made, and then undone.
  await account.fault({ logicalId: "Spoiler", message: "Spoiled" });
  const Spoiler = { Type: "AWS::CDK::Metadata", DependsOn: "Subject" };
  await update(templateOf(subject, second, { Spoiler }), "UPDATE_ROLLBACK_COMPLETE");
  const restored = await expectState(account, subject, first);
  // What was deleted to make way for its replacement is made anew, and may or may not get its old id.
  const isRemade = subject.replaces && PUBLIC_CATALOG.types(subject.type).deletesBeforeReplacing;
  if (!isRemade) expect(restored.id !== created.id, "whether it is another").toBe(subject.changesRef ?? false);

  const isImportable = PUBLIC_CATALOG.types(subject.type).identifier !== undefined;
  if (isImportable) await update(withPolicy(subject, second, "Retain"));
  else if (!subject.isFixed) await update(templateOf(subject, second));
  const updated = await expectState(account, subject, second);
  expect(updated.id !== created.id, "whether it was replaced").toBe(subject.replaces ?? subject.changesRef ?? false);
  if (updated.id !== created.id) await expectGone(subject, isRemade ? restored : created);

  if (isImportable) await reimport(account, subject, second);

  // By itself first, since it could otherwise go unnoticed with its parent.
  await update(templateOf(subject));
  if (subject.staysForGood) expect(await subject.observe(updated)).toMatchObject(second[1]);
  else if (!subject.staysUntilParentGoes) await expectGone(subject, updated);
  await expectStatus(account, await account.delete(STACK), "DELETE_COMPLETE");
  if (subject.staysUntilParentGoes) await expectGone(subject, updated);
});
