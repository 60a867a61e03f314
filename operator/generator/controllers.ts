// Fills ResourceScans and GeneratedTemplates. Reading a whole account takes long, so it is done in the background. After
// a restart, or a restore from backup, it is simply done again.
import {
  type GeneratedTemplate,
  type GeneratedTemplateStatus,
  isGenerated,
  type ResourceScan,
  type ResourceScanStatus,
} from "../../crds/schemas/generator.js";
import { pack } from "../../crds/stores/packing.js";
import { bracketed, Refusal } from "../../engine/errors.js";
import type { Cache } from "../../kube/cache.js";
import { keyOf } from "../../kube/objects.js";
import type { WorkQueue } from "../../kube/work-queue.js";
import { isOutage } from "../../provisioners/live/errors.js";
import { isTerminating } from "../accounts.js";
import { Background } from "../background.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached } from "../deps.js";
import { generate, type GeneratorDeps } from "./generate.js";
import { scan } from "./scan.js";

/** On AWS a scan is never over when it is first asked about, and clients count on seeing it in progress. */
const MIN_SCAN_MS = 3000;
const MAX_RESULTS_LENGTH = 1_000_000;
const MAX_REASON_LENGTH = 4096;

type Deps = GeneratorDeps & QueueDeps & Cached<"scans" | "generatedTemplates">;

function packed(results: unknown): string {
  const text = pack(JSON.stringify(results));
  if (text.length > MAX_RESULTS_LENGTH) throw new Refusal("Stackyard: the result is too large to store.");
  return text;
}

/** An outage is waited out. */
function reasonOf(error: unknown): string {
  if (isOutage(error)) throw error;
  return (error as Error).message.slice(0, MAX_REASON_LENGTH);
}

async function scanStatus(deps: Deps, request: ResourceScan): Promise<Omit<ResourceScanStatus, "time">> {
  try {
    const { resources, skipped } = await scan(deps, request);
    const reason = `Stackyard: these types could not be listed. ${skipped.join("; ")}`.slice(0, MAX_REASON_LENGTH);
    return { phase: "COMPLETE", reason: skipped.length > 0 ? reason : undefined, results: packed(resources) };
  } catch (error) {
    return { phase: "FAILED", reason: reasonOf(error), results: packed([]) };
  }
}

async function templateStatus(deps: Deps, template: GeneratedTemplate): Promise<GeneratedTemplateStatus> {
  const observedGeneration = template.metadata.generation ?? 0;
  try {
    const generated = await generate(deps, template);
    const failed = generated.resources.flatMap((one) =>
      one.ResourceStatus === "FAILED" ? (one.LogicalResourceId ?? "") : [],
    );
    const results = packed(generated);
    if (failed.length === 0)
      return { phase: "COMPLETE", reason: "All resources complete", observedGeneration, results };
    const reason = `The following resource(s) could not be read: ${bracketed(failed)}`.slice(0, MAX_REASON_LENGTH);
    return { phase: "FAILED", reason, observedGeneration, results };
  } catch (error) {
    return { phase: "FAILED", reason: reasonOf(error), observedGeneration, results: packed({ resources: [] }) };
  }
}

interface Filling<T, Status> {
  controller: string;
  objects: Cache<T & (ResourceScan | GeneratedTemplate)>;
  isDone(object: T): boolean;
  work(object: T): Promise<Status>;
  /** Stores the result, or resolves to when it should be offered again. */
  finish(object: T, result: Status): Promise<number | undefined>;
}

function filler<T extends ResourceScan | GeneratedTemplate, Status>(
  deps: Deps,
  filling: Filling<T, Status>,
): WorkQueue {
  const { controller, objects } = filling;
  const background = new Background<Status>();
  const queue = controllerQueue(deps, { controller, concurrency: 4, objects }, async (key) => {
    const object = objects.get(key);
    if (!object || filling.isDone(object) || isTerminating(deps, object.metadata.namespace)) return undefined;
    const { uid, generation = 0 } = object.metadata;
    const polled = background.poll(`${uid} ${generation}`, () => filling.work(object));
    if ("value" in polled) return filling.finish(object, polled.value);
    void polled.until.then(() => queue.add(key));
    return undefined;
  });
  objects.onChange((object) => queue.add(keyOf(object)));
  return queue;
}

export function scanController(deps: Deps): WorkQueue {
  return filler<ResourceScan, Omit<ResourceScanStatus, "time">>(deps, {
    controller: "resource-scan",
    objects: deps.scans,
    isDone: ({ status }) => status !== undefined,
    work: (request) => scanStatus(deps, request),
    async finish(request, result) {
      const earliest = Date.parse(request.spec.time) + MIN_SCAN_MS;
      if (earliest > Date.now()) return earliest;
      await deps.scans.updateStatus({ ...request, status: { ...result, time: new Date().toISOString() } });
      return undefined;
    },
  });
}

export function generatedTemplateController(deps: Deps): WorkQueue {
  return filler<GeneratedTemplate, GeneratedTemplateStatus>(deps, {
    controller: "generated-template",
    objects: deps.generatedTemplates,
    isDone: isGenerated,
    work: (template) => templateStatus(deps, template),
    finish: (template, status) => deps.generatedTemplates.updateStatus({ ...template, status }).then(() => undefined),
  });
}
