// Computes a change set's status by previewing its deployment. With IncludeNestedStacks it also previews each nested
// stack, and stores that as a ChangeSet of its own, which the root's owns.
import type { ResourceChange } from "@aws-sdk/client-cloudformation";
import { derivedUuid } from "../../common/derived-uuid.js";
import { CHANGE_SETS } from "../../crds/kinds.js";
import { hashedName } from "../../crds/names.js";
import type { ChangeSet, ChangeSetSpec, ChangeSetStatus } from "../../crds/schemas/change-set.js";
import { LABELS } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { pack } from "../../crds/stores/packing.js";
import type { Preview, PreviewNested } from "../../engine/change-sets/diff.js";
import { changeSetNameOf } from "../../engine/change-sets/execution.js";
import { type ChangeSetResult, isUnchanged, validateChangeSet } from "../../engine/change-sets/validate.js";
import { Refusal } from "../../engine/errors.js";
import { arnOf, stackIdentity } from "../../engine/identity.js";
import { hookFailure } from "../../engine/lifecycle/hooks.js";
import { deploymentFields, specDigest } from "../../engine/lifecycle/spec.js";
import { cannotUpdate, takesChangeSets } from "../../engine/lifecycle/statuses.js";
import type { Definition } from "../../engine/plan/definition.js";
import { describeParameters, pinnedParameters } from "../../engine/plan/parameters.js";
import { isDeferred } from "../../engine/values.js";
import { ownerReference } from "../../kube/objects.js";
import { stackContextOf } from "../accounts.js";
import { refreshRegistry } from "../catalogs.js";
import type { Accounts, Cached, KubeApi, StackContext } from "../deps.js";
import { changeSetHooks } from "../hooks/stacks.js";
import { childOf } from "../nested/family.js";
import { lineageOf, proposeChild } from "../nested/proposal.js";
import { resourcesOf } from "../stacks/observations.js";
import { type EngineDeps, runEnginePreview } from "../stacks/run-engine.js";
import { withAdoptedIds } from "./adopted-ids.js";
import { saveChangeSetStatus } from "./settle.js";

const MAX_PREVIEW_LENGTH = 800_000;
const MAX_NESTED_CHANGE_SETS = 500;

/** One stack's part of a change set. */
interface StackChangeSet {
  context: StackContext<EngineDeps & Cached<"changeSets">>;
  spec: ChangeSetSpec;
  changeSetId: string;
  /** The templates of the stacks above this one. See `extendLineage`. */
  lineage: string[];
  pendingKeys?: string[];
}

function summarize(change: ResourceChange): NonNullable<ChangeSetStatus["changes"]>[number] {
  const names = new Set(change.Details?.flatMap(({ Target }) => Target?.Name ?? Target?.Attribute ?? []));
  return {
    action: change.Action ?? "",
    logicalId: change.LogicalResourceId ?? "",
    type: change.ResourceType ?? "",
    replacement: change.Replacement,
    policyAction: change.PolicyAction,
    properties: names.size > 0 ? [...names] : undefined,
  };
}

function packPreview(preview: Preview): string {
  const packed = pack(JSON.stringify(preview));
  if (packed.length <= MAX_PREVIEW_LENGTH) return packed;
  const warning = "[WARN] Stackyard: the property values of this change set are too large to keep.";
  return pack(JSON.stringify({ ...preview, changesWithValues: preview.changes, warning }));
}

function failedResult(error: unknown): ChangeSetResult {
  if (!(error instanceof Refusal)) throw error;
  return { failure: error.message, preview: { changes: [], changesWithValues: [] } };
}

function statusOf(
  { context, spec, changeSetId }: StackChangeSet,
  { failure, deployment, preview, reversals }: ChangeSetResult,
): ChangeSetStatus {
  return {
    changeSetId,
    stackId: context.identity.stackId,
    status: failure === undefined ? "CREATE_COMPLETE" : "FAILED",
    statusReason: failure ?? (spec.nested && "Only executable from the root change set."),
    executionStatus: failure === undefined && !spec.nested ? "AVAILABLE" : "UNAVAILABLE",
    basedOn: context.stack.status?.operation?.id,
    specDigest: specDigest(spec),
    parameters: deployment && describeParameters(deployment.parameters),
    resolvedParameters: deployment && pinnedParameters(deployment.parameters),
    processedTemplateRef: deployment?.originalRef && deployment.templateRef,
    changes: preview.changes.map(summarize),
    reversals,
    preview: packPreview(preview),
  };
}

/** The nested stack behind a logical id. For one that does not exist yet, a placeholder with no resources. */
async function nestedContextOf<Deps extends KubeApi & Accounts & Cached<"stacks" | "resources">>(
  { deps, stack, identity }: StackContext<Deps>,
  logicalId: string,
): Promise<StackContext<Deps>> {
  const resource = resourcesOf(deps, stack).find(({ spec }) => spec.logicalId === logicalId);
  const child = resource && childOf(deps, resource);
  if (child) return stackContextOf(deps, child);
  const uid = derivedUuid(identity.stackId, logicalId);
  const stackName = `${identity.stackName}-${logicalId}`.slice(0, 128);
  const placeholder: Stack = { metadata: { ...stack.metadata, uid }, spec: { region: stack.spec.region, stackName } };
  return { deps, stack: placeholder, identity: stackIdentity(identity, stackName, uid) };
}

/** Previews a root stack and, recursively, the stacks nested in it. */
class StackTreePreview {
  private nestedCount = 0;

