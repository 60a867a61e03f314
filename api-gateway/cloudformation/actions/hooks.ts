// Which hooks a change set will meet, and what hooks have said.
import type * as api from "@aws-sdk/client-cloudformation";
import type { Location } from "../../../common/regions.js";
import { hooksFor } from "../../../crds/hooks.js";
import { HOOK_RESULTS } from "../../../crds/kinds.js";
import { typeArnOf } from "../../../crds/registry.js";
import type { HookResult } from "../../../crds/schemas/hook-result.js";
import { changeSetNameOf } from "../../../engine/change-sets/execution.js";
import { hookActionOf } from "../../../engine/change-sets/hook-actions.js";
import { Refusal } from "../../../engine/errors.js";
import type { AccountContext, StoreContext, WorkContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { storedTypes } from "../../extensions/catalog.js";
import { page } from "../../protocols/paging.js";
import { changeSetIdOf, previewOf, requireChangeSet } from "../change-sets.js";
import { identityOf } from "../stacks.js";

export async function DescribeChangeSetHooks(
  input: api.DescribeChangeSetHooksInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeChangeSetHooksOutput> {
  const { changeSet, stack } = await requireChangeSet(context, input);
  const { spec, status } = changeSet;
  const { stackId, stackName } = spec.nested ?? identityOf(context, stack);
  const types = await storedTypes(context);
  const actingStack = { name: stackName, roleArn: spec.roleARN ?? stack.status?.roleARN };
  const hooks = previewOf(changeSet).changes.flatMap((change): api.ChangeSetHook[] => {
    const { LogicalResourceId, ResourceType: name = "", Action } = change;
    // What an update removes goes in its cleanup, which no hook sees.
    const action = Action === "Remove" ? undefined : hookActionOf(change);
    if (!action || LogicalResourceId !== (input.LogicalResourceId ?? LogicalResourceId)) return [];
    return hooksFor(types, { operation: "RESOURCE", action, name, stack: actingStack }).map((hook) => ({
      InvocationPoint: "PRE_PROVISION",
      FailureMode: hook.configuration.FailureMode,
      TypeName: hook.type.spec.typeName,
      TypeVersionId: hook.versionId,
      TypeConfigurationVersionId: String(hook.configurationRevision),
      TargetDetails: {
        TargetType: "RESOURCE",
        ResourceTargetDetails: { LogicalResourceId, ResourceType: name, ResourceAction: Action },
      },
    }));
  });
  const keyOf = ({ TargetDetails, TypeName = "" }: api.ChangeSetHook): string =>
    `${TargetDetails?.ResourceTargetDetails?.LogicalResourceId ?? ""} ${TypeName}`;
  const { items, NextToken } = page(hooks, input.NextToken, { keyOf });
  return {
    ChangeSetId: changeSetIdOf(context, changeSet),
    ChangeSetName: changeSetNameOf(changeSet),
    StackId: stackId,
    StackName: stackName,
    Status: status ? "PLANNED" : "PLANNING",
    Hooks: items,
    NextToken,
  };
}

function targetIdOf({ spec: { target } }: HookResult): string | undefined {
  return target.operation === "CHANGE_SET" ? target.changeSetId : (target.requestToken ?? target.stackId);
}

function summarize(location: Location, result: HookResult): api.HookResultSummary {
  const { metadata, spec } = result;
  return {
    HookResultId: metadata.name,
    InvocationPoint: "PRE_PROVISION",
    FailureMode: spec.failureMode,
    TypeName: spec.typeName,
    TypeArn: typeArnOf(location, { kind: "HOOK", typeName: spec.typeName }),
    TypeVersionId: spec.versionId,
    TypeConfigurationVersionId: String(spec.configurationRevision),
    Status: spec.status,
    HookStatusReason: spec.reason,
    HookCategory: "CUSTOM",
    InvokedAt: new Date(spec.time),
    TargetType: spec.target.operation,
    TargetId: targetIdOf(result),
    HookExecutionTarget: spec.target.stackId ?? spec.target.requestToken,
  };
}

export async function ListHookResults(
  input: api.ListHookResultsInput,
  { client, account: { namespace }, location }: AccountContext,
): Promise<api.ListHookResultsOutput> {
  const { TargetType, TargetId } = input;
  if (TargetType === "STACK" || TargetType === "RESOURCE") throw new Refusal(`Invalid TargetType: ${TargetType}`);
  if ((TargetType === undefined) !== (TargetId === undefined))
    throw new Refusal("TargetType and TargetId must be specified together.");
  const filters = { ...input, TypeArn: input.TypeArn?.replace(/\/$/, "") };
  const names = ["TargetType", "TargetId", "TypeArn", "Status", "HookCategory"] as const;
  const results = (namespace ? await client.list(HOOK_RESULTS, { namespace }) : [])
    .filter(({ spec }) => spec.region === location.region)
    .map((result) => summarize(location, result))
    .filter((summary) => names.every((name) => summary[name] === (filters[name] ?? summary[name])));
  const keyOf = ({ InvokedAt, HookResultId = "" }: api.HookResultSummary): string =>
    `${InvokedAt?.toISOString() ?? ""} ${HookResultId}`;
  const { items, NextToken } = page(results, input.NextToken, { keyOf, descending: true });
  return { TargetType, TargetId, HookResults: items, NextToken };
}

export async function GetHookResult(
  { HookResultId }: api.GetHookResultInput,
  { client, account: { namespace }, location }: AccountContext,
): Promise<api.GetHookResultOutput> {
  const result = namespace && HookResultId ? await client.get(HOOK_RESULTS, namespace, HookResultId) : undefined;
  if (result?.spec.region !== location.region)
    throw new AwsError("HookResultNotFound", "The hook result was not found.", 404);
  const { originalTypeName, target, annotations = [] } = result.spec;
  return {
    ...summarize(location, result),
    OriginalTypeName: originalTypeName,
    Target: {
      // The SDK's type has only RESOURCE.
      TargetType: (target.operation === "CLOUD_CONTROL" ? "RESOURCE" : target.operation) as api.HookTargetType,
      TargetTypeName: target.name,
      TargetId: target.logicalId,
      Action: target.action,
    },
    Annotations: annotations.map((one) => ({
      AnnotationName: one.annotationName,
      Status: one.status,
      StatusMessage: one.statusMessage,
      RemediationMessage: one.remediationMessage,
      RemediationLink: one.remediationLink,
      SeverityLevel: one.severityLevel,
    })),
  };
}
