// Refuses the requests that must never reach a backend: those for its admin routes, and in `sigv4` mode those that name
// another account.
import { gunzipSync } from "node:zlib";
import { type Json, textsWithin } from "../../common/json.js";
import { AwsError } from "../errors.js";
import { type BackendRequest, MAX_BODY_BYTES } from "./messages.js";

/** moto's own routes, and those that other emulators put under an underscore. */
const ADMIN_PATH = /^\/+(moto-api|latest\/meta-data|favicon\.ico|_|health$|q\/)/i;
const ACCOUNT_IN_VALUE = /^arn:[^:]*:[^:]*:[^:]*:(\d{12})(?::|$)|^https?:\/\/[^/]+\/(\d{12})\//;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new AwsError("InvalidRequest", "The request's path is not properly encoded.");
  }
}

export function checkRoute({ service, path }: BackendRequest): void {
  const route = decoded(path.split("?")[0] ?? "");
  const isPlain = /^[a-z][a-z0-9-]*$/.test(service) && route.startsWith("/") && !/(^|\/)\.\.?(\/|$)/.test(route);
  if (!isPlain || ADMIN_PATH.test(route)) {
    throw new AwsError("AccessDenied", "Stackyard does not pass on requests for a backend's own routes.", 403);
  }
}

/** The body as the backend will read it. */
export function textOf({ headers, body }: BackendRequest): string {
  const { "content-encoding": encoding = "identity" } = headers;
  if (encoding === "identity") return body.toString();
  try {
    if (encoding === "gzip") return gunzipSync(body, { maxOutputLength: MAX_BODY_BYTES }).toString();
  } catch {
    // Refused below.
  }
  throw new AwsError("InvalidRequest", `Stackyard cannot read this body, whose encoding is ${encoding}.`);
}

function valuesOf(request: BackendRequest): string[] {
  const [route = "", ...query] = request.path.split("?");
  const inUrl = [...decoded(route).split(/(?=arn:)/), ...new URLSearchParams(query.join("?")).values()];
  const text = textOf(request);
  if (request.headers["smithy-protocol"]?.includes("cbor")) return [...inUrl, ...text.split(/(?=arn:|https?:)/)];
  try {
    return [...inUrl, ...textsWithin(JSON.parse(text) as Json)];
  } catch {
    return [...inUrl, ...new URLSearchParams(text).values(), ...text.split(/[<>]/)];
  }
}

/**
 * Backends act on whichever account an ARN names, and check no policy, so a value that names another account is
 * refused. An ARN inside a longer text, such as a policy document, is allowed: backends do not act on it.
 */
export function checkOwnAccount(request: BackendRequest, accountId: string): void {
  for (const value of valuesOf(request)) {
    const [, inArn, named = inArn] = ACCOUNT_IN_VALUE.exec(value.trim()) ?? [];
    if (named === undefined || named === accountId) continue;
    throw new AwsError(
      "AccessDenied",
      `Stackyard: in sigv4 mode, ${request.service} cannot reach the account ${named}.`,
      403,
    );
  }
}
