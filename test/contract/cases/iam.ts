import { IAM } from "@aws-sdk/client-iam";
import type { Case, Scene } from "../case.js";

const trust = (Service: string) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { Service }, Action: "sts:AssumeRole" }],
});
const allow = (Action: string) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
const parse = (document?: string) => JSON.parse(decodeURIComponent(document!));
const tag = (Key: string) => [{ Key, Value: "1" }];
const inline = (PolicyName: string) => [{ PolicyName, PolicyDocument: allow("s3:*") }];

const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
const NAME = /^app-Subject-\w+$/;
const Role = { Type: "AWS::IAM::Role", Properties: { AssumeRolePolicyDocument: trust("ec2.amazonaws.com") } };
const User = { Type: "AWS::IAM::User" };
const Group = { Type: "AWS::IAM::Group" };

function inlineCase(kind: string, holder: object, get: (scene: Scene) => Promise<{ PolicyDocument?: string }>): Case {
  const state = (action: string): [object, object] => [
    { [`${kind}Name`]: { Ref: "Holder" }, PolicyName: "own", PolicyDocument: allow(action) },
    allow(action),
  ];
  return {
    type: `AWS::IAM::${kind}Policy`,
    needs: { Holder: holder },
    ref: /^own\|app-Holder-\w+$/,
    observe: async (scene) => parse((await get(scene)).PolicyDocument),
    states: [state("s3:*"), state("sqs:*")],
  };
}

