// Rewrites every name by which one part of a template refers to another.
import type { Json, JsonObject } from "../../common/json.js";
import { mapValues } from "../../common/records.js";
import { asMap, textsIn } from "../../common/values.js";
import { isObject } from "../values.js";

export interface Renaming {
  /** The expression that takes the place of a parameter. */
  parameter?(name: string): Json | undefined;
  /** For `Resource` or `Resource.Attribute`, the same under the resource's new name. */
  resource(dotted: string): string;
  /** The new names of what a DependsOn names. */
  dependency(name: string): string[];
  condition?(name: string): string;
  mapping?(name: string): string;
}

function renamedSub(argument: Json, renaming: Renaming): Json {
  const [format, variables] = Array.isArray(argument) ? argument : [argument];
  if (typeof format !== "string") return renamed(argument, renaming);
  const given = mapValues(asMap(variables), (value) => renamed(value, renaming));
  const added: JsonObject = {};
  const text = format.replace(/\$\{\s*([\w.:]+)\s*\}/g, (whole, variable: string) => {
    if (Object.hasOwn(given, variable)) return whole;
    const value = renaming.parameter?.(variable);
    if (value === undefined) return `\${${renaming.resource(variable)}}`;
    added[variable] = value;
    return whole;
  });
  return variables === undefined && Object.keys(added).length === 0 ? text : [text, { ...given, ...added }];
}

function renamedAttribute(argument: Json, renaming: Renaming): Json {
  const parts = [argument].flat();
  const [first, ...rest] = parts;
  if (typeof first !== "string") return renamed(argument, renaming);
  if (!parts.every((part) => typeof part === "string"))
    return [renaming.resource(first), ...rest.map((one) => renamed(one, renaming))];
  const [logicalId = "", ...attribute] = renaming.resource(parts.join(".")).split(".");
  return attribute.length > 0 ? [logicalId, attribute.join(".")] : argument;
}

function withFirstRenamed(argument: Json, renaming: Renaming, rename: (name: string) => string): Json {
  if (!Array.isArray(argument)) return renamed(argument, renaming);
  return argument.map((item, index) =>
    index === 0 && typeof item === "string" ? rename(item) : renamed(item, renaming),
  );
}

function renamedFunction(name: string, argument: Json, renaming: Renaming): Json {
  const condition = (one: string): string => renaming.condition?.(one) ?? one;
  switch (name) {
    case "Ref":
      if (typeof argument !== "string") break;
      return renaming.parameter?.(argument) ?? { Ref: renaming.resource(argument) };
    case "Condition":
      if (typeof argument !== "string") break;
      return { Condition: condition(argument) };
    case "Fn::GetAtt":
      return { [name]: renamedAttribute(argument, renaming) };
    case "Fn::Sub":
      return { [name]: renamedSub(argument, renaming) };
    case "Fn::If":
      return { [name]: withFirstRenamed(argument, renaming, condition) };
    case "Fn::FindInMap":
      return { [name]: withFirstRenamed(argument, renaming, (one) => renaming.mapping?.(one) ?? one) };
  }
  return { [name]: renamed(argument, renaming) };
}

export function renamed(node: Json, renaming: Renaming): Json {
  if (Array.isArray(node)) return node.map((item) => renamed(item, renaming));
  if (!isObject(node)) return node;
  const [only, ...others] = Object.entries(node);
  if (only && others.length === 0) return renamedFunction(...only, renaming);
  return mapValues(node, (member) => renamed(member, renaming));
}

/** For a resource or an output, whose Condition and DependsOn are bare names. */
export function renamedMember(member: Json, renaming: Renaming): Json {
  if (!isObject(member)) return member;
  return mapValues(member, (value, key) => {
    if (key === "DependsOn" && !isObject(value)) return textsIn(value).flatMap((name) => renaming.dependency(name));
    if (key === "Condition" && typeof value === "string") return renaming.condition?.(value) ?? value;
    return renamed(value, renaming);
  });
}
