// Implements the engine's `EngineReads` from the caches, the stores and the account's services. Nothing here writes.
import type { DeploymentSpec } from "../../crds/schemas/deployment.js";
import type { StackSources } from "../../crds/schemas/stack.js";
import { attempt, Refusal } from "../../engine/errors.js";
import type { EngineReads } from "../../engine/lifecycle/ports.js";
import { isDeclared } from "../../engine/lifecycle/spec.js";
import { type Read, replay } from "../../engine/replay.js";
import { separate } from "../../engine/secrets.js";
import { hasBackend } from "../../provisioners/live/connection.js";
import { settingsOf } from "../accounts.js";
import { catalogOf } from "../catalogs.js";
import type { Cached, KubeApi, Ledgers, StackContext, Templates } from "../deps.js";
import { checkEntries } from "../drift/check.js";
import { type InspectionDeps, presentAttributes } from "../resources/inspection.js";
import { requireServiceRole } from "../roles.js";
import { readSecret, readSsmParameter } from "../service-reads.js";
import { alarmStates } from "./alarms.js";
import { checkExports, exportNamed, readExport } from "./exports.js";
import { findImportId } from "./importing.js";
import { isMadeUp } from "../resources/made-up-values.js";
import type { Interest } from "./interests.js";
import { nameHolders } from "./name-holders.js";
import { observeResources } from "./observations.js";
import { requestedParameters, sourcesOf, storedTemplate } from "./spec-inputs.js";
import { stackOutput } from "./stack-output.js";

/** What it takes to answer the engine's reads. */
export type EngineReadDeps = InspectionDeps & KubeApi & Templates & Ledgers & Cached<"stacks" | "exports">;

interface ReadOptions {
  /** The Stack's own spec, or a ChangeSet's. */
  spec: DeploymentSpec & StackSources;
  /** Why tasks could not be written to their CloudResources, by task id. */
  rejections?: Map<string, string>;
  /** Collects what was looked for, so that a stack that has to wait is woken when that changes. */
  interests?: Set<Interest>;
}

/** The key under which `replay` remembers a call. `separate` keeps two hidden values from both reading as the mask. */
export function replayKey(...call: unknown[]): string {
  return JSON.stringify(separate(call));
}

/** Runs a synchronous function of the engine, loading what it reads as it goes. See `replay`. */
export async function runEngineReadOnly<R>(
  context: StackContext<EngineReadDeps>,
  { spec, rejections, interests }: ReadOptions,
  run: (reads: EngineReads, read: Read) => R,
): Promise<R> {
  const { deps, stack, identity } = context;
  const { namespace } = stack.metadata;
  const observations = await observeResources(deps, stack);
  const settings = settingsOf(deps, namespace);
  const { types } = catalogOf(deps, stack);
  const serviceRole = spec.roleARN ?? stack.status?.roleARN;

  return replay((read) => {
    const readOf = <T>(interest: Interest, key: string, load: () => Promise<T>): T => {
      interests?.add(interest);
      return read(key, load);
    };
    const reads: EngineReads = {
      types,
      settings,
      observe: ({ seed }) => observations.get(seed),
      presentAttributes: ({ seed }) =>
        read(replayKey("attributes", seed), () => presentAttributes(deps, namespace, seed)),
      rejection: ({ id }) => rejections?.get(id),
      checkServiceRole: () => read("service role", () => requireServiceRole(context, serviceRole)),
      requestedParameters: () => requestedParameters(deps, namespace, spec, read),
      sources: () => (isDeclared(stack) ? sourcesOf(deps, namespace, spec, read) : { missing: [] }),
      hasExport(name) {
        interests?.add(`export ${name}`);
        return exportNamed(context, name)?.spec.value !== undefined;
      },
      hasSecret(reference) {
        const load = (): Promise<string> => readSecret(deps.connection, identity, reference);
        return !(attempt(() => readOf("records", replayKey(reference), load)) instanceof Refusal);
      },
      template: (ref) => storedTemplate(deps, namespace, ref, read),
      ssmParameter: (name) =>
        readOf("records", replayKey("ssm", name), () => readSsmParameter(deps.connection, identity, name)),
      isMadeUp: (text) => isMadeUp(deps, namespace, text),
      nameHolders: (names) => read(replayKey("names", names), () => nameHolders(context, names)),
      drifts: (entries) => read("drifts", () => checkEntries(context, entries)),
      findImports: (resources) =>
        read("imports", () => Promise.all(resources.map((one) => findImportId(context, one)))),
      checkExports: (wanted) =>
        readOf("exports", replayKey("check exports", wanted), () => checkExports(context, wanted)),
      alarmStates: hasBackend(deps.connection, "monitoring")
        ? (arns) => read(replayKey("alarms", arns), () => alarmStates(context, arns))
        : undefined,
      lookup: (lookup) =>
        readOf("stacks", replayKey(lookup), () =>
          lookup.kind === "import" ? readExport(context, lookup.name) : stackOutput(context, lookup, serviceRole),
        ),
    };
    return run(reads, read);
  });
}
