// Makes the call of an `AWS` integration: a raw request to the gateway's own port, signed as the integration's role.
import { type IncomingHttpHeaders, type IncomingMessage, request as httpRequest } from "node:http";
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import { XMLParser } from "fast-xml-parser";
import { PermissionError } from "../../api-gateway/errors.js";
import { authorizeServiceRole } from "../../api-gateway/iam/trust.js";
import { readBody } from "../../api-gateway/protocols/body.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { roleCredentials } from "../../api-gateway/role-clients.js";
import { parseRoleArn } from "../../common/iam/roles.js";
import { mapValues, own, without } from "../../common/records.js";
import { isRegion } from "../../common/regions.js";
import { resolveEntities } from "../../common/xml-entities.js";
import { ApiError, misconfigured, timedOut } from "./errors.js";
import { MAX_BODY_BYTES } from "./request.js";

export interface AwsCall {
  /** `arn:aws:apigateway:<region>:<service>:action/<name>` or `…:path/<path>`, with its variables filled in. */
  uri: string;
  method: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  query?: [string, string][];
  body: Buffer;
  role: string | undefined;
  timeoutMs?: number;
}

export interface RawAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** The services that take an action in X-Amz-Target: its prefix, and the protocol's version. */
const JSON_SERVICES: Record<string, [string, string]> = {
  athena: ["AmazonAthena", "1.1"],
  codebuild: ["CodeBuild_20161006", "1.1"],
  "cognito-idp": ["AWSCognitoIdentityProviderService", "1.1"],
  comprehend: ["Comprehend_20171127", "1.1"],
  dynamodb: ["DynamoDB_20120810", "1.0"],
  ecs: ["AmazonEC2ContainerServiceV20141113", "1.1"],
  events: ["AWSEvents", "1.1"],
  firehose: ["Firehose_20150804", "1.1"],
  glue: ["AWSGlue", "1.1"],
  kinesis: ["Kinesis_20131202", "1.1"],
  kms: ["TrentService", "1.1"],
  logs: ["Logs_20140328", "1.1"],
  secretsmanager: ["secretsmanager", "1.1"],
  ssm: ["AmazonSSM", "1.1"],
  states: ["AWSStepFunctions", "1.0"],
};
const QUERY_SERVICES = ["cloudformation", "ec2", "email", "iam", "monitoring", "ses", "sns", "sqs", "sts"];
const FORM = "application/x-www-form-urlencoded";
const URI = /^arn:[\w-]+:apigateway:([\w-]+):(?:([\w.-]+)\.)?([\w-]+):(action|path)\/(.*)$/s;

interface Wire extends Pick<AwsCall, "method" | "headers" | "body"> {
  path: string;
  query: URLSearchParams;
}

/** Undefined for `arn:aws:iam::*:user/*`, which stands for the caller's own credentials. They are not checked again. */
export async function checkedRole(context: RequestContext, role: string): Promise<string | undefined> {
  if (role.endsWith("::*:user/*")) return undefined;
  const refusal = misconfigured(`API Gateway does not have permission to assume the provided role ${role}`);
  if (!parseRoleArn(role)) throw refusal;
  await authorizeServiceRole(context, role, "apigateway").catch((error: unknown) => {
    throw error instanceof PermissionError ? refusal : error;
  });
  return role;
}

/** Puts the request in the form that the service's own clients send. */
function inProtocol(service: string, wire: Wire, endpoint: string): Wire {
  const { headers, query, path } = wire;
  const [prefix, version] = own(JSON_SERVICES, service) ?? [];
  if (prefix && version) {
    const target = headers["x-amz-target"] ?? `${prefix}.${query.get("Action") ?? ""}`;
    const json = { "x-amz-target": target, "content-type": `application/x-amz-json-${version}` };
    return { ...wire, path: "/", query: new URLSearchParams(), headers: { ...headers, ...json } };
  }
  if (!QUERY_SERVICES.includes(service) || headers["x-amz-target"]) return wire;
  // As on AWS, the body counts only if it is declared to be a form.
  const form = new URLSearchParams(headers["content-type"]?.startsWith(FORM) ? wire.body.toString().trim() : "");
  for (const [name, value] of query) form.set(name, value);
  if (service === "sqs" && path !== "/") form.set("QueueUrl", endpoint + path);
  const body = Buffer.from(form.toString());
  return {
    method: "POST",
    path: "/",
    query: new URLSearchParams(),
    headers: { ...headers, "content-type": FORM },
    body,
  };
}

