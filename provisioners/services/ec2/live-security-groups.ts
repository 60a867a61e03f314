import type { EC2, SecurityGroup as Group, SecurityGroupRule } from "@aws-sdk/client-ec2";
import type { Json } from "../../../common/json.js";
import { objectsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Found } from "../../backend/declaration.js";
import { declare, type DeclaredType } from "../../backend/provisioner.js";
import { isRefusal, refused } from "../../live/errors.js";
import { hasNoTemplate } from "../../live/ownership.js";
import { readBack } from "../../live/read-back.js";
import { ec2, ownershipTags, tagging, where } from "./api.js";
import { checkGroupIsUnused } from "./dependents.js";
import {
  defaultVpcId,
  type Direction,
  groupIdOf,
  OPEN_EGRESS,
  type Rule,
  ruleFrom,
  RuleSet,
  trafficOf,
} from "./group-rules.js";
import { listGroups, listRules } from "./listings.js";

const DIRECTIONS = ["Ingress", "Egress"] as const;
const PEER = { Ingress: "Source", Egress: "Destination" };
const LIMITS = "Rules are stored, not enforced.";

function rulesFrom(context: ApiContext<EC2>, list: Json | undefined): Promise<Rule>[] {
  return objectsIn(list).map((written) => ruleFrom(context, written));
}

/** Skips an invalid rule. It was never added, so the rollback of its update must not fail on it. */
function unlessRefused(rule: Promise<Rule>): Promise<Rule[]> {
  return rule.then(
    (valid) => [valid],
    (error: unknown) => {
      if (isRefusal(error)) return [];
      throw error;
    },
  );
}

/** For drift: the template's rules that the group still has, and extra rules that belong to no other CloudResource. */
async function actualRules(found: Found<EC2, Group>, direction: Direction): Promise<unknown[]> {
  const { api, target, current } = found;
  const rules = await new RuleSet(api, current.GroupId, direction).all();
  const kept: unknown[] = [];
  const written = new Set<string>();
  for (const rule of objectsIn(target.properties[`SecurityGroup${direction}`])) {
    const [parsed] = await unlessRefused(ruleFrom(found, rule));
    if (parsed) written.add(trafficOf(parsed));
    if (!parsed || rules.some((other) => trafficOf(other) === trafficOf(parsed))) kept.push(rule);
  }
  const added = rules.filter(
    (rule) => !written.has(trafficOf(rule)) && !target.records?.hasId(rule.SecurityGroupRuleId ?? ""),
  );
  const described = added.map((rule) => ({
    ...rule,
    CidrIp: rule.CidrIpv4,
    [`${PEER[direction]}PrefixListId`]: rule.PrefixListId,
    [`${PEER[direction]}SecurityGroupId`]: rule.ReferencedGroupInfo?.GroupId,
  }));
  return [...kept, ...described];
}

export const SecurityGroup = declare(ec2, {
  aliases: { GroupDescription: ["Description"] },
  actual: async (found: Found<EC2, Group>) =>
    readBack(found.target, {
      SecurityGroupIngress: await actualRules(found, "Ingress"),
      // Until the template has egress rules of its own, the group has the default ones.
      SecurityGroupEgress:
        objectsIn(found.properties.SecurityGroupEgress).length > 0 || hasNoTemplate(found.target)
          ? await actualRules(found, "Egress")
          : undefined,
    }),
  discover: listGroups,
  async read({ api, id }) {
    const named = async (): Promise<object> => where({ "group-name": id, "vpc-id": await defaultVpcId(api) });
    return (await api.describeSecurityGroups(id.startsWith("sg-") ? { GroupIds: [id] } : await named()))
      .SecurityGroups?.[0];
  },
  async find({ api, text, resource }) {
    const named = where({ "group-name": resource.name, "vpc-id": text("VpcId") ?? (await defaultVpcId(api)) });
    const { SecurityGroups = [] } = await api.describeSecurityGroups(named);
    return SecurityGroups.map(({ GroupId, GroupName }) => (text("VpcId") ? GroupId : GroupName));
  },
  async create(context) {
    const { api, text, resource } = context;
    const VpcId = text("VpcId");
    // moto would make a group in a VPC that does not exist.
    if (VpcId) await api.describeVpcs({ VpcIds: [VpcId] });
    const input = { GroupName: resource.name, Description: text("GroupDescription"), VpcId };
    const { GroupId } = await api.createSecurityGroup({ ...input, ...ownershipTags(context, "security-group") });
    return VpcId ? GroupId : resource.name;
  },
  async configure(change) {
    for (const direction of DIRECTIONS.filter((one) => change.changed(`SecurityGroup${one}`))) {
      const property = `SecurityGroup${direction}`;
      const wanted = await Promise.all(rulesFrom(change, change.properties[property]));
      const previous = (await Promise.all(rulesFrom(change, change.previous[property]).map(unlessRefused))).flat();
      // The first egress rules replace the default allow-all rule, which does not come back when they are removed.
      const replacesDefault = direction === "Egress" && previous.length === 0 && wanted.length > 0;
      const rules = new RuleSet(change.api, change.current.GroupId, direction);
      const [own, foreign] = [wanted.filter((rule) => !rule.foreign), wanted.filter((rule) => rule.foreign)];
      await rules.change(replacesDefault ? OPEN_EGRESS : previous.filter((rule) => !rule.foreign), own);
      // A moto that is selected by URL looks for another account's group in this one.
      const changing = rules.change(
        previous.filter((rule) => rule.foreign),
        foreign,
      );
      await change.ifSupported(property, changing, "InvalidGroup.NotFound");
    }
  },
  async delete({ api, current: { GroupId = "" } }) {
    await checkGroupIsUnused(api, GroupId);
    await api.deleteSecurityGroup({ GroupId });
  },
  tags: tagging<Group>(({ current }) => current.GroupId),
  attributes: ({ current: { GroupId, VpcId } }) => ({ GroupId, VpcId }),
  applies: ["SecurityGroupEgress", "SecurityGroupIngress"],
  appliesOnCreate: ["GroupDescription"],
  limits: LIMITS,
});