  constructor(
    private readonly root: ChangeSet,
    private readonly rootId: string,
  ) {}

  async previewPart(part: StackChangeSet): Promise<ChangeSetResult> {
    const { context, spec, pendingKeys } = part;
    const state = await context.deps.ledgerCache.state(context.stack);
    if (state.status && !takesChangeSets(state.status) && !state.operation?.awaitingParent) {
      return failedResult(cannotUpdate(context.identity.stackId, state.status));
    }
    let nestedFailure: string | undefined;
    const result = await runEnginePreview(context, spec, (ports, read) => {
      const previewNested: PreviewNested = (logicalId, definition) => {
        if (!spec.includeNestedStacks || isDeferred(definition.properties.TemplateURL)) return undefined;
        const { changeSetId, failure } = read(`nested:${logicalId}`, () =>
          this.previewChild(part, logicalId, definition),
        );
        if (failure && !isUnchanged(failure))
          nestedFailure ??= `Nested change set ${changeSetId} was not successfully created: ${failure}`;
        return { changeSetId, changes: !isUnchanged(failure) };
      };
      const subject = { spec, changeSetId: part.changeSetId, stack: context.identity, state, pendingKeys };
      const previewed = validateChangeSet(subject, ports, previewNested);
      return spec.importExistingResources ? withAdoptedIds(context, previewed, ports.reads, read) : previewed;
    });
    return { ...result, failure: result.failure ?? nestedFailure };
  }

  private async previewChild(
    parent: StackChangeSet,
    logicalId: string,
    definition: Definition,
  ): Promise<{ changeSetId: string; failure?: string }> {
    if (++this.nestedCount > MAX_NESTED_CHANGE_SETS)
      throw new Refusal(`Stackyard previews at most ${MAX_NESTED_CHANGE_SETS} nested stacks.`);
    const context = await nestedContextOf(parent.context, logicalId);
    const { stackName, stackId } = context.identity;
    const uid = derivedUuid(parent.changeSetId, logicalId);
    const changeSetName = `${changeSetNameOf(this.root).slice(0, 64)}-${logicalId}`
      .replace(/[^\w-]/g, "-")
      .slice(0, 128);
    const nested = { parentId: parent.changeSetId, rootId: this.rootId, stackName, stackId };
    const inherited = {
      ...parent.spec,
      changeSetName,
      nested,
      execute: undefined,
      resolvedParameters: undefined,
      processedTemplateRef: undefined,
      importExistingResources: undefined,
      revertDrift: undefined,
    };
    const part: StackChangeSet = {
      context,
      spec: {
        ...inherited,
        ...deploymentFields({
          capabilities: parent.spec.capabilities,
          disableValidation: parent.spec.disableValidation,
        }),
      },
      changeSetId: arnOf("changeSet", context.identity, changeSetName, uid),
      lineage: [],
    };
    const result = await proposeChild(parent.context, definition, parent.lineage).then(
      ({ spec, lineage, pendingKeys }) => {
        const notificationARNs = spec.notificationARNs ?? parent.spec.notificationARNs;
        const { templateRef, parameters, parametersFrom, tags } = spec;
        Object.assign(part.spec, { templateRef, parameters, parametersFrom, tags, notificationARNs });
        return this.previewPart({ ...part, lineage, pendingKeys });
      },
      failedResult,
    );
    await this.save(part, uid, result);
    return { changeSetId: part.changeSetId, failure: result.failure };
  }

  private async save(part: StackChangeSet, uid: string, result: ChangeSetResult): Promise<void> {
    const { deps } = part.context;
    const { namespace, name, labels } = this.root.metadata;
    const metadata = {
      namespace,
      name: hashedName(name, uid),
      labels: { ...labels, [LABELS.changeSetUid]: uid },
      ownerReferences: [ownerReference(CHANGE_SETS, this.root)],
    };
    // `parameters` may hold NoEcho values. The status lists them all, with those masked.
    const spec = { ...part.spec, parameters: undefined };
    const earlier = deps.changeSets.get(`${namespace}/${metadata.name}`);
    const stored = await (earlier
      ? deps.changeSets.update({ ...earlier, spec })
      : deps.changeSets.create({ metadata, spec }));
    await saveChangeSetStatus(deps, stored, statusOf(part, result));
  }
}

/** `until` is set in place of the status while hooks are running. */
export async function computeChangeSetStatus(
  context: StackContext<EngineDeps & Cached<"changeSets">>,
  changeSet: ChangeSet,
): Promise<ChangeSetStatus | { until: Promise<void> }> {
  const { spec, metadata } = changeSet;
  const changeSetId = arnOf(
    "changeSet",
    context.identity,
    changeSetNameOf(changeSet),
    metadata.labels?.[LABELS.changeSetUid] ?? metadata.uid,
  );
  await refreshRegistry(context.deps, metadata.namespace);
  const part = { context, spec, changeSetId, lineage: lineageOf(context.stack) };
  const result = await new StackTreePreview(changeSet, changeSetId).previewPart(part);
  const { failure, deployment, preview } = result;
  if (failure !== undefined || !deployment) return statusOf(part, result);
  const previewed = {
    changeSetId,
    specDigest: specDigest(spec),
    templateRef: deployment.templateRef,
    changes: preview.changesWithValues,
  };
  const { reports: hooks, until } = changeSetHooks(context, changeSet, previewed);
  if (until) return { until };
  const blocked = hookFailure(hooks);
  return statusOf(part, {
    ...result,
    failure: blocked && `Change set creation failed. ${blocked}`,
    preview: { ...preview, hooks },
  });
}
