import type * as api from "@aws-sdk/client-organizations";
import type { AccountContext } from "../../../api-gateway/context.js";
import { AwsError } from "../../../api-gateway/errors.js";
import { isJsonObject, parsedIfJson } from "../../../common/json.js";
import { FULL_ACCESS, SERVICE_CONTROL } from "../../../crds/organizations.js";
import type { Policy } from "../../../crds/schemas/organization.js";
import { arnOf, toPolicy, toPolicySummary, toRoot } from "../shapes.js";
import { changeOrg, type Org, readOrg } from "../store.js";
import {
  addTags,
  byId,
  drop,
  paged,
  policiesOf,
  randomId,
  requirePolicy,
  requireTarget,
  targetIds,
  violation,
} from "../tree.js";

function checkAllFeatures({ featureSet }: Org): void {
  if (featureSet !== "ALL")
    throw new AwsError(
      "PolicyTypeNotAvailableForOrganizationException",
      "Policies need an organization with all features enabled.",
    );
}

function checkContent(content: string | undefined): void {
  if (!isJsonObject(parsedIfJson(content ?? "")))
    throw new AwsError(
      "MalformedPolicyDocumentException",
      "The provided policy document does not meet the requirements of the specified policy type.",
    );
}

function checkPolicy(org: Org, policy: Policy): void {
  checkContent(policy.content);
  if (policiesOf(org).some(({ id, type, name }) => id !== policy.id && type === policy.type && name === policy.name))
    throw new AwsError("DuplicatePolicyException", "A policy with the specified name and type already exists.");
}

function requireOwnPolicy(org: Org, id: string | undefined): Policy {
  if (id === FULL_ACCESS.id)
    throw new AwsError("InvalidInputException", "You specified a policy that is managed by AWS and can't be modified.");
  return requirePolicy(org, id);
}

function attachedTo(org: Org, target: string): Policy[] {
  return policiesOf(org).filter(({ id }) =>
    org.attachments.some(({ policyId, targetId }) => policyId === id && targetId === target),
  );
}

export function CreatePolicy(
  input: api.CreatePolicyRequest,
  context: AccountContext,
): Promise<api.CreatePolicyResponse> {
  const { Type: type = SERVICE_CONTROL, Name: name = "", Description: description = "", Content: content = "" } = input;
  return changeOrg(context, (org) => {
    const policy = { id: `p-${randomId(8)}`, type, name, description, content };
    checkAllFeatures(org);
    checkPolicy(org, policy);
    org.policies.push(policy);
    addTags(org, policy.id, input.Tags);
    return { Policy: toPolicy(org, policy) };
  });
}

export async function DescribePolicy(
  { PolicyId }: api.DescribePolicyRequest,
  context: AccountContext,
): Promise<api.DescribePolicyResponse> {
  const org = await readOrg(context);
  return { Policy: toPolicy(org, requirePolicy(org, PolicyId)) };
}

export function UpdatePolicy(
  input: api.UpdatePolicyRequest,
  context: AccountContext,
): Promise<api.UpdatePolicyResponse> {
  return changeOrg(context, (org) => {
    const policy = requireOwnPolicy(org, input.PolicyId);
    const {
      Name: name = policy.name,
      Description: description = policy.description,
      Content: content = policy.content,
    } = input;
    checkPolicy(org, Object.assign(policy, { name, description, content }));
    return { Policy: toPolicy(org, policy) };
  });
}

export function DeletePolicy({ PolicyId }: api.DeletePolicyRequest, context: AccountContext): Promise<void> {
  return changeOrg(context, (org) => {
    const { id } = requireOwnPolicy(org, PolicyId);
    if (org.attachments.some(({ policyId }) => policyId === id))
      throw new AwsError("PolicyInUseException", "The policy is attached to one or more entities. Detach it first.");
    drop(org, id);
  });
}

export function AttachPolicy({ PolicyId, TargetId }: api.AttachPolicyRequest, context: AccountContext): Promise<void> {
  return changeOrg(context, (org) => {
    const [policy, targetId] = [requirePolicy(org, PolicyId), requireTarget(targetIds(org), TargetId)];
    if (!org.policyTypes.includes(policy.type))
      throw new AwsError(
        "PolicyTypeNotEnabledException",
        "This operation can be performed only for enabled policy types.",
      );
    if (attachedTo(org, targetId).includes(policy))
      throw new AwsError(
        "DuplicatePolicyAttachmentException",
        "The policy is already attached to the specified target.",
      );
    org.attachments.push({ policyId: policy.id, targetId });
  });
}

export function DetachPolicy({ PolicyId, TargetId }: api.DetachPolicyRequest, context: AccountContext): Promise<void> {
  return changeOrg(context, (org) => {
    const policy = requirePolicy(org, PolicyId);
    const alike = attachedTo(org, requireTarget(targetIds(org), TargetId)).filter(({ type }) => type === policy.type);
    if (!alike.includes(policy))
      throw new AwsError("PolicyNotAttachedException", "The policy isn't attached to the specified target.");
    if (policy.type === SERVICE_CONTROL && alike.length === 1)
      throw violation("You cannot remove the last policy attached to the specified target.");
    org.attachments = org.attachments.filter(
      ({ policyId, targetId }) => policyId !== PolicyId || targetId !== TargetId,
    );
  });
}

