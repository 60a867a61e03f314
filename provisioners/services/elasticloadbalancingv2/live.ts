import type { ElasticLoadBalancingV2 as Elb } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Json, JsonObject } from "../../../common/json.js";
import { mapValues } from "../../../common/records.js";
import { asMap, isTrue, objectsIn, textsIn } from "../../../common/values.js";
import { refuseChange } from "../../backend/changes.js";
import type { Change, ContextWithId } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile } from "../../backend/values.js";
import { ignoring, refused } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { fromTagList } from "../../live/tag-lists.js";
import { afterLast } from "../../registry/rules.js";
import { attributeDefault } from "./attribute-defaults.js";

const elb = service(
  "elasticloadbalancing",
  () => import("@aws-sdk/client-elastic-load-balancing-v2"),
  "ElasticLoadBalancingV2",
);

const TAGGED = {
  taggedAs: ({ id }: { id: string }) => ({ ResourceArns: id }),
  tagCalls: ["addTags", "removeTags"],
  listTags: async ({ api, id }: ContextWithId<Elb>) =>
    (await api.describeTags({ ResourceArns: [id] })).TagDescriptions?.[0]?.Tags ?? [],
} as const;

const NO_TRAFFIC = "No traffic flows.";

function attributesFor(
  { properties, previous, changed }: Change<Elb, unknown>,
  property: string,
): { from: JsonObject } | undefined {
  const Attributes = {
    ...mapValues(asMap(previous[property]), (_, key) => attributeDefault(key, property, properties)),
    ...asMap(properties[property]),
  };
  return changed(property) && Object.keys(Attributes).length > 0 ? { from: { Attributes } } : undefined;
}

/** Of the service's attributes, those that the template sets, or else all that have a value. */
function asWritten(
  written: Json | undefined,
  { Attributes = [] }: { Attributes?: { Key?: string; Value?: string }[] },
): object[] {
  return Attributes.filter(({ Key = "", Value }) => (written ? Object.hasOwn(asMap(written), Key) : Value));
}

const PRIVATE_LINK = "EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic";
const SUBNETS = ["EnablePrefixForIpv6SourceNat", "SubnetMappings", "Subnets"];
const CAPACITY = "MinimumLoadBalancerCapacity";
const POOL = "Ipv4IpamPoolId";

async function reserve({
  api,
  send,
  ifSupported,
  id: LoadBalancerArn,
  properties,
  text,
  changed,
}: Change<Elb, unknown>): Promise<void> {
  if (changed(CAPACITY)) {
    const reset = properties[CAPACITY] ? {} : { ResetCapacityReservation: true };
    await ifSupported(CAPACITY, send("modifyCapacityReservation", { LoadBalancerArn, ...reset }, { only: [CAPACITY] }));
  }
  if (changed(POOL)) {
    const pools = text(POOL) ? { IpamPools: { [POOL]: text(POOL) } } : { RemoveIpamPools: ["ipv4" as const] };
    await ifSupported(POOL, api.modifyIpPools({ LoadBalancerArn, ...pools }));
  }
}

const balancerArns = (api: Elb): Promise<string[]> =>
  valuesOf(api, "describeLoadBalancers", "LoadBalancers", "LoadBalancerArn");

const listenerArns = (api: Elb): Promise<string[]> =>
  under(balancerArns(api), (LoadBalancerArn) =>
    valuesOf(api, "describeListeners", "Listeners", "ListenerArn", { LoadBalancerArn }),
  );

