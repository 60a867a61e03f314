import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, type CrdDefinition } from "./common.js";

const unit = z.object({
  id: z.string().describe("The id of the unit or the account."),
  name: z.string().describe("The name of the unit or the account."),
  parentId: z.string().describe("The id of the root or the unit that contains it."),
});
export type Unit = z.infer<typeof unit>;

const member = unit.extend({
  email: z.string().describe("The account's email address."),
  joinedMethod: z
    .enum(["INVITED", "CREATED"])
    .describe("Whether the account was invited or was created in the organization."),
  joinedAt: z.string().describe("When the account joined."),
  closed: z.boolean().optional().describe("The account has been closed."),
});
export type Member = z.infer<typeof member>;

const creation = z.object({
  id: z.string().describe("The id of the CreateAccount request."),
  name: z.string().describe("The new account's name."),
  email: z.string().describe("The new account's email address."),
  roleName: z.string().describe("The role to make in the new account, for the management account to assume."),
  accountId: z.string().describe("The id chosen for the new account."),
  state: z.enum(["IN_PROGRESS", "SUCCEEDED", "FAILED"]).describe("How far the request is."),
  failureReason: z
    .enum(["ACCOUNT_LIMIT_EXCEEDED", "EMAIL_ALREADY_EXISTS", "INTERNAL_FAILURE"])
    .optional()
    .describe("Why the request failed."),
  requestedAt: z.string().describe("When the request was made."),
  completedAt: z.string().optional().describe("When the request succeeded or failed."),
});
export type AccountCreation = z.infer<typeof creation>;

const policy = z.object({
  id: z.string().describe("The policy's id."),
  type: z.string().describe("The policy's type, such as SERVICE_CONTROL_POLICY."),
  name: z.string().describe("The policy's name."),
  description: z.string().describe("The policy's description."),
  content: z.string().describe("The policy document, as JSON text."),
});
export type Policy = z.infer<typeof policy>;

const invitation = z.object({
  id: z.string().describe("The id of the invitation's handshake."),
  accountId: z.string().describe("The id of the invited account."),
  state: z.enum(["OPEN", "ACCEPTED", "DECLINED", "CANCELED"]).describe("Whether and how the invitation was answered."),
  requestedAt: z.string().describe("When the invitation was sent."),
  notes: z.string().optional().describe("The inviter's message."),
});
export type Invitation = z.infer<typeof invitation>;

const spec = z.object({
  id: z.string().describe("The organization's id."),
  rootId: z.string().describe("The id of the organization's root."),
  featureSet: z
    .enum(["ALL", "CONSOLIDATED_BILLING"])
    .describe("Whether it has all features, or only consolidated billing."),
  units: z.array(unit).describe("The organizational units."),
  accounts: z.array(member).describe("The accounts in the organization, including the management account."),
  creations: z.array(creation).describe("Requests for new accounts. The operator makes their namespaces."),
  invitations: z.array(invitation).describe("Invitations to existing accounts."),
  policyTypes: z.array(z.string()).describe("The policy types that are enabled."),
  policies: z.array(policy).describe("The organization's policies. Only service control policies are enforced."),
  attachments: z
    .array(
      z.object({
        policyId: z.string().describe("The policy's id."),
        targetId: z.string().describe("The id of the root, unit or account that it is attached to."),
      }),
    )
    .describe("Which policy is attached where."),
  resourcePolicy: z
    .object({
      id: z.string().describe("The resource policy's id."),
      content: z.string().describe("The policy document, as JSON text."),
    })
    .optional()
    .describe("The organization's resource policy. It is stored, not enforced."),
  services: z
    .array(
      z.object({
        principal: z.string().describe("The service principal."),
        since: z.string().describe("When access was enabled."),
      }),
    )
    .describe("The AWS services that have trusted access."),
  delegations: z
    .array(
      z.object({
        principal: z.string().describe("The service principal that the account administers."),
        since: z.string().describe("When the account was registered."),
        accountId: z.string().describe("The administrator's account id."),
      }),
    )
    .describe("The delegated administrators."),
  tags: z
    .array(
      z.object({
        resourceId: z.string().describe("The id of what is tagged, such as a unit, an account or a policy."),
        key: z.string().describe("The tag's key."),
        value: z.string().describe("The tag's value."),
      }),
    )
    .describe("The tags of everything in the organization."),
});

export type OrganizationSpec = z.infer<typeof spec>;
export interface Organization extends KubeObject {
  spec: OrganizationSpec;
}

export const organizationCrd: CrdDefinition = {
  kind: "Organization",
  plural: "organizations",
  clusterScoped: true,
  description: "An AWS organization, named by its management account's id. Tenants must not be able to write these.",
  spec,
  columns: [{ name: "ID", type: "string", jsonPath: ".spec.id" }, AGE_COLUMN],
};
