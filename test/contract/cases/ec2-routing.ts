import { EC2 } from "@aws-sdk/client-ec2";
import type { Case, Scene } from "../case.js";
import {
  ec2Id,
  FIRST_TAGS,
  getAtt,
  inVpc,
  needed,
  ref,
  SECOND_TAGS,
  SubnetA,
  SubnetB,
  tagsIn,
  Vpc,
} from "../shared.js";

const Table = needed("EC2::RouteTable", inVpc);
const Gateway = needed("EC2::InternetGateway");
const List = needed("EC2::NetworkAcl", inVpc);
const Nat = needed("EC2::NatGateway", { SubnetId: ref("SubnetA"), ConnectivityType: "private" });
const toWorld = { RouteTableId: ref("Table"), DestinationCidrBlock: "0.0.0.0/0" };
const entry = {
  NetworkAclId: ref("List"),
  RuleNumber: 10,
  Protocol: 6,
  CidrBlock: "10.0.0.0/8",
  PortRange: { From: 80, To: 80 },
};
const endpoint = { ...inVpc, ServiceName: "com.amazonaws.us-east-1.s3" };
const flowLog = { ResourceId: ref("Vpc"), ResourceType: "VPC", TrafficType: "ALL" };

const retagged = (properties: object): Case["states"] => [
  [{ ...properties, Tags: FIRST_TAGS }, FIRST_TAGS],
  [{ ...properties, Tags: SECOND_TAGS }, SECOND_TAGS],
];
const tagsOf = (one: { Tags?: { Key?: string }[]; State?: string } | undefined) =>
  one && one.State !== "deleted" ? tagsIn(one) : undefined;
const tables = async ({ client }: Scene) => (await client(EC2).describeRouteTables({})).RouteTables!;
const lists = async ({ client }: Scene) => (await client(EC2).describeNetworkAcls({})).NetworkAcls!;

