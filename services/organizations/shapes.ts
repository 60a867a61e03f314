// Converts what is stored into the API's shapes.
import type * as api from "@aws-sdk/client-organizations";
import { FULL_ACCESS, lineageOf, SERVICE_CONTROL } from "../../crds/organizations.js";
import type { AccountCreation, Member, Policy, Unit } from "../../crds/schemas/organization.js";
import type { Org } from "./store.js";
import { requireMember } from "./tree.js";

export function arnOf({ partition, managementId, id }: Org, kind: string, ...path: string[]): string {
  return `arn:${partition}:organizations::${managementId}:${[kind, id, ...path].join("/")}`;
}

function pathOf(org: Org, id: string): string {
  return `${[org.id, ...lineageOf(org, id)].join("/")}/`;
}

export function toOrganization(org: Org): api.Organization {
  return {
    Id: org.id,
    Arn: arnOf(org, "organization"),
    FeatureSet: org.featureSet,
    MasterAccountArn: arnOf(org, "account", org.managementId),
    MasterAccountId: org.managementId,
    MasterAccountEmail: requireMember(org, org.managementId).email,
    AvailablePolicyTypes: org.featureSet === "ALL" ? [{ Type: SERVICE_CONTROL, Status: "ENABLED" }] : [],
  };
}

export function toRoot(org: Org): api.Root {
  const PolicyTypes = org.policyTypes.map((type) => ({ Type: type as api.PolicyType, Status: "ENABLED" as const }));
  return { Id: org.rootId, Arn: arnOf(org, "root", org.rootId), Name: "Root", PolicyTypes };
}

export function toUnit(org: Org, { id, name }: Unit): api.OrganizationalUnit {
  return { Id: id, Arn: arnOf(org, "ou", id), Name: name, Path: pathOf(org, id) };
}

export function toAccount(org: Org, { id, name, email, closed, joinedMethod, joinedAt }: Member): api.Account {
  return {
    Id: id,
    Arn: arnOf(org, "account", id),
    Name: name,
    Email: email,
    Status: closed ? "SUSPENDED" : "ACTIVE",
    State: closed ? "CLOSED" : "ACTIVE",
    Paths: [pathOf(org, id)],
    JoinedMethod: joinedMethod,
    JoinedTimestamp: new Date(joinedAt),
  };
}

export function toCreateAccountStatus({
  id,
  name,
  state,
  accountId,
  failureReason,
  requestedAt,
  completedAt,
}: AccountCreation): api.CreateAccountStatus {
  return {
    Id: id,
    AccountName: name,
    State: state,
    AccountId: state === "SUCCEEDED" ? accountId : undefined,
    FailureReason: failureReason,
    RequestedTimestamp: new Date(requestedAt),
    CompletedTimestamp: completedAt === undefined ? undefined : new Date(completedAt),
  };
}

export function toPolicySummary(org: Org, { id, type, name, description }: Policy): api.PolicySummary {
  const AwsManaged = id === FULL_ACCESS.id;
  const Arn = AwsManaged
    ? `arn:${org.partition}:organizations::aws:policy/${type.toLowerCase()}/${id}`
    : arnOf(org, "policy", type.toLowerCase(), id);
  return { Id: id, Arn, Name: name, Description: description, Type: type as api.PolicyType, AwsManaged };
}

export function toPolicy(org: Org, policy: Policy): api.Policy {
  return { PolicySummary: toPolicySummary(org, policy), Content: policy.content };
}
