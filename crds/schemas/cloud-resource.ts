import { z } from "zod";
import type { KubeObject } from "../../kube/objects.js";
import {
  AGE_COLUMN,
  conditionsSchema,
  type CrdDefinition,
  GROUP,
  sealedSchema,
  unseenGenerationSchema,
} from "./common.js";
import { hookReportSchema } from "./hook-result.js";

export const RESOURCE_FINALIZER = `${GROUP}/provisioner`;

const tier = z.enum(["built-in", "backend", "workload", "recorded"]);
export type Tier = z.infer<typeof tier>;

const deletionPolicy = z.enum(["Delete", "Retain", "RetainExceptOnCreate", "Snapshot"]);
export type DeletionPolicy = z.infer<typeof deletionPolicy>;

const task = z.object({
  id: z.string().describe("Identifies the task. `status.taskId` repeats it once the operator reports on it."),
  action: z
    .enum(["Create", "Update", "Delete", "Commit", "Claim"])
    .describe(
      "What to do. Commit lets a nested stack clean up after its update. Claim only retags the resource for a new owner.",
    ),
  find: z
    .string()
    .optional()
    .describe("Create: the physical id of an existing resource, to look up instead of creating one."),
  revert: z.boolean().optional().describe("Update: `previous` is the resource as it was found, with its drift."),
  adopt: z.boolean().optional().describe("Create: take over the existing resource of this name."),
  rollback: z.boolean().optional().describe("The task is part of a rollback."),
  undoing: z.boolean().optional().describe("Delete: this rolls back the resource's creation."),
  snapshot: z.boolean().optional().describe("Delete: take a snapshot first."),
});
export type ResourceTask = z.infer<typeof task>;

const spec = z.object({
  type: z.string().describe("The CloudFormation resource type."),
  typeVersion: z.string().optional().describe("For a private type, the TypeVersion whose handlers act on it."),
  accountId: z.string().describe("The id of the AWS account that the resource is in."),
  region: z.string().describe("The AWS region that the resource is in."),
  stackId: z
    .string()
    .describe("The ARN of the stack that made or imported the resource. Empty if Cloud Control made it."),
  stackName: z.string().describe("The name of that stack."),
  logicalId: z.string().describe("The resource's logical id in that stack's template."),
  retained: z
    .boolean()
    .optional()
    .describe("The resource belongs to no stack, as after DeletionPolicy: Retain, or if Cloud Control made it."),
  seed: z.string().describe("Unique to this physical resource. Generated names and ids derive from it."),
  originalSeed: z.string().optional().describe("On an imported resource, the seed that its ids derive from."),
  origin: z
    .object({
      stackName: z.string().describe("The name of the original stack."),
      logicalId: z.string().describe("The original logical id."),
    })
    .optional()
    .describe("On an imported or moved resource, the stack name and logical id that its generated names derive from."),
  name: z.string().optional().describe("The physical name, given or generated."),
  deletionPolicy: deletionPolicy.describe("What deleting this object does to the resource."),
  definition: sealedSchema.describe("Properties, Metadata, policies and stack tags, with functions resolved."),
  previous: sealedSchema.optional().describe("The definition that an update starts from."),
  lastApplied: sealedSchema
    .optional()
    .describe("If applying `previous` failed, the last definition that was applied in full."),
  departure: sealedSchema
    .optional()
    .describe(
      "Property values that this task applies in place of the definition's: a change through Cloud Control, or drift that a rollback restores.",
    ),
  task: task.optional().describe("What the provisioner is to do."),
});

const providerRequest = z.object({
  id: z.string().describe("The id of the task, which is also the request's RequestId."),
  tokens: z.array(z.string()).describe("A digest of the token in each response URL that was handed out."),
  deadline: z.string().describe("When the resource fails if no response has come."),
  sentAt: z.string().optional().describe("When the request was sent. Absent until sending has succeeded."),
  response: z.string().optional().describe("The Secret that holds the provider's response."),
  abandoned: z.string().optional().describe("Why no response will come."),
});
export type ProviderRequest = z.infer<typeof providerRequest>;

const wait = z.object({
  deadline: z.string().describe("When the creation fails if too few signals have come."),
  count: z.int().describe("How many signals to wait for."),
  percent: z
    .int()
    .optional()
    .describe("For an Auto Scaling group, the percentage of the signals that must be successes."),
  handle: z.string().optional().describe("The CloudResource that gets the signals, if it is not this one."),
});
export type Wait = z.infer<typeof wait>;

const signal = z.object({
  uniqueId: z.string().describe("The sender's id for the signal, such as an instance id."),
  status: z.enum(["SUCCESS", "FAILURE"]).describe("Whether the sender succeeded."),
  reason: z.string().optional().describe("The sender's explanation."),
  data: z.string().optional().describe("The sender's data, which a wait condition returns in its Data attribute."),
});
export type Signal = z.infer<typeof signal>;

const handlerState = z.object({
  taskId: z.string().describe("The task that the handler is working on."),
  round: z.int().describe("How often it has been invoked for that."),
  retries: z.int().describe("How many of those failed in a way that may pass."),
  startedAt: z.string().describe("The handler's timeout counts from here."),
  dueAt: z.string().describe("When it is called back."),
  progress: sealedSchema.optional().describe("Its last progress event, which is hidden."),
});
export type HandlerState = z.infer<typeof handlerState>;

