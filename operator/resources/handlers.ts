// Who carries out a CloudResource's task. Most go to the type's provisioner. CloudFormation's own types need more than a
// provisioner has, such as other objects to watch, so the operator handles them itself. A new such kind is one entry here.
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import type { Cached } from "../deps.js";
import { nestedStackHandler } from "../nested/handler.js";
import { privateTypeHandler } from "../private-types/handler.js";
import { stackSetHandler } from "../stack-sets/handler.js";
import type { EngineDeps } from "../stacks/run-engine.js";
import type { ProvisionerDeps } from "./call-provisioner.js";
import { createOrUpdate } from "./create-or-update.js";
import { customResourceHandler } from "./custom/handler.js";
import type { ResourceHandler } from "./handler.js";
import { destroy } from "./removal.js";
import { importHandler, retagHandler } from "./takeover.js";
import { signalsHandler, waitHandleHandler } from "./waits/handlers.js";

/** All that any handler needs. */
export type HandlerDeps = EngineDeps & Cached<"changeSets" | "organizations" | "stackSets">;

/** The first that handles a task gets it. */
const HANDLERS: ResourceHandler<HandlerDeps>[] = [
  retagHandler,
  nestedStackHandler,
  importHandler,
  privateTypeHandler,
  customResourceHandler,
  stackSetHandler,
  waitHandleHandler,
  signalsHandler,
];

const provisionerHandler: ResourceHandler<ProvisionerDeps> = {
  handles: () => true,
  async advance(deps, resource, task) {
    if (task.action !== "Delete") return { outcome: "done", statusPatch: await createOrUpdate(deps, resource) };
    await destroy(deps, resource, task);
    return { outcome: "done", statusPatch: {} };
  },
};

export function handlerFor(
  deps: HandlerDeps,
  resource: CloudResource,
  task: ResourceTask,
): ResourceHandler<HandlerDeps> {
  return HANDLERS.find((handler) => handler.handles(resource, task, deps)) ?? provisionerHandler;
}

export function startHandlerWatches(deps: HandlerDeps, wake: (resource: CloudResource) => void): void {
  for (const handler of HANDLERS) handler.watch?.(deps, wake);
}
