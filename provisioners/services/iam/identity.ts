// IAM identities: roles, users and groups. Their policy calls differ only in name, as PutRolePolicy and PutUserPolicy
// do.
import type { AttachedPolicy, IAM } from "@aws-sdk/client-iam";
import type { Json, JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt, textsIn } from "../../../common/values.js";
import type { Change, Found } from "../../backend/declaration.js";
import { unlessGone } from "../../backend/gone.js";
import { service } from "../../backend/service.js";
import { reconcile } from "../../backend/values.js";
import { every, valuesOf } from "../../live/listing.js";
import type { Target } from "../../provisioner.js";
import { asWritten, inCurrentLanguage } from "./documents.js";

export const iam = service("iam", () => import("@aws-sdk/client-iam"), "IAM");

export const KINDS = ["Group", "Role", "User"] as const;
export type Kind = (typeof KINDS)[number];

export interface WithPolicies {
  AttachedPolicies: AttachedPolicy[];
}

const isAwsManaged = (arn: string): boolean => arn.includes(":iam::aws:policy/");

export class IamIdentity {
  /** Typed as a role for all three kinds, since their calls differ only in the member that names the identity. */
  private readonly kind: "Role";
  private readonly named: { RoleName: string };

  constructor(
    private readonly api: IAM,
    kind: Kind,
    name: string,
  ) {
    this.kind = kind as "Role";
    this.named = { [`${kind}Name` as "RoleName"]: name };
  }

  put(PolicyName: string | undefined, document: Json | undefined): Promise<unknown> {
    const PolicyDocument = inCurrentLanguage(document);
    return this.api[`put${this.kind}Policy`]({ ...this.named, PolicyName, PolicyDocument });
  }

  get(PolicyName: string | undefined): Promise<{ PolicyDocument?: string } | undefined> {
    return unlessGone(this.api[`get${this.kind}Policy`]({ ...this.named, PolicyName }));
  }

  remove(PolicyName: string | undefined): Promise<unknown> {
    return unlessGone(this.api[`delete${this.kind}Policy`]({ ...this.named, PolicyName }));
  }

  /** The backend may not know a recent AWS managed policy, so not finding one is no error. */
  attach(PolicyArn: string): Promise<unknown> {
    const request = this.api[`attach${this.kind}Policy`]({ ...this.named, PolicyArn });
    return isAwsManaged(PolicyArn) ? unlessGone(request) : request;
  }

  detach(PolicyArn: string | undefined): Promise<unknown> {
    return unlessGone(this.api[`detach${this.kind}Policy`]({ ...this.named, PolicyArn }));
  }

  async attachedPolicies(): Promise<WithPolicies> {
    const AttachedPolicies = await allPages(async (Marker) => {
      const page = await this.api[`listAttached${this.kind}Policies`]({ ...this.named, Marker });
      return [page.AttachedPolicies, page.Marker];
    });
    return { AttachedPolicies };
  }

  inlinePolicyNames(): Promise<string[]> {
    return allPages(async (Marker) => {
      const page = await this.api[`list${this.kind}Policies`]({ ...this.named, Marker });
      return [page.PolicyNames, page.Marker];
    });
  }

  /** IAM deletes nothing that still has policies. */
  async removeAllPolicies({ AttachedPolicies }: WithPolicies): Promise<void> {
    for (const { PolicyArn } of AttachedPolicies) await this.detach(PolicyArn);
    for (const name of await this.inlinePolicyNames()) await this.remove(name);
  }
}

export const SERVICE_ROLES = "/aws-service-role/";

/** The names of the account's identities of a kind. A service-linked role is a type of its own. */
export async function identityNames(api: IAM, kind: Kind): Promise<string[]> {
  if (kind === "Group") return valuesOf(api, "listGroups", "Groups", "GroupName");
  if (kind === "User") return valuesOf(api, "listUsers", "Users", "UserName");
  const roles = await every(api, "listRoles", "Roles");
  return roles.flatMap(({ RoleName = "", Path }) => (Path?.startsWith(SERVICE_ROLES) ? [] : RoleName));
}

