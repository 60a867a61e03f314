import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { STACK_SETS } from "../../../crds/kinds.js";
import type { StackSet } from "../../../crds/schemas/stack-set.js";
import { rolesOf } from "../../../engine/stack-sets/roles.js";
import { isUnfinished, pendingSetRequests, siteKey, withSetRequest } from "../../../engine/stack-sets/state.js";
import { retryOnConflict } from "../../../kube/errors.js";
import { AwsError } from "../../errors.js";
import { follow } from "../../follow.js";
import { page } from "../../protocols/paging.js";
import type { RequestContext } from "../../request-context.js";
import { requireOperation, requireSet, setIdOf, startOperation, stateOf } from "../stack-sets/sets.js";
import { toOperation } from "../stack-sets/shapes.js";

export function DetectStackSetDrift(
  input: api.DetectStackSetDriftInput,
  caller: RequestContext,
): Promise<api.DetectStackSetDriftOutput> {
  return startOperation(caller, input, () => Promise.resolve({ action: "DetectDrift" }));
}

export function StopStackSetOperation(input: api.StopStackSetOperationInput, caller: RequestContext): Promise<void> {
  return retryOnConflict(async () => {
    const { context, set, state } = await requireSet(caller, input);
    const operation = requireOperation(state, input.OperationId);
    if (!isUnfinished(operation))
      throw new AwsError("InvalidOperationException", `Cannot Stop since Operation is in ${operation.status}`);
    await context.client.update(
      STACK_SETS,
      withSetRequest(set, { id: randomUUID(), action: "Stop", operationId: operation.id }),
    );
  });
}

/** Waits up to `settleSeconds` for the operation to end, or for one of its stacks to start waiting, as for a signal. */
export async function DescribeStackSetOperation(
  input: api.DescribeStackSetOperationInput,
  caller: RequestContext,
): Promise<api.DescribeStackSetOperationOutput> {
  const { context, set, state } = await requireSet(caller, input);
  let operation = requireOperation(state, input.OperationId);
  if (isUnfinished(operation)) {
    const isDone = (latest: StackSet): boolean => {
      const { busy, waiting, operation: current } = latest.status ?? {};
      return (
        pendingSetRequests(latest).length === 0 && (!busy || waiting === true || current?.id !== input.OperationId)
      );
    };
    const latest = await follow(context, STACK_SETS, set, {
      isDone,
      timeoutMs: context.account.settings.settleSeconds * 1000,
    });
    operation = requireOperation(await stateOf(context, latest ?? set), input.OperationId);
  }
  return {
    StackSetOperation: {
      ...toOperation(operation),
      ...rolesOf(state.definition, context.location),
      StackSetId: setIdOf(set),
    },
  };
}

export async function ListStackSetOperations(
  input: api.ListStackSetOperationsInput,
  caller: RequestContext,
): Promise<api.ListStackSetOperationsOutput> {
  const { operations } = (await requireSet(caller, input)).state;
  // Operations that were queued together have the same `createdAt`, so their rank makes the paging key unique.
  const keyed = operations.map((operation) => {
    const rank = operations.filter(({ createdAt }) => createdAt === operation.createdAt).indexOf(operation);
    return { operation, key: operation.createdAt + String(rank).padStart(6, "0") };
  });
  const { items, NextToken } = page(keyed, input.NextToken, {
    keyOf: ({ key }) => key,
    descending: true,
    size: input.MaxResults,
  });
  return { Summaries: items.map(({ operation }) => toOperation(operation)), NextToken };
}

export async function ListStackSetOperationResults(
  input: api.ListStackSetOperationResultsInput,
  caller: RequestContext,
): Promise<api.ListStackSetOperationResultsOutput> {
  const operation = requireOperation((await requireSet(caller, input)).state, input.OperationId);
  const wanted = operation.items.filter(({ status }) =>
    (input.Filters ?? []).every(({ Values = status }) => Values === status),
  );
  const { items, NextToken } = page(wanted, input.NextToken, { keyOf: siteKey, size: input.MaxResults });
  const Summaries = items.map(({ account, region, status, reason, gate, unitId = "" }) => ({
    Account: account,
    Region: region,
    Status: status,
    StatusReason: reason,
    OrganizationalUnitId: unitId,
    AccountGateResult: gate && { Status: gate.status, StatusReason: gate.reason },
  }));
  return { Summaries, NextToken };
}
