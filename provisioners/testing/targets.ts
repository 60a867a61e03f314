// What the tests of the registry and the provisioners share.
import type { Json, JsonObject } from "../../common/json.js";
import type { Placement } from "../../crds/resource-type.js";
import type { Target } from "../provisioner.js";
import { PUBLIC_CATALOG } from "../registry/catalog.js";
import { prepareProperties } from "../registry/index.js";
import { type Definition, definitionOf, type Shape, type TypeSchema } from "../registry/schema.js";
import { typeModel } from "../registry/type-model.js";

export const PLACEMENT: Placement = {
  accountId: "111122223333",
  region: "eu-west-2",
  partition: "aws",
  urlSuffix: "amazonaws.com",
  stackName: "Shop",
  logicalId: "Item",
  seed: "first",
};

export const CHINA: Partial<Placement> = { region: "cn-north-1", partition: "aws-cn", urlSuffix: "amazonaws.com.cn" };

export function minimalValue(schema: TypeSchema, shape: Shape): Json {
  switch (shape.kind) {
    case "string":
      return shape.allowed?.[0] ?? "example";
    case "integer":
    case "number":
      return shape.allowed?.[0] ?? "1";
    case "boolean":
      return "false";
    case "list":
      return [];
    case "json":
    case "map":
      return {};
    case "union":
      return minimalValue(schema, shape.options[0] ?? { kind: "json" });
    case "object":
    case "tag":
      return minimalObject(schema, definitionOf(schema, shape));
  }
}

function minimalObject(schema: TypeSchema, { properties, required }: Definition): JsonObject {
  const needed = Object.entries(properties).filter(([name]) => required.includes(name));
  return Object.fromEntries(needed.map(([name, shape]) => [name, minimalValue(schema, shape)]));
}

/** The required properties and no others. They have the right shapes, but may break a limit. */
export function minimalProperties(type: string): JsonObject {
  const { schema } = typeModel(type);
  return minimalObject(schema, schema);
}

/** As the operator would build it, from `given` on top of the required properties. */
export function targetFor(type: string, given: JsonObject = {}, changes: Partial<Target> = {}): Target {
  const placement = { ...PLACEMENT, ...changes };
  const properties = prepareProperties(typeModel(type), { ...minimalProperties(type), ...given }, {});
  const { name } = PUBLIC_CATALOG.types(type).identify(properties, placement);
  return { type, stackId: "stack-id", name, properties, ...placement };
}
