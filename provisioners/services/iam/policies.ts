import type { IAM } from "@aws-sdk/client-iam";
import type { JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, Found } from "../../backend/declaration.js";
import { declare, type DeclaredType } from "../../backend/provisioner.js";
import { actualDocument } from "../../backend/shared-policy.js";
import { only, reconcile } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { under, valuesOf } from "../../live/listing.js";
import { asWritten, documentText } from "./documents.js";
import { iam, IamIdentity, identityNames, type Kind, KINDS } from "./identity.js";

const MAX_VERSIONS = 5;

interface IdentityName {
  kind: Kind;
  name: string;
}

function identitiesIn(properties: JsonObject): IdentityName[] {
  return KINDS.flatMap((kind) => textsIn(properties[`${kind}s`]).map((name) => ({ kind, name })));
}

const identityAt = (api: IAM, { kind, name }: IdentityName): IamIdentity => new IamIdentity(api, kind, name);

/**
 * For a type that only changes other resources, so `configure` does all the work. Once the create has begun, `find`
 * reports the resource, so that a rollback undoes a partial create.
 */
export const MADE_BY_CONFIGURE = {
  find: ({ target, resource }: ApiContext<IAM>) =>
    Promise.resolve(target.createProgress?.preexisting ? [resource.ref] : []),
  create: () => Promise.resolve(),
};

export const Policy = declare(iam, {
  ...MADE_BY_CONFIGURE,
  read: ({ api, properties, text }) =>
    Promise.all(identitiesIn(properties).map((identity) => identityAt(api, identity).get(text("PolicyName")))),
  isInEffect: (policies) => policies.every(Boolean),
  actual({ current, properties, target }) {
    const copies = current.map((copy) => ({
      PolicyDocument: asWritten(copy?.PolicyDocument, properties.PolicyDocument),
    }));
    // `isInEffect` has found the policy on each of the identities.
    return { ...only(properties, ["Groups", "PolicyName", "Roles", "Users"]), ...actualDocument(target, copies) };
  },
  configure({ api, properties, previous }) {
    const copiesIn = (source: JsonObject): (IdentityName & { policy?: string })[] =>
      identitiesIn(source).map((identity) => ({ ...identity, policy: textAt(source, "PolicyName") }));
    return reconcile(
      { previous: copiesIn(previous), wanted: copiesIn(properties) },
      {
        add: (copy) => identityAt(api, copy).put(copy.policy, properties.PolicyDocument),
        remove: (copy) => identityAt(api, copy).remove(copy.policy),
      },
    );
  },
  delete: ({ api, properties, text }) =>
    Promise.all(identitiesIn(properties).map((identity) => identityAt(api, identity).remove(text("PolicyName")))),
  applies: ["Groups", "PolicyDocument", "Roles", "Users"],
});

function listInlinePolicies(api: IAM, kind: Kind): Promise<Discovered[]> {
  return under(identityNames(api, kind), async (name) =>
    (await new IamIdentity(api, kind, name).inlinePolicyNames()).map((PolicyName): Discovered => ({
      identifier: `${PolicyName}|${name}`,
      properties: { PolicyName, [`${kind}Name`]: name },
      isPartOf: ({ type, physicalId, properties }) =>
        type === "AWS::IAM::Policy"
          ? properties.PolicyName === PolicyName && textsIn(properties[`${kind}s`]).includes(name)
          : type === `AWS::IAM::${kind}` &&
            physicalId === name &&
            objectsIn(properties.Policies).some((one) => one.PolicyName === PolicyName),
    })),
  );
}

export function inlinePolicy(kind: Kind): DeclaredType {
  const identity = ({ api, text }: ApiContext<IAM>): IamIdentity =>
    new IamIdentity(api, kind, text(`${kind}Name`) ?? "");
  const put = (context: ApiContext<IAM>): Promise<unknown> =>
    identity(context).put(context.resource.name, context.properties.PolicyDocument);
  return declare(iam, {
    read: (context) => identity(context).get(context.resource.name),
    actual: ({ current, properties }) => ({
      PolicyDocument: asWritten(current.PolicyDocument, properties.PolicyDocument),
    }),
    discover: (api) => listInlinePolicies(api, kind),
    create: put,
    update: put,
    delete: (context) => identity(context).remove(context.resource.name),
    applies: ["PolicyDocument"],
  });
}