const RULE_PROPERTIES = ["CidrIp", "CidrIpv6", "Description", "FromPort", "IpProtocol", "ToPort"];
const PEER_PROPERTIES = {
  Ingress: ["SourcePrefixListId", "SourceSecurityGroupId", "SourceSecurityGroupName", "SourceSecurityGroupOwnerId"],
  Egress: ["DestinationPrefixListId", "DestinationSecurityGroupId"],
};

function standaloneRule(direction: Direction): DeclaredType {
  async function groupOf({ api, text }: ApiContext<EC2>): Promise<string> {
    const [id, name] = [text("GroupId"), text("GroupName")];
    const group = id ?? name;
    if (group === undefined)
      throw refused("MissingParameter", "Exactly one of GroupName and GroupId must be specified");
    return groupIdOf(api, group);
  }

  /** Removes the default allow-all egress rule, unless the group's template lists egress rules of its own. */
  async function closeDefaultEgress({ target }: ApiContext<EC2>, group: string, rules: RuleSet): Promise<void> {
    const written = await target.lookUp?.("AWS::EC2::SecurityGroup", group);
    if (objectsIn(written?.properties.SecurityGroupEgress).length > 0) return;
    const isDefault = ({ SecurityGroupRuleId = "", Description }: SecurityGroupRule): boolean =>
      !Description && !target.records?.isIdOfAnother(SecurityGroupRuleId);
    await rules.revoke((await rules.like(OPEN_EGRESS)).filter(isDefault));
  }

  return declare(ec2, {
    read: async ({ api, id }) =>
      (await api.describeSecurityGroupRules({ SecurityGroupRuleIds: [id] })).SecurityGroupRules?.[0],
    async find(context) {
      const rules = new RuleSet(context.api, await groupOf(context), direction);
      return (await rules.like([await ruleFrom(context, context.properties)])).map((one) => one.SecurityGroupRuleId);
    },
    discover: (api) => listRules(api, direction),
    aliases: {
      CidrIp: ["CidrIpv4"],
      [`${PEER[direction]}PrefixListId`]: ["PrefixListId"],
      [`${PEER[direction]}SecurityGroupId`]: ["ReferencedGroupInfo.GroupId"],
    },
    // An egress rule may equal the default rule, which it replaces. EC2 itself refuses any other duplicate.
    allowsDuplicates: direction === "Egress",
    async create(context) {
      const [group, rule] = await Promise.all([groupOf(context), ruleFrom(context, context.properties)]);
      const rules = new RuleSet(context.api, group, direction);
      if (direction === "Egress") await closeDefaultEgress(context, group, rules);
      return rules.authorize(rule);
    },
    async update(change) {
      const { api, id, properties, current } = change;
      const { Description = "", ...rule } = await ruleFrom(change, properties);
      const SecurityGroupRules = [{ SecurityGroupRuleId: id, SecurityGroupRule: { ...rule, Description } }];
      await api.modifySecurityGroupRules({ GroupId: current.GroupId, SecurityGroupRules });
    },
    delete: ({ api, current }) => new RuleSet(api, current.GroupId, direction).revoke([current]),
    defaults: { Description: "" },
    applies: [...RULE_PROPERTIES, ...PEER_PROPERTIES[direction]],
    appliesOnCreate: direction === "Ingress" ? ["GroupId", "GroupName"] : ["GroupId"],
    limits: LIMITS,
  });
}

export const SecurityGroupIngress = standaloneRule("Ingress");
export const SecurityGroupEgress = standaloneRule("Egress");
