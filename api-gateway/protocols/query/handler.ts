// AWS's Query protocol: a form in, XML out.
import type { Request, Response } from "express";
import { own } from "../../../common/records.js";
import { AwsError, unsupported } from "../../errors.js";
import type { ApiHandler } from "../../handler.js";
import { decoded, serveAuthorized } from "../../iam/calls.js";
import { beginAction } from "../../request-context.js";
import { readBody } from "../body.js";
import { constraintFailure, type Constraints } from "../constraints.js";
import { type Action, shapesOf } from "../operations.js";
import { toXml } from "../xml.js";
import { decodeQuery } from "./decode.js";
import { encodeResult } from "./encode.js";

/** Room for 200 parameters of 4 KB and a template, all percent-encoded. */
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
/** A field costs far more memory than its bytes. An import of 200 resources has about 2,000. */
const MAX_FIELDS = 20_000;

interface QueryApi {
  /** The service's SDK client package, whose exported schemas drive the protocol. */
  sdk: object;
  xmlns: string;
  constraints: Constraints;
  actions: Record<string, Action>;
}

async function readFields(request: Request): Promise<URLSearchParams> {
  const body = await readBody(request, MAX_REQUEST_BYTES);
  const text = `${request.url.split("?").slice(1).join("?")}&${body.toString()}`;
  if (text.split("&", MAX_FIELDS + 1).length > MAX_FIELDS)
    throw new AwsError("MalformedInput", `The request has more than ${MAX_FIELDS} fields.`);
  return new URLSearchParams(text);
}

/** Whether a request looks like the Query protocol's: a form or an `Action` parameter, at the root path. */
export function isQueryRequest(request: Request): boolean {
  return request.path === "/" && (Boolean(request.is("urlencoded")) || "Action" in request.query);
}

export function sendQueryError(
  response: Response,
  { code, message, status }: AwsError,
  requestId: string,
  xmlns?: string,
): void {
  const Error = { Type: status < 500 ? "Sender" : "Receiver", Code: code, Message: message };
  response
    .status(status)
    .type("text/xml")
    .send(toXml({ ErrorResponse: { "@xmlns": xmlns, Error, RequestId: requestId } }));
}

export function queryHandler({ sdk, xmlns, constraints, actions }: QueryApi): ApiHandler {
  return {
    actionNames: Object.keys(actions),
    async handle(request, response, incoming) {
      const fields = await readFields(request);
      const name = fields.get("Action");
      if (!name) throw new AwsError("MissingAction", "The request is missing an action or a required parameter.");
      const context = beginAction(incoming, name);
      context.log.setBindings({ stack: fields.get("StackName")?.slice(0, 256) });
      const shapes = shapesOf(sdk, name);
      if (!shapes) throw new AwsError("InvalidAction", `Could not find operation ${name}`);
      const action = own(actions, name);
      if (!action) throw unsupported(`the action ${name}`);
      const input = decodeQuery(shapes.input, fields);
      const failure = constraintFailure(shapes.input, input, constraints);
      if (failure) throw new AwsError("ValidationError", failure);
      const output =
        (await serveAuthorized(context, decoded(name, input), () => action(input as never, context))) ?? {};
      const result = shapes.output.isUnitSchema() ? {} : { [`${name}Result`]: encodeResult(shapes.output, output) };
      const body = { "@xmlns": xmlns, ...result, ResponseMetadata: { RequestId: context.requestId } };
      response.type("text/xml").send(toXml({ [`${name}Response`]: body }));
    },
    sendError: (response, error, requestId) => sendQueryError(response, error, requestId, xmlns),
  };
}
