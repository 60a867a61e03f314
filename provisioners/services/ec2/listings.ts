// Lists the types that EC2 describes only as parts of something else, such as routes and associations.
import type { EC2, NetworkAcl, RouteTable, SecurityGroupRule, Vpc } from "@aws-sdk/client-ec2";
import type { JsonObject } from "../../../common/json.js";
import { isTrue, objectsIn, textAt } from "../../../common/values.js";
import type { Discovered, Stored } from "../../live/discovery.js";
import { every } from "../../live/listing.js";
import { ipv4BlocksOf, ipv6BlocksOf } from "./associated-blocks.js";
import { type Direction, isOpenEgress } from "./group-rules.js";

/** Every network ACL ends with a rule that denies all, and which cannot be changed. */
const LAST_RULE_NUMBER = 32_766;

const vpcsOf = (api: EC2): Promise<Vpc[]> => every(api, "describeVpcs", "Vpcs");
const tablesOf = (api: EC2): Promise<RouteTable[]> => every(api, "describeRouteTables", "RouteTables");
const aclsOf = (api: EC2): Promise<NetworkAcl[]> => every(api, "describeNetworkAcls", "NetworkAcls");

/** A VPC's first block is its own `CidrBlock`. */
export async function listVpcBlocks(api: EC2): Promise<Discovered[]> {
  return (await vpcsOf(api)).flatMap((vpc) => {
    const entry = (id: string | undefined, properties: Discovered["properties"]): Discovered => ({
      identifier: [id, vpc.VpcId].join("|"),
      physicalId: id,
      properties: { VpcId: vpc.VpcId, ...properties },
    });
    const added = ipv4BlocksOf(vpc).filter(({ CidrBlock }) => CidrBlock !== vpc.CidrBlock);
    return [
      ...added.map(({ AssociationId }) => entry(AssociationId, {})),
      ...ipv6BlocksOf(vpc).map(({ AssociationId }) => entry(AssociationId, { AmazonProvidedIpv6CidrBlock: true })),
    ];
  });
}

export async function listSubnetBlocks(api: EC2): Promise<Discovered[]> {
  return (await every(api, "describeSubnets", "Subnets")).flatMap((subnet) =>
    ipv6BlocksOf(subnet).map(({ AssociationId = "" }) => ({
      identifier: AssociationId,
      isPartOf: ({ physicalId, properties }) => physicalId === subnet.SubnetId && "Ipv6CidrBlock" in properties,
    })),
  );
}

export async function listDhcpAssociations(api: EC2): Promise<string[]> {
  return (await vpcsOf(api))
    .filter(({ DhcpOptionsId }) => DhcpOptionsId?.startsWith("dopt-"))
    .map(({ DhcpOptionsId, VpcId }) => [DhcpOptionsId, VpcId].join("|"));
}

export async function listGatewayAttachments(api: EC2): Promise<string[]> {
  const gateways = await every(api, "describeInternetGateways", "InternetGateways");
  return gateways.flatMap(({ Attachments = [] }) => Attachments.map(({ VpcId = "" }) => `IGW|${VpcId}`));
}

/** The local route comes with its table, and a gateway endpoint's routes with the endpoint. */
export async function listRoutes(api: EC2): Promise<string[]> {
  return (await tablesOf(api)).flatMap(({ RouteTableId, Routes = [] }) =>
    Routes.filter(({ GatewayId = "" }) => !/^(local$|vpce-)/.test(GatewayId)).map((route) =>
      [
        RouteTableId,
        route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId,
      ].join("|"),
    ),
  );
}

export async function listTableAssociations(api: EC2): Promise<Discovered[]> {
  return (await tablesOf(api))
    .flatMap(({ Associations = [] }) => Associations)
    .filter(({ SubnetId }) => SubnetId)
    .map(({ RouteTableAssociationId = "", SubnetId }) => ({
      identifier: RouteTableAssociationId,
      properties: { SubnetId },
    }));
}

/** EC2 gives an entry no id, so this makes one of what tells it from the others. */
export async function listAclEntries(api: EC2): Promise<Discovered[]> {
  return (await aclsOf(api)).flatMap(({ NetworkAclId, IsDefault, Entries = [] }) =>
    Entries.filter(({ RuleNumber = 0 }) => RuleNumber <= LAST_RULE_NUMBER)
      // A default ACL comes with rules that allow all.
      .filter(({ RuleNumber, Protocol }) => !(IsDefault && RuleNumber === 100 && Protocol === "-1"))
      .map(({ RuleNumber, Egress = false }) => ({
        identifier: [NetworkAclId, Egress ? "egress" : "ingress", RuleNumber].join(":"),
        properties: { NetworkAclId, RuleNumber, Egress },
        isSameAs: ({ properties }) =>
          properties.NetworkAclId === NetworkAclId &&
          Number(properties.RuleNumber) === RuleNumber &&
          isTrue(properties.Egress) === Egress,
      })),
  );
}

/** A subnet is associated with its VPC's default ACL until someone chooses another. */
export async function listAclAssociations(api: EC2): Promise<Discovered[]> {
  return (await aclsOf(api))
    .flatMap(({ IsDefault, Associations = [] }) => (IsDefault ? [] : Associations))
    .map(({ NetworkAclAssociationId = "", SubnetId }) => ({
      identifier: NetworkAclAssociationId,
      properties: { SubnetId },
    }));
}

/** `Ref` is the name of a group in the default VPC. */
export async function listGroups(api: EC2): Promise<Discovered[]> {
  return (await every(api, "describeSecurityGroups", "SecurityGroups")).map(({ GroupId = "", GroupName }) => ({
    identifier: GroupId,
    isSameAs: (stored) => isGroup(stored, GroupId, GroupName),
  }));
}

function isGroup({ physicalId, properties }: Stored, id: string | undefined, name: string | undefined): boolean {
  return physicalId === id || (physicalId === name && !properties.VpcId);
}

/** A template may name another group in several ways, so any group counts as the rule's. */
function isWrittenAs(written: JsonObject, rule: SecurityGroupRule): boolean {
  const hasPorts = (["FromPort", "ToPort"] as const).every(
    (name) => Number(written[name] ?? -1) === (rule[name] ?? -1),
  );
  const hasRange = textAt(written, "CidrIp") === rule.CidrIpv4 && textAt(written, "CidrIpv6") === rule.CidrIpv6;
  return hasRange && (hasPorts || rule.IpProtocol === "-1");
}

export async function listRules(api: EC2, direction: Direction): Promise<Discovered[]> {
  const rules = await every(api, "describeSecurityGroupRules", "SecurityGroupRules");
  const wanted = rules.filter(({ IsEgress }) => IsEgress === (direction === "Egress"));
  const groups = wanted.length > 0 ? await every(api, "describeSecurityGroups", "SecurityGroups") : [];
  const names = new Map(groups.map(({ GroupId, GroupName }) => [GroupId, GroupName]));
  return wanted.map((rule) => ({
    identifier: rule.SecurityGroupRuleId ?? "",
    isPartOf(stored) {
      if (stored.type !== "AWS::EC2::SecurityGroup" || !isGroup(stored, rule.GroupId, names.get(rule.GroupId)))
        return false;
      const written = objectsIn(stored.properties[`SecurityGroup${direction}`]);
      return written.length > 0 ? written.some((one) => isWrittenAs(one, rule)) : isOpenEgress(rule);
    },
  }));
}
