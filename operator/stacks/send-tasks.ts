// Hands the engine's tasks to provisioners, by writing CloudResources.
import pLimit from "p-limit";
import { stackUidOf } from "../../crds/identities.js";
import { resourceObjectName, shortened } from "../../crds/names.js";
import { type CloudResource, RESOURCE_FINALIZER, type ResourceTask } from "../../crds/schemas/cloud-resource.js";
import { LABELS, type Sealed } from "../../crds/schemas/common.js";
import { Refusal, resourceExists } from "../../engine/errors.js";
import type { UnsentTask } from "../../engine/lifecycle/ports.js";
import { refuseLostDefinition } from "../../engine/plan/definition.js";
import { comparable } from "../../engine/plan/dynamic-references.js";
import { redact, separate } from "../../engine/secrets.js";
import { reveal, same } from "../../engine/values.js";
import { isConflict, isNotFound, isUnauthorized, KubeError, unless } from "../../kube/errors.js";
import { givesName } from "../../provisioners/registry/index.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { catalogOf } from "../catalogs.js";
import type { Cached, HiddenValues, StackContext } from "../deps.js";
import { wasBlocked } from "../hooks/resources.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { importUpdate } from "./import-update.js";
import { importResource, inheritedFrom } from "./importing.js";
import { holderOfName } from "./name-holders.js";
import { openDefinition, resourcesOf } from "./observations.js";
import { revertingFrom, revertingTo } from "./reverting.js";

const CONCURRENCY = 16;
/** An update stores up to three definitions and the attributes in an object of at most 1.5 MB. */
const MAX_DEFINITION_BYTES = 450_000;

function taskOf(
  { task: { id, rollback, undoing, snapshot, revert } }: UnsentTask,
  action: ResourceTask["action"],
): ResourceTask {
  return { id, action, rollback, undoing, snapshot, revert };
}

function sealDefinition({ deps, stack }: StackContext<HiddenValues>, { definition }: UnsentTask): Promise<Sealed> {
  const unsealed = separate(definition);
  if (Buffer.byteLength(JSON.stringify(unsealed)) > MAX_DEFINITION_BYTES) {
    throw new Refusal(
      `Stackyard stores at most ${MAX_DEFINITION_BYTES} bytes of properties and metadata for a resource.`,
    );
  }
  return deps.hiddenValues.seal(stack.metadata.namespace, unsealed);
}

function nameConflict({ type, instance, definition }: UnsentTask, { spec }: CloudResource): Refusal {
  const name = redact(instance.key?.[0] ?? "", definition?.properties ?? {});
  if (!spec.retained) return new Refusal(`${name} already exists in stack ${spec.stackId}`);
  return new Refusal(resourceExists(type, name));
}

async function create(context: StackContext<InspectionDeps>, unsent: UnsentTask): Promise<void> {
  const { deps, stack, identity } = context;
  const { accountId, region, stackId, stackName } = identity;
  const { type, logicalId, instance } = unsent;
  const { seed, key, name, deletionPolicy } = instance;
  // No owner reference: a foreground deletion would have the garbage collector delete everything at once.
  const metadata = {
    namespace: stack.metadata.namespace,
    name: resourceObjectName({ type, key, stackName, logicalId, seed }),
    labels: { [LABELS.stackUid]: stackUidOf(stack), [LABELS.stack]: shortened(stack.metadata.name) },
    finalizers: [RESOURCE_FINALIZER],
  };
  const definition = await sealDefinition(context, unsent);
  const task = { ...taskOf(unsent, "Create"), adopt: instance.adopted };
  const typeVersion = catalogOf(deps, stack).model(type).version?.object;
  const spec = {
    type,
    typeVersion,
    accountId,
    region,
    stackId,
    stackName,
    logicalId,
    seed,
    name,
    deletionPolicy,
    definition,
    task,
  };
  const { identifier } = unsent.task;
  if (identifier)
    return importResource(
      context,
      { type, identifier, properties: unsent.definition?.properties ?? {} },
      { metadata, spec },
    );
  if (await unless(isConflict, deps.resources.create({ metadata, spec }))) return;
  const holder = await deps.resources.refresh(metadata.namespace, metadata.name);
  if (!holder) return create(context, unsent);
  if (holder.spec.seed === seed) return;
  const held = key ? await holderOfName(context, { type, key }, holder) : "stack";
  if (held === "none") {
    // The resource was deleted in its service, and only its CloudResource is left.
    await deps.resources.remove(holder, RESOURCE_FINALIZER);
    return create(context, unsent);
  }
  if (held !== "unmanaged" || !instance.adopted) throw nameConflict(unsent, holder);
  const inherited = inheritedFrom(holder);
  await deps.resources.update({
    ...holder,
    metadata: { ...holder.metadata, ...metadata },
    spec: { ...spec, ...inherited },
  });
}

/** The spec as the provisioner last saw it, and whether that was applied in full. A hook may have kept the last from it. */
function lastSent(resource: CloudResource): { spec: CloudResource["spec"]; applied: boolean } {
  const { spec, status } = resource;
  if (!wasBlocked(resource) || !spec.previous)
    return { spec, applied: status?.taskId === spec.task?.id && status?.phase === "Complete" };
  const sent = { ...spec, definition: spec.previous, previous: spec.lastApplied, lastApplied: undefined };
  return { spec: sent, applied: spec.lastApplied === undefined };
}

