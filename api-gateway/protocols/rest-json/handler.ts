// AWS's REST-JSON.
import type { Request, Response } from "express";
import { own } from "../../../common/records.js";
import { AwsError, unsupported } from "../../errors.js";
import type { ApiHandler } from "../../handler.js";
import { decoded, serveAuthorized } from "../../iam/calls.js";
import { beginAction, type RequestContext } from "../../request-context.js";
import { readBody } from "../body.js";
import { constraintFailure, type Constraints } from "../constraints.js";
import { masked } from "../json/mask.js";
import { readInput, sendOutput } from "./bindings.js";
import { findRoute, routesOf } from "./routes.js";

interface RestJsonApi<Context> {
  /** The service's SDK client package, whose exported schemas drive the protocol. */
  sdk: object;
  constraints: Constraints;
  actions: Record<string, (input: never, context: Context, request: Request) => unknown>;
  maxRequestBytes: number;
}

export function sendRestJsonError(response: Response, { code, message, status }: AwsError): void {
  response
    .status(status)
    .set("x-amzn-ErrorType", code)
    .json({ Type: status < 500 ? "User" : "Service", message });
}

export function restJsonHandler<Context extends RequestContext>({
  sdk,
  constraints,
  actions,
  maxRequestBytes,
}: RestJsonApi<Context>): ApiHandler<Context> {
  const routes = routesOf(sdk);
  return {
    actionNames: Object.keys(actions),
    async handle(request, response, incoming) {
      const body = await readBody(request, maxRequestBytes);
      const { method, path, url } = request;
      const query = new URLSearchParams(/\?.*/.exec(url)?.[0]);
      const route = findRoute(routes, method, path, query);
      if (!route) throw new AwsError("UnknownOperationException", `Could not find operation ${method} ${path}`, 404);
      const context = beginAction(incoming, route.name);
      const action = own(actions, route.name);
      if (!action) throw unsupported(`the action ${route.name}`);
      const input = readInput(route, request, query, body);
      const failure = constraintFailure(route.shapes.input, input, constraints, masked(route.shapes.input, input));
      if (failure) throw new AwsError("ValidationException", failure);
      const output =
        (await serveAuthorized(context, decoded(route.name, input), () => action(input as never, context, request))) ??
        {};
      await sendOutput(route, response, output as Record<string, unknown>);
    },
    sendError: sendRestJsonError,
  };
}
