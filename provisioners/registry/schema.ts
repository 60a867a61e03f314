// The compiled form of a type's schema, as hack/compile-registry.ts writes it.

export interface ScalarShape {
  kind: "string" | "integer" | "number" | "boolean";
  allowed?: string[];
}

export type Shape =
  | ScalarShape
  | { kind: "json" }
  | { kind: "tag" }
  | { kind: "list"; member: Shape }
  | { kind: "map"; member: Shape }
  | { kind: "union"; options: Shape[] }
  | { kind: "object"; definition: number };

export interface Definition {
  properties: Record<string, Shape>;
  required: string[];
  /** It takes other properties too. Only a private type has such a definition. */
  isOpen?: boolean;
}

export interface Limits {
  /** A Java regular expression, which may match anywhere in the value. */
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
}

/** The limits on a value and on its parts. Parts that have none are left out. */
export interface Constraint {
  /** Those of the provider's schema, which CloudFormation checks itself. */
  schema?: Limits;
  /** Those of the service's API, which fail the resource. */
  service?: Limits;
  /** The name of a further constraint in `Constraints.definitions`. */
  definition?: string;
  properties?: Record<string, Constraint>;
  items?: Constraint;
  /** For each value of a map. */
  values?: Constraint;
}

export interface Constraints {
  properties: Record<string, Constraint>;
  definitions?: Record<string, Constraint>;
}

/** In a property path, stands for each member of a list or map. */
export const EVERY_MEMBER = "*";

export interface TypeSchema extends Definition {
  name: string;
  attributes: Record<string, Shape>;
  /** Shapes refer to these by position, because they can be recursive. */
  definitions: Definition[];
  /** The properties and attributes that together tell one resource from another. */
  identifier: string[];
  /** The properties and attributes whose values `Ref` returns, joined by "|". */
  ref: string[];
  arnTemplate?: string;
  arnService: string;
  replacedBy: string[][];
  /** A path that is in `replacedBy` too is conditional to AWS, but is taken to replace the resource every time. */
  maybeReplacedBy: string[][];
  deletesBeforeReplacing?: boolean;
  writeOnly?: string[][];
  constraints?: Constraints;
  tags?: { property: string; form: "standard" | "asg" | "map" };
  /** The transform that turns this type into others. */
  transform?: string;
}

const TAG: Definition = { properties: { Key: { kind: "string" }, Value: { kind: "string" } }, required: ["Key"] };

export function definitionOf(schema: TypeSchema, shape: Extract<Shape, { kind: "object" | "tag" }>): Definition {
  if (shape.kind === "tag") return TAG;
  const definition = schema.definitions[shape.definition];
  if (!definition) throw new Error(`${schema.name} has no definition ${shape.definition}: compile the registry again`);
  return definition;
}

/** "Queue" for AWS::SQS::Queue. */
export function shortName(typeName: string): string {
  return typeName.split("::").at(-1) ?? typeName;
}

/** Whether `field` is the type's own name, id or ARN. For a MetricFilter, `FilterName` is and `LogGroupName` is not. */
export function isOwnField(typeName: string, field: string, suffix: RegExp): boolean {
  if (!suffix.test(field) || field.includes(".")) return false;
  const subject = field.replace(suffix, "").toLowerCase();
  const type = shortName(typeName).toLowerCase();
  return type === field.toLowerCase() || type.endsWith(subject) || subject.endsWith(type);
}
