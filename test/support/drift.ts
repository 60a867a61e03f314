// Drift detection and Cloud Control, by which tests look at resources and disturb them.
import { CloudControl, type ProgressEvent } from "@aws-sdk/client-cloudcontrol";
import { expect } from "vitest";
import { type Account, eventually } from "./account.js";

/** Runs a detection, and gives what it found by logical id. */
export async function detectDrift(account: Account, StackName = "app") {
  const { StackDriftDetectionId } = await account.cfn.detectStackDrift({ StackName });
  const detection = await eventually(async () => {
    const status = await account.cfn.describeStackDriftDetectionStatus({ StackDriftDetectionId });
    expect(status.DetectionStatus).toBe("DETECTION_COMPLETE");
    return status;
  });
  const { StackResourceDrifts } = await account.cfn.describeStackResourceDrifts({ StackName });
  return { detection, drifts: Object.fromEntries(StackResourceDrifts!.map((one) => [one.LogicalResourceId!, one])) };
}

/** One line for each difference, and for each resource that is deleted or could not be checked. */
export async function driftOf(account: Account, StackName = "app") {
  const { drifts } = await detectDrift(account, StackName);
  return Object.entries(drifts).flatMap(
    ([name, drift]) =>
      drift.PropertyDifferences?.map(
        (one) => `${name} ${one.DifferenceType} ${one.PropertyPath}: ${one.ExpectedValue} -> ${one.ActualValue}`,
      ) ?? [[name, drift.StackResourceDriftStatus, drift.DriftStatusReason].filter(Boolean).join(" ")],
  );
}

export function cloudControl(account: Account) {
  const api = account.client(CloudControl);
  const finished = async (call: Promise<{ ProgressEvent?: ProgressEvent }>) => {
    const { RequestToken } = (await call).ProgressEvent!;
    return eventually(async () => {
      const { ProgressEvent: event } = await api.getResourceRequestStatus({ RequestToken });
      expect(event!.OperationStatus).toMatch(/SUCCESS|FAILED/);
      return event!;
    });
  };
  return {
    api,
    get: async (TypeName: string, Identifier: string) =>
      JSON.parse((await api.getResource({ TypeName, Identifier })).ResourceDescription!.Properties!),
    list: async (TypeName: string) =>
      (await api.listResources({ TypeName })).ResourceDescriptions!.map(({ Identifier }) => Identifier!),
    create: (TypeName: string, state: object) =>
      finished(api.createResource({ TypeName, DesiredState: JSON.stringify(state) })),
    patch: (TypeName: string, Identifier: string, ...patch: object[]) =>
      finished(api.updateResource({ TypeName, Identifier, PatchDocument: JSON.stringify(patch) })),
    delete: (TypeName: string, Identifier: string) => finished(api.deleteResource({ TypeName, Identifier })),
  };
}

export const set = (path: string, value: unknown) => ({ op: "add", path, value });

export async function expectNoDrift(account: Account) {
  const { Stacks } = await account.cfn.describeStacks({});
  expect(Stacks).not.toEqual([]);
  for (const { StackName } of Stacks!) expect(await driftOf(account, StackName), StackName).toEqual([]);
}
