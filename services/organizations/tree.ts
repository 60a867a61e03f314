// Finding the parts of an organization, and the rules that hold for all of them.
import { randomInt } from "node:crypto";
import type * as api from "@aws-sdk/client-organizations";
import { AwsError } from "../../api-gateway/errors.js";
import { page } from "../../api-gateway/protocols/paging.js";
import { areTooMany, type Tag, withTags } from "../../api-gateway/records/tags.js";
import { FULL_ACCESS, isParent, SERVICE_CONTROL } from "../../crds/organizations.js";
import type { Member, Policy, Unit } from "../../crds/schemas/organization.js";
import type { Org } from "./store.js";

const PAGE_SIZE = 20;

export function randomId(length: number, alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"): string {
  return Array.from({ length }, () => alphabet.charAt(randomInt(alphabet.length))).join("");
}

export function violation(message: string): AwsError {
  return new AwsError("ConstraintViolationException", message);
}

function required<T>(found: T | undefined, kind: string, message: string): T {
  if (found !== undefined) return found;
  throw new AwsError(`${kind}NotFoundException`, message);
}

export function requireParent(org: Org, id: string | undefined, kind = "Parent"): string {
  return required(
    isParent(org, id) ? id : undefined,
    kind,
    "We can't find a root or OU with the ParentId that you specified.",
  );
}

export function requireUnit({ units }: Org, id: string | undefined): Unit {
  return required(
    units.find((unit) => unit.id === id),
    "OrganizationalUnit",
    "You specified an organizational unit that doesn't exist.",
  );
}

export function requireMember({ accounts }: Org, id: string | undefined): Member {
  return required(
    accounts.find((account) => account.id === id),
    "Account",
    "You specified an account that doesn't exist.",
  );
}

export function policiesOf({ policies }: Org): Policy[] {
  return [FULL_ACCESS, ...policies];
}

export function requirePolicy(org: Org, id: string | undefined): Policy {
  return required(
    policiesOf(org).find((policy) => policy.id === id),
    "Policy",
    "You specified a policy that doesn't exist.",
  );
}

/** What a policy can be attached to. */
export function targetIds({ rootId, units, accounts }: Org): string[] {
  return [rootId, ...[...units, ...accounts].map(({ id }) => id)];
}

export function requireTarget(ids: (string | undefined)[], id: string | undefined): string {
  return required(ids.includes(id) ? id : undefined, "Target", "You specified a target that doesn't exist.");
}

/** As on AWS, a new unit or account gets the FullAWSAccess policy. */
export function grantFullAccess(org: Org, targetId: string): void {
  if (org.policyTypes.includes(SERVICE_CONTROL)) org.attachments.push({ policyId: FULL_ACCESS.id, targetId });
}

export function tagsOf({ tags }: Org, id: string): Tag[] {
  return tags.filter(({ resourceId }) => resourceId === id).map(({ key, value }) => ({ Key: key, Value: value }));
}

export function setTags(org: Org, resourceId: string, tags: Tag[]): void {
  if (areTooMany(tags)) throw violation("You have exceeded the number of tags allowed on this resource.");
  org.tags = [
    ...org.tags.filter((tag) => tag.resourceId !== resourceId),
    ...tags.map(({ Key: key, Value: value }) => ({ resourceId, key, value })),
  ];
}

export function addTags(org: Org, id: string, added: api.Tag[] | undefined): void {
  setTags(org, id, withTags(tagsOf(org, id), added));
}

/** Removes a unit, an account or a policy, with all that refers to it. */
export function drop(org: Org, id: string): void {
  const others = <T extends { id: string }>(list: T[]): T[] => list.filter((one) => one.id !== id);
  Object.assign(org, { units: others(org.units), accounts: others(org.accounts), policies: others(org.policies) });
  org.attachments = org.attachments.filter(({ targetId }) => targetId !== id);
  setTags(org, id, []);
}

export function paged<T>(
  items: T[],
  input: { NextToken?: string; MaxResults?: number },
  keyOf: (item: T) => string,
): { items: T[]; NextToken?: string } {
  return page(items, input.NextToken, {
    keyOf,
    size: input.MaxResults ?? PAGE_SIZE,
    errorCode: "InvalidInputException",
  });
}

export const byId = ({ id }: { id: string }): string => id;

/** An account that CreateAccount did not make has no name or address of its own. */
export function existingAccount(id: string, parentId: string): Member {
  return {
    id,
    parentId,
    name: id,
    email: `${id}@example.com`,
    joinedMethod: "INVITED",
    joinedAt: new Date().toISOString(),
  };
}
