// Decides who may call a REST API's method, by its authorizer and the API's resource policy together.
import type { Authorizer } from "@aws-sdk/client-api-gateway";
import { type Signer, signerOf } from "../../../api-gateway/auth/signer.js";
import { verifyPoolToken } from "../../../api-gateway/auth/user-pool-tokens.js";
import { PermissionError } from "../../../api-gateway/errors.js";
import { authorize as authorizeRequest } from "../../../api-gateway/iam/authorize.js";
import type { JsonObject } from "../../../common/json.js";
import { matchesPattern } from "../../../common/patterns/match.js";
import { mapValues } from "../../../common/records.js";
import { asMap, asText } from "../../../common/values.js";
import {
  authorizerAnswer,
  brokenAuthorizer,
  type Decision,
  deniedByAuthorizer,
  hasScope,
  identitiesOf,
  policyDecision,
  toInvoke,
} from "../authorizers.js";
import { ApiError, unauthorized } from "../errors.js";
import { proxyEvent } from "../events.js";
import { methodArn } from "../request.js";
import { noteSigner } from "../variables.js";
import type { RestCall } from "./call.js";
import { guardOf, resourcePolicyDecision } from "./policy.js";

export const missingToken = (why: string): ApiError =>
  new ApiError(403, "Missing Authentication Token", why, "MISSING_AUTHENTICATION_TOKEN");

function refusal(call: RestCall, decision: Decision, iam?: Signer): ApiError {
  const what = `User: ${iam?.userArn ?? "anonymous"} is not authorized to perform: execute-api:Invoke on resource: ${methodArn(call)}`;
  const message = decision === "deny" ? `${what} with an explicit deny` : what;
  return new ApiError(403, message, "The API's resource policy does not allow the request.", "ACCESS_DENIED");
}

const sourcesOf = ({ identitySource, type }: Authorizer): string[] =>
  identitySource?.split(",").filter(Boolean) ?? (type === "REQUEST" ? [] : ["method.request.header.Authorization"]);

function checkExpression({ identityValidationExpression: pattern }: Authorizer, value: string): void {
  const tooSlow = (): Error => brokenAuthorizer("The authorizer's validation expression takes too long to match.");
  if (pattern && !matchesPattern(pattern, value, tooSlow))
    throw unauthorized("The token does not match the authorizer's validation expression.");
}

async function checkPoolToken(call: RestCall, authorizer: Authorizer): Promise<void> {
  const [token = ""] = identitiesOf(call, sourcesOf(authorizer));
  const pools = (authorizer.providerARNs ?? []).map((arn) => /:userpool\/(.+)/.exec(arn)?.[1]);
  const claims = await verifyPoolToken(call.context, token, pools, unauthorized);
  const scopes = call.method.authorizationScopes ?? [];
  const use = scopes.length > 0 ? "access" : "id";
  if (claims.token_use !== use || !hasScope(claims, scopes))
    throw unauthorized(`The method takes an ${use} token with its scopes.`);
  if (use === "id") checkExpression(authorizer, String(claims.aud));
  call.known.authorizer = { claims: mapValues(claims, String) };
}

function answerOf(call: RestCall, authorizer: Authorizer): Promise<JsonObject> {
  const { id = "", type, authorizerResultTtlInSeconds: seconds = 300 } = authorizer;
  const identities = type === "REQUEST" && seconds === 0 ? [] : identitiesOf(call, sourcesOf(authorizer));
  const [token = ""] = identities;
  if (type === "TOKEN") checkExpression(authorizer, token);
  const given = type === "TOKEN" ? { authorizationToken: token } : proxyEvent(call);
  const { authorizerUri: uri, authorizerCredentials: role } = authorizer;
  const event = { type, methodArn: methodArn(call), ...given };
  return authorizerAnswer(call, { id, uri, role, cache: { seconds, identities } }, event);
}

/** The API's policy must name a signer of another account, whatever the account's settings. */
async function checkSigner(call: RestCall): Promise<void> {
  const { context, request, response } = call;
  const signed = await signerOf(context, request, response, "execute-api");
  if (!signed) throw missingToken("The method needs a request that is signed for execute-api.");
  const { signer: iam, principal } = signed;
  const decision = resourcePolicyDecision(call, iam) ?? "silent";
  if (decision === "deny" || (decision === "silent" && iam.accountId !== context.location.accountId))
    throw refusal(call, decision, iam);
  await authorizeRequest(context, principal, [{ ...toInvoke(methodArn(call)), guard: guardOf(call) }]).catch(
    (error: unknown) => {
      if (!(error instanceof PermissionError)) throw error;
      throw new ApiError(403, error.message, "The signer's policies do not allow the request.", "ACCESS_DENIED");
    },
  );
  noteSigner(call.known, iam);
}

/** Resolves to the API key that the authorizer has named, if any. */
async function checkFunction(call: RestCall, authorizer: Authorizer, byPolicy?: Decision): Promise<string | undefined> {
  const { policyDocument, context, principalId, usageIdentifierKey } = await answerOf(call, authorizer);
  // A gateway response can show this too.
  call.known.authorizer = { ...mapValues(asMap(context), asText), principalId };
  const decision = policyDecision(call, policyDocument, methodArn(call));
  if (decision === "deny" || (decision === "silent" && byPolicy !== "allow")) throw deniedByAuthorizer(decision);
  return asText(usageIdentifierKey);
}

/** Adds the caller to `$context`. */
export async function authorize(call: RestCall): Promise<{ usageKey?: string }> {
  const { authorizationType = "NONE", authorizerId } = call.method;
  if (authorizationType === "AWS_IAM") return checkSigner(call).then(() => ({}));
  const byPolicy = resourcePolicyDecision(call);
  const authorizer = call.deployment.authorizers.find(({ id }) => id === authorizerId);
  const hasFunction = authorizationType !== "NONE" && authorizer?.type !== "COGNITO_USER_POOLS";
  // Only a function's Allow makes up for a resource policy that is silent.
  if (byPolicy === "deny" || (byPolicy === "silent" && !hasFunction)) throw refusal(call, byPolicy);
  if (authorizationType === "NONE") return {};
  if (!authorizer) throw brokenAuthorizer("The method's authorizer does not exist.");
  if (hasFunction) return { usageKey: await checkFunction(call, authorizer, byPolicy) };
  await checkPoolToken(call, authorizer);
  return {};
}