const status = z.object({
  taskId: z.string().optional().describe("The id of the task that `phase` refers to."),
  phase: z
    .enum(["Working", "Waiting", "Stabilizing", "Complete", "Failed"])
    .describe(
      "How far the task is. Waiting is for a signal or an injected delay. Stabilizing means applied, but not ready yet.",
    ),
  reason: z
    .string()
    .optional()
    .describe("Why the task failed or is held up, or what Stackyard did not do as AWS would."),
  tier: tier
    .optional()
    .describe(
      "What stands behind the resource: a built-in service, the backend emulator, pods (workload), or only this object (recorded).",
    ),
  physicalId: z.string().optional().describe("The resource's physical id, which is also the value of Ref."),
  attributes: sealedSchema.optional().describe("The values of Fn::GetAtt."),
  ignored: z.array(z.string()).optional().describe("The dotted paths of the properties that were not applied."),
  verified: z
    .array(z.string())
    .optional()
    .describe(
      "The properties that the service returned unchanged after a create or an update, so that drift detection can compare them.",
    ),
  departure: sealedSchema
    .optional()
    .describe("The actual values of properties that are known to differ from the definition. Null means unset."),
  preexisting: z
    .array(z.string())
    .optional()
    .describe(
      "The ids of similar resources that existed before the create. A retry takes any other such id as its own.",
    ),
  inBackend: z
    .boolean()
    .optional()
    .describe("For a workload: the resource also exists in the backend, so its service's API lists it."),
  waiting: z
    .object({
      since: z.string().describe("When the wait began. The type's timeout counts from here."),
      cause: z.string().describe("Why the resource is not ready."),
    })
    .optional()
    .describe("Set while the resource is not ready yet."),
  epoch: z
    .string()
    .optional()
    .describe(
      "Identifies the run of the external backend that holds the resource, or is `durable` for our own. If the backend's differs, the resource is made again.",
    ),
  restoredAs: z
    .string()
    .optional()
    .describe(
      "The id that the resource got when it was made again after a backend restart, if that is not `physicalId`.",
    ),
  request: providerRequest.optional().describe("The last request to a custom resource's provider."),
  hooks: z
    .object({
      taskId: z.string().describe("The task that they judge."),
      reports: z.array(hookReportSchema).describe("One for each hook."),
      passed: z.boolean().describe("They have ended, and the task goes on."),
    })
    .optional()
    .describe("The hooks of the last task that had any."),
  handler: handlerState.optional().describe("Set while a private type's handler waits for its callback."),
  recordedProgress: z
    .object({
      taskId: z.string().describe("The task that it ends."),
      event: sealedSchema.describe("The progress event, which is hidden."),
    })
    .optional()
    .describe("An outcome that a handler has sent with RecordHandlerProgress."),
  predecessor: z
    .string()
    .optional()
    .describe(
      "After a custom resource's provider returned a new physical id: the seed of the CloudResource that holds the old one.",
    ),
  wait: wait.optional().describe("The signals that the creation waits for."),
  signals: z.array(signal).optional().describe("The signals received so far."),
  fault: z
    .object({
      name: z.string().describe("The Fault's name."),
      message: z.string().optional().describe("The message that the task is to fail with."),
      startAt: z.string().describe("When the provisioner is called."),
      stableAt: z.string().optional().describe("When the resource counts as ready."),
    })
    .optional()
    .describe("The Fault that matched this task."),
  observedGeneration: unseenGenerationSchema,
  conditions: conditionsSchema,
});

export type CloudResourceSpec = z.infer<typeof spec>;
export type CloudResourceStatus = z.infer<typeof status>;
export interface CloudResource extends KubeObject {
  spec: CloudResourceSpec;
  status?: CloudResourceStatus;
}

/** The Secrets that the object refers to. */
export function secretsOf({ spec, status }: CloudResource): (string | undefined)[] {
  const sealed = [
    spec.definition,
    spec.previous,
    spec.lastApplied,
    spec.departure,
    status?.attributes,
    status?.departure,
    status?.handler?.progress,
    status?.recordedProgress?.event,
  ];
  return [...sealed.map((one) => one?.secret), status?.request?.response];
}

export const cloudResourceCrd: CrdDefinition = {
  kind: "CloudResource",
  plural: "cloudresources",
  shortNames: ["cres"],
  description: "One physical resource. Stacks write these; provisioners act on them.",
  spec,
  status,
  columns: [
    { name: "Stack", type: "string", jsonPath: ".spec.stackName" },
    { name: "Logical ID", type: "string", jsonPath: ".spec.logicalId" },
    { name: "Type", type: "string", jsonPath: ".spec.type" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    { name: "Tier", type: "string", jsonPath: ".status.tier" },
    { name: "Retained", type: "string", jsonPath: ".spec.retained", priority: 1 },
    { name: "Physical ID", type: "string", jsonPath: ".status.physicalId", priority: 1 },
    { name: "Reason", type: "string", jsonPath: ".status.reason", priority: 1 },
    AGE_COLUMN,
  ],
};
