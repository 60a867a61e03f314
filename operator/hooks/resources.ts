// Holds a stack's task back until the hooks on its resource have passed it. As on AWS, no hook sees a rollback, a
// cleanup or an import.
import { locate } from "../../common/regions.js";
import type { HookModel } from "../../crds/extension-calls.js";
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import type { HookAction } from "../../crds/schemas/hook-result.js";
import { hookFailure } from "../../engine/lifecycle/hooks.js";
import type { StackState } from "../../engine/lifecycle/state.js";
import { reveal, type Value, type ValueObject } from "../../engine/values.js";
import { prepareProperties } from "../../provisioners/registry/index.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { stackAt } from "../cache-groups.js";
import { modelOf } from "../catalogs.js";
import type { Cached, HiddenValues, Ledgers, Registry } from "../deps.js";
import type { Progress } from "../resources/progress.js";
import { openDefinition } from "../stacks/observations.js";
import type { HookProgress, HookRunner } from "./index.js";

const LOG_POLL_MS = 100;

type Deps = HookRunner & HiddenValues & Ledgers & Registry & Cached<"stacks">;

/** Dynamic references stay as they are written. */
export function resourceModel(
  model: TypeModel,
  properties: ValueObject,
  previous?: ValueObject,
): { model: HookModel; secrets: Value } {
  const shown = {
    properties: prepareProperties(model, reveal(properties), {}),
    previous: previous && prepareProperties(model, reveal(previous), {}),
  };
  return { model: shown, secrets: [properties, previous ?? null] };
}

function actionOf({ spec, status }: CloudResource, task: ResourceTask, state: StackState): HookAction | undefined {
  if (task.rollback || task.undoing || !state.entries.some((entry) => entry.task?.id === task.id)) return undefined;
  if (task.action === "Delete")
    return state.status === "DELETE_IN_PROGRESS" && status?.physicalId !== undefined ? "DELETE" : undefined;
  if (state.status === "IMPORT_IN_PROGRESS" || task.adopt) return undefined;
  if (task.action === "Update") return spec.previous && "UPDATE";
  return task.action === "Create" ? "CREATE" : undefined;
}

/** Whether hooks kept the resource's last task, or else the one with this id, from its provisioner. */
export function wasBlocked({ spec, status }: CloudResource, taskId = spec.task?.id): boolean {
  const { hooks } = status ?? {};
  return hooks !== undefined && hooks.taskId === taskId && !hooks.passed;
}

function wasNeverMade(resource: CloudResource): boolean {
  const { physicalId, hooks } = resource.status ?? {};
  return physicalId === undefined && wasBlocked(resource, hooks?.taskId);
}

/** A task that is under way is not judged by a hook that has been turned on since. */
function isPastHooks({ status }: CloudResource, task: ResourceTask): boolean {
  if (status?.hooks?.taskId === task.id) return status.hooks.passed;
  return status?.taskId === task.id && !status.fault;
}

/** A deleted CloudResource takes its status with it, so a delete waits until its stack has logged the verdicts. */
function progressAt(task: ResourceTask, { reports, until }: HookProgress, { entries }: StackState): Progress {
  const reason = until ? undefined : hookFailure(reports);
  const logged = entries.find((entry) => entry.task?.id === task.id)?.task?.hooks;
  const isLogged = task.action !== "Delete" || reports.every(({ id, status }) => logged?.[id] === status);
  const hooks = { taskId: task.id, reports, passed: !until && reason === undefined && isLogged };
  if (reason !== undefined) return { outcome: "failed", statusPatch: { hooks, reason } };
  const wakeAt = until ? undefined : Date.now() + LOG_POLL_MS;
  return { outcome: "pending", statusPatch: { phase: "Working", hooks, reason }, until, wakeAt };
}

/** Undefined once the task may go on. */
export async function awaitHooks(
  deps: Deps,
  resource: CloudResource,
  task: ResourceTask,
): Promise<Progress | undefined> {
  const { metadata, spec, status } = resource;
  const { namespace } = metadata;
  // A custom resource's provider must not hear of such a delete.
  if (task.action === "Delete" && wasNeverMade(resource)) return { outcome: "done", statusPatch: {} };
  const isAtHooks = status?.hooks?.taskId === task.id;
  if (isPastHooks(resource, task) || !(isAtHooks || deps.hooks.existIn(namespace))) return undefined;
  const stack = stackAt(deps, namespace, spec.region, spec.stackName);
  const state = stack && (await deps.ledgerCache.state(stack));
  const action = state && actionOf(resource, task, state);
  if (!action) return isAtHooks ? { outcome: "pending" } : undefined;
  const { type: name, logicalId, stackId } = spec;
  const { reports, until } = deps.hooks.poll({
    namespace,
    location: locate(spec.accountId, spec.region),
    occasion: task.id,
    target: { operation: "RESOURCE", action, name, logicalId, stackId, changeSetId: state.operation?.changeSetId },
    stack: { name: spec.stackName, roleArn: state.roleARN },
    async load() {
      const { properties } = await openDefinition(deps, namespace, spec.definition);
      const before =
        action === "UPDATE" && spec.previous ? await openDefinition(deps, namespace, spec.previous) : undefined;
      return resourceModel(modelOf(deps, resource), properties, before?.properties);
    },
  });
  if (reports.length === 0 && !isAtHooks) return undefined;
  return progressAt(task, { reports, until }, state);
}
