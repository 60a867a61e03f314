import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { stackUidOf } from "../../../crds/identities.js";
import { DRIFT_DETECTIONS, STACKS } from "../../../crds/kinds.js";
import { LABELS } from "../../../crds/schemas/common.js";
import type { DriftDetection } from "../../../crds/schemas/drift-detection.js";
import { findingsOf } from "../../../crds/stores/drift-findings.js";
import { checkDetectable, entriesToCheck } from "../../../engine/drift.js";
import { Refusal } from "../../../engine/errors.js";
import { listedEntries } from "../../../engine/lifecycle/state.js";
import { currentStatus } from "../../../engine/lifecycle/statuses.js";
import { ownerReference } from "../../../kube/objects.js";
import type { AccountContext, StoreContext, WorkContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { loadCatalog } from "../../extensions/catalog.js";
import { follow } from "../../follow.js";
import { page } from "../../protocols/paging.js";
import { latestFindings, toResourceDrift } from "../drift.js";
import { unlessEmpty } from "../shapes.js";
import { findStack, identityOf, MISSING, requireLiveStack, requireStack, stateOf } from "../stacks.js";

/** How long DetectStackResourceDrift waits. Unlike DetectStackDrift, it must return the result itself. */
const SINGLE_CHECK_MS = 50_000;

async function startDetection(
  context: StoreContext,
  name: string | undefined,
  logicalIds: string[] | undefined,
  { mustCheck = false } = {},
): Promise<DriftDetection> {
  const stack = await requireLiveStack(context, name, MISSING.bracketed);
  const { stackId, stackName, region } = identityOf(context, stack);
  checkDetectable(stackId, currentStatus(stack));
  const entries = entriesToCheck(await stateOf(context, stack), stackName, logicalIds);
  const { types } = await loadCatalog(context, mustCheck ? entries.map(({ type }) => type) : [], stack);
  const unsupported = mustCheck && entries.find(({ type }) => !types(type).identifier);
  if (unsupported) throw new Refusal(`Drift detection is not supported for ResourceType [${unsupported.type}].`);
  const [{ namespace }, uid] = [stack.metadata, stackUidOf(stack)];
  const metadata = {
    namespace,
    name: randomUUID(),
    labels: { [LABELS.stackUid]: uid },
    ownerReferences: [ownerReference(STACKS, stack)],
  };
  return context.client.create(DRIFT_DETECTIONS, { metadata, spec: { stackName, region, logicalIds } });
}

function finished(
  context: AccountContext & WorkContext,
  detection: DriftDetection,
  timeoutMs: number,
): Promise<DriftDetection | undefined> {
  return follow(context, DRIFT_DETECTIONS, detection, { isDone: ({ status }) => Boolean(status), timeoutMs });
}

export async function DetectStackDrift(
  input: api.DetectStackDriftInput,
  context: StoreContext,
): Promise<api.DetectStackDriftOutput> {
  return {
    StackDriftDetectionId: (await startDetection(context, input.StackName, input.LogicalResourceIds)).metadata.name,
  };
}

export async function DetectStackResourceDrift(
  { StackName, LogicalResourceId = "" }: api.DetectStackResourceDriftInput,
  context: StoreContext & WorkContext,
): Promise<api.DetectStackResourceDriftOutput> {
  const detection = await finished(
    context,
    await startDetection(context, StackName, [LogicalResourceId], { mustCheck: true }),
    SINGLE_CHECK_MS,
  );
  if (!detection?.status) throw new AwsError("ServiceUnavailable", "Stackyard's operator did not answer.", 503);
  const finding = findingsOf(detection).find(({ logicalId }) => logicalId === LogicalResourceId);
  if (!finding) throw new Refusal(detection.status.reason ?? `Resource ${LogicalResourceId} has not been created.`);
  return { StackResourceDrift: toResourceDrift(detection.status.stackId, finding) };
}

export async function DescribeStackDriftDetectionStatus(
  { StackDriftDetectionId = "" }: api.DescribeStackDriftDetectionStatusInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeStackDriftDetectionStatusOutput> {
  const { client, account, location } = context;
  const found = account.namespace && (await client.get(DRIFT_DETECTIONS, account.namespace, StackDriftDetectionId));
  const detection =
    found &&
    found.spec.region === location.region &&
    (await finished(context, found, account.settings.settleSeconds * 1000));
  if (!detection) throw new Refusal(`Stack drift detection result [${StackDriftDetectionId}] does not exist`);
  const { metadata, spec } = detection;
  const status: Partial<DriftDetection["status"]> = detection.status ?? {};
  return {
    StackId: status.stackId ?? (await findStack(context, spec.stackName))?.status?.stackId,
    StackDriftDetectionId,
    DetectionStatus: status.detectionStatus ?? "DETECTION_IN_PROGRESS",
    DetectionStatusReason: status.reason,
    StackDriftStatus: status.stackDriftStatus,
    DriftedStackResourceCount: status.drifted?.length,
    Timestamp: new Date(status.time ?? metadata.creationTimestamp),
  };
}

export async function DescribeStackResourceDrifts(
  input: api.DescribeStackResourceDriftsInput,
  context: StoreContext,
): Promise<api.DescribeStackResourceDriftsOutput> {
  const stack = await requireStack(context, input.StackName, MISSING.withId);
  const findings = await latestFindings(context, stack, listedEntries(await stateOf(context, stack)));
  const wanted = findings.filter(
    ({ status }) => unlessEmpty(input.StackResourceDriftStatusFilters)?.includes(status) ?? true,
  );
  const { items, NextToken } = page(wanted, input.NextToken, {
    keyOf: ({ logicalId }) => logicalId,
    size: input.MaxResults,
  });
  return { StackResourceDrifts: items.map((finding) => toResourceDrift(stack.status?.stackId, finding)), NextToken };
}
