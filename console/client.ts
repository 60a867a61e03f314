// Reads the console's API, from the page and from the command line. The secret key only signs, and is never sent.
import { Sha256Js } from "@smithy/core/checksum";
import { SignatureV4 } from "@smithy/signature-v4";
import type { AwsCredentialIdentity } from "@smithy/types";
import type { Views } from "../api-gateway/console/views.js";

export interface Caller {
  endpoint: string;
  region: string;
  credentials: AwsCredentialIdentity;
}

/** The gateway's refusal, or with status 0 a failure to reach it. */
export class ReadError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function read<Name extends keyof Views>(
  { endpoint, region, credentials }: Caller,
  view: Name,
  id = "",
  signal?: AbortSignal,
): Promise<Views[Name]> {
  const url = new URL(`/_stackyard/api/${view}?id=${encodeURIComponent(id)}`, endpoint);
  const { protocol, hostname, host, pathname: path } = url;
  // Not Web Crypto, which a page on plain HTTP does not have.
  const signer = new SignatureV4({ service: "stackyard", region, credentials, sha256: Sha256Js });
  const { headers } = await signer.sign({ method: "GET", protocol, hostname, path, query: { id }, headers: { host } });
  delete headers.host;
  const response = await fetch(url, { headers, signal }).catch(() => {
    throw new ReadError(0, `Stackyard does not answer at ${url.origin}.`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body as Views[Name];
  const { message = `${url.origin} did not answer as Stackyard does.` } = (body ?? {}) as { message?: string };
  throw new ReadError(response.status, message);
}
