// Compares one resource with its definition.
import pLimit from "p-limit";
import { isScalar } from "../../common/equality.js";
import { own } from "../../common/records.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { PropertyDifference, ResourceDrift } from "../../crds/schemas/drift-detection.js";
import type { Drift } from "../../engine/lifecycle/ports.js";
import type { Entry } from "../../engine/lifecycle/state.js";
import { referencesIn } from "../../engine/plan/dynamic-references.js";
import { Hidden, isObject, MASK, reveal, type Value, type ValueObject } from "../../engine/values.js";
import { isOutage } from "../../provisioners/live/errors.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { differences } from "../../provisioners/registry/differences.js";
import { isImportable } from "../../provisioners/registry/identifiers.js";
import { withoutWriteOnly } from "../../provisioners/registry/write-only.js";
import { catalogOf } from "../catalogs.js";
import type { StackContext } from "../deps.js";
import { inspect, type Inspection, type InspectionDeps } from "../resources/inspection.js";
import { resourcesOf } from "../stacks/observations.js";

const CONCURRENCY = 8;

interface Finding extends Drift {
  report: ResourceDrift;
}

function valueAt(properties: Value, path: (string | number)[]): Value | undefined {
  return path.reduce<Value | undefined>(
    (value, step) =>
      Array.isArray(value) ? value[Number(step)] : isObject(value) ? own(value, String(step)) : undefined,
    properties,
  );
}

function shown(value: Value | undefined): string {
  if (value instanceof Hidden) return MASK;
  return isScalar(value) ? String(value) : JSON.stringify(value ?? null);
}

function selected(properties: ValueObject, names: string[]): ValueObject {
  return Object.fromEntries(Object.entries(properties).filter(([name]) => names.includes(name)));
}

/**
 * Compares only the properties that the definition sets, without the write-only ones and those with dynamic references.
 */
export function compare(
  inspection: Inspection,
): Required<Pick<ResourceDrift, "expected" | "actual" | "differences">> & Pick<Drift, "departure"> {
  const { model } = inspection;
  const expected = withoutWriteOnly(model, inspection.expected);
  const actual = withoutWriteOnly(model, selected(inspection.actual, Object.keys(expected)));
  const found = differences(model.schema, reveal(expected), reveal(actual)).filter(
    ({ path }) => referencesIn(valueAt(expected, path) ?? null).length === 0,
  );
  const describe = ({ kind, path, actualPath }: (typeof found)[number]): PropertyDifference => ({
    PropertyPath: `/${path.join("/")}`,
    ExpectedValue: kind === "ADD" ? "null" : shown(valueAt(expected, path)),
    ActualValue: kind === "REMOVE" ? "null" : shown(valueAt(actual, actualPath)),
    DifferenceType: kind,
  });
  return {
    expected: JSON.stringify(expected),
    actual: JSON.stringify(actual),
    differences: found.map(describe),
    departure: Object.fromEntries(
      found.map(({ path: [name = ""] }) => [name, own(inspection.actual, String(name)) ?? null]),
    ),
  };
}

async function check(
  deps: InspectionDeps,
  { logicalId, type, physicalId, module }: Entry,
  resource: CloudResource | undefined,
): Promise<Finding> {
  const time = new Date().toISOString();
  const finding = (status: Drift["status"], details: Partial<ResourceDrift> = {}, departure = {}): Finding => ({
    logicalId,
    status,
    time,
    departure,
    report: { logicalId, type, physicalId, module, status, time, ...details },
  });
  try {
    const inspection = resource && (await inspect(deps, resource));
    if (!inspection) return finding("DELETED");
    const { departure, ...details } = compare(inspection);
    const { unchecked } = inspection;
    const reason =
      unchecked.length > 0 ? `Stackyard: these could not be compared: ${unchecked.join(", ")}.` : undefined;
    if (details.differences.length > 0) return finding("MODIFIED", { ...details, reason }, departure);
    return reason ? finding("UNKNOWN", { reason }) : finding("IN_SYNC", details);
  } catch (error) {
    // An outage is no finding: the whole detection is tried again.
    if (isOutage(error)) throw error;
    const { message } = error as Error;
    return finding("UNKNOWN", { reason: error instanceof ProvisioningError ? message : `Stackyard: ${message}` });
  }
}

/** Skips the entries whose types have no drift detection. */
export function checkEntries({ deps, stack }: StackContext<InspectionDeps>, entries: Entry[]): Promise<Finding[]> {
  const bySeed = new Map(resourcesOf(deps, stack).map((resource) => [resource.spec.seed, resource]));
  const { model } = catalogOf(deps, stack);
  const checkable = entries.filter(({ type, instance }) => instance?.created && isImportable(model(type)));
  return pLimit(CONCURRENCY).map(checkable, (entry) => check(deps, entry, bySeed.get(entry.instance?.seed ?? "")));
}
