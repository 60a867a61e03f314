import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type * as api from "@aws-sdk/client-cloudformation";
import { stackUidOf } from "../../../crds/identities.js";
import { CHANGE_SETS, STACKS } from "../../../crds/kinds.js";
import { changeSetObjectName } from "../../../crds/names.js";
import type { ChangeSet, ChangeSetSpec } from "../../../crds/schemas/change-set.js";
import { LABELS } from "../../../crds/schemas/common.js";
import { type ResourceImport, stackNameSchema } from "../../../crds/schemas/deployment.js";
import type { Stack } from "../../../crds/schemas/stack.js";
import { isExecuted } from "../../../engine/change-sets/execution.js";
import { Refusal } from "../../../engine/errors.js";
import { stackNameOf } from "../../../engine/lifecycle/spec.js";
import { cannotUpdate, currentStatus, isStable, takesChangeSets } from "../../../engine/lifecycle/statuses.js";
import { retryOnConflict } from "../../../kube/errors.js";
import { ownerReference } from "../../../kube/objects.js";
import type { CallerContext, LocationContext, StoreContext, WorkContext } from "../../context.js";
import type { RequestContext } from "../../request-context.js";
import { archive, changeSetIdOf, holderOfName } from "../change-sets.js";
import { check, type Checked, store } from "../check-deployment.js";
import { readOnFailure, readResourceTypes } from "../inputs.js";
import { createStackObject, newRequest } from "../requests.js";
import { findStack, identityOf, MISSING } from "../stacks.js";

type Input = api.CreateChangeSetInput;

function importsOf({ ChangeSetType, ResourcesToImport = [] }: Input): ResourceImport[] | undefined {
  if (ChangeSetType !== "IMPORT") return undefined;
  return ResourcesToImport.map((one) => ({
    logicalId: one.LogicalResourceId ?? "",
    type: one.ResourceType ?? "",
    identifier: one.ResourceIdentifier ?? {},
  }));
}

function checkOptions({ ChangeSetType, DeploymentMode, OnStackFailure, ResourcesToImport = [] }: Input): void {
  if (ChangeSetType === "IMPORT" && ResourcesToImport.length === 0)
    throw new Refusal("Must Provide at least one resource to import");
  if (ChangeSetType !== "IMPORT" && ResourcesToImport.length > 0)
    throw new Refusal("ResourcesToImport is only valid when the ChangeSetType parameter is set to IMPORT.");
  if (ChangeSetType === "IMPORT" && DeploymentMode)
    throw new Refusal("An IMPORT change set cannot have a DeploymentMode.");
  if (OnStackFailure === "DELETE" && ChangeSetType !== "CREATE") {
    throw new Refusal("OnStackFailure DELETE is only valid when the ChangeSetType parameter is set to CREATE.");
  }
}

function checkImportable(context: LocationContext, stack: Stack): Stack {
  const status = currentStatus(stack);
  if (isStable(status) || status === "REVIEW_IN_PROGRESS") return stack;
  throw cannotUpdate(identityOf(context, stack).stackId, status);
}

function cannotCreate(name: string, changeSetName = "", existing?: Stack): Refusal {
  if (existing)
    return new Refusal(
      `Stack [${name}] already exists and cannot be created again with the changeSet [${changeSetName}].`,
    );
  return new Refusal(name.startsWith("arn:") ? MISSING.bracketed(name) : "StackName must be at most 128 characters.");
}

/** The stack that the change set is for. Undefined if it has to be created, in REVIEW_IN_PROGRESS. */
async function targetStack(
  context: StoreContext,
  { StackName: name = "", ChangeSetName, ChangeSetType }: Input,
): Promise<Stack | undefined> {
  const stack = await findStack(context, name);
  const status = stack && currentStatus(stack);
  if (ChangeSetType === "IMPORT" && stack) return checkImportable(context, stack);
  if (ChangeSetType === "CREATE" || ChangeSetType === "IMPORT") {
    if (status === "REVIEW_IN_PROGRESS" || (!stack && stackNameSchema.safeParse(name).success)) return stack;
    throw cannotCreate(name, ChangeSetName, stack);
  }
  if (!stack || status === "REVIEW_IN_PROGRESS") throw new Refusal(MISSING.bracketed(name));
  if (!takesChangeSets(status)) throw cannotUpdate(identityOf(context, stack).stackId, status);
  return stack;
}

