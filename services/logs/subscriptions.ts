// Subscription filters. The gateway stores them, since a backend knows nothing of our functions or their logs.
import { gzipSync } from "node:zlib";
import { z } from "zod";
import type { InterceptedCall, Interceptor } from "../../api-gateway/backend/interceptors.js";
import { type BackendAnswer, jsonAnswer, jsonIn } from "../../api-gateway/backend/messages.js";
import type { AccountContext } from "../../api-gateway/context.js";
import { deliver, handOver } from "../../api-gateway/deliveries/index.js";
import { AwsError, isRefusal, PermissionError, unsupported } from "../../api-gateway/errors.js";
import { type FunctionLogEvent, logGroupOf, portOf, type Sender } from "../../api-gateway/ports.js";
import { privateLayout, RecordStore, type StoredRecord } from "../../api-gateway/records/store.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { retryOnConflict } from "../../kube/errors.js";
import { type Forward, groupArn, groupIn, inputOf, logsClient, withInput } from "./calls.js";
import { checkPattern, matching } from "./filter-pattern.js";

const MAX_FILTERS = 2;
/** Of the messages in one delivery. It then fits an asynchronous invocation, however badly it compresses. */
const MAX_DELIVERY_BYTES = 256 * 1024;

const filterSchema = z.object({
  logGroupName: z.string().min(1).max(512),
  filterName: z.string().regex(/^[^:*]{1,512}$/),
  filterPattern: z.string(),
  destinationArn: z.string().min(1).max(2048),
  roleArn: z.string().max(2048).optional(),
  distribution: z.enum(["Random", "ByLogStream"]).default("ByLogStream"),
  applyOnTransformedLogs: z.boolean().default(false),
  fieldSelectionCriteria: z.string().max(2000).optional(),
  emitSystemFields: z.array(z.string()).optional(),
});
type Filter = z.infer<typeof filterSchema> & { creationTime?: number };

/** Its name is the group's. */
interface Subscriptions extends StoredRecord {
  filters: Filter[];
}

const store = (context: AccountContext): RecordStore<Subscriptions> =>
  new RecordStore(context, privateLayout("logs-subscriptions"));

const invalid = (message: string): AwsError => new AwsError("InvalidParameterException", message);
const packed = (data: object): string => gzipSync(JSON.stringify(data)).toString("base64");

function senderFor(context: AccountContext, group: string): Sender {
  return { service: "logs", sourceArn: `${groupArn(context, group)}:*` };
}

export async function subscriptionsOf(context: AccountContext, group: string): Promise<Filter[]> {
  return (await store(context).find(group))?.record.filters ?? [];
}

async function changeFilters(
  context: AccountContext,
  name: string,
  change: (filters: Filter[]) => Filter[],
): Promise<void> {
  const records = store(context);
  const isStored = await retryOnConflict(async () => {
    const found = await records.find(name);
    const filters = change(found?.record.filters ?? []);
    if (!found) return filters.length === 0 || records.create({ format: 1, name, filters });
    await (filters.length > 0
      ? records.save({ ...found, record: { ...found.record, filters } })
      : records.remove(found));
    return true;
  });
  if (!isStored) await changeFilters(context, name, change);
}

/** As on AWS, a stream gets a test message. */
async function checkDestination(
  context: RequestContext,
  { logGroupName, destinationArn: arn, roleArn }: Filter,
): Promise<void> {
  const { service, resource } = splitArn(arn);
  const orRefuse = (message: string) => (error: unknown) => {
    if (!isRefusal(error)) throw error;
    const { code, message: said } = invalid(`${message} Stackyard: ${error.message}`);
    throw new (error instanceof PermissionError ? PermissionError : AwsError)(code, said);
  };
  if (service === "lambda") {
    if (logGroupName === logGroupOf(resource.split(":")[1] ?? ""))
      throw invalid("The log group provided is reserved for the function logs of the destination function.");
    const refusal =
      "Could not execute the lambda function. Make sure you have given CloudWatch Logs permission to execute your function.";
    return portOf(context, "functions")
      .checkSender(context, arn, senderFor(context, logGroupName))
      .catch(orRefuse(refusal));
  }
  if (service !== "kinesis" && service !== "firehose")
    throw unsupported("subscriptions of anything but functions, and Kinesis and Firehose streams");
  if (!roleArn) throw invalid(`destinationArn for vendor ${service} cannot be used without roleArn`);
  const kind = service === "kinesis" ? "Kinesis" : "Firehose";
  const message = `CWL CONTROL MESSAGE: Checking health of destination ${kind === "Kinesis" ? "Kinesis stream" : kind}.`;
  const body = packed({
    ...{ messageType: "CONTROL_MESSAGE", owner: "CloudwatchLogs", logGroup: "", logStream: "" },
    ...{ subscriptionFilters: [], logEvents: [{ id: "", timestamp: Date.now(), message }] },
  });
  const refusal = `Could not deliver test message to specified ${kind} stream. Check if the given ${kind} stream is in ACTIVE state.`;
  const sender = { ...senderFor(context, logGroupName), roleArn };
  await handOver(context, { arn, body, encoding: "base64", sender }).catch(orRefuse(refusal));
}

