// Reads the results of a stack's drift detections.
import type * as api from "@aws-sdk/client-cloudformation";
import { stackUidOf } from "../../crds/identities.js";
import { DRIFT_DETECTIONS } from "../../crds/kinds.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { ResourceDrift } from "../../crds/schemas/drift-detection.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { completed, findingsOf } from "../../crds/stores/drift-findings.js";
import { findingsStillValid } from "../../engine/drift.js";
import type { Entry } from "../../engine/lifecycle/state.js";
import type { AccountContext } from "../context.js";

/** The latest result for each of `entries` that has been checked. */
export async function latestFindings(
  { client }: AccountContext,
  stack: Stack,
  entries: Entry[],
): Promise<ResourceDrift[]> {
  if (!stack.status?.drift) return [];
  const detections = await client.list(DRIFT_DETECTIONS, {
    namespace: stack.metadata.namespace,
    labelSelector: `${LABELS.stackUid}=${stackUidOf(stack)}`,
  });
  return findingsStillValid(findingsOf(completed(detections)[0]), entries);
}

export function toResourceDrift(StackId: string | undefined, finding: ResourceDrift): api.StackResourceDrift {
  return {
    StackId,
    LogicalResourceId: finding.logicalId,
    PhysicalResourceId: finding.physicalId,
    ResourceType: finding.type,
    ModuleInfo: finding.module,
    ExpectedProperties: finding.expected,
    ActualProperties: finding.actual,
    PropertyDifferences: finding.differences,
    StackResourceDriftStatus: finding.status,
    DriftStatusReason: finding.reason,
    Timestamp: new Date(finding.time),
  };
}
