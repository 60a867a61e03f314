import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, type CrdDefinition } from "./common.js";
import { regionSchema } from "./deployment.js";

export const hookOperationSchema = z.enum(["STACK", "RESOURCE", "CHANGE_SET", "CLOUD_CONTROL"]);

export const hookActionSchema = z.enum(["CREATE", "UPDATE", "DELETE"]);
export type HookAction = z.infer<typeof hookActionSchema>;

/** How far one hook is with one target. */
export const hookReportSchema = z.object({
  id: z.string().describe("The name of the HookResult, which exists once the hook has ended."),
  typeName: z.string().describe("The hook's name."),
  versionId: z.string().describe("Its version."),
  failureMode: z.enum(["FAIL", "WARN"]).describe("Whether a failure stops the operation."),
  status: z
    .enum(["HOOK_IN_PROGRESS", "HOOK_COMPLETE_SUCCEEDED", "HOOK_COMPLETE_FAILED", "HOOK_FAILED"])
    .describe("HOOK_COMPLETE_FAILED is a verdict. HOOK_FAILED means that the hook gave none."),
  reason: z.string().optional().describe("The hook's message."),
  details: z.string().optional().describe("What its failed rules say, a line for each."),
});
export type HookReport = z.infer<typeof hookReportSchema>;

export const annotationSchema = z.object({
  annotationName: z.string().describe("The rule's name."),
  status: z.enum(["PASSED", "FAILED", "SKIPPED"]).describe("Its outcome."),
  statusMessage: z.string().optional().describe("What it found."),
  remediationMessage: z.string().optional().describe("What to do about it."),
  remediationLink: z.string().optional().describe("Where to read more."),
  severityLevel: z
    .enum(["INFORMATIONAL", "LOW", "MEDIUM", "HIGH", "CRITICAL"])
    .optional()
    .describe("How much it matters."),
});
export type HookAnnotation = z.infer<typeof annotationSchema>;

export const hookTargetSchema = z.object({
  operation: hookOperationSchema.describe("What the hook was invoked for."),
  action: hookActionSchema.describe("What was about to happen."),
  name: z.string().describe("The resource's type, or else STACK or CHANGE_SET."),
  logicalId: z.string().describe("The resource's logical id, or else the name of the stack or of the change set."),
  stackId: z.string().optional().describe("The stack's ARN."),
  changeSetId: z.string().optional().describe("The change set's ARN."),
  requestToken: z.string().optional().describe("The token of the Cloud Control request."),
});
export type HookTarget = z.infer<typeof hookTargetSchema>;

const spec = hookReportSchema.omit({ id: true, details: true }).extend({
  region: regionSchema,
  time: z.string().describe("When the hook was invoked."),
  originalTypeName: z.string().optional().describe("The hook of AWS's that it is a copy of."),
  configurationRevision: z.int().describe("Which of its configurations was in effect."),
  target: hookTargetSchema.describe("What it judged."),
  annotations: z.array(annotationSchema).optional().describe("The outcomes of single rules."),
});
export type HookResultSpec = z.infer<typeof spec>;
export interface HookResult extends KubeObject {
  spec: HookResultSpec;
}

export const hookResultCrd: CrdDefinition = {
  kind: "HookResult",
  plural: "hookresults",
  description: "What a hook said of one stack, change set or resource. It is kept as long as a deleted stack is.",
  spec,
  columns: [
    { name: "Hook", type: "string", jsonPath: ".spec.typeName" },
    { name: "Target", type: "string", jsonPath: ".spec.target.logicalId" },
    { name: "Status", type: "string", jsonPath: ".spec.status" },
    { name: "Reason", type: "string", jsonPath: ".spec.reason", priority: 1 },
    AGE_COLUMN,
  ],
};
