// The types that one account has in one region: AWS's own, and its private ones.
import { distance } from "fastest-levenshtein";
import { LRUCache } from "lru-cache";
import { isPrivateName } from "../../crds/registry.js";
import type { TypeCatalog } from "../../crds/resource-type.js";
import type { TypeVersion } from "../../crds/schemas/registry.js";
import { unpack } from "../../crds/stores/packing.js";
import { resourceTypeOf } from "./index.js";
import { nearestType } from "./nearest-type.js";
import type { Naming } from "./override.js";
import { compileProviderSchema, providerDocument } from "./private-schema.js";
import type { TypeSchema } from "./schema.js";
import { openModel, type TypeModel, typeModel } from "./type-model.js";

export interface Catalog {
  model: (typeName: string) => TypeModel;
  /** The same, as the engine needs it. */
  types: TypeCatalog;
}

/** A handler makes up its own names. One that the template gives is unique if it is all of the identifier. */
function namingOf({ identifier: [property = "", ...others], properties, replacedBy }: TypeSchema): Naming {
  const isGiven = others.length === 0 && Object.hasOwn(properties, property);
  return isGiven && replacedBy.some((path) => path.join() === property) ? { property, unique: true, scope: [] } : {};
}

function compile({ metadata, spec }: TypeVersion): TypeModel {
  const document = providerDocument.parse(JSON.parse(unpack(spec.schema ?? "")));
  const schema = compileProviderSchema(document);
  const version = { object: metadata.name, id: spec.versionId ?? "", document };
  return { known: true, takesAnyProperty: false, schema, override: {}, naming: namingOf(schema), version };
}

const compiled = new LRUCache<string, TypeModel>({ max: 500 });

/** Undefined for a version whose registration has not got as far, or whose object has been damaged. */
function privateModel(version: TypeVersion | undefined): TypeModel | undefined {
  if (version?.spec.kind !== "RESOURCE") return undefined;
  const key = `${version.metadata.uid} ${version.spec.versionId ?? ""}`;
  try {
    if (!compiled.has(key)) compiled.set(key, compile(version));
  } catch {
    return undefined;
  }
  return compiled.get(key);
}

function catalogOf(findModel: (typeName: string) => TypeModel | undefined): Catalog {
  const model = (typeName: string): TypeModel =>
    (isPrivateName(typeName) ? findModel(typeName) : undefined) ?? typeModel(typeName);
  return { model, types: (typeName) => resourceTypeOf(model(typeName)) };
}

/** `versionOf` is asked only for names that could be private. */
export function accountCatalog(versionOf: (typeName: string) => TypeVersion | undefined): Catalog {
  return catalogOf((typeName) => privateModel(versionOf(typeName)));
}

/** For where only AWS's own types can come up. */
export const PUBLIC_CATALOG = catalogOf(() => undefined);

const MAX_TYPO_EDITS = 2;

/** Whether the name may be of a private type, and is not just one of AWS's with a slip in its first part. */
function mayBePrivate(typeName: string): boolean {
  if (!isPrivateName(typeName)) return false;
  const nearest = nearestType(typeName);
  return nearest === undefined || distance(typeName, nearest) > MAX_TYPO_EDITS;
}

const assumed = new LRUCache<string, { model?: TypeModel }>({
  max: 500,
  memoMethod: (name) => (mayBePrivate(name) ? { model: openModel(name, { attributePattern: /^/ }) } : {}),
});

/** For a template whose account is not known, offline or in a stack set. Any private type passes unchecked. */
export const ANY_ACCOUNT_CATALOG = catalogOf((typeName) => assumed.memo(typeName).model);
