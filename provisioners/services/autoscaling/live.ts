import type {
  AutoScaling,
  AutoScalingGroup as Group,
  ScalingPolicy as Policy,
  Tag,
} from "@aws-sdk/client-auto-scaling";
import type { JsonObject } from "../../../common/json.js";
import { asText, isTrue, objectsIn, textsIn } from "../../../common/values.js";
import { listChanges } from "../../backend/changes.js";
import type { ApiContext, Mapping } from "../../backend/context.js";
import type { Change, ContextWithId } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile, without } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { refused } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";

const autoScaling = service("autoscaling", () => import("@aws-sdk/client-auto-scaling"), "AutoScaling");

const LaunchConfiguration = declare(autoScaling, {
  read: async ({ api, id }) =>
    (await api.describeLaunchConfigurations({ LaunchConfigurationNames: [id] })).LaunchConfigurations?.[0],
  aliases: { InstanceMonitoring: ["InstanceMonitoring.Enabled"] },
  list: (api) => valuesOf(api, "describeLaunchConfigurations", "LaunchConfigurations", "LaunchConfigurationName"),
  create: ({ send, resource, properties }) =>
    send("createLaunchConfiguration", {
      LaunchConfigurationName: resource.name,
      InstanceMonitoring: { Enabled: properties.InstanceMonitoring !== false },
    }),
  appliesOnCreate: ["InstanceMonitoring"],
  delete: ({ api, id }) => api.deleteLaunchConfiguration({ LaunchConfigurationName: id }),
});

const NOTIFICATIONS = ["NotificationConfigurations", "NotificationConfiguration"];
/** The properties that a group's create and update calls do not take. */
const SET_APART = ["LifecycleHookSpecificationList", "MetricsCollection", ...NOTIFICATIONS, "Tags"];
const ALL_METRICS = [
  "MinSize",
  "MaxSize",
  "DesiredCapacity",
  "InServiceInstances",
  "PendingInstances",
  "StandbyInstances",
  "TerminatingInstances",
  "TotalInstances",
].map((name) => `Group${name}`);

function groupSettings({ properties }: ApiContext<AutoScaling>): Mapping {
  const from = without(properties, SET_APART);
  if (from.VPCZoneIdentifier) from.VPCZoneIdentifier = textsIn(from.VPCZoneIdentifier).join();
  return { from, applies: Object.keys(from), rename: { DefaultCooldown: "Cooldown" } };
}

async function collectMetrics({
  api,
  id: AutoScalingGroupName,
  properties,
  current,
}: Change<AutoScaling, Group>): Promise<void> {
  const entries = objectsIn(properties.MetricsCollection);
  const Metrics = [
    ...new Set(entries.flatMap((one) => (textsIn(one.Metrics).length > 0 ? textsIn(one.Metrics) : ALL_METRICS))),
  ];
  // AWS leaves collection as it was when the property is dropped.
  if (Metrics.length === 0) return;
  if (entries.some(({ Granularity = "1Minute" }) => Granularity !== "1Minute"))
    throw refused("ValidationError", "The only valid value of Granularity is 1Minute.");
  await api.enableMetricsCollection({ AutoScalingGroupName, Granularity: "1Minute", Metrics });
  if (!current.EnabledMetrics?.some(({ Metric = "" }) => !Metrics.includes(Metric))) return;
  // moto's EnableMetricsCollection replaces the list, but other backends add to it, so remove any surplus.
  const { AutoScalingGroups } = await api.describeAutoScalingGroups({ AutoScalingGroupNames: [AutoScalingGroupName] });
  const surplus = AutoScalingGroups?.[0]?.EnabledMetrics?.map(({ Metric = "" }) => Metric).filter(
    (one) => !Metrics.includes(one),
  );
  if (surplus?.length) await api.disableMetricsCollection({ AutoScalingGroupName, Metrics: surplus });
}

async function putHooks({
  send,
  id: AutoScalingGroupName,
  properties,
  previous,
}: Change<AutoScaling, Group>): Promise<void> {
  await reconcile(
    {
      previous: objectsIn(previous.LifecycleHookSpecificationList),
      wanted: objectsIn(properties.LifecycleHookSpecificationList),
    },
    {
      add: (from) => send("putLifecycleHook", { AutoScalingGroupName }, { from }),
      remove: (from) => send("deleteLifecycleHook", { AutoScalingGroupName }, { from }),
    },
  );
}

/** The kinds of notification, by topic. */
function notificationsIn({ NotificationConfiguration, NotificationConfigurations }: JsonObject): Map<string, string[]> {
  const entries = objectsIn([NotificationConfigurations ?? [], NotificationConfiguration ?? []].flat());
  return new Map(
    entries.flatMap(({ TopicARN = [], NotificationTypes }) =>
      textsIn([TopicARN].flat()).map((topic) => [topic, textsIn(NotificationTypes)] as const),
    ),
  );
}

