import type * as api from "@aws-sdk/client-cloudformation";
import { setUidOf } from "../../../crds/identities.js";
import { DRIFT_DETECTIONS } from "../../../crds/kinds.js";
import type { StackSetRequest } from "../../../crds/schemas/stack-set.js";
import { findingsOf } from "../../../crds/stores/drift-findings.js";
import { Refusal } from "../../../engine/errors.js";
import { parseArn } from "../../../engine/identity.js";
import { checkOverrides, checkTargets, isServiceManaged } from "../../../engine/stack-sets/checks.js";
import { entriesInFile } from "../../../engine/stack-sets/inputs.js";
import { detectionNameFor, instanceAt, siteKey, type StackInstance } from "../../../engine/stack-sets/state.js";
import { parseTemplate } from "../../../engine/template/parse.js";
import { AwsError } from "../../errors.js";
import { page } from "../../protocols/paging.js";
import type { RequestContext } from "../../request-context.js";
import { readDocument, templateIn } from "../documents.js";
import { toResourceDrift } from "../drift.js";
import { readParameters } from "../inputs.js";
import { unlessEmpty } from "../shapes.js";
import { readTargets, storeValues } from "../stack-sets/inputs.js";
import {
  checkInstancesExist,
  type Found,
  instanceNotFound,
  organizationView,
  requireSet,
  startOperation,
} from "../stack-sets/sets.js";
import { toInstance } from "../stack-sets/shapes.js";

const MAX_IMPORTS = { inline: 10, inFile: 200 };

async function overridesOf(
  { context, set }: Found,
  given: api.Parameter[] | undefined,
): Promise<Partial<StackSetRequest>> {
  if (!given) return {};
  const template = parseTemplate(await templateIn(context, set));
  const keys = (list: api.Parameter[]): string[] => list.map(({ ParameterKey = "" }) => ParameterKey);
  checkOverrides(template, keys(given));
  const { plain, secret } = await storeValues(context, template, readParameters(given, undefined));
  return {
    parameterOverrides: plain,
    parameterOverridesFrom: secret,
    keptOverrides: keys(given.filter(({ UsePreviousValue }) => UsePreviousValue)),
  };
}

export async function CreateStackInstances(
  input: api.CreateStackInstancesInput,
  caller: RequestContext,
): Promise<api.CreateStackInstancesOutput> {
  const targets = await readTargets(caller, input);
  return startOperation(caller, input, async (found) => {
    checkTargets(targets, found.set.spec, await organizationView(found.context), { creating: true });
    return { ...targets, ...(await overridesOf(found, input.ParameterOverrides)), action: "CreateInstances" };
  });
}

export async function UpdateStackInstances(
  input: api.UpdateStackInstancesInput,
  caller: RequestContext,
): Promise<api.UpdateStackInstancesOutput> {
  const targets = await readTargets(caller, input);
  return startOperation(caller, input, async (found) => {
    await checkInstancesExist(found, targets);
    return { ...targets, ...(await overridesOf(found, input.ParameterOverrides)), action: "UpdateInstances" };
  });
}

export async function DeleteStackInstances(
  input: api.DeleteStackInstancesInput,
  caller: RequestContext,
): Promise<api.DeleteStackInstancesOutput> {
  const targets = await readTargets(caller, input);
  return startOperation(caller, input, async ({ context, set }) => {
    checkTargets(targets, set.spec, await organizationView(context));
    return { ...targets, action: "DeleteInstances", retainStacks: input.RetainStacks };
  });
}

