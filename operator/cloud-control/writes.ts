// Turns a request into a task on a CloudResource, which the type's controller carries out like a stack's.
import { applyPatch, type Patch } from "rfc6902";
import type { JsonObject } from "../../common/json.js";
import { type CloudResource, type CloudResourceSpec, RESOURCE_FINALIZER } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import { Refusal, resourceExists } from "../../engine/errors.js";
import { currentStatus, isBusy } from "../../engine/lifecycle/statuses.js";
import { departureBetween, withDeparture } from "../../engine/plan/departures.js";
import { referencesIn } from "../../engine/plan/dynamic-references.js";
import { problemsOf } from "../../engine/plan/validation.js";
import { separate } from "../../engine/secrets.js";
import { hide, mapLeaves, reveal, type Value, type ValueObject } from "../../engine/values.js";
import { keyOf } from "../../kube/objects.js";
import { resourceTypeOf } from "../../provisioners/registry/index.js";
import { mapSecrets } from "../../provisioners/registry/write-only.js";
import { settingsOf } from "../accounts.js";
import type { Accounts, Cached, HiddenValues } from "../deps.js";
import { compare } from "../drift/check.js";
import { parentOf } from "../nested/family.js";
import { hasWork } from "../resources/has-work.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { draftWithoutStack, type Located, physicalIdOf, type ResourceScope } from "../resources/locating.js";
import { isMadeUp } from "../resources/made-up-values.js";
import { holderOfName } from "../stacks/name-holders.js";
import type { Admit } from "./admission.js";
import type { ReadResult } from "./reads.js";

const invalid = (message: string): Refusal => new Refusal(message, "ValidationException");

function seal({ deps, namespace }: ResourceScope<HiddenValues>, value: Value): Promise<Sealed> {
  return deps.hiddenValues.seal(namespace, separate(value));
}

function withSecretsHidden({ model }: ResourceScope, properties: ValueObject): ValueObject {
  return mapSecrets(model, properties, hide);
}

/** With `names`, checks only those properties: the values that a service fills in need not fit the schema. */
function validate(
  { deps, namespace, model }: ResourceScope<Accounts & Cached<"resources">>,
  properties: ValueObject,
  names?: string[],
): void {
  const excuses = { isMadeUp: (text: string) => isMadeUp(deps, namespace, text) };
  const problems = problemsOf(resourceTypeOf(model), properties, settingsOf(deps, namespace), excuses)
    .filter(({ path }) => names?.includes(String(path[0])) ?? true)
    .map(({ handlerMessage }) => handlerMessage);
  if (problems.length > 0) throw invalid(`Model validation failed (${problems.join("\n")})`);
}

/**
 * AWS resolves dynamic references only in templates. Here they would let a caller read secrets with the operator's
 * access.
 */
function refuseReferences(document: Value): void {
  if (referencesIn(document).length > 0)
    throw invalid("Stackyard: a Cloud Control request cannot hold a dynamic reference.");
}

export async function startCreate(
  scope: ResourceScope<InspectionDeps>,
  id: string,
  desired: JsonObject,
  admit?: Admit,
): Promise<CloudResource> {
  const { deps, location } = scope;
  const type = scope.model.schema.name;
  const properties = withSecretsHidden(scope, desired);
  refuseReferences(properties);
  validate(scope, properties);
  admit?.(properties);
  const { metadata, spec } = draftWithoutStack(scope, id, desired);
  const holder = deps.resources.get(keyOf({ metadata }));
  if (holder?.metadata.deletionTimestamp) throw new Error(`${metadata.name} is about to go.`);
  if (holder) {
    const held = await holderOfName({ deps, identity: location }, { type, key: [spec.name ?? ""] }, holder);
    if (held !== "none") throw new Refusal(resourceExists(type, spec.name), "AlreadyExists");
    await deps.resources.remove(holder, RESOURCE_FINALIZER);
  }
  const definition = await seal(scope, { properties });
  return assign(
    scope,
    { resource: { metadata, spec }, isStored: false },
    { deletionPolicy: "Delete", definition, task: { id, action: "Create" } },
  );
}

