import { rmSync } from "node:fs";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { type Hold, holdOn, withHold } from "../../crds/holds.js";
import { CHANGE_SETS, EVENT_CHUNKS, HOOK_RESULTS, LEDGERS, TEMPLATES, TYPE_VERSIONS } from "../../crds/kinds.js";
import { accountSettingsSchema } from "../../crds/settings.js";
import { NAMESPACES, SECRETS } from "../../kube/objects.js";
import { collect } from "../../operator/collector.js";
import { createOperatorContext } from "../../operator/context.js";
import { COUNTER, counter, counters, install, lambdaHook, registerCounter } from "../extensions/support.js";
import { Account, eventually, outputsOf, parameters, refusal } from "../support/account.js";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";

const HOUR_MS = 3_600_000;

const template = (topics: number) => ({
  Parameters: { Word: { Type: "String", NoEcho: true } },
  Resources: Object.fromEntries(
    Array.from({ length: topics }, (_, n) => [
      `T${n}`,
      { Type: "AWS::SNS::Topic", Properties: { DisplayName: n ? "x" : { Ref: "Word" } } },
    ]),
  ),
  Outputs: { Word: { Value: { Ref: "Word" } } },
});
const word = (Word: string) => ({ Parameters: parameters({ Word }) });

/** A cluster of its own, because a collection dated in the future would take other tests' newest objects. */
async function start() {
  const stackyard = await startDev({ stateDir: makeTemporaryDir() });
  onTestFinished(async () => {
    await stackyard.stop();
    rmSync(stackyard.stateDir, { recursive: true });
  });
  const account = new Account({ stackyard });
  const { kube } = account;
  const settings = accountSettingsSchema.parse({});
  const context = createOperatorContext({
    client: kube,
    endpoint: stackyard.endpoint,
    settings,
    log: pino({ level: "silent" }),
  });
  await context.directory.start();
  onTestFinished(() => context.directory.stop());
  return { account, context };
}

test("collection takes what is unused or expired, and nothing else", { timeout: 120_000 }, async () => {
  const { account, context } = await start();
  const { kube, namespace } = account;
  const counts = async () => ({
    templates: (await kube.list(TEMPLATES, { namespace })).length,
    ledgers: (await kube.list(LEDGERS, { namespace })).length,
    chunks: (await kube.list(EVENT_CHUNKS, { namespace })).length,
    secrets: (await kube.list(SECRETS, { namespace, labelSelector: "!stackyard.dev/credentials" })).length,
  });

  await account.create("s", template(1), word("first"));
  const change = { StackName: "s", ChangeSetName: "more" };
  await account.cfn.createChangeSet({ ...change, TemplateBody: JSON.stringify(template(40)), ...word("second") });
  await account.cfn.executeChangeSet(change);
  await account.settled("s");
  await account.kubectl("create", "secret", "generic", "mine");
  await account.aws("s3", "mb", "s3://kept");
  const before = await counts();
  expect(before).toMatchObject({ templates: 2, chunks: 1 });
  await collect(context);
  expect(await counts()).toEqual(before);

  // While an account is loaded, what refers to an object may be missing for a moment.
  const setHold = async (hold: Hold | undefined) => {
    await kube.update(NAMESPACES, withHold((await kube.get(NAMESPACES, "", namespace))!, hold));
    await eventually(async () => expect(holdOn(context.namespaces.get(`/${namespace}`))).toEqual(hold));
  };
  await setHold({ phase: "taken", tokenDigest: "any", until: Date.now() + HOUR_MS });
  await collect(context, Date.now() + HOUR_MS);
  expect(await counts()).toEqual(before);
  await setHold(undefined);

  await collect(context, Date.now() + HOUR_MS);
  expect((await counts()).templates).toBe(1);
  expect((await counts()).secrets).toBeLessThan(before.secrets);
  const again = {
    StackName: "s",
    UsePreviousTemplate: true,
    Parameters: [{ ParameterKey: "Word", UsePreviousValue: true }],
  };
  expect((await refusal(account.cfn.updateStack(again))).message).toBe("No updates are to be performed.");

  const { StackId } = await account.delete("s");
  await collect(context, Date.now() + HOUR_MS);
  expect(outputsOf(await account.describe(StackId!))).toEqual({ Word: "second" });
  expect(await kube.list(CHANGE_SETS, { namespace })).toHaveLength(1);
  await collect(context, Date.now() + 25 * HOUR_MS);
  // Kubernetes deletes the executed change set with the ledger, and the next pass takes what that referred to.
  await eventually(async () => expect(await kube.list(CHANGE_SETS, { namespace })).toEqual([]));
  await collect(context, Date.now() + 25 * HOUR_MS);
  expect(await counts()).toEqual({ templates: 0, ledgers: 0, chunks: 0, secrets: 2 });
  expect(await account.aws("s3", "ls", "s3://kept")).toBe("");
});

test(
  "a deregistered version stays while a resource needs it, and hook results expire",
  { timeout: 120_000 },
  async () => {
    const { account, context } = await start();
    const { kube, namespace, cfn } = account;
    const later = (hours: number) => collect(context, Date.now() + hours * HOUR_MS);
    const counts = () => Promise.all([kube.list(TYPE_VERSIONS, { namespace }), kube.list(HOOK_RESULTS, { namespace })]);
    const { TypeArn } = await registerCounter(account);
    await cfn.setTypeConfiguration({ TypeArn, Configuration: '{"Prefix": "kept-"}' });
    await install(account, lambdaHook("return { hookStatus: 'SUCCESS' };"));
    await later(48);
    await account.create("app", { Resources: { Counter: counter({}) } });
    expect(await counters(account)).toEqual({ "kept-visits": "1" });
    await cfn.deregisterType({ Arn: TypeArn });
    await account.delete("hooks");
    await later(1);
    expect((await counts())[1]).toHaveLength(1);
    await later(48);
    expect(await counts()).toMatchObject([[{ spec: { typeName: COUNTER } }], []]);
    await account.delete("app");
    expect(await counters(account)).toEqual({});
    await later(48);
    expect(await counts()).toEqual([[], []]);
  },
);
