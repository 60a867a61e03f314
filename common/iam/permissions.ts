import type { JsonObject } from "../json.js";
import { asMap, asText, objectsIn } from "../values.js";
import type { ConditionKeys } from "./patterns.js";
import type { Access } from "./policy.js";
import { parseRoleArn } from "./roles.js";

/** What it takes to do one thing. Without a resource, that is not known. */
export interface Permission extends Pick<Access, "action" | "resource" | "isPartial"> {
  /** Other actions that would do, where it cannot be told which one AWS would ask for. */
  alternatives?: string[];
  keys?: ConditionKeys;
}

const ROLE_MEMBER = /^(\w*Role(Arn)?|credentials(Arn)?)$/i;
/** Those whose principal is certain to be named after their actions' prefix. */
const PLAINLY_NAMED = /^(cloudformation|events|lambda|pipes|scheduler|states)$/;

/** `iam:PassRole`, for each role that a request or a resource's properties hand to the service. */
export function passedRoles(service: string, input: JsonObject): Permission[] {
  if (service === "iam" || service === "sts") return [];
  const members = [input, asMap(input.Target), ...objectsIn(input.Targets)].flatMap((one) => Object.entries(one));
  const arns = members.flatMap(([name, value]) => (ROLE_MEMBER.test(name) ? (asText(value) ?? []) : []));
  const keys = PLAINLY_NAMED.test(service) ? { "iam:passedtoservice": [`${service}.amazonaws.com`] } : undefined;
  return [...new Set(arns)].filter(parseRoleArn).map((resource) => ({ action: "iam:PassRole", resource, keys }));
}
