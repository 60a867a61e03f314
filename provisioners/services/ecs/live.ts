import type { Cluster as Described, ECS, Service as DescribedService } from "@aws-sdk/client-ecs";
import { asMap } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { without } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { refused } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";
import type { Unready } from "../../provisioner.js";
import { afterLast } from "../../registry/rules.js";
import { forcesDeployment } from "./types.js";

const ecs = service("ecs", () => import("@aws-sdk/client-ecs"), "ECS");

/** ECS goes on describing what has been deleted. */
const ifActive = <T extends { status?: string }>(one: T | undefined): T | undefined =>
  one?.status === "INACTIVE" ? undefined : one;

async function clusterNamed(api: ECS, name = ""): Promise<Described | undefined> {
  return ifActive(
    (await api.describeClusters({ clusters: [name], include: ["SETTINGS", "CONFIGURATIONS"] })).clusters?.[0],
  );
}

const NO_PROVIDERS = { capacityProviders: [], defaultCapacityProviderStrategy: [] };

function putProviders({ send, properties }: ApiContext<ECS>, cluster: string | undefined): Promise<unknown> {
  const { CapacityProviders = [], DefaultCapacityProviderStrategy = [] } = properties;
  return send(
    "putClusterCapacityProviders",
    { cluster },
    { from: { CapacityProviders, DefaultCapacityProviderStrategy } },
  );
}

const clusterArns = (api: ECS): Promise<string[]> => every(api, "listClusters", "clusterArns");
const clusterNames = async (api: ECS): Promise<string[]> => (await clusterArns(api)).map((arn) => afterLast("/", arn));

const SETTINGS = { rename: { settings: "ClusterSettings" } };

const Cluster = declare(ecs, {
  read: ({ api, id }) => clusterNamed(api, id),
  aliases: { ClusterSettings: ["settings"] },
  list: clusterNames,
  create: ({ send, resource }) => send("createCluster", { clusterName: resource.name }, SETTINGS),
  async update(change) {
    await change.send("updateCluster", { cluster: change.id }, SETTINGS);
    if (change.changed("CapacityProviders", "DefaultCapacityProviderStrategy")) await putProviders(change, change.id);
  },
  delete: ({ api, id }) => api.deleteCluster({ cluster: id }),
  taggedAs: ({ current }) => current.clusterArn,
  defaults: {
    ClusterSettings: [{ Name: "containerInsights", Value: "disabled" }],
    Configuration: {},
    ServiceConnectDefaults: { Namespace: "" },
  },
  applies: ["CapacityProviders", "DefaultCapacityProviderStrategy"],
});

const PROXY = { renameNested: { properties: "ProxyConfigurationProperties" } };

const TaskDefinition = declare(ecs, {
  aliases: { ProxyConfigurationProperties: ["properties"] },
  async read({ api, id, resource }) {
    // moto fails on a revision that it does not have.
    const { taskDefinitionArns = [] } = await api.listTaskDefinitions({ familyPrefix: resource.name });
    return taskDefinitionArns.includes(id)
      ? ifActive((await api.describeTaskDefinition({ taskDefinition: id })).taskDefinition)
      : undefined;
  },
  find: async ({ api, resource }) =>
    (await api.listTaskDefinitions({ familyPrefix: resource.name })).taskDefinitionArns ?? [],
  allowsDuplicates: true,
  discover: async (api) =>
    (await every(api, "listTaskDefinitions", "taskDefinitionArns")).map((identifier) => ({
      identifier,
      properties: { Family: afterLast("/", identifier).split(":")[0] },
    })),
  create: async ({ send, resource }) =>
    (await send("registerTaskDefinition", { family: resource.name }, PROXY)).taskDefinition?.taskDefinitionArn,
  delete: ({ api, id }) => api.deregisterTaskDefinition({ taskDefinition: id }),
  taggedAs: ({ id }) => id,
});

/** Undefined once the service is steady: it has a single deployment, which runs the desired number of tasks. */
function deploymentProblem({ deployments = [], desiredCount = 0, events }: DescribedService): Unready | undefined {
  const primary = deployments.find(({ status }) => status === "PRIMARY");
  // A service with an external deployment controller has no primary deployment.
  if (!primary) return undefined;
  const { runningCount = 0, rolloutState = "COMPLETED", rolloutStateReason } = primary;
  const news = events?.find(({ message = "" }) => /unable|fail|unhealthy/i.test(message))?.message;
  const explained = (start: string | undefined): string => [start, news].filter(Boolean).join(" ");
  if (rolloutState === "FAILED")
    return { cause: explained(rolloutStateReason ?? "Its deployment failed."), failAfterSeconds: 0 };
  if (deployments.length === 1 && runningCount === desiredCount && rolloutState === "COMPLETED") return undefined;
  return { cause: explained(`${runningCount} of ${desiredCount} tasks run.`) };
}

