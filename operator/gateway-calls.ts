// The operator's calls of the gateway's own services, which no SDK knows.
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import type { Location } from "../common/regions.js";
import { OPEN } from "../crds/credentials/auth.js";
import { type Actor, startSession } from "../crds/credentials/sessions.js";
import {
  EXTENSIONS_SERVICE,
  type HandlerAnswer,
  type HandlerCall,
  type HookAnswer,
  type HookCall,
} from "../crds/extension-calls.js";
import { Outage } from "../provisioners/live/errors.js";
import type { AwsAccess } from "./deps.js";

const SESSION_SECONDS = 900;

interface GatewayCall {
  service: string;
  /** Without one, the call is Stackyard's own. */
  actor?: Actor;
  input: object;
  /** For the message of an outage, such as "check a permission". */
  purpose: string;
  timeoutMs: number;
}

/** Any answer but a success is an outage. */
export async function callGateway<Answer>(
  { connection: { endpoint, auth = OPEN } }: AwsAccess,
  { accountId, region }: Pick<Location, "accountId" | "region">,
  { service, actor, input, purpose, timeoutMs }: GatewayCall,
): Promise<Answer> {
  const credentials = startSession(auth, { ...actor, accountId, seconds: SESSION_SECONDS });
  const signer = new SignatureV4({ service, region, credentials, sha256: Hash.bind(null, "sha256") });
  const [url, body] = [new URL(endpoint), JSON.stringify(input)];
  const { protocol, hostname, host, pathname: path } = url;
  const { headers } = await signer.sign({ method: "POST", protocol, hostname, path, headers: { host }, body });
  try {
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(timeoutMs) });
    const answer = (await response.json()) as Answer & { message?: string };
    if (!response.ok) throw new Error(answer.message);
    return answer;
  } catch (error) {
    throw new Outage(`The gateway could not ${purpose}: ${(error as Error).message}`);
  }
}

/** Long enough for a runtime to be installed first. */
const EXTENSION_TIMEOUT_MS = 240_000;

export async function callExtension<Call extends HookCall | HandlerCall>(
  deps: AwsAccess,
  location: Pick<Location, "accountId" | "region">,
  input: Call,
): Promise<Call extends HookCall ? HookAnswer : HandlerAnswer> {
  await deps.connection.fence?.();
  const call = { service: EXTENSIONS_SERVICE, input, purpose: "run an extension", timeoutMs: EXTENSION_TIMEOUT_MS };
  return callGateway(deps, location, call);
}
