// What a stack's ledger stores. Changing a field's name or meaning needs a new ledger format.
// An `Entry` is a logical id, an `Instance` the physical resource behind it, and a `Task` the work in progress on that.
import type { ModuleInfo } from "@aws-sdk/client-cloudformation";
import type { DeletionPolicy } from "../../crds/schemas/cloud-resource.js";
import type { Capability, Mode, OnFailure, ResourceImport, Reversals } from "../../crds/schemas/deployment.js";
import type { HookReport } from "../../crds/schemas/hook-result.js";
import type { OperationType, StackStatusName } from "../../crds/schemas/stack.js";
import type { Output } from "../plan/definition.js";
import type { Deployment } from "../plan/deployment.js";
import type { Hidden, ValueObject } from "../values.js";

export type ResourceStatus =
  | `${"CREATE" | "UPDATE" | "DELETE" | "IMPORT"}_${"IN_PROGRESS" | "COMPLETE" | "FAILED"}`
  | "DELETE_SKIPPED"
  | "EXPORT_COMPLETE"
  | "IMPORT_ROLLBACK_COMPLETE";

/** One physical resource. */
export interface Instance {
  /** Identifies the instance and its CloudResource. Generated names and ids derive from it. */
  readonly seed: string;
  readonly name?: string;
  /**
   * The values that must be unique among resources of this type, such as the name. The CloudResource is named by them.
   */
  readonly key?: string[];
  readonly physicalId?: string;
  readonly attributes?: ValueObject;
  readonly deletionPolicy: DeletionPolicy;
  readonly updateReplacePolicy?: DeletionPolicy;
  /** The seeds of the instances that this one depends on, which are deleted only after it. */
  readonly needs: string[];
  /** Its creation finished. */
  readonly created?: boolean;
  /** Created since the stack was last stable, so a rollback deletes it. */
  readonly fresh?: boolean;
  /** An update was begun and has not finished, so the resource may be half changed. */
  readonly dirty?: boolean;
  /** Imported by the running operation, so a rollback detaches it instead of deleting it. */
  readonly adopted?: boolean;
  /** The running update has reverted its drift. A rollback restores the drifted values. */
  readonly reverted?: boolean;
  /** A nested stack that has been updated, and has yet to be told to clean up. */
  readonly uncommitted?: boolean;
}

/** By the id of each hook's invocation, the status of its last event. */
export type LoggedHooks = Record<string, HookReport["status"] | undefined>;

/** Work handed to a provisioner. It is stored first, and asked for again until there is an outcome. */
export interface Task {
  readonly id: string;
  readonly action: "Create" | "Update" | "Delete" | "Release" | "Commit" | "Claim";
  /** Create: the existing resource to import. */
  readonly identifier?: Record<string, string>;
  /** Update: start from the resource's actual, drifted properties. In a rollback, return to them. */
  readonly revert?: boolean;
  readonly rollback?: boolean;
  readonly undoing?: boolean;
  readonly snapshot?: boolean;
  /** For the DELETE_COMPLETE event, by which time the CloudResource is gone. */
  readonly properties?: ValueObject;
  /** The unfinished phase that the CloudResource last reported. A task can be cancelled only once it has one. */
  readonly progress?: "Working" | "Waiting" | "Stabilizing";
  /** How many of the resource's signals have been logged as events. */
  readonly signals?: number;
  readonly hooks?: LoggedHooks;
}

interface Removal {
  /** Abandon is for a resource that could not be deleted. Unlike Retain, it also applies to one with no physical id. */
  readonly policy: "Delete" | "Retain" | "Snapshot" | "Abandon";
  readonly attempts: number;
  /** The resource's creation is being undone. */
  readonly undoing?: boolean;
}

export interface Entry {
  logicalId: string;
  type: string;
  module?: ModuleInfo;
  status: ResourceStatus;
  reason?: string;
  time: string;
  /** The physical id for events and listings. It stays after the instance is deleted. */
  physicalId?: string;
  instance?: Instance;
  task?: Task;
  /** How the current pass ended for this resource. */
  outcome?: "done" | "failed";
  /** The old resource of a replacement. It waits for the cleanup, and DescribeStackResources does not list it. */
  displaced?: boolean;
  /** Displaced by the running update: a rollback brings it back. */
  restorable?: boolean;
  /** For a replacement that deletes first: the old instance's seed, kept until the new one has been created. */
  makingWay?: string;
  /** To be removed in the current pass. */
  removal?: Removal;
  /** ContinueUpdateRollback is to skip it. */
  skip?: boolean;
}

