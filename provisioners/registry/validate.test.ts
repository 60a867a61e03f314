import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { validProperties } from "../testing/valid-properties.js";
import { PUBLIC_CATALOG } from "./catalog.js";

const PENDING = "<pending>";

function problems(type: string, given: JsonObject) {
  return PUBLIC_CATALOG.types(type).validate({ ...validProperties(type), ...given }, (value) => value === PENDING);
}

describe("validate", () => {
  it.each<[string, string, JsonObject]>([
    ["text for numbers and booleans", "AWS::SQS::Queue", { DelaySeconds: "45", FifoQueue: "true" }],
    ["numbers and booleans for text", "AWS::SSM::Parameter", { Value: 5, Description: false }],
    ["text for a numeric enum", "AWS::Logs::LogGroup", { RetentionInDays: "14" }],
    ["JSON as an object", "AWS::IAM::Role", { AssumeRolePolicyDocument: { Statement: [] } }],
    ["JSON as text", "AWS::IAM::Role", { AssumeRolePolicyDocument: "{}" }],
    ["a tag without a value", "AWS::EC2::VPC", { Tags: [{ Key: "flag" }] }],
    ["pending values", "AWS::S3::Bucket", { Tags: PENDING, VersioningConfiguration: { Status: PENDING } }],
    ["a property's earlier type", "AWS::Backup::ReportPlan", { ReportSetting: "{}" }],
    ["any case where the service does", "AWS::AmazonMQ::Broker", { EngineType: "RabbitMQ" }],
    [
      "what the schema describes wrongly",
      "AWS::CodeBuild::Project",
      { Triggers: { FilterGroups: [[{ Type: "EVENT", Pattern: "PUSH" }]] } },
    ],
    ["anything in a custom resource", "Custom::Seed", { Rows: [{ id: 1 }] }],
    ["anything in CDK metadata", "AWS::CDK::Metadata", { Analytics: "v2" }],
    ["anything that a transform will judge", "AWS::Serverless::Function", { Newer: true }],
  ])("accepts %s", (_, type, given) => expect(problems(type, given)).toEqual([]));

  it.each<[string, JsonObject, string, string]>([
    ["AWS::S3::Bucket", { Colour: "red" }, "unknown", "Colour"],
    ["AWS::S3::Bucket", { constructor: "x" }, "unknown", "constructor"],
    ["AWS::S3::Bucket", JSON.parse('{"__proto__": {}}'), "unknown", "__proto__"],
    [
      "AWS::S3::Bucket",
      { VersioningConfiguration: { Status: "Enabled", Mfa: 1 } },
      "unknown",
      "VersioningConfiguration/Mfa",
    ],
    ["AWS::S3::Bucket", { VersioningConfiguration: { Status: "enabled" } }, "enum", "VersioningConfiguration/Status"],
    ["AWS::S3::Bucket", { VersioningConfiguration: "Enabled" }, "type", "VersioningConfiguration"],
    ["AWS::S3::Bucket", { BucketName: ["a"] }, "type", "BucketName"],
    ["AWS::S3::Bucket", { Tags: { team: "a" } }, "type", "Tags"],
    ["AWS::S3::Bucket", { Tags: [{ Key: "a" }, { Name: "b" }] }, "required", "Tags/1/Key"],
    ["AWS::SQS::Queue", { DelaySeconds: "1.5" }, "type", "DelaySeconds"],
    ["AWS::SQS::Queue", { DelaySeconds: "" }, "type", "DelaySeconds"],
    ["AWS::SQS::Queue", { DelaySeconds: "0x10" }, "type", "DelaySeconds"],
    ["AWS::SQS::Queue", { FifoQueue: "maybe" }, "type", "FifoQueue"],
    ["AWS::Logs::LogGroup", { RetentionInDays: 2 }, "enum", "RetentionInDays"],
    ["AWS::Lambda::Function", { Environment: { Variables: { A: [] } } }, "type", "Environment/Variables/A"],
    ["AWS::ApiGateway::Method", { RequestParameters: { page: [] } }, "type", "RequestParameters/page"],
    ["AWS::SSM::Parameter", { Value: null }, "required", "Value"],
    ["Custom::Seed", { ServiceToken: null }, "required", "ServiceToken"],
  ])("refuses %s %j", (type, given, kind, path) => {
    expect(problems(type, given).map((problem) => [problem.kind, problem.path.join("/")])).toEqual([[kind, path]]);
  });

  it("words each problem as AWS does", () => {
    const found = PUBLIC_CATALOG.types("AWS::SSM::Parameter").validate(
      { Type: "NotAType", Colour: 1, Name: [] },
      () => false,
    );
    expect(found.map(({ message, handlerMessage }) => [message, handlerMessage])).toEqual([
      [
        "NotAType is not a valid enum value. Supported values: [String, StringList]",
        "#/Type: #: only 1 subschema matches out of 2\n#/Type: failed validation constraint for keyword [enum]",
      ],
      ["Unsupported property [Colour]", "#: extraneous key [Colour] is not permitted"],
      ["Property [Name] expected type: String, found: JSONArray", "#/Name: expected type: String, found: JSONArray"],
      ["Required property [Value] not found", "The property {/Value} is required"],
    ]);
  });

  it("follows a recursive definition to any depth", () => {
    let statement: JsonObject = { Colour: "red" };
    for (let depth = 0; depth < 40; depth++) statement = { NotStatement: { Statement: statement } };
    const found = problems("AWS::WAFv2::WebACL", {
      Rules: [{ Name: "a", Priority: 1, VisibilityConfig: PENDING, Statement: statement }],
    });
    expect(found.map(({ path }) => [path.length, path.at(-1)])).toEqual([[84, "Colour"]]);
  });
});
