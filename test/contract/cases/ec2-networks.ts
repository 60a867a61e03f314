import { EC2 } from "@aws-sdk/client-ec2";
import { expect } from "vitest";
import type { Case, Scene, State } from "../case.js";
import { ec2Id, FIRST_TAGS, getAtt, inVpc, needed, ref, SECOND_TAGS, SubnetA, tagsIn, Vpc } from "../shared.js";

const Group = { Type: "AWS::EC2::SecurityGroup", Properties: { ...inVpc, GroupDescription: "web" } };
const tcp = (port: number) => ({ IpProtocol: "tcp", FromPort: port, ToPort: port });

async function observeGroup({ client, values }: Scene) {
  const [group] = (await client(EC2).describeSecurityGroups({ GroupIds: [values.GroupId!] })).SecurityGroups!;
  return { ...group, tags: tagsIn(group) };
}

async function observeRule({ client, id, values }: Scene) {
  const Filters = [{ Name: "group-id", Values: [values.Group!] }];
  const rules = (await client(EC2).describeSecurityGroupRules({ Filters })).SecurityGroupRules!;
  const rule = rules.find(({ SecurityGroupRuleId }) => SecurityGroupRuleId === id);
  return rule && { ...rule, Description: rule.Description ?? "", rulesInGroup: rules.length };
}

const sixtyFour = (index: number): State => {
  const ranges = { "Fn::Cidr": [{ "Fn::Select": [0, getAtt("Vpc", "Ipv6CidrBlocks")] }, 2, 64] };
  return [
    { SubnetId: ref("SubnetA"), Ipv6CidrBlock: { "Fn::Select": [index, ranges] } },
    { Ipv6CidrBlock: expect.stringMatching(`${index}:0:0:0:0/64$`) },
  ];
};

