// Adds the ports that have effects to those of engine-reads.ts. A preview may store Templates and run transforms. Only
// a step of a real operation may also reserve exports and imports.
import type { DeploymentSpec } from "../../crds/schemas/deployment.js";
import type { StackSources } from "../../crds/schemas/stack.js";
import type {
  EnginePorts,
  PreviewPorts,
  Reservations,
  StackHooks,
  TemplateWrites,
} from "../../engine/lifecycle/ports.js";
import type { Read } from "../../engine/replay.js";
import type { StackContext } from "../deps.js";
import type { HookRunner } from "../hooks/index.js";
import { stackHookReports } from "../hooks/stacks.js";
import { readTemplateUrl } from "../service-reads.js";
import type { TransformRunner } from "../transforms/index.js";
import { type EngineReadDeps, replayKey, runEngineReadOnly } from "./engine-reads.js";
import { reserveExports, reserveImport } from "./exports.js";
import { uploadFiles } from "./files.js";
import type { Interest } from "./interests.js";
import { requiredConfigMap, storeRequestedTemplate } from "./spec-inputs.js";

/** What it takes to run the engine with its effects. */
export type EngineDeps = EngineReadDeps & TransformRunner & HookRunner;

interface StepOptions {
  /** Why tasks could not be written to their CloudResources, by task id. */
  rejections: Map<string, string>;
  interests: Set<Interest>;
  /** Called when transforms or hooks that the step has started are finished. */
  wake: () => void;
}

function templateStorage(
  context: StackContext<EngineDeps>,
  spec: DeploymentSpec & StackSources,
  read: Read,
): Omit<TemplateWrites, "runTransforms"> {
  const { deps, stack, identity } = context;
  const { namespace } = stack.metadata;
  return {
    storeRequested() {
      for (const name of spec.filesFrom ?? []) {
        const configMap = requiredConfigMap(deps, namespace, name, read);
        read(`files/${name}`, () => uploadFiles(deps.connection, identity, configMap));
      }
      return storeRequestedTemplate(deps, namespace, spec, read);
    },
    storeNested: (url) =>
      read(replayKey("nested", url), async () =>
        deps.templates.put(namespace, await readTemplateUrl(deps.connection, identity, url)),
      ),
  };
}

/** Waits for transforms, so `runTransforms` never returns undefined. */
export function runEnginePreview<R>(
  context: StackContext<EngineDeps>,
  spec: DeploymentSpec,
  run: (ports: PreviewPorts, read: Read) => R,
): Promise<R> {
  const { deps } = context;
  return runEngineReadOnly(context, { spec }, (reads, read) => {
    const templates: TemplateWrites = {
      ...templateStorage(context, spec, read),
      runTransforms: (runId, job) => read("transforms", () => deps.transforms.run(context, runId, job)),
    };
    return run({ reads, templates }, read);
  });
}

/** Does not wait for transforms, so that a cancel or a timeout can act while they run. */
export function runEngine<R>(
  context: StackContext<EngineDeps>,
  { rejections, interests, wake }: StepOptions,
  run: (ports: EnginePorts) => R,
): Promise<R> {
  const { deps, stack } = context;
  const { spec } = stack;
  return runEngineReadOnly(context, { spec, rejections, interests }, (reads, read) => {
    const templates: TemplateWrites = {
      ...templateStorage(context, spec, read),
      runTransforms: (runId, job) => deps.transforms.poll(context, runId, job, wake),
    };
    const reservations: Reservations = {
      reserveImport: (name) => read(replayKey("reserve import", name), () => reserveImport(context, name)),
      reserveExports: (wanted) => read(replayKey("reserve exports", wanted), () => reserveExports(context, wanted)),
    };
    const hooks: StackHooks = { runOnStack: (request) => stackHookReports(context, request, wake) };
    return run({ reads, templates, reservations, hooks });
  });
}
