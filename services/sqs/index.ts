// SQS is in the backend. The gateway only makes its queues' URLs usable, also from another account.
import { type BackendRequest, jsonIn } from "../../api-gateway/backend/messages.js";
import { PATH_MEMBER } from "../../api-gateway/backend/owners.js";
import type { CallerContext } from "../../api-gateway/context.js";
import type { Service } from "../../api-gateway/service.js";
import { sqsAccess } from "./access.js";
import { localizeQueueUrls } from "./queue-urls.js";

const QUEUE_OWNER = /^(?:https?:\/\/[^/]+)?\/?(\d{12})\//;

function queueOwnerIn(member: string, value: string): string | undefined {
  if (member === "QueueOwnerAWSAccountId") return /^\d{12}$/.exec(value)?.[0];
  // A Query request can name its queue in the path alone.
  return member === "QueueUrl" || member === PATH_MEMBER ? QUEUE_OWNER.exec(value)?.[1] : undefined;
}

/** A dead letter's attributes can name another account's bus, and are only text. */
function withoutOwnAttributes({ principal, action }: CallerContext, request: BackendRequest): BackendRequest {
  if (principal.kind !== "service" || action.name !== "SendMessage") return request;
  return { ...request, body: Buffer.from(JSON.stringify({ ...jsonIn(request), MessageAttributes: undefined })) };
}

export const sqs: Service = {
  access: { sqs: sqsAccess },
  apis: {
    sqs: {
      interceptors: [localizeQueueUrls],
      servesOtherAccounts: true,
      accountNamedBy: queueOwnerIn,
      forAccountGuard: withoutOwnAttributes,
    },
  },
};
