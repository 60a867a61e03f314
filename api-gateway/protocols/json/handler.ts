// AWS JSON 1.1.
import type { Response } from "express";
import { own } from "../../../common/records.js";
import { AwsError, unsupported } from "../../errors.js";
import type { ApiHandler } from "../../handler.js";
import { decoded, serveAuthorized } from "../../iam/calls.js";
import { beginAction } from "../../request-context.js";
import { readBody } from "../body.js";
import { constraintFailure, type Constraints } from "../constraints.js";
import { type Action, shapesOf } from "../operations.js";
import { decodeJson } from "./decode.js";
import { encodeJson } from "./encode.js";
import { masked } from "./mask.js";

/** Room for a 64 KB secret with every character escaped. */
const MAX_REQUEST_BYTES = 1024 * 1024;

interface JsonApi {
  /** The service's SDK client package, whose exported schemas drive the protocol. */
  sdk: object;
  /** What `X-Amz-Target` has before the dot and the action's name. */
  targetPrefix: string;
  constraints: Constraints;
  actions: Record<string, Action>;
  /** The error code for a request that breaks a constraint. */
  invalidCode?: string;
  maxBytes?: number;
}

export function sendJson(response: Response, body: unknown): void {
  response.type("application/x-amz-json-1.1").send(Buffer.from(JSON.stringify(body)));
}

export function sendJsonError(response: Response, { code, message, status }: AwsError): void {
  sendJson(response.status(status).set("x-amzn-ErrorType", code), { __type: code, message });
}

export function jsonHandler({
  sdk,
  targetPrefix,
  constraints,
  actions,
  invalidCode = "ValidationException",
  maxBytes = MAX_REQUEST_BYTES,
}: JsonApi): ApiHandler {
  return {
    actionNames: Object.keys(actions),
    async handle(request, response, incoming) {
      const body = await readBody(request, maxBytes);
      const target = request.get("X-Amz-Target");
      if (!target) throw new AwsError("MissingAction", "The request has no X-Amz-Target header.");
      const name = target.startsWith(`${targetPrefix}.`) ? target.slice(targetPrefix.length + 1) : "";
      const context = beginAction(incoming, name);
      const shapes = shapesOf(sdk, name);
      if (!shapes) throw new AwsError("UnknownOperationException", `Could not find operation ${target}`);
      const action = own(actions, name);
      if (!action) throw unsupported(`the action ${name}`);
      const input = decodeJson(shapes.input, body.toString());
      const failure = constraintFailure(shapes.input, input, constraints, masked(shapes.input, input));
      if (failure) throw new AwsError(invalidCode, failure);
      sendJson(
        response,
        encodeJson(
          shapes.output,
          (await serveAuthorized(context, decoded(name, input), () => action(input as never, context))) ?? {},
        ),
      );
    },
    sendError: sendJsonError,
  };
}
