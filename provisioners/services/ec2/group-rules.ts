// A security group's rules, whether they are written in the group or as resources of their own.
import type {
  EC2,
  IpPermission,
  SecurityGroupRule,
  SecurityGroupRuleRequest,
  UserIdGroupPair,
} from "@aws-sdk/client-ec2";
import type { JsonObject } from "../../../common/json.js";
import { own } from "../../../common/records.js";
import { textAt } from "../../../common/values.js";
import { digest } from "../../../crds/names.js";
import type { ApiContext } from "../../backend/context.js";
import { refused } from "../../live/errors.js";
import { where } from "./api.js";

export type Direction = "Ingress" | "Egress";
export type Rule = SecurityGroupRuleRequest & { foreign?: UserIdGroupPair };

const PROTOCOLS: Record<string, string> = { "1": "icmp", "6": "tcp", "17": "udp", all: "-1" };
const EVERYTHING = { IpProtocol: "-1", FromPort: -1, ToPort: -1 };

/** The default egress rules of a new group, which allow all traffic. */
export const OPEN_EGRESS: Rule[] = [
  { ...EVERYTHING, CidrIpv4: "0.0.0.0/0" },
  { ...EVERYTHING, CidrIpv6: "::/0" },
];

export async function defaultVpcId(api: EC2): Promise<string | undefined> {
  return (await api.describeVpcs(where({ "is-default": "true" }))).Vpcs?.[0]?.VpcId;
}

/** `Ref` gives the name of a group in the default VPC, and templates use that wherever an id is wanted. */
export async function groupIdOf(api: EC2, nameOrId: string): Promise<string> {
  if (nameOrId.startsWith("sg-")) return nameOrId;
  const named = where({ "group-name": nameOrId, "vpc-id": await defaultVpcId(api) });
  const id = (await api.describeSecurityGroups(named)).SecurityGroups?.[0]?.GroupId;
  if (id !== undefined) return id;
  throw refused("InvalidGroup.NotFound", `The security group '${nameOrId}' does not exist in default VPC`);
}

/** A group of another account, such as a classic load balancer's. We cannot look its id up, so a name gets a stand-in. */
function foreignGroup(written: JsonObject, accountId: string): UserIdGroupPair | undefined {
  const [UserId = accountId, id, GroupName] = ["OwnerId", "Id", "Name"].map((part) =>
    textAt(written, `SourceSecurityGroup${part}`),
  );
  if (UserId === accountId || !(id ?? GroupName)) return undefined;
  return { UserId, GroupId: id ?? `sg-${digest([UserId, GroupName], 17)}`, GroupName };
}

export async function ruleFrom({ api, target }: ApiContext<EC2>, written: JsonObject): Promise<Rule> {
  const text = (name: string): string | undefined => textAt(written, name);
  const protocol = text("IpProtocol")?.toLowerCase() ?? "";
  const IpProtocol = own(PROTOCOLS, protocol) ?? protocol;
  const ports = [text("FromPort"), text("ToPort")];
  if (/^(tcp|udp)$/.test(IpProtocol) && ports.includes(undefined)) {
    throw refused(
      "InvalidParameterValue",
      "Invalid value for portRange. Must specify both from and to ports with TCP/UDP.",
    );
  }
  const [FromPort, ToPort] = ports.map((port = "-1") => (IpProtocol === "-1" ? -1 : Number(port)));
  const [byId, byName] = [text("SourceSecurityGroupId"), text("SourceSecurityGroupName")];
  const group = byId ?? byName ?? text("DestinationSecurityGroupId");
  const foreign = foreignGroup(written, target.accountId);
  const peers = {
    CidrIpv4: text("CidrIp"),
    CidrIpv6: text("CidrIpv6"),
    PrefixListId: text("SourcePrefixListId") ?? text("DestinationPrefixListId"),
    ReferencedGroupId: foreign?.GroupId ?? (group && (await groupIdOf(api, group))),
  };
  if (Object.values(peers).filter(Boolean).length !== 1) {
    throw refused(
      "InvalidParameterValue",
      "A rule must name exactly one address range, prefix list or security group.",
    );
  }
  return { IpProtocol, FromPort, ToPort, ...peers, foreign, Description: text("Description") };
}

/** A key that identifies a rule within its group and direction. The description is not part of it. */
export function trafficOf(rule: Rule & SecurityGroupRule): string {
  const group = rule.ReferencedGroupId ?? rule.ReferencedGroupInfo?.GroupId;
  return [rule.IpProtocol, rule.FromPort, rule.ToPort, rule.CidrIpv4, rule.CidrIpv6, rule.PrefixListId, group].join();
}

/** Whether it is one of the rules that a new group has. */
export function isOpenEgress(rule: SecurityGroupRule): boolean {
  return rule.IsEgress === true && !rule.Description && OPEN_EGRESS.map(trafficOf).includes(trafficOf(rule));
}

function permissionOf({ IpProtocol, FromPort, ToPort, Description, foreign, ...peer }: Rule): IpPermission {
  return {
    IpProtocol,
    FromPort,
    ToPort,
    ...(peer.CidrIpv4 && { IpRanges: [{ CidrIp: peer.CidrIpv4, Description }] }),
    ...(peer.CidrIpv6 && { Ipv6Ranges: [{ CidrIpv6: peer.CidrIpv6, Description }] }),
    ...(peer.PrefixListId && { PrefixListIds: [{ PrefixListId: peer.PrefixListId, Description }] }),
    ...(peer.ReferencedGroupId && { UserIdGroupPairs: [{ ...foreign, GroupId: peer.ReferencedGroupId, Description }] }),
  };
}

/** The rules of one group in one direction. */
export class RuleSet {
  constructor(
    private readonly api: EC2,
    private readonly GroupId: string | undefined,
    private readonly direction: Direction,
  ) {}

  async all(): Promise<SecurityGroupRule[]> {
    const { SecurityGroupRules = [] } = await this.api.describeSecurityGroupRules(where({ "group-id": this.GroupId }));
    return SecurityGroupRules.filter((rule) => rule.IsEgress === (this.direction === "Egress"));
  }

  async like(rules: Rule[]): Promise<SecurityGroupRule[]> {
    const traffic = rules.map(trafficOf);
    return rules.length === 0 ? [] : (await this.all()).filter((rule) => traffic.includes(trafficOf(rule)));
  }

  async authorize(rule: Rule): Promise<string | undefined> {
    const input = { GroupId: this.GroupId, IpPermissions: [permissionOf(rule)] };
    const made = await this.api[`authorizeSecurityGroup${this.direction}`](input);
    return made.SecurityGroupRules?.[0]?.SecurityGroupRuleId;
  }

  async revoke(rules: SecurityGroupRule[]): Promise<void> {
    const SecurityGroupRuleIds = rules.flatMap(({ SecurityGroupRuleId }) => SecurityGroupRuleId ?? []);
    if (rules.length === 0) return;
    await this.api[`revokeSecurityGroup${this.direction}`]({ GroupId: this.GroupId, SecurityGroupRuleIds });
  }

  /** Rules that the template never had are left alone. */
  async change(previous: Rule[], wanted: Rule[]): Promise<void> {
    const kept = wanted.map((rule) => JSON.stringify(rule));
    await this.revoke(await this.like(previous.filter((rule) => !kept.includes(JSON.stringify(rule)))));
    const present = new Set((await this.like(wanted)).map(trafficOf));
    for (const rule of wanted) {
      if (!present.has(trafficOf(rule))) await this.authorize(rule);
      present.add(trafficOf(rule));
    }
  }
}
