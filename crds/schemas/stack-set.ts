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
import { deploymentSpecSchema, regionNameSchema, regionSchema, stackNameSchema } from "./deployment.js";

export const STACK_SET_FINALIZER = `${GROUP}/instances`;

const percentage = z.int().min(0).max(100);

const preferences = z.object({
  regionConcurrencyType: z
    .enum(["SEQUENTIAL", "PARALLEL"])
    .optional()
    .describe("Whether regions are deployed one after another, which is the default, or together."),
  regionOrder: z.array(regionNameSchema).optional().describe("The regions to deploy first, in this order."),
  failureToleranceCount: z
    .int()
    .min(0)
    .optional()
    .describe("How many accounts may fail in a region before the operation stops there. The default is 0."),
  failureTolerancePercentage: percentage
    .optional()
    .describe("In place of failureToleranceCount, a percentage of the accounts."),
  maxConcurrentCount: z
    .int()
    .min(1)
    .optional()
    .describe("How many accounts of a region are deployed at once. The default is 1."),
  maxConcurrentPercentage: percentage
    .optional()
    .describe("In place of maxConcurrentCount, a percentage of the accounts."),
  concurrencyMode: z
    .enum(["STRICT_FAILURE_TOLERANCE", "SOFT_FAILURE_TOLERANCE"])
    .optional()
    .describe(
      "Strict, the default, deploys to at most one more account at once than may still fail. Soft has no such limit.",
    ),
});
export type Preferences = z.infer<typeof preferences>;

const targets = z.object({
  accounts: z
    .array(z.string().regex(/^[0-9]{12}$/))
    .optional()
    .describe("The ids of the target accounts."),
  organizationalUnitIds: z
    .array(z.string())
    .optional()
    .describe("The ids of organizational units or of the root. All accounts beneath them are targets."),
  accountFilterType: z
    .enum(["NONE", "INTERSECTION", "DIFFERENCE", "UNION"])
    .optional()
    .describe("How `accounts` combine with the units' accounts."),
  regions: z.array(regionNameSchema).optional().describe("The target regions."),
});
export type Targets = z.infer<typeof targets>;

const group = targets.extend({
  parameterOverrides: z
    .record(z.string(), z.string())
    .optional()
    .describe("Parameter values for these instances, in place of the stack set's."),
  parameterOverridesFrom: z.string().optional().describe("A Secret with more overrides, one per key."),
});
export type InstanceGroup = z.infer<typeof group>;

const request = group.extend({
  id: z.string().min(1).max(128).describe("Any text not yet used. It becomes the operation's id."),
  action: z
    .enum(["Update", "CreateInstances", "UpdateInstances", "DeleteInstances", "DetectDrift", "Import", "Stop", "Sync"])
    .describe("The operation. Sync brings the instances in line with spec.instances again."),
  time: z.iso.datetime().optional().describe("When the request was made."),
  preferences: preferences.optional().describe("The order, concurrency and failure tolerance of this operation."),
  keptOverrides: z
    .array(z.string())
    .optional()
    .describe("UpdateInstances: the names of the parameter overrides that keep their values."),
  retainStacks: z.boolean().optional().describe("DeleteInstances: keep the instances' stacks."),
  stackIds: z.array(z.string()).optional().describe("Import: the ARNs of the stacks to import."),
  operationId: z.string().optional().describe("Stop: the id of the operation to stop."),
});
export type StackSetRequest = z.infer<typeof request>;

