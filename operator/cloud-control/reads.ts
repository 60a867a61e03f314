import pLimit from "p-limit";
import type { JsonObject } from "../../common/json.js";
import { own, without } from "../../common/records.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { ResourceDescription } from "../../crds/schemas/resource-request.js";
import { Refusal, resourceNotFound } from "../../engine/errors.js";
import { same, type ValueObject } from "../../engine/values.js";
import { provisionerFor } from "../../provisioners/index.js";
import { acceptableProperties } from "../../provisioners/live/acceptable.js";
import { type Discovered, type Lister, twinOf, withoutOrigin } from "../../provisioners/live/discovery.js";
import { identifierNames, parseIdentifier } from "../../provisioners/registry/identifiers.js";
import { prepareProperties } from "../../provisioners/registry/index.js";
import { withoutWriteOnly } from "../../provisioners/registry/write-only.js";
import { Handlers } from "../private-types/handlers.js";
import { inspect, type Inspection, type InspectionDeps } from "../resources/inspection.js";
import {
  asStored,
  identifierOf,
  type Located,
  locateResource,
  type ResourceScope,
  storedIn,
  storedInRegion,
} from "../resources/locating.js";

const CONCURRENCY = 8;

export interface ReadResult extends Located {
  inspection: Inspection;
  /** Its properties and its attributes, the write-only ones too. */
  state: ValueObject;
}

function stateOf(resource: CloudResource, { model, actual, attributes }: Inspection): ValueObject {
  const { name } = resource.spec;
  const { schema, naming } = model;
  const isProperty = (key: string | undefined): key is string =>
    key !== undefined && Object.hasOwn(schema.properties, key);
  const readOnly = Object.entries(attributes).filter(
    ([key]) => !key.includes(".") && !isProperty(key) && Object.hasOwn(schema.attributes, key),
  );
  const identifier = Object.entries(parseIdentifier(model, identifierOf(model, resource)) ?? {}).filter(
    ([key, value]) => schema.identifier.includes(key) && !key.includes("/") && value !== "",
  );
  return {
    ...(isProperty(naming.property) && name && { [naming.property]: name }),
    ...Object.fromEntries([...identifier, ...readOnly]),
    ...actual,
  };
}

/** What the service adds to the definition must be fit for a template. It has no hidden values. */
function withoutUnacceptable(inspection: Inspection): Inspection {
  const { model, known, actual } = inspection;
  const added = without(actual, Object.keys(known));
  const defined = without(actual, Object.keys(added));
  return { ...inspection, actual: { ...defined, ...acceptableProperties(model, added as JsonObject) } };
}

async function read(
  { deps }: ResourceScope<InspectionDeps>,
  located: Located | undefined,
): Promise<ReadResult | undefined> {
  const inspected = located && (await inspect(deps, located.resource));
  const inspection = inspected && withoutUnacceptable(inspected);
  return inspection && { ...located, inspection, state: stateOf(located.resource, inspection) };
}

export async function readResource(
  scope: ResourceScope<InspectionDeps>,
  text: string,
): Promise<ReadResult | undefined> {
  const identifier = parseIdentifier(scope.model, text);
  if (identifier) return read(scope, await locateResource(scope, identifier));
  const keys = identifierNames(scope.model).map((name) => `/properties/${name}`);
  throw new Refusal(`Identifier ${text} is not valid for identifier [${keys.join(", ")}]`, "ValidationException");
}

export async function requireResource(scope: ResourceScope<InspectionDeps>, identifier: string): Promise<ReadResult> {
  const found = await readResource(scope, identifier);
  if (found) return found;
  throw new Refusal(
    `${scope.model.schema.name} Handler returned status FAILED: ${resourceNotFound(scope.model.schema.name, identifier)} (HandlerErrorCode: NotFound)`,
    "ResourceNotFoundException",
  );
}

export function describe({ resource, state, inspection: { model } }: ReadResult): ResourceDescription {
  const masked = JSON.parse(JSON.stringify(withoutWriteOnly(model, state))) as JsonObject;
  return {
    Identifier: identifierOf(model, resource),
    Properties: JSON.stringify(prepareProperties(model, masked, {})),
  };
}

function listerOf({ deps, namespace, model }: ResourceScope<InspectionDeps>): Lister {
  if (model.version) {
    const handlers = new Handlers(deps, namespace, model);
    return handlers.has("LIST") ? { list: (location) => handlers.list(location) } : {};
  }
  const provisioner = provisionerFor(model.schema.name, deps.connection);
  return provisioner.inner ?? provisioner;
}

/** What the service lists, less what a CloudResource already stands for, under whatever identifier or type. */
async function listUnstored(
  scope: ResourceScope<InspectionDeps>,
  { discover, list }: Lister,
  identifiers: string[],
): Promise<Discovered[]> {
  const { model, location } = scope;
  const entries: Discovered[] = discover
    ? await discover(location)
    : ((await list?.(location)) ?? []).flatMap((identifier) => (identifier === undefined ? [] : { identifier }));
  const [type, twin] = [model.schema.name, twinOf(model.schema.name)];
  const hasParts = entries.some(({ isPartOf }) => isPartOf);
  const stored = storedInRegion(scope, (other) => hasParts || other === type || other === twin).map(asStored);
  const twins = new Set(stored.filter((other) => other.type === twin).map(({ physicalId }) => physicalId));
  const known = new Set(identifiers.map(withoutOrigin));
  const isStored = ({ identifier, physicalId = identifier, isSameAs, isPartOf }: Discovered): boolean =>
    known.has(withoutOrigin(identifier)) ||
    twins.has(physicalId) ||
    (discover !== undefined && stored.some((other) => (other.type === type ? isSameAs : isPartOf)?.(other)));
  return entries.filter((entry) => !isStored(entry));
}

/**
 * Lists the resources that have a CloudResource, and those that only the service knows, if its provisioner can list.
 */
export async function listResources(
  scope: ResourceScope<InspectionDeps>,
  { after = "", limit = 100, matching }: { after?: string; limit?: number; matching: JsonObject },
): Promise<{ descriptions: ResourceDescription[]; next?: string }> {
  const stored = new Map(storedIn(scope).map((resource) => [identifierOf(scope.model, resource), resource]));
  const lister = listerOf(scope);
  const unstored = await listUnstored(scope, lister, [...stored.keys()]);
  const listed = new Map(unstored.map((entry) => [entry.identifier, entry]));
  const rest = [...stored.keys(), ...listed.keys()].filter((one) => one > after).sort();
  const page = rest.slice(0, limit);
  const reads = await pLimit(CONCURRENCY).map(page, async (text) => {
    const resource = stored.get(text);
    if (resource) return read(scope, { resource, isStored: true });
    // A name that has a "|" in it makes an identifier that cannot be asked for.
    const identifier = parseIdentifier(scope.model, text);
    const entry = lister.discover && listed.get(text);
    return identifier && read(scope, await locateResource(scope, identifier, {}, entry));
  });
  const matches = ({ state }: ReadResult): boolean =>
    Object.entries(matching).every(([name, value]) => same(own(state, name), value));
  return {
    descriptions: reads.flatMap((one) => (one && matches(one) ? describe(one) : [])),
    next: rest.length > limit ? page.at(-1) : undefined,
  };
}
