// What an account's organization adds to a decision: its service control policies, and its condition keys.
import type { ConditionKeys } from "../../common/iam/patterns.js";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import { FULL_ACCESS, hasServiceControl, lineageOf } from "../../crds/organizations.js";
import type { Organization } from "../../crds/schemas/organization.js";

export function serviceControlPolicies(organization: Organization | undefined, accountId: string): Policy[][] {
  if (!organization || !hasServiceControl(organization, accountId)) return [];
  const { spec } = organization;
  const policies = [FULL_ACCESS, ...spec.policies].filter(({ type }) => type === FULL_ACCESS.type);
  return lineageOf(spec, accountId).map((target) =>
    policies
      .filter(({ id }) => spec.attachments.some(({ policyId, targetId }) => policyId === id && targetId === target))
      .map(({ id, name, content }) => namedPolicy(`${name} (${id})`, content)),
  );
}

/** `side` is whose keys they are: the principal's or the resource's. */
export function organizationKeys(
  side: "principal" | "resource",
  organization: Organization | undefined,
  accountId: string,
): ConditionKeys {
  const spec = organization?.spec;
  return {
    [`aws:${side}orgid`]: spec ? [spec.id] : [],
    [`aws:${side}orgpaths`]: spec ? [`${[spec.id, ...lineageOf(spec, accountId).slice(0, -1)].join("/")}/`] : [],
  };
}
