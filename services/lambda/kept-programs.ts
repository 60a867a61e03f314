// Runs a user's code that is no function of theirs, such as the handlers of a private resource type. Lambda's API does
// not know it. Its code stays for as long as a TypeVersion names it.
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { AwsError } from "../../api-gateway/errors.js";
import type { KeptProgram } from "../../api-gateway/ports.js";
import type { LogEvent } from "../../runner/protocol.js";
import { storeStream } from "./code.js";
import type { LambdaContext } from "./context.js";
import { withDirectUrls } from "./environment.js";
import { specOf } from "./invoke.js";
import { appendLog } from "./logs.js";
import { LATEST, type Version } from "./record.js";
import { runOnRunner } from "./runners/client.js";
import { withRuntime } from "./runtimes.js";

export async function keepCode(context: LambdaContext, zip: Readable, runtime: string): Promise<string> {
  const { archiveId } = await storeStream(context, zip);
  void context.runtimes.prepare(runtime, "deploy");
  return archiveId;
}

export async function runKept(
  context: LambdaContext,
  { name, runtime, handler, archiveId, timeoutSeconds, logGroup }: KeptProgram,
  payload: string,
): Promise<{ payload: string; failed: boolean }> {
  const settings = { Runtime: runtime, Handler: handler, Timeout: timeoutSeconds, MemorySize: 512 };
  const version: Version = {
    ...{ version: LATEST, revision: archiveId, modifiedAt: 0, layers: [] },
    settings: { ...settings, LoggingConfig: { LogGroup: logGroup } } as Version["settings"],
    archive: { archiveId, size: 0, unzippedSize: 0 },
  };
  // A user's function cannot have a dot in its name.
  const spec = await withDirectUrls(context, specOf(context, `stackyard.${name}`, version));
  const invocation = {
    function: await withRuntime(context.runtimes, spec),
    credentials: {},
    requestId: randomUUID(),
    invokedArn: spec.arn,
    payload,
  };
  const log = (events: LogEvent[]): Promise<void> => appendLog(context, logGroup, events);
  const outcome = await runOnRunner(context, invocation, { log }, context.signal);
  if (outcome.kind === "answered") return outcome;
  if (outcome.kind === "refused") throw new AwsError("InvalidRuntimeException", outcome.message);
  throw new AwsError("TooManyRequestsException", "Stackyard: The account's runner has no worker to spare.", 429);
}
