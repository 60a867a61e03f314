// Checks the schema.json of a private resource type, and compiles it into the form that AWS's own types have here.
import { z } from "zod";
import { isJsonObject, type Json, type JsonObject } from "../../common/json.js";
import { mapValues, own } from "../../common/records.js";
import { objectsIn, textsIn } from "../../common/values.js";
import { type Constraint, type Definition, type Limits, type Shape, type TypeSchema } from "./schema.js";

const pointers = z.array(z.string().startsWith("/properties/"));
const nodes = z.record(z.string(), z.record(z.string(), z.json()));
const handler = z.object({ permissions: z.array(z.string()), timeoutInMinutes: z.int().min(2).max(2160).optional() });

export const providerDocument = z.looseObject({
  typeName: z.string(),
  description: z.string(),
  definitions: nodes.optional(),
  properties: nodes.refine((properties) => Object.keys(properties).length > 0, "there must be at least one"),
  required: z.array(z.string()).optional(),
  primaryIdentifier: pointers.min(1),
  readOnlyProperties: pointers.optional(),
  writeOnlyProperties: pointers.optional(),
  createOnlyProperties: pointers.optional(),
  conditionalCreateOnlyProperties: pointers.optional(),
  replacementStrategy: z.enum(["create_then_delete", "delete_then_create"]).optional(),
  taggable: z.boolean().optional(),
  tagging: z.object({ taggable: z.boolean(), tagProperty: z.string().optional() }).optional(),
  handlers: z.partialRecord(z.enum(["create", "read", "update", "delete", "list"]), handler),
});
export type ProviderDocument = z.infer<typeof providerDocument>;

/** Says what is wrong with a schema. */
export class SchemaError extends Error {}

const ANY: Shape = { kind: "json" };
const SCALARS = ["string", "integer", "number", "boolean"] as const;
const BOUNDS = ["minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems"] as const;
const MAX_DEPTH = 64;

const pathOf = (pointer: string): string[] => pointer.split("/").slice(2);

function membersOf(node: Json | undefined): Record<string, JsonObject> {
  const entries = Object.entries(isJsonObject(node) ? node : {});
  return Object.fromEntries(entries.filter((entry): entry is [string, JsonObject] => isJsonObject(entry[1])));
}

/** The schema of a map's values, where it has only one. */
function valuesOf({ patternProperties, additionalProperties }: JsonObject): JsonObject | undefined {
  const [first, ...others] = objectsIn([...Object.values(membersOf(patternProperties)), additionalProperties ?? null]);
  return others.length === 0 ? first : undefined;
}

function limitsOf(node: JsonObject): Limits {
  const bounds = BOUNDS.flatMap((name) => (typeof node[name] === "number" ? [[name, node[name]] as const] : []));
  return { ...Object.fromEntries(bounds), ...(typeof node.pattern === "string" && { pattern: node.pattern }) };
}

/** Shapes only guide coercion and the first checks. What they cannot say, such as `oneOf`, is left to a second pass. */
class Compiler {
  readonly definitions: Definition[] = [];
  readonly constraints: Record<string, Constraint> = {};
  private readonly shapes = new Map<JsonObject, Shape>();

  constructor(private readonly document: JsonObject) {}

  resolve(reference: string): JsonObject {
    const [start, ...steps] = reference.split("/");
    const step = (node: Json | undefined, name: string): Json | undefined =>
      typeof node === "object" && node !== null ? own(node as JsonObject, name) : undefined;
    const found = start === "#" ? steps.reduce<Json | undefined>(step, this.document) : undefined;
    if (isJsonObject(found)) return found;
    throw new SchemaError(`the reference ${reference} leads nowhere in the schema`);
  }

  shape(node: JsonObject, depth = 0): Shape {
    const known = this.shapes.get(node);
    if (known) return known;
    if (depth > MAX_DEPTH) throw new SchemaError(`it nests more than ${MAX_DEPTH} deep`);
    // What refers to itself other than through an object's properties is not looked into again.
    this.shapes.set(node, ANY);
    const shape = this.build(node, depth + 1);
    this.shapes.set(node, shape);
    return shape;
  }

  constraint(node: JsonObject): Constraint {
    const { $ref: reference, items } = node;
    if (typeof reference === "string") return this.referred(reference, new Set());
    const values = node.properties ? undefined : valuesOf(node);
    return {
      schema: limitsOf(node),
      properties: mapValues(membersOf(node.properties), (member) => this.constraint(member)),
      items: isJsonObject(items) ? this.constraint(items) : undefined,
      values: values && this.constraint(values),
    };
  }

