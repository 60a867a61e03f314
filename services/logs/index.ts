// CloudWatch Logs is in the backend, except for the lines that the built-in Lambda's functions write, and what filters do.
import { unsupported } from "../../api-gateway/errors.js";
import type { Handler } from "../../api-gateway/handler.js";
import { decoded, serveAuthorized } from "../../api-gateway/iam/calls.js";
import { readBody } from "../../api-gateway/protocols/body.js";
import { sendJson, sendJsonError } from "../../api-gateway/protocols/json/handler.js";
import { beginAction, type RequestContext } from "../../api-gateway/request-context.js";
import type { Service } from "../../api-gateway/service.js";
import { parsedIfJson } from "../../common/json.js";
import { asMap } from "../../common/values.js";
import { logsAccess } from "./access.js";
import { noSuchGroup } from "./calls.js";
import { Feed, feeding } from "./feed.js";
import {
  deleteFunctionGroups,
  deleteFunctionLog,
  listFunctionGroups,
  listGroups,
  makeFunctionGroups,
} from "./function-groups.js";
import { isRead, readFunctionLogs, readWithoutBackend } from "./function-logs.js";
import { serveSubscriptions } from "./subscriptions.js";

const MAX_REQUEST_BYTES = 1024 * 1024;

/** Undefined if there is no such group. */
async function outputOf(context: RequestContext, action: string, body: Buffer): Promise<object | undefined> {
  if (action === "DescribeLogGroups") return listGroups(context, body);
  if (action === "DeleteLogGroup") return (await deleteFunctionLog(context, body)) ? {} : undefined;
  if (isRead(action)) return readWithoutBackend(context, action, body);
  throw unsupported(
    "the service logs without a backend, apart from listing, reading and deleting functions' log groups",
  );
}

const onlyFunctionLogs: Handler = {
  async handle(request, response, incoming) {
    const body = await readBody(request, MAX_REQUEST_BYTES);
    const action = (request.get("X-Amz-Target") ?? "").replace("Logs_20140328.", "");
    const context = beginAction(incoming, action);
    const output = await serveAuthorized(context, decoded(action, asMap(parsedIfJson(body.toString()))), () =>
      outputOf(context, action, body),
    );
    if (!output) throw noSuchGroup();
    sendJson(response, output);
  },
  sendError: sendJsonError,
};

export function logs(): Service {
  const feed = new Feed();
  const interceptors = [
    ...[feeding(feed), serveSubscriptions, readFunctionLogs],
    ...[listFunctionGroups, deleteFunctionGroups, makeFunctionGroups],
  ];
  return {
    apis: { logs: { interceptors, withoutBackend: onlyFunctionLogs } },
    access: { logs: logsAccess },
    ports: { logFilters: feed },
    maintain(_stopping, _directory, host) {
      feed.start(host);
      return Promise.resolve();
    },
    stop: () => feed.stop(),
  };
}
