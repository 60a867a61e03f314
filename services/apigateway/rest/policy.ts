// Evaluates a REST API's resource policy.
import type { Signer } from "../../../api-gateway/auth/signer.js";
import { sourceIpOf } from "../../../api-gateway/hosted/visitors.js";
import { type Guard, guardFrom } from "../../../api-gateway/iam/rules.js";
import { decide } from "../../../common/iam/decision.js";
import type { ConditionKeys } from "../../../common/iam/patterns.js";
import type { Decision } from "../authorizers.js";
import { apiArn, methodArn } from "../request.js";
import type { RestCall } from "./call.js";

const listOf = (value: string | undefined): string[] => (value === undefined ? [] : [value]);

/** `execute-api:/prod/*` is short for the API's own ARN. */
export function guardOf(call: RestCall): Guard {
  const arn = apiArn(call, "");
  return guardFrom(arn, call.deployment.settings.policy?.replaceAll('"execute-api:/', `"${arn}`));
}

/** Where it cannot be told whether a statement applies, an Allow counts and a Deny does not. */
export function resourcePolicyDecision(call: RestCall, iam?: Signer): Decision | undefined {
  if (!call.deployment.settings.policy) return undefined;
  const { request, context } = call;
  const role = iam?.userArn.replace(/:sts:(.*):assumed-role\/([^/]+).*/, ":iam:$1:role/$2");
  const keys: ConditionKeys = {
    "aws:principalaccount": listOf(iam?.accountId),
    "aws:principalarn": listOf(role),
    "aws:referer": listOf(request.get("Referer")),
    "aws:securetransport": ["true"],
    "aws:sourceip": [sourceIpOf(request)],
    "aws:useragent": listOf(request.get("User-Agent")),
  };
  const root = (id: string): string => `arn:${context.location.partition}:iam::${id}:root`;
  const names = iam ? [iam.accountId, root(iam.accountId), iam.userArn, ...listOf(role)] : [];
  const access = { action: "execute-api:Invoke", resource: methodArn(call), keys };
  const decision = decide({ type: "AWS", names, accountNames: [], identity: [] }, access, guardOf(call));
  return decision.outcome === "allowed" ? "allow" : decision.outcome === "explicitDeny" ? "deny" : "silent";
}
