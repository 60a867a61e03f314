import type { IAM } from "@aws-sdk/client-iam";
import type { Json, JsonObject } from "../../../common/json.js";
import { textAt, textsIn } from "../../../common/values.js";
import type { Change, Found } from "../../backend/declaration.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { only, reconcile } from "../../backend/values.js";
import { under, valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";
import {
  actualPolicies,
  iam,
  IamIdentity,
  identityNames,
  setPolicies,
  unknownPoliciesNote,
  type WithPolicies,
} from "./identity.js";
import { MADE_BY_CONFIGURE } from "./policies.js";

interface Membership {
  GroupName: string | undefined;
  UserName: string | undefined;
}

function setMemberships(api: IAM, previous: Membership[], wanted: Membership[]): Promise<void> {
  return reconcile(
    { previous, wanted },
    { add: (one) => api.addUserToGroup(one), remove: (one) => unlessGone(api.removeUserFromGroup(one)) },
  );
}

async function setLoginProfile({ api, send, id: UserName, properties }: Change<IAM, unknown>): Promise<void> {
  const from = properties.LoginProfile;
  const exists = await unlessGone(api.getLoginProfile({ UserName }));
  if (from) await send(exists ? "updateLoginProfile" : "createLoginProfile", { UserName }, { from });
  else if (exists) await api.deleteLoginProfile({ UserName });
}

/** For drift. It leaves out the groups that an AWS::IAM::UserToGroupAddition has put the user in. */
async function actualGroups({ api, id: UserName, target }: Found<IAM, unknown>): Promise<string[]> {
  const { Groups = [] } = await api.listGroupsForUser({ UserName });
  const additions = (await target.lookUpAll?.("AWS::IAM::UserToGroupAddition")) ?? [];
  const added = additions
    .flatMap(([, properties]) => additionsIn(properties))
    .filter((one) => one.UserName === UserName);
  return Groups.map(({ GroupName = "" }) => GroupName).filter(
    (name) => textsIn(target.properties.Groups).includes(name) || !added.some(({ GroupName }) => GroupName === name),
  );
}

/** IAM never returns the password, and moto forgets `PasswordResetRequired`, so this tells only whether there is one. */
async function actualLoginProfile({ api, id: UserName, properties }: Found<IAM, unknown>): Promise<Json> {
  return (await unlessGone(api.getLoginProfile({ UserName }))) ? (properties.LoginProfile ?? {}) : null;
}

export const User = declare(iam, {
  read: async ({ api, id }) => ({
    ...(await api.getUser({ UserName: id })).User,
    ...(await new IamIdentity(api, "User", id).attachedPolicies()),
  }),
  aliases: { PermissionsBoundary: ["PermissionsBoundary.PermissionsBoundaryArn"] },
  list: (api) => identityNames(api, "User"),
  create: ({ api, resource, text }) =>
    api.createUser({ UserName: resource.name, Path: text("Path"), PermissionsBoundary: text("PermissionsBoundary") }),
  async update({ api, send, id: UserName, text, changed }) {
    const setBoundary = text("PermissionsBoundary") ? "putUserPermissionsBoundary" : "deleteUserPermissionsBoundary";
    if (changed("PermissionsBoundary")) await send(setBoundary, { UserName });
    if (!changed("Path")) return;
    // moto keys tags by the ARN, which includes the path, so set them again after the change.
    const { Tags = [] } = await api.listUserTags({ UserName });
    await api.updateUser({ UserName, NewPath: text("Path") ?? "/" });
    if (Tags.length > 0) await api.tagUser({ UserName, Tags });
  },
  actual: async (found) => ({
    ...(await actualPolicies("User", found)),
    Groups: await actualGroups(found),
    LoginProfile: await actualLoginProfile(found),
  }),
  async configure(change) {
    const { api, id: UserName, properties, previous, changed } = change;
    const memberships = ({ Groups }: JsonObject): Membership[] =>
      textsIn(Groups).map((GroupName) => ({ GroupName, UserName }));
    await setPolicies("User", change);
    await setMemberships(api, memberships(previous), memberships(properties));
    if (changed("LoginProfile")) await setLoginProfile(change);
  },
  async delete({ api, id: UserName, current }) {
    await new IamIdentity(api, "User", UserName).removeAllPolicies(current);
    const { Groups = [] } = await api.listGroupsForUser({ UserName });
    for (const { GroupName } of Groups) await unlessGone(api.removeUserFromGroup({ GroupName, UserName }));
    await unlessGone(api.deleteLoginProfile({ UserName }));
    await api.deleteUser({ UserName });
  },
  tags: {
    add: ({ api, id }, tags) => api.tagUser({ UserName: id, Tags: toTagList(tags) }),
    remove: ({ api, id }, TagKeys) => api.untagUser({ UserName: id, TagKeys }),
  },
  applies: ["Groups", "LoginProfile", "ManagedPolicyArns", "Path", "PermissionsBoundary", "Policies"],
  note: unknownPoliciesNote,
});

export const Group = declare<IAM, WithPolicies & { Arn?: string }>(iam, {
  read: async ({ api, id }) => ({
    ...(await api.getGroup({ GroupName: id })).Group,
    ...(await new IamIdentity(api, "Group", id).attachedPolicies()),
  }),
  list: (api) => identityNames(api, "Group"),
  create: ({ send, resource }) => send("createGroup", { GroupName: resource.name }),
  async update({ api, id: GroupName, text, changed }) {
    if (changed("Path")) await api.updateGroup({ GroupName, NewPath: text("Path") ?? "/" });
  },
  actual: (found) => actualPolicies("Group", found),
  configure: (change) => setPolicies("Group", change),
  async delete({ api, id, current }) {
    await new IamIdentity(api, "Group", id).removeAllPolicies(current);
    await api.deleteGroup({ GroupName: id });
  },
  attributes: ({ current }) => ({ Arn: current.Arn }),
  applies: ["ManagedPolicyArns", "Path", "Policies"],
  note: unknownPoliciesNote,
});

function additionsIn(properties: JsonObject): Membership[] {
  return textsIn(properties.Users).map((UserName) => ({ GroupName: textAt(properties, "GroupName"), UserName }));
}

export const UserToGroupAddition = declare(iam, {
  ...MADE_BY_CONFIGURE,
  async read({ api, text, properties }) {
    const { Users = [] } = await api.getGroup({ GroupName: text("GroupName") });
    return textsIn(properties.Users).map((name) => Users.find(({ UserName }) => UserName === name));
  },
  isInEffect: (users) => users.every(Boolean),
  // `isInEffect` has found each of the users in the group.
  actual: ({ properties }) => only(properties, ["GroupName", "Users"]),
  configure: ({ api, properties, previous }) => setMemberships(api, additionsIn(previous), additionsIn(properties)),
  delete: ({ api, properties }) => setMemberships(api, additionsIn(properties), []),
  applies: ["GroupName", "Users"],
});

export const AccessKey = declare(iam, {
  read: async ({ send, id }) =>
    (await send("listAccessKeys")).AccessKeyMetadata?.find(({ AccessKeyId }) => AccessKeyId === id),
  find: async ({ send }) => (await send("listAccessKeys")).AccessKeyMetadata?.map((key) => key.AccessKeyId) ?? [],
  allowsDuplicates: true,
  discover: (api) =>
    under(identityNames(api, "User"), async (UserName) =>
      (await valuesOf(api, "listAccessKeys", "AccessKeyMetadata", "AccessKeyId", { UserName })).map((identifier) => ({
        identifier,
        properties: { UserName },
      })),
    ),
  async create({ send, storedAttributes }) {
    const { AccessKey: key } = await send("createAccessKey");
    if (key?.SecretAccessKey) storedAttributes.SecretAccessKey = key.SecretAccessKey;
    return key?.AccessKeyId;
  },
  async configure({ send, id, changed }) {
    if (changed("Status")) await send("updateAccessKey", { AccessKeyId: id });
  },
  delete: ({ send, id }) => send("deleteAccessKey", { AccessKeyId: id }),
  attributes: ({ storedAttributes }) => ({ SecretAccessKey: storedAttributes.SecretAccessKey }),
  defaults: { Status: "Active" },
  accepts: ["Serial"],
  note: () => "The gateway does not take this key as its user's or its account's.",
});