async function putNotifications({
  api,
  id: AutoScalingGroupName,
  properties,
  previous,
}: Change<AutoScaling, Group>): Promise<void> {
  const wanted = notificationsIn(properties);
  for (const TopicARN of notificationsIn(previous).keys())
    if (!wanted.has(TopicARN)) await api.deleteNotificationConfiguration({ AutoScalingGroupName, TopicARN });
  for (const [TopicARN, NotificationTypes] of wanted)
    await api.putNotificationConfiguration({ AutoScalingGroupName, TopicARN, NotificationTypes });
}

async function attachBalancers(change: Change<AutoScaling, Group>): Promise<void> {
  const { api, send, id: AutoScalingGroupName, properties, previous, current } = change;
  const groups = listChanges(change, "TargetGroupARNs", current.TargetGroupARNs);
  if (groups.removed)
    await api.detachLoadBalancerTargetGroups({ AutoScalingGroupName, TargetGroupARNs: groups.removed });
  if (groups.added) await api.attachLoadBalancerTargetGroups({ AutoScalingGroupName, TargetGroupARNs: groups.added });
  const classic = listChanges(change, "LoadBalancerNames", current.LoadBalancerNames);
  if (classic.removed) await api.detachLoadBalancers({ AutoScalingGroupName, LoadBalancerNames: classic.removed });
  if (classic.added) await api.attachLoadBalancers({ AutoScalingGroupName, LoadBalancerNames: classic.added });
  await reconcile(
    { previous: objectsIn(previous.TrafficSources), wanted: objectsIn(properties.TrafficSources) },
    {
      add: (TrafficSources) => send("attachTrafficSources", { AutoScalingGroupName }, { from: { TrafficSources } }),
      remove: (TrafficSources) => send("detachTrafficSources", { AutoScalingGroupName }, { from: { TrafficSources } }),
    },
  );
}

function groupTags({ id, target }: ContextWithId<AutoScaling>, keys: string[]): Tag[] {
  return keys.map((Key) => {
    const tag = objectsIn(target.properties.Tags).find((one) => one.Key === Key) ?? {};
    return {
      ResourceId: id,
      ResourceType: "auto-scaling-group",
      Key,
      Value: asText(tag.Value),
      PropagateAtLaunch: isTrue(tag.PropagateAtLaunch),
    };
  });
}

const groupNames = (api: AutoScaling): Promise<string[]> =>
  valuesOf(api, "describeAutoScalingGroups", "AutoScalingGroups", "AutoScalingGroupName");

const AutoScalingGroup = declare(autoScaling, {
  read: async ({ api, id }) =>
    (await api.describeAutoScalingGroups({ AutoScalingGroupNames: [id] })).AutoScalingGroups?.[0],
  unavailable: ({ properties: { AvailabilityZoneIds, VPCZoneIdentifier } }) =>
    AvailabilityZoneIds && !VPCZoneIdentifier
      ? "The backend cannot place a group by `AvailabilityZoneIds`."
      : undefined,
  aliases: { Cooldown: ["DefaultCooldown"] },
  reads: {
    async NotificationConfigurations({ api, id }) {
      const all = await every(api, "describeNotificationConfigurations", "NotificationConfigurations", {
        AutoScalingGroupNames: [id],
      });
      return [...new Set(all.map(({ TopicARN }) => TopicARN))].map((TopicARN) => ({
        TopicARN,
        NotificationTypes: all.filter((one) => one.TopicARN === TopicARN).map((one) => one.NotificationType),
      }));
    },
    LifecycleHookSpecificationList: async ({ api, id, properties }) => {
      // The others may be resources of their own.
      const names = objectsIn(properties.LifecycleHookSpecificationList).map((one) => one.LifecycleHookName);
      const { LifecycleHooks } = await api.describeLifecycleHooks({ AutoScalingGroupName: id });
      return LifecycleHooks?.filter(({ LifecycleHookName }) => names.includes(LifecycleHookName));
    },
    MetricsCollection: ({ current: { EnabledMetrics = [] } }) =>
      EnabledMetrics.slice(0, 1).map(({ Granularity }) => ({
        Granularity,
        Metrics: EnabledMetrics.map(({ Metric }) => Metric),
      })),
    VPCZoneIdentifier: ({ current }) => current.VPCZoneIdentifier?.split(","),
  },
  list: groupNames,
  create: (context) =>
    context.send("createAutoScalingGroup", { AutoScalingGroupName: context.resource.name }, groupSettings(context)),
  async update(change) {
    await change.send("updateAutoScalingGroup", { AutoScalingGroupName: change.id }, groupSettings(change));
    await attachBalancers(change);
    // `tags` sees only keys and values, and so misses a change of `PropagateAtLaunch`.
    const keys = change.changed("Tags") ? Object.keys(change.tags) : [];
    if (keys.length > 0) await change.api.createOrUpdateTags({ Tags: groupTags(change, keys) });
  },
  async configure(change) {
    await collectMetrics(change);
    await putHooks(change);
    const property = NOTIFICATIONS.find((name) => change.changed(name));
    if (property) await change.ifSupported(property, putNotifications(change));
  },
  delete: ({ api, id }) => api.deleteAutoScalingGroup({ AutoScalingGroupName: id, ForceDelete: true }),
  tags: {
    add: (found, tags) => found.api.createOrUpdateTags({ Tags: groupTags(found, Object.keys(tags)) }),
    remove: (found, keys) => found.api.deleteTags({ Tags: groupTags(found, keys) }),
  },
  attributes: ({ current }) => ({ AutoScalingGroupARN: current.AutoScalingGroupARN }),
  defaults: {
    AvailabilityZoneDistribution: { CapacityDistributionStrategy: "balanced-best-effort" },
    CapacityRebalance: false,
    CapacityReservationSpecification: { CapacityReservationPreference: "default" },
    Cooldown: 300,
    DefaultInstanceWarmup: -1,
    DeletionProtection: "none",
    DesiredCapacityType: "units",
    HealthCheckGracePeriod: 0,
    HealthCheckType: "EC2",
    InstanceMaintenancePolicy: { MinHealthyPercentage: -1, MaxHealthyPercentage: -1 },
    MaxInstanceLifetime: 0,
    NewInstancesProtectedFromScaleIn: false,
    PlacementGroup: "",
    TerminationPolicies: ["Default"],
  },
  keptWhenDropped: "the rest",
  applies: [
    "LifecycleHookSpecificationList",
    "LoadBalancerNames",
    "MetricsCollection",
    "TargetGroupARNs",
    "TrafficSources",
    ...NOTIFICATIONS,
  ],
  // AWS keeps `DesiredCapacity` when it is dropped. The other three are dropped only when one replaces another.
  accepts: ["DesiredCapacity", "LaunchConfigurationName", "LaunchTemplate", "MixedInstancesPolicy"],
  note: () => "The backend lists this group's instances, but no machines run.",
  limits: "No machines run, no notifications are sent, and an update replaces no instances.",
});

