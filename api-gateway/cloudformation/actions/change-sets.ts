import type * as api from "@aws-sdk/client-cloudformation";
import { CHANGE_SETS, STACKS } from "../../../crds/kinds.js";
import { orderKey } from "../../../engine/change-sets/diff.js";
import { changeSetNameOf, isExecuted, withExecution } from "../../../engine/change-sets/execution.js";
import { Refusal } from "../../../engine/errors.js";
import { onFailureOf } from "../../../engine/lifecycle/spec.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { CallerContext, LocationContext, StoreContext, WorkContext } from "../../context.js";
import { page } from "../../protocols/paging.js";
import {
  archive,
  changeSetIdOf,
  creationTimeOf,
  findChangeSet,
  type Found,
  listedChangeSets,
  previewOf,
  requireChangeSet,
} from "../change-sets.js";
import { onFailureFrom } from "../inputs.js";
import { checkNotSuspended, checkResumable, newRequest } from "../requests.js";
import { toDeploymentConfig, toParameters, toRollbackConfiguration, toTags, unlessEmpty } from "../shapes.js";
import { identityOf, MISSING, requireStack } from "../stacks.js";
import { repeated, tokenFields } from "../tokens.js";

/** AWS pages changes by their size, so that most change sets come whole. */
const PAGE_BYTES = 1_000_000;

function summarize(context: LocationContext, { changeSet, stack, executionStatus }: Found): api.ChangeSetSummary {
  const { spec, status } = changeSet;
  const { stackId, stackName } = spec.nested ?? identityOf(context, stack);
  return {
    StackId: stackId,
    StackName: stackName,
    ChangeSetId: changeSetIdOf(context, changeSet),
    ChangeSetName: changeSetNameOf(changeSet),
    Status: status?.status ?? "CREATE_IN_PROGRESS",
    StatusReason: status?.statusReason,
    ExecutionStatus: executionStatus,
    CreationTime: creationTimeOf(changeSet),
    Description: spec.description,
    ParentChangeSetId: spec.nested?.parentId,
    RootChangeSetId: spec.nested?.rootId,
    IncludeNestedStacks: spec.includeNestedStacks ?? false,
    ImportExistingResources: spec.importExistingResources,
  };
}

export async function DescribeChangeSet(
  input: api.DescribeChangeSetInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeChangeSetOutput> {
  const found = await requireChangeSet(context, input);
  const { spec, status } = found.changeSet;
  const preview = previewOf(found.changeSet);
  const changes = input.IncludePropertyValues ? preview.changesWithValues : preview.changes;
  const size = Math.max(1, Math.floor((changes.length * PAGE_BYTES) / JSON.stringify(changes).length));
  const { items, NextToken } = page(changes, input.NextToken, {
    keyOf: orderKey,
    size,
  });
  return {
    ...summarize(context, found),
    StatusReason: status?.statusReason ?? (input.IncludePropertyValues ? preview.warning : undefined),
    Parameters: toParameters(status?.parameters),
    Capabilities: spec.capabilities ?? [],
    NotificationARNs: spec.notificationARNs ?? [],
    Tags: unlessEmpty(toTags(spec.tags)),
    RollbackConfiguration: toRollbackConfiguration(spec.rollbackConfiguration),
    OnStackFailure: spec.onStackFailure,
    DeploymentMode: spec.revertDrift ? "REVERT_DRIFT" : undefined,
    StackDriftStatus: preview.drift,
    DeploymentConfig: toDeploymentConfig(spec.mode, onFailureOf(spec)),
    Changes: items.map((ResourceChange) => ({ Type: "Resource", ResourceChange })),
    NextToken,
  };
}

export async function ListChangeSets(
  input: api.ListChangeSetsInput,
  context: StoreContext,
): Promise<api.ListChangeSetsOutput> {
  const stack = await requireStack(context, input.StackName, MISSING.bracketed);
  const listed = await listedChangeSets(context, stack);
  const keyOf = ({ changeSet }: Found): string => creationTimeOf(changeSet).toISOString() + changeSet.metadata.uid;
  const { items, NextToken } = page(listed, input.NextToken, { keyOf });
  return { Summaries: items.map((found) => summarize(context, found)), NextToken };
}

export function ExecuteChangeSet(
  input: api.ExecuteChangeSetInput,
  context: StoreContext & WorkContext & CallerContext,
): Promise<void> {
  const { DisableRollback, RetainExceptOnCreate } = input;
  return retryOnConflict(async () => {
    const { changeSet, stack } = await requireChangeSet(context, input, { orExecuted: true });
    const { spec } = changeSet;
    const changeSetId = changeSetIdOf(context, changeSet);
    if (await repeated(context, stack, input, (earlier) => earlier.changeSetId === changeSetId)) return;
    if (DisableRollback !== undefined && spec.onStackFailure) {
      throw new Refusal("DisableRollback cannot be specified for a change set that was created with OnStackFailure.");
    }
    const request = { ...newRequest(context, "Update"), ...tokenFields(input), changeSetId };
    checkNotSuspended(stack, request);
    const executing = withExecution(stack, changeSet, request, {
      onFailure: onFailureFrom(DisableRollback) ?? spec.onFailure,
      retainExceptOnCreate: RetainExceptOnCreate ?? spec.retainExceptOnCreate,
    });
    checkResumable(context, stack, executing.spec);
    await context.client.update(STACKS, executing);
  });
}

export function DeleteChangeSet(input: api.DeleteChangeSetInput, context: StoreContext): Promise<void> {
  return retryOnConflict(async () => {
    const found = await findChangeSet(context, input);
    if (!found) return;
    if (found.changeSet.spec.nested) throw new Refusal("Nested change set must be deleted from its root change set.");
    const { executionStatus } = found;
    // The CDK deletes its change set by name before every deploy, so that must succeed even if the last one was
    // executed.
    const byArn = input.ChangeSetName?.startsWith("arn:");
    if (executionStatus === "EXECUTE_IN_PROGRESS" || (executionStatus === "EXECUTE_COMPLETE" && byArn)) {
      throw new Refusal(`Cannot delete ChangeSet in execution status ${executionStatus}`, "InvalidChangeSetStatus");
    }
    if (isExecuted(executionStatus) && !byArn) await archive(context, found);
    else await context.client.delete(CHANGE_SETS, found.changeSet);
  });
}
