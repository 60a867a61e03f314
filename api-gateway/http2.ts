// The JavaScript SDK's Kinesis client speaks only HTTP/2. Each of its requests is passed on to our own HTTP/1 port.
import { request as httpRequest, type Server } from "node:http";
import { createServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import type { Socket } from "node:net";

const PREFACE = "PRI * HTTP/2.0";
const HTTP1_ONLY = /^(:|(connection|keep-alive|transfer-encoding)$)/;

function portable<Value>(headers: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HTTP1_ONLY.test(name)));
}

function relay(request: Http2ServerRequest, response: Http2ServerResponse): void {
  const { method, url: path, authority, socket } = request;
  const headers = { ...portable(request.headers), host: authority };
  const sent = httpRequest(
    { host: socket.localAddress, port: socket.localPort, method, path, headers, agent: false },
    (answer) => {
      if (!response.stream.destroyed)
        answer.pipe(response.writeHead(answer.statusCode ?? 502, portable(answer.headers)));
    },
  );
  response.once("close", () => sent.destroy());
  request.pipe(sent.on("error", () => response.destroy()));
}

/** Returns a function that closes the connections which the HTTP/1 server does not know of. */
export function acceptHttp2(server: Server): () => void {
  const http2 = createServer(relay);
  const http1 = server.listeners("connection") as ((socket: Socket) => void)[];
  const others = new Set<Socket>();
  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    const drop = (): void => void socket.destroy();
    others.add(socket.once("close", () => others.delete(socket)));
    socket.on("error", drop).on("end", drop).setTimeout(server.headersTimeout, drop);
    socket.once("data", (first: Buffer) => {
      socket.pause().unshift(first);
      socket.off("end", drop).setTimeout(0, drop);
      if (first.toString("latin1", 0, PREFACE.length) === PREFACE) return void http2.emit("connection", socket);
      others.delete(socket.off("error", drop));
      for (const listener of http1) listener.call(server, socket);
      socket.resume();
    });
  });
  return () => others.forEach((socket) => socket.destroy());
}
