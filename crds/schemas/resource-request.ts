import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, type CrdDefinition, sealedSchema } from "./common.js";
import { regionSchema } from "./deployment.js";
import { hookReportSchema } from "./hook-result.js";

const spec = z.object({
  operation: z.enum(["CREATE", "UPDATE", "DELETE", "READ", "LIST"]).describe("The Cloud Control operation."),
  type: z.string().describe("The CloudFormation resource type."),
  typeVersionId: z.string().optional().describe("For a private type, the version to use in place of the default."),
  region: regionSchema,
  identifier: z.string().optional().describe("The values of the type's primary identifier, joined by |."),
  document: sealedSchema.optional().describe("The desired state, the JSON Patch, or what a list must match, as text."),
  after: z.string().optional().describe("LIST: the last identifier of the previous page."),
  limit: z.int().min(1).max(100).optional().describe("LIST: the most resources to return. The default is 100."),
  time: z.iso.datetime().optional().describe("When the gateway received the call."),
  cancel: z.boolean().optional().describe("Set by CancelResourceRequest."),
});

const status = z.object({
  phase: z
    .enum(["PENDING", "IN_PROGRESS", "SUCCESS", "FAILED", "CANCEL_COMPLETE"])
    .describe("How far the request is. It is PENDING while hooks run."),
  time: z.string().describe("When `phase` last changed."),
  identifier: z.string().optional().describe("The resource's primary identifier, once it is known."),
  errorCode: z.string().optional().describe("Cloud Control's code for the failure, such as NotFound."),
  message: z.string().optional().describe("Why the request failed."),
  hooks: z.array(hookReportSchema).optional().describe("How far each hook on the request is."),
  resource: z.string().optional().describe("The CloudResource whose task carries out the request."),
  models: z.string().optional().describe("What was read, as gzipped JSON in Base64. Hidden values are masked."),
  next: z.string().optional().describe("LIST: the value of `spec.after` for the next page. Absent on the last page."),
});

/** A resource as Cloud Control shows it. */
export interface ResourceDescription {
  Identifier: string;
  Properties: string;
}

export type ResourceRequestSpec = z.infer<typeof spec>;
export type ResourceRequestStatus = z.infer<typeof status>;
export interface ResourceRequest extends KubeObject {
  spec: ResourceRequestSpec;
  status?: ResourceRequestStatus;
}

export function isFinished({ status }: ResourceRequest): boolean {
  return status !== undefined && status.phase !== "PENDING" && status.phase !== "IN_PROGRESS";
}

export const resourceRequestCrd: CrdDefinition = {
  kind: "ResourceRequest",
  plural: "resourcerequests",
  description: "A Cloud Control call. The gateway writes it, and the operator has a provisioner carry it out.",
  spec,
  status,
  columns: [
    { name: "Operation", type: "string", jsonPath: ".spec.operation" },
    { name: "Type", type: "string", jsonPath: ".spec.type" },
    { name: "Identifier", type: "string", jsonPath: ".status.identifier" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    AGE_COLUMN,
  ],
};
