// Runs an account's hooks in the background. Stacks, their resources, change sets and Cloud Control all poll here.
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { derivedUuid } from "../../common/derived-uuid.js";
import { hooksFor } from "../../crds/hooks.js";
import type { HookReport, HookResultSpec } from "../../crds/schemas/hook-result.js";
import { Background } from "../background.js";
import type { AwsAccess, KubeApi, Registry } from "../deps.js";
import { type Judged, resultOf } from "./invocation.js";

/** For each account. */
const CONCURRENCY = 8;
const MAX_DETAILS_LENGTH = 2048;

export interface HookProgress {
  /** One for each hook that applies. */
  reports: HookReport[];
  /** Set while one is running. Poll again after it. */
  until?: Promise<void>;
}

function reportOf(
  id: string,
  { typeName, versionId, failureMode, status, reason, annotations = [] }: HookResultSpec,
): HookReport {
  const lines = annotations
    .filter((one) => one.status === "FAILED")
    .map(({ annotationName, statusMessage = "", remediationMessage = "" }) =>
      `[${annotationName}] ${statusMessage} ${remediationMessage}`.trim(),
    );
  return {
    id,
    typeName,
    versionId,
    failureMode,
    status,
    reason,
    details: lines.join("\n").slice(0, MAX_DETAILS_LENGTH) || undefined,
  };
}

export class Hooks {
  private readonly results = new Background<HookReport>();
  private readonly limits = new LRUCache<string, LimitFunction>({ max: 1000, memoMethod: () => pLimit(CONCURRENCY) });

  constructor(private readonly deps: AwsAccess & KubeApi & Registry) {}

  /** Whether the namespace has any hook, on or off. Most have none, and need look no further. */
  existIn(namespace: string): boolean {
    return this.deps.registryTypes.inNamespace(namespace).some(({ spec }) => spec.kind === "HOOK");
  }

  poll(judged: Judged): HookProgress {
    const { namespace, location, occasion, target, stack } = judged;
    const types = this.deps.registryTypes.inNamespace(namespace).filter(({ spec }) => spec.region === location.region);
    const waits: Promise<void>[] = [];
    const reports = hooksFor(types, { ...target, stack }).map((hook): HookReport => {
      const { typeName } = hook.type.spec;
      const id = derivedUuid(namespace, occasion, typeName);
      const work = async (): Promise<HookReport> => reportOf(id, await resultOf(this.deps, id, hook, judged));
      const polled = this.results.poll(id, () => this.limits.memo(namespace)(work));
      if ("value" in polled) return polled.value;
      waits.push(polled.until);
      return {
        id,
        typeName,
        versionId: hook.versionId,
        failureMode: hook.configuration.FailureMode,
        status: "HOOK_IN_PROGRESS",
      };
    });
    return { reports, until: waits.length > 0 ? Promise.race(waits) : undefined };
  }
}

export interface HookRunner {
  hooks: Hooks;
}
