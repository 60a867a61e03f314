import type { EC2, Subnet as SubnetDescription, Vpc } from "@aws-sdk/client-ec2";
import { isTrue } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { ec2, identifiedByTags, ownershipTags, tagging, where } from "./api.js";
import { ipv4BlocksOf, ipv6RangesOf } from "./associated-blocks.js";
import { checkSubnetIsUnused, checkVpcIsUnused } from "./dependents.js";

const DNS_DEFAULTS = { EnableDnsSupport: true, EnableDnsHostnames: false };
const LAUNCH_DEFAULTS = { MapPublicIpOnLaunch: false, AssignIpv6AddressOnCreation: false, EnableDns64: false };
const LOCAL_INTERFACE = "EnableLniAtDeviceIndex";
const HOSTNAMES = "PrivateDnsNameOptionsOnLaunch";

function fromPool({ text }: ApiContext<EC2>): string | undefined {
  const isFromPool =
    (text("Ipv4IpamPoolId") && !text("CidrBlock")) || (text("Ipv6IpamPoolId") && !text("Ipv6CidrBlock"));
  return isFromPool ? "The backend cannot take addresses from an IPAM pool." : undefined;
}

const vpcs = identifiedByTags<Vpc>(
  async (api, VpcIds) => (await api.describeVpcs({ VpcIds })).Vpcs,
  (one) => one.VpcId,
);

export const VPC = declare<EC2, Vpc & { DefaultSecurityGroup?: string; DefaultNetworkAcl?: string }>(ec2, {
  find: vpcs.find,
  list: vpcs.list,
  async actual({ api, id: VpcId }) {
    const { EnableDnsSupport } = await api.describeVpcAttribute({ VpcId, Attribute: "enableDnsSupport" });
    const { EnableDnsHostnames } = await api.describeVpcAttribute({ VpcId, Attribute: "enableDnsHostnames" });
    return { EnableDnsSupport: EnableDnsSupport?.Value ?? null, EnableDnsHostnames: EnableDnsHostnames?.Value ?? null };
  },
  allowsDuplicates: true,
  tags: tagging(),
  async read(context) {
    const vpc = await vpcs.read(context);
    const [{ SecurityGroups }, { NetworkAcls }] = await Promise.all([
      context.api.describeSecurityGroups(where({ "vpc-id": context.id, "group-name": "default" })),
      context.api.describeNetworkAcls(where({ "vpc-id": context.id, default: "true" })),
    ]);
    const [DefaultSecurityGroup, DefaultNetworkAcl] = [SecurityGroups?.[0]?.GroupId, NetworkAcls?.[0]?.NetworkAclId];
    return vpc && { ...vpc, DefaultSecurityGroup, DefaultNetworkAcl };
  },
  unavailable: fromPool,
  async create(context) {
    const names = ["CidrBlock", "InstanceTenancy"];
    return (await context.send("createVpc", ownershipTags(context, "vpc"), { only: names })).Vpc?.VpcId;
  },
  async update({ send, id, changed }) {
    if (changed("InstanceTenancy")) await send("modifyVpcTenancy", { VpcId: id });
  },
  async configure({ api, id, properties, changed }) {
    // One attribute in each call, as EC2 demands.
    for (const name of Object.keys(DNS_DEFAULTS).filter((key) => changed(key))) {
      await api.modifyVpcAttribute({ VpcId: id, [name]: { Value: properties[name] === true } });
    }
  },
  async delete({ api, id }) {
    await checkVpcIsUnused(api, id);
    await api.deleteVpc({ VpcId: id });
  },
  attributes: ({ current }) => ({
    CidrBlockAssociations: ipv4BlocksOf(current).flatMap(({ AssociationId }) => AssociationId ?? []),
    Ipv6CidrBlocks: ipv6RangesOf(current),
    DefaultNetworkAcl: current.DefaultNetworkAcl,
    DefaultSecurityGroup: current.DefaultSecurityGroup,
  }),
  defaults: { ...DNS_DEFAULTS, InstanceTenancy: "default" },
  applies: Object.keys(DNS_DEFAULTS),
});

