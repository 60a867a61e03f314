// One stack instance's part in a stack set operation, and the helpers that send requests to its Stack.
import { derivedUuid } from "../../common/derived-uuid.js";
import type { Location } from "../../common/regions.js";
import { stackSetKeyOf, setUidOf } from "../../crds/identities.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import type { Stack, StackRequest } from "../../crds/schemas/stack.js";
import type { StackSet } from "../../crds/schemas/stack-set.js";
import { withRequest } from "../../engine/lifecycle/spec.js";
import { currentStatus, isBusy, refusalOf } from "../../engine/lifecycle/statuses.js";
import { isServiceManaged } from "../../engine/stack-sets/checks.js";
import { rolesOf } from "../../engine/stack-sets/roles.js";
import type { Outcome } from "../../engine/stack-sets/run.js";
import {
  type GateResult,
  type SetDefinition,
  type SetOperation,
  siteKey,
  type StackInstance,
} from "../../engine/stack-sets/state.js";
import { stackAt } from "../cache-groups.js";
import { readyMessageOf } from "../conditions.js";
import type { Cached } from "../deps.js";
import { sessionOf } from "../roles.js";

export interface InstanceOperation<Deps = unknown> {
  deps: Deps;
  set: StackSet;
  /** The set's own account and region. */
  home: Location;
  definition: SetDefinition;
  operation: SetOperation;
  instance: StackInstance;
  /** Has the account's gate invoked, unless it has been already. Undefined until it has answered. */
  askGate(): GateResult | undefined;
}

export function stackIn(
  { deps, instance }: InstanceOperation<Cached<"stacks">>,
  namespace: string | undefined,
): Stack | undefined {
  return stackAt(deps, namespace ?? "", instance.region, instance.stackName);
}

/** The Stack's annotation says that it is an instance of this set. */
export function belongsToSet({ set }: InstanceOperation, { metadata }: Stack): boolean {
  return metadata.annotations?.[ANNOTATIONS.stackSet] === stackSetKeyOf(set);
}

/** The id derives from the operation, the instance and the action, so a repeat after a crash starts nothing new. */
export function requestFor(
  { set, operation, instance, definition, home }: InstanceOperation,
  action: StackRequest["action"],
): StackRequest {
  // A service-managed set's role is an administrator, which no account here has to make.
  const role = isServiceManaged(definition) ? undefined : rolesOf(definition, home).ExecutionRoleName;
  return {
    id: derivedUuid(setUidOf(set), operation.id, siteKey(instance), action),
    action,
    time: new Date().toISOString(),
    caller: role && JSON.stringify(sessionOf(role)),
  };
}

export function wasAsked(instanceOp: InstanceOperation, stack: Stack, action: StackRequest["action"]): boolean {
  return stack.spec.requests?.some(({ id }) => id === requestFor(instanceOp, action).id) ?? false;
}

export function running({ status }: Stack): Outcome {
  return { status: "RUNNING", stackId: status?.stackId, waiting: status?.waiting };
}

/** The stack's first failure, in the format of AWS's StatusReason for a stack instance. */
export function failed(stack: Stack): Outcome {
  const { status } = stack;
  const message = readyMessageOf(stack) || (status?.stackStatusReason ?? "");
  const reason = message.replace(
    /^(\w+) \(([\w:@-]+)\) \w+_FAILED: (.*?)\.?$/s,
    "ResourceLogicalId:$1, ResourceType:$2, ResourceStatusReason:$3.",
  );
  return { status: "FAILED", stackId: status?.stackId, reason };
}

/** Never returns SUCCEEDED: once the Stack is gone, the caller has none to pass here. */
export async function deleteStack(instanceOp: InstanceOperation<Cached<"stacks">>, stack: Stack): Promise<Outcome> {
  const status = currentStatus(stack);
  if (wasAsked(instanceOp, stack, "Delete")) return isBusy(status) ? running(stack) : failed(stack);
  const { stackName } = instanceOp.instance;
  if (stack.spec.terminationProtection)
    return {
      status: "FAILED",
      reason: `Stack [${stackName}] cannot be deleted while TerminationProtection is enabled`,
    };
  const refusal = refusalOf("Delete", status, { stackName, stackId: stack.status?.stackId ?? stackName });
  if (refusal) throw refusal;
  return running(await instanceOp.deps.stacks.update(withRequest(stack, requestFor(instanceOp, "Delete"))));
}
