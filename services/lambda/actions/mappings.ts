import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-lambda";
import type { AccountContext, LocationContext } from "../../../api-gateway/context.js";
import type { AwsError } from "../../../api-gateway/errors.js";
import { isRefusal, rewordingDenial, unsupported } from "../../../api-gateway/errors.js";
import { authorizeReading } from "../../../api-gateway/iam/senders.js";
import type { Sender } from "../../../api-gateway/ports.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import { visibilityTimeoutOf } from "../../../api-gateway/sources/queue.js";
import { positionsAt } from "../../../api-gateway/sources/stream.js";
import { regionalArn, splitArn } from "../../../common/arns.js";
import { isJsonObject, parsedIfJson } from "../../../common/json.js";
import { asFunction, checkDestination } from "../access.js";
import { checkDurableTarget, isDurable } from "../durable/start.js";
import { conflict, invalid } from "../errors.js";
import { addressOf, checkReach, findFunction, functionArn } from "../functions.js";
import { paged } from "../shapes.js";
import {
  changeMapping,
  findMapping,
  type Mapping,
  mappings,
  type MappingSettings,
  sourceKindOf,
} from "../sources/mapping.js";
import { startPolling } from "../sources/polling.js";
import { tagged } from "../tags.js";

type Shown = api.EventSourceMappingConfiguration;

const QUEUE_DEFAULTS = { BatchSize: 10, MaximumBatchingWindowInSeconds: 0, FunctionResponseTypes: [] };
const STREAM_DEFAULTS = {
  ...QUEUE_DEFAULTS,
  BatchSize: 100,
  BisectBatchOnFunctionError: false,
  MaximumRecordAgeInSeconds: -1,
  MaximumRetryAttempts: -1,
  ParallelizationFactor: 1,
  TumblingWindowInSeconds: 0,
};

const isQueue = ({ sourceArn }: Mapping): boolean => sourceKindOf(sourceArn) === "sqs";

function shown({ location }: LocationContext, mapping: Mapping): Shown {
  const { Enabled = true, FilterCriteria, ScalingConfig, ...settings } = mapping.settings;
  return {
    ...(isQueue(mapping) ? QUEUE_DEFAULTS : STREAM_DEFAULTS),
    ...settings,
    FilterCriteria: FilterCriteria?.Filters?.length ? FilterCriteria : undefined,
    ScalingConfig: ScalingConfig?.MaximumConcurrency ? ScalingConfig : undefined,
    ...(!isQueue(mapping) && {
      DestinationConfig: { OnFailure: {}, ...settings.DestinationConfig },
      LastProcessingResult: mapping.lastResult ?? "No records processed",
    }),
    UUID: mapping.name,
    EventSourceMappingArn: regionalArn(location, "lambda", `event-source-mapping:${mapping.name}`),
    EventSourceArn: mapping.sourceArn,
    FunctionArn: mapping.functionArn,
    StartingPositionTimestamp: mapping.startAt === undefined ? undefined : new Date(mapping.startAt),
    LastModified: new Date(mapping.modifiedAt),
    State: Enabled ? "Enabled" : "Disabled",
    StateTransitionReason: isQueue(mapping) ? "USER_INITIATED" : "User action",
  };
}

/** Lambda reports what is wrong with the function or the source as a bad parameter. */
async function orInvalid<T>(request: Promise<T>, message: (error: AwsError) => string): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw isRefusal(error) ? invalid(message(error)) : error;
  }
}

function checkSettings(mapping: Mapping): void {
  const { BatchSize = 0, MaximumBatchingWindowInSeconds, StartingPosition, FilterCriteria } = mapping.settings;
  if (FilterCriteria?.Filters?.some(({ Pattern = "" }) => !isJsonObject(parsedIfJson(Pattern))))
    throw invalid("Invalid filter pattern definition.");
  if (!isQueue(mapping)) {
    if (StartingPosition) return;
    throw invalid(
      "1 validation error detected: Value null at 'startingPosition' failed to satisfy constraint: Member must not be null.",
    );
  }
  if (StartingPosition) throw invalid("StartingPosition is not valid for SQS event sources.");
  if (BatchSize > 10 && !MaximumBatchingWindowInSeconds)
    throw invalid("Maximum batch window in seconds must be greater than 0 if maximum batch size is greater than 10");
}

/** Looks only at what a request gives, so that a mapping can be updated whatever it has stored. */
function checkGiven(mapping: Mapping, given: MappingSettings): void {
  const { ParallelizationFactor = 1, TumblingWindowInSeconds = 0, ScalingConfig } = given;
  const misplaced = isQueue(mapping)
    ? { ParallelizationFactor: ParallelizationFactor > 1, TumblingWindowInSeconds: TumblingWindowInSeconds > 0 }
    : { ScalingConfig: ScalingConfig?.MaximumConcurrency !== undefined };
  const [name] = Object.entries(misplaced).find(([, isGiven]) => isGiven) ?? [];
  if (name) throw invalid(`Unsupported ${name} parameter for given event source type.`);
}

