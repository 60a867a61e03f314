import { Organizations } from "@aws-sdk/client-organizations";
import { expect } from "vitest";
import { NAMESPACES } from "../../kube/objects.js";
import { getAtt, needed, ref } from "../contract/shared.js";
import { oneQueue, physicalIds, tags, template, test } from "../lifecycle/support.js";
import { outputsOf, refusal } from "../support/account.js";
import { driftOf } from "../support/drift.js";
import { checkFailedAccount, quota } from "./failed-account.js";
import { organize, peer } from "./support.js";

const Content = { Version: "2012-10-17", Statement: [{ Effect: "Deny", Action: "s3:*", Resource: "*" }] };
const policy = {
  Name: "guard",
  Type: "SERVICE_CONTROL_POLICY",
  Description: "",
  Content: JSON.stringify(Content),
} as const;

test("a new account is a namespace at once, and sees its organization but does not manage it", async ({ account }) => {
  const { api, member } = await organize(account);
  const made = await member();
  expect(await account.kube.get(NAMESPACES, "", made.namespace)).toBeDefined();
  expect((await made.create("app", oneQueue())).StackStatus).toBe("CREATE_COMPLETE");
  const own = made.client(Organizations);
  expect((await own.describeOrganization({})).Organization!.MasterAccountId).toBe(account.id);
  expect([(await refusal(own.listAccounts({}))).code, (await refusal(own.createOrganization({}))).code]).toEqual([
    "AccessDeniedException",
    "AlreadyInOrganizationException",
  ]);
  const page = await api.listAccounts({ MaxResults: 1 });
  const rest = await api.listAccounts({ NextToken: page.NextToken });
  expect([...page.Accounts!, ...rest.Accounts!].map(({ Id }) => Id)).toEqual([account.id, made.id].sort());
  const again = await api.createAccount({ AccountName: "twin", Email: "MEMBER-1@example.com" });
  expect(again.CreateAccountStatus).toMatchObject({ State: "FAILED", FailureReason: "EMAIL_ALREADY_EXISTS" });
});

test("an account whose role cannot be made fails, and leaves nothing behind", ({ account }) =>
  checkFailedAccount(account));

test("so does one whose role Kubernetes does not admit", ({ account }) => checkFailedAccount(account, quota));

test("an account's setting caps its organization", async ({ account }) => {
  await account.open();
  await account.kubectl("annotate", "namespace", account.namespace, "stackyard.dev/max-organization-accounts=1");
  const { api } = await organize(account);
  expect(
    (await api.createAccount({ AccountName: "x", Email: "extra@example.com" })).CreateAccountStatus!.FailureReason,
  ).toBe("ACCOUNT_LIMIT_EXCEEDED");
});

test("the tree's rules hold", async ({ account }) => {
  expect((await refusal(account.client(Organizations).listRoots({}))).code).toBe("AWSOrganizationsNotInUseException");
  const { api, root, unit, member } = await organize(account);
  const parent = await unit();
  const { id: AccountId } = await member(parent);
  const PolicyId = (await api.createPolicy(policy)).Policy!.PolicySummary!.Id;
  const tagPolicy = (await api.createPolicy({ ...policy, Type: "TAG_POLICY" })).Policy!.PolicySummary!.Id;
  await api.attachPolicy({ PolicyId, TargetId: parent });
  const { Handshake } = await api.inviteAccountToOrganization({ Target: { Type: "ACCOUNT", Id: peer(account).id } });
  const refusals = {
    DuplicateOrganizationalUnitException: api.createOrganizationalUnit({ ParentId: root, Name: "unit-1" }),
    ParentNotFoundException: unit("r-zzzz"),
    OrganizationalUnitNotEmptyException: api.deleteOrganizationalUnit({ OrganizationalUnitId: parent }),
    OrganizationNotEmptyException: api.deleteOrganization({}),
    DuplicateAccountException: api.moveAccount({ AccountId, SourceParentId: root, DestinationParentId: parent }),
    MasterCannotLeaveOrganizationException: api.leaveOrganization({}),
    DuplicatePolicyException: api.createPolicy(policy),
    MalformedPolicyDocumentException: api.createPolicy({ ...policy, Name: "bad", Content: "no" }),
    PolicyInUseException: api.deletePolicy({ PolicyId }),
    DuplicatePolicyAttachmentException: api.attachPolicy({ PolicyId, TargetId: parent }),
    PolicyTypeNotEnabledException: api.attachPolicy({ PolicyId: tagPolicy, TargetId: parent }),
    ConstraintViolationException: api.detachPolicy({ PolicyId: "p-FullAWSAccess", TargetId: root }),
    InvalidInputException: api.describeAccount({ AccountId: "12" }),
    AccessDeniedException: api.acceptHandshake({ HandshakeId: Handshake!.Id }),
    HandshakeNotFoundException: peer(account).client(Organizations).acceptHandshake({ HandshakeId: Handshake!.Id }),
  };
  expect((await Promise.all(Object.values(refusals).map(refusal))).map(({ code }) => code)).toEqual(
    Object.keys(refusals),
  );
  const attached = await api.listPoliciesForTarget({ TargetId: parent, Filter: "SERVICE_CONTROL_POLICY" });
  expect(attached.Policies!.map(({ Name }) => Name).sort()).toEqual(["FullAWSAccess", "guard"]);
});

