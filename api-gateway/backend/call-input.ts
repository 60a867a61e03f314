// Reads the operation and the input of a forwarded call, for the `authorize` step.
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { mapValues } from "../../common/records.js";
import { splitOnce } from "../../common/split-once.js";
import { asMap } from "../../common/values.js";
import { AwsError } from "../errors.js";
import { type ApiCall, prefixOf } from "../iam/calls.js";
import { findRoute, type Route, routesOf } from "../protocols/rest-json/routes.js";
import type { RequestContext } from "../request-context.js";
import { textOf } from "./guards.js";
import type { BackendRequest } from "./messages.js";
import { PATH_MEMBER } from "./owners.js";

/** The member under which a service's rules find the request's method. */
export const METHOD_MEMBER = "$method";

const routes = new WeakMap<object, Route[]>();

/** The backend might choose differently between two values, and so do what has not been allowed. */
function ambiguous(name: string): AwsError {
  return new AwsError("InvalidRequest", `The request has two different values for ${name}.`);
}

/** A Query request's lists stay as they were sent, apart from its tags. */
function inputOfFields(fields: URLSearchParams): JsonObject {
  const values = new Map<string, string>();
  for (const [name, value] of fields) {
    if ((values.get(name) ?? value) !== value) throw ambiguous(name);
    values.set(name, value);
  }
  const Tags = [...values]
    .filter(([name]) => /^Tags?\.(member\.)?\d+\.Key$/.test(name))
    .map(([name, Key]) => ({ Key, Value: values.get(name.replace(/Key$/, "Value")) ?? "" }));
  return { ...Object.fromEntries(values), ...(Tags.length > 0 && { Tags }) };
}

async function restOperation(
  { iam }: RequestContext,
  { service, method }: BackendRequest,
  path: string,
  query: URLSearchParams,
): Promise<{ name: string; labels: JsonObject } | undefined> {
  const sdk = await iam.rulesOf(prefixOf(service)).restSdk?.();
  if (!sdk) return undefined;
  routes.set(sdk, routes.get(sdk) ?? routesOf(sdk));
  const route = findRoute(routes.get(sdk) ?? [], method, path, query);
  return route && { name: route.name, labels: mapValues(route.path.exec(path)?.groups ?? {}, decodeURIComponent) };
}

function refuseRepeated(fields: JsonObject, document: JsonObject): void {
  const twice = Object.keys(fields).find((name) => name in document);
  if (twice !== undefined) throw ambiguous(twice);
}

export async function callIn(context: RequestContext, request: BackendRequest): Promise<Omit<ApiCall, "context">> {
  const { headers, method } = request;
  const [path, search] = splitOnce(request.path, "?");
  const isForm = headers["content-type"]?.toLowerCase().includes("urlencoded");
  const isCbor = headers["smithy-protocol"] !== undefined;
  const query = new URLSearchParams(isForm ? `${textOf(request)}&${search}` : search);
  const fields = inputOfFields(query);
  const named = context.action.name ?? (isCbor ? path.slice(path.lastIndexOf("/") + 1) : undefined);
  if (new Set([named, fields.Action].filter((one) => one !== undefined)).size > 1) throw ambiguous("Action");
  const document = isForm || isCbor ? {} : asMap(parsedIfJson(textOf(request)));
  if (headers["x-amz-target"]) refuseRepeated(fields, document);
  const rest = named === undefined ? await restOperation(context, request, path, query) : undefined;
  const input = { ...fields, ...document, ...rest?.labels, [PATH_MEMBER]: path, [METHOD_MEMBER]: method };
  return { name: named ?? rest?.name ?? "", input };
}
