import type * as api from "@aws-sdk/client-cloudformation";
import { stackUidOf } from "../../../crds/identities.js";
import { CLOUD_RESOURCES } from "../../../crds/kinds.js";
import { resourceObjectName } from "../../../crds/names.js";
import { LABELS } from "../../../crds/schemas/common.js";
import type { ResourceDrift } from "../../../crds/schemas/drift-detection.js";
import type { Stack } from "../../../crds/schemas/stack.js";
import { Refusal } from "../../../engine/errors.js";
import { stackNameOf } from "../../../engine/lifecycle/spec.js";
import { type Entry, listedEntries } from "../../../engine/lifecycle/state.js";
import type { Definition } from "../../../engine/plan/definition.js";
import { recombine } from "../../../engine/secrets.js";
import { display, reveal } from "../../../engine/values.js";
import type { AccountContext, LocationContext, StoreContext, WorkContext } from "../../context.js";
import { page, type Paging } from "../../protocols/paging.js";
import { latestFindings } from "../drift.js";
import { awaitPickup } from "../settling.js";
import { dateOf } from "../shapes.js";
import { identityOf, MISSING, requireStack, stateOf } from "../stacks.js";

type Listed = Entry & { drift?: ResourceDrift };

const BY_LOGICAL_ID: Paging<Listed> = { keyOf: ({ logicalId }) => logicalId };

async function entriesOf(context: StoreContext & WorkContext, stack: Stack): Promise<Listed[]> {
  const latest = await awaitPickup(context, stack);
  const entries = listedEntries(await stateOf(context, latest));
  const drifts = new Map((await latestFindings(context, latest, entries)).map((drift) => [drift.logicalId, drift]));
  return entries.map((entry) => ({ ...entry, drift: drifts.get(entry.logicalId) }));
}

function summarize(entry: Listed): api.StackResourceSummary {
  return {
    LogicalResourceId: entry.logicalId,
    PhysicalResourceId: entry.physicalId,
    ResourceType: entry.type,
    ModuleInfo: entry.module,
    ResourceStatus: entry.status,
    ResourceStatusReason: entry.reason,
    LastUpdatedTimestamp: new Date(entry.time),
    DriftInformation: {
      StackResourceDriftStatus: entry.drift?.status ?? "NOT_CHECKED",
      LastCheckTimestamp: dateOf(entry.drift?.time),
    },
  };
}

function describe(context: LocationContext, stack: Stack, entry: Listed): api.StackResource & api.StackResourceDetail {
  const { stackId, stackName } = identityOf(context, stack);
  return { ...summarize(entry), StackId: stackId, StackName: stackName, Timestamp: new Date(entry.time) };
}

/** AWS shows NoEcho values in clear here. */
async function metadataOf(
  { client, hiddenValues }: StoreContext,
  stack: Stack,
  { type, logicalId, instance }: Entry,
): Promise<string> {
  if (!instance) return "{}";
  const [{ namespace }, uid] = [stack.metadata, stackUidOf(stack)];
  const named = await client.get(
    CLOUD_RESOURCES,
    namespace,
    resourceObjectName({ type, logicalId, stackName: stackNameOf(stack), ...instance }),
  );
  // An imported or moved resource has kept the object name that it had.
  const candidates =
    named?.spec.seed === instance.seed
      ? [named]
      : await client.list(CLOUD_RESOURCES, { namespace, labelSelector: `${LABELS.stackUid}=${uid}` });
  const spec = candidates.find((resource) => resource.spec.seed === instance.seed)?.spec;
  if (!spec) return "{}";
  const { metadata = {} } = recombine(await hiddenValues.open(namespace, spec.definition)) as Definition;
  return display(reveal(metadata));
}

async function stackHolding(context: AccountContext, physicalId: string): Promise<string> {
  const { namespace } = context.account;
  const resources = namespace ? await context.client.list(CLOUD_RESOURCES, { namespace }) : [];
  const found = resources.find(
    ({ spec, status }) =>
      status?.physicalId === physicalId && spec.region === context.location.region && !spec.retained,
  );
  if (!found) throw new Refusal(`Stack for ${physicalId} does not exist`);
  return found.spec.stackId;
}

export async function DescribeStackResource(
  input: api.DescribeStackResourceInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeStackResourceOutput> {
  const { StackName = "", LogicalResourceId = "" } = input;
  const stack = await requireStack(context, StackName, MISSING.quoted);
  const entry = (await entriesOf(context, stack)).find(({ logicalId }) => logicalId === LogicalResourceId);
  if (!entry) throw new Refusal(`Resource ${LogicalResourceId} does not exist for stack ${StackName}`);
  return {
    StackResourceDetail: { ...describe(context, stack, entry), Metadata: await metadataOf(context, stack, entry) },
  };
}

/** As on AWS, it gives the first hundred only. */
export async function DescribeStackResources(
  input: api.DescribeStackResourcesInput,
  context: StoreContext & WorkContext,
): Promise<api.DescribeStackResourcesOutput> {
  const { StackName, PhysicalResourceId, LogicalResourceId } = input;
  if ((StackName === undefined) === (PhysicalResourceId === undefined)) {
    throw new Refusal("Either StackName or PhysicalResourceId must be specified, but not both.");
  }
  const stack = await requireStack(
    context,
    StackName ?? (await stackHolding(context, PhysicalResourceId ?? "")),
    MISSING.withId,
  );
  const entries = (await entriesOf(context, stack)).filter(
    ({ logicalId }) => logicalId === (LogicalResourceId ?? logicalId),
  );
  return {
    StackResources: page(entries, undefined, BY_LOGICAL_ID).items.map((entry) => describe(context, stack, entry)),
  };
}

export async function ListStackResources(
  input: api.ListStackResourcesInput,
  context: StoreContext & WorkContext,
): Promise<api.ListStackResourcesOutput> {
  const stack = await requireStack(context, input.StackName, MISSING.withId);
  const { items, NextToken } = page(await entriesOf(context, stack), input.NextToken, BY_LOGICAL_ID);
  return { StackResourceSummaries: items.map(summarize), NextToken };
}