export default [
  {
    type: "AWS::IAM::Role",
    ref: NAME,
    attributes: { Arn: /^arn:aws:iam::\d{12}:role\/app-Subject-\w+$/, RoleId: /^AROA\w{17}$/ },
    async observe({ client, id: RoleName }) {
      const { Role } = await client(IAM).getRole({ RoleName });
      const { PolicyNames } = await client(IAM).listRolePolicies({ RoleName });
      const { AttachedPolicies } = await client(IAM).listAttachedRolePolicies({ RoleName });
      return { ...Role, trust: parse(Role!.AssumeRolePolicyDocument), PolicyNames, AttachedPolicies };
    },
    states: [
      [
        {
          AssumeRolePolicyDocument: trust("ec2.amazonaws.com"),
          MaxSessionDuration: 7200,
          ManagedPolicyArns: [READ_ONLY],
          Policies: inline("a"),
          Tags: tag("a"),
        },
        {
          trust: trust("ec2.amazonaws.com"),
          MaxSessionDuration: 7200,
          AttachedPolicies: [{ PolicyArn: READ_ONLY }],
          PolicyNames: ["a"],
          Tags: tag("a"),
        },
      ],
      [
        {
          AssumeRolePolicyDocument: trust("lambda.amazonaws.com"),
          PermissionsBoundary: READ_ONLY,
          Policies: inline("b"),
          Tags: tag("b"),
        },
        {
          trust: trust("lambda.amazonaws.com"),
          MaxSessionDuration: 3600,
          PermissionsBoundary: { PermissionsBoundaryArn: READ_ONLY },
          AttachedPolicies: [],
          PolicyNames: ["b"],
          Tags: tag("b"),
        },
      ],
    ],
  },
  {
    type: "AWS::IAM::Policy",
    needs: { Role },
    ref: /^app-Subject-\w+$/,
    async observe({ client, values: { Role: RoleName } }) {
      const { PolicyNames = [] } = await client(IAM).listRolePolicies({ RoleName });
      if (PolicyNames.length === 0) return undefined;
      const { PolicyDocument } = await client(IAM).getRolePolicy({ RoleName, PolicyName: PolicyNames[0] });
      return { PolicyNames, ...parse(PolicyDocument) };
    },
    states: [
      [
        { PolicyName: "a", Roles: [{ Ref: "Role" }], PolicyDocument: allow("s3:*") },
        { PolicyNames: ["a"], ...allow("s3:*") },
      ],
      [
        { PolicyName: "b", Roles: [{ Ref: "Role" }], PolicyDocument: allow("sqs:*") },
        { PolicyNames: ["b"], ...allow("sqs:*") },
      ],
    ],
  },
  {
    type: "AWS::IAM::ManagedPolicy",
    needs: { Role, User },
    ref: /^arn:aws:iam::\d{12}:policy\/app-Subject-\w+$/,
    attributes: { DefaultVersionId: /^v\d$/, AttachmentCount: /^1$/ },
    async observe({ client, id: PolicyArn }) {
      const VersionId = (await client(IAM).getPolicy({ PolicyArn })).Policy!.DefaultVersionId;
      const { PolicyVersion } = await client(IAM).getPolicyVersion({ PolicyArn, VersionId });
      return { ...parse(PolicyVersion!.Document), ...(await client(IAM).listEntitiesForPolicy({ PolicyArn })) };
    },
    states: [
      [
        { PolicyDocument: allow("s3:*"), Roles: [{ Ref: "Role" }] },
        { ...allow("s3:*"), PolicyRoles: [{}], PolicyUsers: [] },
      ],
      [
        { PolicyDocument: allow("sqs:*"), Users: [{ Ref: "User" }] },
        { ...allow("sqs:*"), PolicyRoles: [], PolicyUsers: [{}] },
      ],
    ],
  },
  {
    type: "AWS::IAM::InstanceProfile",
    needs: { Role },
    ref: NAME,
    attributes: { Arn: /^arn:aws:iam::\d{12}:instance-profile\/app-Subject-\w+$/ },
    observe: async ({ client, id }) =>
      (await client(IAM).getInstanceProfile({ InstanceProfileName: id })).InstanceProfile,
    states: [
      [{ Roles: [] }, { Roles: [] }],
      [{ Roles: [{ Ref: "Role" }] }, { Roles: [{ Path: "/" }] }],
    ],
  },
  {
    type: "AWS::IAM::User",
    needs: { Group },
    ref: NAME,
    attributes: { Arn: /^arn:aws:iam::\d{12}:user\/(ops\/)?app-Subject-\w+$/ },
    async observe({ client, id: UserName }) {
      const { User } = await client(IAM).getUser({ UserName });
      const { Tags } = await client(IAM).listUserTags({ UserName });
      const { Groups } = await client(IAM).listGroupsForUser({ UserName });
      const login = await client(IAM)
        .getLoginProfile({ UserName })
        .then(Boolean, () => false);
      return { ...User, Tags, Groups, login };
    },
    states: [
      [
        { Groups: [{ Ref: "Group" }], Tags: tag("a") },
        { Path: "/", Groups: [{}], login: false, Tags: tag("a") },
      ],
      [
        { Path: "/ops/", LoginProfile: { Password: "Dummy-password-1" }, Policies: inline("a"), Tags: tag("b") },
        { Path: "/ops/", Groups: [], login: true, Tags: tag("b") },
      ],
    ],
  },
  {
    type: "AWS::IAM::Group",
    ref: NAME,
    attributes: { Arn: /^arn:aws:iam::\d{12}:group\/app-Subject-\w+$/ },
    observe: async ({ client, id: GroupName }) => ({
      ...(await client(IAM).listGroupPolicies({ GroupName })),
      ...(await client(IAM).listAttachedGroupPolicies({ GroupName })),
    }),
    states: [
      [{ Policies: inline("a") }, { PolicyNames: ["a"], AttachedPolicies: [] }],
      [{ ManagedPolicyArns: [READ_ONLY] }, { PolicyNames: [], AttachedPolicies: [{ PolicyArn: READ_ONLY }] }],
    ],
  },
  {
    type: "AWS::IAM::UserToGroupAddition",
    needs: { Group, Ann: User, Bob: User },
    ref: NAME,
    async observe({ client, values }) {
      const { Users = [] } = await client(IAM).getGroup({ GroupName: values.Group });
      return Users.length > 0 ? Users.map(({ UserName }) => UserName!.split("-")[1]) : undefined;
    },
    states: [
      [{ GroupName: { Ref: "Group" }, Users: [{ Ref: "Ann" }] }, ["Ann"]],
      [{ GroupName: { Ref: "Group" }, Users: [{ Ref: "Bob" }] }, ["Bob"]],
    ],
  },
  {
    type: "AWS::IAM::AccessKey",
    needs: { User },
    ref: /^AKIA\w{16}$/,
    attributes: { SecretAccessKey: /^\S{40}$/ },
    note: /does not take this key/,
    async observe({ client, values }) {
      const { AccessKeyMetadata = [] } = await client(IAM).listAccessKeys({ UserName: values.User });
      return AccessKeyMetadata.length > 0 ? AccessKeyMetadata : undefined;
    },
    states: [
      [{ UserName: { Ref: "User" }, Status: "Inactive" }, [{ Status: "Inactive" }]],
      [{ UserName: { Ref: "User" } }, [{ Status: "Active" }]],
    ],
  },
  inlineCase("Role", Role, ({ client, values }) =>
    client(IAM).getRolePolicy({ RoleName: values.Holder, PolicyName: "own" }),
  ),
  inlineCase("User", User, ({ client, values }) =>
    client(IAM).getUserPolicy({ UserName: values.Holder, PolicyName: "own" }),
  ),
  inlineCase("Group", Group, ({ client, values }) =>
    client(IAM).getGroupPolicy({ GroupName: values.Holder, PolicyName: "own" }),
  ),
] satisfies Case[];