const LoadBalancer = declare(elb, {
  ...TAGGED,
  read: async ({ api, id }) => (await api.describeLoadBalancers({ LoadBalancerArns: [id] })).LoadBalancers?.[0],
  find: async ({ api, resource }) =>
    (await api.describeLoadBalancers({ Names: [resource.name] })).LoadBalancers?.map((one) => one.LoadBalancerArn) ??
    [],
  aliases: { Name: ["LoadBalancerName"], [POOL]: [`IpamPools.${POOL}`], SubnetMappings: ["AvailabilityZones"] },
  reads: {
    [CAPACITY]: async ({ api, id }) => (await api.describeCapacityReservation({ LoadBalancerArn: id }))[CAPACITY],
    LoadBalancerAttributes: async ({ api, id, properties }) =>
      asWritten(properties.LoadBalancerAttributes, await api.describeLoadBalancerAttributes({ LoadBalancerArn: id })),
    Subnets: ({ current }) => current.AvailabilityZones?.map(({ SubnetId }) => SubnetId),
  },
  list: balancerArns,
  redundant: ["SubnetMappings"],
  create: async ({ send, resource, text }) =>
    (
      await send("createLoadBalancer", {
        Name: resource.name,
        Scheme: text("Scheme") === "internal" ? "internal" : "internet-facing",
      })
    ).LoadBalancers?.[0]?.LoadBalancerArn,
  async update({ send, id: LoadBalancerArn, changed }) {
    if (changed("SecurityGroups")) await send("setSecurityGroups", { LoadBalancerArn });
    if (changed(...SUBNETS)) await send("setSubnets", { LoadBalancerArn }, { only: SUBNETS });
    if (changed("IpAddressType")) await send("setIpAddressType", { LoadBalancerArn });
  },
  async configure(change) {
    if (change.changed(PRIVATE_LINK)) {
      const SecurityGroups = textsIn(change.properties.SecurityGroups);
      await change.send("setSecurityGroups", { LoadBalancerArn: change.id, SecurityGroups });
    }
    const attributes = attributesFor(change, "LoadBalancerAttributes");
    if (attributes) await change.send("modifyLoadBalancerAttributes", { LoadBalancerArn: change.id }, attributes);
    await reserve(change);
  },
  async delete({ api, id: LoadBalancerArn }) {
    const { Attributes } = await api.describeLoadBalancerAttributes({ LoadBalancerArn });
    if (isTrue(fromTagList(Attributes)["deletion_protection.enabled"])) {
      throw refused(
        "OperationNotPermitted",
        `Load balancer '${LoadBalancerArn}' cannot be deleted because deletion protection is enabled`,
      );
    }
    await api.deleteLoadBalancer({ LoadBalancerArn });
  },
  attributes: ({ id, current }) => ({
    CanonicalHostedZoneID: current.CanonicalHostedZoneId,
    DNSName: current.DNSName,
    LoadBalancerFullName: afterLast(":loadbalancer/", id),
  }),
  defaults: { EnablePrefixForIpv6SourceNat: "off", IpAddressType: "ipv4", [PRIVATE_LINK]: "on", SecurityGroups: [] },
  accepts: ["EnableCapacityReservationProvisionStabilize"],
  applies: ["LoadBalancerAttributes", POOL],
  appliesOnCreate: ["Scheme"],
  note: () => "The backend lists this load balancer, but nothing answers at its DNS name.",
  limits: NO_TRAFFIC,
});

const TargetGroup = declare(elb, {
  ...TAGGED,
  read: async ({ api, id }) => (await api.describeTargetGroups({ TargetGroupArns: [id] })).TargetGroups?.[0],
  find: async ({ api, resource }) =>
    (await api.describeTargetGroups({ Names: [resource.name] })).TargetGroups?.map((one) => one.TargetGroupArn) ?? [],
  reads: {
    TargetGroupAttributes: async ({ api, id, properties }) =>
      asWritten(properties.TargetGroupAttributes, await api.describeTargetGroupAttributes({ TargetGroupArn: id })),
    Targets: async ({ api, id }) =>
      (await api.describeTargetHealth({ TargetGroupArn: id })).TargetHealthDescriptions?.map(({ Target }) => Target),
  },
  list: (api) => valuesOf(api, "describeTargetGroups", "TargetGroups", "TargetGroupArn"),
  aliases: { Name: ["TargetGroupName"] },
  create: async ({ send, resource }) =>
    (await send("createTargetGroup", { Name: resource.name })).TargetGroups?.[0]?.TargetGroupArn,
  update(change) {
    refuseChange(change, "TargetControlPort", change.current.TargetControlPort);
    return change.send("modifyTargetGroup", { TargetGroupArn: change.id });
  },
  async configure(change) {
    const { send, id: TargetGroupArn, properties, previous } = change;
    const attributes = attributesFor(change, "TargetGroupAttributes");
    if (attributes) await send("modifyTargetGroupAttributes", { TargetGroupArn }, attributes);
    await reconcile(
      { previous: objectsIn(previous.Targets), wanted: objectsIn(properties.Targets) },
      {
        add: (Targets) => send("registerTargets", { TargetGroupArn }, { from: { Targets } }),
        remove: (Targets) =>
          ignoring(["InvalidTargetException"], send("deregisterTargets", { TargetGroupArn }, { from: { Targets } })),
      },
    );
  },
  delete: ({ api, id }) => api.deleteTargetGroup({ TargetGroupArn: id }),
  attributes: ({ id }) => ({ TargetGroupFullName: afterLast(":", id) }),
  defaults: ({ Protocol, TargetType }) => ({
    HealthCheckEnabled: TargetType !== "lambda",
    HealthCheckIntervalSeconds: 30,
    HealthCheckPath: "/",
    HealthCheckPort: "traffic-port",
    HealthCheckProtocol: Protocol === "HTTP" || Protocol === "HTTPS" ? "HTTP" : "TCP",
    HealthCheckTimeoutSeconds: 5,
    HealthyThresholdCount: 5,
    Matcher: { HttpCode: "200" },
    UnhealthyThresholdCount: 2,
  }),
  applies: ["TargetGroupAttributes", "Targets"],
  limits: NO_TRAFFIC,
});

