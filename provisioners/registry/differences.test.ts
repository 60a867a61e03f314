import fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { differences } from "./differences.js";
import { identifierNames, identifierValues, parseIdentifier } from "./identifiers.js";
import { typeNames } from "./load.js";
import { providerSchema } from "./provider-schema.js";
import { typeModel } from "./type-model.js";

const between = (type: string, expected: object, actual: object) =>
  differences(typeModel(`AWS::${type}`).schema, expected as JsonObject, actual as JsonObject).map(
    ({ kind, path }) => `${kind} /${path.join("/")}`,
  );
const tag = (Key: string, Value = "v") => ({ Key, Value });
const policy = (Action: unknown) => ({ Statement: [{ Effect: "Allow", Action }] });

test.for([
  ["a default that the template does not set", "SQS::Queue", {}, { DelaySeconds: 0 }, []],
  ["a number as text", "SQS::Queue", { DelaySeconds: "05" }, { DelaySeconds: 5 }, []],
  ["a boolean as text", "SQS::Queue", { FifoQueue: "True" }, { FifoQueue: true }, []],
  ["an empty list and none", "SQS::Queue", { Tags: [] }, {}, []],
  ["false and none", "SQS::Queue", { FifoQueue: false }, {}, ["REMOVE /FifoQueue"]],
  [
    "a nested default",
    "Lambda::Function",
    { LoggingConfig: { LogFormat: "Text" } },
    { LoggingConfig: { LogFormat: "Text", LogGroup: "g" } },
    [],
  ],
  [
    "a map's new key",
    "Lambda::Function",
    { Environment: { Variables: { constructor: "1" } } },
    { Environment: { Variables: { toString: "1" } } },
    ["REMOVE /Environment/Variables/constructor", "ADD /Environment/Variables/toString"],
  ],
  ["tags in another order", "SQS::Queue", { Tags: [tag("a"), tag("b")] }, { Tags: [tag("b"), tag("a")] }, []],
  [
    "tags by their keys",
    "SQS::Queue",
    { Tags: [tag("a"), tag("b")] },
    { Tags: [tag("c"), tag("b", "x")] },
    ["REMOVE /Tags/0", "NOT_EQUAL /Tags/1/Value", "ADD /Tags/2"],
  ],
  [
    "a list of one and its member",
    "S3::BucketPolicy",
    { PolicyDocument: policy(["s3:*"]) },
    { PolicyDocument: policy("s3:*") },
    [],
  ],
  [
    "a document as text",
    "S3::BucketPolicy",
    { PolicyDocument: JSON.stringify(policy("a"), null, 2) },
    { PolicyDocument: policy("a") },
    [],
  ],
  [
    "another document as text",
    "S3::BucketPolicy",
    { PolicyDocument: JSON.stringify(policy("a")) },
    { PolicyDocument: policy("b") },
    ["NOT_EQUAL /PolicyDocument"],
  ],
] as const)("%s", ([, type, expected, actual, found]) => {
  expect(between(type, expected, actual)).toEqual(found);
});

test("no document differs from itself", () => {
  const check = (PolicyDocument: unknown) =>
    between("S3::BucketPolicy", { PolicyDocument }, { PolicyDocument }).length === 0;
  fc.assert(fc.property(fc.jsonValue(), check), { seed: 9, numRuns: 500 });
});

test("every type's identifier survives being joined, and its schema points only at what it has", () => {
  for (const name of typeNames()) {
    const values = identifierValues(typeModel(name), { physicalId: "id", properties: {} });
    expect(Object.keys(parseIdentifier(typeModel(name), values.join("|")) ?? {}), name).toEqual(
      identifierNames(typeModel(name)),
    );
    const schema = providerSchema(typeModel(name));
    const referred = [...JSON.stringify(schema).matchAll(/"#\/definitions\/(\w+)"/g)].map(([, one]) => one);
    expect(
      referred.filter((one) => !Object.hasOwn(schema.definitions as object, one!)),
      name,
    ).toEqual([]);
  }
}, 30_000);

test("compares long lists, in any order, without trying every pair", () => {
  const { schema } = typeModel("AWS::SQS::Queue");
  const tags = (Value: string) => Array.from({ length: 10_000 }, (_, index) => ({ Key: `k${index}`, Value }));
  expect(differences(schema, { Tags: tags("a") }, { Tags: tags("a").reverse() })).toEqual([]);
  expect(differences(schema, { Tags: tags("a") }, { Tags: tags("b").reverse() })).toHaveLength(10_000);
});

test("identifies a part of an API by its API too", () => {
  const model = { physicalId: "Order", name: "Order", properties: { RestApiId: "api" } };
  expect(identifierValues(typeModel("AWS::ApiGateway::Model"), model)).toEqual(["api", "Order"]);
  expect(identifierValues(typeModel("AWS::ApiGateway::RequestValidator"), { ...model, physicalId: "id" })).toEqual([
    "api",
    "id",
  ]);
});
