import type * as api from "@aws-sdk/client-cloudformation";
import type { Stack, StackRequest } from "../../../crds/schemas/stack.js";
import { Refusal } from "../../../engine/errors.js";
import { isNested } from "../../../engine/lifecycle/nested.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { StoreContext } from "../../context.js";
import type { RequestContext } from "../../request-context.js";
import { readRole } from "../inputs.js";
import { checkAllowed, newRequest, type Started, submit } from "../requests.js";
import { requireServiceRole } from "../service-role.js";
import { findStack, MISSING, type Missing, requireLiveStack, stateOf } from "../stacks.js";
import { repeated, tokenFields } from "../tokens.js";

interface RollbackInput {
  StackName: string | undefined;
  ClientRequestToken?: string;
  RoleARN?: string;
}

/** Skipping a nested stack whole would leave it stuck, with nobody allowed to continue its rollback. */
async function checkSkips(context: StoreContext, stack: Stack, logicalIds: string[]): Promise<void> {
  for (const entry of (await stateOf(context, stack)).entries) {
    if (!isNested(entry) || !logicalIds.includes(entry.logicalId) || !entry.physicalId) continue;
    const status = (await findStack(context, entry.physicalId))?.status?.stackStatus;
    if (status && !status.startsWith("DELETE_")) throw new Refusal("Nested stacks could not be skipped");
  }
}

function submitRequest(
  context: RequestContext,
  input: RollbackInput,
  missing: Missing,
  details: Partial<StackRequest> & Pick<StackRequest, "action">,
): Promise<Started> {
  const roleARN = readRole(input.RoleARN);
  return retryOnConflict(async () => {
    const stack = await requireLiveStack(context, input.StackName, missing);
    const earlier = await repeated(context, stack, input, ({ action }) => action === details.action);
    if (earlier) return earlier;
    checkAllowed(context, stack, details.action);
    if (stack.spec.requests?.at(-1)?.fromParent) {
      throw new Refusal("This operation cannot be invoked on child stacks. Call it on the root stack.");
    }
    if (details.resourcesToSkip?.length) await checkSkips(context, stack, details.resourcesToSkip);
    await requireServiceRole(context, roleARN);
    return submit(context, stack, newRequest(context, details.action, { ...details, ...tokenFields(input), roleARN }));
  });
}

export function RollbackStack(
  input: api.RollbackStackInput,
  context: RequestContext,
): Promise<api.RollbackStackOutput> {
  const { RetainExceptOnCreate: retainExceptOnCreate, DeploymentConfig } = input;
  return submitRequest(context, input, MISSING.bracketed, {
    action: "Rollback",
    retainExceptOnCreate,
    mode: DeploymentConfig?.Mode,
  });
}

export async function CancelUpdateStack(input: api.CancelUpdateStackInput, context: RequestContext): Promise<void> {
  await submitRequest(context, input, MISSING.bracketed, { action: "Cancel" });
}

export async function ContinueUpdateRollback(
  input: api.ContinueUpdateRollbackInput,
  context: RequestContext,
): Promise<void> {
  const { ResourcesToSkip: resourcesToSkip, ForceRollback: force } = input;
  if (force && resourcesToSkip?.length) throw new Refusal("ForceRollback and ResourcesToSkip are mutually exclusive");
  await submitRequest(context, input, MISSING.colon, { action: "ContinueRollback", resourcesToSkip, force });
}
