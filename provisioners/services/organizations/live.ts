import type { Organizations, ResourcePolicySummary } from "@aws-sdk/client-organizations";
import { allPages } from "../../../common/pages.js";
import { textsIn } from "../../../common/values.js";
import { SERVICE_CONTROL } from "../../../crds/organizations.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile } from "../../backend/values.js";
import { handlerError, ignoring } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";

const organizations = service(
  "organizations",
  () => import("@aws-sdk/client-organizations"),
  "Organizations",
  "built-in",
);

const rootOf = async (api: Organizations): Promise<string> => (await api.listRoots({})).Roots?.[0]?.Id ?? "";
const parentOf = async (api: Organizations, ChildId: string): Promise<string> =>
  (await api.listParents({ ChildId })).Parents?.[0]?.Id ?? "";

const ifInUse = <T>(request: Promise<T>): Promise<T | undefined> =>
  ignoring(["AWSOrganizationsNotInUseException"], request);
/** An account that manages no organization has nothing to list. */
async function ifManaging<Item>(listing: Promise<Item[]>): Promise<Item[]> {
  return (await ignoring(["AWSOrganizationsNotInUseException", "AccessDeniedException"], listing)) ?? [];
}

async function unitsBelow(api: Organizations, ParentId: string): Promise<string[]> {
  const units = await valuesOf(api, "listOrganizationalUnitsForParent", "OrganizationalUnits", "Id", { ParentId });
  return [...units, ...(await under(units, (unit) => unitsBelow(api, unit)))];
}

/** ListPolicies takes one type of policy at a time. */
async function ownPolicies(api: Organizations): Promise<string[]> {
  await rootOf(api);
  const { PolicyType } = await import("@aws-sdk/client-organizations");
  const policies = await under(
    Object.values(PolicyType),
    async (Filter) =>
      // The SDK knows of types that the service does not have.
      (await ignoring(["InvalidInputException"], every(api, "listPolicies", "Policies", { Filter }))) ?? [],
  );
  return policies.flatMap(({ Id = "", AwsManaged }) => (AwsManaged ? [] : Id));
}

const byId = ({ id }: { id: string }): Record<string, string> => ({ ResourceId: id });

const Organization = declare(organizations, {
  async read({ api, id }) {
    const described = await ifInUse(api.describeOrganization({}));
    return described?.Organization?.MasterAccountId !== id
      ? undefined
      : { ...described.Organization, RootId: await rootOf(api) };
  },
  async discover(api, { accountId }) {
    const { Id, MasterAccountId: physicalId } = (await ifInUse(api.describeOrganization({})))?.Organization ?? {};
    return Id && physicalId === accountId ? [{ identifier: Id, physicalId }] : [];
  },
  create: ({ send }) => send("createOrganization"),
  update({ current, text }) {
    if ((text("FeatureSet") ?? "ALL") !== current.FeatureSet)
      throw handlerError("The feature set of an organization cannot be updated.", "InvalidRequest");
    return Promise.resolve();
  },
  delete: ({ api }) => api.deleteOrganization({}),
  attributes: ({ current }) => ({
    Arn: current.Arn,
    Id: current.Id,
    ManagementAccountArn: current.MasterAccountArn,
    ManagementAccountEmail: current.MasterAccountEmail,
    RootId: current.RootId,
  }),
  applies: ["FeatureSet"],
});

const OrganizationalUnit = declare(organizations, {
  async read({ api, id }) {
    const described = await ifInUse(api.describeOrganizationalUnit({ OrganizationalUnitId: id }));
    return described && { ...described.OrganizationalUnit, ParentId: await parentOf(api, id) };
  },
  async find({ send, text }) {
    const units = await allPages(async (NextToken) => {
      const page = await send("listOrganizationalUnitsForParent", { NextToken });
      return [page.OrganizationalUnits, page.NextToken];
    });
    return units.filter(({ Name }) => Name === text("Name")).map(({ Id }) => Id);
  },
  list: (api) => ifManaging(rootOf(api).then((root) => unitsBelow(api, root))),
  create: async ({ send }) => (await send("createOrganizationalUnit")).OrganizationalUnit?.Id,
  update: ({ send, id }) => send("updateOrganizationalUnit", { OrganizationalUnitId: id }),
  delete: ({ api, id }) => api.deleteOrganizationalUnit({ OrganizationalUnitId: id }),
  taggedAs: byId,
  attributes: ({ current: { Arn, Path } }) => ({ Arn, Path }),
});

