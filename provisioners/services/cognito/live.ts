import type { CognitoIdentityProvider, UserPoolType } from "@aws-sdk/client-cognito-identity-provider";
import { sameValue } from "../../../common/equality.js";
import type { Json } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { asText, objectsIn, textAt, textsIn } from "../../../common/values.js";
import type { Change, Found } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { only } from "../../backend/values.js";
import { handlerError, refused } from "../../live/errors.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { readBack } from "../../live/read-back.js";
import { triggerNote } from "./trigger-note.js";

const cognito = service(
  "cognito-idp",
  () => import("@aws-sdk/client-cognito-identity-provider"),
  "CognitoIdentityProvider",
);

const CUSTOM = /^(dev:)?custom:/;

/** UpdateUserPool has no members for these. */
const FIXED = ["AliasAttributes", "UsernameAttributes", "UsernameConfiguration"];
const MFA_SETTINGS = [
  ...["EnabledMfas", "EmailAuthenticationMessage", "EmailAuthenticationSubject"],
  ...["WebAuthnFactorConfiguration", "WebAuthnRelyingPartyID", "WebAuthnUserVerification"],
];

type PoolChange = Change<CognitoIdentityProvider, UserPoolType>;

async function addAttributes({ send, id, properties, current }: PoolChange): Promise<void> {
  const known = current.SchemaAttributes?.map(({ Name = "" }) => Name.replace(CUSTOM, "")) ?? [];
  const CustomAttributes = objectsIn(properties.Schema).filter(({ Name }) => !known.includes(asText(Name) ?? ""));
  if (CustomAttributes.length > 0)
    await send("addCustomAttributes", { UserPoolId: id }, { from: { CustomAttributes } });
}

/** The attributes that the template names, or else the custom ones. No update can remove another, such as one that a rollback has left. */
function actualSchema({ properties, current }: Found<CognitoIdentityProvider, UserPoolType>): object[] {
  const written = objectsIn(properties.Schema).map(({ Name }) => Name);
  const isCustom = (index: number): boolean => CUSTOM.test(current.SchemaAttributes?.[index]?.Name ?? "");
  return (current.SchemaAttributes ?? [])
    .map((attribute) => ({ ...attribute, Name: attribute.Name?.replace(CUSTOM, "") }))
    .filter(({ Name }, index) => (properties.Schema ? written.includes(Name) : isCustom(index)));
}

const OF_ATTRIBUTES = [
  ...["AttributeDataType", "DeveloperOnlyAttribute", "Mutable", "Required"],
  ...["NumberAttributeConstraints.MaxValue", "NumberAttributeConstraints.MinValue"],
  ...["StringAttributeConstraints.MaxLength", "StringAttributeConstraints.MinLength"],
];

/** Compares with the pool itself, so that the rollback of a refused change goes through. */
function refuseFixedChanges(change: PoolChange): void {
  const { properties, previous, target, current, changed } = change;
  const actual = readBack(target, { ...current, Schema: actualSchema(change) });
  const fixed = FIXED.find((name) => changed(name) && !sameValue(properties[name] ?? [], actual[name] ?? []));
  if (fixed) throw handlerError(`Updates are not allowed for property - ${fixed}.`, "InvalidRequest");
  const isModified = objectsIn(properties.Schema).some((wanted) => {
    const [before, now] = [previous, actual].map(({ Schema }) =>
      objectsIn(Schema).find(({ Name }) => Name === wanted.Name),
    );
    return OF_ATTRIBUTES.some((path) => {
      const value = textAt(wanted, path);
      return now && value !== undefined && value !== textAt(before ?? {}, path) && value !== textAt(now, path);
    });
  });
  const names = (schema: Json | undefined): string[] =>
    objectsIn(schema).map(({ Name }) => `custom:${asText(Name) ?? ""}`);
  const dropped = names(previous.Schema).filter((name) => !names(properties.Schema).includes(name));
  // As on AWS, this also fails the rollback of an update that has added an attribute.
  if (isModified || current.SchemaAttributes?.some(({ Name = "" }) => dropped.includes(Name)))
    throw refused("InvalidParameterException", "Existing schema attributes cannot be modified or deleted.");
}

