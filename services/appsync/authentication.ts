// Finds out who calls an API, by whichever of its modes the request's headers are for.
import type { AdditionalAuthenticationProvider as Provider, LambdaAuthorizerConfig } from "@aws-sdk/client-appsync";
import type { Request, Response } from "express";
import { decodeJwt, type JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import { signerOf } from "../../api-gateway/auth/signer.js";
import { poolOf, verifyPoolToken } from "../../api-gateway/auth/user-pool-tokens.js";
import { AwsError, isRefusal } from "../../api-gateway/errors.js";
import { sourceIpOf } from "../../api-gateway/hosted/visitors.js";
import { portOf } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { asMap, textsIn } from "../../common/values.js";
import { isSameSecret } from "../../crds/credentials/sessions.js";
import { digest } from "../../crds/names.js";
import type { Definition } from "./definition.js";
import type { Caller, GraphqlRequest } from "./query.js";
import { withinTime } from "./time-limit.js";

const AUTHORIZER_MS = 10_000;

export interface Attempt {
  context: RequestContext;
  definition: Definition;
  /** Its body must not have been consumed, since a signature covers it. */
  request: Request;
  response: Response;
  graphql?: GraphqlRequest;
}

type Identified = Omit<Caller, "mode" | "isDefault">;

/** `why` is for a header, since AWS's message says little. */
export class Unauthorized extends AwsError {
  constructor(
    readonly why: string,
    message = "You are not authorized to make this call.",
  ) {
    super("UnauthorizedException", message, 401);
  }
}

const verdicts = new LRUCache<string, JsonObject>({
  maxSize: 16_000_000,
  sizeCalculation: (verdict) => JSON.stringify(verdict).length + 200,
});

function fits(pattern: string | undefined, text: unknown): boolean {
  if (!pattern) return true;
  return withinTime("A pattern", () => typeof text === "string" && new RegExp(`^(?:${pattern})$`).test(text));
}

function issuerOf(header: string): string | undefined {
  try {
    return decodeJwt(header.replace(/^Bearer /i, "")).iss;
  } catch {
    return undefined;
  }
}

function byKey({ definition, request }: Attempt): Identified {
  const key = definition.keys.find(({ id = "" }) => isSameSecret(request.get("x-api-key") ?? "", id));
  if (!key) throw new Unauthorized("The API has no such key.");
  if ((key.expires ?? 0) * 1000 < Date.now()) throw new Unauthorized("The key has expired.");
  return { identity: null };
}

/** The signer's policies are asked for each top-level field. */
async function bySignature({ context, request, response }: Attempt): Promise<Identified> {
  const { signer, principal } = (await signerOf(context, request, response, "appsync")) ?? {};
  if (signer?.accountId !== context.location.accountId)
    throw new Unauthorized("The API's account must sign the request, for appsync.", "Permission denied");
  const { accountId, userArn, userId: username } = signer;
  const members = ["AuthProvider", "AuthType", "Id", "PoolId"].map((name) => [`cognitoIdentity${name}`, null] as const);
  return {
    principal,
    identity: { accountId, userArn, username, sourceIp: [sourceIpOf(request)], ...Object.fromEntries(members) },
  };
}

async function byToken({ context, request }: Attempt, provider: Provider): Promise<Identified> {
  const { userPoolConfig: pool, openIDConnectConfig: openId } = provider;
  const trusted = pool?.userPoolId ?? poolOf(openId?.issuer);
  if (!trusted) throw new Unauthorized("Stackyard accepts only the tokens of its user pools.");
  const header = request.get("authorization") ?? "";
  const payload: JWTPayload = await verifyPoolToken(context, header, [trusted], (why) => new Unauthorized(why));
  const claims = payload as JsonObject;
  if (!fits(pool?.appIdClientRegex ?? openId?.clientId, claims.aud ?? claims.client_id))
    throw new Unauthorized("The token is for another client.");
  const identity = { sub: claims.sub, issuer: claims.iss, claims } as JsonObject;
  return pool
    ? asPoolUser(request, identity, claims, (pool as { defaultAction?: string }).defaultAction)
    : { identity };
}

function asPoolUser(
  request: Attempt["request"],
  identity: JsonObject,
  claims: JsonObject,
  defaultAuthStrategy = "ALLOW",
): Identified {
  const groups = textsIn(claims["cognito:groups"]);
  const more = {
    username: claims["cognito:username"] ?? claims.username ?? null,
    groups: groups.length > 0 ? groups : null,
    sourceIp: [sourceIpOf(request)],
    defaultAuthStrategy,
  };
  return { identity: { ...identity, ...more }, groups };
}

async function askAuthorizer(attempt: Attempt, nameOrArn: string, authorizationToken: string): Promise<JsonObject> {
  const { context, definition, request, graphql } = attempt;
  const { apiId, arn } = definition.settings;
  const { query: queryString = "", operationName = null, variables = {} } = graphql ?? {};
  const { requestId, location } = context;
  const requestContext = { apiId, accountId: location.accountId, requestId, queryString, operationName, variables };
  const payload = JSON.stringify({ authorizationToken, requestContext, requestHeaders: request.headers });
  const call = { nameOrArn, payload, senders: [{ service: "appsync", sourceArn: arn }] };
  const signal = AbortSignal.timeout(AUTHORIZER_MS);
  const answer = await portOf(context, "functions")
    .invoke(context, call, signal)
    .catch((error: unknown) => {
      if (signal.aborted) throw new Unauthorized("The authorizer took too long.");
      throw isRefusal(error) ? new Unauthorized(`The authorizer cannot be invoked: ${error.message}`) : error;
    });
  if (answer.failed) throw new Unauthorized("The authorizer failed.");
  return asMap(parsedIfJson(answer.payload));
}

async function byFunction(attempt: Attempt, config: LambdaAuthorizerConfig | undefined): Promise<Identified> {
  const { authorizerUri = "", identityValidationExpression, authorizerResultTtlInSeconds = 300 } = config ?? {};
  const token = attempt.request.get("authorization") ?? "";
  if (!fits(identityValidationExpression, token)) throw new Unauthorized("The token does not have the expected form.");
  const key = digest([attempt.definition.settings.arn, authorizerUri, authorizerResultTtlInSeconds, token], 40);
  let verdict = verdicts.get(key);
  if (!verdict) {
    verdict = await askAuthorizer(attempt, authorizerUri, token);
    const seconds = typeof verdict.ttlOverride === "number" ? verdict.ttlOverride : authorizerResultTtlInSeconds;
    if (seconds >= 1) verdicts.set(key, verdict, { ttl: Math.floor(seconds) * 1000 });
  }
  if (verdict.isAuthorized !== true) throw new Unauthorized("The authorizer said so.");
  return { identity: { resolverContext: verdict.resolverContext ?? {} }, deniedFields: textsIn(verdict.deniedFields) };
}

function providerFor({ definition: { settings }, request }: Attempt): Provider | undefined {
  const providers: Provider[] = [settings, ...(settings.additionalAuthenticationProviders ?? [])];
  const of = (mode: string): Provider[] => providers.filter((one) => one.authenticationType === mode);
  const [header = "", [key]] = [request.get("authorization"), request.get("x-api-key") ? of("API_KEY") : []];
  if (!header) return key;
  if (header.startsWith("AWS4-")) return of("AWS_IAM")[0] ?? key;
  const issuer = issuerOf(header) ?? "";
  return (
    of("AMAZON_COGNITO_USER_POOLS").find((one) => one.userPoolConfig?.userPoolId === poolOf(issuer)) ??
    of("OPENID_CONNECT").find((one) => one.openIDConnectConfig?.issuer === issuer) ??
    of("AWS_LAMBDA")[0] ??
    key
  );
}

export async function identify(attempt: Attempt): Promise<Caller> {
  const provider = providerFor(attempt);
  const mode = provider?.authenticationType;
  if (!provider || !mode) {
    const isForKeys = attempt.definition.settings.authenticationType === "API_KEY";
    const message = isForKeys ? undefined : "Valid authorization header not provided.";
    throw new Unauthorized("The request has no credentials for any of the API's modes.", message);
  }
  const way = { mode, isDefault: provider === attempt.definition.settings };
  if (mode === "API_KEY") return { ...way, ...byKey(attempt) };
  if (mode === "AWS_IAM") return { ...way, ...(await bySignature(attempt)) };
  if (mode === "AWS_LAMBDA") return { ...way, ...(await byFunction(attempt, provider.lambdaAuthorizerConfig)) };
  return { ...way, ...(await byToken(attempt, provider)) };
}
