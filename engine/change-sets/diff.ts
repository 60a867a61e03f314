// Lists a change set's resource changes. It visits the resources in dependency order, as a deployment would. A
// reference to a resource that will be added or replaced stays a `Deferred`, which is how a change spreads to
// dependents.
import type { ResourceChange, ResourceChangeDetail } from "@aws-sdk/client-cloudformation";
import { mapValues, own } from "../../common/records.js";
import type { DeletionPolicy } from "../../crds/schemas/cloud-resource.js";
import type { StackDriftStatus } from "../../crds/schemas/drift-detection.js";
import type { ValidationFinding } from "../../crds/schemas/events.js";
import type { HookReport } from "../../crds/schemas/hook-result.js";
import { attempt, Refusal } from "../errors.js";
import type { Scope } from "../functions/scope.js";
import { misuse } from "../functions/syntax.js";
import { entriesByLogicalId, isChanging, valueOf } from "../lifecycle/live-scope.js";
import { lookUp } from "../lifecycle/lookups.js";
import { isNested } from "../lifecycle/nested.js";
import type { EngineReads } from "../lifecycle/ports.js";
import type { PlannedChange } from "../lifecycle/preflight.js";
import type { Entry } from "../lifecycle/state.js";
import { moduleInfoIn } from "../modules/info.js";
import type { PlannedResource } from "../plan/blueprint.js";
import { define, type Definition, policyInEffect } from "../plan/definition.js";
import { planOf } from "../plan/deployment.js";
import { isDeferred, type Value } from "../values.js";
import type { ChangeKind, Sides } from "./details.js";
import { detailsOf, replacementOf } from "./modification.js";
import { joinsUnknownList, shown } from "./shown.js";

export interface Preview {
  changes: ResourceChange[];
  /** For IncludePropertyValues. */
  changesWithValues: ResourceChange[];
  /** Why `changesWithValues` may be incomplete. */
  warning?: string;
  findings?: ValidationFinding[];
  /** What the hooks on the change set itself have said. */
  hooks?: HookReport[];
  /** For a change set that reverts drift. */
  drift?: StackDriftStatus;
}

type PreviewReads = Pick<
  EngineReads,
  "types" | "template" | "observe" | "presentAttributes" | "lookup" | "ssmParameter"
>;

/**
 * Previews a nested stack, and says whether it changes. Undefined without IncludeNestedStacks, or if its URL is
 * unknown.
 */
export type PreviewNested = (
  logicalId: string,
  definition: Definition,
) => { changeSetId: string; changes: boolean } | undefined;

const CHANGE_KINDS = { True: "replaced", Conditional: "maybe-replaced", False: "modified" } as const;

/** A nested stack is deployed again whether or not its properties have changed. */
const AUTOMATIC: ResourceChangeDetail = {
  Target: { Attribute: "Properties", RequiresRecreation: "Never" },
  Evaluation: "Dynamic",
  ChangeSource: "Automatic",
};

/** Changes are in logical-id order, except that an id follows the longer ones that begin with it. */
export function orderKey({ LogicalResourceId = "" }: ResourceChange): string {
  return `${LogicalResourceId}~`;
}

function policyName(policy: DeletionPolicy = "Delete"): "Delete" | "Retain" | "Snapshot" {
  return policy === "RetainExceptOnCreate" ? "Retain" : policy;
}

function modification(
  entry: Entry,
  Details: ResourceChangeDetail[],
  updateReplacePolicy: DeletionPolicy | undefined,
): ResourceChange {
  const Replacement = replacementOf(Details);
  return {
    Action: "Modify",
    LogicalResourceId: entry.logicalId,
    PhysicalResourceId: entry.physicalId,
    ResourceType: entry.type,
    ModuleInfo: entry.module,
    Replacement,
    PolicyAction: Replacement === "True" ? `ReplaceAnd${policyName(updateReplacePolicy)}` : undefined,
    Scope: [...new Set(Details.flatMap(({ Target }) => Target?.Attribute ?? []))],
    Details,
  };
}

