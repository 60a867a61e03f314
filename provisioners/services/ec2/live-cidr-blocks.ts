import type { EC2, Subnet, Vpc } from "@aws-sdk/client-ec2";
import { isTrue, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { DOCUMENTATION_PREFIX } from "./addresses.js";
import { ec2 } from "./api.js";
import { ipv4BlocksOf, ipv6BlocksOf } from "./associated-blocks.js";
import { listSubnetBlocks, listVpcBlocks } from "./listings.js";

const FROM_POOL = "The backend cannot take addresses from a pool.";

async function vpcOf({ api, text }: ApiContext<EC2>): Promise<Vpc | undefined> {
  return (await api.describeVpcs({ VpcIds: [text("VpcId") ?? ""] })).Vpcs?.[0];
}

async function subnetOf({ api, text }: ApiContext<EC2>): Promise<Subnet | undefined> {
  return (await api.describeSubnets({ SubnetIds: [text("SubnetId") ?? ""] })).Subnets?.[0];
}

async function blocksOf(context: ApiContext<EC2>): Promise<{ AssociationId?: string; CidrBlock?: string }[]> {
  const vpc = await vpcOf(context);
  return [...ipv4BlocksOf(vpc), ...ipv6BlocksOf(vpc)];
}

/** A VPC keeps the range that an earlier release made up for it, so its block must have that one. */
async function keptRange({ text, target }: ApiContext<EC2>): Promise<string | undefined> {
  if (!isTrue(text("AmazonProvidedIpv6CidrBlock"))) return undefined;
  const vpc = await target.lookUp?.("AWS::EC2::VPC", text("VpcId") ?? "");
  return textsIn(vpc?.attributes.Ipv6CidrBlocks).find((range) => range.startsWith(DOCUMENTATION_PREFIX));
}

/** This type must be in the backend, which would otherwise refuse a subnet in the VPC's secondary range. */
export const VPCCidrBlock = declare(ec2, {
  read: async (context) => (await blocksOf(context)).find(({ AssociationId }) => AssociationId === context.id),
  find: async (context) =>
    (await blocksOf(context))
      .filter((one) => one.CidrBlock === context.text("CidrBlock"))
      .map((one) => one.AssociationId),
  unavailable: ({ text }) => (text("CidrBlock") || isTrue(text("AmazonProvidedIpv6CidrBlock")) ? undefined : FROM_POOL),
  discover: listVpcBlocks,
  async create(context) {
    const only = ["VpcId", "CidrBlock", "AmazonProvidedIpv6CidrBlock"];
    const made = await context.send("associateVpcCidrBlock", { Ipv6CidrBlock: await keptRange(context) }, { only });
    return (made.CidrBlockAssociation ?? made.Ipv6CidrBlockAssociation)?.AssociationId;
  },
  delete: ({ api, id }) => api.disassociateVpcCidrBlock({ AssociationId: id }),
  applies: ["VpcId"],
});

export const SubnetCidrBlock = declare(ec2, {
  async read({ api, id }) {
    // An import gives only the association's id.
    const { Subnets = [] } = await api.describeSubnets({});
    const blocks = Subnets.flatMap((one) => ipv6BlocksOf(one).map((block) => ({ ...block, SubnetId: one.SubnetId })));
    return blocks.find(({ AssociationId }) => AssociationId === id);
  },
  find: async (context) =>
    ipv6BlocksOf(await subnetOf(context))
      .filter((one) => one.Ipv6CidrBlock === context.text("Ipv6CidrBlock"))
      .map((one) => one.AssociationId),
  unavailable: ({ text }) => (text("Ipv6IpamPoolId") && !text("Ipv6CidrBlock") ? FROM_POOL : undefined),
  discover: listSubnetBlocks,
  create: async ({ send }) =>
    (await send("associateSubnetCidrBlock", {}, { only: ["SubnetId", "Ipv6CidrBlock"] })).Ipv6CidrBlockAssociation
      ?.AssociationId,
  delete: ({ api, id }) => api.disassociateSubnetCidrBlock({ AssociationId: id }),
});