export interface Operation {
  id: string;
  type: OperationType;
  token?: string;
  /** See the request's. */
  caller?: string;
  onFailure: OnFailure;
  mode?: Mode;
  retainExceptOnCreate?: boolean;
  force?: boolean;
  changeSetId?: string;
  stackPolicyDuringUpdate?: string;
  disableValidation?: boolean;
  /** The types allowed, to be checked once the template's transforms have run. */
  resourceTypes?: string[];
  /** The logical ids of existing resources to adopt. */
  imports?: string[];
  /** For an import, the identifiers of those resources. */
  resourcesToImport?: ResourceImport[];
  /** The imported resources have been given their Claim tasks, which set the stack's tags. */
  claimed?: boolean;
  reversals?: Reversals;
  /** The refactor that holds the stack. Until `applied`, the stack takes no request but that refactor's. */
  refactor?: { id: string; applied?: boolean };
  /** `Stack.Resource` names, for nested stacks to skip. */
  nestedSkips?: string[];
  /** It is part of an operation on the parent stack. */
  fromParent?: boolean;
  /** It has gone as far as it can until the parent commits or rolls back. */
  awaitingParent?: boolean;
  /** When a create times out, in milliseconds. */
  deadline?: number;
  /** When the monitoring period of the rollback triggers ends, in milliseconds. */
  monitoredUntil?: number;
  /** The transforms have run, and the checks that precede any resource have been made. */
  checked?: boolean;
  /** Set until the hooks on the whole stack have ended. */
  hooks?: LoggedHooks;
  /** Why the operation fails, where no resource is to blame. */
  error?: string;
  /** The reason with which the stack began to roll back. */
  rollbackReason?: string;
  /** It interrupted another operation, whose tasks have not all stopped yet. */
  interrupted?: boolean;
  /** What a cancelled update was deploying, for those of its tasks that are still to be sent. */
  cancelled?: Deployment;
  /** The cleanup gave up on a resource. */
  incomplete?: boolean;
}

export interface StackState {
  /** Absent until the first operation. */
  status?: StackStatusName;
  reason?: string;
  detailedStatus?: "CONFIGURATION_COMPLETE" | "VALIDATION_FAILED";
  parent?: { stackId: string; rootId: string };
  creationTime: string;
  lastUpdatedTime?: string;
  deletionTime?: string;
  changeSetId?: string;
  /** What the latest operation was granted. */
  capabilities?: Capability[];
  /** If that was none, those of the last operation that had any. They are shown, and grant nothing. */
  earlierCapabilities?: Capability[];
  roleARN?: string;
  timeoutInMinutes?: number;
  /** The deployment in effect, or the one that the running operation is moving to. */
  deployment?: Deployment;
  /** The last deployment that succeeded, which a rollback returns to. */
  stable?: Deployment;
  outputs: Output[];
  /** The outputs to go back to, while an update that has set new ones can still be rolled back. */
  stableOutputs?: Output[];
  /** What was read from outside the stack, by `lookupKey`. A rollback deploys the stable values again. */
  lookups?: { current: ValueObject; stable: ValueObject };
  entries: Entry[];
  /** The running operation, or the last one. */
  operation?: Operation;
  lastOperations: { id: string; type: OperationType }[];
  /** The first thing that went wrong since the spec last changed, for the Stalled condition. */
  failure?: string;
  /** Equals `failure` while that is the reason why an edit or a deletion of the Stack started no operation. */
  refusal?: string;
  handledRequests: string[];
  /** The `specDigest` of the spec that was last acted on. A different one means that the spec was edited. */
  specDigest?: string;
  /** The digest of its ConfigMaps and its Secret at that time. See `Sources`. */
  sourcesDigest?: string | Hidden;
  /** The last value of the reconcile annotation that was acted on. */
  handledReconcile?: string;
  /** When an edit or a retry was last taken up, in milliseconds. A refused one leaves no event to tell by. */
  triedAt?: number;
  /** The time of the last drift detection whose findings were reverted. */
  revertedDrift?: string;
  /** The generation at which teardown last began. */
  teardownGeneration?: number;
  /** `events` gives each event its sequence number. `ids` gives seeds and task ids, through `Run.newId`. */
  counters: { events: number; ids: number };
  /** The last event's time, in milliseconds. No two events share one. */
  clock: number;
}

export function initialState(creationTime: string): StackState {
  const counters = { events: 0, ids: 0 };
  return { creationTime, outputs: [], entries: [], lastOperations: [], handledRequests: [], counters, clock: 0 };
}

/** The resources that DescribeStackResources lists. */
export function listedEntries({ entries }: Pick<StackState, "entries">): Entry[] {
  return entries.filter(({ displaced }) => !displaced);
}

/** The entries that have a physical resource. */
export function existingEntries({ entries }: Pick<StackState, "entries">): Entry[] {
  return entries.filter(({ instance }) => instance);
}
