import { ApplicationAutoScaling } from "@aws-sdk/client-application-auto-scaling";
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import type { Case, Scene } from "../case.js";
import { arnLike, ec2Id, FIRST_TAGS, getAtt, needed, ref, SECOND_TAGS, SubnetA, tagsIn, Vpc } from "../shared.js";

const ImageId = "ami-0123456789abcdef0";
const machine = (InstanceType: string) => ({ ImageId, InstanceType });
const Template = needed("EC2::LaunchTemplate", { LaunchTemplateName: "web", LaunchTemplateData: machine("t3.micro") });
const Version = getAtt("Template", "LatestVersionNumber");
const byId = { LaunchTemplateId: ref("Template"), Version };
const sized = { MinSize: "1", MaxSize: "2", AvailabilityZones: ["us-east-1a"] };
const withGroup = { Template, Group: needed("AutoScaling::AutoScalingGroup", { ...sized, LaunchTemplate: byId }) };
const inGroup = { AutoScalingGroupName: ref("Group") };
const hook = { ...inGroup, LifecycleTransition: "autoscaling:EC2_INSTANCE_LAUNCHING" };
const scaled = {
  ResourceId: "table/orders",
  ScalableDimension: "dynamodb:table:ReadCapacityUnits",
  ServiceNamespace: "dynamodb",
} as const;
const tracking = (TargetValue: number) => ({
  PolicyName: "reads",
  PolicyType: "TargetTrackingScaling",
  ScalingTargetId: ref("Target"),
  TargetTrackingScalingPolicyConfiguration: {
    TargetValue,
    PredefinedMetricSpecification: { PredefinedMetricType: "DynamoDBReadCapacityUtilization" },
  },
});
const mixed = (InstanceType: string) => ({
  ...sized,
  MixedInstancesPolicy: {
    LaunchTemplate: { LaunchTemplateSpecification: byId, Overrides: [{ InstanceType, WeightedCapacity: "1" }] },
    InstancesDistribution: { OnDemandBaseCapacity: 1 },
  },
});
const metrics = (...Metrics: string[]) => ({ MetricsCollection: [{ Granularity: "1Minute", Metrics }] });

async function group({ client, id }: Scene) {
  return (await client(AutoScaling).describeAutoScalingGroups({ AutoScalingGroupNames: [id] })).AutoScalingGroups![0];
}

