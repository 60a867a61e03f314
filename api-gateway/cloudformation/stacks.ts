// Finding the Stack that a call means.
import { aliasOf } from "../../crds/aliases.js";
import { stackUidOf } from "../../crds/identities.js";
import { STACKS } from "../../crds/kinds.js";
import { stackKey, stackObjectNames } from "../../crds/names.js";
import { ANNOTATIONS, LABELS } from "../../crds/schemas/common.js";
import type { StackLedger } from "../../crds/schemas/records.js";
import { RESTORING, type Stack } from "../../crds/schemas/stack.js";
import { readEach } from "../../crds/stores/readable.js";
import { Refusal } from "../../engine/errors.js";
import { parseArn, type StackIdentity, stackIdentity } from "../../engine/identity.js";
import { statusOf } from "../../engine/lifecycle/published-status.js";
import { stackNameOf } from "../../engine/lifecycle/spec.js";
import { initialState, type StackState } from "../../engine/lifecycle/state.js";
import { recombine } from "../../engine/secrets.js";
import { type KubeObject, oldestFirst } from "../../kube/objects.js";
import type { AccountContext, LocationContext, StoreContext, WorkContext } from "../context.js";

/** AWS words "no such stack" differently from action to action. */
export const MISSING = {
  withId: (name: string) => `Stack with id ${name} does not exist`,
  bracketed: (name: string) => `Stack [${name}] does not exist`,
  quoted: (name: string) => `Stack '${name}' does not exist`,
  colon: (name: string) => `Stack: ${name} does not exist`,
};

export type Missing = (name: string) => string;

export function identityOf({ location }: LocationContext, stack: Stack): StackIdentity {
  const identity = stackIdentity(location, stackNameOf(stack), stackUidOf(stack));
  return { ...identity, stackId: stack.status?.stackId ?? identity.stackId };
}

export function isDeleted({ status }: Stack): boolean {
  return status?.stackStatus === "DELETE_COMPLETE";
}

/** False for an object that is being restored, or that the operator has rejected because its name is invalid or taken. */
function isStack({ status }: Stack): boolean {
  return !status || status.stackId !== undefined;
}

/** To say that such a stack does not exist would have a client make it again. */
function refuseIfRestoring({ status }: Stack): void {
  const restoring = status?.conditions?.find(({ reason }) => reason === RESTORING);
  if (restoring) throw new Refusal(`Stackyard: ${restoring.message}`);
}

/** The object that holds a name in the caller's region. It may be a deleted stack's, about to go. */
async function objectNamed({ client, account, location }: AccountContext, name: string): Promise<Stack | undefined> {
  const { namespace } = account;
  if (!namespace) return undefined;
  const hasName = (stack: Stack): boolean => stack.spec.region === location.region && stackNameOf(stack) === name;
  const expected = await client.get(STACKS, namespace, stackObjectNames(location.region, name)[0] ?? "");
  if (expected && hasName(expected) && isStack(expected)) return expected;
  // A hand-written Stack can have any object name.
  const labelled = await client.list(STACKS, {
    namespace,
    labelSelector: `${LABELS.stackKey}=${stackKey(location.region, name)}`,
  });
  const namesakes = labelled.filter(hasName).sort(oldestFirst);
  const holder = namesakes.find(isStack);
  if (!holder) namesakes.forEach(refuseIfRestoring);
  return holder;
}

/** There is more than one only while two calls of SetAlias race. */
export async function stacksWithAlias({ client, account, location }: AccountContext, alias: string): Promise<Stack[]> {
  const { namespace } = account;
  const labelSelector = `${LABELS.aliasKey}=${stackKey(location.region, alias)}`;
  return (namespace ? await client.list(STACKS, { namespace, labelSelector }) : []).filter(
    (one) => aliasOf(one) === alias,
  );
}

/** Whether the ledger of a deleted stack or stack set can still be read. */
export function isRetained({ account }: AccountContext, { metadata }: KubeObject): boolean {
  const deletedAt = Date.parse(metadata.annotations?.[ANNOTATIONS.deletedAt] ?? "");
  return Date.now() - deletedAt <= account.settings.deletedStackRetentionSeconds * 1000;
}

async function openLedger({ ledgers }: StoreContext, ledger: StackLedger): Promise<StackState> {
  return recombine(await ledgers.open(ledger)) as StackState;
}

/** Rebuilds a deleted stack's object from its ledger. */
async function fromLedger(context: StoreContext, ledger: StackLedger): Promise<Stack> {
  const { stackName, region } = ledger.spec;
  const metadata = { ...ledger.metadata, uid: ledger.metadata.name };
  const { stackId } = stackIdentity(context.location, stackName, metadata.uid);
  return { metadata, spec: { stackName, region }, status: statusOf(await openLedger(context, ledger), stackId) };
}

/** By its name, its alias or its ARN. A deleted stack is found by its ARN only. */
export async function findStack(context: StoreContext, nameOrArn: string): Promise<Stack | undefined> {
  const { account, location, ledgers } = context;
  if (!nameOrArn.startsWith("arn:")) {
    const stack = await objectNamed(context, nameOrArn);
    return stack && !isDeleted(stack) ? stack : (await stacksWithAlias(context, nameOrArn))[0];
  }
  const arn = parseArn("stack", nameOrArn);
  if (!account.namespace || arn?.accountId !== location.accountId || arn.region !== location.region) return undefined;
  const stack = await objectNamed(context, arn.name);
  if (stack && stackUidOf(stack) === arn.uid) return stack;
  const ledger = await ledgers.get(account.namespace, arn.uid);
  const found = ledger?.spec.stackName === arn.name && ledger.spec.region === arn.region && isRetained(context, ledger);
  return found ? fromLedger(context, ledger) : undefined;
}

export async function requireStack(
  context: StoreContext,
  nameOrArn: string | undefined,
  missing: Missing,
): Promise<Stack> {
  if (!nameOrArn) throw new Refusal("StackName is a required parameter.");
  const stack = await findStack(context, nameOrArn);
  if (!stack) throw new Refusal(missing(nameOrArn));
  return stack;
}

export async function requireLiveStack(
  context: StoreContext,
  nameOrArn: string | undefined,
  missing: Missing,
): Promise<Stack> {
  const stack = await requireStack(context, nameOrArn, missing);
  if (isDeleted(stack)) throw new Refusal(missing(nameOrArn ?? ""));
  return stack;
}

export async function listStacks(context: StoreContext & WorkContext, { withDeleted = false } = {}): Promise<Stack[]> {
  const { client, ledgers, location } = context;
  const { namespace } = context.account;
  if (!namespace) return [];
  const objects = await client.list(STACKS, { namespace });
  const live = objects.filter((stack) => isStack(stack) && stack.spec.region === location.region && !isDeleted(stack));
  if (!withDeleted) return live;
  const liveUids = new Set(live.map(stackUidOf));
  const deleted = (await ledgers.listDeleted(namespace)).filter(
    (ledger) =>
      ledger.spec.region === location.region && isRetained(context, ledger) && !liveUids.has(ledger.metadata.name),
  );
  return [...live, ...(await readEach(deleted, context.log, (ledger) => fromLedger(context, ledger)))];
}

/** The stack's whole state, with its inventory and its hidden values. */
export async function stateOf(context: StoreContext, stack: Stack): Promise<StackState> {
  const { metadata } = stack;
  const ledger = await context.ledgers.get(metadata.namespace, stackUidOf(stack));
  return ledger ? openLedger(context, ledger) : initialState(metadata.creationTimestamp);
}
