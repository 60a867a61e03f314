// Decides who may open a connection, by the settings of the `$connect` route.
import type { Api, Authorizer } from "@aws-sdk/client-apigatewayv2";
import { mapValues } from "../../../common/records.js";
import { asMap, asText } from "../../../common/values.js";
import {
  authorizerAnswer,
  brokenAuthorizer,
  checkSignature,
  deniedByAuthorizer,
  identitiesOf,
  policyDecision,
  toInvoke,
} from "../authorizers.js";
import { missingParameters } from "../errors.js";
import { apiArn, type ApiRequest } from "../request.js";
import { useKey } from "../usage.js";
import type { WholeRoute } from "../v2/definition.js";
import { noteSigner } from "../variables.js";
import { lookupFor, type SocketCall, socketEvent } from "./integrations.js";

type Handshake = ApiRequest & SocketCall;

/** Resolves to the API key that the authorizer has named, if any. */
async function checkFunction(
  call: Handshake,
  authorizer: Partial<Authorizer> | undefined,
): Promise<string | undefined> {
  if (!authorizer) throw brokenAuthorizer("The route's authorizer does not exist.");
  const { AuthorizerId: id = "", AuthorizerUri: uri, AuthorizerCredentialsArn: role } = authorizer;
  identitiesOf(call, authorizer.IdentitySource ?? []);
  const methodArn = apiArn(call, `${call.stage}/$connect`);
  const event = { type: "REQUEST", methodArn, queryStringParameters: {}, ...socketEvent(call) };
  const { policyDocument, context, principalId, usageIdentifierKey } = await authorizerAnswer(
    call,
    { id, uri, role },
    event,
  );
  const decision = policyDecision(call, policyDocument, methodArn);
  if (decision !== "allow") throw deniedByAuthorizer(decision);
  call.known.authorizer = { ...mapValues(asMap(context), asText), principalId };
  return asText(usageIdentifierKey);
}

/** Adds the caller to `$context`. */
export async function admit(call: Handshake, api: Partial<Api>, { route, authorizer }: WholeRoute): Promise<void> {
  if (route.AuthorizationType === "AWS_IAM")
    noteSigner(call.known, (await checkSignature(call, toInvoke(apiArn(call, `${call.stage}/$connect`)))).signer);
  const usageKey = route.AuthorizationType === "CUSTOM" ? await checkFunction(call, authorizer) : undefined;
  const apiKey = api.ApiKeySelectionExpression?.includes("authorizer") ? usageKey : call.request.get("x-api-key");
  if (route.ApiKeyRequired) await useKey(call, "$connect", apiKey);
  const missing = Object.entries(route.RequestParameters ?? {})
    .filter(([source, { Required }]) => Required && !lookupFor(call)(source.replace(/^route\./, "")))
    .map(([source]) => source);
  if (missing.length > 0) throw missingParameters(missing);
}
