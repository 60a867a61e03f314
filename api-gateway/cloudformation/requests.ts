// Starts an operation with one conditional write, so that of two racing callers exactly one wins.
import { randomUUID } from "node:crypto";
import { actorSchema } from "../../crds/credentials/sessions.js";
import { STACKS } from "../../crds/kinds.js";
import { stackObjectNames } from "../../crds/names.js";
import { newStack } from "../../crds/new-stack.js";
import type { DeploymentSpec } from "../../crds/schemas/deployment.js";
import type { Stack, StackRequest, StackSpec } from "../../crds/schemas/stack.js";
import { Refusal } from "../../engine/errors.js";
import { onFailureOf, stackNameOf, withRequest } from "../../engine/lifecycle/spec.js";
import {
  cannotUpdate,
  currentStatus,
  isPaused,
  isSuspended,
  refusalOf,
  SUSPENDED,
} from "../../engine/lifecycle/statuses.js";
import { KubeError } from "../../kube/errors.js";
import { actorOf } from "../auth/principal.js";
import type { AccountContext, CallerContext, LocationContext, WorkContext } from "../context.js";
import { awaitRemoval } from "../follow.js";
import { identityOf, isDeleted } from "./stacks.js";

export interface Started {
  StackId: string;
  OperationId: string;
}

type Action = StackRequest["action"];

export function newRequest(
  { principal }: CallerContext,
  action: Action,
  details: Partial<StackRequest> = {},
): StackRequest {
  const actor = actorOf(principal);
  const caller = actor && !actor.isRoot ? JSON.stringify(actorSchema.parse(actor)) : undefined;
  return { id: randomUUID(), action, time: new Date().toISOString(), caller, ...details };
}

export function checkAllowed(context: LocationContext, stack: Stack, action: Action): void {
  const refusal = refusalOf(action, currentStatus(stack), identityOf(context, stack));
  if (refusal) throw refusal;
}

/** A stack that failed with rollback disabled is updated only with rollback disabled again. */
export function checkResumable(context: LocationContext, stack: Stack, spec: DeploymentSpec): void {
  const status = currentStatus(stack);
  if (isPaused(status) && onFailureOf(spec) !== "DO_NOTHING")
    throw cannotUpdate(identityOf(context, stack).stackId, status);
}

/** The operator would hold the request, and the caller would wait for it without knowing why. */
export function checkNotSuspended({ spec }: Stack, request: StackRequest): void {
  if (isSuspended(spec, request)) throw new Refusal(SUSPENDED);
}

/** Fails with a conflict if the stack has changed since it was read. */
export async function submit(
  context: AccountContext,
  stack: Stack,
  request: StackRequest,
  changes?: Partial<StackSpec>,
): Promise<Started> {
  checkNotSuspended(stack, request);
  await context.client.update(STACKS, withRequest(stack, request, changes));
  return { StackId: identityOf(context, stack).stackId, OperationId: request.id };
}

/** Fails with a conflict if the name has been taken since it was looked up. */
export async function createStackObject(
  context: AccountContext & WorkContext,
  stackName: string,
  spec: Omit<StackSpec, "region">,
): Promise<Stack> {
  const { client, location, account } = context;
  const { region } = location;
  const namespace = await account.namespaceForWriting();
  for (const name of stackObjectNames(region, stackName)) {
    const holder = await client.get(STACKS, namespace, name);
    if (holder && (holder.spec.region !== region || stackNameOf(holder) !== stackName)) continue;
    // The object of a deleted stack is about to go.
    if (holder && isDeleted(holder)) await awaitRemoval(context, STACKS, holder);
    return client.create(STACKS, newStack(namespace, name, { ...spec, stackName, region }));
  }
  throw new KubeError(422, `other Stacks have taken the object names for ${stackName}`);
}
