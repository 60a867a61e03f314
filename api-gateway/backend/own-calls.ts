// The gateway's own calls of a backend's services. They take the same way as a client's.
import type { JsonObject } from "../../crds/json.js";
import { AwsError } from "../errors.js";
import type { Context } from "../service.js";
import type { BackendAnswer } from "./exchange.js";
import { forward } from "./index.js";

async function post(
  context: Context,
  service: string,
  action: string,
  headers: Record<string, string>,
  text: string,
): Promise<BackendAnswer> {
  const request = { service, method: "POST", path: "/", headers, body: Buffer.from(text) };
  const answer = await forward({ context, request, action, origin: context.endpoint });
  if (answer.status < 300) return answer;
  const field = (names: string): string | undefined =>
    new RegExp(`["<](?:${names})(?:": ?"|>)([^"<]*)`, "i").exec(answer.body.toString())?.[1];
  const code = field("__type|code")?.split("#").at(-1) ?? "BackendFailure";
  throw new AwsError(code, field("message") ?? `${action} answered ${answer.status}.`, answer.status);
}

/** `target` is the whole of `X-Amz-Target`. */
export async function callJson(context: Context, service: string, target: string, input: object): Promise<JsonObject> {
  const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": target };
  const { body } = await post(context, service, target.split(".").at(-1) ?? "", headers, JSON.stringify(input));
  return JSON.parse(body.toString() || "{}") as JsonObject;
}

export async function callQuery(
  context: Context,
  service: string,
  fields: { Action: string } & Record<string, string>,
): Promise<void> {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  await post(context, service, fields.Action, headers, new URLSearchParams(fields).toString());
}
