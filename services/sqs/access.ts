import type { SQS } from "@aws-sdk/client-sqs";
import { backendClient } from "../../api-gateway/backend/own-calls.js";
import { PATH_MEMBER } from "../../api-gateway/backend/owners.js";
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { guardFrom } from "../../api-gateway/iam/rules.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { regionalArn, splitArn } from "../../common/arns.js";
import type { JsonObject } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import { textAt } from "../../common/values.js";

function queueIn(location: Location, input: JsonObject): string | undefined {
  const url = textAt(input, "QueueUrl") ?? textAt(input, PATH_MEMBER) ?? "";
  const [, inUrl, last] = /(?:(?:^|\/)(\d{12})\/)?([^/]+)\/?$/.exec(url) ?? [];
  const name = textAt(input, "QueueUrl") === undefined ? (textAt(input, "QueueName") ?? last) : last;
  const accountId = inUrl ?? textAt(input, "QueueOwnerAWSAccountId") ?? location.accountId;
  return name === undefined ? textAt(input, "SourceArn") : regionalArn({ ...location, accountId }, "sqs", name);
}

async function open(context: RequestContext, arn: string): Promise<[sqs: SQS, queue: { QueueUrl: string }]> {
  const { accountId, resource } = splitArn(arn);
  const sqs = backendClient(context, "sqs", (await import("@aws-sdk/client-sqs")).SQS);
  return [sqs, { QueueUrl: `${context.endpoint}/${accountId}/${resource}` }];
}

export const sqsAccess: AccessRules = {
  needs: ({ name, input, context }) => [
    { action: actionNamed("sqs", name.replace(/Batch$/, "")), resource: queueIn(context.location, input) },
  ],
  async guardOf(context, arn) {
    const [sqs, queue] = await open(context, arn);
    return guardFrom(arn, (await sqs.getQueueAttributes({ ...queue, AttributeNames: ["Policy"] })).Attributes?.Policy);
  },
  async tagsOf(context, arn) {
    const [sqs, queue] = await open(context, arn);
    return (await sqs.listQueueTags(queue)).Tags ?? {};
  },
  changesPolicies: /^(CreateQueue|DeleteQueue|SetQueueAttributes|AddPermission|RemovePermission)$/,
};
