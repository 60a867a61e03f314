// The pass that creates, updates or replaces resources until they match a deployment, each after those it depends on.
// It only sets tasks on the entries; outcomes.ts reads their results. A rollback is the same pass toward the last
// stable deployment.
import { own } from "../../common/records.js";
import type { ResourceType } from "../../crds/resource-type.js";
import type { Reversals } from "../../crds/schemas/deployment.js";
import { attempt, Refusal, resourceNotFound } from "../errors.js";
import type { Scope } from "../functions/scope.js";
import { moduleInfoIn } from "../modules/info.js";
import type { PlannedResource } from "../plan/blueprint.js";
import { define, type Definition, policyInEffect, refuseLostDefinition, sameDefinition } from "../plan/definition.js";
import { planOf } from "../plan/deployment.js";
import { comparable } from "../plan/dynamic-references.js";
import { denial, parseStackPolicy, type UpdateAction } from "../plan/stack-policy.js";
import { propertyFailure } from "../plan/validation.js";
import { redact, refuseLost } from "../secrets.js";
import { isLost, reveal, same } from "../values.js";
import { entriesByLogicalId, liveScope } from "./live-scope.js";
import { isNested } from "./nested.js";
import { startRemoval } from "./remove.js";
import type { Run } from "./run.js";
import type { Entry, Instance } from "./state.js";

const REPLACEMENT_REASON = "Requested update requires the creation of a new physical resource; hence creating one.";
const DELETING_FIRST_REASON =
  "Requested update requires the replacement of the existing resource; deleting existing resource, then creating a " +
  "new one.";

/** One resource whose dependencies are done, and what is needed to decide its task. */
interface Visit {
  run: Run;
  entry: Entry;
  resource: PlannedResource;
  type: ResourceType;
  scope: Scope;
  needs: string[];
  rollback: true | undefined;
  /** Set if a REVERT_DRIFT change set is to undo this resource's drift. */
  reversal: Reversals[string] | undefined;
}

export function policyDenial(run: Run, action: UpdateAction, { logicalId, type }: Entry): string | undefined {
  const text = run.operation.stackPolicyDuringUpdate ?? run.input.spec.stackPolicy;
  return text === undefined ? undefined : denial(parseStackPolicy(text), action, logicalId, type);
}

/** The fields of an `Instance` that derive from its definition. */
function instanceFields({ run, entry, type, needs }: Visit, definition: Definition, seed: string): Instance {
  const properties = reveal(comparable(definition));
  const { name, key } = type.identify(properties, { ...run.input.stack, logicalId: entry.logicalId, seed });
  const deletionPolicy = policyInEffect(definition.deletionPolicy ?? type.defaultDeletionPolicy(properties), type);
  const updateReplacePolicy = policyInEffect(definition.updateReplacePolicy, type);
  return { seed, name, key, needs, deletionPolicy, updateReplacePolicy };
}

function checkProperties({ run, entry, type, rollback }: Visit, { properties }: Definition): void {
  // A rollback returns to properties that were deployed before.
  const deployed = rollback ? properties : entry.instance && run.reads.observe(entry.instance)?.definition.properties;
  const failure = propertyFailure({ logicalId: entry.logicalId, type, properties, deployed }, run.reads);
  if (failure) throw new Refusal(failure);
}

function create(visit: Visit, definition: Definition): void {
  const { run, entry, rollback } = visit;
  entry.physicalId = undefined;
  const adopted = run.operation.imports?.includes(entry.logicalId) || undefined;
  run.record(entry, adopted ? "IMPORT_IN_PROGRESS" : "CREATE_IN_PROGRESS", { properties: definition.properties });
  checkProperties(visit, definition);
  entry.instance = { ...instanceFields(visit, definition, run.newId()), fresh: true, adopted };
  const { identifier } = run.operation.resourcesToImport?.find(({ logicalId }) => logicalId === entry.logicalId) ?? {};
  entry.task = { id: run.newId(), action: "Create", rollback, identifier };
}

