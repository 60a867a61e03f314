import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { unexcused } from "../../engine/plan/validation.js";
import { handlerError } from "../../provisioners/live/errors.js";
import { serviceProblems } from "../../provisioners/registry/index.js";
import type { Cached } from "../deps.js";
import type { ProvisionerCall } from "./call-provisioner.js";
import { isMadeUp } from "./made-up-values.js";

const MAX_QUOTED = 10;

/**
 * Fails the resource if its service's API would refuse a value that the type's schema allows, such as a role's name
 * with a space. A backend checks few of those limits, and a recorded resource has no service. A built-in one checks its
 * own.
 */
export function checkServiceLimits(
  deps: Cached<"resources">,
  { metadata, spec }: CloudResource,
  { provisioner, model, target: { properties }, previous, lastApplied }: ProvisionerCall,
): void {
  if (provisioner.tier === "built-in" || spec.task?.rollback) return;
  const problems = unexcused(serviceProblems(model, properties), properties, {
    deployed: lastApplied ?? previous,
    isMadeUp: (text) => isMadeUp(deps, metadata.namespace, text),
  });
  if (problems.length === 0) return;
  const count = problems.length === 1 ? "1 validation error" : `${problems.length} validation errors`;
  const messages = problems.slice(0, MAX_QUOTED).map(({ message }) => message);
  throw handlerError(`${count} detected: ${messages.join("; ")}`, "InvalidRequest");
}
