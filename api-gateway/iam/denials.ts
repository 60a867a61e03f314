// Says why a request was denied: to its caller in AWS's words, and to its account with the statements that matter.
import type { Decision, PolicyKind } from "../../common/iam/decision.js";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import type { Denial } from "../console/views.js";
import { PermissionError } from "../errors.js";
import type { KnownRequester } from "./requesters.js";
import type { Need } from "./rules.js";

export type Refused = Exclude<Decision, { outcome: "allowed" }>;

const KINDS: Record<PolicyKind, string> = {
  organization: "service control policy",
  resource: "resource-based policy",
  identity: "identity-based policy",
  boundary: "permissions boundary",
  session: "session policy",
};

/** The services of the Query and the REST-XML protocols, and SQS, which once was one of them. */
const PLAIN_CODE =
  /^(autoscaling|cloudformation|cloudfront|cloudwatch|elasticache|elasticbeanstalk|elasticloadbalancing|iam|rds|redshift|route53|s3|ses|sqs|sts)$/;
const OWN_CODES: Record<string, string> = { ec2: "UnauthorizedOperation", sns: "AuthorizationError" };
/** Of the others, these speak REST-JSON and answer 403. */
const REST_JSON = /^(apigateway|appsync|backup|batch|eks|elasticfilesystem|es|execute-api|iot|lambda|pipes|scheduler)$/;

/** `service` is the one that was called, which for `iam:PassRole` is not the action's. */
export function denialError(service: string, message: string): PermissionError {
  const code = own(OWN_CODES, service) ?? (PLAIN_CODE.test(service) ? "AccessDenied" : "AccessDeniedException");
  const status = code === "AccessDeniedException" && !REST_JSON.test(service) ? 400 : 403;
  const lead = service === "ec2" ? "You are not authorized to perform this operation. " : "";
  return new PermissionError(code, lead + message, status);
}

/** The resource as a policy would name it. */
function resourceShown({ resource = "", isPartial }: Need): string {
  return isPartial || resource === "" ? `${resource}*` : resource;
}

const actionShown = ({ action }: Need): string => (action.endsWith(":") ? `${action}*` : action);

export const policyLine = (need: Need): { action: string; resource: string } => ({
  action: actionShown(need),
  resource: need.scope ?? resourceShown(need),
});

function spelt(action: string): string {
  if (action.startsWith("sqs:")) return action.toLowerCase();
  return action.replace(/^sns:/, "SNS:");
}

function messageOf({ shown, type }: KnownRequester, need: Need, decision: Refused): string {
  const [action, kind, resource] = [spelt(actionShown(need)), KINDS[decision.kind], resourceShown(need)];
  if (need.action === "sts:AssumeRole" && type === "Service")
    return `The principal ${shown} is not authorized to assume the provided role ${resource}.`;
  const where = resource === "*" ? "" : ` on resource: ${action.startsWith("s3:") ? `"${resource}"` : resource}`;
  const refusal = `User: ${shown} is not authorized to perform: ${action}${where}`;
  if (decision.outcome === "explicitDeny")
    return `${refusal} with an explicit deny in ${decision.kind === "identity" ? "an" : "a"} ${kind}`;
  // STS does not say whether a role exists, or whom it trusts.
  return action.startsWith("sts:") ? refusal : `${refusal} because no ${kind} allows the ${action} action`;
}

function allowingStatement(requester: KnownRequester, need: Need, kind: PolicyKind): JsonObject {
  const { action: Action, resource: Resource } = policyLine(need);
  if (kind !== "resource") return { Effect: "Allow", Action, Resource };
  const [sourceArn] = requester.conditionKeys()["aws:sourcearn"] ?? [];
  const Principal = { [requester.type]: requester.roleArn ?? requester.shown };
  if (Action.startsWith("sts:")) return { Effect: "Allow", Principal, Action };
  return {
    Effect: "Allow",
    Principal,
    Action,
    Resource: Action.startsWith("kms:") ? "*" : Resource,
    ...(sourceArn && { Condition: { ArnLike: { "aws:SourceArn": sourceArn } } }),
  };
}

function placeFor({ roleArn, shown, boundary }: KnownRequester, need: Need, kind: PolicyKind): string {
  const places: Record<PolicyKind, string> = {
    identity: `a policy of ${roleArn ?? shown}`,
    resource: `the ${need.action.startsWith("sts:") ? "trust " : ""}policy of ${need.guard?.policies[0]?.name ?? resourceShown(need)}`,
    boundary: `the permissions boundary ${boundary?.name ?? ""}`,
    session: "the session's policy",
    organization: "a service control policy at each level above the account",
  };
  return places[kind];
}

export function denialOf(requester: KnownRequester, need: Need, decision: Refused, isEnforced: boolean): Denial {
  const { kind } = decision;
  return {
    time: new Date().toISOString(),
    count: 1,
    isEnforced,
    principal: requester.shown,
    action: actionShown(need),
    resource: resourceShown(need),
    message: messageOf(requester, need, decision),
    policyKind: KINDS[kind],
    deniedBy:
      decision.outcome === "explicitDeny" ? { policy: decision.policy, statement: decision.statement } : undefined,
    remedy: { place: placeFor(requester, need, kind), statement: allowingStatement(requester, need, kind) },
  };
}
