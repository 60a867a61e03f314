import type { CacheCluster as Cluster, ElastiCache, ReplicationGroup as Group } from "@aws-sdk/client-elasticache";
import type { JsonObject } from "../../../common/json.js";
import { objectsIn, textsIn } from "../../../common/values.js";
import { changedExcept, listChanges, refuseChange, withoutUnchanged } from "../../backend/changes.js";
import type { Change } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { untilStatus } from "../../backend/statuses.js";
import { every, valuesOf } from "../../live/listing.js";

const elastiCache = service("elasticache", () => import("@aws-sdk/client-elasticache"), "ElastiCache");

const TAG_CALLS = ["addTagsToResource", "removeTagsFromResource"] as const;
const AVAILABLE = {
  minutes: 15,
  ready: "available",
  failed: ["create-failed", "incompatible-network", "restore-failed"],
};
const NO_SERVER = "The backend lists this cache, but no server runs.";
const SECURITY_GROUPS = { rename: { SecurityGroupIds: "VpcSecurityGroupIds" } };
const DEFAULTS = { NotificationTopicArn: "", SnapshotRetentionLimit: 0 };
const LOGS = "LogDeliveryConfigurations";

/** A log that a modify call does not mention stays on, so one that the template has dropped is turned off by name. */
function droppedLogs({ properties, previous }: Change<ElastiCache, unknown>): { from: JsonObject } | undefined {
  const wanted = objectsIn(properties[LOGS]).map(({ LogType }) => LogType);
  const dropped = objectsIn(previous[LOGS]).filter(({ LogType }) => !wanted.includes(LogType));
  if (dropped.length === 0) return undefined;
  return { from: { [LOGS]: dropped.map(({ LogType = null }) => ({ LogType, Enabled: false })) } };
}

/** Nodes never move, so `PreferredAvailabilityZones` places only those that the update adds. */
function zonesOfNewNodes({ properties, previous }: Change<ElastiCache, Cluster>): string[] | undefined {
  const zones = textsIn(properties.PreferredAvailabilityZones).slice(Number(previous.NumCacheNodes));
  return zones.length > 0 ? zones : undefined;
}

const CacheCluster = declare<ElastiCache, Cluster>(elastiCache, {
  async read({ api, id }) {
    const { CacheClusters: [cluster] = [] } = await api.describeCacheClusters({ CacheClusterId: id });
    // moto lists a deleted one for ever.
    return cluster?.CacheClusterStatus?.startsWith("delet") ? undefined : cluster;
  },
  // The members of a replication group come with it.
  list: async (api) =>
    (await every(api, "describeCacheClusters", "CacheClusters"))
      .filter(({ ReplicationGroupId }) => !ReplicationGroupId)
      .map(({ CacheClusterId }) => CacheClusterId),
  create: ({ send, resource }) =>
    send("createCacheCluster", { CacheClusterId: resource.name, CacheSubnetGroupName: undefined }, SECURITY_GROUPS),
  async update(change) {
    if (!changedExcept(change, "Tags")) return;
    refuseChange(change, "TransitEncryptionEnabled", change.current.TransitEncryptionEnabled ?? false);
    const cluster = { CacheClusterId: change.id, ApplyImmediately: true };
    const given = { ...withoutUnchanged(change), ...cluster, NewAvailabilityZones: zonesOfNewNodes(change) };
    await change.send("modifyCacheCluster", given, SECURITY_GROUPS);
    const logs = droppedLogs(change);
    if (logs) await change.send("modifyCacheCluster", cluster, logs);
  },
  defaults: { ...DEFAULTS, TransitEncryptionEnabled: false },
  keptWhenDropped: "the rest",
  applies: ["PreferredAvailabilityZones", "TransitEncryptionEnabled"],
  delete: ({ api, id }) => api.deleteCacheCluster({ CacheClusterId: id }),
  waits: untilStatus({ ...AVAILABLE, statusOf: ({ CacheClusterStatus }) => CacheClusterStatus }),
  taggedAs: ({ current }) => ({ ResourceName: current.ARN }),
  tagCalls: TAG_CALLS,
  accepts: ["CacheSubnetGroupName"],
  note: () => NO_SERVER,
  limits: "No server runs.",
});

const SIZES = ["NodeGroupConfiguration", "NumCacheClusters", "NumNodeGroups", "ReplicasPerNodeGroup"];

function sizeOf(properties: JsonObject): { shards: number; replicas: number } {
  const { NumNodeGroups, ReplicasPerNodeGroup, NumCacheClusters = 1 } = properties;
  const listed = objectsIn(properties.NodeGroupConfiguration);
  return {
    shards: Number(NumNodeGroups ?? Math.max(listed.length, 1)),
    replicas: Number(listed[0]?.ReplicaCount ?? ReplicasPerNodeGroup ?? Number(NumCacheClusters) - 1),
  };
}

/** ElastiCache shows a shard's id with four digits. */
const shardIdsIn = ({ NodeGroupConfiguration }: JsonObject): string[] =>
  objectsIn(NodeGroupConfiguration).flatMap(({ NodeGroupId }) => textsIn(NodeGroupId).map((id) => id.padStart(4, "0")));

