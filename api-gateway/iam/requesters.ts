// Looks up all that a decision needs to know of a principal: its names, its policies and its condition keys.
import type { Requester } from "../../common/iam/decision.js";
import type { ConditionKeys } from "../../common/iam/patterns.js";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import { callerArn } from "../../common/iam/roles.js";
import type { Session } from "../../crds/credentials/sessions.js";
import { actorOf, type Principal } from "../auth/principal.js";
import type { RequestContext } from "../request-context.js";
import { findIdentity, findManagedPolicy } from "./identities.js";
import type { Identity } from "./identity.js";
import { organizationKeys, serviceControlPolicies } from "./organizations.js";
import { tagKeys } from "./rules.js";

export interface KnownRequester extends Requester {
  /** As a denial names it. */
  shown: string;
  conditionKeys(): ConditionKeys;
  /** For a session of a role that exists. */
  role?: Identity;
}

const listed = (value: string | undefined): string[] => (value === undefined ? [] : [value]);

export function serviceRequester({ location }: RequestContext, service: string, sourceArn?: string): KnownRequester {
  const { accountId, region, urlSuffix } = location;
  const shown = `${service}.amazonaws.com`;
  const names = ["amazonaws.com", urlSuffix].flatMap((suffix) => [
    `${service}.${suffix}`,
    `${service}.${region}.${suffix}`,
  ]);
  const keys = {
    "aws:principalisawsservice": ["true"],
    "aws:principalservicename": [shown],
    "aws:sourceaccount": [accountId],
    ...(sourceArn !== undefined && { "aws:sourcearn": [sourceArn] }),
    // A topic's default policy admits by this key. That lets an alarm in, but neither a rule nor a bucket.
    ...(["events", "s3"].includes(service) && { "aws:sourceowner": [] }),
  };
  // CloudWatch Logs may be told to admit a rule's events under the name of its own delivery service.
  if (service === "events") names.push("delivery.logs.amazonaws.com");
  return { type: "Service", shown, names, accountNames: [], identity: [], conditionKeys: () => keys };
}

async function sessionPolicies(context: RequestContext, actor: Partial<Session>): Promise<Policy[] | undefined> {
  const { policy, policyArns = [] } = actor;
  const managed = await Promise.all(policyArns.map((arn) => findManagedPolicy(context, arn)));
  const policies = policy === undefined ? managed : [namedPolicy("the session's policy", policy), ...managed];
  return policies.length > 0 ? policies : undefined;
}

function sessionKeys({ assumedBy, issued, sourceIdentity }: Partial<Session>): ConditionKeys {
  return {
    "aws:calledvia": [],
    "aws:viaawsservice": ["false"],
    "aws:sourceidentity": listed(sourceIdentity),
    "aws:tokenissuetime": issued === undefined ? [] : [new Date(issued * 1000).toISOString()],
    "lambda:sourcefunctionarn": assumedBy?.service === "lambda" ? listed(assumedBy.sourceArn) : [],
  };
}

function identityKeys(
  { role, user, tags }: Partial<Session>,
  found: Identity | undefined,
  root: string,
): ConditionKeys {
  if (!role && !user) return { "aws:principalarn": [root], "aws:principaltype": ["Account"], "aws:username": [] };
  return {
    "aws:principaltype": [role ? "AssumedRole" : "User"],
    "aws:username": listed(user?.name),
    ...(found && { "aws:principalarn": [found.arn], ...tagKeys("aws:principaltag", { ...found.tags, ...tags }) }),
    ...(found?.id && { "aws:userid": [role ? `${found.id}:${role.sessionName}` : found.id] }),
  };
}

async function identityBehind(
  context: RequestContext,
  { role, user }: Partial<Session>,
): Promise<Identity | undefined> {
  if (role) return findIdentity(context, "Role", role.name);
  return user && findIdentity(context, "User", user.name);
}

/** The context must be in the principal's account. */
export async function requesterOf(context: RequestContext, principal: Principal): Promise<KnownRequester> {
  if (principal.kind === "service") return serviceRequester(context, principal.service, principal.sourceArn);
  const { location, auth, iam } = context;
  const { accountId, partition } = location;
  const actor = actorOf(principal) ?? {};
  const { role, user } = actor;
  const [root, organization] = [callerArn(location), iam.organizationOf(accountId)];
  const found = await identityBehind(context, actor);
  const shown = user?.arn ?? callerArn({ ...location, role });
  // In `open` mode, a role that does not exist is not restricted.
  const isFree = role ? auth.mode === "open" : !user;
  return {
    type: "AWS",
    shown,
    names: [shown],
    roleArn: role && (found?.arn ?? `arn:${partition}:iam::${accountId}:role/${role.name}`),
    accountNames: [accountId, root],
    identity: found?.policies ?? (isFree ? undefined : []),
    boundary: found?.boundary,
    session: await sessionPolicies(context, actor),
    organization: serviceControlPolicies(organization, accountId),
    role: role && found,
    conditionKeys: () => ({
      "aws:principalaccount": [accountId],
      "aws:principalisawsservice": ["false"],
      ...Object.fromEntries(["arn", "account", "owner"].map((key) => [`aws:source${key}`, []])),
      ...organizationKeys("principal", organization, accountId),
      ...identityKeys(actor, found, root),
      ...sessionKeys(actor),
    }),
  };
}
