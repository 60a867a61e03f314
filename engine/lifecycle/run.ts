import { derivedUuid } from "../../common/derived-uuid.js";
import type { StackEvent } from "../../crds/schemas/events.js";
import type { StackSpec, StackStatusName } from "../../crds/schemas/stack.js";
import type { StackIdentity } from "../identity.js";
import { type Plan, planOf } from "../plan/deployment.js";
import { display, type ValueObject } from "../values.js";
import type { EnginePorts, EngineReads, Reservations, StackHooks, TemplateWrites } from "./ports.js";
import type { Entry, Operation, ResourceStatus, StackState } from "./state.js";

/** Keeps any one event, and so every stored page of them, far below the API server's size limit. */
const MAX_PROPERTIES_LENGTH = 256 * 1024;
const MAX_REASON_LENGTH = 4096;

/** Why what the spec asks for has not started. It starts by itself once that has passed. */
export interface Obstacle {
  reason: "Waiting" | "Suspended" | "DependencyCycle" | "ExportConflict";
  message: string;
}

export interface Input {
  stack: StackIdentity;
  spec: StackSpec;
  generation: number;
  /** The Stack object has been deleted, and waits for its finalizer. */
  deleting: boolean;
  /** The value of the reconcile annotation. */
  reconcile?: string;
  /** How `spec.dependsOn` holds the stack up: its own for an edit, and other stacks' for its deletion. */
  dependencies?: Obstacle;
  /** When a detection found the drift that `spec.driftDetection` asks to revert. */
  driftedAt?: string;
  state: StackState;
  /** The last operation has ended but `.status` does not show that yet, so the next must not start. */
  ended?: boolean;
  /**
   * Set if this step has been tried already, and its state was too large to store. It must now take on no deployment,
   * attributes or outputs, and fail with this reason instead.
   */
  overflow?: string;
  /** In milliseconds. */
  now: number;
}

interface EventDetails {
  reason?: string;
  properties?: ValueObject;
  detailedStatus?: StackEvent["detailedStatus"];
  hook?: StackEvent["hook"];
}

/** One call of `next`: a working copy of the state, and the events that go with its changes. */
export class Run {
  readonly state: StackState;
  readonly events: StackEvent[] = [];
  /** Requests that were turned down. */
  readonly warnings: string[] = [];
  blocked = false;
  obstacle?: Obstacle;
  /** When to check the rollback triggers' alarms next. */
  wakeAt?: number;
  readonly reads: EngineReads;
  readonly templates: TemplateWrites;
  readonly reservations: Reservations;
  readonly hooks: StackHooks;

  constructor(
    readonly input: Input,
    { reads, templates, reservations, hooks }: EnginePorts,
  ) {
    this.reads = reads;
    this.templates = templates;
    this.reservations = reservations;
    this.hooks = hooks;
    const { state } = input;
    this.state = {
      ...state,
      entries: state.entries.map((entry) => ({ ...entry })),
      operation: state.operation && { ...state.operation },
      counters: { ...state.counters },
    };
  }

  get operation(): Operation {
    if (!this.state.operation) throw new Error("no operation has started");
    return this.state.operation;
  }

  /** What the running tasks are deploying. */
  get plan(): Plan {
    const deployment = this.state.operation?.cancelled ?? this.state.deployment;
    if (!deployment) throw new Error("the stack has no deployment");
    return planOf(deployment, this.input.stack, this.reads);
  }

  /** What `newId` will return next. */
  get nextId(): string {
    return derivedUuid(this.input.stack.stackId, this.state.counters.ids + 1);
  }

  newId(): string {
    const id = this.nextId;
    this.state.counters.ids++;
    return id;
  }

  /** Moves the stack to a status. AWS repeats the event's reason on the stack for only some of them. */
  enter(status: StackStatusName, reason?: string): void {
    const shown = status !== "ROLLBACK_COMPLETE" || this.operation.mode === "EXPRESS";
    Object.assign(this.state, { status, reason: shown ? reason : undefined, detailedStatus: undefined });
    this.emit({ status, reason });
  }

  /** Moves a resource to a status. */
  record(entry: Entry, status: ResourceStatus, { reason, properties, detailedStatus, hook }: EventDetails = {}): void {
    const { logicalId, type, physicalId } = entry;
    // In a cleanup, AWS's events have no properties, and their ids have another form.
    const inCleanup = this.state.status?.includes("CLEANUP") ?? false;
    const shown = inCleanup || !properties ? undefined : display(properties).slice(0, MAX_PROPERTIES_LENGTH);
    const event = this.emit({
      resource: { logicalId, type, physicalId, properties: shown },
      status,
      reason,
      detailedStatus,
      hook,
    });
    event.id = `${logicalId}-${inCleanup ? event.id : `${status}-${event.time}`}`;
    Object.assign(entry, { status, reason: event.reason, time: event.time });
  }

  /** Ends the current pass for a resource that could not be created, updated or deleted. */
  fail(entry: Entry, status: ResourceStatus, details: EventDetails & { reason: string }): void {
    this.record(entry, status, details);
    Object.assign(entry, { task: undefined, outcome: "failed" });
    this.state.failure ??= `${entry.logicalId} (${entry.type}) ${status}: ${entry.reason ?? ""}`;
  }

  emit(
    content: Pick<StackEvent, "resource" | "status" | "reason" | "detailedStatus" | "finding" | "hook">,
  ): StackEvent {
    const { state } = this;
    state.clock = Math.max(this.input.now, state.clock + 1);
    const sequence = ++state.counters.events;
    const event: StackEvent = {
      sequence,
      id: derivedUuid(this.input.stack.stackId, "event", sequence),
      time: this.time,
      operationId: state.operation?.id,
      operationType: state.operation?.type,
      token: state.operation?.token,
      ...content,
      reason: content.reason?.slice(0, MAX_REASON_LENGTH),
    };
    this.events.push(event);
    return event;
  }

  get time(): string {
    return new Date(Math.max(this.input.now, this.state.clock)).toISOString();
  }
}
