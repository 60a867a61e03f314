import type { ModuleInfo } from "@aws-sdk/client-cloudformation";
import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, conditionsSchema, type CrdDefinition, rule, unseenGenerationSchema } from "./common.js";
import { regionSchema, stackNameSchema } from "./deployment.js";

export const stackDriftStatusSchema = z.enum(["DRIFTED", "IN_SYNC", "UNKNOWN"]);
export type StackDriftStatus = z.infer<typeof stackDriftStatusSchema>;

export interface PropertyDifference {
  PropertyPath: string;
  ExpectedValue: string;
  ActualValue: string;
  DifferenceType: "ADD" | "REMOVE" | "NOT_EQUAL";
}

/** What a check found of one resource. Hidden values are masked. */
export interface ResourceDrift {
  logicalId: string;
  type: string;
  physicalId?: string;
  module?: ModuleInfo;
  status: "IN_SYNC" | "MODIFIED" | "DELETED" | "UNKNOWN";
  reason?: string;
  time: string;
  expected?: string;
  actual?: string;
  differences?: PropertyDifference[];
}

const spec = z.object({
  stackName: stackNameSchema.describe("The stack's name in AWS."),
  region: regionSchema,
  logicalIds: z.array(z.string().max(255)).max(500).optional().describe("The resources to check. The default is all."),
});

const status = z.object({
  detectionStatus: z.enum(["DETECTION_COMPLETE", "DETECTION_FAILED"]).describe("Whether the detection succeeded."),
  reason: z.string().optional().describe("Why the detection failed."),
  stackId: z.string().optional().describe("The ARN of the stack that was checked."),
  time: z.string().describe("When the detection finished."),
  stackDriftStatus: stackDriftStatusSchema
    .optional()
    .describe("Whether the stack's resources differ from its template."),
  drifted: z.array(z.string()).optional().describe("The logical ids of the resources that were changed or deleted."),
  sequence: z.int().optional().describe("Numbers the stack's detections in order. The highest has the latest results."),
  results: z.string().optional().describe("The latest finding for each resource, as gzipped JSON in Base64."),
  observedGeneration: unseenGenerationSchema,
  conditions: conditionsSchema,
});

export type DriftDetectionStatus = z.infer<typeof status>;
export interface DriftDetection extends KubeObject {
  spec: z.infer<typeof spec>;
  status?: DriftDetectionStatus;
}

export const driftDetectionCrd: CrdDefinition = {
  kind: "DriftDetection",
  plural: "driftdetections",
  description: "One check of a stack's resources against its template. Creating one runs it.",
  spec: spec.meta(rule("self == oldSelf", "a detection runs once, so create another")),
  status,
  columns: [
    { name: "Stack", type: "string", jsonPath: ".spec.stackName" },
    { name: "Status", type: "string", jsonPath: ".status.detectionStatus" },
    { name: "Drift", type: "string", jsonPath: ".status.stackDriftStatus" },
    AGE_COLUMN,
    { name: "Drifted", type: "string", jsonPath: ".status.drifted", priority: 1 },
  ],
};
