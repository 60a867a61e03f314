// Reads a resource's present state, for drift detection, imports and Cloud Control. What its service reports overrides
// what its CloudResource has stored.
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { Refusal } from "../../engine/errors.js";
import type { Definition } from "../../engine/plan/definition.js";
import { hideAsWritten, withDeparture } from "../../engine/plan/departures.js";
import { hideEchoes } from "../../engine/secrets.js";
import type { ValueObject } from "../../engine/values.js";
import { keyOf } from "../../kube/objects.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { withStackTags } from "../../provisioners/registry/tags.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { writeOnlyProperties } from "../../provisioners/registry/write-only.js";
import type { BackendCheck } from "../backend/runs.js";
import { modelOf } from "../catalogs.js";
import type { HiddenValues, Registry } from "../deps.js";
import { openDefinition, openValues } from "../stacks/observations.js";
import { callProvisioner, type ProvisionerDeps } from "./call-provisioner.js";
import { keptStandIns, withRecordedItems } from "./changing-attributes.js";

/** What it takes to ask a service about a resource. */
export type InspectionDeps = ProvisionerDeps & BackendCheck;

/** Hidden values are still hidden, and dynamic references are as written. */
export interface Inspection {
  model: TypeModel;
  /** The definition's properties, with the stack's tags. */
  expected: ValueObject;
  /** `expected`, with the changes that `status.departure` has recorded. */
  known: ValueObject;
  /** `known`, with every property that the service reports, including its defaults. */
  actual: ValueObject;
  attributes: ValueObject;
  /** The definition's properties that could have changed unseen, or that were never applied. */
  unchecked: string[];
}

export function taggedProperties({ schema }: TypeModel, { properties, tags = {} }: Definition): ValueObject {
  return withStackTags(schema, properties as JsonObject, tags);
}

export async function knownProperties(deps: HiddenValues & Registry, resource: CloudResource): Promise<ValueObject> {
  const { metadata, spec, status } = resource;
  const definition = await openDefinition(deps, metadata.namespace, spec.definition);
  return withDeparture(
    taggedProperties(modelOf(deps, resource), definition),
    await openValues(deps, metadata.namespace, status?.departure),
  );
}

/** Whether the property cannot change while the resource exists, so that finding the resource confirms it. */
function isFixed({ schema, naming, override }: TypeModel, name: string): boolean {
  const rule = own(override.replacement, name);
  const isCreateOnly = rule ? rule === "Always" : schema.replacedBy.some((path) => path.join() === name);
  return isCreateOnly || [naming.property, ...(naming.scope ?? [])].includes(name);
}

/** Undefined if the resource is gone. */
export async function inspect(deps: InspectionDeps, given: CloudResource): Promise<Inspection | undefined> {
  // Throws while a restarted backend is being restored, when the resource would wrongly look deleted.
  await deps.backendRuns.requireCurrent(given);
  const resource = deps.resources.get(keyOf(given)) ?? given;
  const { metadata, spec, status } = resource;
  const model = modelOf(deps, resource);
  const expected = taggedProperties(model, await openDefinition(deps, metadata.namespace, spec.definition));
  const known = await knownProperties(deps, resource);
  const writeOnly = writeOnlyProperties(model);
  const ignored = (status?.ignored ?? []).map((path) => path.replace(/\..*/, ""));
  const unreadable = [...writeOnly, ...ignored];
  return callProvisioner(deps, resource, "Read", async ({ provisioner, target, definition }) => {
    const stored = { properties: {} as JsonObject, attributes: target.attributes ?? {} };
    const live = provisioner.inspect ? await provisioner.inspect(target) : status?.physicalId && stored;
    if (!live) return undefined;
    const read = Object.entries(live.properties).filter(([name]) => !unreadable.includes(name));
    const shown = read.map(([name, value]) => [name, hideAsWritten(value, own(known, name))] as const);
    const isSeen = (name: string): boolean => Object.hasOwn(live.properties, name) || isFixed(model, name);
    const isUnchecked = (name: string): boolean =>
      live !== stored && !writeOnly.includes(name) && (ignored.includes(name) || !isSeen(name));
    const attributes = await withRecordedItems(deps, resource, { ...stored.attributes, ...live.attributes });
    return {
      model,
      expected,
      known,
      actual: withDeparture(known, Object.fromEntries(shown)),
      attributes: hideEchoes({ ...attributes, ...keptStandIns(target) }, definition.properties),
      unchecked: Object.keys(expected).filter(isUnchecked),
    };
  });
}

/** For `Fn::GetAtt` of a changing attribute. Undefined if the resource is gone. */
export async function presentAttributes(
  deps: InspectionDeps,
  namespace: string,
  seed: string,
): Promise<ValueObject | undefined> {
  const resource = deps.resources.inNamespace(namespace).find(({ spec }) => spec.seed === seed);
  try {
    return resource && (await inspect(deps, resource))?.attributes;
  } catch (error) {
    // Any other error would have the stack's step tried again.
    throw error instanceof ProvisioningError ? new Refusal(error.message) : error;
  }
}
