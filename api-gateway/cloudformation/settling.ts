// Clients poll once at once, then sleep for 5 or 30 s. So that first poll is held until there is something to tell.
import { STACKS } from "../../crds/kinds.js";
import type { Kind, KubeObject } from "../../crds/kube/objects.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { currentStatus, isBusy, pendingRequests } from "../../operator/engine/lifecycle/statuses.js";
import type { Context } from "../service.js";

/** A running operator takes a request up within milliseconds. */
export const PICKUP_MS = 2000;

/** Follows an object until `isDone`, or for `timeoutMs`. Resolves to its latest version, or undefined if it has gone. */
export async function follow<T extends KubeObject>(
  { client, signal }: Context,
  kind: Kind<T>,
  object: T,
  { isDone, timeoutMs }: { isDone: (object: T) => boolean; timeoutMs: number },
): Promise<T | undefined> {
  if (timeoutMs <= 0 || isDone(object)) return object;
  const { namespace, name, uid, resourceVersion } = object.metadata;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutMs);
  try {
    const selection = { namespace, fieldSelector: `metadata.name=${name}` };
    for await (const event of client.watch(kind, selection, resourceVersion, AbortSignal.any([signal, limit.signal]))) {
      if (event.type === "DELETED") return undefined;
      if (event.type !== "BOOKMARK" && isDone(event.object)) return event.object;
    }
  } catch {
    // Out of time, or the watch broke. Either way the present state is a true answer.
  } finally {
    clearTimeout(timer);
  }
  const latest = await client.get(kind, namespace, name);
  return latest?.metadata.uid === uid ? latest : undefined;
}

function isTakenUp(stack: Stack): boolean {
  return stack.status !== undefined && pendingRequests(stack).length === 0;
}

/** Waits for the operator to take up the last request, so that a caller reads its own write. */
export async function takenUp(context: Context, stack: Stack): Promise<Stack> {
  return (await follow(context, STACKS, stack, { isDone: isTakenUp, timeoutMs: PICKUP_MS })) ?? stack;
}

/** Waits for the operation to end, unless it is itself waiting. Undefined if the Stack has gone. */
export function settled(context: Context, stack: Stack): Promise<Stack | undefined> {
  const holdMs = context.account.settings.settleSeconds * 1000;
  const isDone = (latest: Stack): boolean =>
    isTakenUp(latest) &&
    (holdMs === 0 ||
      !isBusy(currentStatus(latest)) ||
      Boolean(latest.status?.waiting ?? latest.status?.awaitingParent));
  return follow(context, STACKS, stack, { isDone, timeoutMs: holdMs || PICKUP_MS });
}
