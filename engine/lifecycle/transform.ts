// An operation whose template has transforms begins with no resources, and gets them once the transforms have run.
import { awaitsTransforms, plan } from "../plan/deployment.js";
import { pinnedParameters } from "../plan/parameters.js";
import { jobFor } from "../transforms/job.js";
import { Hidden, revealText } from "../values.js";
import { checkPlannedChange } from "./preflight.js";
import type { Run } from "./run.js";
import { existingEntries } from "./state.js";

/** False while the transforms are running. Their result is stored with the state, so they are not run again. */
export function finishTransforms(run: Run): boolean {
  const { state, operation, input, reads, plan: pending } = run;
  if (!awaitsTransforms(pending)) return true;
  const processedRef = run.templates.runTransforms(operation.id, jobFor(pending));
  if (processedRef === undefined) return false;
  const { templateRef, parameters, tags, notificationARNs, rollbackConfiguration } = pending.deployment;
  const { capabilities } = state;
  // The spec may have been edited since the operation began.
  const proposal = {
    spec: { tags, notificationARNs, rollbackConfiguration, capabilities, resourceTypes: operation.resourceTypes },
    templateRef,
    processedRef,
    existing: existingEntries(state),
    parameters: Object.fromEntries(parameters.map(({ key, value }) => [key, revealText(value)])),
    resolvedParameters: pinnedParameters(parameters),
    hiddenKeys: parameters.filter(({ value }) => value instanceof Hidden).map(({ key }) => key),
  };
  const target = plan(proposal, input.stack, reads);
  const existingPolicy = state.stable !== undefined;
  checkPlannedChange({ stack: input.stack, state, target }, input.spec.stackPolicy, { existingPolicy });
  state.deployment = target.deployment;
  if (pending.blueprint.template.transforms.length > 0)
    run.emit({ status: state.status, reason: "Transformation succeeded" });
  return true;
}
