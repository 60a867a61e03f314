// Identifies who signed a request to a function URL or to an API that uses IAM authorization.
import type { Request, Response } from "express";
import type { Location } from "../../common/regions.js";
import type { RequestContext } from "../request-context.js";
import { credentialScope } from "./credential-scope.js";
import { authenticate } from "./index.js";
import { callerIdentity, type Principal } from "./principal.js";

export interface Signer {
  accountId: string;
  accessKey?: string;
  callerId: string;
  userArn: string;
  userId: string;
}

export interface Signed {
  signer: Signer;
  principal: Principal;
}

/** Undefined unless the request is signed for the signing name `service`. */
export async function signerOf(
  context: RequestContext,
  request: Request,
  response: Response,
  service: string,
): Promise<Signed | undefined> {
  const scope = credentialScope(request);
  if (scope.service !== service) return undefined;
  const keyring = { ...context, open: (place: Location) => context.forwarder.inAccount(context, place) };
  const { location, principal } = await authenticate(keyring, request, response, scope);
  const { arn: userArn, userId } = callerIdentity(location, principal);
  const signer = { accessKey: scope.accessKey, accountId: location.accountId, callerId: userId, userArn, userId };
  return { signer, principal };
}
