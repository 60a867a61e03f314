import type { Cluster as Described, ClusterSubnetGroup as SubnetGroup, Redshift } from "@aws-sdk/client-redshift";
import { isTrue, objectsIn } from "../../../common/values.js";
import { listChanges } from "../../backend/changes.js";
import type { Change, Declaration } from "../../backend/declaration.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { untilStatus } from "../../backend/statuses.js";
import { textOrJson } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { act, ACTIONS, actOnUpdate } from "./cluster-actions.js";

const redshift = service("redshift", () => import("@aws-sdk/client-redshift"), "Redshift");

const tagged = (kind: string): Pick<Declaration<Redshift, unknown>, "taggedAs" | "tagCalls"> => ({
  taggedAs: ({ resource, id }) => ({ ResourceName: resource.arnOf("redshift", `${kind}:${id}`) }),
  tagCalls: ["createTags", "deleteTags"],
});

/** Redshift has default groups of its own. */
const isOwn = (name: string): boolean => !/^default($|\.)/i.test(name);

const COPY = ["DestinationRegion", "SnapshotCopyGrantName", "SnapshotCopyManual", "SnapshotCopyRetentionPeriod"];

const POLICY = "NamespaceResourcePolicy";

async function retainManualCopies(change: Change<Redshift, Described>): Promise<void> {
  const { api, markUnsupported, id: ClusterIdentifier, text } = change;
  const RetentionPeriod = Number(text("SnapshotCopyRetentionPeriod") ?? -1);
  await api.modifySnapshotCopyRetentionPeriod({ ClusterIdentifier, RetentionPeriod, Manual: true });
  // A moto that is selected by URL has one period for both kinds.
  const { Clusters: [cluster] = [] } = await api.describeClusters({ ClusterIdentifier });
  if (cluster?.ClusterSnapshotCopyStatus?.ManualSnapshotRetentionPeriod !== RetentionPeriod)
    markUnsupported("SnapshotCopyManual");
}

/** With `SnapshotCopyManual`, the retention period is that of the copies of manual snapshots. */
async function copySnapshots(change: Change<Redshift, Described>): Promise<void> {
  const { api, id: ClusterIdentifier, text, changed, current } = change;
  const [DestinationRegion, isManual] = [text("DestinationRegion"), isTrue(text("SnapshotCopyManual"))];
  const RetentionPeriod = Number((isManual ? undefined : text("SnapshotCopyRetentionPeriod")) ?? 7);
  const isCopying = Boolean(current.ClusterSnapshotCopyStatus?.DestinationRegion);
  const startsAnew = !isCopying || changed("DestinationRegion", "SnapshotCopyGrantName");
  if (isCopying && startsAnew) await api.disableSnapshotCopy({ ClusterIdentifier });
  if (!DestinationRegion) return;
  const SnapshotCopyGrantName = text("SnapshotCopyGrantName");
  if (startsAnew)
    await api.enableSnapshotCopy({ ClusterIdentifier, DestinationRegion, RetentionPeriod, SnapshotCopyGrantName });
  if (isManual) await retainManualCopies(change);
  else if (!startsAnew) await api.modifySnapshotCopyRetentionPeriod({ ClusterIdentifier, RetentionPeriod });
}

function setPolicy({ api, properties, current }: Change<Redshift, Described>): Promise<unknown> {
  const [ResourceArn, Policy] = [current.ClusterNamespaceArn, textOrJson(properties[POLICY])];
  return Policy && Policy !== "{}"
    ? api.putResourcePolicy({ ResourceArn, Policy })
    : unlessGone(api.deleteResourcePolicy({ ResourceArn }));
}

