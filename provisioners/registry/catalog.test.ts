import { expect, test } from "vitest";
import type { JsonObject } from "../../common/json.js";
import type { TypeVersion } from "../../crds/schemas/registry.js";
import { pack } from "../../crds/stores/packing.js";
import { accountCatalog, ANY_ACCOUNT_CATALOG } from "./catalog.js";
import { prepareProperties } from "./index.js";

const NAME = "Acme::Test::Thing";
const handlers = { create: { permissions: [] }, update: { permissions: [] } };

function catalogOf(properties: object, more: object = {}) {
  const schema = {
    ...{
      typeName: NAME,
      description: "",
      handlers,
      primaryIdentifier: ["/properties/Id"],
      readOnlyProperties: ["/properties/Id"],
    },
    properties: { Id: { type: "string" }, ...properties },
    ...more,
  };
  const version = {
    metadata: { uid: crypto.randomUUID() },
    spec: { kind: "RESOURCE", schema: pack(JSON.stringify(schema)) },
  };
  return accountCatalog(() => version as TypeVersion);
}

const problems = (catalog: ReturnType<typeof catalogOf>, given: object) =>
  catalog
    .types(NAME)
    .validate(given as JsonObject, (value) => value === "pending")
    .map(({ handlerMessage }) => handlerMessage)
    .join("\n");

const closed = (properties: object) => ({ type: "object", properties, additionalProperties: false });
const EITHER = {
  ...closed({ A: { type: "integer" }, B: { type: "string" } }),
  oneOf: [{ required: ["A"] }, { required: ["B"] }],
};
const TREE = { $ref: "#/definitions/Tree" };

test.each([
  [{ type: "integer", maximum: 3 }, "3", "4"],
  [{ type: "string", enum: ["a"] }, "a", "b"],
  [{ type: "string", pattern: "^\\p{Alpha}+\\Z" }, "abc", "a1"],
  [{ type: ["string", "array"], items: { type: "boolean" } }, ["true"], ["maybe"]],
  [{ type: "array", uniqueItems: true, items: { type: "integer" } }, [1, "2"], [1, "1"]],
  [
    { type: "object", patternProperties: { "^[a-z]+$": { type: "integer" } }, additionalProperties: false },
    { a: "1" },
    { A: 1 },
  ],
  [{ type: "object", properties: { A: { type: "integer" } } }, { A: 1, Other: 2 }, { A: "x" }],
  [EITHER, { A: "1" }, { A: 1, B: "b" }],
  [EITHER, { A: "pending", B: "b" }, { C: 1 }],
  [TREE, { Below: [{ Below: [{ Size: "1" }] }] }, { Below: [{ Below: [{ Size: 0 }] }] }],
])("%j takes %j and refuses %j", (schema, good, bad) => {
  const definitions = {
    Tree: closed({ Below: { type: "array", items: TREE }, Size: { type: "integer", minimum: 1 } }),
  };
  const catalog = catalogOf({ Value: schema }, { definitions });
  expect(problems(catalog, { Value: good })).toBe("");
  expect(problems(catalog, { Value: bad })).toContain("#/Value");
});

test("the schema gives attributes, types and replacement", () => {
  const properties = {
    Port: { type: "integer" },
    Zone: { type: "string" },
    Info: closed({ Host: { type: "string" } }),
  };
  const lists = {
    createOnlyProperties: ["/properties/Zone"],
    readOnlyProperties: ["/properties/Id", "/properties/Info/Host"],
  };
  const catalog = catalogOf(properties, lists);
  const type = catalog.types(NAME);
  expect(["Id", "Info.Host", "Port"].map((name) => type.hasAttribute(name))).toEqual([true, true, false]);
  expect(prepareProperties(catalog.model(NAME), { Port: "80" }, {})).toEqual({ Port: 80 });
  expect([
    type.needsReplacement({ Zone: "a" }, { Zone: "b" }),
    type.needsReplacement({ Port: 1 }, { Port: 2 }),
  ]).toEqual([true, false]);
  const immutable = catalogOf(properties, { handlers: { create: { permissions: [] } } }).types(NAME);
  expect(immutable.needsReplacement({ Port: 1 }, { Port: 2 })).toBe(true);
});

test("a schema that would take for ever is given up on, and then fails at once", () => {
  const next = (n: number) => ({ $ref: `#/definitions/D${n + 1}` });
  const doubling = Array.from({ length: 40 }, (_, n) => [`D${n}`, { allOf: [next(n), next(n)] }]);
  const catalog = catalogOf(
    { Value: next(-1) },
    { definitions: { ...Object.fromEntries(doubling), D40: { type: "string" } } },
  );
  expect(problems(catalog, { Value: "a" })).toContain("takes too long to check");
  const started = performance.now();
  expect(problems(catalog, { Value: "a" })).toContain("takes too long to check");
  expect(performance.now() - started).toBeLessThan(500);
});

test.each([
  [NAME, true],
  ["AWS::SQS::Qeue", false],
  ["ASW::SQS::Queue", false],
  ["Two::Parts", false],
])("with no account to ask, %s is taken to exist: %s", (name, known) => {
  expect(ANY_ACCOUNT_CATALOG.types(name).known).toBe(known);
});