/** Oldest first. */
async function olderVersions(api: IAM, PolicyArn: string): Promise<(string | undefined)[]> {
  const { Versions = [] } = await api.listPolicyVersions({ PolicyArn });
  return Versions.filter(({ IsDefaultVersion }) => !IsDefaultVersion)
    .map(({ VersionId }) => VersionId)
    .sort((a = "", b = "") => a.localeCompare(b, "en", { numeric: true }));
}

async function addVersion({ api, id: PolicyArn, properties }: Change<IAM, unknown>): Promise<void> {
  const older = await olderVersions(api, PolicyArn);
  if (older.length + 1 >= MAX_VERSIONS) await api.deletePolicyVersion({ PolicyArn, VersionId: older[0] });
  const PolicyDocument = documentText(properties.PolicyDocument);
  await api.createPolicyVersion({ PolicyArn, PolicyDocument, SetAsDefault: true });
}

function identitiesOf(api: IAM, PolicyArn: string): Promise<IdentityName[]> {
  return allPages(async (Marker) => {
    const page = await api.listEntitiesForPolicy({ PolicyArn, Marker });
    const Groups = page.PolicyGroups?.map(({ GroupName = "" }) => GroupName) ?? [];
    const Roles = page.PolicyRoles?.map(({ RoleName = "" }) => RoleName) ?? [];
    const Users = page.PolicyUsers?.map(({ UserName = "" }) => UserName) ?? [];
    return [identitiesIn({ Groups, Roles, Users }), page.Marker];
  });
}

/** For drift. It leaves out the identities that name the policy in their own `ManagedPolicyArns`. */
async function actualIdentities({ api, id, target }: Found<IAM, unknown>): Promise<JsonObject> {
  const attached = await identitiesOf(api, id);
  const lists = KINDS.map(async (kind) => {
    const written = textsIn(target.properties[`${kind}s`]);
    const names = attached.filter((identity) => identity.kind === kind).map(({ name }) => name);
    const hasUnlisted = names.some((name) => !written.includes(name));
    const others = (hasUnlisted ? await target.lookUpAll?.(`AWS::IAM::${kind}`) : undefined) ?? [];
    const attachesItself = (name: string): boolean =>
      others.some(([other, { ManagedPolicyArns }]) => other === name && textsIn(ManagedPolicyArns).includes(id));
    return [`${kind}s`, names.filter((name) => written.includes(name) || !attachesItself(name))] as const;
  });
  return Object.fromEntries(await Promise.all(lists));
}

export const ManagedPolicy = declare(iam, {
  read: async ({ api, id }) => (await api.getPolicy({ PolicyArn: id })).Policy,
  async actual(found) {
    const { api, id: PolicyArn, current, properties } = found;
    const { PolicyVersion } = await api.getPolicyVersion({ PolicyArn, VersionId: current.DefaultVersionId });
    const PolicyDocument = asWritten(PolicyVersion?.Document, properties.PolicyDocument);
    return { PolicyDocument, ...(await actualIdentities(found)) };
  },
  list: (api) => valuesOf(api, "listPolicies", "Policies", "Arn", { Scope: "Local" }),
  aliases: { ManagedPolicyName: ["PolicyName"] },
  async create({ send, resource, properties }) {
    await send("createPolicy", { PolicyName: resource.name, PolicyDocument: documentText(properties.PolicyDocument) });
  },
  async update(change) {
    if (change.changed("PolicyDocument")) await addVersion(change);
  },
  configure: async ({ api, id, properties, previous }) =>
    reconcile(
      { previous: identitiesIn(previous), wanted: identitiesIn(properties), actual: await identitiesOf(api, id) },
      {
        add: (identity) => identityAt(api, identity).attach(id),
        remove: (identity) => identityAt(api, identity).detach(id),
      },
    ),
  async delete({ api, id: PolicyArn }) {
    for (const identity of await identitiesOf(api, PolicyArn)) await identityAt(api, identity).detach(PolicyArn);
    for (const VersionId of await olderVersions(api, PolicyArn))
      await api.deletePolicyVersion({ PolicyArn, VersionId });
    await api.deletePolicy({ PolicyArn });
  },
  attributes: ({ current: { PolicyId, DefaultVersionId, AttachmentCount, CreateDate, UpdateDate } }) => ({
    PolicyId,
    DefaultVersionId,
    AttachmentCount,
    CreateDate: CreateDate?.toISOString(),
    UpdateDate: UpdateDate?.toISOString(),
  }),
  applies: ["Groups", "PolicyDocument", "Roles", "Users"],
});
