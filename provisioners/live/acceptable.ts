// A service describes what is unset with values that no template may have, such as "" for an ARN or 0 for a capacity.
import { isJsonObject, type Json, type JsonObject } from "../../common/json.js";
import { resourceTypeOf, serviceProblems } from "../registry/index.js";
import type { Path } from "../registry/problems.js";
import type { TypeModel } from "../registry/type-model.js";

function withoutValueAt(value: Json, [step, ...rest]: Path): Json {
  const kept = (key: string | number, member: Json): Json[] => {
    if (String(key) !== String(step)) return [member];
    return rest.length > 0 ? [withoutValueAt(member, rest)] : [];
  };
  if (Array.isArray(value)) return value.flatMap((item, index) => kept(index, item));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).flatMap(([key, one]) => kept(key, one).map((left) => [key, left])));
}

/** Removes each value that the type's schema refuses, and then each structure that lacks a required member. */
export function acceptableProperties(model: TypeModel, described: JsonObject): JsonObject {
  const { required } = model.schema;
  let properties = Object.fromEntries(
    Object.entries(described).filter(([name, value]) => value !== "" || required.includes(name)),
  );
  for (;;) {
    const problems = [
      ...resourceTypeOf(model).validate(properties, () => false),
      ...serviceProblems(model, properties),
    ];
    const paths = problems.map(({ kind, path }) => (kind === "required" ? path.slice(0, -1) : path));
    const refused = paths.find((path) => path.length > 0);
    const rest = refused && (withoutValueAt(properties, refused) as JsonObject);
    if (!rest || JSON.stringify(rest) === JSON.stringify(properties)) return properties;
    properties = rest;
  }
}
