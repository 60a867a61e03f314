// Has a provisioner create or update a resource, and turns its answer into status fields.
import { isDeepStrictEqual } from "node:util";
import { sameValue } from "../../common/equality.js";
import { MAX_PROBLEMS } from "../../common/max-problems.js";
import { own } from "../../common/records.js";
import type { CloudResource, CloudResourceStatus } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import { hideEchoes, separate } from "../../engine/secrets.js";
import { reveal } from "../../engine/values.js";
import { type Provisioned, ProvisioningError } from "../../provisioners/provisioner.js";
import { resourceTypeOf } from "../../provisioners/registry/index.js";
import { settingsOf } from "../accounts.js";
import type { HiddenValues } from "../deps.js";
import { openValues } from "../stacks/observations.js";
import { callProvisioner, type ProvisionerCall, type ProvisionerDeps } from "./call-provisioner.js";
import { keptStandIns } from "./changing-attributes.js";
import { checkServiceLimits } from "./service-limits.js";

export type ProvisioningResult = Pick<
  CloudResourceStatus,
  "physicalId" | "attributes" | "tier" | "inBackend" | "reason" | "ignored" | "verified" | "departure"
>;

function unknownPropertiesNote({ model, definition: { properties } }: ProvisionerCall): string | undefined {
  const unknown = resourceTypeOf(model)
    .validate(reveal(properties), () => false)
    .filter(({ kind }) => kind === "unknown")
    .slice(0, MAX_PROBLEMS);
  return unknown.length > 0
    ? `Unknown properties were ignored: ${unknown.map(({ path }) => path.join(".")).join(", ")}.`
    : undefined;
}

/** After a failed update, the resource may match `lastApplied` or `previous`, so it is updated from each in turn. */
async function converge(
  { provisioner, target, previous, lastApplied }: ProvisionerCall,
  adopt = false,
): Promise<Provisioned> {
  if (lastApplied && !isDeepStrictEqual(lastApplied, target.properties)) await provisioner.update(target, lastApplied);
  return previous || adopt ? provisioner.update(target, previous ?? {}) : provisioner.create(target);
}

/** The drift that remains after an update. A property that the update does not change keeps its drifted value. */
async function departureAfter(
  deps: HiddenValues,
  { metadata, spec, status }: CloudResource,
  { previous = {}, target }: ProvisionerCall,
): Promise<Sealed | undefined> {
  const earlier = spec.departure ? undefined : await openValues(deps, metadata.namespace, status?.departure);
  if (!earlier) return spec.departure;
  const kept = Object.entries(earlier).filter(([name]) => sameValue(own(previous, name), own(target.properties, name)));
  return kept.length > 0 && !spec.task?.revert
    ? deps.hiddenValues.seal(metadata.namespace, separate(Object.fromEntries(kept)))
    : undefined;
}

export function createOrUpdate(
  deps: ProvisionerDeps,
  resource: CloudResource,
  { awaitsSignals = false } = {},
): Promise<ProvisioningResult> {
  const { metadata, spec, status } = resource;
  const settings = settingsOf(deps, metadata.namespace);
  const creating = spec.task?.action === "Create";
  if (!creating && !spec.previous) return Promise.resolve({ reason: undefined });
  return callProvisioner(deps, resource, "Apply", async (call) => {
    const { provisioner, definition, target } = call;
    checkServiceLimits(deps, resource, call);
    const {
      physicalId,
      attributes,
      note,
      ignored,
      inBackend,
      verified,
      tier = provisioner.tier,
    } = await converge(
      awaitsSignals ? { ...call, target: { ...target, creationPolicy: undefined } } : call,
      spec.task?.adopt,
    );
    if (creating && note && tier === "recorded" && settings.unsupportedTypes === "require-live") {
      throw new ProvisioningError(
        `Stackyard: ${spec.type} would only be recorded, and unsupportedTypes is require-live.`,
      );
    }
    const unknown = settings.unknownProperties === "warn" ? unknownPropertiesNote(call) : undefined;
    const notes = [note, ignored && `These properties were not applied: ${ignored.join(", ")}.`, unknown].filter(
      Boolean,
    );
    const unsealed = separate(hideEchoes({ ...attributes, ...keptStandIns(target) }, definition.properties));
    return {
      physicalId: status?.restoredAs ? status.physicalId : physicalId,
      attributes: await deps.hiddenValues.seal(metadata.namespace, unsealed, status?.attributes?.secret),
      tier,
      inBackend,
      ignored,
      verified,
      departure: await departureAfter(deps, resource, call),
      reason: notes.length > 0 ? `Stackyard: ${notes.join(" ")}` : undefined,
    };
  });
}