export default [
  {
    type: "AWS::EC2::VPC",
    ref: ec2Id("vpc"),
    attributes: { VpcId: ec2Id("vpc"), DefaultSecurityGroup: ec2Id("sg"), DefaultNetworkAcl: ec2Id("acl") },
    async observe({ client, id: VpcId, values }) {
      const api = client(EC2);
      const [vpc] = (await api.describeVpcs({ VpcIds: [VpcId] })).Vpcs!;
      const { EnableDnsHostnames } = await api.describeVpcAttribute({ VpcId, Attribute: "enableDnsHostnames" });
      const { SecurityGroups } = await api.describeSecurityGroups({ GroupIds: [values.DefaultSecurityGroup!] });
      return { ...vpc, hostnames: EnableDnsHostnames!.Value, group: SecurityGroups![0]!.GroupName, tags: tagsIn(vpc) };
    },
    states: [
      [
        { CidrBlock: "10.1.0.0/16", EnableDnsHostnames: true, Tags: FIRST_TAGS },
        { CidrBlock: "10.1.0.0/16", hostnames: true, group: "default", tags: FIRST_TAGS },
      ],
      [
        { CidrBlock: "10.1.0.0/16", Tags: SECOND_TAGS },
        { hostnames: false, tags: SECOND_TAGS },
      ],
    ],
  },
  {
    type: "AWS::EC2::VPCCidrBlock",
    needs: { Vpc },
    ref: ec2Id("vpc-cidr-assoc"),
    async observe({ client, id, values }) {
      const [vpc] = (await client(EC2).describeVpcs({ VpcIds: [values.Vpc!] })).Vpcs!;
      return vpc!.CidrBlockAssociationSet!.find(
        (one) => one.AssociationId === id && one.CidrBlockState!.State === "associated",
      );
    },
    states: [
      [{ ...inVpc, CidrBlock: "10.1.0.0/16" }, { CidrBlock: "10.1.0.0/16" }],
      [{ ...inVpc, CidrBlock: "10.2.0.0/16" }, { CidrBlock: "10.2.0.0/16" }],
    ],
    replaces: true,
  },
  {
    type: "AWS::EC2::SubnetCidrBlock",
    needs: { Vpc, SubnetA, Range: needed("EC2::VPCCidrBlock", { ...inVpc, AmazonProvidedIpv6CidrBlock: true }) },
    ref: ec2Id("subnet-cidr-assoc"),
    async observe({ client, id, values }) {
      const [subnet] = (await client(EC2).describeSubnets({ SubnetIds: [values.SubnetA!] })).Subnets!;
      return subnet!.Ipv6CidrBlockAssociationSet?.find(
        (one) => one.AssociationId === id && one.Ipv6CidrBlockState!.State === "associated",
      );
    },
    states: [sixtyFour(0), sixtyFour(1)],
    replaces: true,
  },
  {
    type: "AWS::EC2::Subnet",
    // It is read as `AvailabilityZone`.
    unread: ["AvailabilityZoneId"],
    needs: { Vpc },
    ref: ec2Id("subnet"),
    attributes: { AvailabilityZone: /^us-east-1[a-f]$/, NetworkAclAssociationId: ec2Id("aclassoc") },
    async observe({ client, id }) {
      const [subnet] = (await client(EC2).describeSubnets({ SubnetIds: [id] })).Subnets!;
      return { ...subnet, tags: tagsIn(subnet) };
    },
    states: [
      [
        {
          ...inVpc,
          CidrBlock: "10.0.1.0/24",
          AvailabilityZoneId: "use1-az2",
          MapPublicIpOnLaunch: true,
          Tags: FIRST_TAGS,
        },
        { AvailabilityZoneId: "use1-az2", DefaultForAz: false, MapPublicIpOnLaunch: true, tags: FIRST_TAGS },
      ],
      [
        { ...inVpc, CidrBlock: "10.0.1.0/24", AvailabilityZoneId: "use1-az2", Tags: SECOND_TAGS },
        { CidrBlock: "10.0.1.0/24", MapPublicIpOnLaunch: false, tags: SECOND_TAGS },
      ],
    ],
  },
  {
    type: "AWS::EC2::SecurityGroup",
    needs: { Vpc },
    ref: ec2Id("sg"),
    attributes: { GroupId: ec2Id("sg"), VpcId: ec2Id("vpc") },
    observe: observeGroup,
    states: [
      [
        {
          ...Group.Properties,
          SecurityGroupIngress: [{ ...tcp(80), CidrIp: "10.0.0.0/8", Description: "inside" }],
          SecurityGroupEgress: [{ ...tcp(443), CidrIp: "0.0.0.0/0" }],
          Tags: FIRST_TAGS,
        },
        {
          IpPermissions: [{ ...tcp(80), IpRanges: [{ CidrIp: "10.0.0.0/8", Description: "inside" }] }],
          IpPermissionsEgress: [tcp(443)],
          tags: FIRST_TAGS,
        },
      ],
      [
        {
          ...Group.Properties,
          SecurityGroupEgress: [
            { ...tcp(22), DestinationSecurityGroupId: { "Fn::GetAtt": "Vpc.DefaultSecurityGroup" } },
          ],
          Tags: SECOND_TAGS,
        },
        { IpPermissions: [], IpPermissionsEgress: [{ ...tcp(22), UserIdGroupPairs: [{}] }], tags: SECOND_TAGS },
      ],
    ],
  },
  {
    type: "AWS::EC2::SecurityGroup",
    variant: "in the default VPC",
    ref: /^app-Subject-\w+$/,
    attributes: { GroupId: ec2Id("sg"), VpcId: ec2Id("vpc") },
    observe: observeGroup,
    states: [
      [{ GroupDescription: "one" }, { Description: "one", IpPermissionsEgress: [{ IpProtocol: "-1" }] }],
      [{ GroupDescription: "two" }, { Description: "two" }],
    ],
    replaces: true,
  },
  {
    type: "AWS::EC2::SecurityGroupIngress",
    needs: { Vpc, Group },
    ref: ec2Id("sgr"),
    observe: observeRule,
    states: [
      [
        { GroupId: { Ref: "Group" }, ...tcp(80), SourceSecurityGroupId: { Ref: "Group" } },
        { ...tcp(80), IsEgress: false, ReferencedGroupInfo: {}, rulesInGroup: 2 },
      ],
      [
        { GroupId: { Ref: "Group" }, IpProtocol: "-1", CidrIpv6: "::/0" },
        { IpProtocol: "-1", CidrIpv6: "::/0", rulesInGroup: 2 },
      ],
    ],
    replaces: true,
  },
  {
    type: "AWS::EC2::SecurityGroupEgress",
    needs: { Vpc, Group },
    ref: ec2Id("sgr"),
    observe: observeRule,
    states: [
      [
        { GroupId: { Ref: "Group" }, ...tcp(80), CidrIp: "10.0.0.0/8", Description: "inside" },
        { ...tcp(80), IsEgress: true, Description: "inside", rulesInGroup: 1 },
      ],
      [
        { GroupId: { Ref: "Group" }, ...tcp(80), CidrIp: "10.0.0.0/8" },
        { CidrIpv4: "10.0.0.0/8", Description: "", rulesInGroup: 1 },
      ],
    ],
  },
] satisfies Case[];
