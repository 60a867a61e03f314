import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { STACK_REFACTORS } from "../../../crds/kinds.js";
import type { TypeCatalog } from "../../../crds/resource-type.js";
import { LABELS } from "../../../crds/schemas/common.js";
import { stackNameSchema } from "../../../crds/schemas/deployment.js";
import type { Move, Place, StackRefactor } from "../../../crds/schemas/stack-refactor.js";
import { Refusal } from "../../../engine/errors.js";
import { stackNameOf } from "../../../engine/lifecycle/spec.js";
import { parseHeader } from "../../../engine/template/parse.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { AccountContext, StoreContext, WorkContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { loadCatalog } from "../../extensions/catalog.js";
import { follow } from "../../follow.js";
import type { PortsContext } from "../../ports.js";
import { page } from "../../protocols/paging.js";
import { templateText } from "../documents.js";
import { toTags, unlessEmpty } from "../shapes.js";
import { MISSING, requireLiveStack } from "../stacks.js";

const MAX_STACKS = 5;

async function nameOf(context: StoreContext, nameOrArn = ""): Promise<string> {
  if (nameOrArn.startsWith("arn:")) return stackNameOf(await requireLiveStack(context, nameOrArn, MISSING.bracketed));
  if (stackNameSchema.safeParse(nameOrArn).success) return nameOrArn;
  throw new Refusal(`[${nameOrArn}] is not a valid stack name.`);
}

async function placeOf(context: StoreContext, location: api.ResourceLocation | undefined): Promise<Place> {
  return { stackName: await nameOf(context, location?.StackName), logicalId: location?.LogicalResourceId ?? "" };
}

export async function CreateStackRefactor(
  input: api.CreateStackRefactorInput,
  context: StoreContext & PortsContext,
): Promise<api.CreateStackRefactorOutput> {
  const { StackDefinitions = [], ResourceMappings = [] } = input;
  if (StackDefinitions.length < 1 || StackDefinitions.length > MAX_STACKS)
    throw new Refusal(`A refactor takes from 1 to ${MAX_STACKS} StackDefinitions.`);
  const given = await Promise.all(
    StackDefinitions.map(async (one) => ({
      stackName: await nameOf(context, one.StackName),
      text: await templateText(context, one),
    })),
  );
  for (const { text } of given) parseHeader(text);
  const mappings = await Promise.all(
    ResourceMappings.map(async (one) => ({
      source: await placeOf(context, one.Source),
      destination: await placeOf(context, one.Destination),
    })),
  );
  const namespace = await context.account.namespaceForWriting();
  const stacks = await Promise.all(
    given.map(async ({ stackName, text }) => ({
      stackName,
      templateRef: await context.templates.put(namespace, text),
    })),
  );
  const metadata = { namespace, name: randomUUID(), labels: { [LABELS.expires]: "true" } };
  const spec = {
    region: context.location.region,
    description: input.Description,
    stacks,
    mappings,
    enableStackCreation: input.EnableStackCreation,
  };
  await context.client.create(STACK_REFACTORS, { metadata, spec });
  return { StackRefactorId: metadata.name };
}

/** Reports EXECUTE_IN_PROGRESS as soon as `spec.execute` is set, before the operator has seen it. */
function executionStatusOf({ spec, status }: StackRefactor): api.StackRefactorExecutionStatus {
  return spec.execute && status?.executionStatus === "AVAILABLE"
    ? "EXECUTE_IN_PROGRESS"
    : (status?.executionStatus ?? "UNAVAILABLE");
}

/** Waits up to `settleSeconds` for the refactor's validation or execution to end. */
async function requireRefactor(context: AccountContext & WorkContext, id = ""): Promise<StackRefactor> {
  const { client, account, location } = context;
  const found = account.namespace && (await client.get(STACK_REFACTORS, account.namespace, id));
  const isDone = (one: StackRefactor): boolean =>
    one.status !== undefined && !executionStatusOf(one).endsWith("_IN_PROGRESS");
  const latest =
    found &&
    found.spec.region === location.region &&
    (await follow(context, STACK_REFACTORS, found, { isDone, timeoutMs: account.settings.settleSeconds * 1000 }));
  if (latest) return latest;
  throw new AwsError("StackRefactorNotFoundException", `Stack refactor [${id}] does not exist`, 404);
}

