// Converts what is stored into the API's shapes.
import type * as api from "@aws-sdk/client-cloudformation";
import type { Preferences, StackSetDefinitionSpec } from "../../../crds/schemas/stack-set.js";
import { dependenciesOf, type SetNode } from "../../../engine/stack-sets/dependencies.js";
import {
  instanceStatus,
  isUnfinished,
  type Parameters,
  SET_ACTIONS,
  setDriftStatus,
  setNameOf,
  type SetOperation,
  type SetState,
  type StackInstance,
} from "../../../engine/stack-sets/state.js";
import { maskText } from "../../../engine/values.js";
import { dateOf } from "../shapes.js";
import { type Found, setIdOf } from "./sets.js";

function upperCased(members: object = {}): object {
  return Object.fromEntries(
    Object.entries(members).map(([name, value]) => [name.charAt(0).toUpperCase() + name.slice(1), value]),
  );
}

export function toParameters(parameters: Parameters): api.Parameter[] {
  return Object.entries(parameters).map(([ParameterKey, value]) => ({
    ParameterKey,
    ParameterValue: maskText(value),
    UsePreviousValue: false,
  }));
}

export function lastDriftCheck({ operations }: SetState): SetOperation | undefined {
  return operations.findLast(({ kind }) => kind === "DetectDrift");
}

function toAutoDeployment(
  autoDeployment: NonNullable<StackSetDefinitionSpec["autoDeployment"]>,
  liveSets: SetNode[],
): api.AutoDeployment {
  const DependsOn = autoDeployment.dependsOn && dependenciesOf({ autoDeployment }, liveSets).map(({ arn }) => arn);
  return { ...upperCased(autoDeployment), DependsOn };
}

export function toSetSummary({ set, state }: Found, liveSets: SetNode[]): api.StackSetSummary {
  const {
    description,
    permissionModel = "SELF_MANAGED",
    autoDeployment,
    managedExecution = false,
  } = state.definition ?? set.spec;
  return {
    StackSetName: setNameOf(set),
    StackSetId: setIdOf(set),
    Description: description,
    Status: state.deletedAt ? "DELETED" : "ACTIVE",
    PermissionModel: permissionModel,
    AutoDeployment: autoDeployment && toAutoDeployment(autoDeployment, liveSets),
    ManagedExecution: { Active: managedExecution },
    DriftStatus: setDriftStatus(state),
    LastDriftCheckTimestamp: dateOf(lastDriftCheck(state)?.createdAt),
  };
}

function detectionStatusOf(operation: SetOperation): api.StackSetDriftDetectionStatus {
  if (isUnfinished(operation)) return "IN_PROGRESS";
  if (operation.status === "STOPPED" || operation.status === "FAILED") return operation.status;
  return operation.items.some(({ status }) => status === "FAILED") ? "PARTIAL_SUCCESS" : "COMPLETED";
}

export function toDriftDetails(operation: SetOperation | undefined): api.StackSetDriftDetectionDetails {
  const items = operation?.items ?? [];
  const count = (...states: string[]): number =>
    items.filter(({ status, drift }) => states.includes(drift ?? status)).length;
  // This status has no UNKNOWN.
  const isInSync = count("IN_SYNC") > 0 && count("FAILED", "UNKNOWN") === 0;
  return {
    DriftStatus: count("DRIFTED") > 0 ? "DRIFTED" : isInSync ? "IN_SYNC" : "NOT_CHECKED",
    DriftDetectionStatus: operation && detectionStatusOf(operation),
    LastDriftCheckTimestamp: dateOf(operation?.createdAt),
    TotalStackInstancesCount: items.length,
    DriftedStackInstancesCount: count("DRIFTED"),
    InSyncStackInstancesCount: count("IN_SYNC"),
    InProgressStackInstancesCount: count("PENDING", "RUNNING"),
    FailedStackInstancesCount: count("FAILED", "UNKNOWN"),
  };
}

export function toInstance({ set, state }: Found, instance: StackInstance): api.StackInstance {
  return {
    StackSetId: setIdOf(set),
    Account: instance.account,
    Region: instance.region,
    StackId: instance.stackId,
    ParameterOverrides: toParameters(instance.overrides),
    Status: instanceStatus(instance, state),
    StackInstanceStatus: { DetailedStatus: instance.detailed },
    StatusReason: instance.reason,
    OrganizationalUnitId: instance.unitId ?? "",
    DriftStatus: instance.drift?.status ?? "NOT_CHECKED",
    LastDriftCheckTimestamp: dateOf(instance.drift?.time),
    LastOperationId: instance.lastOperationId,
  };
}

function toPreferences(preferences: Preferences): api.StackSetOperationPreferences {
  return upperCased({ regionOrder: [], ...preferences });
}

export function toOperation(operation: SetOperation): api.StackSetOperation {
  const { id, kind, status, reason, createdAt, endedAt, preferences, items, retainStacks, targets } = operation;
  return {
    OperationId: id,
    Action: SET_ACTIONS[kind],
    Status: status,
    StatusReason: reason,
    StatusDetails: { FailedStackInstancesCount: items.filter((item) => item.status === "FAILED").length },
    OperationPreferences: toPreferences(preferences),
    RetainStacks: retainStacks,
    DeploymentTargets: targets?.organizationalUnitIds && upperCased(targets),
    StackSetDriftDetectionDetails: kind === "DetectDrift" ? toDriftDetails(operation) : undefined,
    CreationTimestamp: new Date(createdAt),
    EndTimestamp: dateOf(endedAt),
  };
}
