// Reads plain values out of JSON whose shape a user chose, such as a resource's properties.
import { isJsonObject, type Json, type JsonObject } from "./json.js";
import { own } from "./records.js";

export function valueAt(properties: JsonObject, dottedPath: string): Json | undefined {
  return dottedPath
    .split(".")
    .reduce<Json | undefined>(
      (value, key) => (Array.isArray(value) ? value[Number(key)] : isJsonObject(value) ? own(value, key) : undefined),
      properties,
    );
}

export function asText(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

/** An empty string counts as absent: it is how templates say "no name" through a parameter. */
export function textAt(properties: JsonObject, dottedPath: string): string | undefined {
  const text = asText(valueAt(properties, dottedPath));
  return text === "" ? undefined : text;
}

export function isTrue(value: Json | undefined): boolean {
  return asText(value)?.toLowerCase() === "true";
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** A list of `{Key, Value}` or `{Name, Value}` pairs as a map. */
export function asMap(value: Json | undefined): JsonObject {
  if (isJsonObject(value)) return value;
  const pairs = objectsIn(value).map((pair) => [
    asText(pair.Key ?? pair.Name ?? pair.key),
    pair.Value ?? pair.value ?? "",
  ]);
  return Object.fromEntries(pairs) as JsonObject;
}

export function textsIn(list: Json | undefined): string[] {
  return [list ?? []].flat().flatMap((item) => asText(item) ?? []);
}

/** With every number and boolean as text, which is how CloudFormation passes properties on. */
export function withTextScalars(object: JsonObject): JsonObject {
  const isScalar = (value: unknown): value is number | boolean =>
    typeof value === "number" || typeof value === "boolean";
  return JSON.parse(
    JSON.stringify(object, (_, value: unknown) => (isScalar(value) ? String(value) : value)),
  ) as JsonObject;
}
