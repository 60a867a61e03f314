// Decides a request by all the policies that bear on it, in the order that AWS documents. It denies only when certain:
// where it cannot be told whether a statement applies, an Allow counts and a Deny does not.
import type { JsonObject } from "../json.js";
import { type Access, applies, type Policy } from "./policy.js";

export type PolicyKind = "organization" | "resource" | "identity" | "boundary" | "session";

export interface Requester {
  type: "AWS" | "Service";
  /** A resource policy that has one of these needs no other policy: a session's ARN, a user's, or a service's name. */
  names: string[];
  /** One that has this needs no identity policy. */
  roleArn?: string;
  /** One that has only these leaves the decision to the account's own policies. */
  accountNames: string[];
  /** Undefined for an account's root, which needs none. */
  identity: Policy[] | undefined;
  boundary?: Policy;
  session?: Policy[];
  /** The service control policies of each level, from the organization's root down to the account. */
  organization?: Policy[][];
}

export interface ResourceSide {
  policies: Policy[];
  /** They must allow the request, as a key's and a role's must, and those in another account. */
  isRequired?: boolean;
  isInOtherAccount?: boolean;
}

export interface Match {
  kind: PolicyKind;
  policy: string;
  statement: JsonObject;
}

export type Decision =
  | { outcome: "allowed"; matches: Match[] }
  | ({ outcome: "explicitDeny" } & Match)
  /** No policy of this kind allows it. */
  | { outcome: "implicitDeny"; kind: PolicyKind };

type Grant = "direct" | "role" | "account";

function matchesIn(kind: PolicyKind, policies: Policy[], access: Access, effect: "Allow" | "Deny"): Match[] {
  const counts = (statement: JsonObject): boolean =>
    statement.Effect === effect && (applies(statement, access) ?? effect === "Allow");
  return policies.flatMap(({ name, statements = [] }) =>
    statements.filter(counts).map((statement) => ({ kind, policy: name, statement })),
  );
}

function explicitDenyOf(requester: Requester, access: Access, resource: Policy[]): Match | undefined {
  const {
    type,
    names,
    roleArn = "",
    accountNames,
    organization = [],
    identity = [],
    boundary,
    session = [],
  } = requester;
  const principal = { type, names: [...names, roleArn, ...accountNames] };
  return [
    ...matchesIn("organization", organization.flat(), access, "Deny"),
    ...matchesIn("resource", resource, { ...access, principal }, "Deny"),
    ...matchesIn("identity", identity, access, "Deny"),
    ...matchesIn("boundary", boundary ? [boundary] : [], access, "Deny"),
    ...matchesIn("session", session, access, "Deny"),
  ][0];
}

/** Collects the statements that allow a request. */
class Allowance {
  readonly matches: Match[] = [];

  constructor(private readonly access: Access) {}

  by(kind: PolicyKind, policies: Policy[], principal?: Access["principal"]): boolean {
    const found = matchesIn(kind, policies, { ...this.access, principal }, "Allow");
    this.matches.push(...found);
    return found.length > 0 || policies.some(({ statements }) => !statements);
  }

  /** The most that the resource's policies give the requester. */
  byResource(policies: Policy[], { type, names, roleArn, accountNames }: Requester): Grant | undefined {
    if (this.by("resource", policies, { type, names })) return "direct";
    if (roleArn !== undefined && this.by("resource", policies, { type, names: [roleArn] })) return "role";
    return this.by("resource", policies, { type, names: accountNames }) ? "account" : undefined;
  }

  /** The first of the requester's own kinds of policy that does not allow it. */
  lackingIn({ identity, boundary, session }: Requester, grant: Grant | undefined): PolicyKind | undefined {
    const hasIdentity = !identity || this.by("identity", identity);
    if (grant === "direct") return undefined;
    if (!hasIdentity && grant !== "role") return "identity";
    if (boundary && !this.by("boundary", [boundary])) return "boundary";
    return session && !this.by("session", session) ? "session" : undefined;
  }
}

export function decide(requester: Requester, access: Access, side: ResourceSide = { policies: [] }): Decision {
  const denied = explicitDenyOf(requester, access, side.policies);
  if (denied) return { outcome: "explicitDeny", ...denied };
  const allowance = new Allowance(access);
  if (requester.organization?.some((level) => !allowance.by("organization", level)))
    return { outcome: "implicitDeny", kind: "organization" };
  const grant = allowance.byResource(side.policies, requester);
  const own = allowance.lackingIn(requester, side.isInOtherAccount ? undefined : grant);
  const isShut = !grant && (side.isRequired === true || side.isInOtherAccount === true);
  // Across accounts, the caller's side is asked first.
  const kind = isShut && !(side.isInOtherAccount && own) ? "resource" : own;
  return kind ? { outcome: "implicitDeny", kind } : { outcome: "allowed", matches: allowance.matches };
}
