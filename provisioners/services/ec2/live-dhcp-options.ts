import type { DhcpOptions, EC2 } from "@aws-sdk/client-ec2";
import { textsIn } from "../../../common/values.js";
import type { Found } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { ec2, identifiedByTags, ownershipTags } from "./api.js";
import { listDhcpAssociations } from "./listings.js";

/** The API's key for each property. */
const KEYS = {
  DomainName: "domain-name",
  DomainNameServers: "domain-name-servers",
  Ipv6AddressPreferredLeaseTime: "ipv6-address-preferred-lease-time",
  NetbiosNameServers: "netbios-name-servers",
  NetbiosNodeType: "netbios-node-type",
  NtpServers: "ntp-servers",
};

const reader =
  (key: string) =>
  ({ current }: Found<EC2, DhcpOptions>): unknown => {
    const values = current.DhcpConfigurations?.find(({ Key }) => Key === key)?.Values?.map(({ Value }) => Value);
    return key.endsWith("servers") ? values : values?.[0];
  };

export const DHCPOptions = declare(ec2, {
  ...identifiedByTags<DhcpOptions>(
    async (api, DhcpOptionsIds) => (await api.describeDhcpOptions({ DhcpOptionsIds })).DhcpOptions,
    (one) => one.DhcpOptionsId,
  ),
  reads: Object.fromEntries(Object.entries(KEYS).map(([name, key]) => [name, reader(key)])),
  async create(context) {
    const DhcpConfigurations = Object.entries(KEYS)
      .map(([name, Key]) => ({ Key, Values: textsIn(context.properties[name]) }))
      .filter(({ Values }) => Values.length > 0);
    const made = await context.api.createDhcpOptions({ DhcpConfigurations, ...ownershipTags(context, "dhcp-options") });
    return made.DhcpOptions?.DhcpOptionsId;
  },
  delete: ({ api, id }) => api.deleteDhcpOptions({ DhcpOptionsId: id }),
  appliesOnCreate: Object.keys(KEYS),
});

export const VPCDHCPOptionsAssociation = declare(ec2, {
  read: async ({ api, text }) =>
    (await api.describeVpcs({ VpcIds: [text("VpcId") ?? ""] })).Vpcs?.find(
      ({ DhcpOptionsId }) => DhcpOptionsId === text("DhcpOptionsId"),
    ),
  // A VPC always has some options, and an association replaces them.
  find: () => Promise.resolve([]),
  list: listDhcpAssociations,
  create: ({ send }) => send("associateDhcpOptions"),
  delete: ({ send }) => send("associateDhcpOptions", { DhcpOptionsId: "default" }),
});
