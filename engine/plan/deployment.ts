// Turns a requested template and parameters into a `Plan`, making the checks that AWS makes in the API call. The
// gateway and the operator both use it, so a Stack from kubectl is checked in the same way.
import { own } from "../../common/records.js";
import { matchesWildcard } from "../../common/wildcard.js";
import type { TypeCatalog } from "../../crds/resource-type.js";
import type { DeploymentSpec, RollbackConfiguration } from "../../crds/schemas/deployment.js";
import type { AccountSettings } from "../../crds/settings.js";
import { bracketed, Refusal } from "../errors.js";
import type { StackIdentity } from "../identity.js";
import { modulesIn, type Template } from "../template/model.js";
import { withoutBody } from "../template/parse.js";
import { Hidden, MASK, revealText } from "../values.js";
import { type Blueprint, compile } from "./blueprint.js";
import { checkCapabilities, insufficientCapabilities } from "./capabilities.js";
import { define, defineOutput } from "./definition.js";
import type { SsmParameter } from "./dynamic-references.js";
import { plannedExports } from "./exports.js";
import { type ParameterValue, resolveParameters } from "./parameters.js";
import { checkTypesExist, type ExistingResource } from "./unknown-types.js";

/** A template and its inputs. Never changed once made: a rollback deploys the earlier one again. */
export interface Deployment {
  templateRef: string;
  /** The template as it was given, where `templateRef` is what its transforms made of it. */
  originalRef?: string;
  /** Its template has modules, which are expanded after its transforms. */
  awaitsModules?: boolean;
  description?: string;
  parameters: ParameterValue[];
  tags: Record<string, string>;
  notificationARNs: string[];
  rollbackConfiguration?: RollbackConfiguration;
}

export interface Plan {
  deployment: Deployment;
  blueprint: Blueprint;
}

/** What planning needs to know about the stack's account. */
export interface AccountView {
  types: TypeCatalog;
  settings: AccountSettings;
  template(ref: string): Template;
  ssmParameter(name: string): SsmParameter | undefined;
}

export interface Proposal {
  spec: DeploymentSpec;
  templateRef: string;
  /** The resources that the stack has now. */
  existing: ExistingResource[];
  /** What the template's transforms made of it, if they have run. */
  processedRef?: string;
  /** It comes from a change set, which shows the transforms' result first, so CAPABILITY_AUTO_EXPAND is not needed. */
  reviewed?: boolean;
  /** The parameters in the spec, and those in its `parametersFrom` Secret. */
  parameters: Record<string, string>;
  resolvedParameters?: Record<string, string>;
  /** Parameters to keep hidden even if they are not NoEcho, as those that a parent built from its own secrets. */
  hiddenKeys?: string[];
  /** Parameters whose values a preview cannot know yet. */
  pendingKeys?: string[];
}

function checkTypesAllowed({ resources }: Template, patterns: string[] | undefined): void {
  if (!patterns) return;
  for (const { type } of resources.values()) {
    if (patterns.some((pattern) => matchesWildcard(pattern, type))) continue;
    throw new Refusal(`Resource type ${type} is not allowed by parameter ResourceTypes ${bracketed(patterns)}`);
  }
}

/** Evaluates all that can be evaluated already, for the errors that it brings out. */
export function checkExpressions({ resources, outputs, scope }: Blueprint, types: TypeCatalog): void {
  for (const resource of resources.values()) define(resource, types(resource.type), {}, scope);
  for (const [key, output] of outputs) defineOutput(key, output, scope);
}

const blueprints = new WeakMap<Deployment, Blueprint>();

export function planOf(deployment: Deployment, stack: StackIdentity, reads: Pick<AccountView, "template">): Plan {
  const template = (): Template => {
    const written = reads.template(deployment.templateRef);
    return deployment.awaitsModules ? withoutBody(written) : written;
  };
  const blueprint = blueprints.get(deployment) ?? compile(template(), { ...deployment, stack });
  blueprints.set(deployment, blueprint);
  return { deployment, blueprint };
}

function parametersOf(proposal: Proposal, template: Template, reads: AccountView): ParameterValue[] {
  const { resolvedParameters, hiddenKeys = [], pendingKeys = [] } = proposal;
  const ssm = (name: string, key: string): string | undefined => {
    const pinned = own(resolvedParameters, key);
    const stored = pinned === undefined ? reads.ssmParameter(name) : undefined;
    if (stored?.type !== "SecureString") return pinned ?? stored?.value;
    // Only its existence is checked, and its value is not used.
    if (template.parameters.get(key)?.type === "AWS::SSM::Parameter::Name") return "";
    const shown = template.parameters.get(key)?.noEcho || hiddenKeys.includes(key) ? MASK : name;
    throw new Refusal(`Parameters [${shown}] referenced by template have types not supported by CloudFormation.`);
  };
  const parameters = new Map([...template.parameters].filter(([key]) => !pendingKeys.includes(key)));
  const original = reads.template(proposal.templateRef);
  // A macro may have taken a parameter away.
  const given = Object.entries(proposal.parameters).filter(
    ([key]) => parameters.has(key) || !original.parameters.has(key),
  );
  return resolveParameters({ ...template, parameters }, Object.fromEntries(given), ssm).map((parameter) =>
    hiddenKeys.includes(parameter.key) ? { ...parameter, value: new Hidden(revealText(parameter.value)) } : parameter,
  );
}

/**
 * Until its transforms have run, a plan has only parameters. It must not be mistaken for one that removes every
 * resource.
 */
export function awaitsTransforms({ blueprint, deployment }: Plan): boolean {
  return blueprint.template.transforms.length > 0 || deployment.awaitsModules === true;
}

export function plan(proposal: Proposal, stack: StackIdentity, reads: AccountView): Plan {
  const { spec, processedRef, reviewed } = proposal;
  const templateRef = processedRef ?? proposal.templateRef;
  const template = reads.template(templateRef);
  if (template.transforms.length > 0 && !reviewed && !spec.capabilities?.includes("CAPABILITY_AUTO_EXPAND")) {
    throw insufficientCapabilities("CAPABILITY_AUTO_EXPAND");
  }
  const awaitsModules = (!processedRef && modulesIn(template).length > 0) || undefined;
  if (!awaitsModules) checkTypesExist(template, reads, proposal.existing);
  const deployment: Deployment = {
    templateRef,
    originalRef: processedRef && proposal.templateRef,
    awaitsModules,
    description: template.description,
    parameters: parametersOf(proposal, template, reads),
    tags: spec.tags ?? {},
    notificationARNs: spec.notificationARNs ?? [],
    rollbackConfiguration: spec.rollbackConfiguration,
  };
  const planned = planOf(deployment, stack, reads);
  if (awaitsTransforms(planned)) return planned;
  checkExpressions(planned.blueprint, reads.types);
  plannedExports(planned.blueprint);
  checkTypesAllowed(template, spec.resourceTypes);
  checkCapabilities(template, spec.capabilities ?? [], reads.types);
  return planned;
}