class Previewer {
  readonly result: Preview = { changes: [], changesWithValues: [] };
  private readonly entries: Map<string, Entry>;
  private readonly sides: Sides;
  /** The resources that wait, directly or not, for one that is added or replaced. That may change an attribute. */
  private readonly followers = new Set<string>();

  constructor(
    private readonly plannedChange: PlannedChange,
    private readonly reads: PreviewReads,
    private readonly previewNested: PreviewNested,
  ) {
    const { stack, state, target } = plannedChange;
    this.entries = entriesByLogicalId(state.entries.filter(({ instance }) => instance?.created));
    const before = state.deployment ? planOf(state.deployment, stack, reads) : target;
    this.sides = { before, after: target, changeKinds: new Map() };
    const { resources } = target.blueprint;
    for (const resource of resources.values()) {
      const entry = this.entries.get(resource.logicalId);
      if (resource.needs.some((name) => this.isOrFollowsNew(name))) this.followers.add(resource.logicalId);
      if (entry) this.modify(entry, resource);
      else this.add(resource);
    }
    for (const entry of this.entries.values()) if (!resources.has(entry.logicalId)) this.remove(entry);
  }

  private isOrFollowsNew(logicalId: string): boolean {
    return this.followers.has(logicalId) || (this.sides.changeKinds.get(logicalId) ?? "modified") !== "modified";
  }

  private warn(logicalId: string, { message }: Refusal): void {
    this.result.warning ??=
      "[WARN] --include-property-values option can return incomplete ChangeSet data because: ChangeSet creation " +
      `failed for resource [${logicalId}] because: ${message}`;
  }

  private contextOf(logicalId: string, definition: Definition): string | undefined {
    const { properties, metadata, deletionPolicy, updateReplacePolicy } = definition;
    if (joinsUnknownList(properties)) this.warn(logicalId, misuse("Fn::Join"));
    return shown({
      Properties: properties,
      ...(metadata !== undefined && { Metadata: metadata }),
      ...(deletionPolicy && { DeletionPolicy: deletionPolicy }),
      ...(updateReplacePolicy && { UpdateReplacePolicy: updateReplacePolicy }),
    });
  }

  /** `unsettled` says which references stay deferred. Its `kind` is undefined for a resource that does not change. */
  private definition(
    side: "before" | "after",
    resource: PlannedResource,
    unsettled: (kind: ChangeKind | undefined, attribute?: string) => boolean,
  ): Definition {
    const { blueprint, deployment } = this.sides[side];
    const { types } = this.reads;
    const orWarn = <T>(action: () => T): T | undefined => {
      const result = attempt(action);
      if (!(result instanceof Refusal)) return result;
      this.warn(resource.logicalId, result);
      return undefined;
    };
    const scope: Scope = {
      ...blueprint.scope,
      lookup: (lookup) => orWarn(() => lookUp(lookup, this.plannedChange.stack, this.reads)),
      resource: (logicalId, attribute) => {
        const [entry, kind] = [this.entries.get(logicalId), this.sides.changeKinds.get(logicalId)];
        if (!entry || unsettled(kind, attribute)) return undefined;
        const mayChange = side === "after" && this.followers.has(resource.logicalId);
        return mayChange && isChanging(entry, attribute, types) ? undefined : valueOf(entry, attribute, this.reads);
      },
    };
    const within = (given: Scope): Definition => define(resource, types(resource.type), deployment.tags, given);
    return orWarn(() => within(scope)) ?? within(blueprint.scope);
  }

  expected(resource: PlannedResource): Definition {
    return this.definition("after", resource, (kind) => kind !== undefined && kind !== "modified");
  }

  private current({ instance, logicalId }: Entry): Definition {
    const was = this.sides.before.blueprint.resources.get(logicalId);
    const observed = instance && this.reads.observe(instance)?.definition;
    return observed ?? (was ? this.definition("before", was, () => false) : { properties: {} });
  }

