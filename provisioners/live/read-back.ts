// Converts a service's description of a resource back into its type's properties, for drift detection and import.
// Members are matched to the type's schema by name.
import { isJsonObject, type Json, type JsonObject } from "../../common/json.js";
import { own, without } from "../../common/records.js";
import { asMap, objectsIn, valueAt } from "../../common/values.js";
import { keyFor } from "../backend/input.js";
import type { Target } from "../provisioner.js";
import { differences, isEmpty, parsedDocument } from "../registry/differences.js";
import { toScalar } from "../registry/scalars.js";
import { definitionOf, type Shape, type TypeSchema } from "../registry/schema.js";
import { typeModel } from "../registry/type-model.js";
import { withoutWriteOnly } from "../registry/write-only.js";

/** For a property name at any depth, other dotted paths to look at, as in `{ ShardCount: ["OpenShardCount"] }`. */
export type Aliases = Record<string, string[]>;

function sourceOf(name: string, description: JsonObject, aliases: Aliases): Json | undefined {
  const key = keyFor(name, description);
  const aliased = own(aliases, name)?.map((path) => valueAt(description, path));
  return aliased?.find((value) => value !== undefined) ?? (key === undefined ? undefined : description[key]);
}

class Reader {
  constructor(
    private readonly schema: TypeSchema,
    private readonly aliases: Aliases,
  ) {}

  members(shapes: Record<string, Shape>, description: JsonObject): JsonObject {
    const members = Object.entries(shapes).map(([name, shape]) => [
      name,
      this.read(shape, sourceOf(name, description, this.aliases)),
    ]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined)) as JsonObject;
  }

  /** The items of a list. A service may return a map where the template has a list of `{ Key, Value }`. */
  private itemsOf(member: Shape, value: Json | undefined): (Json | undefined)[] {
    const names = member.kind === "object" ? Object.keys(definitionOf(this.schema, member).properties) : [];
    if (!isJsonObject(value) || names.sort().join() !== "Key,Value") return [value].flat();
    return Object.entries(value).map(([Key, Value]) => ({ Key, Value }));
  }

  private read(shape: Shape, given: Json | undefined): Json | undefined {
    if (given === undefined || given === null) return undefined;
    const value = parsedDocument(given);
    switch (shape.kind) {
      case "json":
        return value;
      case "union":
        return shape.options.map((option) => this.read(option, given)).find((one) => one !== undefined);
      case "list":
        return this.itemsOf(shape.member, value).flatMap((item) =>
          [this.read(shape.member, item)].filter((one) => one !== undefined),
        );
      case "map":
        return this.members(
          Object.fromEntries(Object.keys(asMap(value)).map((key) => [key, shape.member])),
          asMap(value),
        );
      case "object":
      case "tag":
        return isJsonObject(value) ? this.members(definitionOf(this.schema, shape).properties, value) : undefined;
      default:
        return toScalar(shape.kind, given);
    }
  }
}

/** Converts a service's tags to the type's tag property, as a list or a map like the template's. Drops `aws:` tags. */
export function tagsAsWritten({ type, properties }: Pick<Target, "type" | "properties">, tags: unknown): JsonObject {
  const { property, form } = typeModel(type).schema.tags ?? {};
  if (property === undefined) return {};
  const member = (tag: JsonObject, name: string): Json => tag[keyFor(name, tag) ?? ""] ?? "";
  const given = (tags ?? {}) as Json;
  const list = isJsonObject(given)
    ? Object.entries(given).map(([Key, Value]) => ({ Key, Value }))
    : objectsIn(given).map((tag) => ({
        ...(form === "asg" && { PropagateAtLaunch: member(tag, "PropagateAtLaunch") }),
        Key: member(tag, "Key") as string,
        Value: member(tag, "Value"),
      }));
  const shown = list.filter(({ Key }) => !Key.startsWith("aws:"));
  const written = own(properties, property);
  return { [property]: (written === undefined ? form === "map" : isJsonObject(written)) ? asMap(shown) : shown };
}

/** The properties that the description has under the same names, or under `aliases`. */
export function readBack(
  target: Pick<Target, "type" | "properties">,
  given: unknown,
  aliases: Aliases = {},
): JsonObject {
  const { schema } = typeModel(target.type);
  // The round trip through JSON turns dates into text.
  const description = JSON.parse(JSON.stringify(given)) as Json;
  if (!isJsonObject(description)) return {};
  const tags = description.Tags ?? description.tags ?? description.TagList ?? description.TagSet;
  return {
    ...new Reader(schema, aliases).members(schema.properties, description),
    ...(tags !== undefined && tagsAsWritten(target, tags)),
  };
}

/**
 * The properties that the service returned unchanged right after a create or an update. Only these can be checked for
 * drift: the service drops or rewrites the others, so they would always seem to differ.
 */
export function verifiedProperties({ type, properties, verified = [] }: Target, actual: JsonObject): string[] {
  const differing = differences(
    typeModel(type).schema,
    withoutWriteOnly(typeModel(type), without(properties, verified)),
    withoutWriteOnly(typeModel(type), actual),
  ).map(({ path }) => path[0]);
  // Services leave out what is empty.
  const isReturned = (name: string): boolean => Object.hasOwn(actual, name) || isEmpty(properties[name]);
  return Object.keys(properties).filter(
    (name) => verified.includes(name) || (isReturned(name) && !differing.includes(name)),
  );
}

/**
 * Drops from `actual` the template's properties that differ and were never `verified`. A verified one that is missing
 * becomes null.
 */
export function comparableProperties(target: Target, actual: JsonObject): JsonObject {
  if (!target.verified) return actual;
  const [{ properties }, verified] = [target, verifiedProperties(target, actual)];
  const unwritten = Object.entries(actual).filter(([name]) => !Object.hasOwn(properties, name));
  return Object.fromEntries([...unwritten, ...verified.map((name) => [name, own(actual, name) ?? null] as const)]);
}

/** The named properties, of a service that leaves out only those that are unset. They become null. */
export function readEach(target: Pick<Target, "type" | "properties">, given: unknown, names: string[]): JsonObject {
  const actual = readBack(target, given);
  return Object.fromEntries(names.map((name) => [name, own(actual, name) ?? null]));
}