function organization(isFirst: boolean) {
  const root = getAtt("Org", "RootId");
  const Resources = {
    Org: needed("Organizations::Organization"),
    Unit: needed("Organizations::OrganizationalUnit", {
      Name: isFirst ? "one" : "two",
      ParentId: root,
      Tags: tags({ a: String(isFirst) }),
    }),
    Member: needed("Organizations::Account", {
      AccountName: "red",
      Email: "red@example.com",
      ParentIds: [isFirst ? ref("Unit") : root],
    }),
    Policy: needed("Organizations::Policy", { ...policy, Content, TargetIds: [isFirst ? root : ref("Unit")] }),
    Delegation: {
      ...needed("Organizations::ResourcePolicy", { Content: { ...Content, Id: String(isFirst) } }),
      DependsOn: "Org",
    },
  };
  const Outputs = {
    Id: { Value: getAtt("Org", "Id") },
    Root: { Value: root },
    Path: { Value: { "Fn::Select": [0, getAtt("Member", "Paths")] } },
  };
  return template(Resources, { Outputs });
}

test("the five resource types are made, changed in place, read for drift and deleted", async ({ account }) => {
  const api = account.client(Organizations);
  const { Id, Root, Path } = outputsOf(await account.create("app", organization(true)));
  const ids = await physicalIds(account);
  expect(ids).toEqual({
    Org: account.id,
    Unit: expect.stringMatching(/^ou-\w{4}-\w{8}$/),
    Member: expect.stringMatching(/^\d{12}$/),
    Policy: expect.stringMatching(/^p-/),
    Delegation: expect.stringMatching(/^rp-/),
  });
  expect(Path).toBe(`${Id}/${Root}/${ids.Unit}/${ids.Member}/`);
  expect(outputsOf(await account.update("app", organization(false))).Path).toBe(`${Id}/${Root}/${ids.Member}/`);
  expect(await physicalIds(account)).toEqual(ids);
  expect((await api.listTargetsForPolicy({ PolicyId: ids.Policy })).Targets).toMatchObject([
    { TargetId: ids.Unit, Name: "two" },
  ]);
  expect((await api.listTagsForResource({ ResourceId: ids.Unit })).Tags).toEqual(tags({ a: "false" }));
  expect(JSON.parse((await api.describeResourcePolicy({})).ResourcePolicy!.Content!).Id).toBe("false");
  expect(await driftOf(account)).toEqual([]);
  await api.updateOrganizationalUnit({ OrganizationalUnitId: ids.Unit, Name: "renamed" });
  expect(await driftOf(account)).toEqual(["Unit NOT_EQUAL /Name: two -> renamed"]);
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect((await refusal(api.describeOrganization({}))).code).toBe("AWSOrganizationsNotInUseException");
});
