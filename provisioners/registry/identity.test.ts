import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../common/json.js";
import type { Placement } from "../../crds/resource-type.js";
import { PLACEMENT } from "../testing/targets.js";
import { PUBLIC_CATALOG } from "./catalog.js";

function identify(type: string, properties: JsonObject = {}, changes: Partial<Placement> = {}) {
  return PUBLIC_CATALOG.types(`AWS::${type}`).identify(properties, { ...PLACEMENT, ...changes });
}

describe("generated names", () => {
  it.each<[string, JsonObject, RegExp]>([
    ["S3::Bucket", {}, /^shop-item-[a-z0-9]{12}$/],
    ["S3::Bucket", { BucketName: "" }, /^shop-item-[a-z0-9]{12}$/],
    ["SSM::Parameter", {}, /^CFN-Item-[A-Za-z0-9]{12}$/],
    ["SQS::Queue", { FifoQueue: "false" }, /^Shop-Item-[A-Za-z0-9]{12}$/],
    ["SQS::Queue", { FifoQueue: "true" }, /^Shop-Item-[A-Za-z0-9]{12}\.fifo$/],
    ["SNS::Topic", { FifoTopic: true }, /^Shop-Item-[A-Za-z0-9]{12}\.fifo$/],
    ["DynamoDB::Table", {}, /^Shop-Item-[A-Z0-9]{13}$/],
    ["StepFunctions::StateMachine", {}, /^Item-[A-Za-z0-9]{12}$/],
    ["IoT::TopicRule", {}, /^Item_[A-Za-z0-9]{12}$/],
  ])("%s %j", (type, properties, shape) => {
    const { name, custom, key } = identify(type, properties);
    expect(name).toMatch(shape);
    expect([custom, key?.[0]]).toEqual([false, name]);
  });

  it.each<[string, JsonObject, number]>([
    ["S3::Bucket", {}, 63],
    ["IAM::Role", {}, 64],
    ["Lambda::Function", {}, 64],
    ["SQS::Queue", { FifoQueue: true }, 80],
    ["ElasticLoadBalancingV2::LoadBalancer", {}, 32],
  ])("fit %s's limit, and keep some of both names", (type, properties, limit) => {
    const { name } = identify(type, properties, { stackName: "s".repeat(128), logicalId: "r".repeat(255) });
    expect(name).toMatch(/^s+-r+-\w{12}(\.fifo)?$/);
    expect(name).toHaveLength(limit);
  });

  it("never have two hyphens in a row", () => {
    expect(identify("RDS::DBInstance", {}, { stackName: "a--b-" }).name).toMatch(/^a-b-item-\w{12}$/);
  });

  it("follow from the seed", () => {
    expect(identify("SQS::Queue")).toEqual(identify("SQS::Queue"));
    expect(identify("SQS::Queue", {}, { seed: "second" }).name).not.toBe(identify("SQS::Queue").name);
  });
});

describe("keys", () => {
  it.each<[string, JsonObject, string[]]>([
    ["SSM::Parameter", { Name: "/a/b" }, ["/a/b", "eu-west-2"]],
    ["SQS::Queue", { QueueName: 7 }, ["7", "eu-west-2"]],
    ["SNS::Topic", { TopicName: "news" }, ["news", "eu-west-2"]],
    ["S3::Bucket", { BucketName: "files" }, ["files"]],
    ["IAM::Role", { RoleName: "admin", Path: "/team/" }, ["admin"]],
    ["RDS::DBInstance", { DBInstanceIdentifier: "Orders" }, ["orders", "eu-west-2"]],
    ["Logs::LogStream", { LogGroupName: "app", LogStreamName: "out" }, ["out", "app", "eu-west-2"]],
    ["ApiGateway::Stage", { RestApiId: "abc", StageName: "prod" }, ["prod", "abc", "eu-west-2"]],
    ["ApiGateway::DomainName", { DomainName: "api.example.com" }, ["api.example.com", "eu-west-2"]],
    ["EC2::SecurityGroup", { GroupName: "web", VpcId: "vpc-1" }, ["web", "vpc-1", "eu-west-2"]],
    ["Events::Rule", { Name: "nightly" }, ["nightly", "default", "eu-west-2"]],
  ])("%s %j claims %j", (type, properties, key) => {
    expect(identify(type, properties)).toEqual({ name: key[0], custom: true, key });
  });

  it.each<[string, JsonObject]>([
    ["Lambda::LayerVersion", { LayerName: "libs" }],
    ["Lambda::Version", { FunctionName: "work" }],
    ["Lambda::Permission", { FunctionName: "work" }],
    ["ECS::TaskDefinition", { Family: "web" }],
    ["Batch::JobDefinition", { JobDefinitionName: "crunch" }],
    ["ApiGateway::RestApi", { Name: "shop" }],
    ["Cognito::UserPool", { UserPoolName: "people" }],
    ["S3::BucketPolicy", { Bucket: "files" }],
    ["IAM::Policy", { PolicyName: "read" }],
    ["IAM::RolePolicy", { PolicyName: "read", RoleName: "admin" }],
    ["EC2::Route", { RouteTableId: "rtb-1" }],
    ["EC2::VPCGatewayAttachment", { VpcId: "vpc-1" }],
    ["Route53::HostedZone", { Name: "example.com" }],
    ["Route53::RecordSet", { Name: "example.com", Type: "A" }],
    ["CodeCommit::Repository", { RepositoryName: "renamed-in-place" }],
    ["Rekognition::StreamProcessor", { Name: "deleted-first" }],
  ])("%s %j claims nothing", (type, properties) => {
    const { key, custom } = identify(type, properties);
    expect([key, custom]).toEqual([undefined, false]);
  });
});
