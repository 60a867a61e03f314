import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { setUidOf } from "../../../crds/identities.js";
import { STACK_SETS } from "../../../crds/kinds.js";
import { stackObjectNames } from "../../../crds/names.js";
import { STACK_SET_FINALIZER, type StackSet, type StackSetDefinitionSpec } from "../../../crds/schemas/stack-set.js";
import { readEach } from "../../../crds/stores/readable.js";
import { Refusal } from "../../../engine/errors.js";
import { parseArn } from "../../../engine/identity.js";
import { declaredResources } from "../../../engine/plan/capabilities.js";
import type { ParameterValue } from "../../../engine/plan/parameters.js";
import { checkTypesExist, type ExistingResource } from "../../../engine/plan/unknown-types.js";
import { checkDefinition, isServiceManaged } from "../../../engine/stack-sets/checks.js";
import { lowerCased } from "../../../engine/stack-sets/inputs.js";
import { rolesOf } from "../../../engine/stack-sets/roles.js";
import { setNameOf } from "../../../engine/stack-sets/state.js";
import { parseHeader, parseTemplate } from "../../../engine/template/parse.js";
import { MissingObject } from "../../../engine/template/url.js";
import { Hidden, Lost } from "../../../engine/values.js";
import { KubeError, retryOnConflict } from "../../../kube/errors.js";
import { ANY_ACCOUNT_CATALOG } from "../../../provisioners/registry/catalog.js";
import type { StoreContext, WorkContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { awaitRemoval } from "../../follow.js";
import type { PortsContext } from "../../ports.js";
import { page } from "../../protocols/paging.js";
import type { RequestContext } from "../../request-context.js";
import { storedTemplate, templateIn, type TemplateSource, templateText } from "../documents.js";
import { keptHidden, readParameters, readRole, readTags } from "../inputs.js";
import { toTags } from "../shapes.js";
import { checkDependsOn, nodesOf } from "../stack-sets/dependencies.js";
import { readTargets, storeValues } from "../stack-sets/inputs.js";
import {
  administratorContext,
  checkIdle,
  checkInstancesExist,
  deletedSets,
  findSet,
  type Found,
  isVisible,
  liveSets,
  organizationView,
  requireSet,
  setArnOf,
  type SetContext,
  setIdOf,
  startOperation,
  stateOf,
} from "../stack-sets/sets.js";
import { lastDriftCheck, toDriftDetails, toParameters, toSetSummary } from "../stack-sets/shapes.js";
import { MISSING, requireLiveStack, stateOf as stackStateOf } from "../stacks.js";

type DefinitionInput = Omit<api.CreateStackSetInput, "StackSetName">;

interface Basis {
  text: string;
  /** The previous definition. It supplies what the call leaves out, except for parameters and capabilities. */
  spec?: StackSetDefinitionSpec;
  parameters?: ParameterValue[];
  /** The resources that are deployed already. */
  existing?: ExistingResource[];
}

function permissionsOf(input: DefinitionInput, earlier: StackSetDefinitionSpec): StackSetDefinitionSpec {
  const permissionModel = input.PermissionModel ?? earlier.permissionModel;
  const kept = isServiceManaged({ permissionModel }) === isServiceManaged(earlier) ? earlier : {};
  return {
    permissionModel,
    administrationRoleARN: readRole(input.AdministrationRoleARN) ?? kept.administrationRoleARN,
    executionRoleName: input.ExecutionRoleName ?? kept.executionRoleName,
    autoDeployment: input.AutoDeployment ? lowerCased(input.AutoDeployment) : kept.autoDeployment,
  };
}

/** Validates the set's definition, and then stores its template and its hidden parameters. */
async function definitionOf(
  context: SetContext,
  input: DefinitionInput,
  { text, spec: earlier = {}, parameters: previous, existing }: Basis,
): Promise<StackSetDefinitionSpec> {
  const spec = {
    ...permissionsOf(input, earlier),
    description: input.Description ?? earlier.description,
    capabilities: input.Capabilities,
    tags: readTags(input.Tags) ?? earlier.tags,
    managedExecution: input.ManagedExecution?.Active ?? earlier.managedExecution,
  };
  if (context.isDelegated && !isServiceManaged(spec))
    throw new Refusal("A delegated administrator can have only SERVICE_MANAGED stack sets");
  const template = parseTemplate(text);
  checkTypesExist(template, { types: ANY_ACCOUNT_CATALOG.types, settings: context.account.settings }, existing);
  const values = readParameters(input.Parameters, previous);
  checkDefinition(spec, template, values, { types: ANY_ACCOUNT_CATALOG.types, view: await organizationView(context) });
  const { plain, secret } = await storeValues(context, template, values, keptHidden(input.Parameters, previous));
  const templateRef = await context.templates.put(await context.account.namespaceForWriting(), text);
  return { ...spec, template: undefined, templateRef, parameters: plain, parametersFrom: secret };
}

/** On AWS, StackSets has CloudFormation read the template, and passes on its client's whole message. */
function sentTemplate(caller: StoreContext & PortsContext & WorkContext, source: TemplateSource): Promise<string> {
  return templateText(caller, source).catch((error: unknown) => {
    if (!(error instanceof MissingObject)) throw error;
    throw new Refusal(
      `${error.message} (Service: AmazonCloudFormation; Status Code: 400; Error Code: ${error.code}; ` +
        `Request ID: ${caller.requestId}; Proxy: null)`,
    );
  });
}

/** A set that is made from a stack takes its template and parameters. */
async function definitionFrom(
  caller: StoreContext & PortsContext & WorkContext,
  context: SetContext,
  input: api.CreateStackSetInput,
): Promise<StackSetDefinitionSpec> {
  const { StackId, TemplateBody, TemplateURL } = input;
  if (StackId === undefined) return definitionOf(context, input, { text: await sentTemplate(caller, input) });
  if (TemplateBody ?? TemplateURL) throw new Refusal("You cannot specify both StackId and a template");
  const region = parseArn("stack", StackId)?.region ?? caller.location.region;
  const stack = await requireLiveStack(
    { ...caller, location: { ...caller.location, region } },
    StackId,
    MISSING.withId,
  );
  const { stable, capabilities, entries } = await stackStateOf(caller, stack);
  const Parameters = stable?.parameters.map(({ key }) => ({ ParameterKey: key, UsePreviousValue: true }));
  const text = await templateText(caller, { UsePreviousTemplate: true }, stack);
  return definitionOf(
    context,
    { Parameters, Capabilities: capabilities, ...input },
    { text, parameters: stable?.parameters, existing: entries },
  );
}

export async function CreateStackSet(
  input: api.CreateStackSetInput,
  caller: RequestContext,
): Promise<api.CreateStackSetOutput> {
  const { StackSetName: stackSetName = "", ClientRequestToken: token, StackId } = input;
  const context = await administratorContext(caller, input);
  const {
    client,
    account,
    location: { region },
  } = context;
  return retryOnConflict(async () => {
    const existing = (await liveSets(context)).find((set) => setNameOf(set) === stackSetName);
    if (existing && token !== undefined && existing.spec.token === token) return { StackSetId: setIdOf(existing) };
    if (existing) throw new AwsError("NameAlreadyExistsException", "StackSet already exists.", 409);
    const requests =
      StackId === undefined ? undefined : [{ id: randomUUID(), action: "Import" as const, stackIds: [StackId] }];
    const spec = { ...(await definitionFrom(caller, context, input)), stackSetName, region, token, requests };
    await checkDependsOn(context, { name: stackSetName }, spec);
    const namespace = await account.namespaceForWriting();
    for (const name of stackObjectNames(region, stackSetName)) {
      const holder = await client.get(STACK_SETS, namespace, name);
      if (holder && (holder.spec.region !== region || setNameOf(holder) !== stackSetName)) continue;
      // `stackSetName` is left out when it equals the object's name, so that `kubectl apply` of a manifest without it
      // still matches.
      const draft = {
        metadata: { namespace, name, finalizers: [STACK_SET_FINALIZER] },
        spec: { ...spec, stackSetName: name === stackSetName ? undefined : stackSetName },
      };
      return { StackSetId: setIdOf(await client.create(STACK_SETS, draft)) };
    }
    throw new KubeError(422, `other StackSets have taken the object names for ${stackSetName}`);
  });
}

async function basisOf(
  caller: StoreContext & PortsContext & WorkContext,
  input: api.UpdateStackSetInput,
  { context, set, state }: Found,
): Promise<Basis> {
  const { metadata, spec } = set;
  const isPrevious = input.UsePreviousTemplate && (input.TemplateBody ?? input.TemplateURL) === undefined;
  const text = isPrevious ? await templateIn(context, set) : await sentTemplate(caller, input);
  const hidden =
    spec.parametersFrom === undefined ? {} : await context.hiddenValues.get(metadata.namespace, spec.parametersFrom);
  const lost = hidden ? [] : Object.keys(state.definition?.parameters ?? {});
  const parameters = [
    ...Object.entries(hidden ?? {}).map(([key, value]) => ({ key, value: new Hidden(value) })),
    ...Object.entries(spec.parameters ?? {}).map(([key, value]) => ({ key, value })),
    ...lost.map((key) => ({ key, value: new Lost() })),
  ];
  const deployed =
    state.definition && (await storedTemplate(context, metadata.namespace, state.definition.templateRef));
  return { text, spec, parameters, existing: deployed ? declaredResources(parseHeader(deployed)) : [] };
}

export async function UpdateStackSet(
  input: api.UpdateStackSetInput,
  caller: RequestContext,
): Promise<api.UpdateStackSetOutput> {
  const targets = await readTargets(caller, input);
  return startOperation(caller, input, async (found) => {
    const { context, set, state } = found;
    if (input.Accounts ?? input.DeploymentTargets ?? input.Regions) await checkInstancesExist(found, targets);
    const changes = await definitionOf(context, input, await basisOf(caller, input, found));
    if (isServiceManaged(changes) !== isServiceManaged(set.spec) && state.instances.length > 0)
      throw new Refusal("PermissionModel cannot be modified while the stack set has stack instances");
    if (input.AutoDeployment)
      await checkDependsOn(context, { name: setNameOf(set), uid: setUidOf(set), earlier: state.definition }, changes);
    return { ...targets, action: "Update", changes };
  });
}

export function DeleteStackSet(input: api.DeleteStackSetInput, caller: RequestContext): Promise<void> {
  return retryOnConflict(async () => {
    const found = await findSet(caller, input);
    if (!found || found.state.deletedAt) return;
    const { context, set, state } = found;
    checkIdle(found);
    if (state.instances.length > 0) throw new AwsError("StackSetNotEmptyException", "StackSet is not empty", 409);
    await context.client.delete(STACK_SETS, set, { ifUnchanged: true });
    await awaitRemoval(context, STACK_SETS, set);
  });
}

export async function DescribeStackSet(
  input: api.DescribeStackSetInput,
  caller: RequestContext,
): Promise<api.DescribeStackSetOutput> {
  const found = await requireSet(caller, input);
  const { context, set, state } = found;
  const { templateRef, parameters, capabilities = [], tags } = state.definition ?? { ...set.spec, parameters: {} };
  const TemplateBody = await storedTemplate(context, set.metadata.namespace, templateRef);
  const declared = TemplateBody ? [...parseHeader(TemplateBody).parameters] : [];
  const defaults = declared.map(
    ([key, { default: value = "", noEcho }]) => [key, noEcho ? new Hidden(value) : value] as const,
  );
  return {
    StackSet: {
      ...toSetSummary(found, nodesOf(context, await liveSets(context))),
      ...rolesOf(state.definition, context.location),
      StackSetARN: setArnOf(context, set),
      TemplateBody,
      Parameters: toParameters({ ...Object.fromEntries(defaults), ...parameters }),
      Capabilities: capabilities,
      Tags: toTags(tags),
      StackSetDriftDetectionDetails: toDriftDetails(lastDriftCheck(state)),
      OrganizationalUnitIds: state.units.map(({ unitId }) => unitId),
      Regions: [...new Set(state.instances.map(({ region }) => region))],
    },
  };
}

export async function ListStackSets(
  input: api.ListStackSetsInput,
  caller: RequestContext,
): Promise<api.ListStackSetsOutput> {
  const context = await administratorContext(caller, input);
  const live = await liveSets(context);
  const sets = [
    ...(input.Status === "DELETED" ? [] : live),
    ...(input.Status === "ACTIVE" ? [] : await deletedSets(context)),
  ];
  const distinct = new Map<string, StackSet>(sets.map((set) => [setIdOf(set), set]));
  const found = await readEach([...distinct.values()], context.log, async (set) => ({
    context,
    set,
    state: await stateOf(context, set),
  }));
  // Before paging, or a token could name a set that the caller may not see.
  const { items, NextToken } = page(found.filter(isVisible), input.NextToken, {
    keyOf: ({ set }) => setIdOf(set),
    size: input.MaxResults,
  });
  const nodes = nodesOf(context, live);
  return { Summaries: items.map((one) => toSetSummary(one, nodes)), NextToken };
}

export async function ListStackSetAutoDeploymentTargets(
  input: api.ListStackSetAutoDeploymentTargetsInput,
  caller: RequestContext,
): Promise<api.ListStackSetAutoDeploymentTargetsOutput> {
  const { state } = await requireSet(caller, input);
  if (!isServiceManaged(state.definition))
    throw new Refusal("Auto-deployment targets are only available for service-managed stack sets");
  const { items, NextToken } = page(state.units, input.NextToken, {
    keyOf: ({ unitId }) => unitId,
    size: input.MaxResults,
  });
  return {
    Summaries: items.map(({ unitId, regions }) => ({ OrganizationalUnitId: unitId, Regions: regions })),
    NextToken,
  };
}
