// Gives the resources that ImportExistingResources adopts their physical ids in the preview.
import type { ResourceChange } from "@aws-sdk/client-cloudformation";
import pLimit from "p-limit";
import { derivedUuid } from "../../common/derived-uuid.js";
import type { ChangeSetResult } from "../../engine/change-sets/validate.js";
import type { EngineReads } from "../../engine/lifecycle/ports.js";
import { writtenDefinition } from "../../engine/plan/compare.js";
import { planOf } from "../../engine/plan/deployment.js";
import type { Read } from "../../engine/replay.js";
import { isDeferred, reveal, type ValueObject } from "../../engine/values.js";
import { keyOf } from "../../kube/objects.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { catalogOf } from "../catalogs.js";
import type { StackContext } from "../deps.js";
import { callProvisioner, type ProvisionerDeps } from "../resources/call-provisioner.js";
import { draftWithoutStack } from "../resources/locating.js";

const CONCURRENCY = 16;

/** The id of the resource that has the name in `properties`. It need not be that name: a topic's is its ARN. */
async function physicalIdByName(
  { deps, stack, identity }: StackContext<ProvisionerDeps>,
  type: string,
  properties: ValueObject,
): Promise<string | undefined> {
  const scope = {
    deps,
    namespace: stack.metadata.namespace,
    location: identity,
    model: catalogOf(deps, stack).model(type),
  };
  const known = Object.fromEntries(Object.entries(properties).filter(([, value]) => !isDeferred(value)));
  const draft = draftWithoutStack(scope, derivedUuid(identity.stackId, type), reveal(known));
  const retained = deps.resources.get(keyOf(draft))?.status?.physicalId;
  if (retained !== undefined) return retained;
  const found = await callProvisioner(deps, draft, "Read", async ({ provisioner, target }) =>
    provisioner.inspect?.(target),
  ).catch((error: unknown) => {
    // The execution will say what the service objects to.
    if (!(error instanceof ProvisioningError)) throw error;
  });
  return found?.physicalId;
}

export function withAdoptedIds(
  context: StackContext<ProvisionerDeps>,
  result: ChangeSetResult,
  reads: EngineReads,
  read: Read,
): ChangeSetResult {
  const { preview, deployment } = result;
  const adopted = preview.changes.filter(
    ({ Action, PhysicalResourceId }) => Action === "Import" && !PhysicalResourceId,
  );
  if (!deployment || adopted.length === 0) return result;
  const target = planOf(deployment, context.identity, reads);
  const found = read("adopted ids", () =>
    pLimit(CONCURRENCY).map(adopted, async ({ LogicalResourceId = "", ResourceType = "" }) => {
      const { properties = {} } = writtenDefinition(target, LogicalResourceId, reads.types) ?? {};
      return [LogicalResourceId, await physicalIdByName(context, ResourceType, properties)] as const;
    }),
  );
  const ids = new Map(found);
  const withId = (change: ResourceChange): ResourceChange => ({
    ...change,
    PhysicalResourceId: change.PhysicalResourceId ?? ids.get(change.LogicalResourceId ?? ""),
  });
  const [changes, changesWithValues] = [preview.changes.map(withId), preview.changesWithValues.map(withId)];
  return { ...result, preview: { ...preview, changes, changesWithValues } };
}
