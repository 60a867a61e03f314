// Finding the StackSet that a call means, and starting an operation on it.
import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { regionalArn } from "../../../common/arns.js";
import { setUidOf } from "../../../crds/identities.js";
import { ORGANIZATIONS, SET_LEDGERS, STACK_SETS } from "../../../crds/kinds.js";
import { administersStackSets, type OrganizationView, viewOf } from "../../../crds/organizations.js";
import { LABELS } from "../../../crds/schemas/common.js";
import type { StackSet, StackSetRequest, StackSetSpec, Targets } from "../../../crds/schemas/stack-set.js";
import { Refusal } from "../../../engine/errors.js";
import { recombine } from "../../../engine/secrets.js";
import { checkTargets, isServiceManaged } from "../../../engine/stack-sets/checks.js";
import { operationFor } from "../../../engine/stack-sets/requests.js";
import {
  initialSetState,
  instanceAt,
  isUnfinished,
  pendingSetRequests,
  setNameOf,
  type SetOperation,
  type SetState,
  withSetRequest,
} from "../../../engine/stack-sets/state.js";
import { instancesFor, sitesFor } from "../../../engine/stack-sets/targets.js";
import { retryOnConflict } from "../../../kube/errors.js";
import { oldestFirst } from "../../../kube/objects.js";
import type { AccountContext, LocationContext, StoreContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { follow } from "../../follow.js";
import { portOf } from "../../ports.js";
import type { RequestContext } from "../../request-context.js";
import { PICKUP_MS } from "../settling.js";
import { isRetained } from "../stacks.js";
import { readPreferences } from "./inputs.js";

const MAX_QUEUED = 50;

interface Selector {
  StackSetName: string | undefined;
  CallAs?: api.CallAs;
}

/**
 * The context of the account that holds the stack sets. With `CallAs: DELEGATED_ADMIN` that is the management account.
 */
export interface SetContext extends RequestContext {
  /** The caller is a delegated administrator, who has only the management account's service-managed sets. */
  isDelegated: boolean;
}

export interface Found {
  context: SetContext;
  set: StackSet;
  state: SetState;
}

export async function administratorContext(
  context: RequestContext,
  { CallAs }: Pick<Selector, "CallAs">,
): Promise<SetContext> {
  if (CallAs !== "DELEGATED_ADMIN") return { ...context, isDelegated: false };
  const organization = await portOf(context, "organizations").find(context);
  const holder =
    organization &&
    administersStackSets(organization.spec, context.location.accountId) &&
    (await context.directory.holder(organization.metadata.name));
  if (!holder) throw new Refusal("Account used is not a delegated administrator");
  const namespace = holder.metadata.name;
  const account = { ...context.account, namespace, namespaceForWriting: () => Promise.resolve(namespace) };
  return {
    ...context,
    account,
    location: { ...context.location, accountId: organization.metadata.name },
    isDelegated: true,
  };
}

export async function organizationView({ client, location }: AccountContext): Promise<OrganizationView | undefined> {
  return viewOf(await client.get(ORGANIZATIONS, "", location.accountId));
}

export function setIdOf(set: StackSet): string {
  return `${setNameOf(set)}:${setUidOf(set)}`;
}

export function setArnOf({ location }: LocationContext, set: StackSet): string {
  return regionalArn(location, "cloudformation", `stackset/${setIdOf(set)}`);
}

/** The region's stack sets, without those that the operator has rejected because their names are invalid or taken. */
export async function liveSets({ client, account: { namespace }, location }: AccountContext): Promise<StackSet[]> {
  const objects = namespace ? await client.list(STACK_SETS, { namespace }) : [];
  return objects
    .filter(({ spec, status }) => spec.region === location.region && (!status || status.stackSetId))
    .sort(oldestFirst);
}

/** Deleted stack sets, each rebuilt from its ledger as a minimal StackSet object. */
export async function deletedSets(context: AccountContext): Promise<StackSet[]> {
  const { client, location } = context;
  const { namespace } = context.account;
  const ledgers = namespace ? await client.list(SET_LEDGERS, { namespace, labelSelector: LABELS.deleted }) : [];
  return ledgers
    .filter((ledger) => ledger.spec.region === location.region && isRetained(context, ledger))
    .map(({ metadata, spec: { stackSetName, region } }) => ({
      metadata: { ...metadata, uid: metadata.name },
      spec: { stackSetName, region },
      status: {},
    }));
}

export async function stateOf({ setLedgers }: StoreContext, set: StackSet): Promise<SetState> {
  const ledger = await setLedgers.get(set.metadata.namespace, setUidOf(set));
  const state = ledger ? (recombine(await setLedgers.open(ledger)) as SetState) : initialSetState();
  // Show the requests that the operator has yet to see as operations too, so that a caller reads its own write.
  const unseen = pendingSetRequests(set).filter(({ id }) => !state.handledRequests.includes(id));
  for (const operation of unseen.flatMap((request) => operationFor(request, new Date().toISOString()) ?? [])) {
    state.operations.push({ ...operation, status: state.operations.some(isUnfinished) ? "QUEUED" : "RUNNING" });
  }
  return state;
}

export function isVisible({ context, set, state }: Found): boolean {
  return !context.isDelegated || isServiceManaged(state.definition ?? set.spec);
}

/** A deleted set is found by its id only. It waits for the operator, so that a caller reads its own write. */
export async function findSet(caller: RequestContext, selector: Selector): Promise<Found | undefined> {
  const { StackSetName: name = "" } = selector;
  const context = await administratorContext(caller, selector);
  const isMeant = (set: StackSet): boolean => [setIdOf(set), setArnOf(context, set)].includes(name);
  const live = (await liveSets(context)).find((set) => setNameOf(set) === name || isMeant(set));
  const isDone = ({ metadata, status }: StackSet): boolean => status?.observedGeneration === metadata.generation;
  const set =
    (live && (await follow(context, STACK_SETS, live, { isDone, timeoutMs: PICKUP_MS }))) ??
    (name.includes(":") ? (await deletedSets(context)).find(isMeant) : undefined);
  const found = set && { context, set, state: await stateOf(context, set) };
  return found && isVisible(found) ? found : undefined;
}

function notFound({ StackSetName = "" }: Selector): AwsError {
  return new AwsError("StackSetNotFoundException", `StackSet ${StackSetName} not found`, 404);
}

export async function requireSet(caller: RequestContext, selector: Selector): Promise<Found> {
  const found = await findSet(caller, selector);
  if (!found) throw notFound(selector);
  return found;
}

export function requireOperation({ operations }: SetState, id: string | undefined): SetOperation {
  const operation = operations.find((one) => one.id === id);
  if (operation) return operation;
  throw new AwsError("OperationNotFoundException", "Operation not found", 404);
}

export function instanceNotFound(): AwsError {
  return new AwsError("StackInstanceNotFoundException", "StackInstance not found", 404);
}

/** Throws if a target has no instance, unless an unfinished operation may still create it. */
export async function checkInstancesExist({ context, set, state }: Found, targets: Targets): Promise<void> {
  const view = await organizationView(context);
  checkTargets(targets, set.spec, view);
  const isMissing = targets.organizationalUnitIds?.length
    ? instancesFor(state, targets, view).length === 0
    : sitesFor(targets, view).some((site) => !instanceAt(state, site));
  if (isMissing && !state.operations.some(isUnfinished)) throw instanceNotFound();
}

export function checkIdle({ context, set, state }: Found): void {
  const running = state.operations.find(isUnfinished);
  if (running)
    throw new AwsError(
      "OperationInProgressException",
      `Another Operation on StackSet ${setArnOf(context, set)} is in progress: ${running.id}`,
      409,
    );
}

interface OperationRequest extends Omit<StackSetRequest, "id" | "time" | "preferences"> {
  changes?: Partial<StackSetSpec>;
}

/** Starts the operation with one conditional write, so that of two racing callers exactly one wins. */
export function startOperation(
  caller: RequestContext,
  input: Selector & { OperationId?: string; OperationPreferences?: api.StackSetOperationPreferences },
  prepare: (found: Found) => Promise<OperationRequest>,
): Promise<{ OperationId: string }> {
  const { OperationId = randomUUID() } = input;
  const preferences = readPreferences(input.OperationPreferences);
  return retryOnConflict(async () => {
    const found = await requireSet(caller, input);
    const { context, set, state } = found;
    if (state.deletedAt ?? set.metadata.deletionTimestamp) throw notFound(input);
    if ([...state.operations, ...(set.spec.requests ?? [])].some(({ id }) => id === OperationId))
      throw new AwsError("OperationIdAlreadyExistsException", `Operation with Id ${OperationId} already exists`, 409);
    if (!set.spec.managedExecution) checkIdle(found);
    if (state.operations.filter(isUnfinished).length >= MAX_QUEUED)
      throw new AwsError("LimitExceededException", `At most ${MAX_QUEUED} operations can be queued on a stack set.`);
    const { changes, ...request } = await prepare(found);
    await context.client.update(
      STACK_SETS,
      withSetRequest(set, { ...request, id: OperationId, time: new Date().toISOString(), preferences }, changes),
    );
    return { OperationId };
  });
}
