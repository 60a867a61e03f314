// Finds an account's roles, users and managed policies, wherever they are kept.
import type { Policy } from "../../common/iam/policy.js";
import { textsIn } from "../../common/values.js";
import { backendFor } from "../../crds/backends.js";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { unlessRefused } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { readRoleProperties } from "../stack-resources.js";
import { iamClient, readIdentity, readManagedPolicy } from "./backend-identities.js";
import { cataloguedPolicy, type Identity, type IdentityKind, isAwsManaged, unknownPolicy } from "./identity.js";
import { managedPolicyAmong, openRecorded, roleAmong } from "./recorded-roles.js";

const COPIED = { isCopied: true };

const hasBackend = ({ backends }: RequestContext): boolean => backendFor(backends, "iam") !== undefined;

async function readRole(context: RequestContext, namespace: string, name: string): Promise<Identity | undefined> {
  const iam = await iamClient(context);
  const [role, written] = await Promise.all([
    readIdentity(iam, "Role", name),
    readRoleProperties(context, namespace, name),
  ]);
  if (!written) return role;
  if (!role) {
    // It was made before the install had a backend, and keeps its tier.
    const resources = await context.client.list(CLOUD_RESOURCES, { namespace });
    const recorded = resources.filter(({ status }) => status?.tier === "recorded");
    return roleAmong(context, await openRecorded(context, recorded), name);
  }
  // A stack cannot attach one of AWS's policies that is newer than the backend.
  for (const PolicyArn of textsIn(written.ManagedPolicyArns).filter(isAwsManaged)) {
    if (role.policies.some((policy) => policy.name === PolicyArn)) continue;
    if (!(await unlessRefused(iam.getPolicy({ PolicyArn }))))
      role.policies.push(cataloguedPolicy(PolicyArn) ?? unknownPolicy(PolicyArn));
  }
  return role;
}

/** In the context's account. */
export async function findIdentity(
  context: RequestContext,
  kind: IdentityKind,
  name: string,
): Promise<Identity | undefined> {
  const { iam, location, account } = context;
  const { namespace } = account;
  if (namespace === undefined) return undefined;
  if (!hasBackend(context))
    return kind === "Role" ? roleAmong(context, await iam.recordedRoles.of(context, namespace), name) : undefined;
  return iam.cache.read(
    context,
    "identities",
    `${location.partition} ${kind} ${name}`,
    async (own) => (kind === "Role" ? readRole(own, namespace, name) : readIdentity(await iamClient(own), kind, name)),
    COPIED,
  );
}

export async function findManagedPolicy(context: RequestContext, arn: string): Promise<Policy> {
  const { iam, account } = context;
  if (hasBackend(context))
    return iam.cache.read(
      context,
      "identities",
      arn,
      async (own) => readManagedPolicy(await iamClient(own), arn),
      COPIED,
    );
  return managedPolicyAmong(account.namespace ? await iam.recordedRoles.of(context, account.namespace) : [], arn);
}