function toPage(org: Org, policies: Policy[], input: api.ListPoliciesRequest): api.ListPoliciesResponse {
  const { items, NextToken } = paged(
    policies.filter(({ type }) => type === input.Filter),
    input,
    byId,
  );
  return { Policies: items.map((policy) => toPolicySummary(org, policy)), NextToken };
}

export async function ListPolicies(
  input: api.ListPoliciesRequest,
  context: AccountContext,
): Promise<api.ListPoliciesResponse> {
  const org = await readOrg(context);
  return toPage(org, policiesOf(org), input);
}

export async function ListPoliciesForTarget(
  input: api.ListPoliciesForTargetRequest,
  context: AccountContext,
): Promise<api.ListPoliciesForTargetResponse> {
  const org = await readOrg(context);
  return toPage(org, attachedTo(org, requireTarget(targetIds(org), input.TargetId)), input);
}

export async function ListTargetsForPolicy(
  input: api.ListTargetsForPolicyRequest,
  context: AccountContext,
): Promise<api.ListTargetsForPolicyResponse> {
  const org = await readOrg(context);
  const policy = requirePolicy(org, input.PolicyId);
  const targets = [
    { id: org.rootId, name: "Root", kind: "root", Type: "ROOT" as const },
    ...org.units.map((unit) => ({ ...unit, kind: "ou", Type: "ORGANIZATIONAL_UNIT" as const })),
    ...org.accounts.map((account) => ({ ...account, kind: "account", Type: "ACCOUNT" as const })),
  ];
  const { items, NextToken } = paged(
    targets.filter(({ id }) => attachedTo(org, id).includes(policy)),
    input,
    byId,
  );
  return {
    Targets: items.map(({ id, name, kind, Type }) => ({ TargetId: id, Arn: arnOf(org, kind, id), Name: name, Type })),
    NextToken,
  };
}

function checkRoot({ rootId }: Org, id: string | undefined): void {
  if (id !== rootId) throw new AwsError("RootNotFoundException", "You specified a root that doesn't exist.");
}

export function EnablePolicyType(
  { RootId, PolicyType = SERVICE_CONTROL }: api.EnablePolicyTypeRequest,
  context: AccountContext,
): Promise<api.EnablePolicyTypeResponse> {
  return changeOrg(context, (org) => {
    checkRoot(org, RootId);
    checkAllFeatures(org);
    if (org.policyTypes.includes(PolicyType))
      throw new AwsError("PolicyTypeAlreadyEnabledException", "The specified policy type is already enabled.");
    org.policyTypes.push(PolicyType);
    if (PolicyType === SERVICE_CONTROL)
      org.attachments.push(...targetIds(org).map((targetId) => ({ policyId: FULL_ACCESS.id, targetId })));
    return { Root: toRoot(org) };
  });
}

export function DisablePolicyType(
  { RootId, PolicyType = SERVICE_CONTROL }: api.DisablePolicyTypeRequest,
  context: AccountContext,
): Promise<api.DisablePolicyTypeResponse> {
  return changeOrg(context, (org) => {
    checkRoot(org, RootId);
    if (!org.policyTypes.includes(PolicyType))
      throw new AwsError("PolicyTypeNotEnabledException", "The specified policy type isn't enabled.");
    org.policyTypes = org.policyTypes.filter((type) => type !== PolicyType);
    org.attachments = org.attachments.filter(({ policyId }) => requirePolicy(org, policyId).type !== PolicyType);
    return { Root: toRoot(org) };
  });
}

function describeResourcePolicy(org: Org): api.DescribeResourcePolicyResponse {
  if (!org.resourcePolicy) throw new AwsError("ResourcePolicyNotFoundException", "No resource-based policy found.");
  const { id, content } = org.resourcePolicy;
  return {
    ResourcePolicy: { ResourcePolicySummary: { Id: id, Arn: arnOf(org, "resourcepolicy", id) }, Content: content },
  };
}

export function PutResourcePolicy(
  { Content: content = "", Tags }: api.PutResourcePolicyRequest,
  context: AccountContext,
): Promise<api.PutResourcePolicyResponse> {
  checkContent(content);
  return changeOrg(context, (org) => {
    org.resourcePolicy = { id: org.resourcePolicy?.id ?? `rp-${randomId(8)}`, content };
    addTags(org, org.resourcePolicy.id, Tags);
    return describeResourcePolicy(org);
  });
}

export async function DescribeResourcePolicy(
  _input: object,
  context: AccountContext,
): Promise<api.DescribeResourcePolicyResponse> {
  return describeResourcePolicy(await readOrg(context));
}

export function DeleteResourcePolicy(_input: object, context: AccountContext): Promise<void> {
  return changeOrg(context, (org) => {
    drop(org, describeResourcePolicy(org).ResourcePolicy?.ResourcePolicySummary?.Id ?? "");
    org.resourcePolicy = undefined;
  });
}