/**
 * Repeating CreateChangeSet with the same input succeeds. This throws if the input differs from the existing change
 * set's.
 */
async function checkSame(
  { hiddenValues }: StoreContext,
  { metadata, spec }: ChangeSet,
  input: Input,
  checked: Checked,
): Promise<void> {
  const hidden =
    spec.parametersFrom === undefined ? {} : await hiddenValues.get(metadata.namespace, spec.parametersFrom);
  const attributes = {
    Template: [spec.templateRef, checked.spec.templateRef],
    Parameters: [
      { ...spec.parameters, ...hidden },
      { ...checked.spec.parameters, ...checked.hidden },
    ],
    Tags: [spec.tags ?? {}, checked.spec.tags ?? {}],
    Capabilities: [spec.capabilities ?? [], checked.spec.capabilities ?? []],
    ResourcesToImport: [spec.resourcesToImport, importsOf(input)],
    DeploymentMode: [spec.revertDrift, input.DeploymentMode && true],
    Description: [spec.description, input.Description],
    ClientToken: [spec.token, input.ClientToken],
  };
  const [name] = Object.entries(attributes).find(([, [was, is]]) => !isDeepStrictEqual(was, is)) ?? [];
  if (!name) return;
  throw new Refusal(
    `ChangeSet ${input.ChangeSetName ?? ""} cannot be created due to a mismatch with existing attribute ${name}`,
    "AlreadyExistsException",
  );
}

async function write(
  context: StoreContext & WorkContext & CallerContext,
  existingStack: Stack | undefined,
  input: Input,
  checked: Checked,
): Promise<api.CreateChangeSetOutput> {
  const fields = await store(context, checked);
  const stack =
    existingStack ??
    (await createStackObject(context, input.StackName ?? "", { requests: [newRequest(context, "Review")] }));
  const [{ namespace }, uid] = [stack.metadata, stackUidOf(stack)];
  const spec: ChangeSetSpec = {
    ...fields,
    stackName: stackNameOf(stack),
    region: context.location.region,
    changeSetName: input.ChangeSetName,
    description: input.Description,
    resolvedParameters: checked.resolvedParameters,
    processedTemplateRef: checked.processedTemplateRef,
    onStackFailure: input.OnStackFailure,
    includeNestedStacks: input.IncludeNestedStacks,
    importExistingResources: input.ImportExistingResources,
    resourcesToImport: importsOf(input),
    revertDrift: input.DeploymentMode && true,
    token: input.ClientToken,
    creationTime: new Date().toISOString(),
  };
  const metadata = {
    namespace,
    name: changeSetObjectName(spec.stackName, uid, input.ChangeSetName ?? ""),
    labels: { [LABELS.stackUid]: uid, [LABELS.changeSetUid]: randomUUID() },
    ownerReferences: [ownerReference(STACKS, stack)],
  };
  const changeSet = await context.client.create(CHANGE_SETS, { metadata, spec });
  return { Id: changeSetIdOf(context, changeSet), StackId: identityOf(context, stack).stackId };
}

export function CreateChangeSet(input: Input, context: RequestContext): Promise<api.CreateChangeSetOutput> {
  checkOptions(input);
  const onFailure = readOnFailure({ OnFailure: input.OnStackFailure, DeploymentConfig: input.DeploymentConfig });
  const resourceTypes = readResourceTypes(input);
  // AWS does not hold a CREATE change set to its ResourceTypes.
  const ResourceTypes = input.ChangeSetType === "CREATE" ? undefined : resourceTypes;
  return retryOnConflict(async () => {
    const stack = await targetStack(context, input);
    const stackName = stack ? stackNameOf(stack) : (input.StackName ?? "");
    const policy = stack?.spec.stackPolicy;
    const stackPolicy = policy === undefined ? undefined : { text: policy, existing: true };
    const checked = await check(context, {
      input: { ...input, ResourceTypes },
      stackName,
      stack,
      onFailure,
      stackPolicy,
      resourcesToImport: importsOf(input),
      direct: false,
    });
    const existing = stack && (await holderOfName(context, stack, input.ChangeSetName ?? ""));
    if (existing && !existing.superseded && !isExecuted(existing.executionStatus)) {
      await checkSame(context, existing.changeSet, input, checked);
      return { Id: changeSetIdOf(context, existing.changeSet), StackId: identityOf(context, existing.stack).stackId };
    }
    if (existing) await archive(context, existing);
    return write(context, stack, input, checked);
  });
}
