import type { IAM } from "@aws-sdk/client-iam";
import { textsIn } from "../../../common/values.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { reconcile } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";
import { asWritten, documentText, inCurrentLanguage } from "./documents.js";
import {
  actualPolicies,
  iam,
  IamIdentity,
  identityNames,
  setPolicies,
  unknownPoliciesNote,
  type WithPolicies,
} from "./identity.js";
import { OIDCProvider } from "./oidc-provider.js";
import { inlinePolicy, ManagedPolicy, Policy } from "./policies.js";
import { ServerCertificate } from "./server-certificate.js";
import { ServiceLinkedRole } from "./service-linked-role.js";
import { AccessKey, Group, User, UserToGroupAddition } from "./users.js";

const Role = declare<IAM, WithPolicies & { RoleId?: string; AssumeRolePolicyDocument?: string }>(iam, {
  read: async ({ api, id }) => ({
    ...(await api.getRole({ RoleName: id })).Role,
    ...(await new IamIdentity(api, "Role", id).attachedPolicies()),
  }),
  list: (api) => identityNames(api, "Role"),
  aliases: { PermissionsBoundary: ["PermissionsBoundary.PermissionsBoundaryArn"] },
  actual: async (found) => ({
    ...(await actualPolicies("Role", found)),
    AssumeRolePolicyDocument: asWritten(
      found.current.AssumeRolePolicyDocument,
      found.properties.AssumeRolePolicyDocument,
    ),
  }),
  create: ({ send, resource, properties, text }) =>
    send("createRole", {
      RoleName: resource.name,
      AssumeRolePolicyDocument: documentText(properties.AssumeRolePolicyDocument),
      PermissionsBoundary: text("PermissionsBoundary"),
      Description: text("Description") ?? "",
    }),
  async update({ api, send, id: RoleName, properties, text, changed }) {
    if (changed("AssumeRolePolicyDocument")) {
      const PolicyDocument = inCurrentLanguage(properties.AssumeRolePolicyDocument);
      await api.updateAssumeRolePolicy({ RoleName, PolicyDocument });
    }
    if (changed("Description", "MaxSessionDuration")) await send("updateRole", { RoleName });
    if (!changed("PermissionsBoundary")) return;
    if (text("PermissionsBoundary")) await send("putRolePermissionsBoundary", { RoleName });
    else await unlessGone(api.deleteRolePermissionsBoundary({ RoleName }));
  },
  configure: (change) => setPolicies("Role", change),
  async delete({ api, id, current }) {
    await new IamIdentity(api, "Role", id).removeAllPolicies(current);
    await api.deleteRole({ RoleName: id });
  },
  tags: {
    add: ({ api, id }, tags) => api.tagRole({ RoleName: id, Tags: toTagList(tags) }),
    remove: ({ api, id }, TagKeys) => api.untagRole({ RoleName: id, TagKeys }),
  },
  attributes: ({ current }) => ({ RoleId: current.RoleId }),
  defaults: { Description: "", MaxSessionDuration: 3600 },
  applies: ["AssumeRolePolicyDocument", "Description", "ManagedPolicyArns", "PermissionsBoundary", "Policies"],
  note: unknownPoliciesNote,
});

const InstanceProfile = declare(iam, {
  read: async ({ api, id }) => (await api.getInstanceProfile({ InstanceProfileName: id })).InstanceProfile,
  actual: ({ current }) => ({ Roles: current.Roles?.map(({ RoleName = "" }) => RoleName) ?? [] }),
  list: (api) => valuesOf(api, "listInstanceProfiles", "InstanceProfiles", "InstanceProfileName"),
  create: ({ send, resource }) => send("createInstanceProfile", { InstanceProfileName: resource.name }),
  configure({ api, id: InstanceProfileName, properties, current }) {
    const actual = current.Roles?.map(({ RoleName }) => RoleName) ?? [];
    return reconcile(
      { previous: actual, wanted: textsIn(properties.Roles), actual },
      {
        add: (RoleName) => api.addRoleToInstanceProfile({ InstanceProfileName, RoleName }),
        remove: (RoleName) => api.removeRoleFromInstanceProfile({ InstanceProfileName, RoleName }),
      },
    );
  },
  async delete({ api, id: InstanceProfileName, current: { Roles = [] } }) {
    for (const { RoleName } of Roles) await api.removeRoleFromInstanceProfile({ InstanceProfileName, RoleName });
    await api.deleteInstanceProfile({ InstanceProfileName });
  },
  applies: ["Roles"],
});

export const iamTypes = {
  AccessKey,
  Group,
  GroupPolicy: inlinePolicy("Group"),
  InstanceProfile,
  ManagedPolicy,
  OIDCProvider,
  Policy,
  Role,
  RolePolicy: inlinePolicy("Role"),
  ServerCertificate,
  ServiceLinkedRole,
  User,
  UserPolicy: inlinePolicy("User"),
  UserToGroupAddition,
};
