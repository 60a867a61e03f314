// Calls a CloudResource's provisioner. It opens the hidden values, resolves the dynamic references, builds the
// `Target`, and masks those values in any error.
import { locate } from "../../common/regions.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import { isReadable } from "../../crds/stores/readable.js";
import { Refusal } from "../../engine/errors.js";
import { isCustom } from "../../engine/lifecycle/custom.js";
import { type Definition, refuseLostDefinition } from "../../engine/plan/definition.js";
import { withDeparture } from "../../engine/plan/departures.js";
import { propertyFailure } from "../../engine/plan/validation.js";
import { redact } from "../../engine/secrets.js";
import { hide, isObject, reveal, type Value, type ValueObject } from "../../engine/values.js";
import { isConflict } from "../../kube/errors.js";
import { provisionerFor } from "../../provisioners/index.js";
import { asFailure, isOutage, Outage } from "../../provisioners/live/errors.js";
import { MissingPermission, type Provisioner, ProvisioningError, type Target } from "../../provisioners/provisioner.js";
import { givesName, prepareProperties, resourceTypeOf } from "../../provisioners/registry/index.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { settingsOf } from "../accounts.js";
import { modelOf } from "../catalogs.js";
import type { Accounts, AwsAccess, Cached, HiddenValues, Registry } from "../deps.js";
import { provisionerCalls, timed, typeLabel } from "../metrics.js";
import { privateProvisioner, StillWorking } from "../private-types/provisioner.js";
import { openDefinition, openValues } from "../stacks/observations.js";
import { resolveReferences } from "./dynamic-references.js";
import { hasWork } from "./has-work.js";
import { lookupAllFor, lookupFor, recordsFor } from "./lookup.js";
import { isMadeUp } from "./made-up-values.js";
import { noteStatus } from "./progress.js";

/** What it takes to call a provisioner. */
export type ProvisionerDeps = AwsAccess & Accounts & HiddenValues & Registry & Cached<"resources">;

export interface ProvisionerCall {
  provisioner: Provisioner;
  model: TypeModel;
  /** With its dynamic references resolved. */
  definition: Definition;
  target: Target;
  /** For an update, the properties to start from. */
  previous: Target["properties"] | undefined;
  /** Set if the update to `previous` failed: the resource may still have these older properties. */
  lastApplied: Target["properties"] | undefined;
  /** What to mask in any text that is kept. */
  secrets: Value[];
}

function propertiesOf(model: TypeModel, { properties, tags = {} }: Definition): Target["properties"] {
  return prepareProperties(model, reveal(properties), tags);
}

async function targetOf(
  deps: ProvisionerDeps,
  resource: CloudResource,
  definition: Definition,
  { hasReferences, applying }: { hasReferences: boolean; applying: boolean },
): Promise<Target> {
  const { metadata, spec, status } = resource;
  const { physicalId = spec.task?.find, restoredAs, preexisting, ignored, verified } = status ?? {};
  const attributes = await openValues(deps, metadata.namespace, status?.attributes);
  const { type, stackId, stackName, logicalId, originalSeed, seed } = spec;
  const placement = {
    ...locate(spec.accountId, spec.region),
    stackName,
    logicalId,
    ...spec.origin,
    seed: originalSeed ?? seed,
  };
  const model = modelOf(deps, resource);
  const written = reveal(definition.properties);
  const creationPolicy = reveal(definition.creationPolicy ?? null);
  return {
    ...placement,
    type,
    stackId,
    currentPlace: { stackName, logicalId },
    namespace: metadata.namespace,
    // A name can itself come from a dynamic reference.
    name:
      hasReferences && givesName(model, written) ? resourceTypeOf(model).identify(written, placement).name : spec.name,
    physicalId: restoredAs ?? physicalId,
    attributes: attributes && reveal(attributes),
    createProgress: {
      preexisting,
      begin: (ids) => noteStatus(deps, resource, () => ({ preexisting: ids })),
      storeId: (id) => noteStatus(deps, resource, () => ({ physicalId: id })),
      reset: () => noteStatus(deps, resource, () => ({ preexisting: undefined, physicalId: undefined })),
    },
    ignored,
    verified,
    records: recordsFor(deps, resource),
    properties: propertiesOf(model, definition),
    creationPolicy: isObject(creationPolicy) ? creationPolicy : undefined,
    lookUp: lookupFor(deps, metadata.namespace, spec.region, { applying }),
    lookUpAll: lookupAllFor(deps, metadata.namespace),
  };
}

