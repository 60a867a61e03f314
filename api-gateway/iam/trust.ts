// Who may assume a role.
import type { ConditionKeys } from "../../common/iam/patterns.js";
import { allows } from "../../common/iam/policy.js";
import { parseRoleArn, roleNameOf } from "../../common/iam/roles.js";
import { type Principal, roleSession } from "../auth/principal.js";
import { unlessRefused } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { authorize, iamModeOf, inAccountOf, raise, requestKeys } from "./authorize.js";
import { denialOf } from "./denials.js";
import { findIdentity } from "./identities.js";
import type { Identity } from "./identity.js";
import { requesterOf } from "./requesters.js";
import type { Guard, Need } from "./rules.js";

/** In any account. The path must match too. */
async function findRoleAt(context: RequestContext, arn: string): Promise<Identity | undefined> {
  const { accountId, name = "" } = parseRoleArn(arn) ?? {};
  const there = accountId === undefined ? undefined : await unlessRefused(inAccountOf(context, accountId));
  const role = there && (await findIdentity(there, "Role", name));
  return role?.arn === arn ? role : undefined;
}

/** In `sigv4` mode, what lets another tenant in must be certain to, and no setting turns that check off. */
export async function requireCertainAdmission(
  context: RequestContext,
  principal: Principal,
  need: Need,
  guard: Guard | undefined,
): Promise<void> {
  if (context.auth.mode === "open") return;
  const requester = await requesterOf(context, principal);
  const { type, names, roleArn = "", accountNames } = requester;
  const access = {
    action: need.action,
    // A trust policy has no Resource.
    resource: need.action.startsWith("sts:") ? undefined : need.resource,
    principal: { type, names: [...names, roleArn, ...accountNames] },
    keys: { ...requester.conditionKeys(), ...requestKeys(context, need) },
  };
  if (allows([{ Statement: guard?.policies.flatMap(({ statements = [] }) => statements) ?? [] }], access)) return;
  raise(context, [{ need, denial: denialOf(requester, need, { outcome: "implicitDeny", kind: "resource" }, true) }]);
}

export interface Assumption {
  roleArn: string;
  keys: ConditionKeys;
  /** What it needs beside sts:AssumeRole, such as sts:TagSession. */
  further?: string[];
}

/**
 * Throws unless the principal, in whose account the context is, may assume the role. Resolves to the role, which in `open`
 * mode need not exist.
 */
export async function authorizeAssumption(
  context: RequestContext,
  principal: Principal,
  { roleArn: resource, keys, further = [] }: Assumption,
): Promise<Identity | undefined> {
  const role = await findRoleAt(context, resource);
  const needs = ["sts:AssumeRole", ...further].map((action) => ({ action, resource, keys }));
  for (const need of needs) await requireCertainAdmission(context, principal, need, role?.trust);
  await authorize(
    context,
    principal,
    needs.map((need) => ({ ...need, guard: role?.trust })),
  );
  return role;
}

/** Throws if the account has this role, and it does not trust the service. */
export async function authorizeServiceRole(
  context: RequestContext,
  roleArn: string | undefined,
  service: string,
): Promise<void> {
  const isOwn = parseRoleArn(roleArn ?? "")?.accountId === context.location.accountId;
  const role = isOwn && iamModeOf(context) !== "off" ? await findRoleAt(context, roleArn ?? "") : undefined;
  if (role)
    await authorize(context, { kind: "service", service }, [
      { action: "sts:AssumeRole", resource: role.arn, guard: role.trust },
    ]);
}

/** Likewise, but in `sigv4` mode the role must exist. */
export async function requireServiceTrust(context: RequestContext, roleArn: string, service: string): Promise<void> {
  if (context.auth.mode === "open") return authorizeServiceRole(context, roleArn, service);
  const need = { action: "sts:AssumeRole", resource: roleArn, keys: { "sts:externalid": [] } };
  await requireCertainAdmission(
    context,
    { kind: "service", service },
    need,
    (await findRoleAt(context, roleArn))?.trust,
  );
}

/** The session in which a service acts for one of the account's resources. */
export function serviceSession(
  { location }: Pick<RequestContext, "location">,
  roleArn: string,
  assumedBy: { service: string; sourceArn?: string },
  sessionName = assumedBy.service,
): Principal {
  return roleSession(location.accountId, { role: { name: roleNameOf(roleArn), sessionName }, assumedBy });
}