const definition = deploymentSpecSchema
  .pick({ template: true, templateRef: true, parameters: true, parametersFrom: true, capabilities: true, tags: true })
  .extend({
    description: z.string().optional().describe("The stack set's description."),
    permissionModel: z
      .enum(["SELF_MANAGED", "SERVICE_MANAGED"])
      .optional()
      .describe(
        "Whether deployments use your own roles, or the organization's trusted access. The default is SELF_MANAGED.",
      ),
    administrationRoleARN: z
      .string()
      .optional()
      .describe(
        "SELF_MANAGED: the role that assumes the execution role. The default is AWSCloudFormationStackSetAdministrationRole.",
      ),
    executionRoleName: z
      .string()
      .optional()
      .describe(
        "SELF_MANAGED: the role in each target account. The default is AWSCloudFormationStackSetExecutionRole.",
      ),
    autoDeployment: z
      .object({
        enabled: z
          .boolean()
          .optional()
          .describe("Add instances for an account that joins, and remove those of one that leaves."),
        retainStacksOnAccountRemoval: z.boolean().optional().describe("Keep the stacks of an account that leaves."),
        dependsOn: z
          .array(z.string())
          .optional()
          .describe(
            "The ARNs or names of up to 10 stack sets that an account gets before this one, and loses after it.",
          ),
      })
      .optional()
      .describe("SERVICE_MANAGED: what happens when an account joins or leaves a target unit."),
    managedExecution: z
      .boolean()
      .optional()
      .describe("Queue an operation that is asked for while another runs, instead of refusing it."),
  });
export type StackSetDefinitionSpec = z.infer<typeof definition>;

const spec = z
  .object({
    stackSetName: stackNameSchema.optional().describe("The name in AWS. The default is the object's name."),
    region: regionSchema,
    ...definition.shape,
    instances: z
      .array(group)
      .optional()
      .describe("The accounts and regions to have stacks in. Without it, only requests add and remove instances."),
    operationPreferences: preferences
      .optional()
      .describe("The preferences for operations that an edit or a deletion of this object starts."),
    retainStacks: z
      .boolean()
      .optional()
      .describe("Keep the stacks of instances that an edit or a deletion of this object removes."),
    token: z
      .string()
      .optional()
      .describe("The caller's ClientRequestToken, by which a repeated CreateStackSet is recognized."),
    requests: z
      .array(request)
      .max(64)
      .optional()
      .describe("Operations asked for, oldest first. Each is carried out once."),
  })
  .meta(
    rule(
      "has(self.stackSetName) == has(oldSelf.stackSetName) && (!has(self.stackSetName) || self.stackSetName == oldSelf.stackSetName)",
      "stackSetName cannot be changed",
    ),
  );

const status = z.object({
  stackSetId: z.string().optional().describe("The stack set's id in AWS."),
  operation: z
    .object({
      id: z.string().describe("The operation's id."),
      action: z.string().describe("What the operation does."),
      status: z.string().describe("The operation's status, such as RUNNING, SUCCEEDED or FAILED."),
    })
    .optional()
    .describe("The running operation, or the last one."),
  busy: z.boolean().optional().describe("An operation is running or queued."),
  waiting: z.boolean().optional().describe("An instance's stack waits for a signal or an injected delay."),
  instances: z
    .object({
      total: z.int().describe("All instances."),
      current: z.int().describe("Instances that are up to date with the stack set."),
      outdated: z
        .int()
        .describe("Instances that are not up to date, such as those whose deployment is pending or has failed."),
      inoperable: z.int().describe("Instances whose deletion failed. Updates leave them out."),
    })
    .optional()
    .describe("The number of stack instances, by status."),
  driftStatus: z
    .string()
    .optional()
    .describe("DRIFTED or UNKNOWN if any instance is, NOT_CHECKED if none was checked, and otherwise IN_SYNC."),
  handledRequests: z.array(z.string()).optional().describe("The ids in spec.requests that the operator has taken up."),
  observedGeneration: observedGenerationSchema,
  conditions: conditionsSchema,
});

export type StackSetSpec = z.infer<typeof spec>;
export type StackSetStatus = z.infer<typeof status>;
export interface StackSet extends KubeObject {
  spec: StackSetSpec;
  status?: StackSetStatus;
}

export const stackSetCrd: CrdDefinition = {
  kind: "StackSet",
  plural: "stacksets",
  description: "One template, deployed as a Stack in each of many accounts and regions.",
  spec,
  status,
  columns: [
    { name: "Instances", type: "integer", jsonPath: ".status.instances.total" },
    { name: "Current", type: "integer", jsonPath: ".status.instances.current" },
    { name: "Operation", type: "string", jsonPath: ".status.operation.status" },
    READY_COLUMN,
    AGE_COLUMN,
    { name: "Drift", type: "string", jsonPath: ".status.driftStatus", priority: 1 },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
};
