// Asks the gateway whether a role or a user may do something. Only the gateway knows their policies.
import type { Location } from "../common/regions.js";
import { SELF_CHECK_SERVICE, type SelfCheck, type SelfCheckAnswer } from "../crds/credentials/self-check.js";
import type { Actor } from "../crds/credentials/sessions.js";
import type { AwsAccess } from "./deps.js";
import { callGateway } from "./gateway-calls.js";

const TIMEOUT_MS = 60_000;

/** Resolves to AWS's message if the actor, who is in the location's account, is denied. */
export async function denialOf(
  deps: AwsAccess,
  location: Pick<Location, "accountId" | "region">,
  actor: Actor,
  input: SelfCheck,
): Promise<string | undefined> {
  const call = { service: SELF_CHECK_SERVICE, actor, input, purpose: "check a permission", timeoutMs: TIMEOUT_MS };
  return (await callGateway<SelfCheckAnswer>(deps, location, call)).denial;
}