export async function ImportStacksToStackSet(
  input: api.ImportStacksToStackSetInput,
  caller: RequestContext,
): Promise<api.ImportStacksToStackSetOutput> {
  const { StackIds, StackIdsUrl, OrganizationalUnitIds: organizationalUnitIds } = input;
  if ((StackIds === undefined) === (StackIdsUrl === undefined))
    throw new Refusal("Exactly one of StackIds and StackIdsUrl must be specified");
  const stackIds = StackIds ?? entriesInFile(await readDocument(caller, StackIdsUrl ?? "", "StackIdsUrl"));
  const limit = StackIds ? MAX_IMPORTS.inline : MAX_IMPORTS.inFile;
  return startOperation(caller, input, ({ set }) => {
    if (stackIds.length > limit)
      throw new AwsError("LimitExceededException", `At most ${limit} stacks can be imported at once.`);
    if (stackIds.length === 0 || stackIds.some((id) => !parseArn("stack", id)))
      throw new Refusal("Each of StackIds must be a stack's ARN");
    if (isServiceManaged(set.spec) !== Boolean(organizationalUnitIds?.length))
      throw new Refusal("OrganizationalUnitIds must be specified for a SERVICE_MANAGED stack set, and for no other");
    return Promise.resolve({ action: "Import", stackIds, organizationalUnitIds });
  });
}

function requireInstance(
  { state }: Found,
  input: Pick<api.DescribeStackInstanceInput, "StackInstanceAccount" | "StackInstanceRegion">,
): StackInstance {
  const instance = instanceAt(state, {
    account: input.StackInstanceAccount ?? "",
    region: input.StackInstanceRegion ?? "",
  });
  if (!instance) throw instanceNotFound();
  return instance;
}

export async function DescribeStackInstance(
  input: api.DescribeStackInstanceInput,
  caller: RequestContext,
): Promise<api.DescribeStackInstanceOutput> {
  const found = await requireSet(caller, input);
  return { StackInstance: toInstance(found, requireInstance(found, input)) };
}

export async function ListStackInstances(
  input: api.ListStackInstancesInput,
  caller: RequestContext,
): Promise<api.ListStackInstancesOutput> {
  const found = await requireSet(caller, input);
  const isWanted = ({ account, region, detailed, lastOperationId, drift }: StackInstance): boolean => {
    const values = {
      DETAILED_STATUS: detailed,
      LAST_OPERATION_ID: lastOperationId,
      DRIFT_STATUS: drift?.status ?? "NOT_CHECKED",
    };
    const { StackInstanceAccount = account, StackInstanceRegion = region, Filters = [] } = input;
    return (
      StackInstanceAccount === account &&
      StackInstanceRegion === region &&
      Filters.every(({ Name, Values }) => !Name || values[Name] === Values)
    );
  };
  const { items, NextToken } = page(found.state.instances.filter(isWanted), input.NextToken, {
    keyOf: siteKey,
    size: input.MaxResults,
  });
  return { Summaries: items.map((instance) => toInstance(found, instance)), NextToken };
}

export async function ListStackInstanceResourceDrifts(
  input: api.ListStackInstanceResourceDriftsInput,
  caller: RequestContext,
): Promise<api.ListStackInstanceResourceDriftsOutput> {
  const found = await requireSet(caller, input);
  const { context, set, state } = found;
  const operation = state.operations.find(({ id, kind }) => id === input.OperationId && kind === "DetectDrift");
  if (!operation) throw new AwsError("OperationNotFoundException", "Detect Drift Operation not found", 404);
  const instance = requireInstance(found, input);
  // The detection is in the instance's account. Read it only if this operation was allowed to check that instance.
  const wasChecked = operation.items.some((item) => siteKey(item) === siteKey(instance) && item.drift);
  const holder = wasChecked ? await context.directory.holder(instance.account) : undefined;
  const detection =
    holder &&
    (await context.client.get(
      DRIFT_DETECTIONS,
      holder.metadata.name,
      detectionNameFor(setUidOf(set), operation.id, instance),
    ));
  const wanted = findingsOf(detection).filter(
    ({ status }) => unlessEmpty(input.StackInstanceResourceDriftStatuses)?.includes(status) ?? true,
  );
  const { items, NextToken } = page(wanted, input.NextToken, {
    keyOf: ({ logicalId }) => logicalId,
    size: input.MaxResults,
  });
  return { Summaries: items.map((finding) => toResourceDrift(instance.stackId, finding)), NextToken };
}
