import pLimit from "p-limit";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { ResourceDescription } from "../../crds/schemas/resource-request.js";
import { Refusal, resourceNotFound } from "../../engine/errors.js";
import { same, type ValueObject } from "../../engine/values.js";
import { provisionerFor } from "../../provisioners/index.js";
import { identifierNames, parseIdentifier } from "../../provisioners/registry/identifiers.js";
import { prepareProperties } from "../../provisioners/registry/index.js";
import { withoutWriteOnly } from "../../provisioners/registry/write-only.js";
import { inspect, type Inspection, type InspectionDeps } from "../resources/inspection.js";
import { identifierOf, type Located, locateResource, type ResourceScope, storedIn } from "../resources/locating.js";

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
    ([key]) => schema.identifier.includes(key) && !key.includes("/"),
  );
  return {
    ...(isProperty(naming.property) && name && { [naming.property]: name }),
    ...Object.fromEntries([...identifier, ...readOnly]),
    ...actual,
  };
}

async function read(
  { deps }: ResourceScope<InspectionDeps>,
  located: Located | undefined,
): Promise<ReadResult | undefined> {
  const inspection = located && (await inspect(deps, located.resource));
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

/**
 * Lists the resources that have a CloudResource, and those that only the service knows, if its provisioner can list.
 */
export async function listResources(
  scope: ResourceScope<InspectionDeps>,
  { after = "", limit = 100, matching }: { after?: string; limit?: number; matching: JsonObject },
): Promise<{ descriptions: ResourceDescription[]; next?: string }> {
  const provisioner = provisionerFor(scope.model.schema.name, scope.deps.connection);
  const stored = new Map(storedIn(scope).map((resource) => [identifierOf(scope.model, resource), resource]));
  const listed = (await (provisioner.inner ?? provisioner).list?.(scope.location)) ?? [];
  // A queue's identifier is a URL, which its stack keeps when the public URL changes.
  const withoutOrigin = (identifier = ""): string => identifier.replace(/^https?:\/\/[^/]+/, "");
  const known = new Set([...stored.keys()].map(withoutOrigin));
  const rest = [...new Set([...stored.keys(), ...listed.filter((one) => !known.has(withoutOrigin(one)))])]
    .flatMap((one) => (one !== undefined && one > after ? one : []))
    .sort();
  const page = rest.slice(0, limit);
  const reads = await pLimit(CONCURRENCY).map(page, (identifier) => {
    const resource = stored.get(identifier);
    return resource ? read(scope, { resource, isStored: true }) : readResource(scope, identifier);
  });
  const matches = ({ state }: ReadResult): boolean =>
    Object.entries(matching).every(([name, value]) => same(own(state, name), value));
  return {
    descriptions: reads.flatMap((one) => (one && matches(one) ? describe(one) : [])),
    next: rest.length > limit ? page.at(-1) : undefined,
  };
}
