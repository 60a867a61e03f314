// What a stack set's ledger stores. Changing a field's meaning needs a new ledger format.
import { derivedUuid } from "../../common/derived-uuid.js";
import type { StackDriftStatus } from "../../crds/schemas/drift-detection.js";
import type {
  Preferences,
  StackSet,
  StackSetDefinitionSpec,
  StackSetRequest,
  Targets,
} from "../../crds/schemas/stack-set.js";
import type { Hidden } from "../values.js";

export type Parameters = Record<string, string | Hidden>;

export interface SetDefinition extends Omit<StackSetDefinitionSpec, "template" | "parameters" | "parametersFrom"> {
  templateRef: string;
  parameters: Parameters;
}

/** Where a stack instance is: an account and a region. */
export interface Site {
  account: string;
  region: string;
  /** The targeted unit through which the account is reached. */
  unitId?: string;
}

export type ResultStatus = "PENDING" | "RUNNING" | "SUCCEEDED" | "FAILED" | "CANCELLED";

export interface StackInstance extends Site {
  stackName: string;
  stackId?: string;
  overrides: Parameters;
  /** The revision of the definition that its stack has. */
  deployed?: number;
  detailed: ResultStatus | "INOPERABLE" | "SKIPPED_SUSPENDED_ACCOUNT" | "FAILED_IMPORT";
  reason?: string;
  lastOperationId: string;
  drift?: { status: StackDriftStatus; time: string };
}

/** What came of an account's gate function. */
export interface GateResult {
  status: "SUCCEEDED" | "FAILED" | "SKIPPED";
  reason?: string;
}

/** One instance's part in an operation. */
export interface Item extends Site {
  status: ResultStatus;
  reason?: string;
  /** The parameter overrides that the instance gets when the operation starts. */
  overrides?: Parameters;
  /** Why it fails when the operation starts, without being tried. */
  obstacle?: string;
  /** Import: the stack. */
  stackId?: string;
  drift?: StackDriftStatus;
  /** Stored before the stack is touched, so that the gate is not asked again once it has been. */
  gate?: GateResult;
}

export interface SetOperation {
  id: string;
  kind: "Create" | "Update" | "Delete" | "DetectDrift" | "Import";
  status: "QUEUED" | "RUNNING" | "STOPPING" | "STOPPED" | "SUCCEEDED" | "FAILED";
  reason?: string;
  createdAt: string;
  endedAt?: string;
  preferences: Preferences;
  targets?: Targets;
  retainStacks?: boolean;
  /**
   * Kept until the operation starts. Its items are worked out only then, since an earlier operation may change them.
   */
  request?: StackSetRequest;
  /** An edit of the spec queued it. If one such operation fails, those still queued are dropped. */
  fromEdit?: boolean;
  items: Item[];
}

/** AWS's name for each kind of operation. */
export const SET_ACTIONS = {
  Create: "CREATE",
  Import: "CREATE",
  Update: "UPDATE",
  Delete: "DELETE",
  DetectDrift: "DETECT_DRIFT",
} as const;

/** An organizational unit whose new accounts get instances automatically. */
export interface TargetedUnit {
  unitId: string;
  regions: string[];
  /** Its accounts when it was last looked at. */
  accounts: string[];
}

export interface SetState {
  /** Absent until the spec has been valid. */
  definition?: SetDefinition;
  revision: number;
  instances: StackInstance[];
  /** Oldest first. */
  operations: SetOperation[];
  units: TargetedUnit[];
  handledRequests: string[];
  /** Digests of the spec's definition and of its `instances`, as last acted on. A different one means an edit. */
  digests: { definition?: string; instances?: string };
  failure?: string;
  teardownGeneration?: number;
  deletedAt?: string;
  counter: number;
}

export function initialSetState(): SetState {
  return { revision: 0, instances: [], operations: [], units: [], handledRequests: [], digests: {}, counter: 0 };
}

export function setNameOf({ spec, metadata }: Pick<StackSet, "spec" | "metadata">): string {
  return spec.stackSetName ?? metadata.name;
}

export function siteKey({ account, region }: Site): string {
  return `${account}/${region}`;
}

export function instanceAt(
  { instances }: Pick<SetState, "instances">,
  { account, region }: Site,
): StackInstance | undefined {
  return instances.find((instance) => instance.account === account && instance.region === region);
}

export function isUnfinished({ status }: SetOperation): boolean {
  return status === "QUEUED" || status === "RUNNING" || status === "STOPPING";
}

export function instanceStatus(
  { detailed, deployed }: StackInstance,
  { revision }: SetState,
): "CURRENT" | "OUTDATED" | "INOPERABLE" {
  if (detailed === "INOPERABLE") return detailed;
  return detailed === "SUCCEEDED" && deployed === revision ? "CURRENT" : "OUTDATED";
}

export function setDriftStatus({ instances }: SetState): "DRIFTED" | "UNKNOWN" | "IN_SYNC" | "NOT_CHECKED" {
  if (instances.some(({ drift }) => drift?.status === "DRIFTED")) return "DRIFTED";
  if (instances.some(({ drift }) => drift?.status === "UNKNOWN")) return "UNKNOWN";
  return instances.some(({ drift }) => drift) ? "IN_SYNC" : "NOT_CHECKED";
}

export function pendingSetRequests({ spec, status }: StackSet): StackSetRequest[] {
  return (spec.requests ?? []).filter(({ id }) => !status?.handledRequests?.includes(id));
}

/** Handled requests stay in the spec for a while, as a Stack's do. */
export function withSetRequest(
  set: StackSet,
  request: StackSetRequest,
  changes: Partial<StackSet["spec"]> = {},
): StackSet {
  const requests = [...(set.spec.requests ?? []).slice(-Math.max(5, pendingSetRequests(set).length)), request];
  return { ...set, spec: { ...set.spec, ...changes, requests } };
}

/** The DriftDetection that an operation runs on an instance's stack. */
export function detectionNameFor(setUid: string, operationId: string, site: Site): string {
  return derivedUuid(setUid, operationId, siteKey(site));
}