function applyDeparture({ schema }: TypeModel, definition: Definition, departure: ValueObject | undefined): Definition {
  if (!departure) return definition;
  const hasTags = Object.hasOwn(departure, schema.tags?.property ?? "");
  return {
    ...definition,
    properties: withDeparture(definition.properties, departure),
    tags: hasTags ? undefined : definition.tags,
  };
}

/** An imported resource has no workload yet, so use the inner provisioner. */
function provisionerOf(deps: ProvisionerDeps, resource: CloudResource): Provisioner {
  const { spec, status } = resource;
  if (spec.typeVersion !== undefined) return privateProvisioner(deps, resource);
  const provisioner = provisionerFor(spec.type, deps.connection, status?.tier, status?.inBackend);
  return spec.task?.find !== undefined && !status?.tier ? (provisioner.inner ?? provisioner) : provisioner;
}

/**
 * Runs `action` with the resource's provisioner. Only `Apply` insists on resolving every dynamic reference, and gets
 * `previous`. Hidden values are masked in any error that it throws.
 */
export async function callProvisioner<T>(
  deps: ProvisionerDeps,
  resource: CloudResource,
  purpose: "Apply" | "Read" | "Delete",
  action: (callProvisioner: ProvisionerCall) => Promise<T>,
): Promise<T> {
  const { metadata, spec, status } = resource;
  if (!isReadable(resource))
    throw new ProvisioningError(
      `Stackyard: the CloudResource ${metadata.name} has malformed JSON or a malformed region.`,
    );
  const { connection } = deps;
  const model = modelOf(deps, resource);
  const applying = purpose === "Apply";
  const secrets: Value[] = [];
  const open = async (
    sealed: Sealed,
    lenient: boolean,
    departure?: Sealed,
  ): Promise<{ definition: Definition; written: Definition; hasReferences: boolean }> => {
    const { namespace } = metadata;
    const stored = applyDeparture(
      model,
      await openDefinition(deps, namespace, sealed),
      await openValues(deps, namespace, departure),
    );
    if (!lenient) refuseLostDefinition(stored, spec.logicalId);
    secrets.push(stored.properties);
    const { properties, values } = await resolveReferences(
      { connection, location: locate(spec.accountId, spec.region) },
      stored,
      { lenient, secrets: !isCustom(spec) },
    );
    secrets.unshift(properties, hide(values));
    return { definition: { ...stored, properties }, written: stored, hasReferences: values.length > 0 };
  };
  try {
    const { definition, written, hasReferences } = await open(
      spec.definition,
      !applying,
      applying ? spec.departure : status?.departure,
    );
    const earlier = async (sealed: Sealed | undefined): Promise<ProvisionerCall["previous"]> =>
      sealed && applying ? propertiesOf(model, (await open(sealed, true)).definition) : undefined;
    const [previous, lastApplied] = [await earlier(spec.previous), await earlier(spec.lastApplied)];
    if (hasReferences && applying) checkResolved(deps, resource, definition, written);
    const provisioner = provisionerOf(deps, resource);
    const target = await targetOf(deps, resource, definition, { hasReferences, applying });
    const labels = { type: typeLabel(spec.type), action: applying ? (spec.task?.action ?? "Update") : purpose };
    return await timed(provisionerCalls, labels, () =>
      action({ provisioner, model, definition, previous, lastApplied, target, secrets }),
    );
  } catch (thrown) {
    if (isConflict(thrown) || thrown instanceof StillWorking) throw thrown;
    throw masked(asFailure(thrown, spec.type), secrets);
  }
}

function masked(error: unknown, secrets: Value[]): Error {
  const message = redact(error instanceof Error ? error.message : String(error), secrets);
  if (error instanceof MissingPermission) return new MissingPermission(message);
  if (error instanceof ProvisioningError || error instanceof Refusal) return new ProvisioningError(message);
  return isOutage(error) ? new Outage(message) : new Error(message);
}

/** Validates the properties again, now that the values of the dynamic references are known. */
function checkResolved(
  deps: ProvisionerDeps,
  resource: CloudResource,
  { properties }: Definition,
  written: Definition,
): void {
  const { spec } = resource;
  const { namespace } = resource.metadata;
  // A rollback or a restore returns to what was deployed. The engine has judged the properties without a reference.
  const deployed = spec.task?.rollback || !hasWork(resource) ? properties : written.properties;
  const failure = propertyFailure(
    { logicalId: spec.logicalId, type: resourceTypeOf(modelOf(deps, resource)), properties, deployed },
    { settings: settingsOf(deps, namespace), isMadeUp: (text) => isMadeUp(deps, namespace, text) },
  );
  if (failure) throw new Refusal(failure);
}
