// An import ends with an update, which gives the resource the stack's tags and the template's values. Where only the
// tags differ, a Claim is enough.
import { own, without } from "../../common/records.js";
import type { CloudResource, CloudResourceSpec } from "../../crds/schemas/cloud-resource.js";
import type { Definition } from "../../engine/plan/definition.js";
import { withDeparture } from "../../engine/plan/departures.js";
import { separate } from "../../engine/secrets.js";
import { reveal, type ValueObject } from "../../engine/values.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import { resourceTypeOf } from "../../provisioners/registry/index.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { compare } from "../drift/check.js";
import { inspect, type InspectionDeps } from "../resources/inspection.js";
import { openDefinition, openValues } from "./observations.js";

function changesInPlace(model: TypeModel, actual: ValueObject, name: string, wanted: ValueObject): boolean {
  const sides = [reveal(actual), reveal({ ...actual, [name]: own(wanted, name) ?? null })] as const;
  return !resourceTypeOf(model).needsReplacement(...sides) && !resourceTypeOf(model).updateRefusal?.(...sides);
}

/** The backend can change such a property only by making the resource again, which loses what the template omits. */
function remakes({ spec, status }: CloudResource, name: string): boolean {
  const { recreateOn = [] } = BACKEND_TYPES.get(spec.type) ?? {};
  return status?.tier !== "recorded" && (recreateOn === "any change" || recreateOn.includes(name));
}

/**
 * The sides of the update, or undefined if there is no property to set. An import destroys nothing, so a property stays
 * as it is if the template's value would replace the resource or take something from it, such as a table's index.
 */
export async function importUpdate(
  deps: InspectionDeps,
  resource: CloudResource,
  { properties }: Definition,
): Promise<Pick<CloudResourceSpec, "previous" | "departure"> | undefined> {
  const { metadata, spec, status } = resource;
  const { namespace } = metadata;
  const inspection = await inspect(deps, resource);
  if (!inspection) return undefined;
  // No service knows a recorded resource, so `importResource` has noted how it differs from the template.
  const noted = status?.tier === "recorded" ? await openValues(deps, namespace, spec.departure) : undefined;
  const found = compare({ ...inspection, actual: withDeparture(inspection.actual, noted) });
  const tagProperty = inspection.model.schema.tags?.property ?? "";
  const departure = without({ ...noted, ...found.departure }, [tagProperty]);
  const actual = withDeparture(without(properties, [tagProperty]), departure);
  const withExtras = found.differences.flatMap(({ DifferenceType, PropertyPath }) =>
    DifferenceType === "ADD" ? PropertyPath.split("/").slice(1, 2) : [],
  );
  const settable = Object.keys(without(found.departure, [tagProperty, ...withExtras])).filter(
    (name) => changesInPlace(inspection.model, actual, name, properties) && !remakes(resource, name),
  );
  if (settable.length === 0) return undefined;

  // As for a Claim, the tags to start from are those that an earlier stack gave.
  const earlier = spec.previous && (await openDefinition(deps, namespace, spec.previous));
  const tags = { [tagProperty]: own(earlier?.properties, tagProperty) ?? null };
  const previous = { properties: withDeparture(actual, tags), tags: earlier?.tags };
  return {
    previous: await deps.hiddenValues.seal(namespace, separate(previous)),
    departure: await deps.hiddenValues.seal(namespace, separate(without(departure, settable))),
  };
}
