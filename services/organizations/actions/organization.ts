import type * as api from "@aws-sdk/client-organizations";
import type { AccountContext } from "../../../api-gateway/context.js";
import { AwsError } from "../../../api-gateway/errors.js";
import { withoutTags } from "../../../api-gateway/records/tags.js";
import { ORGANIZATIONS } from "../../../crds/kinds.js";
import { FULL_ACCESS, SERVICE_CONTROL } from "../../../crds/organizations.js";
import type { OrganizationSpec } from "../../../crds/schemas/organization.js";
import { isConflict, retryOnConflict, unless } from "../../../kube/errors.js";
import { NAMESPACES, ownerReference } from "../../../kube/objects.js";
import { toOrganization, toRoot } from "../shapes.js";
import {
  changeOrg,
  findOrganization,
  type Org,
  orgOf,
  readOrg,
  requireOrganization,
  requireOwnOrganization,
} from "../store.js";
import { addTags, existingAccount, randomId, requireTarget, setTags, tagsOf, targetIds } from "../tree.js";

export async function CreateOrganization(
  { FeatureSet: featureSet = "ALL" }: api.CreateOrganizationRequest,
  context: AccountContext,
): Promise<api.CreateOrganizationResponse> {
  const { client, account, location } = context;
  const namespace = await client.get(NAMESPACES, "", await account.namespaceForWriting());
  const rootId = `r-${randomId(4)}`;
  const hasPolicies = featureSet === "ALL";
  const spec: OrganizationSpec = {
    ...{ id: `o-${randomId(10)}`, rootId, featureSet, accounts: [existingAccount(location.accountId, rootId)] },
    ...{ units: [], creations: [], invitations: [], policies: [], services: [], delegations: [], tags: [] },
    policyTypes: hasPolicies ? [SERVICE_CONTROL] : [],
    attachments: hasPolicies
      ? [rootId, location.accountId].map((targetId) => ({ policyId: FULL_ACCESS.id, targetId }))
      : [],
  };
  // The namespace owns it, so it is deleted with the management account.
  const metadata = { name: location.accountId, ownerReferences: namespace && [ownerReference(NAMESPACES, namespace)] };
  const made = (await findOrganization(context))
    ? undefined
    : await unless(isConflict, client.create(ORGANIZATIONS, { metadata, spec }));
  if (made) return { Organization: toOrganization(orgOf(context, made)) };
  throw new AwsError("AlreadyInOrganizationException", "The AWS account is already a member of an organization.");
}

export async function DescribeOrganization(
  _input: object,
  context: AccountContext,
): Promise<api.DescribeOrganizationResponse> {
  return { Organization: toOrganization(orgOf(context, await requireOrganization(context))) };
}

export function DeleteOrganization(_input: object, context: AccountContext): Promise<void> {
  return retryOnConflict(async () => {
    const organization = await requireOwnOrganization(context);
    const { accounts, creations } = organization.spec;
    if (accounts.filter(({ closed }) => !closed).length > 1 || creations.some(({ state }) => state === "IN_PROGRESS"))
      throw new AwsError(
        "OrganizationNotEmptyException",
        "To delete an organization you must first remove all member accounts (except the master).",
      );
    await context.client.delete(ORGANIZATIONS, organization, { ifUnchanged: true });
  });
}

export async function ListRoots(_input: object, context: AccountContext): Promise<api.ListRootsResponse> {
  return { Roots: [toRoot(await readOrg(context))] };
}

function requireTaggable(org: Org, id: string | undefined): string {
  return requireTarget([...targetIds(org), ...org.policies.map((policy) => policy.id), org.resourcePolicy?.id], id);
}

export function TagResource({ ResourceId, Tags }: api.TagResourceRequest, context: AccountContext): Promise<void> {
  return changeOrg(context, (org) => addTags(org, requireTaggable(org, ResourceId), Tags));
}

export function UntagResource(
  { ResourceId = "", TagKeys }: api.UntagResourceRequest,
  context: AccountContext,
): Promise<void> {
  return changeOrg(context, (org) =>
    setTags(org, requireTaggable(org, ResourceId), withoutTags(tagsOf(org, ResourceId), TagKeys)),
  );
}

export async function ListTagsForResource(
  { ResourceId }: api.ListTagsForResourceRequest,
  context: AccountContext,
): Promise<api.ListTagsForResourceResponse> {
  const org = await readOrg(context);
  return { Tags: tagsOf(org, requireTaggable(org, ResourceId)) };
}
