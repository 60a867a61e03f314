import type {
  Address,
  DnsOptionsSpecification,
  EC2,
  FlowLog as FlowLogDescription,
  InternetGateway as Gateway,
  NatGateway as Nat,
  VpcEndpoint,
} from "@aws-sdk/client-ec2";
import type { JsonObject } from "../../../common/json.js";
import { own } from "../../../common/records.js";
import { asMap, textAt, textsIn } from "../../../common/values.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { only } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { checkSuccess, ec2, identifiedByTags, ownershipTags, tagging, where } from "./api.js";
import { isNotDeleted } from "./dependents.js";
import { listGatewayAttachments } from "./listings.js";
import { NAT_READS, SECONDARIES, setSecondaryAddresses, ZONES } from "./nat-addresses.js";

export const InternetGateway = declare(ec2, {
  ...identifiedByTags<Gateway>(
    async (api, InternetGatewayIds) => (await api.describeInternetGateways({ InternetGatewayIds })).InternetGateways,
    (one) => one.InternetGatewayId,
  ),
  create: async (context) =>
    (await context.send("createInternetGateway", ownershipTags(context, "internet-gateway"))).InternetGateway
      ?.InternetGatewayId,
  delete: ({ api, id }) => api.deleteInternetGateway({ InternetGatewayId: id }),
});

export const VPCGatewayAttachment = declare(ec2, {
  read: async ({ api, text }) =>
    (await api.describeInternetGateways(where({ "attachment.vpc-id": text("VpcId") }))).InternetGateways?.[0],
  unavailable: ({ text }) => (text("VpnGatewayId") ? "VPN gateways are not in the backend." : undefined),
  list: listGatewayAttachments,
  create: ({ send }) => send("attachInternetGateway"),
  recreateOn: ["InternetGatewayId"],
  delete: ({ send, current }) => send("detachInternetGateway", { InternetGatewayId: current.InternetGatewayId }),
  applies: ["VpcId"],
});

const addresses = identifiedByTags<Address>(
  async (api, PublicIps) => (await api.describeAddresses({ PublicIps })).Addresses,
  (one) => one.PublicIp,
);

export const EIP = declare<EC2, Address>(ec2, {
  ...addresses,
  list: async (api) =>
    ((await api.describeAddresses({})).Addresses ?? []).map((one) => [one.PublicIp, one.AllocationId].join("|")),
  tags: tagging(({ current }) => current.AllocationId),
  create: async (context) =>
    (
      await context.api.allocateAddress({
        ...ownershipTags(context, "elastic-ip"),
        Domain: "vpc",
        Address: context.text("Address"),
      })
    ).PublicIp,
  async configure({ api, text, changed, current: { AllocationId, AssociationId } }) {
    if (!changed("InstanceId")) return;
    if (AssociationId) await api.disassociateAddress({ AssociationId });
    if (text("InstanceId")) await api.associateAddress({ AllocationId, InstanceId: text("InstanceId") });
  },
  async delete({ api, current: { AllocationId, AssociationId } }) {
    if (AssociationId) await unlessGone(api.disassociateAddress({ AssociationId }));
    await api.releaseAddress({ AllocationId });
  },
  attributes: ({ current }) => ({ AllocationId: current.AllocationId }),
  applies: ["InstanceId"],
  appliesOnCreate: ["Address"],
  // No call moves an address to another pool.
  fixedOnAws: ["PublicIpv4Pool"],
  accepts: ["Domain"],
  acceptsIfEqual: { PublicIpv4Pool: "amazon" },
});

export const EIPAssociation = declare(ec2, {
  read: async ({ api, id }) => (await api.describeAddresses({})).Addresses?.find((one) => one.AssociationId === id),
  aliases: { EIP: ["PublicIp"] },
  find: async ({ api, text }) =>
    ((await api.describeAddresses({})).Addresses ?? [])
      .filter(({ AllocationId, PublicIp }) => AllocationId === text("AllocationId") || PublicIp === text("EIP"))
      .map(({ AssociationId }) => AssociationId || undefined),
  // An address that is in use moves.
  allowsDuplicates: true,
  list: async (api) => (await valuesOf(api, "describeAddresses", "Addresses", "AssociationId")).filter(Boolean),
  redundant: ({ InstanceId }) => ["EIP", ...(InstanceId ? ["NetworkInterfaceId"] : [])],
  async create({ send }) {
    const mapping = { only: ["AllocationId", "EIP", "InstanceId", "NetworkInterfaceId"], rename: { PublicIp: "EIP" } };
    return (await send("associateAddress", { AllowReassociation: true }, mapping)).AssociationId;
  },
  delete: ({ api, id }) => api.disassociateAddress({ AssociationId: id }),
});

export const NatGateway = declare(ec2, {
  ...identifiedByTags<Nat>(
    async (api, NatGatewayIds) => (await api.describeNatGateways({ NatGatewayIds })).NatGateways?.filter(isNotDeleted),
    (one) => one.NatGatewayId,
  ),
  unavailable: ({ text }) => (text("SubnetId") ? undefined : "The backend has no regional NAT gateways."),
  aliases: { AllocationId: ["NatGatewayAddresses.0.AllocationId"] },
  redundant: ({ ConnectivityType }) => [
    "VpcId",
    "SecondaryPrivateIpAddressCount",
    ...(ConnectivityType === "private" ? ["SecondaryAllocationIds"] : []),
  ],
  async create(context) {
    const names = ["SubnetId", "AllocationId", "ConnectivityType", "PrivateIpAddress"];
    return (await context.send("createNatGateway", ownershipTags(context, "natgateway"), { only: names })).NatGateway
      ?.NatGatewayId;
  },
  configure: setSecondaryAddresses,
  delete: ({ api, id }) => api.deleteNatGateway({ NatGatewayId: id }),
  reads: NAT_READS,
  confirms: ["PrivateIpAddress"],
  attributes: ({ current }) => ({ EniId: current.NatGatewayAddresses?.[0]?.NetworkInterfaceId }),
  applies: [...SECONDARIES, ZONES],
  accepts: ["MaxDrainDurationSeconds"],
  limits: "No traffic flows.",
});