async function put({ context, request }: InterceptedCall): Promise<BackendAnswer> {
  const filter: Filter = { ...inputOf(filterSchema, request.body), creationTime: Date.now() };
  const { logGroupName, filterName } = filter;
  checkPattern(filter.filterPattern);
  const logs = await logsClient(context);
  const { subscriptionFilters = [] } = await logs.describeSubscriptionFilters({ logGroupName });
  await checkDestination(context, filter);
  await changeFilters(context, logGroupName, (filters) => {
    const others = filters.filter((one) => one.filterName !== filterName);
    if (others.length >= MAX_FILTERS) throw new AwsError("LimitExceededException", "Resource limit exceeded.");
    return [...others, filter];
  });
  // The backend may have one of this name, which would go on delivering.
  if (subscriptionFilters.some((one) => one.filterName === filterName)) {
    const headers = { ...request.headers, "x-amz-target": "Logs_20140328.DeleteSubscriptionFilter" };
    await context.forwarder.exchange(context, withInput({ ...request, headers }, { logGroupName, filterName }));
  }
  return jsonAnswer({});
}

async function describe({ context, request }: InterceptedCall, forward: Forward): Promise<BackendAnswer> {
  const answer = await forward();
  if (answer.status !== 200) return answer;
  const { logGroupName = "", filterNamePrefix = "" } = jsonIn<Filter & { filterNamePrefix: string }>(request);
  const { subscriptionFilters: others = [] } = jsonIn<{ subscriptionFilters: Filter[] }>(answer);
  const all = [...others, ...(await subscriptionsOf(context, logGroupName))];
  const asked = all.filter(({ filterName }) => filterName.startsWith(filterNamePrefix));
  return jsonAnswer({ subscriptionFilters: asked.sort((a, b) => (a.filterName < b.filterName ? -1 : 1)) });
}

async function remove({ context, request }: InterceptedCall, forward: Forward): Promise<BackendAnswer> {
  const { logGroupName, filterName } = inputOf(
    filterSchema.pick({ logGroupName: true, filterName: true }),
    request.body,
  );
  if (!(await subscriptionsOf(context, logGroupName)).some((one) => one.filterName === filterName)) return forward();
  await changeFilters(context, logGroupName, (filters) => filters.filter((one) => one.filterName !== filterName));
  return jsonAnswer({});
}

export const serveSubscriptions: Interceptor = async (call, forward) => {
  const { action, context, request } = call;
  if (action === "PutSubscriptionFilter") return put(call);
  if (action === "DescribeSubscriptionFilters") return describe(call, forward);
  if (action === "DeleteSubscriptionFilter") return remove(call, forward);
  const answer = await forward();
  if (action === "DeleteLogGroup" && answer.status === 200)
    await changeFilters(context, groupIn(request.body) ?? "", () => []);
  return answer;
};

function* inParts(events: FunctionLogEvent[]): Generator<FunctionLogEvent[]> {
  let [part, bytes] = [[] as FunctionLogEvent[], 0];
  for (const event of events) {
    const size = Buffer.byteLength(event.message) + 100;
    if (part.length > 0 && bytes + size > MAX_DELIVERY_BYTES) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(event);
    bytes += size;
  }
  if (part.length > 0) yield part;
}

/** `events` are of one stream. `viaLogs` is as in `LogLines`. */
export async function deliverMatches(
  context: RequestContext,
  { logGroupName: logGroup, filterName, filterPattern, destinationArn: arn, distribution, roleArn }: Filter,
  events: FunctionLogEvent[],
  viaLogs: string[],
): Promise<void> {
  for (const part of inParts(matching(filterPattern, events).map(({ event }) => event))) {
    const logStream = part[0]?.stream;
    const data = packed({
      ...{ messageType: "DATA_MESSAGE", owner: context.location.accountId, logGroup, logStream },
      subscriptionFilters: [filterName],
      logEvents: part.map(({ id, timestamp, message }) => ({ id, timestamp, message })),
    });
    if (splitArn(arn).service === "lambda") {
      const body = JSON.stringify({ awslogs: { data } });
      await deliver(context, { arn, body, sender: senderFor(context, logGroup), viaLogs: [...viaLogs, arn] });
    } else {
      const group = distribution === "Random" ? undefined : logStream?.slice(-256);
      await deliver(context, {
        arn,
        body: data,
        encoding: "base64",
        group,
        sender: { ...senderFor(context, logGroup), roleArn },
      });
    }
  }
}
