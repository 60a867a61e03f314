// A scan is a ResourceScan object, which the operator fills.
import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { regionalArn } from "../../../common/arns.js";
import { own } from "../../../common/records.js";
import { RESOURCE_SCANS } from "../../../crds/kinds.js";
import type { ResourceScan, ScannedResource } from "../../../crds/schemas/generator.js";
import { unpack } from "../../../crds/stores/packing.js";
import { Refusal } from "../../../engine/errors.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { AccountContext, LocationContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { page } from "../../protocols/paging.js";
import { dateOf } from "../shapes.js";

/** Older ones are deleted as new ones start. */
const SCANS_KEPT = 20;
const SEE_STATUS = "Describe ResourceScans to see the status of the in-progress ResourceScan.";

function arnOf({ location }: LocationContext, { spec }: ResourceScan): string {
  return regionalArn(location, "cloudformation", `resourceScan/${spec.id}`);
}

/** Newest first. */
async function scansOf({ client, account: { namespace }, location }: AccountContext): Promise<ResourceScan[]> {
  const all = namespace ? await client.list(RESOURCE_SCANS, { namespace }) : [];
  return all.filter(({ spec }) => spec.region === location.region).sort((a, b) => b.spec.number - a.spec.number);
}

async function requireScan(context: AccountContext, id: string | undefined): Promise<ResourceScan> {
  const scan = (await scansOf(context)).find((one) => arnOf(context, one) === id);
  if (scan) return scan;
  throw new AwsError("ResourceScanNotFound", "There is no ResourceScan found for the ResourceScanId.");
}

function resultsOf({ status }: ResourceScan): ScannedResource[] {
  return status ? (JSON.parse(unpack(status.results)) as ScannedResource[]) : [];
}

async function requireResults(context: AccountContext, id: string | undefined): Promise<ScannedResource[]> {
  const scan = await requireScan(context, id);
  if (scan.status) return resultsOf(scan);
  const message =
    "The ResourceScan is in progress. Please wait for it to finish before performing any further operations on it.";
  throw new AwsError("ResourceScanInProgress", `${message} ${SEE_STATUS}`);
}

/** A token stands for its scan only while that runs, since the CDK sends the same one every time. */
export function StartResourceScan(
  { ClientRequestToken: token, ScanFilters }: api.StartResourceScanInput,
  context: AccountContext,
): Promise<api.StartResourceScanOutput> {
  const { client, account, location } = context;
  const types = ScanFilters?.flatMap(({ Types = [] }) => Types);
  const malformed = types?.find((type) => !/^(\w+::){0,2}(\*|\w+)$/.test(type));
  if (malformed) throw new Refusal(`${malformed} is neither a resource type nor the start of one followed by *.`);
  return retryOnConflict(async () => {
    const scans = await scansOf(context);
    const [newest] = scans;
    if (newest && !newest.status) {
      if (token !== undefined && token === newest.spec.token) return { ResourceScanId: arnOf(context, newest) };
      const message =
        "There is an active ResourceScan in progress. Please wait for it to finish before starting a new ResourceScan.";
      throw new AwsError("ResourceScanInProgress", `${message} ${SEE_STATUS}`);
    }
    const [{ region }, number] = [location, (newest?.spec.number ?? 0) + 1];
    const metadata = { namespace: await account.namespaceForWriting(), name: `scan-${region}-${number}` };
    const spec = {
      region,
      id: randomUUID(),
      number,
      time: new Date().toISOString(),
      token,
      types: types?.length ? types : undefined,
    };
    const scan = await client.create(RESOURCE_SCANS, { metadata, spec });
    for (const old of scans.slice(SCANS_KEPT - 1)) await client.delete(RESOURCE_SCANS, old);
    return { ResourceScanId: arnOf(context, scan) };
  });
}

function summarize(context: LocationContext, scan: ResourceScan): api.ResourceScanSummary {
  const { spec, status } = scan;
  return {
    ResourceScanId: arnOf(context, scan),
    Status: status?.phase ?? "IN_PROGRESS",
    StatusReason: status?.reason,
    StartTime: new Date(spec.time),
    EndTime: dateOf(status?.time),
    PercentageCompleted: status ? 100 : 0,
    ScanType: spec.types ? "PARTIAL" : "FULL",
  };
}

