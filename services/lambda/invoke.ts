// Invokes a function and waits for its answer. events.ts has asynchronous invocation.
import { randomUUID } from "node:crypto";
import type { InstallContext, LocationContext } from "../../api-gateway/context.js";
import { AwsError } from "../../api-gateway/errors.js";
import { type FunctionsContext, logGroupOf } from "../../api-gateway/ports.js";
import { roleNameOf } from "../../common/iam/roles.js";
import { namespaceUidOf, startSession } from "../../crds/credentials/sessions.js";
import {
  type Answer,
  type FunctionSpec,
  IMAGE_RUNTIME,
  type LogEvent,
  MAX_PAYLOAD_BYTES,
  type StreamSink,
} from "../../runner/protocol.js";
import type { LambdaState } from "./context.js";
import { isDurable, runExecution } from "./durable/start.js";
import { environmentOf } from "./environment.js";
import { followed } from "./following.js";
import { type Addressed, findFunction, functionArn, versionOf } from "./functions.js";
import { whyNothingRuns } from "./images.js";
import { appendLog } from "./logs.js";
import { provisionedConcurrencyOf } from "./provisioned.js";
import type { Version } from "./record.js";
import { runOnRunner } from "./runners/client.js";
import { withRuntime } from "./runtimes.js";
import { situated } from "./surroundings.js";

/** Longer than a runner keeps a worker. */
const CREDENTIAL_SECONDS = 2 * 3600;
const TAIL_BYTES = 4096;

export interface InvokeOptions {
  requestId?: string;
  clientContext?: unknown;
  /** Stops the waiting. As on AWS, the function runs on. */
  signal?: AbortSignal;
  /** Takes the response as it is made, in place of the result's payload. It is told which version runs. */
  streamTo?: (version: string) => StreamSink;
  /** Starts a worker for provisioned concurrency, and does not call the handler. */
  onlyInitialize?: boolean;
  /** For a durable function. */
  executionName?: string;
}

export interface InvokeResult extends Answer {
  version: string;
  /** The end of this invocation's log. */
  logTail: Buffer;
  /** Only for a durable function. */
  executionArn?: string;
}

export function checkPayload(payload: string, maxBytes = MAX_PAYLOAD_BYTES): void {
  if (Buffer.byteLength(payload) > maxBytes) {
    const message = `Request must be smaller than ${maxBytes} bytes for the InvokeFunction operation`;
    throw new AwsError("RequestEntityTooLargeException", message, 413);
  }
  try {
    JSON.parse(payload);
  } catch {
    throw new AwsError("InvalidRequestContentException", "Could not parse request body into json.");
  }
}

/** Refuses a version that no runner can run. */
export function specOf(
  context: LocationContext & InstallContext & LambdaState,
  name: string,
  version: Version,
): FunctionSpec {
  const {
    Runtime: runtime = IMAGE_RUNTIME,
    Handler: handler = "",
    Timeout = 3,
    MemorySize = 128,
    Environment,
  } = version.settings;
  const why = whyNothingRuns(context.runners, runtime);
  if (why) throw new AwsError("InvalidRuntimeException", `Stackyard cannot run ${name}: ${why}.`);
  const {
    EntryPoint: entryPoint,
    Command: command,
    WorkingDirectory: workingDirectory,
  } = version.settings.ImageConfig ?? {};
  const { LogGroup, LogFormat, ApplicationLogLevel, SystemLogLevel } = version.settings.LoggingConfig ?? {};
  return {
    arn: functionArn(context.location, name),
    version: version.version,
    // A runner outlives the gateways, and its warm workers must not keep an earlier public URL.
    revision: `${version.revision}${context.publicUrl ?? ""}`,
    runtime,
    handler,
    ...(version.imageUri && { image: { uri: version.imageUri, entryPoint, command, workingDirectory } }),
    timeoutSeconds: Timeout,
    memoryMb: MemorySize,
    code: version.archive?.archiveId ?? "",
    layers: version.layers.flatMap(({ archive }) => archive?.archiveId ?? []),
    environment: environmentOf(context, Environment?.Variables),
    logging: {
      group: LogGroup ?? logGroupOf(name),
      format: LogFormat ?? "Text",
      applicationLevel: ApplicationLogLevel,
      systemLevel: SystemLogLevel,
    },
  };
}

