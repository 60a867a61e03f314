import { derivedUuid } from "../../common/derived-uuid.js";
import type { OrganizationView } from "../../crds/organizations.js";
import type { StackDriftStatus } from "../../crds/schemas/drift-detection.js";
import type { InstanceGroup, StackSetSpec } from "../../crds/schemas/stack-set.js";
import type { TemplateWrites } from "../lifecycle/ports.js";
import type { SetNode } from "./dependencies.js";
import type { GateResult, Item, Parameters, SetDefinition, SetOperation, SetState, Site } from "./state.js";

/** How an instance's part of the running operation stands. */
export interface Outcome {
  status: "RUNNING" | "SUCCEEDED" | "FAILED" | "SKIPPED" | "CANCELLED";
  reason?: string;
  stackId?: string;
  /** Import: the stack's parameters that are not the set's. */
  overrides?: Parameters;
  drift?: StackDriftStatus;
  gate?: GateResult;
  /** Its stack waits for a signal or an injected delay. */
  waiting?: boolean;
}

export interface SetInput {
  name: string;
  uid: string;
  spec: StackSetSpec;
  generation: number;
  /** The StackSet object has been deleted, and waits for its finalizer. */
  deleting: boolean;
  state: SetState;
  /** By `siteKey`. */
  outcomes: Map<string, Outcome>;
  time: string;
}

/** What the stack set engine may ask. None of these changes anything. */
export interface SetReads {
  /** The organization that the set's account manages, if there is one. */
  view: OrganizationView | undefined;
  /** This set and the others of its account and region, as their specs have them. */
  neighbours(): { self: SetNode; others: SetNode[] };
  /** What another set has stored. */
  stateOf(uid: string): SetState;
  /** What the spec asks for, given its Template. Refuses what CreateStackSet would. */
  definition(templateRef: string): SetDefinition;
  /**
   * The group's parameter overrides. Undefined if it gives none, which differs from an empty list: that clears them.
   */
  overrides(group: InstanceGroup, definition: SetDefinition): Parameters | undefined;
}

/** A stack set reserves nothing itself: its instances' stacks do. */
export interface SetPorts {
  reads: SetReads;
  templates: Pick<TemplateWrites, "storeRequested">;
}

/** One call of `nextForSet`, with a working copy of the state. */
export class SetRun {
  readonly state: SetState;
  readonly reads: SetReads;
  readonly templates: SetPorts["templates"];

  constructor(
    readonly input: SetInput,
    { reads, templates }: SetPorts,
  ) {
    this.reads = reads;
    this.templates = templates;
    const { state } = input;
    this.state = {
      ...state,
      digests: { ...state.digests },
      instances: state.instances.map((instance) => ({ ...instance })),
      operations: state.operations.map((operation) => ({
        ...operation,
        items: operation.items.map((item) => ({ ...item })),
      })),
    };
  }

  newId(): string {
    return derivedUuid(this.input.uid, ++this.state.counter);
  }

  /** Queues an operation that no request has asked for, unless it would have nothing to do. */
  enqueue(
    kind: SetOperation["kind"],
    sites: (Site & Pick<Item, "overrides" | "obstacle">)[],
    details: Partial<SetOperation> = {},
  ): void {
    if (sites.length === 0) return;
    const { spec, time } = this.input;
    const preferences = spec.operationPreferences ?? {};
    this.state.operations.push({
      id: this.newId(),
      kind,
      status: "QUEUED",
      createdAt: time,
      preferences,
      items: sites.map(itemFor),
      ...details,
    });
  }
}

export function siteOf({ account, region, unitId }: Site): Site {
  return { account, region, unitId };
}

export function itemFor(site: Site & Pick<Item, "overrides" | "obstacle">): Item {
  return { ...siteOf(site), overrides: site.overrides, obstacle: site.obstacle, status: "PENDING" };
}
