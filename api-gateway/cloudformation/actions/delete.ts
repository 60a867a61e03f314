import type * as api from "@aws-sdk/client-cloudformation";
import type { Stack } from "../../../crds/schemas/stack.js";
import { Refusal } from "../../../engine/errors.js";
import { listedEntries } from "../../../engine/lifecycle/state.js";
import { currentStatus } from "../../../engine/lifecycle/statuses.js";
import { isNotFound, retryOnConflict, unless } from "../../../kube/errors.js";
import type { StoreContext } from "../../context.js";
import type { RequestContext } from "../../request-context.js";
import { readRole } from "../inputs.js";
import { checkAllowed, newRequest, submit } from "../requests.js";
import { requireServiceRole } from "../service-role.js";
import { findStack, identityOf, isDeleted, stateOf } from "../stacks.js";
import { repeated, tokenFields } from "../tokens.js";

async function checkRecoveryOptions(context: StoreContext, stack: Stack, input: api.DeleteStackInput): Promise<void> {
  const { RetainResources: retained = [], DeletionMode } = input;
  const onlyAfterFailure = (what: string): Refusal =>
    new Refusal(
      `Invalid operation on stack [${identityOf(context, stack).stackId}]. ${what} only when the stack is in the DELETE_FAILED state.`,
    );
  if (currentStatus(stack) !== "DELETE_FAILED") {
    if (retained.length > 0) throw onlyAfterFailure("When you delete a stack, specify which resources to retain");
    if (DeletionMode === "FORCE_DELETE_STACK") {
      throw onlyAfterFailure("You can activate DeletionMode FORCE_DELETE_STACK in a delete stack operation");
    }
  }
  if (retained.length === 0) return;
  const remaining = listedEntries(await stateOf(context, stack)).filter(({ status }) => status !== "DELETE_COMPLETE");
  if (retained.every((name) => remaining.some(({ logicalId }) => logicalId === name))) return;
  throw new Refusal(
    "The specified resources to retain must be in a valid state. Do not specify resources that are in the " +
      "DELETE_COMPLETE state.",
  );
}

export function DeleteStack(input: api.DeleteStackInput, context: RequestContext): Promise<void> {
  const { StackName: name = "" } = input;
  return retryOnConflict(async () => {
    const stack = await findStack(context, name);
    if (!stack || isDeleted(stack) || currentStatus(stack) === "DELETE_IN_PROGRESS") return;
    if (await repeated(context, stack, input, ({ action }) => action === "Delete")) return;
    const root = stack.spec.parent && (await findStack(context, stack.spec.parent.rootId));
    if ((root ?? stack).spec.terminationProtection) {
      throw new Refusal(`Stack [${name}] cannot be deleted while TerminationProtection is enabled`);
    }
    checkAllowed(context, stack, "Delete");
    await checkRecoveryOptions(context, stack, input);
    await requireServiceRole(context, input.RoleARN);
    const request = newRequest(context, "Delete", {
      ...tokenFields(input),
      roleARN: readRole(input.RoleARN),
      mode: input.DeploymentConfig?.Mode,
      retainResources: input.RetainResources,
      force: input.DeletionMode === "FORCE_DELETE_STACK" || undefined,
    });
    await unless(isNotFound, submit(context, stack, request));
  });
}
