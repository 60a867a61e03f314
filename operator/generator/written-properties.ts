// Turns what was read of a resource into properties that a template can have.
import type { WarningDetail } from "@aws-sdk/client-cloudformation";
import type { Json, JsonObject } from "../../common/json.js";
import { mapValues, own, without } from "../../common/records.js";
import { isObject, MASK } from "../../engine/values.js";
import { isEmpty } from "../../provisioners/registry/differences.js";
import { resourceTypeOf } from "../../provisioners/registry/index.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { writeOnlyPaths } from "../../provisioners/registry/write-only.js";
import { withoutFilledIn } from "./filled-in.js";

export interface Written {
  properties: JsonObject;
  /** For the values that cannot be read back, by name. Whoever deploys the template gives them. */
  parameters: JsonObject;
  warnings: WarningDetail[];
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) => (member === null ? [] : [[key, withoutNulls(member)]])),
  );
}

function warning(
  Type: WarningDetail["Type"],
  paths: string[],
  required: string[],
  Description: string,
): WarningDetail[] {
  const Properties = paths.map((PropertyPath) => ({
    PropertyPath,
    Required: required.includes(PropertyPath),
    Description,
  }));
  return paths.length > 0 ? [{ Type, Properties }] : [];
}

/** `state` is as Cloud Control shows it. */
export function writtenProperties(model: TypeModel, logicalId: string, state: JsonObject): Written {
  const { properties: shapes, required } = model.schema;
  const given = Object.entries(state).filter(
    ([name, value]) => Object.hasOwn(shapes, name) && value !== null && (required.includes(name) || !isEmpty(value)),
  );
  const read = withoutFilledIn(model.schema.name, withoutNulls(Object.fromEntries(given)) as JsonObject);
  // A service fills in values that its own type's schema would refuse.
  const problems = resourceTypeOf(model).validate(read, (value) => value === MASK);
  const invalid = [...new Set(problems.map(({ path }) => String(path[0])))].filter(
    (name) => name in read && !required.includes(name),
  );

  const parameters: JsonObject = {};
  const parameterFor = (path: string): JsonObject => {
    const name = `${logicalId}${path.replace(/[^A-Za-z0-9]/g, "")}`;
    parameters[name] = { Type: "String", NoEcho: true, Description: `${path} of ${logicalId}, which cannot be read.` };
    return { Ref: name };
  };
  const unmasked = (value: Json, path: string): Json => {
    if (Array.isArray(value)) return value.map((item, index) => unmasked(item, `${path}/${index}`));
    if (isObject(value)) return mapValues(value, (member, key) => unmasked(member, `${path}/${key}`));
    return value === MASK ? parameterFor(path) : value;
  };
  const lacking = required.filter((name) => !Object.hasOwn(read, name));
  const standIn = (name: string): Json => {
    const kind = own(shapes, name)?.kind;
    return kind === "list" ? [] : kind === "object" || kind === "map" || kind === "json" ? {} : parameterFor(name);
  };
  const properties = {
    ...mapValues(without(read, invalid), unmasked),
    ...Object.fromEntries(lacking.map((name) => [name, standIn(name)])),
  };
  const unreadable = [...new Set([...lacking, ...writeOnlyPaths(model).map((path) => path.join("/"))])];
  const warnings = [
    ...warning("UNSUPPORTED_PROPERTIES", unreadable, required, "Its value cannot be read from the resource."),
    ...warning("EXCLUDED_PROPERTIES", invalid, required, "The resource's value is not one that a template can have."),
  ];
  return { properties, parameters, warnings };
}
