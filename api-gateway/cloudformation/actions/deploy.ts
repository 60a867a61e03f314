import type * as api from "@aws-sdk/client-cloudformation";
import { Refusal } from "../../../engine/errors.js";
import { stackNameOf } from "../../../engine/lifecycle/spec.js";
import { NO_POLICY, parseStackPolicy } from "../../../engine/plan/stack-policy.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { RequestContext } from "../../request-context.js";
import { check, store } from "../check-deployment.js";
import { policyText } from "../documents.js";
import { readOnFailure } from "../inputs.js";
import { checkAllowed, checkResumable, createStackObject, newRequest, type Started, submit } from "../requests.js";
import { findStack, identityOf, MISSING, requireStack } from "../stacks.js";
import { repeated, sealedTokenFields } from "../tokens.js";

export async function CreateStack(
  input: api.CreateStackInput,
  context: RequestContext,
): Promise<api.CreateStackOutput> {
  const { StackName: stackName = "" } = input;
  const onFailure = readOnFailure(input);
  const policy = await policyText(context, "StackPolicy", input.StackPolicyBody, input.StackPolicyURL);
  const stackPolicy = policy === undefined ? undefined : { text: policy, existing: false };
  return retryOnConflict(async (): Promise<Started> => {
    const stack = await findStack(context, stackName);
    const earlier = stack && (await repeated(context, stack, input, ({ action }) => action === "Create"));
    if (earlier) return earlier;
    if (stack) checkAllowed(context, stack, "Create");
    const checked = await check(context, { input, stackName, stack, onFailure, stackPolicy, direct: true });
    const request = newRequest(context, "Create", {
      ...(await sealedTokenFields(context, input, checked.hidden)),
      resolvedParameters: checked.resolvedParameters,
      processedTemplateRef: checked.processedTemplateRef,
    });
    const spec = {
      ...(await store(context, checked)),
      stackPolicy: policy,
      timeoutInMinutes: input.TimeoutInMinutes,
      terminationProtection: input.EnableTerminationProtection,
    };
    if (stack) return submit(context, stack, request, spec);
    const created = await createStackObject(context, stackName, { ...spec, requests: [request] });
    return { StackId: identityOf(context, created).stackId, OperationId: request.id };
  });
}

export async function UpdateStack(
  input: api.UpdateStackInput,
  context: RequestContext,
): Promise<api.UpdateStackOutput> {
  const { StackPolicyDuringUpdateBody, StackPolicyDuringUpdateURL } = input;
  const onFailure = readOnFailure(input);
  const newPolicy = await policyText(context, "StackPolicy", input.StackPolicyBody, input.StackPolicyURL);
  const override = await policyText(
    context,
    "StackPolicyDuringUpdate",
    StackPolicyDuringUpdateBody,
    StackPolicyDuringUpdateURL,
  );
  if (override !== undefined) parseStackPolicy(override);
  return retryOnConflict(async (): Promise<Started> => {
    const stack = await requireStack(context, input.StackName, MISSING.bracketed);
    const earlier = await repeated(context, stack, input, ({ action }) => action === "Update");
    if (earlier) return earlier;
    checkAllowed(context, stack, "Update");
    checkResumable(context, stack, { onFailure, mode: input.DeploymentConfig?.Mode });
    const policy = newPolicy ?? stack.spec.stackPolicy;
    const stackPolicy = policy === undefined ? undefined : { text: policy, existing: newPolicy === undefined };
    const checked = await check(context, {
      input,
      stackName: stackNameOf(stack),
      stack,
      onFailure,
      stackPolicy,
      direct: true,
    });
    if (checked.changesNothing) throw new Refusal("No updates are to be performed.");
    // A new policy takes effect after the update that brings it.
    const stackPolicyDuringUpdate = override ?? (newPolicy && (stack.spec.stackPolicy ?? NO_POLICY));
    const request = newRequest(context, "Update", {
      ...(await sealedTokenFields(context, input, checked.hidden)),
      resolvedParameters: checked.resolvedParameters,
      processedTemplateRef: checked.processedTemplateRef,
      stackPolicyDuringUpdate,
    });
    return submit(context, stack, request, { ...(await store(context, checked)), stackPolicy: policy });
  });
}
