import { expect, it } from "vitest";
import type { Json } from "../../common/json.js";
import type { Recreation } from "../../crds/resource-type.js";
import { PUBLIC_CATALOG } from "./catalog.js";

const LATER = "{{changeSet:KNOWN_AFTER_APPLY}}";
const disk = (Ebs: Json): Json => [{ DeviceName: "/dev/sda1", Ebs }];

it.each<[string, string, Json | undefined, Json | undefined, Recreation, boolean]>([
  ["AWS::S3::Bucket", "BucketName", "a", "b", "Always", true],
  ["AWS::S3::Bucket", "BucketName", "a", undefined, "Always", true],
  ["AWS::S3::Bucket", "Tags", undefined, [{ Key: "a" }], "Never", false],
  ["AWS::S3::Bucket", "ObjectLockEnabled", undefined, true, "Never", false],
  ["AWS::S3::Bucket", "constructor", "a", "b", "Never", false],
  ["AWS::SQS::Queue", "FifoQueue", true, "true", "Never", false],
  [
    "AWS::ECS::TaskDefinition",
    "ContainerDefinitions",
    [{ Cpu: 5, Name: "a" }],
    [{ Name: "a", Cpu: "5" }],
    "Never",
    false,
  ],
  ["AWS::ECS::TaskDefinition", "ContainerDefinitions", [{ Cpu: 5 }], [{ Cpu: 6 }], "Always", true],
  ["AWS::Glue::Table", "TableInput", { Name: "a" }, { Name: "b" }, "Always", true],
  ["AWS::Glue::Table", "TableInput", { Name: "a" }, { Name: "a", Owner: "b" }, "Never", false],
  ["AWS::RedshiftServerless::Snapshot", "Tags", [{ Key: "a" }], [{ Key: "b" }], "Always", true],
  ["AWS::EC2::Instance", "InstanceType", "t3.micro", "t3.large", "Conditionally", false],
  [
    "AWS::EC2::Instance",
    "BlockDeviceMappings",
    disk({ VolumeSize: 8 }),
    disk({ VolumeSize: 9 }),
    "Conditionally",
    true,
  ],
  ["AWS::EC2::Instance", "BlockDeviceMappings", disk({}), disk({ DeleteOnTermination: false }), "Conditionally", false],
  ["AWS::EC2::VPC", "InstanceTenancy", "default", "dedicated", "Conditionally", true],
  ["AWS::EC2::VPC", "InstanceTenancy", "dedicated", "default", "Conditionally", false],
  ["AWS::ElasticLoadBalancing::LoadBalancer", "Subnets", ["a"], ["b"], "Conditionally", false],
  ["AWS::ElasticLoadBalancing::LoadBalancer", "Subnets", ["a"], [], "Conditionally", true],
  ["AWS::RDS::DBInstance", "Engine", "mysql", "postgres", "Conditionally", true],
  ["AWS::RDS::DBInstance", "Engine", "oracle-ee", "oracle-ee-cdb", "Conditionally", false],
  ["AWS::RDS::DBInstance", "SourceDBInstanceIdentifier", "primary", undefined, "Conditionally", false],
  [
    "AWS::EMR::Cluster",
    "Instances",
    { CoreInstanceGroup: { InstanceCount: 1 } },
    { CoreInstanceGroup: { InstanceCount: 2 } },
    "Conditionally",
    false,
  ],
  ["AWS::EMR::Cluster", "Instances", { Ec2SubnetId: "a" }, { Ec2SubnetId: "b" }, "Conditionally", true],
  ["AWS::DynamoDB::Table", "KeySchema", [{ AttributeName: "a" }], [{ AttributeName: "b" }], "Conditionally", true],
  ["AWS::AutoScaling::AutoScalingGroup", "VPCZoneIdentifier", ["a"], ["b"], "Conditionally", false],
  ["AWS::AppSync::GraphQLApi", "Visibility", undefined, "GLOBAL", "Conditionally", true],
  ["AWS::ECS::Service", "LaunchType", undefined, "FARGATE", "Conditionally", true],
  ["AWS::ECS::Service", "LaunchType", "FARGATE", undefined, "Conditionally", false],
  ["AWS::ElastiCache::CacheCluster", "PreferredAvailabilityZone", "a", "b", "Conditionally", true],
  ["AWS::ElastiCache::CacheCluster", "PreferredAvailabilityZones", ["a"], ["a", "b"], "Conditionally", false],
  ["AWS::RDS::DBInstance", "AvailabilityZone", "a", undefined, "Conditionally", true],
  ["Custom::Seed", "Rows", "a", "b", "Conditionally", false],
])("%s %s from %j to %j", (name, property, before, after, recreation, replaced) => {
  const type = PUBLIC_CATALOG.types(name);
  const holding = (value: Json | undefined) => (value === undefined ? {} : { [property]: value });
  expect(type.recreation(property, before, after)).toBe(recreation);
  expect(type.needsReplacement(holding(before), holding(after))).toBe(replaced);
});

it.each<[string, string, Json, Json, Recreation]>([
  ["AWS::EC2::Subnet", "VpcId", "vpc-1", LATER, "Always"],
  ["AWS::SSM::Parameter", "Value", "a", LATER, "Never"],
  ["AWS::Glue::Table", "TableInput", { Name: "a" }, { Name: LATER }, "Always"],
  ["AWS::Glue::Table", "TableInput", { Name: "a" }, { Name: "a", Owner: LATER }, "Never"],
  ["AWS::Glue::Table", "TableInput", { Name: "a" }, LATER, "Conditionally"],
])("%s %s from %j to %j, which is not known yet", (name, property, before, after, recreation) => {
  expect(PUBLIC_CATALOG.types(name).recreation(property, before, after)).toBe(recreation);
});

it("lets another property settle a conditional change", () => {
  const document = PUBLIC_CATALOG.types("AWS::SSM::Document");
  expect(document.needsReplacement({ Content: "a" }, { Content: "b" })).toBe(true);
  expect(document.needsReplacement({ Content: "a" }, { Content: "b", UpdateMethod: "NewVersion" })).toBe(false);
});