/** No call renames a shard. The new ones are added, and then those that the template no longer names are removed. */
async function setShards({ api, id, properties, current }: Change<ElastiCache, Group>): Promise<void> {
  const group = { ReplicationGroupId: id, ApplyImmediately: true };
  const [wanted, actual] = [shardIdsIn(properties), current.NodeGroups?.map(({ NodeGroupId }) => NodeGroupId) ?? []];
  const added = wanted.filter((one) => !actual.includes(one)).map((NodeGroupId) => ({ NodeGroupId }));
  const NodeGroupCount = actual.length + added.length;
  if (added.length > 0)
    await api.modifyReplicationGroupShardConfiguration({ ...group, NodeGroupCount, ReshardingConfiguration: added });
  // The gateway describes a workload's shards from its template, so this call is made even if none seems to be left over.
  await api.modifyReplicationGroupShardConfiguration({
    ...group,
    NodeGroupCount: wanted.length,
    NodeGroupsToRetain: wanted,
  });
}

/** From the template, since the gateway describes a workload's shards without their members. */
async function resize(change: Change<ElastiCache, Group>): Promise<void> {
  const { api, id, properties, previous } = change;
  const group = { ReplicationGroupId: id, ApplyImmediately: true };
  const [before, { shards: NodeGroupCount, replicas: NewReplicaCount }] = [sizeOf(previous), sizeOf(properties)];
  const ids = shardIdsIn(properties);
  if (ids.length === NodeGroupCount) {
    if (ids.join() !== shardIdsIn(previous).join() || NodeGroupCount !== before.shards) await setShards(change);
  } else if (NodeGroupCount !== before.shards)
    await api.modifyReplicationGroupShardConfiguration({ ...group, NodeGroupCount });
  if (NewReplicaCount > before.replicas) await api.increaseReplicaCount({ ...group, NewReplicaCount });
  if (NewReplicaCount < before.replicas) await api.decreaseReplicaCount({ ...group, NewReplicaCount });
}

const ReplicationGroup = declare<ElastiCache, Group>(elastiCache, {
  async read({ api, id }) {
    const { ReplicationGroups: [group] = [] } = await api.describeReplicationGroups({ ReplicationGroupId: id });
    return group?.Status?.startsWith("delet") ? undefined : group;
  },
  aliases: { ReplicationGroupDescription: ["Description"] },
  reads: {
    AutomaticFailoverEnabled: ({ current }) => current.AutomaticFailover === "enabled",
    MultiAZEnabled: ({ current }) => current.MultiAZ === "enabled",
    NumCacheClusters: ({ current }) => current.MemberClusters?.length,
  },
  list: (api) => valuesOf(api, "describeReplicationGroups", "ReplicationGroups", "ReplicationGroupId"),
  create: ({ send, resource }) =>
    send("createReplicationGroup", { ReplicationGroupId: resource.name, CacheSubnetGroupName: undefined }),
  async update(change) {
    await resize(change);
    if (!changedExcept(change, "Tags", ...SIZES)) return;
    const group = { ReplicationGroupId: change.id, ApplyImmediately: true };
    const { added, removed } = listChanges(change, "UserGroupIds", change.current.UserGroupIds);
    await change.send("modifyReplicationGroup", {
      ...withoutUnchanged(change),
      ...group,
      UserGroupIdsToAdd: added,
      UserGroupIdsToRemove: removed,
    });
    const logs = droppedLogs(change);
    if (logs) await change.send("modifyReplicationGroup", group, logs);
  },
  defaults: { ...DEFAULTS, AutomaticFailoverEnabled: false, MultiAZEnabled: false },
  keptWhenDropped: "the rest",
  applies: [...SIZES, "UserGroupIds"],
  delete: ({ api, id }) => api.deleteReplicationGroup({ ReplicationGroupId: id }),
  waits: untilStatus({ ...AVAILABLE, statusOf: ({ Status }) => Status }),
  taggedAs: ({ current }) => ({ ResourceName: current.ARN }),
  tagCalls: TAG_CALLS,
  accepts: ["CacheSubnetGroupName"],
  note: () => NO_SERVER,
  limits:
    "No server runs. Shards change in place, as with `UseOnlineResharding`, and all get as many replicas as the first.",
});

const DESCRIBED = { rename: { CacheSubnetGroupDescription: "Description" } };

const SubnetGroup = declare(elastiCache, {
  read: async ({ api, id }) =>
    (await api.describeCacheSubnetGroups({ CacheSubnetGroupName: id })).CacheSubnetGroups?.[0],
  aliases: { Description: ["CacheSubnetGroupDescription"] },
  reads: { SubnetIds: ({ current }) => current.Subnets?.map(({ SubnetIdentifier }) => SubnetIdentifier) },
  list: (api) => valuesOf(api, "describeCacheSubnetGroups", "CacheSubnetGroups", "CacheSubnetGroupName"),
  create: ({ send, resource }) => send("createCacheSubnetGroup", { CacheSubnetGroupName: resource.name }, DESCRIBED),
  update: ({ send, id }) => send("modifyCacheSubnetGroup", { CacheSubnetGroupName: id }, DESCRIBED),
  delete: ({ api, id }) => api.deleteCacheSubnetGroup({ CacheSubnetGroupName: id }),
  taggedAs: ({ current }) => ({ ResourceName: current.ARN }),
  tagCalls: TAG_CALLS,
});

export const elastiCacheTypes = { CacheCluster, ReplicationGroup, SubnetGroup };
