// The properties that a service takes and never gives back, such as a password or a function's code.
import { isJsonObject, type Json } from "../../common/json.js";
import { EVERY_MEMBER } from "./schema.js";
import type { TypeModel } from "./type-model.js";

/** Top-level properties with these names are write-only even where a schema does not say so. */
const ALWAYS_SECRET = /(Password|AuthToken|PrivateKey|SecretString)$/;
const SECRET = /(Password|Passphrase|AuthToken|Secret|SecretString|(Private|PreShared|Api|Access)Key|ApiKeyValue)s?$/;

export function writeOnlyPaths({ schema, override }: TypeModel): string[][] {
  const secrets = Object.entries(schema.properties).filter(
    ([name, { kind }]) => kind === "string" && ALWAYS_SECRET.test(name),
  );
  const listed = new Set(schema.writeOnly?.map((path) => path.join(".")));
  const unlisted = [...secrets.map(([name]) => name), ...(override.writeOnly ?? [])].filter(
    (name) => !listed.has(name),
  );
  return [...(schema.writeOnly ?? []), ...unlisted.map((name) => [name])];
}

/** The top-level properties that are write-only as a whole. */
export function writeOnlyProperties(model: TypeModel): string[] {
  return writeOnlyPaths(model).flatMap((path) => (path.length === 1 ? path : []));
}

/** Replaces each value at `path`, or removes it if `edit` gives undefined. */
export function editAt(value: unknown, path: string[], edit: (found: unknown) => unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return edit(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => editAt(item, step === EVERY_MEMBER ? rest : path, edit));
    return items.filter((item) => item !== undefined);
  }
  const object = value as Json;
  if (!isJsonObject(object) || !Object.hasOwn(object, step)) return value;
  const members = Object.entries({ ...object, [step]: editAt(object[step], rest, edit) });
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}

export function withoutWriteOnly<Properties extends object>(model: TypeModel, properties: Properties): Properties {
  return writeOnlyPaths(model).reduce((rest, path) => editAt(rest, path, () => undefined) as Properties, properties);
}

/** Applies `hide` to each write-only value that is a secret, to judge by its name. */
export function mapSecrets<Value, Properties extends Record<string, Value>>(
  model: TypeModel,
  properties: Properties,
  hide: (secret: Value) => Value,
): Properties {
  return writeOnlyPaths(model)
    .filter((path) => SECRET.test(path.at(-1) ?? ""))
    .reduce((rest, path) => editAt(rest, path, (found) => hide(found as Value)) as Properties, properties);
}
