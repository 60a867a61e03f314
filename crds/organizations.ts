// Reading an Organization's tree.
import type { Organization, OrganizationSpec, Policy } from "./schemas/organization.js";

/** The service principals for stack sets. AWS uses the first, and some tools know only the second. */
export const STACK_SETS_PRINCIPALS = [
  "member.org.stacksets.cloudformation.amazonaws.com",
  "stacksets.cloudformation.amazonaws.com",
];

export const SERVICE_CONTROL = "SERVICE_CONTROL_POLICY";

export const FULL_ACCESS: Policy = {
  id: "p-FullAWSAccess",
  type: SERVICE_CONTROL,
  name: "FullAWSAccess",
  description: "Allows access to every operation",
  content: JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "*", Resource: "*" }] }),
};

/** Service control policies never bind the management account. */
export function hasServiceControl({ metadata, spec }: Organization, accountId: string): boolean {
  return accountId !== metadata.name && spec.policyTypes.includes(SERVICE_CONTROL);
}

export function organizationOf(organizations: Organization[], accountId: string): Organization | undefined {
  return organizations.find(({ spec }) => spec.accounts.some(({ id }) => id === accountId));
}

export function isParent({ rootId, units }: OrganizationSpec, id: string | undefined): boolean {
  return id === rootId || units.some((unit) => unit.id === id);
}

/** The ids on the path from the root down to the unit or account itself. */
export function lineageOf(spec: OrganizationSpec, id: string): string[] {
  const parentId = (spec.units.find((unit) => unit.id === id) ?? spec.accounts.find((account) => account.id === id))
    ?.parentId;
  return parentId === undefined ? [id] : [...lineageOf(spec, parentId), id];
}

export function trustsStackSets({ services }: OrganizationSpec): boolean {
  return services.some(({ principal }) => STACK_SETS_PRINCIPALS.includes(principal));
}

export function administersStackSets({ delegations }: OrganizationSpec, accountId: string): boolean {
  return delegations.some((one) => one.accountId === accountId && STACK_SETS_PRINCIPALS.includes(one.principal));
}

/** An organization as a service-managed stack set sees it. */
export interface OrganizationView {
  /** The accounts at any depth, but for the management account. Undefined if there is no such unit. */
  accountsUnder(parentId: string): string[] | undefined;
  has(accountId: string): boolean;
  isClosed(accountId: string): boolean;
}

/** Undefined unless the organization has given stack sets trusted access. */
export function viewOf(organization: Organization | undefined): OrganizationView | undefined {
  if (!organization || !trustsStackSets(organization.spec)) return undefined;
  const { spec, metadata } = organization;
  const members = spec.accounts.filter(({ id }) => id !== metadata.name);
  return {
    accountsUnder: (parentId) =>
      isParent(spec, parentId)
        ? members.filter((member) => lineageOf(spec, member.parentId).includes(parentId)).map(({ id }) => id)
        : undefined,
    has: (accountId) => members.some(({ id }) => id === accountId),
    isClosed: (accountId) => members.some(({ id, closed }) => id === accountId && closed),
  };
}
