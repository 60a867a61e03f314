import { isJsonObject, type Json, type JsonObject } from "../../crds/json.js";

/** Keys come from templates, where `constructor` is as good a name as any. */
export function own<Value>(record: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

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

/** CloudFormation holds every scalar as text, so 5 is the same as "5". */
export function sameValue(left: Json | undefined, right: Json | undefined): boolean {
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((member, index) => sameValue(member, right[index]));
  }
  if (isJsonObject(left) && isJsonObject(right)) {
    return Object.keys({ ...left, ...right }).every((key) => sameValue(own(left, key), own(right, key)));
  }
  const text = asText(left);
  return text === undefined ? (left ?? null) === (right ?? null) : text === asText(right);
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