/** Writes a task into the CloudResource, which is created if only the service knew the resource. */
function assign(
  { deps }: ResourceScope<Cached<"resources">>,
  { resource, isStored }: Located,
  changes: Partial<CloudResourceSpec>,
): Promise<CloudResource> {
  const spec = { ...resource.spec, previous: undefined, lastApplied: undefined, departure: undefined, ...changes };
  const { namespace, name } = resource.metadata;
  return isStored
    ? deps.resources.update({ ...resource, spec })
    : deps.resources.create({ metadata: { namespace, name, finalizers: [RESOURCE_FINALIZER] }, spec });
}

export function checkIdle({ deps }: ResourceScope<Cached<"stacks">>, { resource, isStored }: Located): void {
  const stack = parentOf(deps, resource);
  if (!isStored || !(hasWork(resource) || (stack && isBusy(currentStatus(stack))))) return;
  throw new Refusal(
    `Another operation is in progress on the resource ${physicalIdOf(resource) ?? ""}.`,
    "ConcurrentOperationException",
  );
}

function patched(state: ValueObject, patch: Patch): ValueObject {
  const copy = mapLeaves(state, (leaf) => leaf) as ValueObject;
  const failure = applyPatch(copy, patch).findIndex(Boolean);
  if (failure < 0) return copy;
  // The library's message would quote the values.
  throw invalid(
    `Invalid patch update: the ${patch[failure]?.op ?? ""} operation at ${patch[failure]?.path ?? ""} cannot be applied`,
  );
}

function checkUpdatable({ model }: ResourceScope, before: ValueObject, after: ValueObject, touched: string[]): void {
  const pointers = (names: string[]): string => `[${names.map((name) => `/properties/${name}`).join(", ")}]`;
  const { attributes, properties } = model.schema;
  const readOnly = touched.filter((name) => Object.hasOwn(attributes, name) && !Object.hasOwn(properties, name));
  if (readOnly.length > 0)
    throw invalid(`Invalid patch update: readOnlyProperties ${pointers(readOnly)} cannot be updated`);
  const [was, is] = [reveal(before), reveal(after)];
  if (!resourceTypeOf(model).needsReplacement(was, is)) return;
  const fixed = touched.filter((name) => resourceTypeOf(model).recreation(name, was[name], is[name]) !== "Never");
  throw new Refusal(
    `Invalid patch update: createOnlyProperties ${pointers(fixed)} cannot be updated`,
    "NotUpdatableException",
  );
}

export async function startUpdate(
  scope: ResourceScope<Accounts & HiddenValues & Cached<"stacks" | "resources">>,
  id: string,
  found: ReadResult,
  patch: Patch,
  admit: Admit,
): Promise<CloudResource> {
  const { resource, inspection, state } = found;
  checkIdle(scope, found);
  refuseReferences(patch as unknown as Value);
  const after = withSecretsHidden(scope, patched(state, patch));
  const change = departureBetween(state, after);
  const touched = Object.keys(change);
  checkUpdatable(scope, state, after, touched);
  validate(scope, after, touched);
  // Start from the properties that were set, so that the service's defaults are not sent back to it. Without a
  // CloudResource, the service's description is all there is.
  const before = found.isStored
    ? withDeparture(inspection.known, {
        ...compare(inspection).departure,
        ...Object.fromEntries(touched.map((name) => [name, state[name] ?? null])),
      })
    : { ...inspection.actual };
  const properties = withDeparture(before, change);
  admit(properties, before);
  const task = { id, action: "Update" as const, find: resource.spec.task?.find };
  const previous = await seal(scope, { properties: before });
  // A stack's resource keeps its definition, so that the change shows as drift.
  return resource.spec.retained
    ? assign(scope, found, { task, previous, definition: await seal(scope, { properties }), departure: { json: "{}" } })
    : assign(scope, found, {
        task,
        previous,
        departure: await seal(scope, departureBetween(inspection.expected, properties)),
      });
}

export function startDelete(
  scope: ResourceScope<Cached<"resources">>,
  id: string,
  found: Located,
): Promise<CloudResource> {
  return assign(scope, found, { task: { id, action: "Delete", find: found.resource.spec.task?.find } });
}
