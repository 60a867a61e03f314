import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { MAX_PROBLEMS } from "../../common/max-problems.js";
import { firstBreach, validProperties } from "../testing/valid-properties.js";
import { PUBLIC_CATALOG } from "./catalog.js";
import { serviceProblems, typeNames } from "./index.js";
import { typeModel } from "./type-model.js";

const PENDING = "<pending>";

function problems(type: string, given: JsonObject) {
  const properties = { ...validProperties(type), ...given };
  return {
    schema: PUBLIC_CATALOG.types(type).validate(properties, (value) => value === PENDING),
    service: serviceProblems(typeModel(type), properties),
  };
}

describe("limits", () => {
  it.each<[string, string, JsonObject]>([
    ["Java's \\Z", "AWS::Logs::LogGroup", { LogGroupName: "/aws/lambda/a#1" }],
    ["a match anywhere, without anchors", "AWS::Lambda::Function", { LoggingConfig: { LogGroup: "a b" } }],
    ["a final line break before $", "AWS::Lambda::Function", { Handler: "index.handler\n" }],
    ["Unicode classes", "AWS::IAM::Role", { Tags: [{ Key: "équipe", Value: "東京" }] }],
    ["what AWS would turn into ?", "AWS::IAM::Role", { Description: "Reads — and writes" }],
    ["text for a number at its bound", "AWS::Lambda::Function", { EphemeralStorage: { Size: "512" } }],
    ["a number for text", "AWS::ECR::Repository", { RepositoryName: 42 }],
    ["a length in code points", "AWS::Logs::LogGroup", { Tags: [{ Key: "😀".repeat(128), Value: "" }] }],
    ["a pending value", "AWS::Logs::LogGroup", { LogGroupName: PENDING }],
    ["an empty value that the handler need not send", "AWS::IAM::Role", { PermissionsBoundary: "" }],
    ["a limit that only a linter has lately added", "AWS::SQS::Queue", { Tags: [{ Key: "a", Value: "x, y" }] }],
  ])("accept %s", (_, type, given) => expect(problems(type, given)).toEqual({ schema: [], service: [] }));

  it.each<[string, JsonObject, string]>([
    [
      "AWS::Logs::LogGroup",
      { LogGroupName: "a b" },
      "#/LogGroupName: failed validation constraint for keyword [pattern]",
    ],
    ["AWS::ECR::Repository", { RepositoryName: "a" }, "#/RepositoryName: expected minLength: 2, actual: 1"],
    [
      "AWS::Logs::LogGroup",
      { Tags: [{ Key: "a", Value: "v".repeat(257) }] },
      "#/Tags/0/Value: expected maxLength: 256, actual: 257",
    ],
    [
      "AWS::Lambda::Function",
      { EphemeralStorage: { Size: "511" } },
      "#/EphemeralStorage/Size: failed validation constraint for keyword [minimum]",
    ],
    ["AWS::Lambda::Function", { Architectures: [] }, "#/Architectures: expected minimum item count: 1, found: 0"],
  ])("of the schema refuse %s %j", (type, given, message) => {
    expect(problems(type, given).schema.map(({ handlerMessage }) => handlerMessage)).toEqual([message]);
  });

  it("of the service are not CloudFormation's to check", () => {
    expect(problems("AWS::IAM::Role", { RoleName: "a b" })).toMatchObject({
      schema: [],
      service: [
        {
          message:
            "Value 'a b' at 'roleName' failed to satisfy constraint: Member must satisfy regular expression pattern: ^[\\w+=,.@-]+$",
        },
      ],
    });
  });

  it.each<[string, JsonObject]>([
    ["shape", { Tags: Array.from({ length: 10_000 }, () => "tag") }],
    ["length", { Tags: Array.from({ length: 10_000 }, () => ({ Key: "", Value: "" })) }],
  ])("report only the first problems of a long list of the wrong %s", (_, given) => {
    expect(problems("AWS::Logs::LogGroup", given).schema).toHaveLength(MAX_PROBLEMS);
  });

  it("accept a valid resource and refuse an invalid one, of every type that has any", { timeout: 120_000 }, () => {
    const constrained = typeNames().filter((type) => typeModel(type).schema.constraints);
    const failures = constrained.flatMap((type) => {
      try {
        expect(problems(type, {})).toEqual({ schema: [], service: [] });
        const { enforcer, path, value } = firstBreach(type)!;
        expect(problems(type, value as JsonObject)[enforcer]).toContainEqual(
          expect.objectContaining({ kind: "limit", path }),
        );
        return [];
      } catch (error) {
        return `${type}: ${error}`;
      }
    });
    expect(failures).toEqual([]);
    expect(constrained.length).toBeGreaterThan(1255);
  });
});
