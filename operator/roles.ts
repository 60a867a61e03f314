// Who a stack acts as. A Stack can come from kubectl, so the gateway's check of its role is made here too.
import { parseRoleArn, roleNameOf } from "../common/iam/roles.js";
import type { Location } from "../common/regions.js";
import { type Actor, parseActor } from "../crds/credentials/sessions.js";
import { Refusal } from "../engine/errors.js";
import { parseArn } from "../engine/identity.js";
import { isBusy } from "../engine/lifecycle/statuses.js";
import { stackAt } from "./cache-groups.js";
import type { Accounts, AwsAccess, Cached, StackContext } from "./deps.js";
import { denialOf } from "./permissions.js";

export const SESSION_NAME = "AWSCloudFormation";

/** What it takes to check a role. */
export type RoleDeps = AwsAccess & Accounts;

export function sessionOf(nameOrArn: string): Actor {
  return { role: { name: roleNameOf(nameOrArn), sessionName: SESSION_NAME } };
}

/** A stack acts as its service role, or else as whoever started its operation. From kubectl, that is its account. */
export function actorOf(accountId: string, serviceRole: string | undefined, caller?: string): Actor {
  if (serviceRole !== undefined && parseRoleArn(serviceRole)?.accountId === accountId) return sessionOf(serviceRole);
  return parseActor(caller) ?? { isRoot: true };
}

export async function checkServiceRole(deps: RoleDeps, location: Location, roleArn: string): Promise<void> {
  const isForeign = (parseRoleArn(roleArn)?.accountId ?? location.accountId) !== location.accountId;
  if (isForeign && deps.directory.mode === "sigv4")
    throw new Refusal("Cross-account pass role is not allowed.", "AccessDenied");
  if (await denialOf(deps, location, {}, { ownRoleArn: roleArn }))
    throw new Refusal(`Role ${roleArn} is invalid or cannot be assumed`);
}

/** Whether the stack's root is in an operation under this role, which was accepted when that operation began. */
function isRunningAs({ deps, stack }: StackContext<Cached<"stacks">>, roleArn: string): boolean {
  const { metadata, spec } = stack;
  const rootName = parseArn("stack", spec.parent?.rootId ?? "")?.name;
  const status = (rootName === undefined ? stack : stackAt(deps, metadata.namespace, spec.region, rootName))?.status;
  return isBusy(status?.stackStatus) && status?.roleARN === roleArn;
}

/** An operation that began in `open` mode goes on, also into nested stacks, under a role that was never made. */
export async function requireServiceRole(
  context: StackContext<RoleDeps & Cached<"stacks">>,
  roleArn: string | undefined,
): Promise<void> {
  if (roleArn !== undefined && !isRunningAs(context, roleArn))
    await checkServiceRole(context.deps, context.identity, roleArn);
}