const Account = declare(organizations, {
  async read({ api, id }) {
    const described = await ifInUse(api.describeAccount({ AccountId: id }));
    return (
      described && { ...described.Account, AccountName: described.Account?.Name, ParentIds: [await parentOf(api, id)] }
    );
  },
  async find({ api, text }) {
    const accounts = await allPages(async (NextToken) => {
      const page = await api.listAccounts({ NextToken });
      return [page.Accounts, page.NextToken];
    });
    return accounts.filter(({ Email }) => Email === text("Email")).map(({ Id }) => Id);
  },
  list: (api) => ifManaging(valuesOf(api, "listAccounts", "Accounts", "Id")),
  async create({ send }) {
    const { AccountId, FailureReason } = (await send("createAccount")).CreateAccountStatus ?? {};
    if (FailureReason) throw handlerError(`Account creation failed with reason [${FailureReason}].`, "InvalidRequest");
    // This error is retried, and the repeated CreateAccount returns the same request.
    if (!AccountId) throw new Error("The account is still being made.");
    return AccountId;
  },
  update({ changed }) {
    if (changed("AccountName", "Email", "RoleName"))
      throw handlerError("You cannot update an account's name, email or role name.", "InvalidRequest");
    return Promise.resolve();
  },
  async configure({ api, id, text }) {
    const [SourceParentId, DestinationParentId] = [await parentOf(api, id), text("ParentIds.0") ?? (await rootOf(api))];
    if (SourceParentId !== DestinationParentId)
      await api.moveAccount({ AccountId: id, SourceParentId, DestinationParentId });
  },
  // AWS closes the account, which then blocks deleting the organization for 90 days. We remove it at once.
  delete: ({ api, id }) => api.removeAccountFromOrganization({ AccountId: id }),
  taggedAs: byId,
  attributes: ({ current: { Arn, Paths, State, Status, JoinedMethod, JoinedTimestamp } }) => ({
    Arn,
    Paths,
    State,
    Status,
    JoinedMethod,
    JoinedTimestamp: JoinedTimestamp?.toISOString(),
  }),
  applies: ["ParentIds"],
});

function targetsOf(api: Organizations, PolicyId: string): Promise<string[]> {
  return allPages(async (NextToken) => {
    const page = await api.listTargetsForPolicy({ PolicyId, NextToken });
    return [page.Targets?.map(({ TargetId = "" }) => TargetId), page.NextToken];
  });
}

const Policy = declare(organizations, {
  async read({ api, id }) {
    const { Policy: policy } = (await ifInUse(api.describePolicy({ PolicyId: id }))) ?? {};
    return policy && { ...policy.PolicySummary, Content: policy.Content, targets: await targetsOf(api, id) };
  },
  aliases: { TargetIds: ["targets"] },
  async find({ send, text }) {
    const policies = await allPages(async (NextToken) => {
      const page = await send("listPolicies", { NextToken }, { rename: { Filter: "Type" } });
      return [page.Policies, page.NextToken];
    });
    return policies.filter(({ Name }) => Name === text("Name")).map(({ Id }) => Id);
  },
  list: (api) => ifManaging(ownPolicies(api)),
  create: async ({ send, text }) =>
    (await send("createPolicy", { Description: text("Description") ?? "" })).Policy?.PolicySummary?.Id,
  update: ({ send, id }) => send("updatePolicy", { PolicyId: id }),
  configure: ({ api, id: PolicyId, properties, previous, current: { targets } }) =>
    reconcile(
      {
        previous: textsIn(previous.TargetIds).filter((one) => targets.includes(one)),
        wanted: textsIn(properties.TargetIds),
        actual: targets,
      },
      {
        add: (TargetId) => api.attachPolicy({ PolicyId, TargetId }),
        remove: (TargetId) => api.detachPolicy({ PolicyId, TargetId }),
      },
    ),
  async delete({ api, id: PolicyId, current }) {
    for (const TargetId of current.targets) await unlessGone(api.detachPolicy({ PolicyId, TargetId }));
    await api.deletePolicy({ PolicyId });
  },
  taggedAs: byId,
  attributes: ({ current }) => ({ Arn: current.Arn }),
  defaults: { Description: "" },
  applies: ["Description", "TargetIds"],
  note: ({ text }) => (text("Type") === SERVICE_CONTROL ? undefined : "The policy is stored but not enforced."),
});

async function resourcePolicyOf(
  api: Organizations,
): Promise<(ResourcePolicySummary & { Content?: string }) | undefined> {
  const { ResourcePolicy: policy } = (await ifInUse(api.describeResourcePolicy({}))) ?? {};
  return policy && { ...policy.ResourcePolicySummary, Content: policy.Content };
}

const ResourcePolicy = declare(organizations, {
  read: ({ api, id }) => resourcePolicyOf(api).then((policy) => (policy?.Id === id ? policy : undefined)),
  find: async ({ api }) => [(await resourcePolicyOf(api))?.Id],
  list: (api) => ifManaging(unlessGone(resourcePolicyOf(api)).then((policy) => [policy?.Id])),
  create: async ({ send }) => (await send("putResourcePolicy")).ResourcePolicy?.ResourcePolicySummary?.Id,
  update: ({ send }) => send("putResourcePolicy"),
  delete: ({ api }) => api.deleteResourcePolicy({}),
  taggedAs: byId,
  attributes: ({ current }) => ({ Arn: current.Arn }),
  note: () => "The policy is stored but not enforced.",
});

export const organizationsTypes = { Account, Organization, OrganizationalUnit, Policy, ResourcePolicy };