function setMfa({ send, id, properties }: PoolChange): Promise<unknown> {
  const { EmailAuthenticationMessage: Message = null, EmailAuthenticationSubject: Subject = null } = properties;
  const { WebAuthnRelyingPartyID: RelyingPartyId = null, WebAuthnUserVerification: UserVerification = null } =
    properties;
  const { WebAuthnFactorConfiguration: FactorConfiguration = null } = properties;
  const hasPasskeys = RelyingPartyId ?? UserVerification ?? FactorConfiguration;
  const enabled = textsIn(properties.EnabledMfas);
  const from = {
    MfaConfiguration: properties.MfaConfiguration ?? "OFF",
    SoftwareTokenMfaConfiguration: enabled.includes("SOFTWARE_TOKEN_MFA") ? { Enabled: true } : null,
    SmsMfaConfiguration: properties.SmsConfiguration ? only(properties, ["SmsConfiguration"]) : null,
    EmailMfaConfiguration: enabled.includes("EMAIL_OTP") || Message || Subject ? { Message, Subject } : null,
    WebAuthnConfiguration: hasPasskeys ? { RelyingPartyId, UserVerification, FactorConfiguration } : null,
  };
  return send("setUserPoolMfaConfig", { UserPoolId: id }, { from });
}

const poolIds = (api: CognitoIdentityProvider): Promise<string[]> =>
  valuesOf(api, "listUserPools", "UserPools", "Id", { MaxResults: 60 });

const groupsOf = (api: CognitoIdentityProvider, UserPoolId: string): Promise<string[]> =>
  valuesOf(api, "listGroups", "Groups", "GroupName", { UserPoolId });

const UserPool = declare(cognito, {
  read: async ({ api, id }) => (await api.describeUserPool({ UserPoolId: id })).UserPool,
  aliases: { UserPoolName: ["Name"] },
  reads: { Schema: actualSchema },
  async find({ api, resource }) {
    const pools = await allPages(async (NextToken) => {
      const page = await api.listUserPools({ MaxResults: 60, NextToken });
      return [page.UserPools, page.NextToken];
    });
    return pools.filter(({ Name }) => Name === resource.name).map(({ Id }) => Id);
  },
  allowsDuplicates: true,
  list: poolIds,
  create: async ({ send, resource }) => (await send("createUserPool", { PoolName: resource.name })).UserPool?.Id,
  async update(change) {
    refuseFixedChanges(change);
    await change.send("updateUserPool", { UserPoolId: change.id, PoolName: change.text("UserPoolName") });
    await addAttributes(change);
  },
  updateResetsOmitted: true,
  async configure(change) {
    if (change.changed(...MFA_SETTINGS)) await setMfa(change);
  },
  delete: ({ api, id }) => api.deleteUserPool({ UserPoolId: id }),
  attributes: ({ id, current, resource }) => ({
    Arn: current.Arn,
    ProviderName: `${resource.host("cognito-idp")}/${id}`,
    ProviderURL: `https://${resource.host("cognito-idp")}/${id}`,
  }),
  applies: [...FIXED, ...MFA_SETTINGS, "Schema"],
  note: triggerNote,
  limits:
    "The [triggers](triggers.md#user-pools) for messages, migration and federation are not called. `ProviderURL` is the issuer that tokens name, and is not served.",
});

const UserPoolClient = declare(cognito, {
  read: async ({ send, id }) => (await send("describeUserPoolClient", { ClientId: id })).UserPoolClient,
  async find({ send }) {
    const clients = await allPages(async (NextToken) => {
      const page = await send("listUserPoolClients", { MaxResults: 60, NextToken });
      return [page.UserPoolClients, page.NextToken];
    });
    return clients.map(({ ClientId }) => ClientId);
  },
  allowsDuplicates: true,
  list: (api) =>
    idsUnder(poolIds(api), (UserPoolId) =>
      valuesOf(api, "listUserPoolClients", "UserPoolClients", "ClientId", { UserPoolId, MaxResults: 60 }),
    ),
  reads: { GenerateSecret: ({ current }) => current.ClientSecret !== undefined },
  create: async ({ send, resource }) =>
    (await send("createUserPoolClient", { ClientName: resource.name })).UserPoolClient?.ClientId,
  update: ({ send, id, resource }) => send("updateUserPoolClient", { ClientId: id, ClientName: resource.name }),
  delete: ({ send, id }) => send("deleteUserPoolClient", { ClientId: id }),
  attributes: ({ current }) => ({ ClientSecret: current.ClientSecret ?? null, Name: current.ClientName }),
  updateResetsOmitted: true,
  // A moto that is selected by URL keeps what an update leaves out.
  defaults: {
    AllowedOAuthFlows: [],
    AllowedOAuthFlowsUserPoolClient: false,
    AllowedOAuthScopes: [],
    AuthSessionValidity: 3,
    CallbackURLs: [],
    EnableTokenRevocation: true,
    ExplicitAuthFlows: ["ALLOW_REFRESH_TOKEN_AUTH", "ALLOW_USER_SRP_AUTH", "ALLOW_CUSTOM_AUTH"],
    LogoutURLs: [],
    ReadAttributes: [],
    RefreshTokenValidity: 30,
    SupportedIdentityProviders: [],
    WriteAttributes: [],
  },
});

