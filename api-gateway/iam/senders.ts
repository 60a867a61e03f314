// What a service needs in order to deliver a message, or to read a source, for one of the account's resources.
import { splitArn } from "../../common/arns.js";
import { own } from "../../common/records.js";
import { isApiDestination } from "../../crds/event-targets.js";
import type { Principal } from "../auth/principal.js";
import type { Sender } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { authorize } from "./authorize.js";
import type { Need } from "./rules.js";
import { serviceSession } from "./trust.js";

const SENDING: Record<string, string> = {
  events: "events:PutEvents",
  firehose: "firehose:PutRecord",
  kinesis: "kinesis:PutRecord",
  lambda: "lambda:InvokeFunction",
  sns: "sns:Publish",
  sqs: "sqs:SendMessage",
  states: "states:StartExecution",
};

/** AWS's services differ in how they describe a stream, so only the calls that all of them make are asked for. */
const READING: Record<string, string[]> = {
  sqs: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
  dynamodb: ["dynamodb:GetRecords", "dynamodb:GetShardIterator", "dynamodb:DescribeStream"],
  kinesis: ["kinesis:GetRecords", "kinesis:GetShardIterator"],
};

/** A role if the service was given one, and otherwise the service itself, which the resource's policy must admit. */
export function principalOfSender(context: RequestContext, { service, sourceArn, roleArn }: Sender): Principal {
  if (!roleArn) return { kind: "service", service, sourceArn };
  const sessionName = service === "lambda" ? sourceArn.split(":")[6] : undefined;
  return serviceSession(context, roleArn, { service, sourceArn }, sessionName);
}

export function needsToSend(arn: string): Need[] {
  const { service } = splitArn(arn);
  if (isApiDestination(arn)) return [{ action: "events:InvokeApiDestination", resource: arn }];
  if (service === "logs")
    return [{ action: "logs:PutLogEvents", resource: `${arn.replace(/:\*$/, "")}:`, isPartial: true }];
  const action = own(SENDING, service);
  const alternatives = service === "kinesis" ? ["kinesis:PutRecords"] : ["firehose:PutRecordBatch"];
  return action ? [{ action, resource: arn, ...(action.endsWith(":PutRecord") && { alternatives }) }] : [];
}

export function authorizeSending(context: RequestContext, sender: Sender, arn: string): Promise<void> {
  // A bus of the same account takes a service's events without a policy. Another's is checked as it is opened.
  if (!sender.roleArn && splitArn(arn).service === "events") return Promise.resolve();
  return authorize(context, principalOfSender(context, sender), needsToSend(arn));
}

export function authorizeReading(context: RequestContext, reader: Sender, arn: string): Promise<void> {
  const actions = arn.includes("/consumer/") ? ["kinesis:SubscribeToShard"] : own(READING, splitArn(arn).service);
  const needs = (actions ?? []).map((action) => ({ action, resource: arn }));
  return authorize(context, principalOfSender(context, reader), needs);
}
