import type { Organizations } from "@aws-sdk/client-organizations";
import { allPages } from "../../../crds/pages.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile } from "../../backend/values.js";
import { ignoring } from "../../live/errors.js";
import { textsIn } from "../../registry/values.js";

const organizations = service("organizations", () => import("@aws-sdk/client-organizations"), "Organizations");

const rootOf = async (api: Organizations): Promise<string> => (await api.listRoots({})).Roots?.[0]?.Id ?? "";
const parentOf = async (api: Organizations, ChildId: string): Promise<string> =>
  (await api.listParents({ ChildId })).Parents?.[0]?.Id ?? "";

async function pathTo(api: Organizations, id: string): Promise<string> {
  const above = id.startsWith("r-")
    ? `${(await api.describeOrganization({})).Organization?.Id ?? ""}/`
    : await pathTo(api, await parentOf(api, id));
  return `${above}${id}/`;
}

const ifInUse = <T>(request: Promise<T>): Promise<T | undefined> =>
  ignoring(["AWSOrganizationsNotInUseException"], request);
const byId = ({ id }: { id: string }): Record<string, string> => ({ ResourceId: id });

const Organization = declare(organizations, {
  async read({ api }) {
    const described = await ifInUse(api.describeOrganization({}));
    return described && { ...described.Organization, RootId: await rootOf(api) };
  },
  create: ({ send }) => send("createOrganization"),
  delete: ({ api }) => api.deleteOrganization({}),
  attributes: ({ current }) => ({
    Arn: current.Arn,
    Id: current.Id,
    ManagementAccountArn: current.MasterAccountArn,
    ManagementAccountEmail: current.MasterAccountEmail,
    RootId: current.RootId,
  }),
});

const OrganizationalUnit = declare(organizations, {
  async read({ api, id }) {
    // moto says in XML that one is gone.
    const described = await ignoring(["SyntaxError"], api.describeOrganizationalUnit({ OrganizationalUnitId: id }));
    return described && { ...described.OrganizationalUnit, Path: await pathTo(api, id) };
  },
  find: async ({ send, text }) =>
    (await send("listOrganizationalUnitsForParent")).OrganizationalUnits?.filter(
      ({ Name }) => Name === text("Name"),
    ).map(({ Id }) => Id) ?? [],
  create: async ({ send }) => (await send("createOrganizationalUnit")).OrganizationalUnit?.Id,
  update: ({ send, id }) => send("updateOrganizationalUnit", { OrganizationalUnitId: id }),
  delete: ({ api, id }) => api.deleteOrganizationalUnit({ OrganizationalUnitId: id }),
  taggedAs: byId,
  attributes: ({ current: { Arn, Path } }) => ({ Arn, Path }),
});

const Account = declare(organizations, {
  read: async ({ api, id }) => ({
    ...(await api.describeAccount({ AccountId: id })).Account,
    path: await pathTo(api, id),
  }),
  async find({ api, text }) {
    const accounts = await allPages(async (NextToken) => {
      const page = await api.listAccounts({ NextToken });
      return [page.Accounts, page.NextToken];
    });
    return accounts.filter(({ Email }) => Email === text("Email")).map(({ Id }) => Id);
  },
  create: async ({ send }) => (await send("createAccount")).CreateAccountStatus?.AccountId,
  async configure({ api, id, text }) {
    const [SourceParentId, DestinationParentId] = [await parentOf(api, id), text("ParentIds.0") ?? (await rootOf(api))];
    if (SourceParentId !== DestinationParentId)
      await api.moveAccount({ AccountId: id, SourceParentId, DestinationParentId });
  },
  // On AWS a closed account stays for 90 days, during which its organization cannot be deleted.
  delete: ({ api, id }) => api.removeAccountFromOrganization({ AccountId: id }),
  taggedAs: byId,
  attributes: ({ current }) => ({
    Arn: current.Arn,
    Paths: [current.path],
    State: current.Status,
    Status: current.Status,
  }),
  limits: "In `open` mode its id works as an access key at once. A deleted one leaves the organization.",
});

async function targetsOf(api: Organizations, PolicyId: string): Promise<string[]> {
  return (await api.listTargetsForPolicy({ PolicyId })).Targets?.map(({ TargetId = "" }) => TargetId) ?? [];
}

const Policy = declare(organizations, {
  read: async ({ api, id }) => ({
    ...(await api.describePolicy({ PolicyId: id })).Policy?.PolicySummary,
    targets: await targetsOf(api, id),
  }),
  find: async ({ send, text }) =>
    (await send("listPolicies", {}, { rename: { Filter: "Type" } })).Policies?.filter(
      ({ Name }) => Name === text("Name"),
    ).map(({ Id }) => Id) ?? [],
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
  limits: "Stored, not enforced.",
});

export const organizationsTypes = { Account, Organization, OrganizationalUnit, Policy };
