// Finds a resource by its primary identifier: among the CloudResources, and then in its service.
import { derivedUuid } from "../../common/derived-uuid.js";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import type { Location } from "../../common/regions.js";
import { asText, textAt } from "../../common/values.js";
import { resourceObjectName } from "../../crds/names.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { isReadable } from "../../crds/stores/readable.js";
import { separate } from "../../engine/secrets.js";
import { provisionerFor } from "../../provisioners/index.js";
import type { Discovered, Stored } from "../../provisioners/live/discovery.js";
import { isRefusal } from "../../provisioners/live/errors.js";
import { NO_STACK } from "../../provisioners/live/ownership.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { describeResource } from "../../provisioners/recorded/resource.js";
import { identifierValues, joinIdentifier } from "../../provisioners/registry/identifiers.js";
import { resourceTypeOf } from "../../provisioners/registry/index.js";
import { shortName } from "../../provisioners/registry/schema.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import type { Cached } from "../deps.js";
import { callProvisioner, type ProvisionerDeps } from "./call-provisioner.js";

/** The resources of one type in one account and region. */
export interface ResourceScope<Deps = unknown> {
  deps: Deps;
  namespace: string;
  location: Location;
  model: TypeModel;
}

export interface Located {
  resource: CloudResource;
  /** False if only its service knows it. `resource` is then what its CloudResource would be. */
  isStored: boolean;
}

export function physicalIdOf({ spec, status }: CloudResource): string | undefined {
  return status?.physicalId ?? spec.task?.find;
}

/** Hidden values stay masked, so the identifier can be stored. */
export function identifierOf(model: TypeModel, resource: CloudResource): string {
  const { spec, status } = resource;
  const { properties } = JSON.parse(spec.definition.json) as { properties: JsonObject };
  const attributes = JSON.parse(status?.attributes?.json ?? "{}") as JsonObject;
  return identifierValues(model, {
    physicalId: physicalIdOf(resource) ?? "",
    name: spec.name,
    properties,
    attributes,
  }).join("|");
}

export function asStored(resource: CloudResource): Stored {
  const { properties } = JSON.parse(resource.spec.definition.json) as { properties: JsonObject };
  return { type: resource.spec.type, physicalId: physicalIdOf(resource) ?? "", properties };
}

export function storedIn(scope: ResourceScope<Cached<"resources">>): CloudResource[] {
  return storedInRegion(scope, (type) => type === scope.model.schema.name);
}

export function storedInRegion(
  { deps, namespace, location }: ResourceScope<Cached<"resources">>,
  isWanted: (type: string) => boolean,
): CloudResource[] {
  return deps.resources.inNamespace(namespace).filter((resource) => {
    const { metadata, spec } = resource;
    const matches = isWanted(spec.type) && spec.region === location.region;
    return (
      matches &&
      spec.accountId === location.accountId &&
      !metadata.deletionTimestamp &&
      physicalIdOf(resource) !== undefined &&
      isReadable(resource)
    );
  });
}

/** An unsaved CloudResource that belongs to no stack. */
export function draftWithoutStack(
  { namespace, location, model }: ResourceScope,
  seed: string,
  properties: JsonObject,
): CloudResource {
  const type = model.schema.name;
  const origin = { stackName: NO_STACK, logicalId: shortName(type) };
  const { name, key } = resourceTypeOf(model).identify(properties, { ...location, ...origin, seed });
  const { accountId, region } = location;
  const metadata = {
    namespace,
    name: resourceObjectName({ type, key, ...origin, seed }),
    uid: "",
    resourceVersion: "",
    creationTimestamp: "",
  };
  const place = { stackId: "", stackName: "", logicalId: "", retained: true, origin };
  const definition = { json: separate({ properties }).json };
  return {
    metadata,
    spec: {
      type,
      typeVersion: model.version?.object,
      accountId,
      region,
      ...place,
      seed,
      name,
      deletionPolicy: "Retain",
      definition,
    },
  };
}

/** An unsaved CloudResource through which a provisioner can be asked about the physical id `find`. */
function candidate(
  scope: ResourceScope,
  identifier: Record<string, string>,
  properties: JsonObject,
  find: string,
): CloudResource {
  // The children of two parents may have the same physical id.
  const key = Object.keys(identifier).length > 1 ? joinIdentifier(scope.model, identifier) : find;
  const resource = draftWithoutStack(scope, derivedUuid(scope.model.schema.name, scope.location, key), properties);
  return { ...resource, spec: { ...resource.spec, task: { id: "", action: "Create", find } } };
}

/**
 * The physical ids to try. A primary identifier may be the physical id itself, contain its parts, or end in the name
 * that the id derives from.
 */
function possibleIds(
  { location, model }: ResourceScope,
  identifier: Record<string, string>,
  properties: JsonObject,
): string[] {
  const type = model.schema.name;
  const parts = model.schema.ref.map((part) => own(identifier, part));
  const target = { ...location, type, stackId: "", stackName: "", logicalId: "", seed: "", properties };
  const ids = [
    parts.includes(undefined) ? "" : parts.join("|"),
    describeResource(target, model).ref,
    ...Object.values(identifier).reverse(),
  ];
  return [...new Set([...ids, joinIdentifier(model, identifier)])].filter(Boolean);
}

