// Plans a StackRefactor: loads its stacks, and has the engine work out which resources and exports move between them.
import { randomUUID } from "node:crypto";
import type { Stack } from "../../crds/schemas/stack.js";
import type { Mapping, Move, Participant, StackRefactor } from "../../crds/schemas/stack-refactor.js";
import { bracketed, Refusal } from "../../engine/errors.js";
import type { EngineReads, Observation } from "../../engine/lifecycle/ports.js";
import { existingEntries, listedEntries, type StackState } from "../../engine/lifecycle/state.js";
import { cannotUpdate, currentStatus, isStable } from "../../engine/lifecycle/statuses.js";
import { checkExpressions, planOf } from "../../engine/plan/deployment.js";
import { checkTypesExist } from "../../engine/plan/unknown-types.js";
import { type PlannedExport, planRefactor, type RefactorStack } from "../../engine/refactors/plan.js";
import { modulesIn } from "../../engine/template/model.js";
import { stackContextOf } from "../accounts.js";
import { stackAt } from "../cache-groups.js";
import type { Cached, StackContext } from "../deps.js";
import { createStack } from "../stacks/creation.js";
import { type EngineReadDeps, runEngineReadOnly } from "../stacks/engine-reads.js";
import { observeResources } from "../stacks/observations.js";
import { checkRefactorExports, exportedBy } from "./exports.js";

/** One of a refactor's stacks, and the template that it is to have. */
export interface Member {
  context: StackContext<EngineReadDeps>;
  templateRef: string;
}

export function stackNamed(
  deps: Cached<"stacks">,
  { metadata, spec }: StackRefactor,
  stackName: string,
): Stack | undefined {
  return stackAt(deps, metadata.namespace, spec.region, stackName);
}

function refactorStackOf(
  { context: { identity }, templateRef }: Member,
  state: StackState,
  observations: Map<string, Observation>,
  reads: EngineReads,
): RefactorStack {
  const template = reads.template(templateRef);
  if (template.transforms.length > 0)
    throw new Refusal(`Stackyard: the template of ${identity.stackName} has transforms. Refactor the processed one.`);
  if (modulesIn(template).some((type) => !existingEntries(state).some((entry) => entry.type === type)))
    throw new Refusal(`Stackyard: the template of ${identity.stackName} has modules. Refactor the processed one.`);
  checkTypesExist(template, reads, existingEntries(state));
  const { parameters = [], notificationARNs = [] } = state.stable ?? {};
  const added = [...template.parameters.keys()].filter((name) => !parameters.some(({ key }) => key === name));
  if (added.length > 0)
    throw new Refusal(`A refactor cannot add parameters: ${bracketed(added)} in the template of ${identity.stackName}`);
  const { blueprint } = planOf({ templateRef, parameters, notificationARNs, tags: {} }, identity, reads);
  checkExpressions(blueprint, reads.types);
  const resources = listedEntries(state).map((entry) => {
    const observed = observations.get(entry.instance?.seed ?? "");
    return { entry, definition: observed?.report && observed.definition };
  });
  return { identity, blueprint, resources };
}

export async function planFor(
  members: Member[],
  mappings: Mapping[],
): Promise<{ moves: Move[]; exports: PlannedExport[] }> {
  const contexts = members.map(({ context }) => context);
  const loaded = await Promise.all(
    members.map(async (member) => {
      const { deps, stack } = member.context;
      return {
        member,
        state: await deps.ledgerCache.state(stack),
        observations: await observeResources(deps, stack),
      };
    }),
  );
  const [first] = contexts;
  if (!first) throw new Refusal("A refactor needs at least one stack.");
  const plan = await runEngineReadOnly(first, { spec: {} }, (reads) => {
    const stacks = loaded.map(({ member, state, observations }) => refactorStackOf(member, state, observations, reads));
    return planRefactor(stacks, mappings, {
      types: reads.types,
      presentAttributes: (instance) => reads.presentAttributes(instance),
      lookup(lookup) {
        const isDropped =
          lookup.kind === "import" && exportedBy(contexts).some(({ spec }) => spec.exportName === lookup.name);
        if (isDropped) throw new Refusal(`No export named ${lookup.name} would be left`);
        return lookup.kind === "ssm" ? null : reads.lookup(lookup);
      },
    });
  });
  await checkRefactorExports(contexts, plan.exports);
  return plan;
}

/** A stack that does not exist yet gets a placeholder. It is created only once the plan has proved valid. */
async function memberFor(
  deps: EngineReadDeps,
  refactor: StackRefactor,
  given: StackRefactor["spec"]["stacks"][number],
): Promise<Member> {
  const { metadata, spec } = refactor;
  const { stackName, template } = given;
  const stack = stackNamed(deps, refactor, stackName);
  if (!stack && !spec.enableStackCreation)
    throw new Refusal(`Stack [${stackName}] does not exist. Set EnableStackCreation to have it created.`);
  const context = await stackContextOf(
    deps,
    stack ?? { metadata: { ...metadata, uid: randomUUID() }, spec: { region: spec.region, stackName } },
  );
  const status = stack ? currentStatus(stack) : "REVIEW_IN_PROGRESS";
  if (!isStable(status) && status !== "REVIEW_IN_PROGRESS") throw cannotUpdate(context.identity.stackId, status);
  if (stack?.spec.stackPolicy !== undefined)
    throw new Refusal(`Stack [${stackName}] has a stack policy, and so cannot be refactored.`);
  const templateRef =
    template === undefined ? given.templateRef : await deps.templates.put(metadata.namespace, template);
  if (templateRef === undefined)
    throw new Refusal(`Either template or templateRef must be specified for ${stackName}.`);
  return { context, templateRef };
}

export async function computeRefactorPlan(
  deps: EngineReadDeps,
  refactor: StackRefactor,
): Promise<{ stacks: Participant[]; moves: Move[] }> {
  const { metadata, spec } = refactor;
  if (new Set(spec.stacks.map(({ stackName }) => stackName)).size < spec.stacks.length)
    throw new Refusal("A stack can have only one definition in a refactor.");
  const members = await Promise.all(spec.stacks.map((given) => memberFor(deps, refactor, given)));
  const { moves } = await planFor(members, spec.mappings ?? []);
  if (moves.length === 0)
    throw new Refusal("The refactor moves no resource. Use an update to change the rest of a template.");
  const stacks: Participant[] = [];
  for (const { context, templateRef } of members) {
    const { stackName } = context.identity;
    const isMissing = !stackNamed(deps, refactor, stackName);
    const requests = [{ id: randomUUID(), action: "Review" as const }];
    const stack = isMissing
      ? await createStack(deps, metadata.namespace, { stackName, region: spec.region, requests })
      : context.stack;
    const isNew = currentStatus(stack) === "REVIEW_IN_PROGRESS" || undefined;
    stacks.push({
      stackName,
      stackId: (await stackContextOf(deps, stack)).identity.stackId,
      templateRef,
      isNew,
      basedOn: stack.status?.operation?.id,
    });
  }
  return { stacks, moves };
}
