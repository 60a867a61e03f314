// The data for each tab of the console's stack page.
import { stackUidOf } from "../../crds/identities.js";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { listedEntries, type StackState } from "../../engine/lifecycle/state.js";
import { currentStatus, pendingRequests } from "../../engine/lifecycle/statuses.js";
import { compile, type PlannedResource } from "../../engine/plan/blueprint.js";
import { maskDefaults } from "../../engine/template/masking.js";
import { parseTemplate } from "../../engine/template/parse.js";
import { storedTemplate } from "../cloudformation/documents.js";
import { latestFindings } from "../cloudformation/drift.js";
import { withReachableUrls } from "../cloudformation/output-urls.js";
import { identityOf, stateOf } from "../cloudformation/stacks.js";
import type { LocationContext, StoreContext, UrlContext } from "../context.js";
import type { RequestContext } from "../request-context.js";
import { failedChangeSet } from "./change-set-views.js";
import { recentOperations, rootCauses, toEventRow } from "./history.js";
import type { ResourceRow, StackRow, StackView, TemplateView, Views } from "./views.js";

export function toStackRow(context: LocationContext, stack: Stack): StackRow {
  const { stackId: id, stackName: name } = identityOf(context, stack);
  return { id, name, status: currentStatus(stack), parentId: stack.status?.parentId };
}

async function refusalOf(context: StoreContext, stack: Stack): Promise<string | undefined> {
  if (!stack.status?.conditions?.some(({ type, status }) => type === "Stalled" && status === "True")) return undefined;
  const { refusal, failure } = await stateOf(context, stack);
  return refusal === failure ? refusal : undefined;
}

export async function stackView(context: RequestContext & UrlContext, stack: Stack): Promise<StackView> {
  const { metadata, status } = stack;
  const operations = await recentOperations(context, stack);
  const last = operations.at(-1);
  const isBehind = (status?.observedGeneration ?? Infinity) < (metadata.generation ?? 0);
  return {
    ...toStackRow(context, stack),
    description: status?.description,
    isPending: !status || isBehind || pendingRequests(stack).length > 0,
    refusal: await refusalOf(context, stack),
    operations: operations.map((operation) => ({ ...operation, events: operation.events.map(toEventRow) })),
    causes: await rootCauses(context, stack, last),
    failedChangeSet: await failedChangeSet(context, stack, last),
    parameters: status?.parameters ?? [],
    outputs: await withReachableUrls(context, stack, status?.outputs ?? []),
  };
}

async function plannedResources(
  context: StoreContext,
  stack: Stack,
  { deployment }: StackState,
): Promise<PlannedResource[]> {
  const text = await storedTemplate(context, stack.metadata.namespace, deployment?.templateRef);
  if (!deployment || !text) return [];
  return [...compile(parseTemplate(text), { ...deployment, stack: identityOf(context, stack) }).resources.values()];
}

/** The stack's resources, including those that the operation has not started yet. */
export async function resourcesView(context: StoreContext, stack: Stack): Promise<ResourceRow[]> {
  const [{ namespace }, uid] = [stack.metadata, stackUidOf(stack)];
  const state = await stateOf(context, stack);
  const objects = await context.client.list(CLOUD_RESOURCES, { namespace, labelSelector: `${LABELS.stackUid}=${uid}` });
  const tiers = new Map(objects.map(({ spec, status }) => [spec.seed, status?.tier]));
  const rows = new Map<string, ResourceRow>();
  for (const { logicalId, type, needs } of await plannedResources(context, stack, state))
    rows.set(logicalId, { logicalId, type, needs, status: "NOT_STARTED" });
  for (const { logicalId, type, status, reason, physicalId, instance } of listedEntries(state)) {
    const [needs, tier] = [rows.get(logicalId)?.needs ?? [], tiers.get(instance?.seed ?? "")];
    rows.set(logicalId, { logicalId, type, status, reason, physicalId, tier, needs });
  }
  return [...rows.values()];
}

export async function templateView(context: StoreContext, { metadata, status }: Stack): Promise<TemplateView> {
  const read = async (ref: string | undefined): Promise<string> =>
    maskDefaults(await storedTemplate(context, metadata.namespace, ref));
  const inEffect = await read(status?.templateRef);
  const ref = status?.originalTemplateRef;
  return ref ? { original: await read(ref), processed: inEffect } : { original: inEffect };
}

export async function driftView(context: StoreContext, stack: Stack): Promise<Views["drift"]> {
  const findings = await latestFindings(context, stack, listedEntries(await stateOf(context, stack)));
  return { checkedAt: stack.status?.drift?.checkedAt, findings };
}
