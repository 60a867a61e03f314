import type { HookReport } from "./hook-result.js";
import type { OperationType } from "./stack.js";

/** A finding of pre-deployment validation. */
export interface ValidationFinding {
  logicalId: string;
  type: string;
  name: "PROPERTY_VALIDATION" | "NAME_CONFLICT_VALIDATION";
  path: string;
  reason: string;
}

/** One entry of a stack's event log, as stored. */
export interface StackEvent {
  /** Counts from 1 within the stack. */
  sequence: number;
  id: string;
  time: string;
  operationId?: string;
  operationType?: OperationType;
  token?: string;
  /** Absent on the stack's own events. */
  resource?: { logicalId: string; type: string; physicalId?: string; properties?: string };
  /** Absent on a validation finding, which only DescribeEvents shows. */
  status?: string;
  reason?: string;
  detailedStatus?: "CONFIGURATION_COMPLETE" | "VALIDATION_FAILED";
  finding?: ValidationFinding;
  /** Set on an event that tells of a hook, and not of a change of `status`. */
  hook?: HookReport;
}