function replace(visit: Visit, old: Instance, definition: Definition): void {
  const { run, entry, rollback } = visit;
  if (!rollback && run.operation.onFailure === "DO_NOTHING") {
    throw new Refusal("Replacement type updates not supported on stack with disable-rollback.");
  }
  const { deletesBeforeReplacing } = visit.type;
  const reason = deletesBeforeReplacing ? undefined : REPLACEMENT_REASON;
  run.record(entry, "UPDATE_IN_PROGRESS", { reason, properties: definition.properties });
  checkProperties(visit, definition);
  if (deletesBeforeReplacing) {
    entry.makingWay = old.seed;
    return startRemoval(run, entry, old, DELETING_FIRST_REASON);
  }
  const instance = { ...instanceFields(visit, definition, run.newId()), fresh: true };
  if (instance.key && same(instance.key, old.key)) {
    throw new Refusal(
      "CloudFormation cannot update a stack when a custom-named resource requires replacing. " +
        `Rename ${redact(instance.key[0] ?? "", definition.properties)} and update the stack again.`,
    );
  }
  // The new template's UpdateReplacePolicy decides what happens to the old resource.
  const displaced = {
    ...old,
    updateReplacePolicy: rollback ? old.updateReplacePolicy : instance.updateReplacePolicy,
  };
  run.state.entries.push({ ...entry, instance: displaced, displaced: true, restorable: !rollback });
  Object.assign(entry, { instance, task: { id: run.newId(), action: "Create", rollback } });
}

function update(visit: Visit, old: Instance, definition: Definition): void {
  const { run, entry, rollback } = visit;
  run.record(entry, "UPDATE_IN_PROGRESS", { properties: definition.properties });
  checkProperties(visit, definition);
  if (!run.reads.observe(old)) throw new Refusal(resourceNotFound(entry.type, entry.physicalId));
  const revert = (rollback ? old.reverted : visit.reversal !== undefined) === true || undefined;
  // `key` must not change, since the CloudResource's name derives from it.
  entry.instance = {
    ...old,
    ...instanceFields(visit, definition, old.seed),
    key: old.key,
    dirty: true,
    reverted: revert,
    uncommitted: isNested(entry) || undefined,
  };
  entry.task = { id: run.newId(), action: "Update", rollback, revert };
}

/** For a resource whose CloudResource has been deleted by hand, its definition in the last stable deployment. */
function lastStableDefinition({ run, entry, type, scope }: Visit): Definition | undefined {
  const { stable } = run.state;
  if (!stable) return undefined;
  const { blueprint } = planOf(stable, run.input.stack, run.reads);
  const resource = blueprint.resources.get(entry.logicalId);
  const then: Scope = {
    ...blueprint.scope,
    resource: (...name) => scope.resource(...name),
    lookup: (l) => scope.lookup(l),
  };
  const definition = resource && attempt(() => define(resource, type, stable.tags, then));
  return definition instanceof Refusal ? undefined : definition;
}

function change(visit: Visit, instance: Instance, current: Definition | undefined, definition: Definition): void {
  const { run, entry, type, rollback } = visit;
  const sides = current && ([reveal(comparable(current)), reveal(comparable(definition))] as const);
  const replacing = current && sides !== undefined && visit.reversal !== "Synced" && type.needsReplacement(...sides);
  const denied = rollback ? undefined : policyDenial(run, replacing ? "Update:Replace" : "Update:Modify", entry);
  if (denied) throw new Refusal(denied);
  const refusal = sides && type.updateRefusal?.(...sides);
  if (refusal) {
    run.record(entry, "UPDATE_IN_PROGRESS", { properties: definition.properties });
    throw new Refusal(refusal);
  }
  if (!replacing) return update(visit, instance, definition);
  // A lost value differs from any other, so the resource may not need replacing at all.
  refuseLost([current.properties, current.pins ?? null], `deciding whether to replace ${entry.logicalId}`);
  replace(visit, instance, definition);
}

/** Whether it is to be updated even if its definition is the same. */
function needsUpdateAnyway(
  { run, entry, rollback, reversal }: Visit,
  { dirty, uncommitted, reverted, attributes }: Instance,
): boolean {
  if (dirty ?? reversal) return true;
  // The update's report brings them back.
  if (isLost(attributes)) return true;
  return rollback ? (uncommitted ?? reverted ?? false) : isNested(entry) && !run.operation.resourcesToImport;
}