async function credentialsFor(
  context: LocationContext & InstallContext,
  name: string,
  { settings }: Version,
): Promise<Record<string, string>> {
  const { accountId } = context.location;
  const namespaceUid = namespaceUidOf(await context.directory.holder(accountId));
  const role = { name: roleNameOf(settings.Role ?? ""), sessionName: name };
  const assumedBy = { service: "lambda", sourceArn: functionArn(context.location, name) };
  const issued = startSession(context.auth, { accountId, seconds: CREDENTIAL_SECONDS, role, assumedBy, namespaceUid });
  return {
    AWS_ACCESS_KEY_ID: issued.accessKeyId,
    AWS_SECRET_ACCESS_KEY: issued.secretAccessKey,
    AWS_SESSION_TOKEN: issued.sessionToken,
  };
}

/** An alias can send a share of its invocations to a second version. */
export function withVersionPicked(target: Addressed): Addressed {
  const { record, qualifier, version } = target;
  const [other] = Object.entries(record.aliases.find(({ name }) => name === qualifier)?.weights ?? {});
  const picked = other && Math.random() < other[1] ? versionOf(record, other[0]) : undefined;
  return { ...target, version: picked ?? version };
}

/** One invocation of exactly `target.version`, also if that is durable. */
export async function invokeVersion(
  context: FunctionsContext & LambdaState,
  target: Addressed,
  payload: string,
  { requestId = randomUUID(), clientContext, signal, streamTo, onlyInitialize }: InvokeOptions = {},
): Promise<InvokeResult> {
  const { name, arn, record } = target;
  const version = await followed(context, name, target.version);
  const invocation = {
    function: await withRuntime(context.runtimes, await situated(context, version, specOf(context, name, version))),
    reservedConcurrency: record.reservedConcurrency,
    provisionedConcurrency: provisionedConcurrencyOf(record, version),
    onlyInitialize,
    wantsStream: streamTo !== undefined,
    credentials: await credentialsFor(context, name, version),
    requestId,
    invokedArn: arn,
    clientContext,
    payload,
  };
  let logTail = Buffer.alloc(0);
  const log = (events: LogEvent[]): Promise<void> => {
    const text = events.map(({ message }) => `${message}\n`).join("");
    logTail = Buffer.concat([logTail, Buffer.from(text)]).subarray(-TAIL_BYTES);
    return appendLog(context, invocation.function.logging.group, events);
  };
  const outcome = await runOnRunner(context, invocation, { log, stream: streamTo?.(version.version) }, signal);
  if (outcome.kind === "refused") {
    throw new AwsError("InvalidRuntimeException", `Stackyard cannot run ${name}. ${outcome.message}`);
  }
  if (outcome.kind === "throttled") {
    const why = outcome.reserved ? "" : " Stackyard: Its runner has no worker to spare.";
    throw new AwsError("TooManyRequestsException", `Rate Exceeded.${why}`, 429);
  }
  return {
    payload: outcome.payload,
    failed: outcome.failed,
    isStreamed: outcome.isStreamed,
    version: version.version,
    logTail,
  };
}

/** For a durable function, this lasts for the whole execution. */
export async function invokeFound(
  context: FunctionsContext & LambdaState,
  found: Addressed,
  payload: string,
  options: InvokeOptions = {},
): Promise<InvokeResult> {
  checkPayload(payload);
  const target = withVersionPicked(found);
  if (!isDurable(target.version) || options.onlyInitialize) return invokeVersion(context, target, payload, options);
  specOf(context, target.name, target.version);
  const result = await runExecution(context, target, payload, options);
  if (!result.failed) await options.streamTo?.(result.version).write(Buffer.from(result.payload), "application/json");
  return { ...result, logTail: Buffer.alloc(0) };
}

/** `nameOrArn` may have a qualifier, and `payload` is JSON text. Rejects with an AwsError if the handler did not run. */
export async function invokeFunction(
  context: FunctionsContext & LambdaState,
  nameOrArn: string,
  payload: string,
  options?: InvokeOptions,
): Promise<InvokeResult> {
  return invokeFound(context, await findFunction(context, { FunctionName: nameOrArn }), payload, options);
}