export default [
  {
    type: "AWS::EC2::InternetGateway",
    ref: ec2Id("igw"),
    observe: async ({ client, id }) =>
      tagsOf((await client(EC2).describeInternetGateways({ InternetGatewayIds: [id] })).InternetGateways![0]),
    states: retagged({}),
  },
  {
    type: "AWS::EC2::VPCGatewayAttachment",
    needs: {
      Vpc,
      One: needed("EC2::InternetGateway", { Tags: FIRST_TAGS }),
      Two: needed("EC2::InternetGateway", { Tags: SECOND_TAGS }),
    },
    ref: /^IGW\|vpc-\w+$/,
    observe: async ({ client, values }) =>
      tagsOf(
        (
          await client(EC2).describeInternetGateways({
            Filters: [{ Name: "attachment.vpc-id", Values: [values.Vpc!] }],
          })
        ).InternetGateways![0],
      ),
    states: [
      [{ ...inVpc, InternetGatewayId: ref("One") }, FIRST_TAGS],
      [{ ...inVpc, InternetGatewayId: ref("Two") }, SECOND_TAGS],
    ],
  },
  {
    type: "AWS::EC2::EIP",
    ref: /^\d+\.\d+\.\d+\.\d+$/,
    attributes: { AllocationId: ec2Id("eipalloc") },
    observe: async ({ client, values }) =>
      tagsOf((await client(EC2).describeAddresses({ AllocationIds: [values.AllocationId!] })).Addresses![0]),
    states: retagged({ Domain: "vpc" }),
  },
  {
    type: "AWS::EC2::NatGateway",
    needs: { Vpc, SubnetA, Address: needed("EC2::EIP") },
    ref: ec2Id("nat"),
    observe: async ({ client, id }) =>
      tagsOf((await client(EC2).describeNatGateways({ NatGatewayIds: [id] })).NatGateways![0]),
    states: retagged({ SubnetId: ref("SubnetA"), AllocationId: getAtt("Address", "AllocationId") }),
  },
  {
    type: "AWS::EC2::VPCEndpoint",
    needs: { Vpc, Table },
    ref: ec2Id("vpce"),
    async observe({ client, id }) {
      const [one] = (await client(EC2).describeVpcEndpoints({ VpcEndpointIds: [id] })).VpcEndpoints!;
      return one?.State === "deleted" ? undefined : { tables: one!.RouteTableIds?.length ?? 0 };
    },
    states: [
      [{ ...endpoint, RouteTableIds: [ref("Table")] }, { tables: 1 }],
      [endpoint, { tables: 0 }],
    ],
  },
  {
    type: "AWS::EC2::FlowLog",
    needs: { Vpc, Bucket: needed("S3::Bucket") },
    ref: ec2Id("fl"),
    observe: async ({ client, id }) => tagsOf((await client(EC2).describeFlowLogs({ FlowLogIds: [id] })).FlowLogs![0]),
    states: retagged({ ...flowLog, LogDestinationType: "s3", LogDestination: getAtt("Bucket") }),
  },
  {
    type: "AWS::EC2::RouteTable",
    needs: { Vpc },
    ref: ec2Id("rtb"),
    observe: async (scene) => tagsOf((await tables(scene)).find(({ RouteTableId }) => RouteTableId === scene.id)),
    states: retagged(inVpc),
  },
  {
    type: "AWS::EC2::Route",
    needs: { Vpc, SubnetA, Table, Gateway, Nat },
    ref: /^rtb-\w+\|0\.0\.0\.0\/0$/,
    async observe(scene) {
      const route = (await tables(scene))
        .flatMap(({ Routes }) => Routes!)
        .find((one) => one.DestinationCidrBlock === "0.0.0.0/0");
      return route && [route.GatewayId, route.NatGatewayId].filter(Boolean).map((id) => id!.split("-")[0]);
    },
    states: [
      [{ ...toWorld, GatewayId: ref("Gateway") }, ["igw"]],
      [{ ...toWorld, NatGatewayId: ref("Nat") }, ["nat"]],
    ],
  },
  {
    type: "AWS::EC2::SubnetRouteTableAssociation",
    needs: { Vpc, SubnetA, SubnetB, Table },
    ref: ec2Id("rtbassoc"),
    replaces: true,
    async observe(scene) {
      const found = (await tables(scene))
        .flatMap(({ Associations }) => Associations!)
        .find((one) => one.RouteTableAssociationId === scene.id);
      return found && { isFirst: found.SubnetId === scene.values.SubnetA };
    },
    states: [
      [{ SubnetId: ref("SubnetA"), RouteTableId: ref("Table") }, { isFirst: true }],
      [{ SubnetId: ref("SubnetB"), RouteTableId: ref("Table") }, { isFirst: false }],
    ],
  },
  {
    type: "AWS::EC2::NetworkAcl",
    needs: { Vpc },
    ref: ec2Id("acl"),
    observe: async (scene) => tagsOf((await lists(scene)).find(({ NetworkAclId }) => NetworkAclId === scene.id)),
    states: retagged(inVpc),
  },
  {
    type: "AWS::EC2::NetworkAclEntry",
    needs: { Vpc, List },
    ref: /^app-Subject-\w+$/,
    observe: async (scene) =>
      (await lists(scene)).flatMap(({ Entries }) => Entries!).find(({ RuleNumber }) => RuleNumber === 10),
    states: [
      [
        { ...entry, RuleAction: "allow" },
        { RuleAction: "allow", Egress: false },
      ],
      [{ ...entry, RuleAction: "deny" }, { RuleAction: "deny" }],
    ],
  },
  {
    type: "AWS::EC2::SubnetNetworkAclAssociation",
    needs: { Vpc, SubnetA, SubnetB, List },
    ref: ec2Id("aclassoc"),
    replaces: true,
    async observe(scene) {
      const found = (await lists(scene))
        .flatMap(({ Associations }) => Associations!)
        .find((one) => one.NetworkAclAssociationId === scene.id);
      return (
        found && { isFirst: found.SubnetId === scene.values.SubnetA, isOurs: found.NetworkAclId === scene.values.List }
      );
    },
    states: [
      [
        { SubnetId: ref("SubnetA"), NetworkAclId: ref("List") },
        { isFirst: true, isOurs: true },
      ],
      [
        { SubnetId: ref("SubnetB"), NetworkAclId: ref("List") },
        { isFirst: false, isOurs: true },
      ],
    ],
  },
] satisfies Case[];
