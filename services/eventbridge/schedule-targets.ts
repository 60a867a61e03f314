// What a schedule sends to its target when it is due.
import { randomUUID } from "node:crypto";
import type { Target } from "@aws-sdk/client-scheduler";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { universalTargetOf } from "../../crds/event-targets.js";
import { eventOf } from "./events.js";
import { deliverToTarget } from "./target-deliveries.js";

export function runSchedule(context: RequestContext, Arn: string, target: Target, dueAt: number): Promise<void> {
  const id = randomUUID();
  const entry = { Source: "aws.scheduler", DetailType: "Scheduled Event", Resources: [Arn], Time: dueAt / 1000 };
  const event = eventOf(context, id, entry);
  const time = event.time as string;
  // Each try fills in its own attempt-number.
  const attributes = new Map([
    ["schedule-arn", Arn],
    ["scheduled-time", time],
    ["execution-id", id],
  ]);
  const input = target.Input?.replace(
    /<aws\.scheduler\.([\w-]+)>/g,
    (token, name: string) => attributes.get(name) ?? token,
  );
  const { Arn: arn = "", EventBridgeParameters: { Source = "", DetailType = "" } = {} } = target;
  return deliverToTarget(context, {
    service: "scheduler",
    message: {
      arn,
      body: input ?? JSON.stringify(universalTargetOf(arn) ? {} : event),
      group: target.SqsParameters?.MessageGroupId ?? target.KinesisParameters?.PartitionKey,
      event: { Source, DetailType, Resources: [Arn] },
      // A schedule's role is assumed for its group.
      sender: {
        service: "scheduler",
        sourceArn: Arn.replace(/:schedule\/([^/]+).*/, ":schedule-group/$1"),
        roleArn: target.RoleArn,
      },
    },
    roleArn: target.RoleArn,
    retryPolicy: target.RetryPolicy,
    deadLetterArn: target.DeadLetterConfig?.Arn,
    origin: { SCHEDULE_ARN: Arn, SCHEDULED_TIME: time, EXECUTION_ID: id, IS_PAYLOAD_TRUNCATED: "false" },
  });
}
