// Tells who has signed a request, and in `sigv4` mode verifies the signature.
import type { Request, Response } from "express";
import { UNKNOWN_CALLER_HEADER } from "../../crds/credentials/auth.js";
import type { CredentialScope } from "./credential-scope.js";
import { AuthFailure, type Protocol } from "./failures.js";
import { type Keyring, openKeyOf, type Signatory, verifiedKeyOf } from "./keys.js";
import { payloadHash } from "./payload.js";
import { type ChunkSignatures, verifySignature } from "./signature.js";
import { checkCoverage, checkTime, readSignatureFields } from "./signature-fields.js";

interface Authenticated extends Signatory {
  /** For an upload with signed chunks, the means to check those. */
  chunkSignatures?: ChunkSignatures;
}

function protocolOf(request: Request, { service }: CredentialScope): Protocol {
  if (service === "s3") return "s3";
  if (request.get("X-Amz-Target")) return "json";
  if (request.is("urlencoded") || "Action" in request.query) return "query";
  return service === undefined ? "s3" : "restJson";
}

async function verify(
  keyring: Keyring,
  request: Request,
  response: Response,
  scope: CredentialScope,
): Promise<Authenticated> {
  const signed = readSignatureFields(request);
  // `scope` was read more leniently and chose the service, so it must name the same credentials as the signature.
  if ((["accessKey", "service", "sessionToken"] as const).some((field) => signed[field] !== scope[field]))
    throw new AuthFailure("malformedHeader", "The request names its credentials more than once.");
  checkTime(signed, Date.now());
  const { secretAccessKey, ...signatory } = await verifiedKeyOf(keyring, scope);
  // A browser's preflight lacks the method and the headers that were signed. It gets only a bucket's CORS verdict.
  if (request.method === "OPTIONS" && signed.service === "s3" && signed.expiresAt !== undefined) return signatory;
  checkCoverage(request, signed);
  const hash = await payloadHash(request, response, signed);
  const chunks = await verifySignature(request, signed, { accessKeyId: signed.accessKey, secretAccessKey }, hash);
  return { ...signatory, chunkSignatures: hash.startsWith("STREAMING-AWS4-") ? chunks : undefined };
}

/** In `sigv4` mode, throws unless the request is signed as `scope` says. The body is left for the handler to read. */
export async function authenticate(
  keyring: Keyring,
  request: Request,
  response: Response,
  scope: CredentialScope,
): Promise<Authenticated> {
  try {
    return await (keyring.auth.mode === "open" ? openKeyOf(keyring, scope) : verify(keyring, request, response, scope));
  } catch (error) {
    if (!(error instanceof AuthFailure)) throw error;
    if (error.kind === "unknownKey" || error.kind === "badToken") response.set(UNKNOWN_CALLER_HEADER, "true");
    throw error.in(protocolOf(request, scope));
  }
}