const arnsIn = ({ AttachedPolicies }: WithPolicies): string[] =>
  AttachedPolicies.map(({ PolicyArn = "" }) => PolicyArn);

/** Applies `Policies` and `ManagedPolicyArns`. Those that other resources have put there stay. */
export async function setPolicies(kind: Kind, change: Change<IAM, WithPolicies>): Promise<void> {
  const { api, id, properties, previous, current, changed } = change;
  const identity = new IamIdentity(api, kind, id);
  await reconcile(
    {
      previous: textsIn(previous.ManagedPolicyArns),
      wanted: textsIn(properties.ManagedPolicyArns),
      actual: arnsIn(current),
    },
    { add: (arn) => identity.attach(arn), remove: (arn) => identity.detach(arn) },
  );
  if (!changed("Policies")) return;
  const nameOf = (policy: JsonObject): string => textAt(policy, "PolicyName") ?? "";
  await reconcile(
    { previous: objectsIn(previous.Policies), wanted: objectsIn(properties.Policies) },
    {
      keyOf: nameOf,
      add: (policy) => identity.put(nameOf(policy), policy.PolicyDocument),
      remove: (policy) => identity.remove(nameOf(policy)),
    },
  );
}

/** The names of the inline policies that resources such as an AWS::IAM::Policy have put on the identity. */
async function policiesOfOthers(kind: Kind, name: string, { lookUpAll }: Target): Promise<string[]> {
  const others = await Promise.all(["Policy", `${kind}Policy`].map(async (type) => lookUpAll?.(`AWS::IAM::${type}`)));
  return others
    .flatMap((resources = []) => resources.map(([, properties]) => properties))
    .filter((policy) => textsIn(policy[`${kind}s`] ?? policy[`${kind}Name`]).includes(name))
    .flatMap(({ PolicyName }) => textsIn(PolicyName));
}

async function actualInlinePolicies(kind: Kind, { api, id, target }: Found<IAM, unknown>): Promise<JsonObject[]> {
  const identity = new IamIdentity(api, kind, id);
  const written = new Map(objectsIn(target.properties.Policies).map((one) => [textAt(one, "PolicyName"), one]));
  const names = await identity.inlinePolicyNames();
  const others = names.every((name) => written.has(name)) ? [] : await policiesOfOthers(kind, id, target);
  const policies = [];
  for (const PolicyName of names.filter((name) => written.has(name) || !others.includes(name))) {
    const found = await identity.get(PolicyName);
    const PolicyDocument = asWritten(found?.PolicyDocument, written.get(PolicyName)?.PolicyDocument);
    if (found) policies.push({ PolicyName, PolicyDocument });
  }
  return policies;
}

/**
 * For drift. It leaves out policies that other resources attached, and does not miss AWS policies that the backend
 * lacks.
 */
export async function actualPolicies(kind: Kind, found: Found<IAM, WithPolicies>): Promise<JsonObject> {
  const { api, target, current } = found;
  const { properties, records } = target;
  const Policies = await actualInlinePolicies(kind, found);
  const written = textsIn(properties.ManagedPolicyArns);
  const ManagedPolicyArns = arnsIn(current).filter((arn) => written.includes(arn) || !records?.hasId(arn));
  for (const PolicyArn of written.filter((arn) => isAwsManaged(arn) && !ManagedPolicyArns.includes(arn))) {
    if (!(await unlessGone(api.getPolicy({ PolicyArn })))) ManagedPolicyArns.push(PolicyArn);
  }
  return { Policies, ManagedPolicyArns };
}

export function unknownPoliciesNote({ properties, current }: Found<IAM, WithPolicies>): string | undefined {
  const missing = textsIn(properties.ManagedPolicyArns).filter((arn) => !arnsIn(current).includes(arn));
  if (missing.length === 0) return undefined;
  return `The backend does not know these AWS managed policies, so they are not attached: ${missing.join(", ")}.`;
}
