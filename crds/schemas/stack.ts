import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import {
  AGE_COLUMN,
  conditionsSchema,
  type CrdDefinition,
  GROUP,
  observedGenerationSchema,
  READY_COLUMN,
  rule,
} from "./common.js";
import {
  capabilitySchema,
  deploymentSpecSchema,
  modeSchema,
  onFailureSchema,
  parameterStatusSchema,
  regionSchema,
  resourceImportSchema,
  reversalsSchema,
  rollbackConfigurationSchema,
  stackNameSchema,
} from "./deployment.js";
import { stackDriftStatusSchema } from "./drift-detection.js";

/** The reason in the conditions of a Stack that has come back from a backup, and waits for its other objects. */
export const RESTORING = "Restoring";

export const STACK_FINALIZER = `${GROUP}/teardown`;

export const stackStatusName = z.enum([
  "REVIEW_IN_PROGRESS",
  "CREATE_IN_PROGRESS",
  "CREATE_COMPLETE",
  "CREATE_FAILED",
  "ROLLBACK_IN_PROGRESS",
  "ROLLBACK_COMPLETE",
  "ROLLBACK_FAILED",
  "UPDATE_IN_PROGRESS",
  "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS",
  "UPDATE_COMPLETE",
  "UPDATE_FAILED",
  "UPDATE_ROLLBACK_IN_PROGRESS",
  "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS",
  "UPDATE_ROLLBACK_COMPLETE",
  "UPDATE_ROLLBACK_FAILED",
  "DELETE_IN_PROGRESS",
  "DELETE_COMPLETE",
  "DELETE_FAILED",
  "IMPORT_IN_PROGRESS",
  "IMPORT_COMPLETE",
  "IMPORT_ROLLBACK_IN_PROGRESS",
  "IMPORT_ROLLBACK_COMPLETE",
]);
export type StackStatusName = z.infer<typeof stackStatusName>;

const operationType = z.enum(["CREATE_STACK", "UPDATE_STACK", "DELETE_STACK", "ROLLBACK", "CONTINUE_ROLLBACK"]);
export type OperationType = z.infer<typeof operationType>;

const request = z.object({
  id: z.string().min(1).max(128).describe("Any text not yet used in this list. It becomes the operation's id."),
  action: z
    .enum([
      "Review",
      "Create",
      "Update",
      "Delete",
      "Rollback",
      "ContinueRollback",
      "Cancel",
      "Commit",
      "Import",
      "Refactor",
    ])
    .describe(
      "The operation. Review makes an empty stack for a change set. Commit lets a nested stack clean up after its update.",
    ),
  time: z.iso.datetime().optional().describe("When the request was made."),
  token: z.string().optional().describe("The caller's ClientRequestToken."),
  inputDigest: z.string().optional().describe("A digest of the call that had the token, which a retry must match."),
  inputDigestFrom: z.string().optional().describe("The Secret that has `inputDigest`, if the call had hidden values."),
  roleARN: z.string().optional().describe("The ARN of the service role to use from this operation on."),
  caller: z
    .string()
    .optional()
    .describe(
      "The role or user that made the request, as JSON. Without a service role, the operation has its permissions.",
    ),
  mode: modeSchema.optional().describe("Delete and Rollback: the deployment mode."),
  changeSetId: z.string().optional().describe("Create and Update: the change set being executed."),
  resolvedParameters: z
    .record(z.string(), z.string())
    .optional()
    .describe("Create and Update: the values of SSM-typed parameters, as they were when the request was checked."),
  processedTemplateRef: z
    .string()
    .optional()
    .describe("Create and Update: a Template with the transforms already applied, to deploy without running them."),
  imports: z.array(z.string()).optional().describe("Create and Update: logical ids of existing resources to adopt."),
  resourcesToImport: z.array(resourceImportSchema).optional().describe("Import: the resources, and nothing else."),
  reversals: reversalsSchema.optional(),
  refactor: z
    .object({
      step: z
        .enum(["Hold", "Apply", "Release"])
        .describe("Hold keeps other operations off the stack. Apply then makes the moves, or Release cancels."),
      id: z.string().describe("The StackRefactor's name."),
      templateRef: z.string().optional().describe("Apply: the Template that the stack has after the refactor."),
      arrivals: z
        .record(z.string(), z.string())
        .optional()
        .describe("Apply: the `spec.seed` of each CloudResource that moves here, by its new logical id."),
    })
    .optional()
    .describe("Refactor: this stack's part in a StackRefactor."),
  fromParent: z.boolean().optional().describe("The request is part of an operation on the parent stack."),
  undoing: z.boolean().optional().describe("Delete: the parent is rolling back the creation of this stack."),
  stackPolicyDuringUpdate: z.string().optional().describe("Update: a stack policy for this update alone."),
  retainResources: z.array(z.string()).optional().describe("Delete: logical ids to leave behind."),
  resourcesToSkip: z.array(z.string()).optional().describe("ContinueRollback: logical ids not to roll back."),
  force: z.boolean().optional().describe("Delete and ContinueRollback: skip every resource that failed."),
  retainExceptOnCreate: z.boolean().optional().describe("Rollback: delete new resources even if they say Retain."),
});
export type StackRequest = z.infer<typeof request>;

