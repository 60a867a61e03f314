// Tasks of a REVERT_DRIFT change set. The update starts from the resource's actual properties instead of its last
// definition, and a rollback restores those drifted properties.
import type { CloudResource, CloudResourceSpec } from "../../crds/schemas/cloud-resource.js";
import type { Definition } from "../../engine/plan/definition.js";
import { departureBetween, withDeparture } from "../../engine/plan/departures.js";
import { separate } from "../../engine/secrets.js";
import { modelOf } from "../catalogs.js";
import type { HiddenValues, Registry } from "../deps.js";
import { compare } from "../drift/check.js";
import { inspect, type InspectionDeps, taggedProperties } from "../resources/inspection.js";
import { openDefinition } from "./observations.js";

export async function revertingFrom(
  deps: InspectionDeps,
  resource: CloudResource,
): Promise<Partial<CloudResourceSpec>> {
  const { metadata, spec } = resource;
  const inspection = await inspect(deps, resource);
  // The resource is gone, which the provisioner's update will report.
  if (!inspection) return { previous: spec.definition };
  const properties = withDeparture(inspection.expected, compare(inspection).departure);
  return {
    previous: await deps.hiddenValues.seal(metadata.namespace, separate({ properties })),
    lastApplied: undefined,
  };
}

export async function revertingTo(
  deps: HiddenValues & Registry,
  resource: CloudResource,
  definition: Definition,
): Promise<Partial<CloudResourceSpec>> {
  const { metadata, spec } = resource;
  if (!spec.task?.revert || !spec.previous) return {};
  if (spec.task.rollback) return { previous: spec.previous, departure: spec.departure };
  const found = await openDefinition(deps, metadata.namespace, spec.previous);
  const departure = departureBetween(taggedProperties(modelOf(deps, resource), definition), found.properties);
  return {
    previous: spec.definition,
    lastApplied: undefined,
    departure: await deps.hiddenValues.seal(metadata.namespace, separate(departure)),
  };
}
