// Everything that the engine gets from outside, split by what a call can change: `EngineReads` nothing,
// `TemplateWrites` only Templates, and `Reservations` what other stacks may do. `StackHooks` run users' code. All
// calls are synchronous; see replay.ts.
import type { CloudResourceStatus, Signal } from "../../crds/schemas/cloud-resource.js";
import type { ResourceDrift } from "../../crds/schemas/drift-detection.js";
import type { HookAction, HookReport } from "../../crds/schemas/hook-result.js";
import type { Lookup } from "../functions/scope.js";
import type { Definition } from "../plan/definition.js";
import type { Proposal, AccountView } from "../plan/deployment.js";
import type { SecretReference } from "../plan/dynamic-references.js";
import type { WantedExport } from "../plan/exports.js";
import type { ValidationReads } from "../plan/validation.js";
import type { TransformJob } from "../transforms/job.js";
import type { Hidden, Value, ValueObject } from "../values.js";
import type { Entry, Instance, Task } from "./state.js";

/** What a CloudResource's status says about its task. */
export interface Report {
  phase: CloudResourceStatus["phase"];
  reason?: string;
  physicalId?: string;
  attributes?: ValueObject;
  /** Those sent with SignalResource, oldest first. */
  signals?: Signal[];
  hooks?: HookReport[];
}

/** An instance's CloudResource. */
export interface Observation {
  definition: Definition;
  /** The last task that it was given. */
  taskId?: string;
  /** That task is an update, as an import's Claim is where properties differ from the template. */
  isUpdate?: boolean;
  /** What its provisioner says of that task. */
  report?: Report;
  /**
   * A custom resource's provider has answered with this new id. The old id is in the CloudResource whose seed is
   * `predecessor`.
   */
  replacement?: { predecessor: string; physicalId: string };
}

export interface Drift extends Pick<ResourceDrift, "logicalId" | "status" | "time"> {
  /** The actual values of the properties that have drifted. */
  departure: ValueObject;
}

/** A resource that is to be imported. */
export interface WantedImport {
  type: string;
  identifier: Record<string, string>;
  properties: ValueObject;
}

/** The objects that a spec from kubectl deploys from. A stack from the AWS API has none. */
export interface Sources {
  /** Those that do not exist, each as in "the Secret db". */
  missing: string[];
  /** Changes with their contents. It is hidden if one is a Secret, whose values could be guessed from it. */
  digest?: string | Hidden;
}

/** What the engine may ask about the account. None of these changes anything. */
export interface EngineReads extends AccountView, ValidationReads {
  /** Undefined if the instance has no CloudResource, or that no longer belongs to the stack. */
  observe(instance: Pick<Instance, "seed">): Observation | undefined;
  /** Its attributes as they are now. Undefined if the resource is gone. */
  presentAttributes(instance: Pick<Instance, "seed">): ValueObject | undefined;
  /** Leaves out the entries whose types have no drift detection. */
  drifts(entries: Entry[]): Drift[];
  /** Refuses a resource that is missing, or is another stack's. Returns the physical ids that can be known already. */
  findImports(resources: WantedImport[]): (string | undefined)[];
  /** Why a task could not be written to a CloudResource, as when the name is taken. */
  rejection(task: Task): string | undefined;
  /** Refuses a `roleARN` that CloudFormation could not assume. */
  checkServiceRole(): void;
  /** The spec's parameters, with those in its `parametersFrom` Secret. */
  requestedParameters(): Pick<Proposal, "parameters" | "hiddenKeys">;
  sources(): Sources;
  hasExport(name: string): boolean;
  /** Whether Secrets Manager has the secret, in that version. */
  hasSecret(reference: SecretReference): boolean;
  /** The present value of an export, or of another stack's output. To depend on an export, use `reserveImport`. */
  lookup(lookup: Exclude<Lookup, { kind: "ssm" }>): Value;
  /** The alarms' states, with undefined for one that is missing. Absent if no backend serves CloudWatch. */
  alarmStates?(arns: string[]): (string | undefined)[];
  /** Refuses if the stack cannot have exactly these exports: a name is taken, or an export in use would change. */
  checkExports(wanted: WantedExport[]): void;
}

/** Calls that store a Template. Templates are named by their content and no stack is affected, so a preview may too. */
export interface TemplateWrites {
  /** The name of the spec's Template. An inline or ConfigMap one is stored first, and so are the spec's files. */
  storeRequested(): string;
  /** The name of the Template that is read from a nested stack's URL. */
  storeNested(url: string): string;
  /**
   * Runs the transforms, which may invoke macros, once for each `runId`: an operation's id or a change set's. Returns
   * the name of the Processed template, or undefined while they are running.
   */
  runTransforms(runId: string, job: TransformJob): string | undefined;
}

/** Writes that restrict what other stacks may do. Each is safe to repeat, since the engine may be run again. */
export interface Reservations {
  /** Returns an export's value and lists this stack as an importer, so that the export can neither change nor go. */
  reserveImport(name: string): Value;
  /** `checkExports`, which then takes the new names and locks the exports that will change, so that the check holds. */
  reserveExports(wanted: WantedExport[]): void;
}

export interface StackHookRequest {
  operationId: string;
  action: HookAction;
  templateRef: string;
  previousTemplateRef?: string;
  changeSetId?: string;
  roleArn?: string;
}

export interface StackHooks {
  /** Starts each hook that applies, once for an operation, and says how far they are. The stack is woken as they end. */
  runOnStack(request: StackHookRequest): HookReport[];
}

/** For a change set, or any other look at what a deployment would do. */
export interface PreviewPorts {
  reads: EngineReads;
  templates: TemplateWrites;
}

/** For a step of a real operation. */
export interface EnginePorts extends PreviewPorts {
  reservations: Reservations;
  hooks: StackHooks;
}

/** A task that its CloudResource does not have yet. */
export interface UnsentTask extends Pick<Entry, "logicalId" | "type"> {
  instance: Instance;
  task: Task;
  /** For Create, Update and Claim. */
  definition?: Definition;
}