/** What to ask a service: the physical ids to try, and the properties to ask with. */
interface Question {
  ids: string[];
  properties: JsonObject;
  /** The name, if the service does not tell it. */
  guessedName?: string;
}

function withName({ schema, naming }: TypeModel, name: string | undefined, properties: JsonObject): JsonObject {
  const isTopLevel = naming.property !== undefined && Object.hasOwn(schema.properties, naming.property);
  return { ...(isTopLevel && name && { [naming.property ?? ""]: name }), ...properties };
}

function guess(scope: ResourceScope, identifier: Record<string, string>, written: JsonObject): Question {
  const { model } = scope;
  const given = Object.entries(identifier).filter(([name]) => Object.hasOwn(model.schema.properties, name));
  const properties = { ...written, ...Object.fromEntries(given) };
  const text = joinIdentifier(model, identifier);
  const guessedName = (/^arn:[^|]*/.exec(text)?.[0] ?? text).split(/[/:|]/).at(-1);
  return { ids: possibleIds(scope, identifier, withName(model, guessedName, properties)), properties, guessedName };
}

function fromListing({ identifier, physicalId = identifier, properties }: Discovered, written: JsonObject): Question {
  // The round trip through JSON drops what is undefined.
  const listed = JSON.parse(JSON.stringify(properties ?? {})) as JsonObject;
  return { ids: [physicalId], properties: { ...written, ...listed } };
}

async function findInService(
  scope: ResourceScope<ProvisionerDeps>,
  identifier: Record<string, string>,
  { ids, properties, guessedName }: Question,
): Promise<CloudResource | undefined> {
  const { model } = scope;
  const asked = withName(model, guessedName, properties);
  for (const id of ids) {
    const found = await callProvisioner(
      scope.deps,
      candidate(scope, identifier, asked, id),
      "Read",
      async ({ provisioner, target }) => provisioner.inspect?.(target),
    ).catch((error: unknown) => {
      // The service refuses an id of the wrong form.
      if (!(error instanceof ProvisioningError)) throw error;
    });
    // A singleton, such as an account-wide setting, is found under any id, so check a guess against what came back.
    const contradicts = ([name, value]: [string, string]): boolean =>
      ![found?.attributes[name] ?? value, found?.physicalId].includes(value);
    if (!found || (guessedName !== undefined && Object.entries(identifier).some(contradicts))) continue;
    const nameIn = (source: JsonObject): string | undefined => textAt(source, model.naming.property ?? "");
    const named = withName(model, nameIn(found.properties) ?? nameIn(asked), properties);
    const status = { phase: "Complete" as const, attributes: { json: JSON.stringify(identifier) } };
    return { ...candidate(scope, identifier, named, found.physicalId), status };
  }
  return undefined;
}

/** Undefined if its identifier is enough to ask for a resource of the type, or the listing does not have it. */
async function listingEntry(
  { deps, location, model }: ResourceScope<ProvisionerDeps>,
  text: string,
): Promise<Discovered | undefined> {
  const provisioner = provisionerFor(model.schema.name, deps.connection);
  const { discover } = provisioner.inner ?? provisioner;
  const entries = await discover?.(location).catch((error: unknown) => {
    // The identifier, with the template's properties, may still be enough.
    if (!isRefusal(error)) throw error;
  });
  return entries?.find(({ identifier }) => identifier === text);
}

/**
 * `written` are properties from the template that the service may need to find the resource, such as its parent's name.
 * `listed` spares a caller that has just listed the resource another listing.
 */
export async function locateResource(
  scope: ResourceScope<ProvisionerDeps>,
  identifier: Record<string, string>,
  written: JsonObject = {},
  listed?: Discovered,
): Promise<Located | undefined> {
  const text = joinIdentifier(scope.model, identifier);
  const stored = storedIn(scope);
  const arnOf = ({ status }: CloudResource): string | undefined =>
    asText((JSON.parse(status?.attributes?.json ?? "{}") as JsonObject).Arn);
  const known = stored.find((resource) => [identifierOf(scope.model, resource), arnOf(resource)].includes(text));
  if (known) return { resource: known, isStored: true };
  const entry = listed ?? (await listingEntry(scope, text));
  const respelt = entry?.isSameAs && stored.find((other) => entry.isSameAs?.(asStored(other)));
  if (respelt) return { resource: respelt, isStored: true };
  const question = entry ? fromListing(entry, written) : guess(scope, identifier, written);
  const found = await findInService(scope, identifier, question);
  const same =
    found &&
    stored.find(
      (other) =>
        physicalIdOf(other) === physicalIdOf(found) &&
        identifierOf(scope.model, other) === identifierOf(scope.model, found),
    );
  const record = same ?? stored.find((other) => other.metadata.name === found?.metadata.name);
  return record ? { resource: record, isStored: true } : found && { resource: found, isStored: false };
}
