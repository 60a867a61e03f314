// A type's schema in the form that DescribeType gives.
import type { JsonObject } from "../../common/json.js";
import { identifierNames } from "./identifiers.js";
import { type Definition, definitionOf, type Shape } from "./schema.js";
import type { TypeModel } from "./type-model.js";
import { writeOnlyPaths } from "./write-only.js";

const definitionName = (index: number): string => `Definition${index}`;
const pointer = (path: string): string => `/properties/${path}`;

function fromShape(shape: Shape): JsonObject {
  switch (shape.kind) {
    case "json":
      return { type: ["object", "string"] };
    case "tag":
      return { $ref: "#/definitions/Tag" };
    case "object":
      return { $ref: `#/definitions/${definitionName(shape.definition)}` };
    case "list":
      return { type: "array", items: fromShape(shape.member) };
    case "map":
      return { type: "object", additionalProperties: fromShape(shape.member) };
    case "union":
      return { anyOf: shape.options.map(fromShape) };
    default:
      return {
        type: shape.kind,
        ...(shape.allowed && { enum: shape.kind === "integer" ? shape.allowed.map(Number) : shape.allowed }),
      };
  }
}

function fromDefinition({ properties, required }: Definition): JsonObject {
  const members = Object.entries(properties).map(([name, shape]) => [name, fromShape(shape)] as const);
  return {
    properties: Object.fromEntries(members),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

export function providerSchema(model: TypeModel): JsonObject {
  const { schema } = model;
  const typeName = schema.name;
  const readOnly = Object.entries(schema.attributes).filter(
    ([name]) => !Object.hasOwn(schema.properties, name.replace(/\..*/, "")),
  );
  const topLevel = Object.fromEntries(readOnly.filter(([name]) => !name.includes(".")));
  const definitions = [
    ["Tag", definitionOf(schema, { kind: "tag" })] as const,
    ...schema.definitions.map((one, index) => [definitionName(index), one] as const),
  ];
  const conditional = schema.maybeReplacedBy.map((path) => path.join("/"));
  const lists = {
    primaryIdentifier: identifierNames(model),
    readOnlyProperties: readOnly.map(([name]) => name.replaceAll(".", "/")),
    writeOnlyProperties: writeOnlyPaths(model).map((path) => path.join("/")),
    createOnlyProperties: schema.replacedBy.map((path) => path.join("/")).filter((path) => !conditional.includes(path)),
    conditionalCreateOnlyProperties: conditional,
  };
  return {
    typeName,
    description: `Resource Type definition for ${typeName}`,
    definitions: Object.fromEntries(
      definitions.map(([name, one]) => [name, { type: "object", ...fromDefinition(one) }]),
    ),
    ...fromDefinition({ properties: { ...topLevel, ...schema.properties }, required: schema.required }),
    ...Object.fromEntries(
      Object.entries(lists).flatMap(([name, paths]) => (paths.length > 0 ? [[name, paths.map(pointer)] as const] : [])),
    ),
    ...(schema.deletesBeforeReplacing && { replacementStrategy: "delete_then_create" }),
    tagging: {
      taggable: schema.tags !== undefined,
      ...(schema.tags && { tagProperty: pointer(schema.tags.property) }),
    },
  };
}