export async function DescribeResourceScan(
  input: api.DescribeResourceScanInput,
  context: AccountContext,
): Promise<api.DescribeResourceScanOutput> {
  const scan = await requireScan(context, input.ResourceScanId);
  const results = resultsOf(scan);
  return {
    ...summarize(context, scan),
    ResourceTypes: scan.status && [...new Set(results.map(({ type }) => type))],
    ResourcesScanned: results.length,
    ResourcesRead: results.length,
    ScanFilters: scan.spec.types && [{ Types: scan.spec.types }],
  };
}

export async function ListResourceScans(
  input: api.ListResourceScansInput,
  context: AccountContext,
): Promise<api.ListResourceScansOutput> {
  const wanted = (await scansOf(context)).filter(
    (scan) => !input.ScanTypeFilter || summarize(context, scan).ScanType === input.ScanTypeFilter,
  );
  const keyOf = ({ spec }: ResourceScan): string => String(spec.number).padStart(9, "0");
  const { items, NextToken } = page(wanted, input.NextToken, { keyOf, descending: true, size: input.MaxResults });
  return { ResourceScanSummaries: items.map((scan) => summarize(context, scan)), NextToken };
}

function keyOf({ type, identifier }: Pick<ScannedResource, "type" | "identifier">): string {
  return `${type} ${JSON.stringify(Object.entries(identifier).sort())}`;
}

function pageOf(
  resources: ScannedResource[],
  { NextToken: token, MaxResults: size }: Pick<api.ListResourceScanResourcesInput, "NextToken" | "MaxResults">,
): [api.ScannedResource[], string | undefined] {
  const keyed = resources.map((resource, index) => ({ resource, key: String(index).padStart(9, "0") }));
  const { items, NextToken } = page(keyed, token, { keyOf: ({ key }) => key, size });
  const shown = items.map(({ resource: { type, identifier, isManaged } }) => ({
    ResourceType: type,
    ResourceIdentifier: identifier,
    ManagedByStack: isManaged,
  }));
  return [shown, NextToken];
}

/** The identifier is one of its values, or as the CDK sends it, `Name=value` or a JSON object. */
function hasIdentifier({ identifier }: ScannedResource, wanted: string): boolean {
  const entries = Object.entries(identifier);
  const forms = [...entries.flatMap(([name, value]) => [value, `${name}=${value}`]), JSON.stringify(identifier)];
  return [...forms, Object.values(identifier).join("|")].includes(wanted);
}

export async function ListResourceScanResources(
  input: api.ListResourceScanResourcesInput,
  context: AccountContext,
): Promise<api.ListResourceScanResourcesOutput> {
  const { ResourceIdentifier, ResourceTypePrefix = "", TagKey, TagValue } = input;
  const hasTag = ({ tags }: ScannedResource): boolean => {
    const values = TagKey === undefined ? Object.values(tags) : [own(tags, TagKey) ?? []].flat();
    return TagValue === undefined ? TagKey === undefined || values.length > 0 : values.includes(TagValue);
  };
  const wanted = (await requireResults(context, input.ResourceScanId)).filter(
    (one) =>
      one.type.startsWith(ResourceTypePrefix) &&
      (!ResourceIdentifier || hasIdentifier(one, ResourceIdentifier)) &&
      hasTag(one),
  );
  const [Resources, NextToken] = pageOf(wanted, input);
  return { Resources, NextToken };
}

/** Those that the given resources name, and those that name them. */
export async function ListResourceScanRelatedResources(
  input: api.ListResourceScanRelatedResourcesInput,
  context: AccountContext,
): Promise<api.ListResourceScanRelatedResourcesOutput> {
  const results = await requireResults(context, input.ResourceScanId);
  const keys = new Set(
    input.Resources?.map(({ ResourceType: type = "", ResourceIdentifier: identifier = {} }) =>
      keyOf({ type, identifier }),
    ),
  );
  const given = new Set(results.flatMap((one, index) => (keys.has(keyOf(one)) ? index : [])));
  const named = new Set([...given].flatMap((index) => results[index]?.refersTo ?? []));
  const related = results.filter(
    ({ refersTo }, index) => !given.has(index) && (named.has(index) || refersTo.some((other) => given.has(other))),
  );
  const [RelatedResources, NextToken] = pageOf(related, input);
  return { RelatedResources, NextToken };
}
