// Decides who may call an HTTP API's route.
import type { Authorizer } from "@aws-sdk/client-apigatewayv2";
import { poolOf, verifyPoolToken } from "../../../api-gateway/auth/user-pool-tokens.js";
import { mapValues } from "../../../common/records.js";
import { asMap } from "../../../common/values.js";
import {
  authorizerAnswer,
  brokenAuthorizer,
  checkSignature,
  hasScope,
  identitiesOf,
  policyDecision,
  toInvoke,
} from "../authorizers.js";
import { ApiError, unauthorized } from "../errors.js";
import { httpEvent, proxyEvent } from "../events.js";
import { methodArn, type RoutedRequest } from "../request.js";
import type { WholeRoute } from "../v2/definition.js";
import { noteSigner } from "../variables.js";
import { verifyWithIssuer } from "./issuers.js";

async function checkJwt(routed: RoutedRequest, authorizer: Partial<Authorizer>, scopes: string[]): Promise<object> {
  const { Issuer: issuer = "", Audience: audience = [] } = authorizer.JwtConfiguration ?? {};
  const [token = ""] = identitiesOf(routed, authorizer.IdentitySource ?? []);
  const pool = poolOf(issuer);
  const claims = await (pool
    ? verifyPoolToken(routed.context, token, [pool], unauthorized)
    : verifyWithIssuer(routed.context, token, issuer));
  if (![claims.aud ?? claims.client_id].flat().some((one) => audience.includes(String(one))))
    throw unauthorized("The token is for another audience.");
  if (!hasScope(claims, scopes)) throw new ApiError(403, "Forbidden", "The token has none of the route's scopes.");
  const jwt = { claims: mapValues(claims, String), scopes: scopes.length > 0 ? String(claims.scope).split(" ") : null };
  routed.known.authorizer = jwt;
  return { jwt };
}

async function checkFunction(routed: RoutedRequest, authorizer: Partial<Authorizer>): Promise<object> {
  const identities = identitiesOf(routed, authorizer.IdentitySource ?? []);
  const [arn, joined] = [methodArn(routed), identities.join()];
  const event =
    authorizer.AuthorizerPayloadFormatVersion === "2.0"
      ? { ...httpEvent(routed), routeArn: arn, identitySource: identities }
      : { ...proxyEvent(routed), version: "1.0", methodArn: arn, identitySource: joined, authorizationToken: joined };
  const { AuthorizerId: id = "", AuthorizerUri: uri, AuthorizerCredentialsArn: role } = authorizer;
  const { EnableSimpleResponses: isSimple, AuthorizerResultTtlInSeconds: seconds = 300 } = authorizer;
  const settings = { id, uri, role, isSimple, cache: { seconds, identities } };
  const answer = await authorizerAnswer(routed, settings, { type: "REQUEST", ...event });
  if (isSimple ? answer.isAuthorized !== true : policyDecision(routed, answer.policyDocument, arn) !== "allow")
    throw new ApiError(403, "Forbidden", "The authorizer does not allow the request.");
  routed.known.authorizer = { ...asMap(answer.context), principalId: answer.principalId };
  return { lambda: answer.context ?? null };
}

/** Adds the caller to `$context`, and resolves to the `authorizer` of payload format 2.0. */
export async function authorize(routed: RoutedRequest, { route, authorizer }: WholeRoute): Promise<object | undefined> {
  const { AuthorizationType: type = "NONE", AuthorizationScopes: scopes = [] } = route;
  if (type === "NONE") return undefined;
  if (type === "AWS_IAM") {
    const { signer: iam } = await checkSignature(routed, toInvoke(methodArn(routed)));
    noteSigner(routed.known, iam);
    return { iam };
  }
  if (!authorizer) throw brokenAuthorizer("The route's authorizer does not exist.");
  return type === "JWT" ? checkJwt(routed, authorizer, scopes) : checkFunction(routed, authorizer);
}
