// On AWS a function or a bucket takes so long to make that a policy beside it is usually there first, even with no
// DependsOn. Here it may not be. So a resource that lacks a permission tries again while the rest of its stack is busy.
import { LRUCache } from "lru-cache";
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import { LABELS } from "../../crds/schemas/common.js";
import { resourceGroup } from "../cache-groups.js";
import type { Cached } from "../deps.js";
import { hasWork } from "./has-work.js";

export const POLICY_POLL_MS = 300;
/** Longer than the stack takes to start a resource once its dependencies are done. */
const QUIET_MS = 1500;
const MAX_WAIT_MS = 60_000;

export class PolicyWaits {
  /** By the resource's uid and its task's id. */
  private readonly waits = new LRUCache<string, { since: number; busyAt: number }>({ max: 10_000 });

  constructor(private readonly deps: Cached<"resources">) {}

  /** Called after each denial. */
  goesOn({ metadata }: CloudResource, task: ResourceTask): boolean {
    const [key, now] = [`${metadata.uid} ${task.id}`, Date.now()];
    const wait = this.waits.get(key) ?? { since: now, busyAt: now };
    this.waits.set(key, wait);
    const isBusy = this.deps.resources
      .group(resourceGroup(metadata.namespace, metadata.labels?.[LABELS.stackUid]))
      .some((other) => hasWork(other) && !this.waits.has(`${other.metadata.uid} ${other.spec.task?.id ?? ""}`));
    if (isBusy) wait.busyAt = now;
    return now - wait.busyAt < QUIET_MS && now - wait.since < MAX_WAIT_MS;
  }
}
