// Serves a WebSocket API: opens its connections, and takes the calls that manage them.
import type { Api } from "@aws-sdk/client-apigatewayv2";
import type { WebSocket } from "ws";
import { AwsError } from "../../../api-gateway/errors.js";
import { type Reply, sendReply } from "../../../api-gateway/function-http/payload.js";
import type { RouteHost } from "../../../api-gateway/service.js";
import { acceptWebSocket, wantsWebSocket } from "../../../api-gateway/web-sockets.js";
import { checkSignature } from "../authorizers.js";
import { ApiError } from "../errors.js";
import { byName } from "../headers.js";
import type { ApiRequest } from "../request.js";
import { clientOf } from "../variables.js";
import { type Command, Connection, MAX_MESSAGE_BYTES, topicOf } from "./connection.js";
import { connectionIn, manageConnection, sendManagementError } from "./management.js";
import { Session } from "./session.js";

function converse(host: RouteHost, { context, request }: ApiRequest, session: Session, socket: WebSocket): Connection {
  const { connectionId, connectedAt } = session;
  // Each gets a context of its own, since it is a request of its own.
  const open = (): ReturnType<RouteHost["open"]> => host.open(context.location, "apigateway");
  const about = { connectedAt: connectedAt.toISOString(), identity: clientOf(request) };
  const connection: Connection = new Connection(socket, about, async (text) => {
    let { requestId } = context;
    try {
      const own = await open();
      requestId = own.requestId;
      const answer = await session.receive(own, text);
      if (answer) connection.send(answer);
    } catch (error) {
      if (!(error instanceof ApiError)) host.log.error({ err: error }, "a WebSocket's message failed");
      const { status, message, why: stackyardReason } = error instanceof ApiError ? error : new ApiError(500, "");
      const failure = { message: status < 500 ? message : "Internal server error", connectionId, requestId };
      connection.send(Buffer.from(JSON.stringify({ ...failure, stackyardReason })));
    }
  });
  socket.once("close", (code, reason) => {
    open()
      .then((own) => session.disconnect(own, code, reason.toString()))
      .catch((error: unknown) => host.log.debug({ err: error }, "a $disconnect route failed"));
  });
  return connection;
}

async function accept(host: RouteHost, incoming: ApiRequest, session: Session, { headers }: Reply): Promise<void> {
  const { context, request, apiId } = incoming;
  const opened: { connection?: Connection } = {};
  // Before the client knows that it is connected, so that the first call for it finds it.
  const stop = await context.peers.listen<Command>(context.location, topicOf(session.connectionId), (command) =>
    (command.apiId ?? apiId) === apiId ? opened.connection?.obey(command) : undefined,
  );
  const protocol = byName(headers)["sec-websocket-protocol"];
  const options = { maxPayload: MAX_MESSAGE_BYTES, handleProtocols: () => protocol ?? false };
  const socket = await acceptWebSocket(request, options);
  if (socket) opened.connection = converse(host, incoming, session, socket.once("close", stop));
  else {
    stop();
    // The client has gone, and `$connect` may have stored something for it.
    await session.disconnect(context, 1006, "").catch(() => undefined);
  }
}

async function manage(incoming: ApiRequest, encodedId: string): Promise<void> {
  const { context, request, response, apiId } = incoming;
  const { principal } = await checkSignature(incoming, undefined);
  await manageConnection({ ...context, principal }, request, response, { apiId, encodedId }).catch((error: unknown) => {
    if (!(error instanceof AwsError)) throw error;
    sendManagementError(response, error);
  });
}

export async function serveWebSocketApi(host: RouteHost, incoming: ApiRequest, api: Partial<Api>): Promise<void> {
  const { request, response, fullPath } = incoming;
  const encodedId = connectionIn(fullPath);
  if (encodedId) return manage(incoming, encodedId);
  if (!wantsWebSocket(request)) throw new ApiError(426, "Upgrade Required", "This is a WebSocket API.");
  const stage = /^\/([^/]+)\/?$/.exec(fullPath)?.[1];
  if (!stage) throw new ApiError(403, "Forbidden", "A WebSocket API's URL ends in its stage.");
  const session = new Session(incoming, api, stage);
  const reply = await session.connect();
  if (reply.status < 300) await accept(host, incoming, session, reply);
  else sendReply(response, reply);
}
