import { parseRoleArn } from "../../common/iam/roles.js";
import { AwsError, rewordingDenial } from "../errors.js";
import { requireServiceTrust } from "../iam/trust.js";
import type { RequestContext } from "../request-context.js";

/** Refuses a role that does not trust CloudFormation, and in `sigv4` mode one that the caller's account lacks. */
export async function requireServiceRole(context: RequestContext, roleArn: string | undefined): Promise<void> {
  const { auth, location } = context;
  if (roleArn === undefined) return;
  if (auth.mode === "sigv4" && (parseRoleArn(roleArn)?.accountId ?? location.accountId) !== location.accountId)
    throw new AwsError("AccessDenied", "Cross-account pass role is not allowed.");
  await requireServiceTrust(context, roleArn, "cloudformation").catch(
    rewordingDenial("ValidationError", () => `Role ${roleArn} is invalid or cannot be assumed`),
  );
}
