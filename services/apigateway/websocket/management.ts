// The `@connections` API, with which a backend posts to a client, describes its connection or closes it.
import type { Request, Response } from "express";
import { AwsError } from "../../../api-gateway/errors.js";
import type { Handler } from "../../../api-gateway/handler.js";
import { authorize } from "../../../api-gateway/iam/authorize.js";
import { readBody, sendContinue } from "../../../api-gateway/protocols/body.js";
import { beginAction, type RequestContext } from "../../../api-gateway/request-context.js";
import { regionalArn } from "../../../common/arns.js";
import { own } from "../../../common/records.js";
import { type Command, MAX_MESSAGE_BYTES, type Outcome, topicOf } from "./connection.js";

const ACTIONS = { POST: "PostToConnection", GET: "GetConnection", DELETE: "DeleteConnection" };

/** The connection's id, as it is in a path that ends in `/@connections/<id>`. An endpoint may bring its own slash. */
export function connectionIn(path: string): string | undefined {
  return /^(?:\/[^/]+)?\/+(?:@|%40)connections\/([^/]+)$/.exec(path)?.[1];
}

async function commandIn(request: Request, response: Response): Promise<Command> {
  const { method } = request;
  if (method === "GET" || method === "DELETE") return { method };
  if (method !== "POST") throw new AwsError("ForbiddenException", "A connection takes POST, GET and DELETE.", 403);
  sendContinue(request, response);
  const data = await readBody(request, MAX_MESSAGE_BYTES).catch((error: unknown) => {
    throw error instanceof AwsError ? new AwsError("PayloadTooLargeException", error.message, 413) : error;
  });
  return { method, data: data.toString("base64") };
}

/** The caller has checked that the request is signed by the context's account. */
export async function manageConnection(
  context: RequestContext,
  request: Request,
  response: Response,
  { apiId, encodedId }: { apiId?: string; encodedId: string },
): Promise<void> {
  const [{ peers, location, principal }, id] = [context, decodeURIComponent(encodedId)];
  // A call to the gateway's own endpoint names neither the API nor the stage.
  const resource = regionalArn(location, "execute-api", apiId === undefined ? "" : `${apiId}/`);
  await authorize(context, principal, [{ action: "execute-api:ManageConnections", resource, isPartial: true }]);
  const command = { ...(await commandIn(request, response)), apiId };
  const outcome = await peers.ask<Outcome>(location, topicOf(id), command);
  if (!outcome) throw new AwsError("GoneException", `The connection ${id} is gone.`, 410);
  if (outcome === "full") throw new AwsError("LimitExceededException", "The client does not read its messages.", 429);
  if (outcome === "done") response.status(command.method === "DELETE" ? 204 : 200).end();
  else response.json(outcome);
}

export function sendManagementError(response: Response, { code, message, status }: AwsError): void {
  response.status(status).set("x-amzn-ErrorType", code).json({ message });
}

/** For a client whose endpoint is the gateway itself, as with AWS_ENDPOINT_URL. A connection's id tells its API. */
export const management: Handler = {
  async handle(request, response, context) {
    const encodedId = connectionIn(request.path);
    if (!encodedId) {
      const message = "The request is signed for execute-api, and its URL names neither an API nor a connection.";
      throw new AwsError("NotFoundException", message, 404);
    }
    await manageConnection(beginAction(context, own(ACTIONS, request.method)), request, response, { encodedId });
  },
  sendError: sendManagementError,
};
