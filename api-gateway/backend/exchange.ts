// One request to a backend, as an account.
import { type IncomingHttpHeaders, type IncomingMessage, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { backendFor } from "../../crds/backends.js";
import type { Location } from "../../crds/resource-type.js";
import { AwsError, unsupported } from "../errors.js";
import { readBody } from "../protocols/body.js";
import type { Context } from "../service.js";

export const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** Longer than SQS's longest poll. */
const TIMEOUT_MS = 70_000;
/** Only these are passed on, so no client can reach a backend's own headers, such as the one that picks the account. */
const PASSED_HEADERS =
  /^(accept|content-(type|encoding|md5)|if-(none-)?match|smithy-protocol|x-stackyard-seed|x-amzn?-(?!security-token|date).*)$/;

export interface BackendRequest {
  /** The signing name. */
  service: string;
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  /** The gateway's own, which are passed on whatever their names. */
  ownHeaders?: Record<string, string>;
  body: Buffer;
}

export interface BackendAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

type Caller = Pick<Context, "backends"> & {
  location: Pick<Location, "accountId" | "region">;
  signal?: AbortSignal;
};

/** moto takes the account from its header, and other emulators from the access key. None checks the signature. */
function identity({ accountId, region }: Caller["location"], service: string): Record<string, string> {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const credential = `${accountId}/${time.slice(0, 8)}/${region}/${service}/aws4_request`;
  return {
    authorization: `AWS4-HMAC-SHA256 Credential=${credential}, SignedHeaders=host;x-amz-date, Signature=${"0".repeat(64)}`,
    "x-amz-date": time,
    "x-moto-account-id": accountId,
  };
}

export async function exchange(caller: Caller, request: BackendRequest): Promise<BackendAnswer> {
  const { backends, location, signal } = caller;
  const { service, method, path, body } = request;
  const origin = backendFor(backends, service);
  if (!origin) throw unsupported(`the service ${service} without a backend`);
  const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.test(name));
  const headers = {
    ...Object.fromEntries(passed),
    ...request.ownHeaders,
    ...identity(location, service),
    "content-length": body.length,
  };
  try {
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      // A connection of its own: one that is kept could be closed just as a write is sent on it.
      const options = { method, path, headers, signal, agent: false, timeout: TIMEOUT_MS };
      const sent = (origin.startsWith("https:") ? httpsRequest : httpRequest)(origin, options, resolve);
      sent.on("timeout", () => sent.destroy(new Error("no answer in time")));
      sent.on("error", reject).end(body);
    });
    return { status: answer.statusCode ?? 502, headers: answer.headers, body: await readBody(answer, MAX_BODY_BYTES) };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new AwsError("ServiceUnavailable", `The backend for ${service} cannot be reached: ${code ?? message}`, 503);
  }
}

/** A Query request's fields, from its body and its URL. */
export function fieldsOf({ body, path }: BackendRequest): URLSearchParams {
  return new URLSearchParams(`${body.toString()}&${path.split("?")[1] ?? ""}`);
}

export function jsonAnswer(output: object): BackendAnswer {
  return {
    status: 200,
    headers: { "content-type": "application/x-amz-json-1.1" },
    body: Buffer.from(JSON.stringify(output)),
  };
}

/** The backend's checksum no longer holds. */
export function rewritten(answer: BackendAnswer, change: (text: string) => string): BackendAnswer {
  return {
    ...answer,
    headers: { ...answer.headers, "x-amz-crc32": undefined },
    body: Buffer.from(change(answer.body.toString())),
  };
}

/** Which backend has answered. Only the one that Stackyard starts sets that header. */
export function kindOf({ headers }: BackendAnswer): "own moto" | "moto" | "other" {
  if (headers["x-stackyard-runs-executions"] !== undefined) return "own moto";
  return headers.server?.toString().startsWith("Werkzeug") ? "moto" : "other";
}
