// A stack's change sets for the console, each with what it does inside nested stacks.
import type { ChangeSet } from "../../crds/schemas/change-set.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { readEach } from "../../crds/stores/readable.js";
import { changeSetNameOf } from "../../engine/change-sets/execution.js";
import { isUnchanged } from "../../engine/change-sets/validate.js";
import { blocks, verdictOf } from "../../engine/lifecycle/hooks.js";
import type { PastOperation } from "../../engine/lifecycle/operations.js";
import {
  changeSetIdOf,
  creationTimeOf,
  type Found,
  hasName,
  previewOf,
  storedFor,
} from "../cloudformation/change-sets.js";
import type { AccountContext, WorkContext } from "../context.js";
import type { ChangeRow, ChangeSetView, FailedChangeSet } from "./views.js";

type Context = AccountContext & WorkContext;
type Contents = Pick<ChangeSetView, "changes" | "findings">;

/** The stack's own change sets among those `stored` for it. */
function newestFirst(stored: Found[]): Found[] {
  return stored
    .filter(hasName)
    .sort((a, b) => creationTimeOf(b.changeSet).getTime() - creationTimeOf(a.changeSet).getTime());
}

/** The change sets of the stacks nested in this one, by id. */
function nestedChangeSets(context: Context, stored: Found[], roots: Found[]): Map<string, ChangeSet> {
  const hasNested = roots.some(({ changeSet }) => changeSet.spec.includeNestedStacks);
  const all = hasNested ? stored.map(({ changeSet }) => changeSet) : [];
  return new Map(all.filter(({ spec }) => spec.nested).map((one) => [changeSetIdOf(context, one), one]));
}

/** Takes from `nested` what it uses, so that hand-written change sets that name each other cannot make it loop. */
function contentsOf(changeSet: ChangeSet, nested: Map<string, ChangeSet>): Contents {
  const { changesWithValues, findings = [] } = previewOf(changeSet);
  const changes = changesWithValues.map((change): ChangeRow => {
    const { ChangeSetId = "", LogicalResourceId = "" } = change;
    const child = nested.get(ChangeSetId);
    if (!child) return change;
    nested.delete(ChangeSetId);
    const inside = contentsOf(child, nested);
    findings.push(...inside.findings.map((one) => ({ ...one, logicalId: `${LogicalResourceId}/${one.logicalId}` })));
    return { ...change, inside: inside.changes };
  });
  return { changes, findings };
}

function viewsOf(context: Context, stored: Found[], roots: Found[]): Promise<ChangeSetView[]> {
  const nested = nestedChangeSets(context, stored, roots);
  const executions = new Map(roots.map((one) => [one.changeSet, one.executionStatus]));
  return readEach([...executions.keys()], context.log, (changeSet) => ({
    id: changeSetIdOf(context, changeSet),
    name: changeSetNameOf(changeSet),
    status: changeSet.status?.status === "FAILED" ? "FAILED" : (executions.get(changeSet) ?? ""),
    reason: changeSet.status?.statusReason,
    ...contentsOf(changeSet, nested),
  }));
}

/** Newest first. */
export async function changeSetsView(context: Context, stack: Stack): Promise<ChangeSetView[]> {
  const stored = await storedFor(context, stack);
  return viewsOf(context, stored, newestFirst(stored));
}

function hasFailedSince(changeSet: ChangeSet, last: PastOperation | undefined): boolean {
  const { status, statusReason } = changeSet.status ?? {};
  const isNewer = creationTimeOf(changeSet).toISOString() >= (last?.events[0]?.time ?? "");
  return status === "FAILED" && !isUnchanged(statusReason) && isNewer;
}

/** A change set that found nothing to change has not failed, although its status says so. */
export async function failedChangeSet(
  context: Context,
  stack: Stack,
  last: PastOperation | undefined,
): Promise<FailedChangeSet | undefined> {
  const stored = last?.outcome === "running" ? [] : await storedFor(context, stack);
  const [newest] = newestFirst(stored);
  const [view] = newest && hasFailedSince(newest.changeSet, last) ? await viewsOf(context, stored, [newest]) : [];
  const verdicts = view && newest ? (previewOf(newest.changeSet).hooks ?? []).filter(blocks).map(verdictOf) : [];
  return view && { name: view.name, reason: [view.reason, ...verdicts].join("\n"), findings: view.findings };
}