function summarize(refactor: StackRefactor): api.StackRefactorSummary {
  const { metadata, spec, status } = refactor;
  return {
    StackRefactorId: metadata.name,
    Description: spec.description,
    Status: status?.status ?? "CREATE_IN_PROGRESS",
    StatusReason: status?.statusReason,
    ExecutionStatus: executionStatusOf(refactor),
    ExecutionStatusReason: status?.executionStatusReason,
  };
}

export async function DescribeStackRefactor(
  input: api.DescribeStackRefactorInput,
  context: AccountContext & WorkContext,
): Promise<api.DescribeStackRefactorOutput> {
  const refactor = await requireRefactor(context, input.StackRefactorId);
  return { ...summarize(refactor), StackIds: refactor.status?.stacks?.map(({ stackId }) => stackId) ?? [] };
}

export function ExecuteStackRefactor(
  { StackRefactorId = "" }: api.ExecuteStackRefactorInput,
  context: AccountContext & WorkContext,
): Promise<void> {
  return retryOnConflict(async () => {
    const refactor = await requireRefactor(context, StackRefactorId);
    const status = executionStatusOf(refactor);
    if (status !== "AVAILABLE")
      throw new Refusal(
        `Stack refactor [${StackRefactorId}] cannot be executed in its current execution status of [${status}]`,
      );
    await context.client.update(STACK_REFACTORS, { ...refactor, spec: { ...refactor.spec, execute: true } });
  });
}

export async function ListStackRefactors(
  input: api.ListStackRefactorsInput,
  context: AccountContext,
): Promise<api.ListStackRefactorsOutput> {
  const { namespace } = context.account;
  const wanted = (namespace ? await context.client.list(STACK_REFACTORS, { namespace }) : []).filter(
    (one) =>
      one.spec.region === context.location.region &&
      (unlessEmpty(input.ExecutionStatusFilter)?.includes(executionStatusOf(one)) ?? true),
  );
  const keyOf = ({ metadata }: StackRefactor): string => metadata.creationTimestamp + metadata.name;
  const { items, NextToken } = page(wanted, input.NextToken, { keyOf, descending: true, size: input.MaxResults });
  return { StackRefactorSummaries: items.map(summarize), NextToken };
}

function toMoveAction(
  { source, destination, type, physicalId, manual }: Move,
  stackIds: Map<string, string>,
  types: TypeCatalog,
): api.StackRefactorAction {
  const located = ({ stackName, logicalId }: Place): api.ResourceLocation => ({
    StackName: stackIds.get(stackName),
    LogicalResourceId: logicalId,
  });
  const { stackName, logicalId } = destination;
  const tags = {
    "aws:cloudformation:logical-id": logicalId,
    "aws:cloudformation:stack-id": stackIds.get(stackName) ?? "",
    "aws:cloudformation:stack-name": stackName,
  };
  return {
    Action: "MOVE",
    Entity: "RESOURCE",
    PhysicalResourceId: physicalId,
    Description: "No configuration changes detected.",
    Detection: manual ? "MANUAL" : "AUTO",
    TagResources: types(type).takesTags ? toTags(tags) : [],
    UntagResources: [],
    ResourceMapping: { Source: located(source), Destination: located(destination) },
  };
}

export async function ListStackRefactorActions(
  input: api.ListStackRefactorActionsInput,
  context: AccountContext & WorkContext,
): Promise<api.ListStackRefactorActionsOutput> {
  const { stacks = [], moves = [] } = (await requireRefactor(context, input.StackRefactorId)).status ?? {};
  const stackIds = new Map(stacks.map(({ stackName, stackId }) => [stackName, stackId]));
  const { types } = await loadCatalog(
    context,
    moves.map(({ type }) => type),
  );
  const creations = stacks
    .filter(({ isNew }) => isNew)
    .map(({ stackId }): api.StackRefactorAction => ({
      ...{ Action: "CREATE", Entity: "STACK", Detection: "MANUAL", TagResources: [], UntagResources: [] },
      PhysicalResourceId: stackId,
      Description: `Stack ${stackId} created.`,
    }));
  const actions = [...creations, ...moves.map((move) => toMoveAction(move, stackIds, types))].map((action, index) => ({
    action,
    key: String(index).padStart(6, "0"),
  }));
  const { items, NextToken } = page(actions, input.NextToken, { keyOf: ({ key }) => key, size: input.MaxResults });
  return { StackRefactorActions: items.map(({ action }) => action), NextToken };
}