  /** AWS shows a resource that it removes with its references unresolved, even those to resources that stay. */
  private removed(entry: Entry): Definition {
    const current = this.current(entry);
    const was = this.sides.before.blueprint.resources.get(entry.logicalId);
    if (!was) return current;
    const written = this.definition("before", was, () => true);
    const choose = (value: Value, asWritten: Value = value): Value => (isDeferred(asWritten) ? asWritten : value);
    return {
      ...current,
      properties: mapValues(current.properties, (value, name) => choose(value, own(written.properties, name))),
      metadata: current.metadata && choose(current.metadata, written.metadata),
    };
  }

  private add(resource: PlannedResource): void {
    const { logicalId, type } = resource;
    const expected = this.expected(resource);
    const change: ResourceChange = {
      Action: this.plannedChange.imports?.includes(logicalId) ? "Import" : "Add",
      LogicalResourceId: logicalId,
      ResourceType: type,
      ModuleInfo: moduleInfoIn(resource.metadata),
      ChangeSetId: isNested(resource) ? this.previewNested(logicalId, expected)?.changeSetId : undefined,
      Scope: [],
      Details: [],
    };
    this.sides.changeKinds.set(logicalId, "added");
    this.result.changes.push(change);
    this.result.changesWithValues.push({ ...change, AfterContext: this.contextOf(logicalId, expected) });
  }

  private remove(entry: Entry): void {
    const change: ResourceChange = {
      Action: "Remove",
      LogicalResourceId: entry.logicalId,
      PhysicalResourceId: entry.physicalId,
      ResourceType: entry.type,
      ModuleInfo: entry.module,
      PolicyAction: policyName(entry.instance?.deletionPolicy),
      Scope: [],
      Details: [],
    };
    this.result.changes.push(change);
    this.result.changesWithValues.push({
      ...change,
      BeforeContext: this.contextOf(entry.logicalId, this.removed(entry)),
    });
  }

  private modify(entry: Entry, is: PlannedResource): void {
    const current = this.current(entry);
    const expected = this.expected(is);
    const cautious = this.definition(
      "after",
      is,
      (kind, attribute) => kind !== undefined && (kind !== "modified" || attribute !== undefined),
    );
    const was = this.sides.before.blueprint.resources.get(is.logicalId);
    const { plain, valued } = detailsOf(
      { type: this.reads.types(is.type), was, is, current, cautious, expected },
      this.sides,
    );
    const inside = isNested(is)
      ? this.previewNested(is.logicalId, expected)
      : { changes: false, changeSetId: undefined };
    if (inside?.changes ?? true) for (const details of [plain, valued]) details.push(AUTOMATIC);
    // A resource whose last update failed is updated again, even if its definition is unchanged.
    const retried = entry.instance?.dirty ?? false;
    if (plain.length === 0 && !retried) return;
    const ChangeSetId = inside?.changeSetId;
    const policy = policyInEffect(expected.updateReplacePolicy, this.reads.types(is.type));
    this.sides.changeKinds.set(is.logicalId, CHANGE_KINDS[replacementOf(plain)]);
    this.result.changes.push({ ...modification(entry, plain, policy), ChangeSetId });
    if (valued.length === 0 && !retried) return;
    const contexts = {
      BeforeContext: this.contextOf(is.logicalId, current),
      AfterContext: this.contextOf(is.logicalId, expected),
    };
    this.result.changesWithValues.push({ ...modification(entry, valued, policy), ChangeSetId, ...contexts });
  }
}

export function preview(plannedChange: PlannedChange, reads: PreviewReads, previewNested: PreviewNested): Preview {
  const { result } = new Previewer(plannedChange, reads, previewNested);
  for (const changes of [result.changes, result.changesWithValues]) {
    changes.sort((a, b) => (orderKey(a) < orderKey(b) ? -1 : 1));
  }
  return result;
}

/** Gives a resource's new definition, with references to the stack's existing resources resolved. */
export function expectedDefinitions(
  plannedChange: PlannedChange,
  reads: PreviewReads,
): (resource: PlannedResource) => Definition {
  const previewer = new Previewer(plannedChange, reads, () => undefined);
  return (resource) => previewer.expected(resource);
}
