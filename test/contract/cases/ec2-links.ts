import { EC2 } from "@aws-sdk/client-ec2";
import type { Case } from "../case.js";
import { ec2Id, FIRST_TAGS, getAtt, inVpc, needed, ref, SECOND_TAGS, SubnetA, tagsIn, Vpc } from "../shared.js";

const Machine = needed("EC2::Instance", { ImageId: "ami-0123456789abcdef0", SubnetId: ref("SubnetA") });
const peered = { ...inVpc, PeerVpcId: ref("Peer") };

export default [
  {
    type: "AWS::EC2::EIPAssociation",
    // It is read as `AllocationId`.
    unread: ["EIP"],
    needs: { Vpc, SubnetA, First: Machine, Second: Machine, Address: needed("EC2::EIP") },
    ref: ec2Id("eipassoc"),
    attributes: { Id: ec2Id("eipassoc") },
    async observe({ client, id, values }) {
      const found = (await client(EC2).describeAddresses({})).Addresses!.find((one) => one.AssociationId === id);
      return found && { on: ["First", "Second"].find((name) => values[name] === found.InstanceId) };
    },
    states: [
      [{ AllocationId: getAtt("Address", "AllocationId"), InstanceId: ref("First") }, { on: "First" }],
      [{ EIP: ref("Address"), InstanceId: ref("Second") }, { on: "Second" }],
    ],
    replaces: true,
  },
  {
    type: "AWS::EC2::VPCPeeringConnection",
    needs: { Vpc, Peer: needed("EC2::VPC", { CidrBlock: "10.1.0.0/16" }) },
    ref: ec2Id("pcx"),
    attributes: { Id: ec2Id("pcx") },
    async observe({ client, id }) {
      const answer = await client(EC2).describeVpcPeeringConnections({ VpcPeeringConnectionIds: [id] });
      const found = answer.VpcPeeringConnections!.find(({ Status }) => Status!.Code !== "deleted");
      return found && { status: found.Status!.Code, peer: found.AccepterVpcInfo!.CidrBlock, Tags: tagsIn(found) };
    },
    states: [
      [
        { ...peered, Tags: FIRST_TAGS },
        { status: "active", peer: "10.1.0.0/16", Tags: FIRST_TAGS },
      ],
      [
        { ...peered, Tags: SECOND_TAGS },
        { status: "active", Tags: SECOND_TAGS },
      ],
    ],
  },
] satisfies Case[];
