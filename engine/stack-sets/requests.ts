// Where operations come from: requests, an edit or a deletion of the object, and changes to the organization.
import { derivedUuid } from "../../common/derived-uuid.js";
import type { StackSetRequest, StackSetSpec } from "../../crds/schemas/stack-set.js";
import { attempt, Refusal } from "../errors.js";
import { same } from "../values.js";
import { followOrganization } from "./auto-deployment.js";
import { checkPreferences, checkTargets, isServiceManaged } from "./checks.js";
import { checkDependencies } from "./dependencies.js";
import { type SetRun, siteOf } from "./run.js";
import { instanceAt, instanceStatus, isUnfinished, type SetDefinition, type SetOperation, siteKey } from "./state.js";
import { distinct, sitesFor, withUnits } from "./targets.js";

const KINDS = {
  Update: "Update",
  CreateInstances: "Create",
  UpdateInstances: "Update",
  DeleteInstances: "Delete",
  DetectDrift: "DetectDrift",
  Import: "Import",
} as const;

function definitionDigest(spec: StackSetSpec): string {
  return derivedUuid({
    ...spec,
    instances: undefined,
    operationPreferences: undefined,
    retainStacks: undefined,
    requests: undefined,
  });
}

/** Copies the spec's definition into the state. A new template, parameters or tags make every instance OUTDATED. */
export function adoptDefinition({ state, input, reads, templates }: SetRun): SetDefinition {
  state.digests.definition = definitionDigest(input.spec);
  const [was, is] = [state.definition, reads.definition(templates.storeRequested())];
  if (isServiceManaged(was) !== isServiceManaged(is) && state.instances.length > 0)
    throw new Refusal("PermissionModel cannot be modified while the stack set has stack instances");
  const { self, others } = reads.neighbours();
  checkDependencies(self, was, others);
  if (was?.templateRef !== is.templateRef || !same([was.parameters, was.tags ?? {}], [is.parameters, is.tags ?? {}]))
    state.revision++;
  return (state.definition = is);
}

export function operationFor(request: StackSetRequest, time: string): SetOperation | undefined {
  const {
    id,
    action,
    preferences = {},
    retainStacks,
    accounts,
    organizationalUnitIds,
    accountFilterType,
    regions,
  } = request;
  if (action === "Stop" || action === "Sync") return undefined;
  const targets = { accounts, organizationalUnitIds, accountFilterType, regions };
  return {
    id,
    kind: KINDS[action],
    status: "QUEUED",
    createdAt: request.time ?? time,
    preferences,
    targets,
    retainStacks,
    request,
    items: [],
  };
}

function stop(operation: SetOperation | undefined, time: string): void {
  if (operation?.status === "RUNNING") operation.status = "STOPPING";
  if (operation?.status === "QUEUED")
    Object.assign(operation, { status: "STOPPED", endedAt: time, request: undefined, items: [] });
}

export function takeRequests({ state, input }: SetRun): void {
  const { requests = [] } = input.spec;
  for (const request of requests.filter(({ id }) => !state.handledRequests.includes(id))) {
    const operation = operationFor(request, input.time);
    if (operation && !state.operations.some(({ id }) => id === operation.id)) state.operations.push(operation);
    if (request.action === "Stop")
      stop(
        state.operations.find(({ id }) => id === request.operationId),
        input.time,
      );
    if (request.action === "Sync") state.digests = {};
  }
  state.handledRequests = requests.map(({ id }) => id);
  if (input.deleting && state.teardownGeneration === undefined)
    for (const operation of state.operations) stop(operation, input.time);
}

function planEdit(run: SetRun): void {
  const { state, input, reads } = run;
  const { instances: groups, operationPreferences, retainStacks = false } = input.spec;
  const definition = adoptDefinition(run);
  checkPreferences(operationPreferences);
  const details = { fromEdit: true };
  const isBehind = (instance: (typeof state.instances)[number]): boolean =>
    instanceStatus(instance, state) === "OUTDATED";
  if (!groups) return run.enqueue("Update", state.instances.filter(isBehind).map(siteOf), details);
  for (const group of groups) checkTargets(group, definition, reads.view, { creating: true });
  const wanted = distinct(
    groups.flatMap((group) =>
      sitesFor(group, reads.view).map((site) => ({ ...site, overrides: reads.overrides(group, definition) ?? {} })),
    ),
  );
  const changed = wanted.filter((site) => {
    const instance = instanceAt(state, site);
    return instance && (isBehind(instance) || !same(instance.overrides, site.overrides));
  });
  const keys = new Set(wanted.map(siteKey));
  state.units = groups.reduce<typeof state.units>((units, group) => withUnits(units, group, reads.view), []);
  run.enqueue(
    "Delete",
    state.instances.filter((instance) => !keys.has(siteKey(instance))),
    { ...details, retainStacks },
  );
  run.enqueue("Update", changed, details);
  run.enqueue(
    "Create",
    wanted.filter((site) => !instanceAt(state, site)),
    details,
  );
}

function wantsEdit({ state, input: { spec } }: SetRun): boolean {
  return state.digests.definition !== definitionDigest(spec) || state.digests.instances !== derivedUuid(spec.instances);
}

export function takeEdit(run: SetRun): void {
  const { state, input } = run;
  state.digests.instances = derivedUuid(input.spec.instances);
  state.failure = attempt(() => planEdit(run))?.message;
}

function tearDown(run: SetRun): void {
  const { state, input } = run;
  if (state.instances.length === 0) state.deletedAt ??= input.time;
  // After a failure, an edit such as `retainStacks: true` tries again.
  if (state.teardownGeneration === input.generation) return;
  state.teardownGeneration = input.generation;
  run.enqueue("Delete", state.instances.map(siteOf), { retainStacks: input.spec.retainStacks ?? false });
}

/** Looks for something to do, once nothing is running or queued. */
export function takeChanges(run: SetRun): void {
  if (run.input.deleting) return tearDown(run);
  if (wantsEdit(run)) takeEdit(run);
  if (!run.state.operations.some(isUnfinished)) followOrganization(run);
}
