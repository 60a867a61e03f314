// Gives a stack the CloudResource of a resource that it imports.
import { without } from "../../common/records.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { Refusal, resourceNotFound } from "../../engine/errors.js";
import type { WantedImport } from "../../engine/lifecycle/ports.js";
import { departureBetween } from "../../engine/plan/departures.js";
import { separate } from "../../engine/secrets.js";
import { isDeferred, reveal, type ValueObject } from "../../engine/values.js";
import type { Draft } from "../../kube/objects.js";
import { joinIdentifier } from "../../provisioners/registry/identifiers.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { catalogOf } from "../catalogs.js";
import type { StackContext } from "../deps.js";
import { inspect, type InspectionDeps, knownProperties } from "../resources/inspection.js";
import { type Located, locateResource, physicalIdOf } from "../resources/locating.js";

function notFound({ deps, stack }: StackContext<InspectionDeps>, { type, identifier }: WantedImport): Refusal {
  return new Refusal(resourceNotFound(type, joinIdentifier(catalogOf(deps, stack).model(type), identifier)));
}

/** Refuses a resource that is another stack's. */
async function findImportable(
  { deps, stack, identity }: StackContext<InspectionDeps>,
  { type, identifier, properties }: WantedImport,
): Promise<Located | undefined> {
  const model = catalogOf(deps, stack).model(type);
  const scope = { deps, namespace: stack.metadata.namespace, location: identity, model };
  const known = Object.entries(properties).filter(([, value]) => !isDeferred(value));
  const found = await locateResource(scope, identifier, reveal(Object.fromEntries(known)));
  const text = joinIdentifier(model, identifier);
  if (found && !found.resource.spec.retained)
    throw new Refusal(`${text} already exists in stack ${found.resource.spec.stackId}`);
  return found?.isStored && !(await inspect(deps, found.resource)) ? undefined : found;
}

/**
 * The physical id, for a preview. Undefined if finding it needs a property that is not known yet, such as the id of a
 * parent that is imported with it.
 */
export async function findImportId(
  context: StackContext<InspectionDeps>,
  wanted: WantedImport,
): Promise<string | undefined> {
  const found = await findImportable(context, wanted);
  if (!found && !isDeferred(wanted.properties)) throw notFound(context, wanted);
  return found && physicalIdOf(found.resource);
}

/** An import always sets the tags. */
function withoutTags({ schema }: TypeModel, properties: ValueObject): ValueObject {
  return without(properties, [schema.tags?.property]);
}

/** What a CloudResource keeps when another stack takes it over, so that its generated names and ids do not change. */
export function inheritedFrom({ spec }: CloudResource): Partial<CloudResource["spec"]> {
  const { origin = { stackName: spec.stackName, logicalId: spec.logicalId }, originalSeed = spec.seed } = spec;
  return { origin, originalSeed, previous: spec.definition };
}

/** `draft` is the object that a create would have made. */
export async function importResource(
  context: StackContext<InspectionDeps>,
  wanted: WantedImport,
  draft: Draft<CloudResource>,
): Promise<void> {
  const { deps } = context;
  const found = await findImportable(context, wanted);
  if (!found) throw notFound(context, wanted);
  const { resource, isStored } = found;
  const metadata = { ...draft.metadata, name: resource.metadata.name };
  const task = draft.spec.task && { ...draft.spec.task, adopt: undefined, find: physicalIdOf(resource) };
  const spec = { ...draft.spec, ...inheritedFrom(resource), name: resource.spec.name, task };
  if (!isStored) {
    await deps.resources.create({ metadata, spec: { ...spec, previous: undefined } });
    return;
  }
  const differing = withoutTags(
    catalogOf(deps, context.stack).model(wanted.type),
    departureBetween(wanted.properties, await knownProperties(deps, resource)),
  );
  const departure = await deps.hiddenValues.seal(resource.metadata.namespace, separate(differing));
  await deps.resources.update({
    ...resource,
    metadata: { ...resource.metadata, ...metadata },
    spec: { ...spec, departure },
  });
}