const ENDPOINT_LISTS = ["RouteTableIds", "SecurityGroupIds", "SubnetIds"];
const ENDPOINT_SETTINGS = ["DnsOptions", "IpAddressType", "PolicyDocument", "PrivateDnsEnabled"];

const INBOUND_ONLY = "PrivateDnsOnlyForInboundResolverEndpoint";
/** The API has a boolean for a template's words. */
const RESOLVERS: JsonObject = { OnlyInboundResolver: true, AllResolvers: false, NotSpecified: null };

function withDnsOptions(properties: JsonObject): JsonObject {
  const resolvers = textAt(properties, `DnsOptions.${INBOUND_ONLY}`);
  if (resolvers === undefined) return properties;
  const DnsOptions = { ...asMap(properties.DnsOptions), [INBOUND_ONLY]: own(RESOLVERS, resolvers) ?? null };
  return { ...properties, DnsOptions };
}

function actualDnsOptions({ DnsOptions }: VpcEndpoint): object {
  const resolvers = Object.keys(RESOLVERS).find((word) => RESOLVERS[word] === (DnsOptions?.[INBOUND_ONLY] ?? null));
  return { ...DnsOptions, [INBOUND_ONLY]: resolvers };
}

export const VPCEndpoint = declare(ec2, {
  ...identifiedByTags<VpcEndpoint>(
    async (api, VpcEndpointIds) =>
      (await api.describeVpcEndpoints({ VpcEndpointIds })).VpcEndpoints?.filter(isNotDeleted),
    (one) => one.VpcEndpointId,
  ),
  // The API turns private DNS on by default, and CloudFormation does not.
  translate: (properties) => ({ VpcEndpointType: "Gateway", PrivateDnsEnabled: false, ...properties }),
  reads: {
    DnsOptions: ({ current }) => actualDnsOptions(current),
    SecurityGroupIds: ({ current }) => current.Groups?.map(({ GroupId }) => GroupId),
  },
  async create(context) {
    const { send, properties } = context;
    const given = {
      ...ownershipTags(context, "vpc-endpoint"),
      DnsOptions: withDnsOptions(properties).DnsOptions as DnsOptionsSpecification,
    };
    return (await send("createVpcEndpoint", given)).VpcEndpoint?.VpcEndpointId;
  },
  update({ send, id, properties, previous, current, changed }) {
    const actual: Record<string, unknown[] | undefined> = {
      RouteTableIds: current.RouteTableIds,
      SecurityGroupIds: current.Groups?.map(({ GroupId }) => GroupId),
      SubnetIds: current.SubnetIds,
    };
    const changes = ENDPOINT_LISTS.flatMap((name) => {
      const wanted = textsIn(properties[name]);
      return [
        [`Add${name}`, wanted.filter((one) => !actual[name]?.includes(one))],
        [`Remove${name}`, textsIn(previous[name]).filter((one) => !wanted.includes(one))],
      ] as const;
    }).filter(([, ids]) => ids.length > 0);
    const from = {
      ...only(
        withDnsOptions(properties),
        ENDPOINT_SETTINGS.filter((name) => changed(name)),
      ),
      ...Object.fromEntries(changes),
    };
    const ResetPolicy = changed("PolicyDocument") && !properties.PolicyDocument ? true : undefined;
    return send("modifyVpcEndpoint", { VpcEndpointId: id, ResetPolicy }, { from });
  },
  delete: ({ api, id }) => api.deleteVpcEndpoints({ VpcEndpointIds: [id] }),
  attributes: ({ current }) => ({
    DnsEntries: current.DnsEntries?.map(({ HostedZoneId, DnsName }) => [HostedZoneId, DnsName].join(":")),
    NetworkInterfaceIds: current.NetworkInterfaceIds,
  }),
  applies: [...ENDPOINT_LISTS, ...ENDPOINT_SETTINGS],
});

/** By the prefix of its id, the type of what a flow log is of. */
const LOGGED_TYPES = {
  eni: "NetworkInterface",
  subnet: "Subnet",
  tgw: "TransitGateway",
  "tgw-attach": "TransitGatewayAttachment",
  vpc: "VPC",
};

export const FlowLog = declare(ec2, {
  ...identifiedByTags<FlowLogDescription>(
    async (api, FlowLogIds) => (await api.describeFlowLogs({ FlowLogIds })).FlowLogs,
    (one) => one.FlowLogId,
  ),
  reads: { ResourceType: ({ current }) => own(LOGGED_TYPES, current.ResourceId?.replace(/-[0-9a-f]+$/, "") ?? "") },
  async create(context) {
    const made = await context.send("createFlowLogs", ownershipTags(context, "vpc-flow-log"), {
      rename: { ResourceIds: "ResourceId" },
    });
    checkSuccess(made);
    return made.FlowLogIds?.[0];
  },
  delete: ({ api, id }) => api.deleteFlowLogs({ FlowLogIds: [id] }),
  limits: "It logs nothing.",
});
