// Lists every resource that Cloud Control can list in one region, and works out which name each other.
import pLimit from "p-limit";
import { type JsonObject, textsWithin } from "../../common/json.js";
import { mapValues, own } from "../../common/records.js";
import { locate } from "../../common/regions.js";
import { asMap, asText } from "../../common/values.js";
import { matchesWildcard } from "../../common/wildcard.js";
import { isLive } from "../../crds/registry.js";
import type { ResourceScan, ScannedResource } from "../../crds/schemas/generator.js";
import { Refusal } from "../../engine/errors.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import { BUILT_IN_TYPES } from "../../provisioners/built-in/types.js";
import { isOutage } from "../../provisioners/live/errors.js";
import { identifierNames, isImportable, parseIdentifier } from "../../provisioners/registry/identifiers.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { accountIdOf } from "../accounts.js";
import { catalogAt, refreshRegistry } from "../catalogs.js";
import { listResources } from "../cloud-control/reads.js";
import type { KubeApi } from "../deps.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { identifierOf, type ResourceScope, storedIn } from "../resources/locating.js";

const CONCURRENCY = 3;
/** As many as fit into one object. */
const MAX_RESOURCES = 10_000;

interface Found extends Omit<ScannedResource, "refersTo"> {
  /** What others may call it by. */
  names: string[];
  /** The texts in its properties. */
  mentions: string[];
}

function typesToScan(
  deps: InspectionDeps,
  { metadata: { namespace }, spec: { region, types } }: ResourceScan,
): TypeModel[] {
  const stored = deps.resources.inNamespace(namespace).map(({ spec }) => spec.type);
  const registered = deps.registryTypes
    .inNamespace(namespace)
    .filter(isLive)
    .map(({ spec }) => spec.typeName);
  return [...new Set([...BACKEND_TYPES.keys(), ...BUILT_IN_TYPES.keys(), ...stored, ...registered])]
    .filter((name) => types?.some((pattern) => matchesWildcard(pattern, name)) ?? true)
    .sort()
    .map(catalogAt(deps, { namespace, region }).model)
    .filter((model) => model.known && isImportable(model));
}

function foundOf(model: TypeModel, text: string, state: JsonObject, isManaged: boolean): Found {
  const { name: type, tags } = model.schema;
  const identifier = parseIdentifier(model, text) ?? { [identifierNames(model)[0] ?? ""]: text };
  const written = Object.entries(state).filter(
    ([name]) =>
      Object.hasOwn(model.schema.properties, name) && name !== tags?.property && name !== model.naming.property,
  );
  return {
    ...{ type, identifier, isManaged },
    tags: mapValues(asMap(own(state, tags?.property ?? "Tags")), (value) => asText(value) ?? ""),
    names: [text, asText(state.Arn) ?? []].flat(),
    // A policy may be JSON text.
    mentions: textsWithin(Object.fromEntries(written)).flatMap((one) => one.split('"')),
  };
}

async function scanType(scope: ResourceScope<InspectionDeps>): Promise<Found[]> {
  const { model } = scope;
  const managed = new Set(storedIn(scope).flatMap((one) => (one.spec.retained ? [] : identifierOf(model, one))));
  const { descriptions } = await listResources(scope, { limit: MAX_RESOURCES + 1, matching: {} });
  return descriptions.map(({ Identifier, Properties }) =>
    foundOf(model, Identifier, JSON.parse(Properties) as JsonObject, managed.has(Identifier)),
  );
}

function related(found: Found[]): ScannedResource[] {
  const positions = new Map<string, number[]>();
  for (const [index, { names }] of found.entries())
    for (const name of new Set(names)) positions.set(name, [...(positions.get(name) ?? []), index]);
  return found.map(({ type, identifier, isManaged, tags, mentions }, index) => {
    const refersTo = [...new Set(mentions.flatMap((text) => positions.get(text) ?? []))].filter(
      (other) => other !== index,
    );
    return { type, identifier, isManaged, tags, refersTo };
  });
}

/** `skipped` says, for each type that could not be listed, why. Throws a Refusal if there are too many resources. */
export async function scan(
  deps: InspectionDeps & KubeApi,
  request: ResourceScan,
): Promise<{ resources: ScannedResource[]; skipped: string[] }> {
  const { namespace } = request.metadata;
  await refreshRegistry(deps, namespace);
  const location = locate(await accountIdOf(deps, namespace), request.spec.region);
  const skipped: string[] = [];
  const lists = await pLimit(CONCURRENCY).map(typesToScan(deps, request), (model) =>
    scanType({ deps, namespace, location, model }).catch((error: unknown) => {
      if (isOutage(error)) throw error;
      skipped.push(`${model.schema.name}: ${(error as Error).message}`);
      return [];
    }),
  );
  const found = lists.flat();
  if (found.length > MAX_RESOURCES)
    throw new Refusal(`Stackyard scans at most ${MAX_RESOURCES} resources. Scan fewer types.`);
  return { resources: related(found), skipped };
}