const outputTargets = z.object({
  configMap: z.string().optional().describe("The name of a ConfigMap in the stack's namespace."),
  secret: z.string().optional().describe("The name of a Secret in the stack's namespace."),
});

const durationSchema = z
  .string()
  .max(32)
  .regex(/^([0-9]+[hms])+$/)
  .meta(rule("duration(self) >= duration('1s')", "must be at least 1s"));

/** The ConfigMaps that a Stack from kubectl can deploy from. */
const sources = z.object({
  templateFrom: z
    .object({
      configMap: z.string().min(1).describe("The name of a ConfigMap in the stack's namespace."),
      key: z.string().min(1).describe("The key that has the template."),
    })
    .optional()
    .describe("Where to read the template. Editing it there updates the stack. It wins over templateRef."),
  filesFrom: z
    .array(z.string().min(1))
    .max(100)
    .optional()
    .describe(
      "ConfigMaps with code or nested templates. Each key becomes an object in the bucket stackyard-files-<region>.",
    ),
});
export type StackSources = z.infer<typeof sources>;

const spec = z
  .object({
    stackName: stackNameSchema.optional().describe("The stack's name in AWS. The default is the object's name."),
    region: regionSchema,
    ...deploymentSpecSchema.shape,
    ...sources.shape,
    dependsOn: z
      .array(z.string().min(1))
      .max(100)
      .optional()
      .describe("The Stack objects in this namespace that must be Ready before an edit of this one is deployed."),
    suspend: z.boolean().optional().describe("Start no new operation, apart from a deletion."),
    retryInterval: durationSchema
      .optional()
      .describe("How long after a failure to try again, such as 30s or 1h30m. By default it is not tried again."),
    driftDetection: z
      .object({
        interval: durationSchema.describe("The time between detections, such as 10m."),
        mode: z
          .enum(["report", "revert"])
          .default("report")
          .describe("report only sets status.drift and raises an Event. revert also undoes the drift."),
      })
      .optional()
      .describe("Detect drift on a schedule."),
    timeoutInMinutes: z.int().min(1).optional().describe("How long a create may take."),
    stackPolicy: z.string().optional().describe("The stack policy, as JSON text."),
    terminationProtection: z.boolean().optional().describe("Refuse DeleteStack and kubectl delete."),
    writeOutputsTo: outputTargets
      .optional()
      .describe("Objects to keep the outputs in, for pods. A ConfigMap omits outputs built from NoEcho values."),
    parent: z
      .object({
        stackId: z.string().describe("The parent stack's ARN."),
        rootId: z.string().describe("The ARN of the stack at the top of the nesting."),
        resource: z.string().describe("The CloudResource that stands for this stack in its parent."),
        lineage: z.array(z.string()).describe("A digest of each ancestor's template and parameters."),
      })
      .optional()
      .describe("Set on a nested stack."),
    requests: z
      .array(request)
      .max(64)
      .optional()
      .describe("Operations asked for, oldest first. Each is carried out once. Editing the spec needs none."),
  })
  .meta(
    rule(
      "has(self.stackName) == has(oldSelf.stackName) && (!has(self.stackName) || self.stackName == oldSelf.stackName)",
      "stackName cannot be changed",
    ),
  );

const output = z.object({
  key: z.string().describe("The output's name in the template."),
  value: z.string().describe("The output's value, or **** if it is built from a NoEcho value."),
  description: z.string().optional().describe("The output's description in the template."),
  exportName: z.string().optional().describe("The name that the value is exported under."),
});
export type OutputStatus = z.infer<typeof output>;