/** Decides for a resource that exists: leave it, update it or replace it. */
function converge(visit: Visit, instance: Instance, definition: Definition): void {
  const { run, entry } = visit;
  if (visit.reversal === "Deleted") {
    entry.makingWay = instance.seed;
    return startRemoval(run, entry, instance);
  }
  const current = run.reads.observe(instance)?.definition ?? lastStableDefinition(visit);
  if (current && !needsUpdateAnyway(visit, instance) && sameDefinition(current, definition)) {
    entry.instance = { ...instance, ...instanceFields(visit, definition, instance.seed), key: instance.key };
    entry.outcome = "done";
    if (!entry.status.endsWith("_COMPLETE")) {
      run.record(entry, "UPDATE_COMPLETE", { properties: definition.properties });
    }
    return;
  }
  change(visit, instance, current, definition);
}

/** Undoes a replacement: swaps the entry's instance with that of the displaced entry which `matches`. */
function restore(run: Run, entry: Entry, matches: (other: Entry) => boolean | undefined): void {
  const other = run.state.entries.find((candidate) => candidate.logicalId === entry.logicalId && matches(candidate));
  if (!other) return;
  const [original, replacement] = [other.instance, entry.instance];
  Object.assign(entry, { instance: original, physicalId: original?.physicalId, status: "UPDATE_IN_PROGRESS" });
  Object.assign(other, { instance: replacement, physicalId: replacement?.physicalId, restorable: undefined });
}

function skip({ run, entry }: Visit): void {
  // If the rollback failed to make a replacement, what stays is the resource that it was to replace.
  if (!entry.instance?.created) restore(run, entry, ({ displaced, instance }) => displaced && instance?.created);
  entry.instance &&= { ...entry.instance, dirty: undefined };
  Object.assign(entry, { skip: undefined, outcome: "done" });
  run.record(entry, "UPDATE_COMPLETE", { reason: "Resource skipped during UpdateRollback" });
}

/** A nested stack whose create failed keeps what it did make, as its parent does. */
function isResumable(entry: Entry): boolean {
  return isNested(entry) && entry.instance?.physicalId !== undefined;
}

function advanceResource(visit: Visit): void {
  const { run, entry, resource, type, scope, rollback } = visit;
  if (rollback) restore(run, entry, ({ restorable }) => restorable);
  const { instance } = entry;
  if (entry.skip) return skip(visit);
  // What a failed create left behind still has the name, so it is deleted before the retry.
  if (instance && !instance.created && !isResumable(entry)) return startRemoval(run, entry, instance);
  if (instance && entry.makingWay === instance.seed) return startRemoval(run, entry, instance);
  const failed = instance ? "UPDATE_FAILED" : "CREATE_FAILED";
  const definition = attempt(() => define(resource, type, run.plan.deployment.tags, scope));
  if (definition instanceof Refusal) return run.fail(entry, failed, { reason: definition.message });
  const refusal = attempt(() => {
    refuseLost(resource.condition && scope.condition(resource.condition), `the condition of ${entry.logicalId}`);
    refuseLostDefinition(definition, entry.logicalId);
    if (instance) converge(visit, instance, definition);
    else create(visit, definition);
  });
  if (refusal) run.fail(entry, failed, { reason: refusal.message, properties: definition.properties });
}

/** Starts every resource whose needs are met. With `haltOnFailure`, it starts none after one that fails. */
export function advanceResources(run: Run, { rollback = false, haltOnFailure = false }): void {
  const entries = entriesByLogicalId(run.state.entries);
  const scope = liveScope(run, entries);
  for (const [logicalId, resource] of run.plan.blueprint.resources) {
    const known = entries.get(logicalId);
    const needed = resource.needs.map((name) => entries.get(name));
    if (known?.outcome || known?.task || !needed.every((other) => other?.outcome === "done")) continue;
    const entry: Entry = known ?? { logicalId, type: resource.type, status: "CREATE_IN_PROGRESS", time: run.time };
    if (!known) run.state.entries.push(entry);
    entry.module = moduleInfoIn(resource.metadata);
    entries.set(logicalId, entry);
    const needs = needed.flatMap((other) => other?.instance?.seed ?? []);
    advanceResource({
      run,
      entry,
      resource,
      type: run.reads.types(resource.type),
      scope: scope.seenBy(logicalId),
      needs,
      rollback: rollback || undefined,
      reversal: rollback ? undefined : own(run.operation.reversals, logicalId),
    });
    if (haltOnFailure && entry.outcome === "failed") return;
  }
}