export default [
  {
    type: "AWS::EC2::Instance",
    needs: { Vpc, SubnetA },
    ref: ec2Id("i"),
    attributes: { PrivateIp: /^10\.0\.0\.\d+$/, AvailabilityZone: /^us-east-1a$/ },
    note: /no machine runs/,
    async observe({ client, id }) {
      const [one] = (await client(EC2).describeInstances({ InstanceIds: [id] })).Reservations![0]!.Instances!;
      return one!.State!.Name === "terminated" ? undefined : { ...one, tags: tagsIn(one) };
    },
    states: [
      [
        { ...machine("t3.micro"), SubnetId: ref("SubnetA"), Tags: FIRST_TAGS },
        { InstanceType: "t3.micro", tags: FIRST_TAGS },
      ],
      [
        { ...machine("t3.small"), SubnetId: ref("SubnetA"), UserData: "aGk=", Tags: SECOND_TAGS },
        { InstanceType: "t3.small", tags: SECOND_TAGS },
      ],
    ],
  },
  {
    type: "AWS::EC2::LaunchTemplate",
    ref: ec2Id("lt"),
    attributes: { DefaultVersionNumber: /^1$/, LatestVersionNumber: /^\d$/ },
    async observe({ client, id, values }) {
      const { LaunchTemplates } = await client(EC2).describeLaunchTemplates({});
      if (!LaunchTemplates!.some(({ LaunchTemplateId }) => LaunchTemplateId === id)) return undefined;
      const query = { LaunchTemplateId: id, Versions: [values.LatestVersionNumber!] };
      return (await client(EC2).describeLaunchTemplateVersions(query)).LaunchTemplateVersions![0]!.LaunchTemplateData;
    },
    states: [
      [{ LaunchTemplateData: machine("t3.micro") }, { InstanceType: "t3.micro" }],
      [{ LaunchTemplateData: machine("t3.small") }, { InstanceType: "t3.small" }],
    ],
  },
  {
    type: "AWS::AutoScaling::LaunchConfiguration",
    ref: /^app-Subject-\w+$/,
    replaces: true,
    observe: async ({ client, id }) =>
      (await client(AutoScaling).describeLaunchConfigurations({ LaunchConfigurationNames: [id] }))
        .LaunchConfigurations![0],
    states: [
      [machine("t3.micro"), { InstanceType: "t3.micro" }],
      [machine("t3.small"), { InstanceType: "t3.small" }],
    ],
  },
  {
    type: "AWS::AutoScaling::AutoScalingGroup",
    variant: "with a launch template by id, then by name",
    needs: { Template },
    ref: /^app-Subject-\w+$/,
    note: /^Stackyard: The backend lists this group's instances, but no machines run\.$/,
    observe: group,
    states: [
      [
        {
          ...sized,
          LaunchTemplate: byId,
          ...metrics("GroupMinSize"),
          Tags: [{ Key: "a", Value: "1", PropagateAtLaunch: true }],
        },
        {
          MaxSize: 2,
          LaunchTemplate: { LaunchTemplateName: "web" },
          EnabledMetrics: [{ Metric: "GroupMinSize" }],
          Tags: [{ Key: "a", PropagateAtLaunch: true }],
        },
      ],
      [
        { ...sized, MaxSize: "3", LaunchTemplate: { LaunchTemplateName: "web", Version }, ...metrics("GroupMaxSize") },
        {
          MaxSize: 3,
          LaunchTemplate: { LaunchTemplateName: "web" },
          EnabledMetrics: [{ Metric: "GroupMaxSize" }],
          Tags: [],
        },
      ],
    ],
  },
  {
    type: "AWS::AutoScaling::AutoScalingGroup",
    variant: "with mixed instances",
    needs: { Template },
    ref: /^app-Subject-\w+$/,
    note: /no machines run/,
    observe: async (scene) => (await group(scene))?.MixedInstancesPolicy,
    states: [
      [
        mixed("t3.small"),
        {
          LaunchTemplate: { Overrides: [{ InstanceType: "t3.small", WeightedCapacity: "1" }] },
          InstancesDistribution: { OnDemandBaseCapacity: 1 },
        },
      ],
      [mixed("t3.large"), { LaunchTemplate: { Overrides: [{ InstanceType: "t3.large" }] } }],
    ],
  },
  {
    type: "AWS::AutoScaling::LifecycleHook",
    needs: withGroup,
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, values }) =>
      (await client(AutoScaling).describeLifecycleHooks({ AutoScalingGroupName: values.Group })).LifecycleHooks![0],
    states: [
      [{ ...hook, HeartbeatTimeout: 60 }, { HeartbeatTimeout: 60 }],
      [hook, { HeartbeatTimeout: 3600 }],
    ],
  },
  {
    type: "AWS::AutoScaling::ScalingPolicy",
    needs: withGroup,
    ref: arnLike("autoscaling", "scalingPolicy:.+:policyName/app-Subject-\\w+"),
    observe: async ({ client, values }) =>
      (await client(AutoScaling).describePolicies({ AutoScalingGroupName: values.Group })).ScalingPolicies![0],
    states: [
      [{ ...inGroup, AdjustmentType: "ChangeInCapacity", ScalingAdjustment: 1 }, { ScalingAdjustment: 1 }],
      [{ ...inGroup, AdjustmentType: "ChangeInCapacity", ScalingAdjustment: 2 }, { ScalingAdjustment: 2 }],
    ],
  },
  {
    type: "AWS::ApplicationAutoScaling::ScalableTarget",
    ref: /^table\/orders\|dynamodb:table:ReadCapacityUnits\|dynamodb$/,
    observe: async ({ client }) =>
      (await client(ApplicationAutoScaling).describeScalableTargets({ ServiceNamespace: "dynamodb" }))
        .ScalableTargets![0],
    states: [
      [
        {
          ...scaled,
          MinCapacity: 1,
          MaxCapacity: 5,
          ScheduledActions: [{ ScheduledActionName: "night", Schedule: "rate(1 day)" }],
        },
        { MaxCapacity: 5 },
      ],
      [{ ...scaled, MinCapacity: 1, MaxCapacity: 9 }, { MaxCapacity: 9 }],
    ],
  },
  {
    type: "AWS::ApplicationAutoScaling::ScalingPolicy",
    needs: { Target: needed("ApplicationAutoScaling::ScalableTarget", { ...scaled, MinCapacity: 1, MaxCapacity: 5 }) },
    ref: arnLike("autoscaling", "scalingPolicy:.+:policyName/reads"),
    observe: async ({ client }) =>
      (await client(ApplicationAutoScaling).describeScalingPolicies(scaled)).ScalingPolicies![0]
        ?.TargetTrackingScalingPolicyConfiguration,
    states: [
      [tracking(50), { TargetValue: 50 }],
      [tracking(70), { TargetValue: 70 }],
    ],
  },
] satisfies Case[];
