// Where the gateway has a say in a service that it otherwise forwards.
import type { Context } from "../service.js";
import { routeExecutions } from "../states/in-backend.js";
import type { BackendAnswer, BackendRequest } from "./exchange.js";
import { serveFunctionLogs } from "./function-logs.js";
import { localizeQueueUrls } from "./queue-urls.js";

export interface Intercepted {
  request: BackendRequest;
  context: Context;
  /** The action's name, for the Query and JSON protocols. */
  action: string | undefined;
  /** The gateway as the client called it. */
  origin: string;
}

/** `forward` goes on to the next interceptor or the backend, with this request or a changed one. */
export type Interceptor = (
  call: Intercepted,
  forward: (request?: BackendRequest) => Promise<BackendAnswer>,
) => Promise<BackendAnswer>;

/** By signing name, outermost first. */
export const INTERCEPTORS = new Map<string, Interceptor[]>([
  ["logs", [serveFunctionLogs]],
  ["sqs", [localizeQueueUrls]],
  ["states", [routeExecutions]],
]);
