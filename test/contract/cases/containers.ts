import { Batch } from "@aws-sdk/client-batch";
import { ECS } from "@aws-sdk/client-ecs";
import { EKS } from "@aws-sdk/client-eks";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, getAtt, needed, ref, ROLE_ARN, SECOND_TAGS } from "../shared.js";

const task = (Image: string) => ({ Family: "web", ContainerDefinitions: [{ Name: "web", Image, Memory: 128 }] });
const Cluster = needed("ECS::Cluster");
const running = { Cluster: ref("Cluster"), TaskDefinition: ref("Task") };
const provider = (TargetCapacity: number) => ({
  AutoScalingGroupProvider: { AutoScalingGroupArn: "group", ManagedScaling: { TargetCapacity } },
});
const providers = (name: string) => ({
  Cluster: ref("Cluster"),
  CapacityProviders: [name],
  DefaultCapacityProviderStrategy: [{ CapacityProvider: name }],
});
const kubernetes = (EndpointPublicAccess: boolean) => ({
  RoleArn: ROLE_ARN,
  ResourcesVpcConfig: { SubnetIds: ["subnet-1"], EndpointPublicAccess },
});
const nodes = (MaxSize: number) => ({
  ClusterName: ref("Cluster"),
  NodeRole: ROLE_ARN,
  Subnets: ["subnet-1"],
  ScalingConfig: { MinSize: 1, DesiredSize: 1, MaxSize },
});
const Role = needed("IAM::Role", {
  AssumeRolePolicyDocument: {
    Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "batch.amazonaws.com" } }],
  },
});
const environment = { Type: "UNMANAGED", ServiceRole: getAtt("Role") };
const ComputeEnvironmentOrder = [{ Order: 1, ComputeEnvironment: ref("Environment") }];
const job = (Image: string) => ({
  JobDefinitionName: "job",
  Type: "container",
  ContainerProperties: { Image, Vcpus: 1, Memory: 128 },
});
const ifActive = <T extends { status?: string }>(one?: T) => (one?.status === "INACTIVE" ? undefined : one);