async function update(
  context: StackContext<InspectionDeps>,
  unsent: UnsentTask,
  resource: CloudResource,
): Promise<void> {
  const { metadata } = resource;
  const { spec, applied } = lastSent(resource);
  const current = await openDefinition(context.deps, metadata.namespace, spec.definition);
  const differs =
    !same(comparable(current), comparable(unsent.definition ?? current)) ||
    !same(current.tags, unsent.definition?.tags);
  // Without `previous` the provisioner is not called, which is right when only metadata or a policy has changed.
  const previous = differs ? spec.definition : applied ? undefined : (spec.previous ?? spec.definition);
  const lastApplied = applied ? undefined : (spec.lastApplied ?? (differs ? spec.previous : undefined));
  const { deletionPolicy } = unsent.instance;
  const definition = await sealDefinition(context, unsent);
  const task = taskOf(unsent, "Update");
  const model = catalogOf(context.deps, context.stack).model(spec.type);
  const changes = {
    typeVersion: model.version?.object ?? spec.typeVersion,
    name: nameAfter(model, unsent, resource),
    deletionPolicy,
    definition,
    previous,
    lastApplied,
    departure: undefined,
    task,
  };
  await context.deps.resources.update({
    ...resource,
    spec: { ...spec, ...changes, ...(await reversal(context, unsent, resource)) },
  });
}

/** An imported or moved resource does not have the name that this stack would have generated. */
function nameAfter(
  model: TypeModel,
  { instance, definition }: UnsentTask,
  { spec }: CloudResource,
): string | undefined {
  return spec.origin && !givesName(model, reveal(definition?.properties ?? {})) ? spec.name : instance.name;
}

async function reversal(
  { deps }: StackContext<InspectionDeps>,
  { task, definition }: UnsentTask,
  resource: CloudResource,
): Promise<Partial<CloudResource["spec"]>> {
  if (!task.revert || !definition) return {};
  return task.rollback ? revertingTo(deps, resource, definition) : revertingFrom(deps, resource);
}

async function claim(
  context: StackContext<InspectionDeps>,
  unsent: UnsentTask,
  resource: CloudResource,
): Promise<void> {
  const { metadata, spec } = resource;
  const stored = await openDefinition(context.deps, metadata.namespace, spec.definition);
  const { metadata: written, tags } = unsent.definition ?? stored;
  const definition = await sealDefinition(context, { ...unsent, definition: { ...stored, metadata: written, tags } });
  const isImport = spec.task?.action === "Create" && spec.task.find !== undefined;
  const sides = isImport ? await importUpdate(context.deps, resource, stored) : undefined;
  // An import has already set the `previous` and the `departure` of a Claim.
  const start = isImport ? sides : { previous: spec.definition, departure: undefined };
  await context.deps.resources.update({
    ...resource,
    spec: { ...spec, definition, ...start, lastApplied: undefined, task: taskOf(unsent, sides ? "Update" : "Claim") },
  });
}

/** Detaches the CloudResource from its stack and leaves the resource as it is, as for DeletionPolicy Retain. */
async function release({ deps }: StackContext<Cached<"resources">>, resource: CloudResource): Promise<void> {
  const { task, previous, definition } = resource.spec;
  const isImport = task?.action === "Create" && task.find !== undefined;
  // Rolling an import back restores what was there before: no CloudResource, or one with its old definition.
  if (isImport && !previous) return deps.resources.remove(resource, RESOURCE_FINALIZER);
  const ours: string[] = [LABELS.stackUid, LABELS.stack];
  const labels = Object.fromEntries(
    Object.entries(resource.metadata.labels ?? {}).filter(([key]) => !ours.includes(key)),
  );
  await deps.resources.update({
    ...resource,
    metadata: { ...resource.metadata, labels },
    spec: {
      ...resource.spec,
      definition: isImport && previous ? previous : definition,
      departure: undefined,
      retained: true,
      deletionPolicy: "Retain",
      task: undefined,
      previous: undefined,
      lastApplied: undefined,
    },
  });
}

async function sendTask(
  context: StackContext<InspectionDeps>,
  unsent: UnsentTask,
  resource: CloudResource | undefined,
): Promise<void> {
  const { action } = unsent.task;
  // The engine checked when it made the task, but a Secret can go before the task is sent.
  if (unsent.definition && action !== "Claim") refuseLostDefinition(unsent.definition, unsent.logicalId);
  if (action === "Create") await create(context, unsent);
  // If the object has gone, the next step sees that.
  else if (!resource) return;
  else if (action === "Update") await update(context, unsent, resource);
  else if (action === "Claim") await claim(context, unsent, resource);
  else if (action === "Release") await release(context, resource);
  else await context.deps.resources.update({ ...resource, spec: { ...resource.spec, task: taskOf(unsent, action) } });
}

/** A permanent refusal by the API server, such as an exceeded quota, fails the resource. */
function rejectionOf(error: unknown, { task }: UnsentTask): string | undefined {
  if (task.action !== "Create" && task.action !== "Update") return undefined;
  const refused = error instanceof KubeError && !error.transient && !isConflict(error) && !isNotFound(error);
  return error instanceof Refusal || (refused && !isUnauthorized(error)) ? error.message : undefined;
}

/**
 * Adds to `rejections` the tasks that can never be written, which the next step fails. Throws any other error, for a
 * retry.
 */
export async function sendTasks(
  context: StackContext<InspectionDeps>,
  unsentTasks: UnsentTask[],
  rejections: Map<string, string>,
): Promise<void> {
  if (unsentTasks.length === 0) return;
  const bySeed = new Map(resourcesOf(context.deps, context.stack).map((resource) => [resource.spec.seed, resource]));
  const errors: unknown[] = [];
  await pLimit(CONCURRENCY).map(unsentTasks, (unsent) =>
    sendTask(context, unsent, bySeed.get(unsent.instance.seed)).catch((error: unknown) => {
      const rejection = rejectionOf(error, unsent);
      if (rejection === undefined) errors.push(error);
      else rejections.set(unsent.task.id, rejection);
    }),
  );
  if (errors.length > 0) throw errors[0];
}