const Listener = declare(elb, {
  ...TAGGED,
  read: async ({ api, id }) => (await api.describeListeners({ ListenerArns: [id] })).Listeners?.[0],
  find: async ({ send, text }) =>
    (await send("describeListeners")).Listeners?.filter(({ Port }) => Port?.toString() === text("Port")).map(
      (one) => one.ListenerArn,
    ) ?? [],
  reads: {
    ListenerAttributes: async ({ api, id, properties }) =>
      asWritten(properties.ListenerAttributes, await api.describeListenerAttributes({ ListenerArn: id })),
  },
  list: listenerArns,
  create: async ({ send }) => (await send("createListener")).Listeners?.[0]?.ListenerArn,
  update: ({ send, id }) => send("modifyListener", { ListenerArn: id }),
  async configure(change) {
    const attributes = attributesFor(change, "ListenerAttributes");
    if (attributes) await change.send("modifyListenerAttributes", { ListenerArn: change.id }, attributes);
  },
  delete: ({ api, id }) => api.deleteListener({ ListenerArn: id }),
  // The service itself removes those of TLS when the protocol no longer has it.
  keptWhenDropped: ["AlpnPolicy", "Certificates", "MutualAuthentication", "Port", "Protocol", "SslPolicy"],
  applies: ["ListenerAttributes"],
  limits: NO_TRAFFIC,
});

const ListenerRule = declare(elb, {
  ...TAGGED,
  async read({ send, id, text }) {
    // `ListenerArn` is write-only, so the template of an imported rule may lack it.
    const { Rules } = await send("describeRules", { RuleArns: text("ListenerArn") ? undefined : [id] });
    return Rules?.find(({ RuleArn }) => RuleArn === id);
  },
  find: async ({ send, text }) =>
    (await send("describeRules")).Rules?.filter(({ Priority }) => Priority === text("Priority")).map(
      (one) => one.RuleArn,
    ) ?? [],
  // The default rule is its listener's `DefaultActions`.
  discover: (api) =>
    under(listenerArns(api), async (ListenerArn) =>
      (await every(api, "describeRules", "Rules", { ListenerArn }))
        .filter(({ IsDefault }) => !IsDefault)
        .map(({ RuleArn = "" }) => ({ identifier: RuleArn, properties: { ListenerArn } })),
    ),
  create: async ({ send }) => (await send("createRule")).Rules?.[0]?.RuleArn,
  async update({ api, send, id: RuleArn, properties, text, current, changed }) {
    const isReset = changed("Transforms") && objectsIn(properties.Transforms).length === 0;
    await send("modifyRule", { RuleArn, ...(isReset && { ResetTransforms: true, Transforms: undefined }) });
    if (text("Priority") !== current.Priority)
      await api.setRulePriorities({ RulePriorities: [{ RuleArn, Priority: Number(text("Priority")) }] });
  },
  delete: ({ api, id }) => api.deleteRule({ RuleArn: id }),
  applies: ["Priority", "Transforms"],
  limits: NO_TRAFFIC,
});

export const elasticLoadBalancingV2Types = { Listener, ListenerRule, LoadBalancer, TargetGroup };