export default [
  {
    type: "AWS::ECS::Cluster",
    ref: /^app-Subject-\w+$/,
    attributes: { Arn: arnLike("ecs", "cluster/app-Subject-\\w+") },
    observe: async ({ client, id }) =>
      ifActive((await client(ECS).describeClusters({ clusters: [id], include: ["SETTINGS", "TAGS"] })).clusters![0]),
    states: [
      [
        { ClusterSettings: [{ Name: "containerInsights", Value: "enabled" }], Tags: FIRST_TAGS },
        { settings: [{ value: "enabled" }], tags: [{ key: "a" }] },
      ],
      [
        { ClusterSettings: [{ Name: "containerInsights", Value: "disabled" }], Tags: SECOND_TAGS },
        { settings: [{ value: "disabled" }], tags: [{ key: "b" }] },
      ],
    ],
  },
  {
    type: "AWS::ECS::TaskDefinition",
    ref: arnLike("ecs", "task-definition/web:\\d+"),
    replaces: true,
    observe: async ({ client, id }) =>
      ifActive((await client(ECS).describeTaskDefinition({ taskDefinition: id })).taskDefinition),
    states: [
      [task("one"), { containerDefinitions: [{ image: "one" }] }],
      [task("two"), { containerDefinitions: [{ image: "two" }] }],
    ],
  },
  {
    type: "AWS::ECS::Service",
    needs: { Cluster, Task: needed("ECS::TaskDefinition", task("one")) },
    ref: arnLike("ecs", "service/app-Cluster-\\w+/app-Subject-\\w+"),
    attributes: { Name: /^app-Subject-\w+$/ },
    note: /no containers run\.$/,
    observe: async ({ client, id, values }) =>
      ifActive((await client(ECS).describeServices({ cluster: values.Cluster, services: [id] })).services![0]),
    states: [
      [{ ...running, DesiredCount: 1, Tags: FIRST_TAGS }, { desiredCount: 1 }],
      [{ ...running, DesiredCount: 2 }, { desiredCount: 2 }],
    ],
  },
  {
    type: "AWS::ECS::CapacityProvider",
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, id }) =>
      (await client(ECS).describeCapacityProviders({ capacityProviders: [id] })).capacityProviders![0]
        ?.autoScalingGroupProvider,
    states: [
      [provider(50), { managedScaling: { targetCapacity: 50 } }],
      [provider(80), { managedScaling: { targetCapacity: 80 } }],
    ],
  },
  {
    type: "AWS::ECS::ClusterCapacityProviderAssociations",
    needs: { Cluster },
    ref: /^app-Cluster-\w+$/,
    async observe({ client, id }) {
      const [{ capacityProviders = [] } = {}] = (await client(ECS).describeClusters({ clusters: [id] })).clusters!;
      return capacityProviders.length > 0 ? capacityProviders : undefined;
    },
    states: [
      [providers("FARGATE"), ["FARGATE"]],
      [providers("FARGATE_SPOT"), ["FARGATE_SPOT"]],
    ],
  },
  {
    type: "AWS::EKS::Cluster",
    ref: /^Subject-\w+$/,
    note: /no Kubernetes runs\.$/,
    observe: async ({ client, id }) => (await client(EKS).describeCluster({ name: id })).cluster,
    states: [
      [
        { ...kubernetes(true), Tags: FIRST_TAGS },
        { resourcesVpcConfig: { endpointPublicAccess: true }, tags: { a: "1" } },
      ],
      [kubernetes(false), { resourcesVpcConfig: { endpointPublicAccess: false } }],
    ],
  },
  {
    type: "AWS::EKS::Nodegroup",
    needs: { Cluster: needed("EKS::Cluster", kubernetes(true)) },
    ref: /^Cluster-\w+\/Subject-\w+$/,
    observe: async ({ client, id, values }) =>
      (await client(EKS).describeNodegroup({ clusterName: values.Cluster, nodegroupName: id.split("/")[1] })).nodegroup,
    states: [
      [
        { ...nodes(2), Labels: { a: "1" } },
        { scalingConfig: { maxSize: 2 }, labels: { a: "1" } },
      ],
      [
        { ...nodes(3), Labels: { b: "2" } },
        { scalingConfig: { maxSize: 3 }, labels: { b: "2" } },
      ],
    ],
  },
  {
    type: "AWS::Batch::ComputeEnvironment",
    needs: { Role },
    ref: arnLike("batch", "compute-environment/Subject-\\w+"),
    observe: async ({ client, id }) =>
      (await client(Batch).describeComputeEnvironments({ computeEnvironments: [id] })).computeEnvironments![0],
    states: [
      [{ ...environment, State: "DISABLED" }, { state: "DISABLED" }],
      [environment, { state: "ENABLED" }],
    ],
  },
  {
    type: "AWS::Batch::JobQueue",
    needs: { Role, Environment: needed("Batch::ComputeEnvironment", environment) },
    ref: arnLike("batch", "job-queue/Subject-\\w+"),
    observe: async ({ client, id }) => (await client(Batch).describeJobQueues({ jobQueues: [id] })).jobQueues![0],
    states: [
      [{ ComputeEnvironmentOrder, Priority: 1 }, { priority: 1 }],
      [{ ComputeEnvironmentOrder, Priority: 2 }, { priority: 2 }],
    ],
  },
  {
    type: "AWS::Batch::JobDefinition",
    ref: arnLike("batch", "job-definition/job:\\d+"),
    changesRef: true,
    observe: async ({ client, id }) =>
      (await client(Batch).describeJobDefinitions({ status: "ACTIVE" })).jobDefinitions!.find(
        ({ jobDefinitionArn }) => jobDefinitionArn === id,
      ),
    states: [
      [job("one"), { containerProperties: { image: "one" } }],
      [job("two"), { containerProperties: { image: "two" } }],
    ],
  },
] satisfies Case[];
