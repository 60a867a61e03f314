// Reads roles, users and groups from the backend's IAM, whether a stack made them or the API.
import type { IAM, Role } from "@aws-sdk/client-iam";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import { allPages } from "../../common/pages.js";
import { backendClient } from "../backend/own-calls.js";
import { unlessRefused } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { cataloguedPolicy, type Identity, type IdentityKind, inlinePolicy, unknownPolicy } from "./identity.js";
import { guardFrom, tagsIn } from "./rules.js";

export async function iamClient(context: RequestContext): Promise<IAM> {
  return backendClient(context, "iam", (await import("@aws-sdk/client-iam")).IAM);
}

/** AWS gives a document URL-encoded, and moto does not. */
const decoded = (document = "{}"): string => (document.startsWith("%") ? decodeURIComponent(document) : document);

export async function readManagedPolicy(iam: IAM, PolicyArn: string): Promise<Policy> {
  const known = cataloguedPolicy(PolicyArn);
  if (known) return known;
  const VersionId = (await unlessRefused(iam.getPolicy({ PolicyArn })))?.Policy?.DefaultVersionId;
  const version = VersionId && (await unlessRefused(iam.getPolicyVersion({ PolicyArn, VersionId })))?.PolicyVersion;
  return version ? namedPolicy(PolicyArn, decoded(version.Document)) : unknownPolicy(PolicyArn);
}

async function policiesOf(iam: IAM, identityKind: IdentityKind, name: string, arn: string): Promise<Policy[]> {
  // Typed as a role for all three kinds, whose calls differ only in these names.
  const [kind, named] = [identityKind as "Role", { [`${identityKind}Name` as "RoleName"]: name }];
  const [inline, attached] = await Promise.all([
    allPages(async (Marker) => {
      const page = await unlessRefused(iam[`list${kind}Policies`]({ ...named, Marker }));
      return [page?.PolicyNames, page?.Marker];
    }),
    allPages(async (Marker) => {
      const page = await unlessRefused(iam[`listAttached${kind}Policies`]({ ...named, Marker }));
      return [page?.AttachedPolicies, page?.Marker];
    }),
  ]);
  return Promise.all([
    ...inline.map(async (PolicyName) => {
      const found = await unlessRefused(iam[`get${kind}Policy`]({ ...named, PolicyName }));
      return inlinePolicy(PolicyName, arn, decoded(found?.PolicyDocument));
    }),
    ...attached.map(({ PolicyArn = "" }) => readManagedPolicy(iam, PolicyArn)),
  ]);
}

async function groupPoliciesOf(iam: IAM, UserName: string): Promise<Policy[]> {
  const { Groups = [] } = (await unlessRefused(iam.listGroupsForUser({ UserName }))) ?? {};
  const lists = Groups.map(({ GroupName = "", Arn = "" }) => policiesOf(iam, "Group", GroupName, Arn));
  return (await Promise.all(lists)).flat();
}

async function describe(iam: IAM, kind: IdentityKind, name: string): Promise<Partial<Role> | undefined> {
  if (kind === "Role") return (await iam.getRole({ RoleName: name })).Role;
  if (kind === "Group") return (await iam.getGroup({ GroupName: name })).Group;
  const { User } = await iam.getUser({ UserName: name });
  return User && { ...User, RoleId: User.UserId };
}

export async function readIdentity(iam: IAM, kind: IdentityKind, name: string): Promise<Identity | undefined> {
  const found = name ? await unlessRefused(describe(iam, kind, name)) : undefined;
  if (!found) return undefined;
  const { Arn: arn = "", PermissionsBoundary: { PermissionsBoundaryArn: boundaryArn } = {} } = found;
  const inherited = kind === "User" ? await groupPoliciesOf(iam, name) : [];
  return {
    arn,
    id: found.RoleId,
    tags: tagsIn(found.Tags),
    policies: [...(await policiesOf(iam, kind, name, arn)), ...inherited],
    boundary: boundaryArn ? await readManagedPolicy(iam, boundaryArn) : undefined,
    trust: guardFrom(arn, decoded(found.AssumeRolePolicyDocument)),
    maxSessionSeconds: found.MaxSessionDuration,
  };
}
