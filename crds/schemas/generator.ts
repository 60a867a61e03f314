// Resource scans, and the templates that are generated from existing resources.
import type { ResourceDetail } from "@aws-sdk/client-cloudformation";
import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, type CrdDefinition } from "./common.js";
import { regionSchema } from "./deployment.js";

const id = z.string().describe("The UUID at the end of its ARN.");
const phase = z.enum(["COMPLETE", "FAILED"]).describe("How it ended.");
const reason = z.string().optional().describe("Why it failed, or what it left out.");

const scanSpec = z.object({
  region: regionSchema,
  id,
  number: z
    .int()
    .describe("Counts the region's scans. It is in the object's name, so of two that race only one starts."),
  time: z.string().describe("When it was started."),
  token: z.string().optional().describe("The caller's ClientRequestToken."),
  types: z.array(z.string()).optional().describe("The types to scan, which may end in *. The default is all."),
});

const scanStatus = z.object({
  phase,
  reason,
  time: z.string().describe("When it ended."),
  results: z.string().describe("What it found, as gzipped JSON in Base64."),
});

/** One of a scan's `results`. */
export interface ScannedResource {
  type: string;
  identifier: Record<string, string>;
  isManaged: boolean;
  tags: Record<string, string>;
  /** The positions of the resources that its properties name. */
  refersTo: number[];
}

export type ResourceScanStatus = z.infer<typeof scanStatus>;
export interface ResourceScan extends KubeObject {
  spec: z.infer<typeof scanSpec>;
  status?: ResourceScanStatus;
}

export const resourceScanCrd: CrdDefinition = {
  kind: "ResourceScan",
  plural: "resourcescans",
  description: "A list of the resources in a region of the account, whoever made them.",
  spec: scanSpec,
  status: scanStatus,
  columns: [
    { name: "Region", type: "string", jsonPath: ".spec.region" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    AGE_COLUMN,
  ],
};

const policy = z.enum(["DELETE", "RETAIN"]);

const member = z.object({
  logicalId: z.string().describe("Its name in the template."),
  type: z.string().describe("The CloudFormation resource type."),
  identifier: z.record(z.string(), z.string()).describe("Its primary identifier."),
});
export type TemplateMember = z.infer<typeof member>;

const templateSpec = z.object({
  region: regionSchema,
  id,
  name: z.string().describe("Its name in AWS."),
  createdAt: z.string().describe("When it was created."),
  updatedAt: z.string().optional().describe("When it was last updated."),
  resources: z.array(member).describe("The resources to describe."),
  stackId: z.string().optional().describe("The stack to whose template they are added."),
  deletionPolicy: policy.describe("The DeletionPolicy that each gets."),
  updateReplacePolicy: policy.describe("The UpdateReplacePolicy that each gets."),
});

const templateStatus = z.object({
  phase,
  reason,
  observedGeneration: z.int().describe("The metadata.generation that it was generated for."),
  results: z.string().describe("The template and each resource's outcome, as gzipped JSON in Base64."),
});

/** A GeneratedTemplate's `results`. */
export interface Generated {
  /** JSON text. Absent if no resource could be read. */
  body?: string;
  resources: ResourceDetail[];
}

export type GeneratedTemplateSpec = z.infer<typeof templateSpec>;
export type GeneratedTemplateStatus = z.infer<typeof templateStatus>;
export interface GeneratedTemplate extends KubeObject {
  spec: GeneratedTemplateSpec;
  status?: GeneratedTemplateStatus;
}

export const generatedTemplateCrd: CrdDefinition = {
  kind: "GeneratedTemplate",
  plural: "generatedtemplates",
  description: "A template that describes existing resources, so that a stack can import them.",
  spec: templateSpec,
  status: templateStatus,
  columns: [
    { name: "Template", type: "string", jsonPath: ".spec.name" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    AGE_COLUMN,
  ],
};

export function isGenerated({ metadata, status }: GeneratedTemplate): boolean {
  return status !== undefined && status.observedGeneration === metadata.generation;
}
