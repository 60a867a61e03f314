// Answers a request to a function's URL.
import type { Request, Response } from "express";
import { type Signer, signerOf } from "../../../api-gateway/auth/signer.js";
import type { LocationContext } from "../../../api-gateway/context.js";
import { AwsError, PermissionError } from "../../../api-gateway/errors.js";
import { corsHeaders, isPreflight } from "../../../api-gateway/function-http/cors.js";
import { BAD_GATEWAY, eventFor, replyOf, sendReply } from "../../../api-gateway/function-http/payload.js";
import { authorize } from "../../../api-gateway/iam/authorize.js";
import { guardFrom } from "../../../api-gateway/iam/rules.js";
import { sendContinue, readBody } from "../../../api-gateway/protocols/body.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import type { ConditionKeys } from "../../../common/iam/patterns.js";
import { allows } from "../../../common/iam/policy.js";
import { callerArn } from "../../../common/iam/roles.js";
import { type Answer, MAX_PAYLOAD_BYTES } from "../../../runner/protocol.js";
import { policyOf } from "../access.js";
import type { LambdaContext } from "../context.js";
import { findFunction, functionArn } from "../functions.js";
import { invokeFound } from "../invoke.js";
import { functions, type LambdaFunction, type UrlConfig } from "../record.js";
import { invokeStreamed } from "../streamed.js";
import { OCTET_STREAM, sendStreamed } from "./stream.js";

const ACTION = "lambda:InvokeFunctionUrl";

export function forbidden(why?: string): AwsError {
  return new AwsError("AccessDeniedException", why ? `Forbidden. Stackyard: ${why}` : "Forbidden", 403);
}

/** Someone from outside the account must be named by the function's policy, whatever the account's settings. */
function checkOutsider({ location }: LocationContext, policy: string, keys: ConditionKeys, signer?: Signer): void {
  const { accountId } = signer ?? {};
  const names = signer ? [callerArn({ ...location, accountId: signer.accountId })] : [];
  if (accountId === location.accountId || allows([policy], { action: ACTION, principal: { type: "AWS", names }, keys }))
    return;
  throw forbidden(`No permission of the function gives ${ACTION} to ${accountId ?? "everyone"}.`);
}

/** Resolves to the signer, if the URL needs one. */
async function admit(
  context: RequestContext,
  request: Request,
  response: Response,
  record: LambdaFunction,
  { qualifier, settings: { AuthType = "AWS_IAM" } }: UrlConfig,
): Promise<Signer | undefined> {
  const signed = AuthType === "NONE" ? undefined : await signerOf(context, request, response, "lambda");
  if (AuthType !== "NONE" && !signed) throw forbidden("This URL needs a request signed for the service lambda.");
  const [policy, keys] = [policyOf(record, qualifier), { "lambda:functionurlauthtype": [AuthType] }];
  checkOutsider(context, policy, keys, signed?.signer);
  const resource = functionArn(context.location, record.name, qualifier);
  if (signed)
    await authorize(context, signed.principal, [
      { action: ACTION, resource, keys, guard: guardFrom(resource, policy) },
    ]).catch((error: unknown) => {
      throw error instanceof PermissionError ? forbidden(error.message) : error;
    });
  return signed?.signer;
}

function sendWhole(response: Response, { payload, failed, isStreamed }: Answer): void {
  const reply = failed ? undefined : replyOf(payload);
  if (!reply && isStreamed) response.type(OCTET_STREAM).end(payload);
  else sendReply(response, reply ?? BAD_GATEWAY);
}

export async function serveUrl(
  context: LambdaContext,
  request: Request,
  response: Response,
  { name, urlId, path }: { name: string; urlId: string; path: string },
): Promise<void> {
  const record = (await functions(context).find(name))?.record;
  const config = record?.urls.find(({ id }) => id === urlId);
  if (!record || !config) throw forbidden();
  const { Cors, InvokeMode } = config.settings;
  if (Cors) response.set(corsHeaders(Cors, request));
  if (Cors && isPreflight(request)) return void response.end();

  const iam = await admit(context, request, response, record, config);
  sendContinue(request, response);
  const event = eventFor(context, request, { urlId, path, iam, body: await readBody(request, MAX_PAYLOAD_BYTES) });
  const target = await findFunction(context, { FunctionName: name, Qualifier: config.qualifier });
  const invocation = [context, target, JSON.stringify(event), { requestId: context.requestId }] as const;
  if (InvokeMode === "RESPONSE_STREAM") return sendStreamed(response, await invokeStreamed(...invocation));
  sendWhole(response, await invokeFound(...invocation));
}
