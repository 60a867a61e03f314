// Requests that are signed as a data source's role. Resolvers write and read AWS's wire formats, so no SDK client is used.
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import type { HttpAnswer } from "../../../api-gateway/deliveries/http.js";
import { unavailable } from "../../../api-gateway/errors.js";
import { roleCredentials } from "../../../api-gateway/role-clients.js";
import { type JsonObject, parsedIfJson } from "../../../common/json.js";
import { asMap, asText } from "../../../common/values.js";
import { badDocument, type SourceCall } from "./call.js";

const MAX_ANSWER_BYTES = 7 * 1024 * 1024;

export interface Signable {
  service: string;
  region: string | undefined;
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export async function signedHeaders({ query, source }: SourceCall, request: Signable): Promise<Record<string, string>> {
  const { service, region = query.context.location.region, url, method, body } = request;
  const role = { roleArn: source.serviceRoleArn ?? "", sessionName: "APPSYNC_ASSUME_ROLE" };
  const credentials = roleCredentials(query.context, { ...role, assumedBy: { service: "appsync" } });
  const sha256 = Hash.bind(null, "sha256");
  const signer = new SignatureV4({ service, region, credentials, sha256, uriEscapePath: service !== "s3" });
  const { protocol, hostname, pathname: path, searchParams } = url;
  const parameters = Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]));
  const headers = { ...request.headers, host: url.host };
  return (await signer.sign({ method, protocol, hostname, path, query: parameters, headers, body })).headers;
}

/** `path` has the query string. */
export async function callGateway(call: SourceCall, path: string, request: Omit<Signable, "url">): Promise<HttpAnswer> {
  const { context, signal } = call.query;
  const url = new URL(`${context.endpoint}/${path.replace(/^\//, "")}`);
  const headers = await signedHeaders(call, { ...request, url });
  const { method, body } = request;
  const answer = await fetch(url, { method, headers, body, signal, redirect: "manual" }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw unavailable(`The request to ${request.service} could not be sent: ${(error as Error).message}`);
  });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (answer.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_ANSWER_BYTES) throw badDocument("The data source's answer is too large.");
    chunks.push(chunk);
  }
  return { status: answer.status, headers: Object.fromEntries(answer.headers), body: Buffer.concat(chunks).toString() };
}

export interface JsonAnswer {
  output: JsonObject;
  failure?: { code: string; message: string };
}

export function jsonAnswerIn({ status, headers, body }: HttpAnswer): JsonAnswer {
  const output = asMap(parsedIfJson(body));
  if (status < 300) return { output };
  const type = asText(output.__type) ?? String(headers["x-amzn-errortype"] ?? "InternalFailure");
  const message = asText(output.message ?? output.Message) ?? `The status is ${status}.`;
  return { output, failure: { code: type.replace(/^.*#|:.*$/g, ""), message } };
}

/** `target` is such as `AWSEvents.PutEvents`. */
export async function callJsonApi(
  call: SourceCall,
  { target, version, ...scope }: Pick<Signable, "service" | "region"> & { target: string; version: string },
  input: object,
): Promise<JsonAnswer> {
  const headers = { "content-type": `application/x-amz-json-${version}`, "x-amz-target": target };
  return jsonAnswerIn(await callGateway(call, "/", { ...scope, method: "POST", headers, body: JSON.stringify(input) }));
}
