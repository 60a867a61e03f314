// Serves a client's request for a service that is not built in, by forwarding it.
import type { Request, Response } from "express";
import { RESTORING_HEADER } from "../../crds/backends.js";
import type { InstallContext } from "../context.js";
import { serveAuthorized } from "../iam/calls.js";
import { readBody } from "../protocols/body.js";
import { publicUrlFor } from "../public-url.js";
import { beginAction, type RequestContext } from "../request-context.js";
import { callIn } from "./call-input.js";
import { actionOf, MAX_BODY_BYTES } from "./messages.js";

const RETURNED_HEADERS = /^(content-type|etag|location|smithy-protocol|x-amzn?-(?!requestid).*)$/;

function originOf(request: Request, { endpoint }: InstallContext): string {
  const scheme = request.get("X-Forwarded-Proto") === "https" ? "https" : "http";
  return URL.parse(`${scheme}://${request.headers.host ?? ""}`)?.origin ?? endpoint;
}

export async function forwardRequest(request: Request, response: Response, incoming: RequestContext): Promise<void> {
  const { method, url: path, headers } = request;
  const sent = {
    service: incoming.action.service,
    method,
    path,
    headers,
    body: await readBody(request, MAX_BODY_BYTES),
  };
  const isRestoring = request.get(RESTORING_HEADER) !== undefined;
  const context = { ...beginAction(incoming, actionOf(sent)), isRestoring };
  const answer = await serveAuthorized(
    context,
    () => callIn(context, sent),
    () => context.forwarder.forward(context, sent, publicUrlFor(context) ?? originOf(request, context)),
  );
  for (const [name, value] of Object.entries(answer.headers)) {
    if (value !== undefined && RETURNED_HEADERS.test(name)) response.setHeader(name, value);
  }
  response.status(answer.status).end(answer.body);
}
