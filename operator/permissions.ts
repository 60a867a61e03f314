// Asks the gateway whether a role or a user may do something. Only the gateway knows their policies.
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import type { Location } from "../common/regions.js";
import { OPEN } from "../crds/credentials/auth.js";
import { SELF_CHECK_SERVICE, type SelfCheck, type SelfCheckAnswer } from "../crds/credentials/self-check.js";
import { type Actor, startSession } from "../crds/credentials/sessions.js";
import { Outage } from "../provisioners/live/errors.js";
import type { AwsAccess } from "./deps.js";

const SESSION_SECONDS = 900;
const TIMEOUT_MS = 60_000;

/** Resolves to AWS's message if the actor, who is in the location's account, is denied. */
export async function denialOf(
  { connection: { endpoint, auth = OPEN } }: AwsAccess,
  { accountId, region }: Pick<Location, "accountId" | "region">,
  actor: Actor,
  question: SelfCheck,
): Promise<string | undefined> {
  const credentials = startSession(auth, { ...actor, accountId, seconds: SESSION_SECONDS });
  const signer = new SignatureV4({
    service: SELF_CHECK_SERVICE,
    region,
    credentials,
    sha256: Hash.bind(null, "sha256"),
  });
  const [url, body] = [new URL(endpoint), JSON.stringify(question)];
  const { protocol, hostname, host, pathname: path } = url;
  const { headers } = await signer.sign({ method: "POST", protocol, hostname, path, headers: { host }, body });
  try {
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const answer = (await response.json()) as SelfCheckAnswer & { message?: string };
    if (!response.ok) throw new Error(answer.message);
    return answer.denial;
  } catch (error) {
    throw new Outage(`The gateway could not check a permission: ${(error as Error).message}`);
  }
}
