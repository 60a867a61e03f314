// What the authorizers of every kind of API share. A request that cannot be checked is refused.
import { createHash } from "node:crypto";
import type { JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import { type Signed, signerOf } from "../../api-gateway/auth/signer.js";
import { PermissionError } from "../../api-gateway/errors.js";
import { authorize } from "../../api-gateway/iam/authorize.js";
import type { Need } from "../../api-gateway/iam/rules.js";
import { allows, denies } from "../../common/iam/policy.js";
import { type Json, type JsonObject, parsedIfJson } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asMap } from "../../common/values.js";
import { ApiError, unauthorized } from "./errors.js";
import { type FunctionTarget, invoke } from "./functions.js";
import { apiArn, type ApiRequest, type AtStage, queryOf } from "./request.js";
import { contextValue } from "./variables.js";

export type Decision = "allow" | "deny" | "silent";

interface FunctionAuthorizer extends Pick<FunctionTarget, "uri" | "role"> {
  id: string;
  /** It answers with `isAuthorized` in place of a policy. */
  isSimple?: boolean;
  /** For how long an answer holds for other requests with these identities. */
  cache?: { seconds: number; identities: string[] };
}

const answers = new LRUCache<string, JsonObject>({
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: (answer) => JSON.stringify(answer).length + 128,
});

export const brokenAuthorizer = (why: string, type = "AUTHORIZER_CONFIGURATION_ERROR"): ApiError =>
  new ApiError(500, "Internal server error", why, type);

/** The value of each source, such as `method.request.header.X`, `$request.header.X` or `route.request.header.X`. */
export function identitiesOf({ request, variables, known }: ApiRequest & AtStage, sources: string[]): string[] {
  const places: Record<string, (name: string) => string | null | undefined> = {
    header: (name) => request.get(name),
    querystring: (name) => queryOf(request).get(name),
    stageVariables: (name) => own(variables, name),
    context: (name) => contextValue(known, name),
  };
  return sources.map((source) => {
    const [, place = "", name = ""] = /(header|querystring|stageVariables|context)\.(.+)/.exec(source.trim()) ?? [];
    const value = own(places, place)?.(name);
    if (!value) throw unauthorized(`The request has no ${source}.`);
    return value;
  });
}

/** An ARN has the request's whole path, so a policy that is made from it gets a wildcard for that. */
export function toInvoke(resource: string): Need {
  return {
    action: "execute-api:Invoke",
    resource,
    scope: resource.replace(/^([^/]*\/[^/]*\/[^/]*\/[^/]*\/).+/, "$1*"),
  };
}

/** For the kinds of API that have no resource policy, and so admit no other account. */
export async function checkSignature(incoming: ApiRequest, need: Need | undefined): Promise<Signed> {
  const { context, request, response } = incoming;
  const signed = await signerOf(context, request, response, "execute-api");
  if (signed?.signer.accountId !== context.location.accountId)
    throw new ApiError(403, "Forbidden", "The request must be signed for execute-api, by the API's account.");
  if (need)
    await authorize(context, signed.principal, [need]).catch((error: unknown) => {
      throw error instanceof PermissionError ? new ApiError(403, "Forbidden", error.message) : error;
    });
  return signed;
}

async function ask(at: AtStage, { id, uri, role, isSimple }: FunctionAuthorizer, event: object): Promise<JsonObject> {
  const target: FunctionTarget = { uri, role, sourceArns: [apiArn(at, `authorizers/${id}`)] };
  const { failed, payload } = await invoke(at, target, event).catch((error: unknown) => {
    throw error instanceof ApiError ? brokenAuthorizer(error.why ?? error.message) : error;
  });
  const answer = asMap(parsedIfJson(payload));
  if (failed && answer.errorMessage === "Unauthorized") throw unauthorized("The authorizer said so.");
  if (failed) throw brokenAuthorizer("The authorizer failed.", "AUTHORIZER_FAILURE");
  const verdict = isSimple ? "isAuthorized" : "policyDocument";
  if (answer[verdict] === undefined) throw brokenAuthorizer(`The authorizer's answer has no ${verdict}.`);
  return answer;
}

/** As on AWS, a cached answer also decides for the stage's other routes. */
export async function authorizerAnswer(
  at: AtStage,
  authorizer: FunctionAuthorizer,
  event: object,
): Promise<JsonObject> {
  const { seconds = 0, identities = [] } = authorizer.cache ?? {};
  if (seconds === 0 || identities.length === 0) return ask(at, authorizer, event);
  const parts = [apiArn(at, at.stage), at.known.deploymentId, authorizer];
  const key = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  const cached = answers.get(key);
  if (cached) return cached;
  const answer = await ask(at, authorizer, event);
  answers.set(key, answer, { ttl: seconds * 1000 });
  return answer;
}

export function policyDecision({ known }: AtStage, policy: Json | undefined, resource: string): Decision {
  const keys = { "aws:sourceip": [String(known.identity.sourceIp)] };
  const access = { action: "execute-api:Invoke", resource, keys };
  return denies([policy], access) ? "deny" : allows([policy], access) ? "allow" : "silent";
}

export function deniedByAuthorizer(decision: Decision): ApiError {
  const message = `User is not authorized to access this resource${decision === "deny" ? " with an explicit deny" : ""}`;
  return new ApiError(403, message, "The authorizer's policy does not allow the request.", "ACCESS_DENIED");
}

export function hasScope({ scope }: JWTPayload, required: string[] = []): boolean {
  return required.length === 0 || (typeof scope === "string" && scope.split(" ").some((one) => required.includes(one)));
}
