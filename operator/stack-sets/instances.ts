// Advances one stack instance in its set's running operation. It is called again whenever the instance's Stack changes.
import { own } from "../../common/records.js";
import { stackSetKeyOf, setUidOf } from "../../crds/identities.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { Refusal } from "../../engine/errors.js";
import { currentStatus, isStable } from "../../engine/lifecycle/statuses.js";
import { isServiceManaged } from "../../engine/stack-sets/checks.js";
import type { Outcome } from "../../engine/stack-sets/run.js";
import { detectionNameFor, type Item } from "../../engine/stack-sets/state.js";
import { parseHeader } from "../../engine/template/parse.js";
import { same } from "../../engine/values.js";
import { isConflict, isNotFound, isUnauthorized, KubeError } from "../../kube/errors.js";
import type { Accounts, Cached, Ledgers, Templates } from "../deps.js";
import type { RoleDeps } from "../roles.js";
import type { EngineDeps } from "../stacks/run-engine.js";
import { checkAccess, organizationView } from "./access.js";
import { deploy, templateOf } from "./deploy.js";
import { deleteStack, type InstanceOperation, belongsToSet, stackIn, wasAsked } from "./instance-operation.js";

type Deps = Accounts & Templates & Ledgers & Cached<"stacks" | "stackSets">;

async function existingStack(instanceOp: InstanceOperation<Accounts & Cached<"stacks">>): Promise<Stack | undefined> {
  const holder = await instanceOp.deps.directory.holder(instanceOp.instance.account);
  return holder?.metadata.deletionTimestamp ? undefined : stackIn(instanceOp, holder?.metadata.name);
}

function setMark(
  { deps }: InstanceOperation<Cached<"stacks">>,
  stack: Stack,
  mark: string | undefined,
): Promise<Stack> {
  const others = Object.entries(stack.metadata.annotations ?? {}).filter(([key]) => key !== ANNOTATIONS.stackSet);
  const annotations = { ...Object.fromEntries(others), ...(mark && { [ANNOTATIONS.stackSet]: mark }) };
  return deps.stacks.update({ ...stack, metadata: { ...stack.metadata, annotations } });
}

const NOTHING_TO_DO = { status: "SKIPPED", reason: "No action is necessary on the stack." } as const;

/** The outcome of an instance whose gate's result is not stored yet. Its access must have been checked. */
function atGate(instanceOp: InstanceOperation): Outcome {
  if (instanceOp.operation.status === "STOPPING") return { status: "CANCELLED" };
  const gate = instanceOp.askGate();
  return gate?.status === "FAILED" ? { status: "FAILED", reason: gate.reason, gate } : { status: "RUNNING", gate };
}

/** RetainStacks needs no access to the account, so it still works after the execution role has been deleted. */
async function remove(
  instanceOp: InstanceOperation<RoleDeps & Cached<"stacks" | "organizations">>,
  item: Item,
): Promise<Outcome> {
  const { deps, home, definition, operation, instance } = instanceOp;
  const stack = await existingStack(instanceOp);
  const removed: Outcome = { status: "SUCCEEDED", gate: item.gate ?? NOTHING_TO_DO };
  if (!stack || !belongsToSet(instanceOp, stack)) return removed;
  if (operation.retainStacks) return setMark(instanceOp, stack, undefined).then(() => removed);
  if (!wasAsked(instanceOp, stack, "Delete")) {
    await checkAccess(deps, home, definition, instance.account, { removing: true });
    if (!item.gate) return atGate(instanceOp);
  }
  return deleteStack(instanceOp, stack);
}

async function detectDrift(
  instanceOp: InstanceOperation<Accounts & Cached<"stacks" | "detections">>,
): Promise<Outcome> {
  const { deps, set, operation, instance } = instanceOp;
  const { stackName, region } = instance;
  const stack = await existingStack(instanceOp);
  if (!stack || !belongsToSet(instanceOp, stack)) throw new Refusal(`Stack [${stackName}] does not exist`);
  const { namespace } = stack.metadata;
  const metadata = {
    namespace,
    name: detectionNameFor(setUidOf(set), operation.id, instance),
    annotations: { [ANNOTATIONS.stackSet]: stackSetKeyOf(set) },
  };
  const { status } =
    deps.detections.get(`${namespace}/${metadata.name}`) ??
    (await deps.detections.create({ metadata, spec: { stackName, region } }));
  if (!status) return { status: "RUNNING" };
  return {
    status: status.stackDriftStatus ? "SUCCEEDED" : "FAILED",
    drift: status.stackDriftStatus,
    reason: status.reason,
  };
}

