import type * as api from "@aws-sdk/client-cloudformation";
import { STACK_SETS_PRINCIPALS, trustsStackSets } from "../../../crds/organizations.js";
import { Refusal } from "../../../engine/errors.js";
import type { AccountContext } from "../../context.js";
import { AwsError, isRefusal } from "../../errors.js";
import { portOf, type PortsContext } from "../../ports.js";
import type { RequestContext } from "../../request-context.js";
import { administratorContext } from "../stack-sets/sets.js";

/** These actions have one code for every refusal, Organizations' included. */
function asInvalidOperation(error: unknown): never {
  throw isRefusal(error) || error instanceof Refusal ? new AwsError("InvalidOperationException", error.message) : error;
}

function setAccess(context: AccountContext & PortsContext, isEnabled: boolean): Promise<void> {
  return portOf(context, "organizations")
    .setTrustedAccess(context, STACK_SETS_PRINCIPALS, isEnabled)
    .catch(asInvalidOperation);
}

export const ActivateOrganizationsAccess = (_input: object, context: AccountContext & PortsContext): Promise<void> =>
  setAccess(context, true);
export const DeactivateOrganizationsAccess = (_input: object, context: AccountContext & PortsContext): Promise<void> =>
  setAccess(context, false);

export async function DescribeOrganizationsAccess(
  input: api.DescribeOrganizationsAccessInput,
  context: RequestContext,
): Promise<api.DescribeOrganizationsAccessOutput> {
  const { spec } = await administratorContext(context, input)
    .then((administrator) => portOf(context, "organizations").requireManaged(administrator))
    .catch(asInvalidOperation);
  return { Status: trustsStackSets(spec) ? "ENABLED" : "DISABLED" };
}
