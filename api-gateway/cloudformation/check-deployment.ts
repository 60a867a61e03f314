// Checks a deployment as AWS does at the call. Nothing is written until it has passed.
import type * as api from "@aws-sdk/client-cloudformation";
import { isPrivateName } from "../../crds/registry.js";
import type { DeploymentSpec, OnFailure, ResourceImport } from "../../crds/schemas/deployment.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { templateName } from "../../crds/stores/templates.js";
import { stackIdentity } from "../../engine/identity.js";
import { checkImports } from "../../engine/lifecycle/importing.js";
import { changesNothing, checkPlannedChange } from "../../engine/lifecycle/preflight.js";
import { deploymentFields } from "../../engine/lifecycle/spec.js";
import { existingEntries, initialState, type StackState } from "../../engine/lifecycle/state.js";
import { awaitsTransforms, plan, type AccountView } from "../../engine/plan/deployment.js";
import { type ParameterValue, pinnedParameters } from "../../engine/plan/parameters.js";
import { type Read, replay } from "../../engine/replay.js";
import { TemplateCache } from "../../engine/template/cache.js";
import { parseHeader } from "../../engine/template/parse.js";
import { Hidden } from "../../engine/values.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import type { StoreContext } from "../context.js";
import { loadCatalog, withModulesExpanded } from "../extensions/catalog.js";
import { portOf, type PortsContext } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { storedTemplate, type TemplateSource, templateText } from "./documents.js";
import {
  keptHidden,
  readParameters,
  readResourceTypes,
  readRole,
  readRollbackConfiguration,
  readTags,
} from "./inputs.js";
import { requireServiceRole } from "./service-role.js";
import { identityOf, stateOf } from "./stacks.js";

/** Stands in for the id of a stack that does not exist yet. */
const NIL_UUID = "00000000-0000-0000-0000-000000000000";

type DeployInput = TemplateSource &
  Pick<
    api.UpdateStackInput,
    | "Parameters"
    | "Capabilities"
    | "ResourceTypes"
    | "RoleARN"
    | "RollbackConfiguration"
    | "NotificationARNs"
    | "Tags"
    | "DeploymentConfig"
    | "DisableValidation"
    | "RetainExceptOnCreate"
  >;

interface DeploymentRequest {
  input: DeployInput;
  stackName: string;
  /** Undefined if there is none yet. */
  stack?: Stack;
  onFailure?: OnFailure;
  stackPolicy?: { text: string; existing: boolean };
  resourcesToImport?: ResourceImport[];
  /** Straight from CreateStack or UpdateStack, with no change set in between. */
  direct: boolean;
}

export interface Checked {
  text: string;
  /** With its modules expanded, if it has any. */
  expanded?: string;
  spec: DeploymentSpec;
  /** The values that go into a Secret. */
  hidden: Record<string, string>;
  resolvedParameters?: Record<string, string>;
  processedTemplateRef?: string;
  changesNothing: boolean;
}

const parsedTemplates = new TemplateCache();

function accountView(
  context: StoreContext & PortsContext,
  texts: string[],
  stack: Stack | undefined,
  read: Read,
): AccountView {
  const { account } = context;
  const { namespace = "" } = account;
  const sent = new Map(texts.map((text) => [templateName(text), text]));
  return {
    types: (name) =>
      (isPrivateName(name) ? read(`type:${name}`, () => loadCatalog(context, [name], stack)) : PUBLIC_CATALOG).types(
        name,
      ),
    settings: account.settings,
    template(ref) {
      const key = `${namespace}/${ref}`;
      const source = (): string => sent.get(ref) ?? read(key, () => storedTemplate(context, namespace, ref));
      return parsedTemplates.get(key) ?? parsedTemplates.parse(key, source());
    },
    ssmParameter: (name) => read(`ssm:${name}`, () => portOf(context, "parameters").read(context, name)),
  };
}

/**
 * An update keeps the stack's earlier value for an option that the call leaves out, except for parameters and
 * capabilities.
 */
function specOf({ input, onFailure }: DeploymentRequest, { deployment, roleARN }: StackState): DeploymentSpec {
  return {
    capabilities: input.Capabilities,
    tags: readTags(input.Tags) ?? deployment?.tags,
    notificationARNs: input.NotificationARNs ?? deployment?.notificationARNs,
    roleARN: readRole(input.RoleARN) ?? roleARN,
    rollbackConfiguration: readRollbackConfiguration(input.RollbackConfiguration) ?? deployment?.rollbackConfiguration,
    resourceTypes: readResourceTypes(input),
    onFailure,
    mode: input.DeploymentConfig?.Mode,
    disableValidation: input.DisableValidation,
    retainExceptOnCreate: input.RetainExceptOnCreate,
  };
}

function pick(given: Record<string, string>, parameters: ParameterValue[], hidden: boolean): Record<string, string> {
  const keys = parameters.filter(({ value }) => value instanceof Hidden === hidden).map(({ key }) => key);
  return Object.fromEntries(Object.entries(given).filter(([key]) => keys.includes(key)));
}

export async function check(context: RequestContext, request: DeploymentRequest): Promise<Checked> {
  const { input, stack, stackPolicy } = request;
  const text = await templateText(context, input, stack);
  // As on AWS, the previous template is the processed one, and its transforms are not run again.
  const previousRef =
    input.UsePreviousTemplate && stack?.status?.originalTemplateRef ? stack.status.templateRef : undefined;
  const expanded =
    !previousRef && text.includes("::MODULE") ? await withModulesExpanded(context, parseHeader(text)) : undefined;
  const processedRef = expanded === undefined ? previousRef : templateName(expanded);
  const state = stack ? await stateOf(context, stack) : initialState("");
  const identity = stack ? identityOf(context, stack) : stackIdentity(context.location, request.stackName, NIL_UUID);
  const spec = specOf(request, state);
  await requireServiceRole(context, spec.roleARN);
  const given = readParameters(input.Parameters, state.deployment?.parameters);
  const hiddenKeys = keptHidden(input.Parameters, state.deployment?.parameters);
  const templateRef = templateName(text);
  const existing = existingEntries(state);
  return replay((read) => {
    const view = accountView(context, [text, expanded ?? []].flat(), stack, read);
    const target = plan(
      { spec, templateRef, processedRef, reviewed: !request.direct, parameters: given, hiddenKeys, existing },
      identity,
      view,
    );
    const move = { stack: identity, state, target };
    checkPlannedChange(move, stackPolicy?.text, { existingPolicy: stackPolicy?.existing });
    if (request.resourcesToImport && !awaitsTransforms(target)) checkImports(move, request.resourcesToImport, view);
    const { parameters } = target.deployment;
    return {
      text,
      expanded,
      spec: { ...spec, templateRef, parameters: pick(given, parameters, false) },
      hidden: pick(given, parameters, true),
      resolvedParameters: pinnedParameters(parameters),
      processedTemplateRef: processedRef,
      changesNothing: request.direct && changesNothing(move, view),
    };
  });
}

/** Stores the template and the hidden parameters, and returns the spec's fields that refer to them. */
export async function store(context: StoreContext, { text, expanded, spec, hidden }: Checked): Promise<DeploymentSpec> {
  const namespace = await context.account.namespaceForWriting();
  const [parametersFrom] = await Promise.all([
    Object.keys(hidden).length > 0 ? context.hiddenValues.put(namespace, hidden) : undefined,
    context.templates.put(namespace, text),
    expanded && context.templates.put(namespace, expanded),
  ]);
  return deploymentFields({ ...spec, parametersFrom });
}
