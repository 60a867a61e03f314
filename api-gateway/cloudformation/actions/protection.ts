import type * as api from "@aws-sdk/client-cloudformation";
import { STACKS } from "../../../crds/kinds.js";
import { Refusal } from "../../../engine/errors.js";
import { currentStatus } from "../../../engine/lifecycle/statuses.js";
import { declaredResources } from "../../../engine/plan/capabilities.js";
import { checkPolicyTargets, NO_POLICY, parseStackPolicy } from "../../../engine/plan/stack-policy.js";
import { parseHeader } from "../../../engine/template/parse.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { StoreContext, WorkContext } from "../../context.js";
import type { RequestContext } from "../../request-context.js";
import { policyText, storedTemplate } from "../documents.js";
import { awaitPickup } from "../settling.js";
import { identityOf, MISSING, requireLiveStack, requireStack } from "../stacks.js";

export function UpdateTerminationProtection(
  input: api.UpdateTerminationProtectionInput,
  context: StoreContext,
): Promise<api.UpdateTerminationProtectionOutput> {
  return retryOnConflict(async () => {
    const stack = await requireLiveStack(context, input.StackName, MISSING.bracketed);
    const { stackId } = identityOf(context, stack);
    if (stack.spec.parent) {
      throw new Refusal(
        `Stack [${stackId}] is a nested stack. Termination protection can be changed only on its root stack.`,
      );
    }
    if (currentStatus(stack) === "DELETE_IN_PROGRESS") {
      throw new Refusal(
        `Stack [${stackId}] is in DELETE_IN_PROGRESS state and its termination protection can not be updated.`,
      );
    }
    await context.client.update(STACKS, {
      ...stack,
      spec: { ...stack.spec, terminationProtection: input.EnableTerminationProtection },
    });
    return { StackId: stackId };
  });
}

export async function SetStackPolicy(input: api.SetStackPolicyInput, context: RequestContext): Promise<void> {
  const stackPolicy = await policyText(context, "StackPolicy", input.StackPolicyBody, input.StackPolicyURL);
  if (stackPolicy === undefined) throw new Refusal("Either StackPolicyURL or StackPolicyBody must be specified.");
  await retryOnConflict(async () => {
    const stack = await awaitPickup(context, await requireLiveStack(context, input.StackName, MISSING.colon));
    const policy = parseStackPolicy(stackPolicy);
    const text = await storedTemplate(context, stack.metadata.namespace, stack.status?.templateRef);
    if (text)
      checkPolicyTargets(policy, new Set(declaredResources(parseHeader(text)).map(({ logicalId }) => logicalId)));
    await context.client.update(STACKS, { ...stack, spec: { ...stack.spec, stackPolicy } });
  });
}

export async function GetStackPolicy(
  input: api.GetStackPolicyInput,
  context: StoreContext & WorkContext,
): Promise<api.GetStackPolicyOutput> {
  const { spec, status } = await awaitPickup(context, await requireStack(context, input.StackName, MISSING.colon));
  const policy = status?.operation?.stackPolicyDuringUpdate ?? spec.stackPolicy;
  return { StackPolicyBody: policy === NO_POLICY ? undefined : policy };
}
