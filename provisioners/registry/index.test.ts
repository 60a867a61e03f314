import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { PUBLIC_CATALOG } from "./catalog.js";
import { nearestType, prepareProperties, typeNames } from "./index.js";
import { typeModel } from "./type-model.js";

describe("the catalog", () => {
  it.each(["AWS::S3::Bucket", "Alexa::ASK::Skill", "Custom::Seed", "AWS::CDK::Metadata"])("knows %s", (name) =>
    expect(PUBLIC_CATALOG.types(name).known).toBe(true),
  );

  it.each(["AWS::S3::Buckets", "aws::s3::bucket", "Custom::", "", "constructor", "__proto__", "../../package"])(
    "does not know %j, and lets it do anything",
    (name) => {
      const type = PUBLIC_CATALOG.types(name);
      expect(type.known).toBe(false);
      expect(type.validate({ Anything: [1] }, () => false)).toEqual([]);
      expect(type.hasAttribute("Anything")).toBe(true);
    },
  );

  it("lists the registry's types", () => {
    expect(typeNames().length).toBeGreaterThan(1900);
    expect(typeNames()).toContain("AWS::SQS::Queue");
  });

  it("remembers a type, but not without limit", () => {
    const first = PUBLIC_CATALOG.types("Made::Up::First");
    expect(PUBLIC_CATALOG.types("Made::Up::First")).toBe(first);
    for (let count = 0; count < 5000; count++) PUBLIC_CATALOG.types(`Made::Up::Type${count}`);
    expect(PUBLIC_CATALOG.types("Made::Up::First")).not.toBe(first);
  });

  it.each([
    ["AWS::S3::Buckett", "AWS::S3::Bucket"],
    ["aws::sqs::queue", "AWS::SQS::Queue"],
    ["AWS::EC2::EIPAssoication", "AWS::EC2::EIPAssociation"],
    ["Acme::Roadrunner::Trap", undefined],
  ])("takes %s for %s", (name, nearest) => expect(nearestType(name)).toBe(nearest));

  it.each([
    ["AWS::S3::Bucket", "Arn", true],
    ["AWS::S3::Bucket", "Url", false],
    ["AWS::S3::Bucket", "BucketName", false],
    ["AWS::S3::Bucket", "constructor", false],
    ["AWS::RDS::DBInstance", "Endpoint.Address", true],
    ["AWS::SNS::Topic", "DisplayName", true],
    ["AWS::OpenSearchService::Domain", "DomainArn", true],
    ["AWS::CloudFormation::Stack", "Outputs.VpcId", true],
    ["AWS::CloudFormation::Stack", "VpcId", false],
    ["Custom::Seed", "Rows.0.Id", true],
  ])("says whether %s has %s", (name, attribute, has) =>
    expect(PUBLIC_CATALOG.types(name).hasAttribute(attribute)).toBe(has),
  );

  it.each<[string, JsonObject, string | undefined]>([
    ["AWS::IAM::Role", {}, "CAPABILITY_IAM"],
    ["AWS::IAM::Role", { RoleName: { Ref: "Name" } }, "CAPABILITY_NAMED_IAM"],
    ["AWS::IAM::ManagedPolicy", { ManagedPolicyName: "read" }, "CAPABILITY_NAMED_IAM"],
    ["AWS::IAM::Policy", { PolicyName: "read" }, "CAPABILITY_IAM"],
    ["AWS::IAM::AccessKey", { UserName: "ann" }, "CAPABILITY_IAM"],
    ["AWS::S3::BucketPolicy", {}, undefined],
  ])("asks of %s %j for %s", (name, properties, capability) =>
    expect(PUBLIC_CATALOG.types(name).capability(properties)).toBe(capability),
  );

  it.each<[string, JsonObject, string]>([
    ["AWS::RDS::DBCluster", {}, "Snapshot"],
    ["AWS::RDS::DBInstance", {}, "Snapshot"],
    ["AWS::RDS::DBInstance", { DBClusterIdentifier: "orders" }, "Delete"],
    ["AWS::EC2::Volume", {}, "Delete"],
  ])("deletes %s %j by %s", (name, properties, policy) =>
    expect(PUBLIC_CATALOG.types(name).defaultDeletionPolicy(properties)).toBe(policy),
  );

  it("offers snapshots for the types that AWS documents", () => {
    expect(typeNames().filter((name) => PUBLIC_CATALOG.types(name).supportsSnapshot)).toEqual([
      "AWS::DocDB::DBCluster",
      "AWS::EC2::Volume",
      "AWS::ElastiCache::CacheCluster",
      "AWS::ElastiCache::ReplicationGroup",
      "AWS::Neptune::DBCluster",
      "AWS::RDS::DBCluster",
      "AWS::RDS::DBInstance",
      "AWS::Redshift::Cluster",
    ]);
  });
});

describe("prepareProperties", () => {
  it.each<[string, JsonObject, JsonObject]>([
    [
      "AWS::SQS::Queue",
      { DelaySeconds: "45", FifoQueue: "True", QueueName: 5 },
      { DelaySeconds: 45, FifoQueue: true, QueueName: "5" },
    ],
    [
      "AWS::Lambda::Function",
      { Environment: { Variables: { A: 1, B: true } } },
      { Environment: { Variables: { A: "1", B: "true" } } },
    ],
    [
      "AWS::EC2::SecurityGroup",
      { SecurityGroupIngress: [{ FromPort: "22", IpProtocol: -1 }] },
      { SecurityGroupIngress: [{ FromPort: 22, IpProtocol: "-1" }] },
    ],
    ["AWS::SQS::Queue", { RedrivePolicy: { maxReceiveCount: "5" } }, { RedrivePolicy: { maxReceiveCount: "5" } }],
    [
      "AWS::SQS::Queue",
      { DelaySeconds: "{{resolve:ssm:delay}}", Newer: "1" },
      { DelaySeconds: "{{resolve:ssm:delay}}", Newer: "1" },
    ],
  ])("coerces %s %j", (name, given, prepared) =>
    expect(prepareProperties(typeModel(name), given, {})).toEqual(prepared),
  );

  it.each<[string, JsonObject, JsonObject]>([
    [
      "AWS::S3::Bucket",
      { Tags: [{ Key: "team", Value: "own" }] },
      {
        Tags: [
          { Key: "team", Value: "own" },
          { Key: "env", Value: "dev" },
        ],
      },
    ],
    ["AWS::SSM::Parameter", { Tags: { team: "own" } }, { Tags: { team: "own", env: "dev" } }],
    ["AWS::Cognito::UserPool", {}, { UserPoolTags: { team: "stack", env: "dev" } }],
    [
      "AWS::AutoScaling::AutoScalingGroup",
      { Tags: [{ Key: "team", Value: "own", PropagateAtLaunch: "false" }] },
      {
        Tags: [
          { Key: "team", Value: "own", PropagateAtLaunch: false },
          { Key: "env", Value: "dev", PropagateAtLaunch: true },
        ],
      },
    ],
    ["AWS::S3::BucketPolicy", {}, {}],
  ])("merges the stack's tags into %s", (name, given, prepared) =>
    expect(prepareProperties(typeModel(name), given, { team: "stack", env: "dev" })).toEqual(prepared),
  );

  it("keeps a key called __proto__", () => {
    const text = '{"Environment":{"Variables":{"__proto__":"x"}}}';
    expect(JSON.stringify(prepareProperties(typeModel("AWS::Lambda::Function"), JSON.parse(text), {}))).toBe(text);
  });
});