const PLACEMENT = { rename: { placementStrategy: "PlacementStrategies" } };

const Service = declare(ecs, {
  read: async ({ send, resource }) =>
    ifActive((await send("describeServices", { services: [resource.name] })).services?.[0]),
  aliases: { PlacementStrategies: ["placementStrategy"] },
  discover: (api) =>
    under(clusterArns(api), async (cluster) =>
      (await every(api, "listServices", "serviceArns", { cluster })).map((arn): Discovered => ({
        identifier: `${arn}|${cluster}`,
        physicalId: arn,
        properties: { Cluster: cluster, ServiceName: afterLast("/", arn) },
        isSameAs: ({ physicalId }) => physicalId === arn,
      })),
    ),
  create: ({ send, resource, text }) =>
    send("createService", { serviceName: resource.name, desiredCount: Number(text("DesiredCount") ?? 1) }, PLACEMENT),
  update: ({ send, resource, properties }) =>
    send("updateService", { service: resource.name, forceNewDeployment: forcesDeployment(properties) }, PLACEMENT),
  delete: ({ send, resource }) => send("deleteService", { service: resource.name, force: true }),
  waits: { minutes: 30, check: ({ current }) => deploymentProblem(current) },
  taggedAs: ({ current }) => current.serviceArn,
  defaults: {
    CapacityProviderStrategy: [],
    DeploymentController: { Type: "ECS" },
    EnableECSManagedTags: false,
    EnableExecuteCommand: false,
    HealthCheckGracePeriodSeconds: 0,
    LoadBalancers: [],
    PlacementConstraints: [],
    PlacementStrategies: [],
    PlatformVersion: "LATEST",
    PropagateTags: "NONE",
    ServiceConnectConfiguration: { Enabled: false },
    ServiceRegistries: [],
    VpcLatticeConfigurations: [],
  },
  keptWhenDropped: "the rest",
  confirms: ["GatewayConnectors"],
  // In place, `LaunchType` changes only along with `CapacityProviderStrategy`, from which ECS derives it.
  applies: ["ForceNewDeployment", "LaunchType"],
  // AWS keeps the count when the template drops it. The nonce is there only to cause an update.
  accepts: ["DesiredCount", "ForceNewDeployment.ForceNewDeploymentNonce"],
  note: () => "The backend lists this service, but no containers run.",
  limits: "No containers run.",
});

const CapacityProvider = declare(ecs, {
  read: async ({ api, id }) =>
    ifActive((await api.describeCapacityProviders({ capacityProviders: [id] })).capacityProviders?.[0]),
  unavailable: ({ properties }) =>
    properties.ManagedInstancesProvider ? "The backend has no managed instances." : undefined,
  // Fargate's are AWS's own.
  list: async (api) =>
    (await valuesOf(api, "describeCapacityProviders", "capacityProviders", "name")).filter(
      (name) => !/^FARGATE(_SPOT)?$/.test(name),
    ),
  create: ({ send, resource }) => send("createCapacityProvider", { name: resource.name }),
  update({ send, id, properties }) {
    if (properties.ManagedInstancesProvider)
      throw refused(
        "InvalidParameterException",
        "A capacity provider for an Auto Scaling group cannot be changed to one for managed instances.",
      );
    const AutoScalingGroupProvider = without(asMap(properties.AutoScalingGroupProvider), ["AutoScalingGroupArn"]);
    return send("updateCapacityProvider", { name: id }, { from: { AutoScalingGroupProvider } });
  },
  delete: ({ api, id }) => api.deleteCapacityProvider({ capacityProvider: id }),
  taggedAs: ({ current }) => current.capacityProviderArn,
  applies: ["AutoScalingGroupProvider"],
});

const ClusterCapacityProviderAssociations = declare(ecs, {
  read: ({ api, text }) => clusterNamed(api, text("Cluster")),
  isInEffect: ({ capacityProviders = [] }) => capacityProviders.length > 0,
  find: () => Promise.resolve([]),
  discover: async (api) =>
    (await clusterNames(api)).map((name): Discovered => ({
      identifier: name,
      properties: { Cluster: name },
      isSameAs: ({ physicalId }) => afterLast("/", physicalId) === name,
      isPartOf: ({ type, physicalId, properties }) =>
        type === "AWS::ECS::Cluster" && physicalId === name && "CapacityProviders" in properties,
    })),
  create: (context) => putProviders(context, context.text("Cluster")),
  update: (context) => putProviders(context, context.text("Cluster")),
  delete: ({ send }) => send("putClusterCapacityProviders", NO_PROVIDERS),
  applies: ["CapacityProviders", "Cluster", "DefaultCapacityProviderStrategy"],
});

export const ecsTypes = { CapacityProvider, Cluster, ClusterCapacityProviderAssociations, Service, TaskDefinition };