const Cluster = declare<Redshift, Described>(redshift, {
  ...tagged("cluster"),
  read: async ({ api, id }) => (await api.describeClusters({ ClusterIdentifier: id })).Clusters?.[0],
  reads: {
    ClusterType: ({ current }) => (current.NumberOfNodes === 1 ? "single-node" : "multi-node"),
    MultiAZ: ({ current }) => current.MultiAZ === "Enabled",
    [POLICY]: async ({ api, current }) =>
      (await api.getResourcePolicy({ ResourceArn: current.ClusterNamespaceArn })).ResourcePolicy?.Policy,
  },
  list: (api) => valuesOf(api, "describeClusters", "Clusters", "ClusterIdentifier"),
  create: ({ send, resource }) => send("createCluster", { ClusterIdentifier: resource.name }),
  async update(change) {
    const { api, send, id: ClusterIdentifier, current } = change;
    await send("modifyCluster", { ClusterIdentifier });
    const { added, removed } = listChanges(
      change,
      "IamRoles",
      current.IamRoles?.map(({ IamRoleArn }) => IamRoleArn),
    );
    if (added ?? removed)
      await api.modifyClusterIamRoles({ ClusterIdentifier, AddIamRoles: added, RemoveIamRoles: removed });
    await actOnUpdate(change);
  },
  async configure(change) {
    const { send, id: ClusterIdentifier, properties, changed } = change;
    const from = properties.LoggingProperties;
    if (changed("LoggingProperties"))
      await send(from ? "enableLogging" : "disableLogging", { ClusterIdentifier }, { from });
    if (changed(...COPY)) await copySnapshots(change);
    if (changed(POLICY)) await change.ifSupported(POLICY, setPolicy(change));
    await act(change);
  },
  defaults: { MaintenanceTrackName: "current" },
  keptWhenDropped: "the rest",
  applies: ["IamRoles", "LoggingProperties", POLICY, ...COPY, ...ACTIONS],
  // AWS has retired the first. The second is an option for a resize. The others only describe the cluster.
  accepts: ["AquaConfigurationStatus", "Classic", "AvailabilityZoneRelocationStatus", "Endpoint"],
  delete: ({ api, id }) => api.deleteCluster({ ClusterIdentifier: id, SkipFinalClusterSnapshot: true }),
  waits: untilStatus({
    minutes: 30,
    // A pause is one of the things that an update can ask for.
    statusOf: ({ ClusterStatus }) => (ClusterStatus === "paused" ? "available" : ClusterStatus),
    ready: "available",
    failed: ["deleting"],
  }),
  attributes: ({ current, text }) => ({
    "Endpoint.Address": current.Endpoint?.Address,
    // The gateway describes the endpoint from these attributes, so `current` still has the port from before an update.
    "Endpoint.Port": text("Port") ?? current.Endpoint?.Port?.toString(),
  }),
  note: () => "The backend lists this cluster, but no server runs.",
  limits: "No server runs.",
});

const ClusterParameterGroup = declare(redshift, {
  ...tagged("parametergroup"),
  read: async ({ api, id }) =>
    (await api.describeClusterParameterGroups({ ParameterGroupName: id })).ParameterGroups?.[0],
  reads: {
    Parameters: async ({ api, id }) =>
      (await api.describeClusterParameters({ ParameterGroupName: id })).Parameters?.filter(
        ({ Source }) => Source === "user",
      ),
  },
  list: async (api) =>
    (await valuesOf(api, "describeClusterParameterGroups", "ParameterGroups", "ParameterGroupName")).filter(isOwn),
  create: ({ send, resource }) => send("createClusterParameterGroup", { ParameterGroupName: resource.name }),
  async configure({ api, send, id: ParameterGroupName, properties, previous, changed }) {
    if (!changed("Parameters")) return;
    if (previous.Parameters) await api.resetClusterParameterGroup({ ParameterGroupName, ResetAllParameters: true });
    if (objectsIn(properties.Parameters).length > 0) await send("modifyClusterParameterGroup", { ParameterGroupName });
  },
  delete: ({ api, id }) => api.deleteClusterParameterGroup({ ParameterGroupName: id }),
  applies: ["Parameters"],
});

const ClusterSubnetGroup = declare<Redshift, SubnetGroup>(redshift, {
  ...tagged("subnetgroup"),
  read: async ({ api, id }) =>
    (await api.describeClusterSubnetGroups({ ClusterSubnetGroupName: id })).ClusterSubnetGroups?.[0],
  reads: { SubnetIds: ({ current }) => current.Subnets?.map(({ SubnetIdentifier }) => SubnetIdentifier) },
  list: async (api) =>
    (await valuesOf(api, "describeClusterSubnetGroups", "ClusterSubnetGroups", "ClusterSubnetGroupName")).filter(isOwn),
  create: ({ send, resource }) => send("createClusterSubnetGroup", { ClusterSubnetGroupName: resource.ref }),
  recreateOn: "any change",
  delete: ({ api, id }) => api.deleteClusterSubnetGroup({ ClusterSubnetGroupName: id }),
});

const ClusterSecurityGroup = declare(redshift, {
  ...tagged("securitygroup"),
  read: async ({ api, id }) =>
    (await api.describeClusterSecurityGroups({ ClusterSecurityGroupName: id })).ClusterSecurityGroups?.[0],
  list: async (api) =>
    (await valuesOf(api, "describeClusterSecurityGroups", "ClusterSecurityGroups", "ClusterSecurityGroupName")).filter(
      isOwn,
    ),
  create: ({ send, resource }) => send("createClusterSecurityGroup", { ClusterSecurityGroupName: resource.ref }),
  delete: ({ api, id }) => api.deleteClusterSecurityGroup({ ClusterSecurityGroupName: id }),
});

export const redshiftTypes = { Cluster, ClusterParameterGroup, ClusterSecurityGroup, ClusterSubnetGroup };
