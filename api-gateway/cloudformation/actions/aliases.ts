// A stack's alias is a label and an annotation on its object, so it is no edit of the stack, and ends with it.
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type * as api from "@aws-sdk/client-cloudformation";
import { aliasOf, withAlias } from "../../../crds/aliases.js";
import { stackUidOf } from "../../../crds/identities.js";
import { STACKS } from "../../../crds/kinds.js";
import type { Stack } from "../../../crds/schemas/stack.js";
import { Refusal } from "../../../engine/errors.js";
import { stackNameOf } from "../../../engine/lifecycle/spec.js";
import { KubeError, retryOnConflict } from "../../../kube/errors.js";
import type { StoreContext } from "../../context.js";
import { findStack, MISSING, requireLiveStack, stacksWithAlias } from "../stacks.js";

function dropAlias(context: StoreContext, holder: Stack, alias: string): Promise<void> {
  return retryOnConflict(async () => {
    const latest = await context.client.get(STACKS, holder.metadata.namespace, holder.metadata.name);
    if (latest && aliasOf(latest) === alias) await context.client.update(STACKS, withAlias(latest, undefined));
  });
}

export function SetAlias(
  { StackName, AliasName: alias = "" }: api.SetAliasInput,
  context: StoreContext,
): Promise<void> {
  return retryOnConflict(async () => {
    const stack = await requireLiveStack(context, StackName, MISSING.bracketed);
    const present = aliasOf(stack);
    if (present === alias) return;
    if (await findStack(context, alias))
      throw new Refusal(`A stack with the name or alias [${alias}] already exists`, "AlreadyExistsException");
    if (present !== undefined) {
      const message = `Stack [${stackNameOf(stack)}] already has the alias [${present}]. Remove it to set another.`;
      throw new Refusal(message, "LimitExceededException");
    }
    await context.client.update(STACKS, withAlias(stack, alias));
    // No one write can settle a race between two stacks, so whoever then finds another holder steps back.
    if ((await stacksWithAlias(context, alias)).every((one) => stackUidOf(one) === stackUidOf(stack))) return;
    await dropAlias(context, stack, alias);
    await sleep(randomInt(100));
    throw new KubeError(409, "Another stack took the same alias.");
  });
}

export async function RemoveAlias(
  { AliasName: alias = "" }: api.RemoveAliasInput,
  context: StoreContext,
): Promise<void> {
  const holders = await stacksWithAlias(context, alias);
  if (holders.length === 0) throw new Refusal(`Alias [${alias}] does not exist`);
  for (const holder of holders) await dropAlias(context, holder, alias);
}
