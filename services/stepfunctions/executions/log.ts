// Writes an execution's events to its machine's log group. As on AWS that is a best effort, and holds nothing up.
import type { CloudWatchLogs, InputLogEvent } from "@aws-sdk/client-cloudwatch-logs";
import type { LoggingConfiguration } from "@aws-sdk/client-sfn";
import { toAwsError } from "../../../api-gateway/errors.js";
import { roleClient } from "../../../api-gateway/role-clients.js";
import { hasCode } from "../../../common/error-codes.js";
import { withLock } from "../../../common/locks.js";
import { without } from "../../../common/records.js";
import type { StatesContext } from "../context.js";
import type { Execution, HistoryEvent } from "../interpreter/execution.js";

export const EXECUTION_DATA = ["input", "output", "parameters", "assignedVariables"];

/** PutLogEvents takes 1 MB, and a character may take three bytes. */
const BATCH_LENGTH = 250_000;

const LEVELS: Record<string, RegExp | undefined> = {
  ALL: /./,
  ERROR: /(Failed|TimedOut|Aborted|FailStateEntered)$/,
  FATAL: /^Execution(Failed|TimedOut|Aborted)$/,
};

function batchesOf(lines: InputLogEvent[]): InputLogEvent[][] {
  const batches: InputLogEvent[][] = [];
  let room = 0;
  for (const line of lines) {
    const { length } = line.message ?? "";
    if (length > room) [room] = [BATCH_LENGTH, batches.push([])];
    batches.at(-1)?.push(line);
    room -= length;
  }
  return batches;
}

async function put(
  logs: CloudWatchLogs,
  stream: { logGroupName: string | undefined; logStreamName: string },
  logEvents: InputLogEvent[],
): Promise<void> {
  await logs.putLogEvents({ ...stream, logEvents }).catch(async (error: unknown) => {
    if (!hasCode(error, "ResourceNotFoundException")) throw error;
    // Another execution may have made it meanwhile. If not, the second try says what is wrong.
    await logs.createLogStream(stream).catch(() => undefined);
    await logs.putLogEvents({ ...stream, logEvents });
  });
}

export function logEvents(context: StatesContext, { start, head }: Execution, events: HistoryEvent[]): void {
  const {
    level = "",
    includeExecutionData,
    destinations,
  } = (start.settings?.loggingConfiguration ?? {}) as LoggingConfiguration;
  const lines = events
    .filter(({ type }) => LEVELS[level]?.test(type))
    .map(({ id, previousEventId, at, type, details = {} }) => ({
      timestamp: at,
      message: JSON.stringify({
        details: includeExecutionData
          ? details
          : without(
              details,
              EXECUTION_DATA.flatMap((name) => [name, `${name}Details`]),
            ),
        redrive_count: String(head.redrives),
        id: String(id),
        type,
        previous_event_id: String(previousEventId),
        event_timestamp: String(at),
        execution_arn: head.arn,
      }),
    }));
  if (lines.length === 0) return;
  const hour = new Date().toISOString().slice(0, 13).replace("T", "-");
  const stream = {
    logGroupName: destinations?.[0]?.cloudWatchLogsLogGroup?.logGroupArn?.split(":")[6],
    logStreamName: `states/${start.machineArn.split(":").at(-1) ?? ""}/${hour}/00000000`,
  };
  withLock(head.arn, async () => {
    const { CloudWatchLogs: Client } = await import("@aws-sdk/client-cloudwatch-logs");
    // AWS writes these through its log delivery, and not with the role.
    const logs = roleClient(context, { roleArn: undefined, sessionName: "states" }, Client);
    for (const batch of batchesOf(lines)) await put(logs, stream, batch);
  }).catch((error: unknown) =>
    context.log.warn({ execution: head.arn, code: toAwsError(error).code }, "an execution's events were not logged"),
  );
}