  private referred(reference: string, seen: Set<string>): Constraint {
    if (seen.has(reference)) throw new SchemaError(`the reference ${reference} leads to itself`);
    const node = this.resolve(reference);
    if (typeof node.$ref === "string") return this.referred(node.$ref, seen.add(reference));
    if (!Object.hasOwn(this.constraints, reference)) {
      this.constraints[reference] = {};
      this.constraints[reference] = this.constraint(node);
    }
    return { definition: reference };
  }

  private build(node: JsonObject, depth: number): Shape {
    if (typeof node.$ref === "string") return this.shape(this.resolve(node.$ref), depth);
    const kinds = node.type === undefined && node.properties ? ["object"] : textsIn(node.type);
    const options =
      kinds.length > 0
        ? kinds.filter((kind) => kind !== "null").map((kind) => this.ofKind(kind, node, depth))
        : objectsIn(node.oneOf ?? node.anyOf).map((option) => this.shape(option, depth));
    const [first = ANY, ...others] = options;
    if (others.length === 0) return first;
    // Trying several structures at each level of a recursive schema would take exponential time.
    const structures = options.filter(({ kind }) => !SCALARS.some((scalar) => scalar === kind));
    return structures.length > 1 || structures[0]?.kind === "union" ? ANY : { kind: "union", options };
  }

  private ofKind(kind: string, node: JsonObject, depth: number): Shape {
    const scalar = SCALARS.find((one) => one === kind);
    if (scalar) return { kind: scalar, allowed: Array.isArray(node.enum) ? textsIn(node.enum) : undefined };
    if (kind === "array")
      return { kind: "list", member: isJsonObject(node.items) ? this.shape(node.items, depth) : ANY };
    if (kind !== "object") throw new SchemaError(`${kind} is not a type of JSON Schema`);
    if (!node.properties || node.patternProperties) {
      const values = node.properties ? undefined : valuesOf(node);
      return { kind: "map", member: values ? this.shape(values, depth) : ANY };
    }
    const isOpen = node.additionalProperties !== false;
    const definition: Definition = { properties: {}, required: textsIn(node.required), isOpen };
    const shape: Shape = { kind: "object", definition: this.definitions.push(definition) - 1 };
    this.shapes.set(node, shape);
    definition.properties = mapValues(membersOf(node.properties), (member) => this.shape(member, depth));
    return shape;
  }
}

function checkPointers(document: ProviderDocument): void {
  const { primaryIdentifier, readOnlyProperties = [], createOnlyProperties = [], properties } = document;
  const { writeOnlyProperties = [] } = document;
  const stray = [...primaryIdentifier, ...readOnlyProperties, ...createOnlyProperties, ...writeOnlyProperties].find(
    (pointer) => !Object.hasOwn(properties, pathOf(pointer)[0] ?? ""),
  );
  if (stray) throw new SchemaError(`${stray} is not among its properties`);
}

/** Throws a `SchemaError`. */
export function compileProviderSchema(document: ProviderDocument): TypeSchema {
  checkPointers(document);
  const compiler = new Compiler(document as JsonObject);
  const paths = (list: string[] = []): string[][] => list.map(pathOf);
  const shapes = mapValues(document.properties, (node) => compiler.shape(node));
  const readOnly = paths(document.readOnlyProperties).map((path) => path.join("."));
  const properties = Object.fromEntries(Object.entries(shapes).filter(([name]) => !readOnly.includes(name)));
  const identifier = paths(document.primaryIdentifier).map((path) => path.join("/"));
  return {
    name: document.typeName,
    properties,
    required: (document.required ?? []).filter((name) => !readOnly.includes(name)),
    attributes: Object.fromEntries(readOnly.map((name) => [name, own(shapes, name) ?? ANY])),
    definitions: compiler.definitions,
    identifier,
    ref: identifier,
    arnService: "cloudformation",
    replacedBy: document.handlers.update
      ? paths(document.createOnlyProperties)
      : Object.keys(properties).map((name) => [name]),
    maybeReplacedBy: paths(document.conditionalCreateOnlyProperties),
    deletesBeforeReplacing: document.replacementStrategy === "delete_then_create",
    writeOnly: paths(document.writeOnlyProperties),
    constraints: {
      properties: mapValues(document.properties, (node) => compiler.constraint(node)),
      definitions: compiler.constraints,
    },
  };
}