const xml = new XMLParser({
  ignoreDeclaration: true,
  parseTagValue: false,
  processEntities: false,
  tagValueProcessor: (_name, text) => resolveEntities(text, misconfigured),
  trimValues: false,
  isArray: (name) => name === "member",
});

function unwrapped(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unwrapped);
  if (typeof value !== "object" || value === null) return value;
  const { member, Message, ...rest } = without(value as Record<string, unknown>, ["#text"]);
  if (member) return unwrapped(member);
  // SQS's messages are a list, and an error's message is a text.
  const messages = typeof Message === "object" ? { messages: [Message].flat() } : Message ? { Message } : {};
  return mapValues<unknown, unknown>({ ...rest, ...messages }, unwrapped);
}

/** AWS's query services answer in JSON when asked to, which API Gateway does. */
function asJson(answer: RawAnswer): RawAnswer {
  const text = answer.body.toString();
  if (!text.startsWith("<")) return answer;
  const document = unwrapped(xml.parse(text)) as Record<string, unknown>;
  const body = Buffer.from(JSON.stringify(document.ErrorResponse ?? document));
  return { ...answer, headers: { ...answer.headers, "content-type": "application/json" }, body };
}

async function send(
  context: RequestContext,
  call: AwsCall,
  service: string,
  region: string,
  wire: Wire,
): Promise<RawAnswer> {
  const { protocol, hostname, port, host } = new URL(context.endpoint);
  const credentials = roleCredentials(context, { roleArn: call.role, sessionName: "BackplaneAssumeRoleSession" });
  const sha256 = Hash.bind(null, "sha256");
  const signer = new SignatureV4({ service, region, credentials, sha256, uriEscapePath: service !== "s3" });
  const query = Object.fromEntries([...wire.query.keys()].map((name) => [name, wire.query.getAll(name)]));
  const unsigned = { ...wire.headers, host, "content-length": String(wire.body.length) };
  const { headers } = await signer.sign({ ...wire, protocol, hostname, query, headers: unsigned });
  const path = wire.query.size > 0 ? `${wire.path}?${wire.query.toString().replaceAll("+", "%20")}` : wire.path;
  const timeout = AbortSignal.timeout(call.timeoutMs ?? 29_000);
  const signal = AbortSignal.any([timeout, context.signal]);
  try {
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { port, method: wire.method, path, headers, signal, agent: false };
      httpRequest(context.endpoint, options, resolve).on("error", reject).end(wire.body);
    });
    return { status: answer.statusCode ?? 502, headers: answer.headers, body: await readBody(answer, MAX_BODY_BYTES) };
  } catch (error) {
    if (timeout.aborted) throw timedOut();
    const { code = "an error" } = error as NodeJS.ErrnoException;
    throw new ApiError(500, "Internal server error", `The call of ${service} failed: ${code}`, "INTEGRATION_FAILURE");
  }
}

function placeOf(uri: string): { region: string; service: string; path: string; search: string } {
  const [, region = "", subdomain, name = "", kind, rest = ""] = URI.exec(uri) ?? [];
  if (!isRegion(region)) throw misconfigured("The integration's URI names no service and region.");
  const service = name.replace(/^sync-/, "").replace(/^email$/, "ses");
  const [, given = "", search = ""] =
    kind === "path" ? (/^\/?([^?]*)\??(.*)$/s.exec(rest) ?? []) : ["", "", `Action=${rest}`];
  const path = `/${service === "s3" && subdomain ? `${subdomain}/` : ""}${given}`;
  // A caller's path parameter must not lead to the gateway's own routes.
  if (/^\/_stackyard/i.test(path)) throw misconfigured("The integration's path is not one of the service's.");
  return { region, service, path, search };
}

/** Resolves to the service's answer, whatever its status. Throws an ApiError if there is none. */
export async function callAws(context: RequestContext, call: AwsCall): Promise<RawAnswer> {
  const { region, service, path, search } = placeOf(call.uri);
  if (!call.role) throw misconfigured(`An integration with ${service} needs a role in its credentials.`);
  const role = await checkedRole(context, call.role);
  const query = new URLSearchParams([...new URLSearchParams(search), ...(call.query ?? [])]);
  const headers = without(call.headers, ["authorization", "transfer-encoding", "connection", "expect"]);
  const wire = inProtocol(service, { method: call.method, path, query, headers, body: call.body }, context.endpoint);
  const answer = await send(context, { ...call, role }, service, region, wire);
  return QUERY_SERVICES.includes(service) && !call.headers.accept?.includes("xml") ? asJson(answer) : answer;
}
