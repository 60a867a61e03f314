// Whether a stack set may act in an account, and in which namespace that is.
import { roleNameOf } from "../../common/iam/roles.js";
import type { Location } from "../../common/regions.js";
import { ensureAccountNamespace, NamespaceTakenError } from "../../crds/accounts.js";
import { type OrganizationView, viewOf } from "../../crds/organizations.js";
import { Refusal } from "../../engine/errors.js";
import { isServiceManaged, requireOrganization } from "../../engine/stack-sets/checks.js";
import { rolesOf } from "../../engine/stack-sets/roles.js";
import type { SetDefinition } from "../../engine/stack-sets/state.js";
import type { Accounts, Cached, KubeApi } from "../deps.js";
import { denialOf } from "../permissions.js";
import { checkServiceRole, type RoleDeps, SESSION_NAME, sessionOf } from "../roles.js";

export function organizationView(
  { organizations }: Cached<"organizations">,
  accountId: string,
): OrganizationView | undefined {
  return viewOf(organizations.get(`/${accountId}`));
}

/** As on AWS, CloudFormation assumes the administration role, and that assumes the target's execution role. */
async function checkRoles(deps: RoleDeps, home: Location, definition: SetDefinition, account: string): Promise<void> {
  const { AdministrationRoleARN: arn, ExecutionRoleName: name } = rolesOf(definition, home);
  await checkServiceRole(deps, home, arn);
  const assumes = { roleArn: `arn:${home.partition}:iam::${account}:role/${name}`, sessionName: SESSION_NAME };
  if ((await denialOf(deps, home, sessionOf(arn), { assumes })) === undefined) return;
  throw new Refusal(
    `Account ${account} should have '${name}' role with trust relationship to Role '${roleNameOf(arn)}'.`,
  );
}

/**
 * With `removing`, membership is not checked: an account that has left the organization still has its instances
 * deleted.
 */
export async function checkAccess(
  deps: RoleDeps & Cached<"organizations">,
  home: Location,
  definition: SetDefinition,
  account: string,
  { removing = false } = {},
): Promise<void> {
  if (!isServiceManaged(definition)) {
    if (deps.directory.mode === "sigv4") await checkRoles(deps, home, definition, account);
  } else if (!removing && !requireOrganization(organizationView(deps, home.accountId)).has(account)) {
    throw new Refusal(`Account ${account} is not a member of the organization.`);
  }
}

/** The account's namespace. In `open` mode it is created if need be, as on any first write. */
export async function namespaceForDeploying(
  { client, directory }: KubeApi & Accounts,
  account: string,
): Promise<string> {
  const holder = await directory.holder(account);
  if (holder) return holder.metadata.name;
  if (directory.mode === "sigv4") throw new Refusal(`The account ${account} does not exist.`);
  const made = await ensureAccountNamespace(client, account).catch((error: unknown) => {
    throw error instanceof NamespaceTakenError ? new Refusal(error.message) : error;
  });
  return made.metadata.name;
}