const subnets = identifiedByTags<SubnetDescription>(
  async (api, SubnetIds) => (await api.describeSubnets({ SubnetIds })).Subnets,
  (one) => one.SubnetId,
);

/** Given only a zone's id, moto makes the subnet that zone's default. */
async function zoneOf({ api, text }: ApiContext<EC2>): Promise<string | undefined> {
  const [name, id] = [text("AvailabilityZone"), text("AvailabilityZoneId")];
  if (name !== undefined || id === undefined) return name;
  const { AvailabilityZones = [] } = await api.describeAvailabilityZones({});
  return AvailabilityZones.find(({ ZoneId }) => ZoneId === id)?.ZoneName ?? id;
}

export const Subnet = declare<EC2, SubnetDescription & { NetworkAclAssociationId?: string }>(ec2, {
  find: subnets.find,
  allowsDuplicates: true,
  tags: tagging(),
  async read(context) {
    const subnet = await subnets.read(context);
    const { NetworkAcls } = await context.api.describeNetworkAcls(where({ "association.subnet-id": context.id }));
    const association = NetworkAcls?.[0]?.Associations?.find(({ SubnetId }) => SubnetId === context.id);
    return subnet && { ...subnet, NetworkAclAssociationId: association?.NetworkAclAssociationId };
  },
  unavailable: fromPool,
  list: subnets.list,
  reads: { Ipv6CidrBlock: ({ current }) => ipv6RangesOf(current)[0] },
  redundant: ["AvailabilityZoneId"],
  async create(context) {
    const names = ["VpcId", "CidrBlock", "Ipv6CidrBlock", "Ipv6Native"];
    const given = { ...ownershipTags(context, "subnet"), AvailabilityZone: await zoneOf(context) };
    return (await context.send("createSubnet", given, { only: names })).Subnet?.SubnetId;
  },
  async update({ send, id, changed, current }) {
    const isLacking = ipv6RangesOf(current).length === 0;
    if (changed("Ipv6CidrBlock") && isLacking) await send("associateSubnetCidrBlock", { SubnetId: id });
  },
  async configure({ api, send, id: SubnetId, properties, text, changed }) {
    for (const name of Object.keys(LAUNCH_DEFAULTS).filter((key) => changed(key))) {
      await api.modifySubnetAttribute({ SubnetId, [name]: { Value: properties[name] === true } });
    }
    if (changed(LOCAL_INTERFACE))
      await api.modifySubnetAttribute(
        text(LOCAL_INTERFACE) === undefined
          ? { SubnetId, DisableLniAtDeviceIndex: { Value: true } }
          : { SubnetId, EnableLniAtDeviceIndex: Number(text(LOCAL_INTERFACE)) },
      );
    if (!changed(HOSTNAMES)) return;
    const from = { PrivateDnsHostnameTypeOnLaunch: text(`${HOSTNAMES}.HostnameType`) ?? "ip-name" };
    await send("modifySubnetAttribute", { SubnetId }, { from });
    for (const name of ["EnableResourceNameDnsARecord", "EnableResourceNameDnsAAAARecord"])
      await api.modifySubnetAttribute({
        SubnetId,
        [`${name}OnLaunch`]: { Value: isTrue(text(`${HOSTNAMES}.${name}`)) },
      });
  },
  async delete({ api, id }) {
    await checkSubnetIsUnused(api, id);
    await api.deleteSubnet({ SubnetId: id });
  },
  attributes: ({ current }) => ({
    AvailabilityZone: current.AvailabilityZone,
    AvailabilityZoneId: current.AvailabilityZoneId,
    Ipv6CidrBlocks: ipv6RangesOf(current),
    NetworkAclAssociationId: current.NetworkAclAssociationId,
  }),
  defaults: LAUNCH_DEFAULTS,
  applies: [...Object.keys(LAUNCH_DEFAULTS), HOSTNAMES, LOCAL_INTERFACE],
  confirms: [LOCAL_INTERFACE],
  appliesOnCreate: ["AvailabilityZone", "AvailabilityZoneId"],
  limits: "A load balancer or a database in it does not stop its deletion.",
});