async function checkPermissions(context: RequestContext, mapping: Mapping, reader: Sender): Promise<void> {
  const { sourceArn, settings } = mapping;
  const reword = (denial: string): string => {
    const call = ["DeleteMessage", "GetQueueAttributes"].find((one) => denial.includes(`sqs:${one.toLowerCase()}`));
    return isQueue(mapping)
      ? `The function execution role does not have permissions to call ${call ?? "ReceiveMessage"} on SQS`
      : `Cannot access stream ${sourceArn}. Please ensure the role can perform the GetRecords, GetShardIterator, DescribeStream, and ListStreams Actions on your stream.`;
  };
  await authorizeReading(context, reader, sourceArn).catch(rewordingDenial("InvalidParameterValueException", reword));
  await checkDestination(context, reader, settings.DestinationConfig?.OnFailure?.Destination);
}

async function check(context: RequestContext, mapping: Mapping): Promise<void> {
  checkSettings(mapping);
  const target = await orInvalid(
    findFunction(context, { FunctionName: mapping.functionArn }),
    () => "Function does not exist",
  );
  const { version } = target;
  if (isDurable(version)) checkDurableTarget(target, true);
  const twin = (await mappings(context).list()).find(
    (other) =>
      other.name !== mapping.name && other.sourceArn === mapping.sourceArn && other.functionArn === mapping.functionArn,
  );
  if (twin) {
    throw conflict(
      `The event source arn (" ${twin.sourceArn} ") and function (" ${twin.functionArn} ") provided mapping already exists. Please update or delete the existing mapping with UUID ${twin.name}`,
    );
  }
  if (mapping.settings.Enabled !== false)
    await checkPermissions(context, mapping, asFunction(context, target.name, version));
  if (!isQueue(mapping)) return;
  const visibility = await orInvalid(
    visibilityTimeoutOf(context, mapping.sourceArn),
    ({ code, message }) =>
      `Error occurred while ReceiveMessage. SQS Error Code: ${code}. SQS Error Message: ${message}`,
  );
  const { Timeout = 3 } = version.settings;
  if (visibility < Timeout)
    throw invalid(`Queue visibility timeout: ${visibility} seconds is less than Function timeout: ${Timeout} seconds`);
}

function arnOf({ location }: LocationContext, FunctionName: string | undefined): string {
  const { name, qualifier } = addressOf(location, { FunctionName });
  return functionArn(location, name, qualifier);
}

export async function CreateEventSourceMapping(
  input: api.CreateEventSourceMappingRequest,
  context: RequestContext,
): Promise<Shown> {
  const { FunctionName, EventSourceArn: sourceArn = "", Tags, StartingPositionTimestamp, ...settings } = input;
  const { service, region, accountId } = splitArn(sourceArn);
  if (!["sqs", "kinesis", "dynamodb"].includes(service))
    throw unsupported("event sources other than SQS, Kinesis and DynamoDB");
  checkReach(context.location, region, accountId);
  const mapping: Mapping = {
    format: 1,
    name: randomUUID(),
    functionArn: arnOf(context, FunctionName),
    sourceArn,
    startAt: StartingPositionTimestamp?.getTime(),
    settings,
    modifiedAt: Date.now(),
    tags: tagged([], Tags),
  };
  checkGiven(mapping, settings);
  await check(context, mapping);
  const positions = isQueue(mapping)
    ? {}
    : await orInvalid(
        positionsAt(context, sourceArn, settings.StartingPosition === "LATEST" ? Infinity : (mapping.startAt ?? 0)),
        ({ message }) => `Stream not found: ${sourceArn}. ${message}`,
      );
  await startPolling(context, mapping.name, positions);
  await mappings(context).create(mapping);
  return shown(context, mapping);
}

export function UpdateEventSourceMapping(
  { UUID, FunctionName, ...given }: api.UpdateEventSourceMappingRequest,
  context: RequestContext,
): Promise<Shown> {
  return changeMapping(context, UUID, async ({ record }) => {
    checkGiven(record, given);
    record.settings = { ...record.settings, ...(given as MappingSettings) };
    if (FunctionName) record.functionArn = arnOf(context, FunctionName);
    record.modifiedAt = Date.now();
    await check(context, record);
    return shown(context, record);
  });
}

export async function GetEventSourceMapping(
  { UUID }: api.GetEventSourceMappingRequest,
  context: AccountContext,
): Promise<Shown> {
  return shown(context, (await findMapping(context, UUID)).record);
}

export async function ListEventSourceMappings(
  input: api.ListEventSourceMappingsRequest,
  context: AccountContext,
): Promise<api.ListEventSourceMappingsResponse> {
  const arn = input.FunctionName && arnOf(context, input.FunctionName);
  const found = (await mappings(context).list()).filter(
    (one) => one.functionArn === (arn ?? one.functionArn) && one.sourceArn === (input.EventSourceArn ?? one.sourceArn),
  );
  const { items, NextMarker } = paged(found, input, ({ name }) => name);
  return { EventSourceMappings: items.map((one) => shown(context, one)), NextMarker };
}

export async function DeleteEventSourceMapping(
  { UUID }: api.DeleteEventSourceMappingRequest,
  context: AccountContext,
): Promise<Shown> {
  const found = await findMapping(context, UUID);
  await mappings(context).remove(found);
  return { ...shown(context, found.record), State: "Deleting" };
}
