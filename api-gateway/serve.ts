// Takes one AWS request from its arrival to its answer: route it, authenticate it, open its account, run its handler.
import { randomUUID } from "node:crypto";
import type { ErrorRequestHandler, Request, Response } from "express";
import type { Logger } from "pino";
import type { Location } from "../common/regions.js";
import { PERMISSION_HEADER } from "../crds/credentials/auth.js";
import type { KubeClient } from "../kube/client.js";
import { credentialScope, locationOf } from "./auth/credential-scope.js";
import { authenticate } from "./auth/index.js";
import { type Principal, principalName } from "./auth/principal.js";
import { refuseWebPages } from "./auth/web-pages.js";
import type { InstallContext } from "./context.js";
import { PermissionError, toAwsError } from "./errors.js";
import { measure } from "./metrics.js";
import { sendContinue } from "./protocols/body.js";
import { needsClusterUrls } from "./public-url.js";
import type { OpenContext, RequestContext } from "./request-context.js";
import { route } from "./router.js";
import type { Api } from "./service.js";

export interface Gateway extends InstallContext {
  client: KubeClient;
  apis: Map<string, Api>;
  hostNames: string[];
  openContext: OpenContext;
  log: Logger;
  stopping: AbortSignal;
}

/** One for all requests, since making an error takes a stack trace. */
const ENDED = new DOMException("This operation was aborted", "AbortError");

/** Aborted when the response closes or the gateway stops. */
function lifetimeOf(response: Response, stopping: AbortSignal): AbortSignal {
  const lifetime = new AbortController();
  const end = (): void => {
    // Otherwise the idle connection would hold up the shutdown.
    if (stopping.aborted && !response.headersSent) response.set("Connection", "close");
    lifetime.abort(ENDED);
  };
  stopping.addEventListener("abort", end, { signal: lifetime.signal });
  response.once("close", end);
  return lifetime.signal;
}

export async function serveAwsRequest(gateway: Gateway, request: Request, response: Response): Promise<void> {
  const requestId = randomUUID();
  const scope = credentialScope(request);
  const { service, handler } = route(request, scope, gateway.apis, gateway.backends);
  const log = gateway.log.child({ requestId, service: scope.service });
  response.set("x-amzn-RequestId", requestId);
  measure(response, log);
  try {
    refuseWebPages(gateway, gateway.hostNames, request.headers, handler);
    log.setBindings({ region: locationOf(scope).region });
    const seed = { action: { service }, requestId, log, signal: lifetimeOf(response, gateway.stopping) };
    const open = (location: Location, principal: Principal = { kind: "anonymous" }): Promise<RequestContext> =>
      gateway.openContext({ ...seed, location, principal });
    const { location, principal, chunkSignatures } = await authenticate({ ...gateway, open }, request, response, scope);
    log.setBindings({ account: location.accountId, principal: principalName(location, principal) });
    const context = await open(location, principal);
    if (!handler.sendsContinue) sendContinue(request, response);
    const urls = { needsClusterUrls: needsClusterUrls(gateway, request.headers) };
    await handler.handle(request, response, { ...context, ...urls, chunkSignatures });
    log[handler.isPolled ? "debug" : "info"]("served");
  } catch (error) {
    const sent = toAwsError(error);
    // A refusal's message can quote a hidden value back to its sender, so only its code is logged.
    if (sent.status < 500) log.info({ code: sent.code }, "refused");
    else log.error({ err: error }, "failed");
    if (response.headersSent) return void response.destroy();
    if (sent instanceof PermissionError) response.set(PERMISSION_HEADER, "true");
    handler.sendError(response, sent, requestId);
  }
}

/** For errors that no handler caught, which Express would answer with a stack trace. */
export function lastResort(log: Logger): ErrorRequestHandler {
  return (error: unknown, _request, response, next) => {
    const { status, code, message } = toAwsError(error);
    if (status >= 500) log.error({ err: error }, "failed");
    if (response.headersSent) next(error);
    else response.status(status).json({ __type: code, message });
  };
}