const UserPoolDomain = declare(cognito, {
  async read({ api, id }) {
    const { DomainDescription: domain } = await api.describeUserPoolDomain({ Domain: id });
    return domain?.Domain ? domain : undefined;
  },
  list: (api) =>
    idsUnder(poolIds(api), async (UserPoolId) => {
      const { UserPool: pool } = await api.describeUserPool({ UserPoolId });
      return [pool?.Domain, pool?.CustomDomain].flatMap((domain) => domain ?? []);
    }),
  create: ({ send }) => send("createUserPoolDomain"),
  update: ({ send }) => send("updateUserPoolDomain"),
  updateResetsOmitted: true,
  async delete({ send, current, text }) {
    // A replacement in another pool may have the name by now.
    if (current.UserPoolId === text("UserPoolId")) await send("deleteUserPoolDomain");
  },
  attributes: ({ current }) => ({ CloudFrontDistribution: current.CloudFrontDistribution }),
  limits: "No sign-in pages are served.",
});

const UserPoolGroup = declare(cognito, {
  read: async ({ send, id }) => (await send("getGroup", { GroupName: id })).Group,
  list: (api) => idsUnder(poolIds(api), (pool) => groupsOf(api, pool)),
  create: ({ send, resource }) => send("createGroup", { GroupName: resource.name }),
  update: ({ send, id }) => send("updateGroup", { GroupName: id }),
  delete: ({ send, id }) => send("deleteGroup", { GroupName: id }),
  defaults: { Description: "" },
  // UpdateGroup takes no empty value for them.
  keptWhenDropped: ["Precedence", "RoleArn"],
});

const UserPoolResourceServer = declare(cognito, {
  read: async ({ send, id }) => (await send("describeResourceServer", { Identifier: id })).ResourceServer,
  list: (api) =>
    idsUnder(poolIds(api), (UserPoolId) =>
      valuesOf(api, "listResourceServers", "ResourceServers", "Identifier", { UserPoolId, MaxResults: 50 }),
    ),
  create: ({ send }) => send("createResourceServer"),
  update: ({ send }) => send("updateResourceServer"),
  updateResetsOmitted: true,
  delete: ({ send, id }) => send("deleteResourceServer", { Identifier: id }),
});

const UserPoolUser = declare(cognito, {
  read: ({ send, id }) => send("adminGetUser", { Username: id }),
  list: (api) =>
    idsUnder(poolIds(api), (UserPoolId) => valuesOf(api, "listUsers", "Users", "Username", { UserPoolId })),
  reads: {
    // Cognito assigns `sub` itself.
    UserAttributes: ({ current }) => current.UserAttributes?.filter(({ Name }) => Name !== "sub"),
  },
  create: ({ send, resource }) => send("adminCreateUser", { Username: resource.name }),
  delete: ({ send, id }) => send("adminDeleteUser", { Username: id }),
  limits: "No invitation is sent.",
});

const UserPoolUserToGroupAttachment = declare(cognito, {
  read: async ({ send, text }) =>
    (await send("adminListGroupsForUser")).Groups?.find(({ GroupName }) => GroupName === text("GroupName")),
  list: (api) =>
    idsUnder(poolIds(api), (UserPoolId) =>
      idsUnder(groupsOf(api, UserPoolId), (GroupName) =>
        valuesOf(api, "listUsersInGroup", "Users", "Username", { UserPoolId, GroupName }),
      ),
    ),
  create: ({ send }) => send("adminAddUserToGroup"),
  delete: ({ send }) => send("adminRemoveUserFromGroup"),
});

export const cognitoTypes = {
  UserPool,
  UserPoolClient,
  UserPoolDomain,
  UserPoolGroup,
  UserPoolResourceServer,
  UserPoolUser,
  UserPoolUserToGroupAttachment,
};