async function importStack(instanceOp: InstanceOperation<Deps>, { stackId = "" }: Item): Promise<Outcome> {
  const { deps, set, definition } = instanceOp;
  const stack = await existingStack(instanceOp);
  if (stack?.status?.stackId !== stackId) throw new Refusal(`Stack [${stackId}] does not exist`);
  const mark = stack.metadata.annotations?.[ANNOTATIONS.stackSet];
  const isTaken = deps.stackSets
    .all()
    .some((other) => stackSetKeyOf(other) === mark && other.metadata.uid !== set.metadata.uid);
  if (isTaken || stack.spec.parent) throw new Refusal(`Stack [${stackId}] belongs to another stack set, or is nested`);
  const { stable } = await deps.ledgerCache.state(stack);
  if (!stable || !isStable(currentStatus(stack)))
    throw new Refusal(`Stack [${stackId}] cannot be imported while it is in ${currentStatus(stack)} state`);
  const wanted = parseHeader(await templateOf(instanceOp));
  const actual = await deps.templates.get(stack.metadata.namespace, stable.originalRef ?? stable.templateRef);
  if (actual === undefined || !same(parseHeader(actual).document, wanted.document))
    throw new Refusal(`The template of the stack [${stackId}] is not the stack set's`);
  await setMark(instanceOp, stack, stackSetKeyOf(set));
  const differing = stable.parameters.filter(
    ({ key, value }) => !same(value, own(definition.parameters, key) ?? wanted.parameters.get(key)?.default),
  );
  return {
    status: "SUCCEEDED",
    stackId,
    overrides: Object.fromEntries(differing.map(({ key, value }) => [key, value])),
  };
}

/** The stack has its request, perhaps from `open` mode, and all that is left is to see how that ends. */
async function isUnderWay(instanceOp: InstanceOperation<Accounts & Cached<"stacks">>): Promise<boolean> {
  const stack = await existingStack(instanceOp);
  if (!stack || !belongsToSet(instanceOp, stack)) return false;
  return wasAsked(instanceOp, stack, "Create") || wasAsked(instanceOp, stack, "Update");
}

async function dispatch(
  instanceOp: InstanceOperation<EngineDeps & Cached<"detections" | "organizations" | "stackSets">>,
  item: Item,
): Promise<Outcome> {
  const { deps, home, definition, operation, instance } = instanceOp;
  if (operation.kind === "Delete") return remove(instanceOp, item);
  if (isServiceManaged(definition) && organizationView(deps, home.accountId)?.isClosed(instance.account)) {
    const skipped = { status: "SKIPPED", reason: `Account ${instance.account} is suspended.` } as const;
    return { ...skipped, gate: item.gate ?? skipped };
  }
  if (!(await isUnderWay(instanceOp))) {
    await checkAccess(deps, home, definition, instance.account);
    if (!item.gate) return atGate(instanceOp);
  }
  if (operation.kind === "DetectDrift") return detectDrift(instanceOp);
  return operation.kind === "Import" ? importStack(instanceOp, item) : deploy(instanceOp);
}

/** A permanent refusal by the API server, such as an exceeded quota, fails the instance. */
export function advanceInstance(
  instanceOp: InstanceOperation<EngineDeps & Cached<"detections" | "organizations" | "stackSets">>,
  item: Item,
): Promise<Outcome> {
  return dispatch(instanceOp, item).catch((error: unknown) => {
    const isFinal =
      error instanceof KubeError &&
      !error.transient &&
      ![isConflict, isNotFound, isUnauthorized].some((is) => is(error));
    if (error instanceof Refusal || isFinal) return { status: "FAILED", reason: error.message };
    throw error;
  });
}
