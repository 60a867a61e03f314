// What hooks are shown of a whole stack, and of a change set.
import type { ResourceChange } from "@aws-sdk/client-cloudformation";
import type { JsonObject } from "../../common/json.js";
import type { HookModel } from "../../crds/extension-calls.js";
import type { ChangeSet } from "../../crds/schemas/change-set.js";
import type { HookReport } from "../../crds/schemas/hook-result.js";
import { changeSetNameOf } from "../../engine/change-sets/execution.js";
import { hookActionOf } from "../../engine/change-sets/hook-actions.js";
import type { StackHookRequest } from "../../engine/lifecycle/ports.js";
import type { StackContext, Templates } from "../deps.js";
import type { HookProgress, HookRunner } from "./index.js";

type Context = StackContext<HookRunner & Templates>;
type TemplateRefs = Pick<StackHookRequest, "templateRef" | "previousTemplateRef">;

async function templatesOf(
  { deps, stack }: Context,
  refs: TemplateRefs,
): Promise<Extract<HookModel, { template: string }>> {
  const read = async (ref: string): Promise<string> =>
    (await deps.templates.get(stack.metadata.namespace, ref)) ?? "{}";
  const { templateRef, previousTemplateRef } = refs;
  return {
    template: await read(templateRef),
    previousTemplate: previousTemplateRef && (await read(previousTemplateRef)),
  };
}

export function stackHookReports(context: Context, request: StackHookRequest, wake: () => void): HookReport[] {
  const { deps, stack, identity } = context;
  const { stackId, stackName } = identity;
  const { action, operationId, changeSetId, roleArn } = request;
  const { reports, until } = deps.hooks.poll({
    namespace: stack.metadata.namespace,
    location: identity,
    occasion: `${stackId} ${operationId}`,
    target: { operation: "STACK", action, name: "STACK", logicalId: stackName, stackId, changeSetId },
    stack: { name: stackName, roleArn },
    load: async () => ({ model: await templatesOf(context, request) }),
  });
  void until?.then(wake);
  return reports;
}

function toChangedResource(change: ResourceChange): JsonObject {
  return {
    logicalResourceId: change.LogicalResourceId ?? "",
    resourceType: change.ResourceType ?? "",
    action: hookActionOf(change) ?? "IMPORT",
    beforeContext: change.BeforeContext ?? null,
    afterContext: change.AfterContext ?? null,
  };
}

export interface Previewed {
  changeSetId: string;
  /** Differs when a change set from kubectl has been edited. */
  specDigest: string;
  templateRef: string;
  changes: ResourceChange[];
}

/** A change set is always being created, whatever it would do to its stack. */
export function changeSetHooks(context: Context, changeSet: ChangeSet, previewed: Previewed): HookProgress {
  const { deps, stack, identity } = context;
  const { changeSetId, specDigest, templateRef, changes } = previewed;
  const { stackId, stackName } = identity;
  const logicalId = changeSetNameOf(changeSet);
  return deps.hooks.poll({
    namespace: stack.metadata.namespace,
    location: identity,
    occasion: `${changeSetId} ${specDigest}`,
    target: { operation: "CHANGE_SET", action: "CREATE", name: "CHANGE_SET", logicalId, stackId, changeSetId },
    stack: { name: stackName, roleArn: changeSet.spec.roleARN ?? stack.status?.roleARN },
    async load() {
      const templates = await templatesOf(context, { templateRef, previousTemplateRef: stack.status?.templateRef });
      return { model: { ...templates, changedResources: changes.map(toChangedResource) } };
    },
  });
}
