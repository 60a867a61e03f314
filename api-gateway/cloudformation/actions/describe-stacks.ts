import type * as api from "@aws-sdk/client-cloudformation";
import { aliasOf } from "../../../crds/aliases.js";
import { stackUidOf } from "../../../crds/identities.js";
import type { OutputStatus, Stack, StackStatus } from "../../../crds/schemas/stack.js";
import { readEach } from "../../../crds/stores/readable.js";
import { Refusal } from "../../../engine/errors.js";
import { isCustom } from "../../../engine/lifecycle/custom.js";
import { currentStatus, pendingRequests } from "../../../engine/lifecycle/statuses.js";
import { USER_INITIATED } from "../../../engine/lifecycle/transitions.js";
import { redact } from "../../../engine/secrets.js";
import { LIMITS } from "../../../engine/template/model.js";
import { MASK } from "../../../engine/values.js";
import type { LocationContext, StoreContext, UrlContext, WorkContext } from "../../context.js";
import { page, type Paging } from "../../protocols/paging.js";
import { withReachableUrls } from "../output-urls.js";
import { settled } from "../settling.js";
import { dateOf, toDeploymentConfig, toParameters, toRollbackConfiguration, toTags, unlessEmpty } from "../shapes.js";
import { identityOf, isDeleted, listStacks, MISSING, requireStack, stateOf } from "../stacks.js";

function creationTimeOf({ status, spec, metadata }: Stack): string {
  const times = [status?.creationTime, spec.requests?.[0]?.time, metadata.creationTimestamp];
  return (times.map(dateOf).find(Boolean) ?? new Date(0)).toISOString();
}

const NEWEST_FIRST: Paging<Stack> = { keyOf: (stack) => creationTimeOf(stack) + stackUidOf(stack), descending: true };

function summarize(context: LocationContext, stack: Stack): api.StackSummary {
  const { stackId, stackName } = identityOf(context, stack);
  const { status = {} } = stack;
  return {
    StackId: stackId,
    StackName: stackName,
    StackStatus: currentStatus(stack),
    StackStatusReason: pendingRequests(stack).length > 0 ? USER_INITIATED : status.stackStatusReason,
    TemplateDescription: status.description,
    CreationTime: new Date(creationTimeOf(stack)),
    LastUpdatedTime: dateOf(status.lastUpdatedTime),
    DeletionTime: dateOf(status.deletionTime),
    ParentId: status.parentId,
    RootId: status.rootId,
    DriftInformation: {
      StackDriftStatus: status.drift?.status ?? "NOT_CHECKED",
      LastCheckTimestamp: dateOf(status.drift?.checkedAt),
    },
    LastOperations: unlessEmpty(status.lastOperations)?.map(({ id, type }) => ({
      OperationId: id,
      OperationType: type,
    })),
  };
}

/** AWS shows an output in clear even if it is built from a NoEcho parameter, but masks a custom resource's NoEcho data. */
async function outputsOf(context: StoreContext, stack: Stack): Promise<OutputStatus[]> {
  const shown = stack.status?.outputs ?? [];
  if (!shown.some(({ value }) => value === MASK)) return shown;
  const { outputs, entries } = await stateOf(context, stack);
  const data = entries.filter(isCustom).map(({ instance }) => instance?.attributes ?? {});
  return outputs.map(({ value, ...output }) => ({
    ...output,
    value: typeof value === "string" ? value : redact(value.reveal(), data),
  }));
}

function describeOperation({ operation, changeSetId }: StackStatus): Partial<api.Stack> {
  return {
    ChangeSetId: changeSetId,
    DisableRollback: operation?.onFailure === "DO_NOTHING",
    DeploymentConfig: toDeploymentConfig(operation?.mode, operation?.onFailure),
    RetainExceptOnCreate: operation?.retainExceptOnCreate,
    DeletionMode: operation?.type === "DELETE_STACK" && operation.force ? "FORCE_DELETE_STACK" : undefined,
  };
}

async function describe(context: StoreContext & UrlContext, stack: Stack): Promise<api.Stack> {
  const { status = {}, spec } = stack;
  const { TemplateDescription: Description, ...summary } = summarize(context, stack);
  const outputs = await withReachableUrls(context, stack, await outputsOf(context, stack));
  return {
    ...summary,
    ...describeOperation(status),
    AliasName: aliasOf(stack),
    Description,
    DetailedStatus: status.detailedStatus,
    Parameters: toParameters(status.parameters),
    Outputs: unlessEmpty(outputs)?.map(({ key, value, description, exportName }) => ({
      OutputKey: key,
      OutputValue: value,
      Description: description,
      ExportName: exportName,
    })),
    Capabilities: unlessEmpty(status.capabilities),
    Tags: toTags(status.tags),
    NotificationARNs: status.notificationARNs ?? [],
    RoleARN: status.roleARN,
    RollbackConfiguration: toRollbackConfiguration(status.rollbackConfiguration),
    TimeoutInMinutes: status.timeoutInMinutes,
    EnableTerminationProtection: isDeleted(stack) ? undefined : (spec.terminationProtection ?? false),
  };
}

async function settledStack(context: StoreContext & WorkContext, name: string): Promise<Stack> {
  const stack = await settled(context, await requireStack(context, name, MISSING.withId));
  if (stack && isDeleted(stack) && !name.startsWith("arn:")) throw new Refusal(MISSING.withId(name));
  return stack ?? requireStack(context, name, MISSING.withId);
}

export async function DescribeStacks(
  { StackName, NextToken }: api.DescribeStacksInput,
  context: StoreContext & UrlContext & WorkContext,
): Promise<api.DescribeStacksOutput> {
  if (StackName !== undefined) return { Stacks: [await describe(context, await settledStack(context, StackName))] };
  const { items, ...rest } = page(await listStacks(context), NextToken, NEWEST_FIRST);
  return { Stacks: await readEach(items, context.log, (stack) => describe(context, stack)), ...rest };
}

export async function ListStacks(
  { StackStatusFilter, NextToken }: api.ListStacksInput,
  context: StoreContext & WorkContext,
): Promise<api.ListStacksOutput> {
  const wanted = (status: api.StackStatus): boolean => unlessEmpty(StackStatusFilter)?.includes(status) ?? true;
  const stacks = await listStacks(context, { withDeleted: wanted("DELETE_COMPLETE") });
  const { items, ...rest } = page(
    stacks.filter((stack) => wanted(currentStatus(stack))),
    NextToken,
    NEWEST_FIRST,
  );
  return { StackSummaries: items.map((stack) => summarize(context, stack)), ...rest };
}

/** AWS's default quotas. Only the one on outputs is enforced. */
export function DescribeAccountLimits(): api.DescribeAccountLimitsOutput {
  return {
    AccountLimits: [
      { Name: "StackLimit", Value: 2000 },
      { Name: "StackOutputsLimit", Value: LIMITS.outputs },
      { Name: "ConcurrentResourcesLimit", Value: 2500 },
    ],
  };
}
