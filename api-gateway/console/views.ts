// What the console's API answers. The page and `stackyard events` both read it. No hidden value is in any of these.
import type { ResourceChange } from "@aws-sdk/client-cloudformation";
import type { ParameterStatus } from "../../crds/schemas/deployment.js";
import type { ResourceDrift, StackDriftStatus } from "../../crds/schemas/drift-detection.js";
import type { ValidationFinding } from "../../crds/schemas/events.js";
import type { OutputStatus, StackStatusName } from "../../crds/schemas/stack.js";

export interface StackRow {
  id: string;
  name: string;
  status: StackStatusName;
  parentId?: string;
}

export interface Overview {
  accountId: string;
  /** The accounts that the caller may switch to. */
  accounts: { id: string; namespace: string }[];
  /** The regions in which the account has a stack or a stack set. */
  regions: string[];
  stacks: StackRow[];
  stackSets: string[];
}

export interface EventRow {
  sequence: number;
  time: string;
  /** Absent on the stack's own events. */
  logicalId?: string;
  type: string;
  status: string;
  reason?: string;
}

export interface OperationView {
  action: string;
  status: string;
  outcome: "running" | "succeeded" | "failed";
  events: EventRow[];
}

export interface Cause {
  /** From the stack that was asked about, down to the nested stack in which it happened. */
  trail: { stackId: string; stackName: string; logicalId?: string }[];
  event: EventRow;
  /** This failure happened during the rollback, and stopped it. */
  inRollback: boolean;
  logs: { group: string; lines: string[] }[];
}

export interface StackView extends StackRow {
  description?: string;
  /** The operator has yet to take up a request, or an edit. */
  isPending: boolean;
  /** Why an edit made with kubectl started no operation. */
  refusal?: string;
  /** Oldest first. */
  operations: OperationView[];
  /** Of the last operation. */
  causes: Cause[];
  /** The newest change set, if it has failed since the last operation. `aws cloudformation deploy` can end that way. */
  failedChangeSet?: FailedChangeSet;
  parameters: ParameterStatus[];
  outputs: OutputStatus[];
}

export interface ResourceRow {
  logicalId: string;
  type: string;
  status: string;
  reason?: string;
  physicalId?: string;
  tier?: string;
  needs: string[];
}

export interface TemplateView {
  original: string;
  /** The template after its transforms, if it has any. */
  processed?: string;
}

export interface ChangeRow extends ResourceChange {
  /** For a nested stack, the changes inside it. Absent if the change set did not include nested stacks. */
  inside?: ChangeRow[];
}

export type FailedChangeSet = Pick<ChangeSetView, "name" | "reason" | "findings">;

export interface ChangeSetView {
  id: string;
  name: string;
  status: string;
  reason?: string;
  changes: ChangeRow[];
  /** A nested stack's have its logical id before theirs, as in `Data/Table`. */
  findings: ValidationFinding[];
}

export interface InstanceCell {
  account: string;
  region: string;
  /** Whether its stack has the set's present template and parameters. */
  status: "CURRENT" | "OUTDATED" | "INOPERABLE";
  /** How its last operation went. */
  detailed: string;
  drift?: StackDriftStatus;
  reason?: string;
  stackId?: string;
}

/** A request that a policy has stopped, or in `audit` mode would have. */
export interface Denial {
  /** Of the latest such request. */
  time: string;
  count: number;
  isEnforced: boolean;
  principal: string;
  action: string;
  resource: string;
  /** In AWS's words. */
  message: string;
  /** The kind of policy that decided, such as `permissions boundary`. */
  policyKind: string;
  /** Absent if no statement denies it, and none of that kind allows it. */
  deniedBy?: { policy: string; statement: object };
  /** What would allow it, once no statement denies it. */
  remedy: { place: string; statement: object };
}

/** Something that a role has done. */
export interface Use {
  action: string;
  resource: string;
}

/** Keyed by the last part of each view's path. All but `overview` and `denials` take an `id` parameter. */
export interface Views {
  overview: Overview;
  stack: StackView;
  resources: ResourceRow[];
  template: TemplateView;
  drift: { checkedAt?: string; findings: ResourceDrift[] };
  "change-sets": ChangeSetView[];
  "stack-set": InstanceCell[];
  denials: { mode: "enforce" | "audit" | "off"; denials: Denial[] };
  /** By a role's name or ARN. */
  uses: Use[];
}