const LifecycleHook = declare(autoScaling, {
  read: async ({ send, id }) =>
    (await send("describeLifecycleHooks", { LifecycleHookNames: [id] })).LifecycleHooks?.[0],
  discover: (api) =>
    under(groupNames(api), async (AutoScalingGroupName) =>
      (
        await valuesOf(api, "describeLifecycleHooks", "LifecycleHooks", "LifecycleHookName", { AutoScalingGroupName })
      ).map((LifecycleHookName): Discovered => ({
        identifier: `${AutoScalingGroupName}|${LifecycleHookName}`,
        physicalId: LifecycleHookName,
        properties: { AutoScalingGroupName, LifecycleHookName },
        isPartOf: ({ physicalId, properties }) =>
          physicalId === AutoScalingGroupName &&
          objectsIn(properties.LifecycleHookSpecificationList).some(
            (one) => one.LifecycleHookName === LifecycleHookName,
          ),
      })),
    ),
  create: ({ send, resource }) => send("putLifecycleHook", { LifecycleHookName: resource.name }),
  update: ({ send, id }) => send("putLifecycleHook", { LifecycleHookName: id }),
  updateResetsOmitted: true,
  delete: ({ send, id }) => send("deleteLifecycleHook", { LifecycleHookName: id }),
  limits: "It never fires.",
});

async function policyOf(
  { send, resource }: ApiContext<AutoScaling>,
  name = resource.name,
): Promise<Policy | undefined> {
  return (await send("describePolicies", { PolicyNames: [name] })).ScalingPolicies?.[0];
}

const ScalingPolicy = declare(autoScaling, {
  read: (context) => policyOf(context, afterLast("/", context.id)),
  find: async (context) => [(await policyOf(context))?.PolicyARN],
  discover: async (api) =>
    (await every(api, "describePolicies", "ScalingPolicies")).map(({ PolicyARN = "", AutoScalingGroupName }) => ({
      identifier: PolicyARN,
      properties: { AutoScalingGroupName },
    })),
  async create(context) {
    await context.send("putScalingPolicy", { PolicyName: context.resource.name });
    // The ARN in moto's answer is not the one that it lists.
    return (await policyOf(context))?.PolicyARN;
  },
  update: ({ send, current }) => send("putScalingPolicy", { PolicyName: current.PolicyName }),
  updateResetsOmitted: true,
  delete: ({ send, current }) => send("deletePolicy", { PolicyName: current.PolicyName }),
  attributes: ({ current }) => ({ PolicyName: current.PolicyName }),
  limits: "It never scales by itself.",
});

export const autoScalingTypes = { AutoScalingGroup, LaunchConfiguration, LifecycleHook, ScalingPolicy };
