// Passes S3 requests on to another store: in path style, signed anew, with bodies streamed both ways.
import { randomUUID } from "node:crypto";
import { request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import { XMLParser } from "fast-xml-parser";
import type { LocationContext } from "../../api-gateway/context.js";
import { AwsError, unlessRefused } from "../../api-gateway/errors.js";
import type { ObjectAddress } from "../../api-gateway/ports.js";
import { readBody } from "../../api-gateway/protocols/body.js";
import { beginAction, type RequestContext } from "../../api-gateway/request-context.js";
import type { JsonObject } from "../../common/json.js";
import { textAt } from "../../common/values.js";
import { serveIfAllowed } from "./access.js";
import type { CorsQuestion } from "./cors.js";
import { invalidRequest, S3Error } from "./errors.js";
import type { ExternalS3, S3Store } from "./store.js";
import { encodeKey, encodeStrictly } from "./wire/address.js";
import { encodeChunks } from "./wire/aws-chunked.js";
import { streamTo } from "./wire/output.js";
import { Payload, withoutAwsChunked } from "./wire/payload.js";
import type { S3Request } from "./wire/request.js";
import { findOperation } from "./wire/routes.js";

const IDLE_TIMEOUT_MS = 300_000;
const MAX_ERROR_BYTES = 65_536;
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
const CALLERS_OWN = /^(host|expect|authorization|cookie|date|x-amz-(date|security-token)|(x-)?forwarded.*)$/;
const CONTENT_HASH = "x-amz-content-sha256";

const errorParser = new XMLParser({ parseTagValue: false });

interface Outgoing extends Pick<S3Request, "method" | "bucket" | "key" | "query" | "headers"> {
  body?: AsyncIterable<Buffer>;
}

/** Chunk signatures follow from the caller's own signature, so they cannot be passed on. Changes `headers` to suit. */
function bodyToSend(payload: Payload, headers: Map<string, string>): AsyncIterable<Buffer> {
  if (!headers.get(CONTENT_HASH)?.startsWith("STREAMING-AWS4-")) return payload.raw();
  const { length } = payload;
  if (length === undefined) throw new S3Error("MissingContentLength", "x-amz-decoded-content-length is missing.", 411);
  if (headers.has("x-amz-trailer")) {
    headers.set(CONTENT_HASH, "STREAMING-UNSIGNED-PAYLOAD-TRAILER").delete("content-length");
    const trailers = (): [string, string][] => [...payload.trailers].filter(([name]) => !name.endsWith("-signature"));
    return encodeChunks(payload.content(), length, trailers);
  }
  const encoding = withoutAwsChunked(headers.get("content-encoding"));
  for (const name of [CONTENT_HASH, "content-encoding", "x-amz-decoded-content-length"]) headers.delete(name);
  if (encoding) headers.set("content-encoding", encoding);
  headers.set("content-length", String(length));
  return payload.content();
}

/** Empty for a body that is not XML, such as a proxy's. */
function parseError(text: string): JsonObject {
  try {
    return errorParser.parse(text) as JsonObject;
  } catch {
    return {};
  }
}

async function refusalIn(answer: IncomingMessage): Promise<AwsError> {
  const status = answer.statusCode ?? 502;
  const text = (await readBody(answer, MAX_ERROR_BYTES)).toString();
  const document = parseError(text);
  const message = textAt(document, "Error.Message") ?? `The S3 store answered ${status}.`;
  return new AwsError(textAt(document, "Error.Code") ?? "InternalError", message, status);
}

export class ExternalStore implements S3Store {
  /** Added to the Via header, to detect an external store that leads back to this gateway. */
  private readonly via = `1.1 stackyard-${randomUUID()}`;

  constructor(private readonly store: ExternalS3) {}

  async serve(request: S3Request, response: ServerResponse, context: RequestContext): Promise<void> {
    if (request.method === "OPTIONS") return this.relay(request, response, context);
    // The store may have operations that the SDK lacks.
    const named = beginAction(context, (await unlessRefused(findOperation(request)))?.name);
    await serveIfAllowed(named, request, () => this.relay(request, response, named), { IsExternal: true });
  }

  private async relay(request: S3Request, response: ServerResponse, context: RequestContext): Promise<void> {
    const earlier = request.headers.get("via");
    if (earlier?.includes(this.via)) throw invalidRequest("STACKYARD_S3_ENDPOINT leads back to this gateway.");
    const headers = new Map([...request.headers].filter(([name]) => !HOP_BY_HOP.test(name) && !CALLERS_OWN.test(name)));
    headers.set("via", earlier ? `${earlier}, ${this.via}` : this.via);
    const body = bodyToSend(new Payload(request, response, context.chunkSignatures), headers);
    const answer = await this.send({ ...request, headers, body }, context);
    const relayed = Object.entries(answer.headers).filter(([name]) => !HOP_BY_HOP.test(name));
    // Content-Length goes last, as in the built-in service.
    relayed.sort(([a], [b]) => Number(a === "content-length") - Number(b === "content-length"));
    await streamTo(response.writeHead(answer.statusCode ?? 502, Object.fromEntries(relayed)), answer);
  }

  async allowsOrigin(context: LocationContext, { bucket, origin, method }: CorsQuestion): Promise<boolean> {
    const headers = new Map(Object.entries({ origin, "access-control-request-method": method }));
    const answer = await this.send({ method: "OPTIONS", bucket, key: "", query: new Map(), headers }, context);
    return answer.resume().headers["access-control-allow-origin"] !== undefined;
  }

  async openObject(context: LocationContext, { bucket, key, versionId }: ObjectAddress): Promise<Readable> {
    const query = new Map(versionId === undefined ? [] : [["versionId", versionId]]);
    const answer = await this.send({ method: "GET", bucket, key, query, headers: new Map() }, context);
    if (answer.statusCode !== 200) throw await refusalIn(answer);
    return answer;
  }

  private async sign(outgoing: Outgoing, path: string, { location }: LocationContext): Promise<Record<string, string>> {
    const { endpoint, credentials = { accessKeyId: location.accountId, secretAccessKey: "stackyard" } } = this.store;
    const signer = new SignatureV4({
      ...{ service: "s3", region: location.region, credentials },
      sha256: Hash.bind(null, "sha256"),
      uriEscapePath: false,
    });
    const headers = {
      [CONTENT_HASH]: "UNSIGNED-PAYLOAD",
      ...Object.fromEntries(outgoing.headers),
      host: endpoint.host,
    };
    const { protocol, hostname } = endpoint;
    const query = Object.fromEntries(outgoing.query);
    const request = { method: outgoing.method, protocol, hostname, path, query, headers };
    // A proxy on the way would add to Via.
    return (await signer.sign(request, { unsignableHeaders: new Set(["via"]) })).headers;
  }

  private async send(outgoing: Outgoing, context: LocationContext): Promise<IncomingMessage> {
    const { method, bucket, key, query, body } = outgoing;
    const { endpoint } = this.store;
    const path = `/${encodeStrictly(bucket)}${key && `/${encodeKey(key)}`}`;
    const search = [...query].map((pair) => pair.map(encodeStrictly).join("=")).join("&");
    const headers = await this.sign(outgoing, path, context);
    const options = { method, path: search ? `${path}?${search}` : path, headers, timeout: IDLE_TIMEOUT_MS };
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void => {
        const message = `The S3 store at ${endpoint.origin} cannot be reached: ${(error as Error).message}`;
        reject(error instanceof AwsError ? error : new AwsError("ServiceUnavailable", message, 503));
      };
      const request = (endpoint.protocol === "https:" ? httpsRequest : httpRequest)(endpoint, options, resolve);
      request.on("error", fail).on("timeout", () => request.destroy(new Error("it did not answer in time")));
      if (body) pipeline(body, request).catch(fail);
      else request.end();
    });
  }
}
