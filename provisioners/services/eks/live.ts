import type { Cluster as Described, EKS, Logging, LogType } from "@aws-sdk/client-eks";
import { own } from "../../../common/records.js";
import { asMap, objectsIn, valueAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { untilStatus } from "../../backend/statuses.js";
import { only } from "../../backend/values.js";
import { every, under } from "../../live/listing.js";

const eks = service("eks", () => import("@aws-sdk/client-eks"), "EKS");

const LOG_TYPES: LogType[] = ["api", "audit", "authenticator", "controllerManager", "scheduler"];

const CONFIGURATION = [
  "AccessConfig",
  "ComputeConfig",
  "ControlPlaneScalingConfig",
  "DeletionProtection",
  "KubeApiServerConfig",
  "KubeControllerManagerConfig",
  "KubernetesNetworkConfig",
  "KubeSchedulerConfig",
  "RemoteNetworkConfig",
  "ResourcesVpcConfig",
  "StorageConfig",
  "UpgradePolicy",
  "ZonalShiftConfig",
];

const AUTHORITY = "ActiveCertificateAuthorityId";

function loggingOf({ properties }: ApiContext<EKS>): Logging {
  const wanted = objectsIn(valueAt(properties, "Logging.ClusterLogging.EnabledTypes")).map(({ Type }) => Type);
  const setups = [true, false].map((enabled) => ({
    enabled,
    types: LOG_TYPES.filter((type) => wanted.includes(type) === enabled),
  }));
  return { clusterLogging: setups.filter(({ types }) => types.length > 0) };
}

const Cluster = declare<EKS, Described>(eks, {
  read: async ({ api, id }) => (await api.describeCluster({ name: id })).cluster,
  list: (api) => every(api, "listClusters", "clusters"),
  reads: {
    Logging({ current }) {
      const types = current.logging?.clusterLogging?.flatMap((one) => (one.enabled ? (one.types ?? []) : [])) ?? [];
      return types.length > 0 ? { ClusterLogging: { EnabledTypes: types.map((Type) => ({ Type })) } } : undefined;
    },
  },
  create: (context) => context.send("createCluster", { name: context.resource.name, logging: loggingOf(context) }),
  async update(change) {
    const { api, send, id: name, properties, text, changed, current } = change;
    // EKS takes one kind of change in each call.
    for (const property of CONFIGURATION.filter((one) => changed(one) && one in properties))
      await send("updateClusterConfig", { name }, { only: [property] });
    if (changed("Logging")) await api.updateClusterConfig({ name, logging: loggingOf(change) });
    const version = text("Version") ?? current.version;
    if (changed("Version") && version !== current.version)
      await send("updateClusterVersion", { name, version }, { only: ["Force", "RollbackConfig"] });
  },
  async configure({ api, ifSupported, id: clusterName, text, changed }) {
    const certificateAuthorityId = text(AUTHORITY);
    if (changed(AUTHORITY) && certificateAuthorityId)
      await ifSupported(AUTHORITY, api.activateCertificateAuthority({ clusterName, certificateAuthorityId }));
  },
  aliases: { [AUTHORITY]: ["certificateAuthority.active.id"] },
  delete: ({ api, id }) => api.deleteCluster({ name: id }),
  waits: untilStatus({
    minutes: 30,
    statusOf: ({ status }) => status,
    ready: "active",
    failed: ["deleting", "failed"],
    explain: ({ current }) => current.health?.issues?.[0]?.message,
  }),
  taggedAs: ({ current }) => current.arn,
  attributes: ({ current }) => ({
    "CertificateAuthority.Data": current.certificateAuthority?.data,
    CertificateAuthorityData: current.certificateAuthority?.data,
    ClusterSecurityGroupId: current.resourcesVpcConfig?.clusterSecurityGroupId,
    EncryptionConfigKeyArn: current.encryptionConfig?.[0]?.provider?.keyArn ?? "",
    Endpoint: current.endpoint,
    // Only a local cluster on an Outpost has one.
    Id: current.id ?? null,
    "KubernetesNetworkConfig.ServiceIpv6Cidr": current.kubernetesNetworkConfig?.serviceIpv6Cidr,
    OpenIdConnectIssuerUrl: current.identity?.oidc?.issuer,
  }),
  defaults: { DeletionProtection: false },
  keptWhenDropped: [...CONFIGURATION, AUTHORITY, "Version"],
  applies: [AUTHORITY, "Logging", "Version"],
  // The first two are options for a change of version. The others only describe the cluster.
  accepts: ["Force", "RollbackConfig", "CertificateAuthority", "KubernetesNetworkConfig.ServiceIpv6Cidr"],
  note: () => "The backend lists this cluster, but no Kubernetes runs.",
  limits: "No Kubernetes runs.",
});

const VERSION = ["LaunchTemplate", "ReleaseVersion", "Version"];

const Nodegroup = declare(eks, {
  read: async ({ send, resource }) => (await send("describeNodegroup", { nodegroupName: resource.name })).nodegroup,
  discover: (api) =>
    under(every(api, "listClusters", "clusters"), async (clusterName) =>
      (await every(api, "listNodegroups", "nodegroups", { clusterName })).map((NodegroupName) => ({
        identifier: `${clusterName}/${NodegroupName}`,
        properties: { ClusterName: clusterName, NodegroupName },
      })),
    ),
  create: ({ send, resource, tags }) => send("createNodegroup", { nodegroupName: resource.name, tags }),
  async update({ send, resource: { name: nodegroupName }, properties, previous, changed }) {
    const addOrUpdateLabels = asMap(properties.Labels);
    const removeLabels = Object.keys(asMap(previous.Labels)).filter((key) => !Object.hasOwn(addOrUpdateLabels, key));
    const addOrUpdateTaints = objectsIn(properties.Taints);
    const removeTaints = objectsIn(previous.Taints).filter(
      ({ Key, Effect }) => !addOrUpdateTaints.some((one) => one.Key === Key && one.Effect === Effect),
    );
    const from = {
      ...only(properties, ["ClusterName", "ScalingConfig", "UpdateConfig", "NodeRepairConfig", "WarmPoolConfig"]),
      Labels: { addOrUpdateLabels, removeLabels },
      Taints: { addOrUpdateTaints, removeTaints },
    };
    await send("updateNodegroupConfig", { nodegroupName }, { from });
    if (changed(...VERSION))
      await send("updateNodegroupVersion", { nodegroupName }, { only: ["ClusterName", ...VERSION] });
  },
  delete: ({ send, resource }) => send("deleteNodegroup", { nodegroupName: resource.name }),
  attributes: ({ current }) => ({ Arn: current.nodegroupArn }),
  tags: {
    // Those that the create has set need no call, which a moto that is selected by URL would refuse.
    add: async ({ api, current }, tags) =>
      Object.entries(tags).some(([key, value]) => own(current.tags, key) !== value) &&
      api.tagResource({ resourceArn: current.nodegroupArn, tags }),
    remove: ({ api, current }, tagKeys) => api.untagResource({ resourceArn: current.nodegroupArn, tagKeys }),
  },
  applies: ["Labels", "NodeRepairConfig", "ScalingConfig", "Taints", "UpdateConfig", "WarmPoolConfig"],
  accepts: ["ForceUpdateEnabled"],
  limits: "No nodes run.",
});

export const eksTypes = { Cluster, Nodegroup };