const status = z.object({
  stackId: z.string().optional().describe("The stack's ARN."),
  stackStatus: stackStatusName.optional().describe("The stack's status, as DescribeStacks reports it."),
  stackStatusReason: z.string().optional().describe("Why the stack has that status."),
  detailedStatus: z
    .enum(["CONFIGURATION_COMPLETE", "VALIDATION_FAILED"])
    .optional()
    .describe(
      "CONFIGURATION_COMPLETE: all resources are applied, but some are not ready yet. VALIDATION_FAILED: pre-deployment validation failed.",
    ),
  waiting: z
    .boolean()
    .optional()
    .describe(
      "The operation has yet to start, or waits for a signal, an injected delay, a resource to become ready, or the alarms' monitoring time.",
    ),
  awaitingParent: z.boolean().optional().describe("A nested stack waits for its parent to commit or roll back."),
  parentId: z.string().optional().describe("For a nested stack, its parent's ARN."),
  rootId: z.string().optional().describe("For a nested stack, the ARN of the stack at the top of the nesting."),
  operation: z
    .object({
      id: z.string().describe("The operation's id."),
      type: operationType.describe("The kind of operation."),
      onFailure: onFailureSchema.describe("What happens if the operation fails."),
      mode: modeSchema.optional().describe("The deployment mode. EXPRESS does not wait for resources to stabilize."),
      retainExceptOnCreate: z
        .boolean()
        .optional()
        .describe("A rollback deletes new resources even if they say Retain."),
      force: z.boolean().optional().describe("The operation skips every resource that failed."),
      changeSetId: z.string().optional().describe("The ARN of the change set that the operation executes."),
      stackPolicyDuringUpdate: z
        .string()
        .optional()
        .describe("The stack policy for this update alone. It is shown only while the update runs."),
    })
    .optional()
    .describe("The running operation, or the last one."),
  lastOperations: z
    .array(
      z.object({
        id: z.string().describe("The operation's id."),
        type: operationType.describe("The kind of operation."),
      }),
    )
    .optional()
    .describe("The latest operation. If that is a rollback, the operation before it follows."),
  handledRequests: z.array(z.string()).optional().describe("The ids in spec.requests that have been taken up."),
  handledReconcile: z
    .string()
    .optional()
    .describe("The last value of the annotation stackyard.dev/reconcile that has been taken up."),
  creationTime: z.string().optional().describe("When the stack was created."),
  lastUpdatedTime: z.string().optional().describe("When the latest update, or execution of a change set, began."),
  deletionTime: z.string().optional().describe("When the stack's deletion, or the rollback of its creation, began."),
  changeSetId: z
    .string()
    .optional()
    .describe("The ARN of the change set that the latest create or update executed, if any."),
  templateRef: z.string().optional().describe("The Template in effect."),
  originalTemplateRef: z.string().optional().describe("The Template as it was given, if transforms changed it."),
  description: z.string().optional().describe("The Description of the template in effect."),
  parameters: z.array(parameterStatusSchema).optional().describe("The parameters in effect."),
  tags: z.record(z.string(), z.string()).optional().describe("The stack's tags in effect."),
  capabilities: z
    .array(capabilitySchema)
    .optional()
    .describe("The capabilities given for the latest create or update."),
  notificationARNs: z.array(z.string()).optional().describe("The SNS topics that the stack's events are published to."),
  notifiedThrough: z
    .int()
    .optional()
    .describe("The sequence number of the last event that was published to notificationARNs."),
  roleARN: z.string().optional().describe("The ARN of the service role in effect."),
  rollbackConfiguration: rollbackConfigurationSchema.optional().describe("The rollback alarms in effect."),
  timeoutInMinutes: z.int().optional().describe("The time limit that the stack was created with."),
  outputs: z.array(output).optional().describe("The stack's outputs."),
  outputsWrittenTo: outputTargets
    .optional()
    .describe("Where the outputs were last written, so that an object dropped from spec.writeOutputsTo is cleaned up."),
  resources: z
    .object({
      total: z.int().describe("All resources, apart from deleted ones."),
      complete: z.int().describe("Resources whose status ends in _COMPLETE."),
      inProgress: z.int().describe("Resources whose status ends in _IN_PROGRESS."),
      failed: z.int().describe("Resources whose status ends in _FAILED."),
    })
    .optional()
    .describe("The number of the stack's resources, by status."),
  drift: z
    .object({
      status: stackDriftStatusSchema.describe("Whether the stack's resources differed from its template."),
      checkedAt: z.string().describe("When the detection ran."),
    })
    .optional()
    .describe("The result of the latest drift detection."),
  observedGeneration: observedGenerationSchema,
  conditions: conditionsSchema,
});

export type StackSpec = z.infer<typeof spec>;
export type StackStatus = z.infer<typeof status>;
export interface Stack extends KubeObject {
  spec: StackSpec;
  status?: StackStatus;
}

export const stackCrd: CrdDefinition = {
  kind: "Stack",
  plural: "stacks",
  description: "A CloudFormation stack. Applying one creates it, editing updates it, and deleting tears it down.",
  spec,
  status,
  columns: [
    { name: "Region", type: "string", jsonPath: ".spec.region" },
    { name: "Status", type: "string", jsonPath: ".status.stackStatus" },
    READY_COLUMN,
    { name: "Resources", type: "integer", jsonPath: ".status.resources.total" },
    AGE_COLUMN,
    { name: "Drift", type: "string", jsonPath: ".status.drift.status", priority: 1 },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
};
