import type * as api from "@aws-sdk/client-sts";
import { actorOf, callerIdentity, identityOf } from "../../api-gateway/auth/principal.js";
import type { CallerContext, InstallContext, LocationContext } from "../../api-gateway/context.js";
import { AwsError } from "../../api-gateway/errors.js";
import { authorizeAssumption } from "../../api-gateway/iam/trust.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { parseRoleArn } from "../../common/iam/roles.js";
import { namespaceUidOf, type Session } from "../../crds/credentials/sessions.js";
import { issueCredentials } from "./session.js";
import { assumptionOf, termsOf } from "./terms.js";

const HOUR = 3600;

/** Undefined for a long-term key. */
function sessionOf({ principal }: CallerContext): Partial<Session> | undefined {
  if (principal.kind !== "session") return undefined;
  if (principal.session) return principal.session;
  throw new AwsError("InvalidClientTokenId", "The security token included in the request is invalid.", 403);
}

export function GetCallerIdentity(
  _input: unknown,
  context: LocationContext & CallerContext,
): api.GetCallerIdentityResponse {
  sessionOf(context);
  const { arn, userId } = callerIdentity(context.location, context.principal);
  return { Account: context.location.accountId, Arn: arn, UserId: userId };
}

/** In `open` mode the role need not exist. */
export async function AssumeRole(
  input: api.AssumeRoleRequest,
  context: RequestContext,
): Promise<api.AssumeRoleResponse> {
  const { RoleArn = "", RoleSessionName = "", DurationSeconds: seconds = HOUR } = input;
  const { location, principal, auth, directory } = context;
  const arn = parseRoleArn(RoleArn);
  if (!arn) throw new AwsError("ValidationError", `${RoleArn} is invalid`);
  sessionOf(context);
  const terms = termsOf(input, actorOf(principal) ?? {});
  if (arn.partition !== location.partition) {
    const message = `User: ${callerIdentity(location, principal).arn} is not authorized to perform: sts:AssumeRole on resource: ${RoleArn}`;
    throw new AwsError("AccessDenied", message, 403);
  }
  const found = await authorizeAssumption(context, principal, assumptionOf(input, terms));
  const tooLong = (limit: string): AwsError =>
    new AwsError("ValidationError", `The requested DurationSeconds exceeds the ${limit}.`);
  if (actorOf(principal)?.role && seconds > HOUR)
    throw tooLong("1 hour session limit for roles assumed by role chaining");
  if (found && seconds > (found.maxSessionSeconds ?? HOUR)) throw tooLong("MaxSessionDuration set for this role");
  const role = { name: arn.name, sessionName: RoleSessionName };
  const { arn: Arn, userId: AssumedRoleId } = identityOf(arn, role);
  const namespaceUid = auth.mode === "open" ? undefined : namespaceUidOf(await directory.holder(arn.accountId));
  return {
    Credentials: issueCredentials(auth, { ...terms, accountId: arn.accountId, seconds, role, namespaceUid }),
    AssumedRoleUser: { Arn, AssumedRoleId },
    SourceIdentity: terms.sourceIdentity,
  };
}

export async function GetSessionToken(
  { DurationSeconds: seconds = 12 * HOUR }: api.GetSessionTokenRequest,
  context: LocationContext & InstallContext & CallerContext,
): Promise<api.GetSessionTokenResponse> {
  const actor = actorOf(context.principal) ?? { isRoot: true };
  if (sessionOf(context) ?? actor.role)
    throw new AwsError("AccessDenied", "Cannot call GetSessionToken with session credentials", 403);
  const { accountId } = context.location;
  const namespaceUid = namespaceUidOf(await context.directory.holder(accountId));
  return { Credentials: issueCredentials(context.auth, { ...actor, accountId, seconds, namespaceUid }) };
}
