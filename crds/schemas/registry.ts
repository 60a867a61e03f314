// An account's private extensions. Only the gateway writes these, and all is in `spec`, which a backup keeps.
import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { AGE_COLUMN, type CrdDefinition, sealedSchema } from "./common.js";
import { regionSchema } from "./deployment.js";

const kind = z.enum(["RESOURCE", "MODULE", "HOOK"]).describe("The kind of extension.");
export type ExtensionKind = z.infer<typeof kind>;

const typeName = z.string().describe("The extension's name, such as Acme::Billing::Meter.");
const executionRoleArn = z.string().optional().describe("The role whose credentials the extension works with.");
const logging = z
  .object({
    group: z.string().describe("The log group."),
    roleArn: z.string().describe("The role with which the handlers write to it."),
  })
  .optional()
  .describe("Where the handlers log.");

const configuration = z.object({
  alias: z.string().describe("Its name. The one called default is in effect."),
  revision: z.int().describe("Counts how often it has been set."),
  time: z.string().describe("When it was last set."),
  document: sealedSchema.describe("The configuration as text. A resource type's is hidden."),
});
export type TypeConfiguration = z.infer<typeof configuration>;

const typeSpec = z.object({
  region: regionSchema,
  kind,
  typeName,
  time: z.string().describe("When it last changed."),
  versions: z
    .array(
      z.object({
        id: z.string().describe("Such as 00000001."),
        object: z.string().describe("The name of its TypeVersion."),
        hookTargets: z
          .record(z.string(), z.array(z.string()).optional())
          .optional()
          .describe("For a hook, by action: what it has handlers for."),
      }),
    )
    .describe("The versions that have not been deregistered, oldest first."),
  lastVersion: z.int().describe("The highest number that a version has had."),
  defaultVersionId: z.string().optional().describe("The version that new deployments use."),
  activation: z
    .object({
      originalTypeName: z.string().describe("The name of AWS's hook that this is a copy of."),
      executionRoleArn,
      logging,
      autoUpdate: z.boolean().describe("As the caller set it."),
      isActive: z.boolean().describe("False after DeactivateType."),
    })
    .optional()
    .describe("Set if it was activated, and not registered."),
  configurations: z.array(configuration).optional().describe("What SetTypeConfiguration has stored."),
});
export type RegistryTypeSpec = z.infer<typeof typeSpec>;
export interface RegistryType extends KubeObject {
  spec: RegistryTypeSpec;
}

export const registryTypeCrd: CrdDefinition = {
  kind: "RegistryType",
  plural: "registrytypes",
  description: "A private resource type, a module or a hook: its versions and its configuration.",
  spec: typeSpec,
  columns: [
    { name: "Type", type: "string", jsonPath: ".spec.typeName" },
    { name: "Kind", type: "string", jsonPath: ".spec.kind" },
    { name: "Region", type: "string", jsonPath: ".spec.region" },
    { name: "Default", type: "string", jsonPath: ".spec.defaultVersionId" },
    AGE_COLUMN,
  ],
};

const program = z.object({
  runtime: z.string().describe("Lambda's name for the runtime."),
  handler: z.string().describe("The entry point."),
  archiveId: z.string().describe("The SHA-256 of the code, which is kept with the account's functions."),
});
export type HandlerProgram = z.infer<typeof program>;

const versionSpec = z.object({
  region: regionSchema,
  kind,
  typeName,
  package: z.string().describe("The S3 URL that it was registered from."),
  executionRoleArn,
  logging,
  time: z.string().describe("When RegisterType was called."),
  progress: z.enum(["IN_PROGRESS", "COMPLETE", "FAILED"]).describe("How far the registration is."),
  failure: z.string().optional().describe("Why the registration failed."),
  versionId: z.string().optional().describe("Such as 00000001."),
  schema: z.string().optional().describe("The package's schema.json, gzipped, in Base64."),
  fragment: z.string().optional().describe("A module's template, gzipped, in Base64."),
  program: program.optional().describe("The handlers."),
  deregisteredAt: z.string().optional().describe("From then on it is kept only while a resource uses it."),
});
export type TypeVersionSpec = z.infer<typeof versionSpec>;
export interface TypeVersion extends KubeObject {
  spec: TypeVersionSpec;
}

export const typeVersionCrd: CrdDefinition = {
  kind: "TypeVersion",
  plural: "typeversions",
  description: "One registration of an extension, named by its token, and the version that it made.",
  spec: versionSpec,
  columns: [
    { name: "Type", type: "string", jsonPath: ".spec.typeName" },
    { name: "Version", type: "string", jsonPath: ".spec.versionId" },
    { name: "Progress", type: "string", jsonPath: ".spec.progress" },
    { name: "Failure", type: "string", jsonPath: ".spec.failure", priority: 1 },
    AGE_COLUMN,
  ],
};
