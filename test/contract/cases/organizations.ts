import { Organizations } from "@aws-sdk/client-organizations";
import type { Case } from "../case.js";
import { FIRST_TAGS, getAtt, needed, ref } from "../shared.js";

const Org = needed("Organizations::Organization");
const root = getAtt("Org", "RootId");
const Unit = needed("Organizations::OrganizationalUnit", { Name: "teams", ParentId: root });
const member = { AccountName: "red", Email: "red@example.com" };
const policy = {
  Name: "guard",
  Type: "SERVICE_CONTROL_POLICY",
  Content: { Version: "2012-10-17", Statement: [{ Effect: "Deny", Action: "s3:*", Resource: "*" }] },
};

export default [
  {
    type: "AWS::Organizations::Organization",
    ref: /^\d{12}$/,
    attributes: { Id: /^o-\w{10}$/, RootId: /^r-\w{4}$/ },
    observe: async ({ client }) => (await client(Organizations).describeOrganization({})).Organization,
    states: [
      [{}, { FeatureSet: "ALL" }],
      [{}, { FeatureSet: "ALL" }],
    ],
    isFixed: true,
  },
  {
    type: "AWS::Organizations::OrganizationalUnit",
    needs: { Org },
    ref: /^ou-\w{4}-\w{8}$/,
    attributes: { Path: /^o-\w+\/r-\w+\/ou-[\w-]+\/$/ },
    observe: async ({ client, id }) =>
      (await client(Organizations).describeOrganizationalUnit({ OrganizationalUnitId: id })).OrganizationalUnit,
    states: [
      [{ Name: "one", ParentId: root, Tags: FIRST_TAGS }, { Name: "one" }],
      [{ Name: "two", ParentId: root }, { Name: "two" }],
    ],
  },
  {
    type: "AWS::Organizations::Account",
    needs: { Org, Unit },
    ref: /^\d{12}$/,
    observe: async ({ client, id }) => (await client(Organizations).listParents({ ChildId: id })).Parents,
    states: [
      [member, [{ Type: "ROOT" }]],
      [{ ...member, ParentIds: [ref("Unit")] }, [{ Type: "ORGANIZATIONAL_UNIT" }]],
    ],
  },
  {
    type: "AWS::Organizations::Policy",
    needs: { Org, Unit },
    ref: /^p-\w{8}$/,
    observe: async ({ client, id }) => (await client(Organizations).listTargetsForPolicy({ PolicyId: id })).Targets,
    states: [
      [{ ...policy, TargetIds: [root] }, [{ Type: "ROOT" }]],
      [{ ...policy, TargetIds: [ref("Unit")] }, [{ Type: "ORGANIZATIONAL_UNIT" }]],
    ],
  },
] satisfies Case[];
