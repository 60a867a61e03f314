// The one step that decides whether a principal may do something: for a client's call, a service's delivery, and what a
// stack does to a resource. It finds the policies, and common/iam/decision.ts weighs them.
import { splitArn } from "../../common/arns.js";
import { decide, type Decision, type ResourceSide } from "../../common/iam/decision.js";
import type { ConditionKeys } from "../../common/iam/patterns.js";
import type { Policy } from "../../common/iam/policy.js";
import { isRegion, locate } from "../../common/regions.js";
import { type AccountSettings, accountSettings } from "../../crds/settings.js";
import { actorOf, type Principal } from "../auth/principal.js";
import type { Denial } from "../console/views.js";
import { unlessRefused } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { denialError, denialOf, policyLine, type Refused } from "./denials.js";
import { organizationKeys } from "./organizations.js";
import { hasRecordedPolicy } from "./recorded-policies.js";
import { type KnownRequester, requesterOf, serviceRequester } from "./requesters.js";
import { type Guard, type Need, tagKeys } from "./rules.js";

/** Their calls go to us-east-1, whatever the client's region. */
const GLOBAL_SERVICES = /^(cloudfront|iam|organizations|route53):/;
/** No resource's policy keeps the account's root from these, so that none can lock the account out. */
const REPAIRS = /Policy$|Permission$|:(Get|Set)(Queue|Topic)Attributes$/;

export interface Objection {
  denial: Denial;
  need: Need;
}

const serviceOf = ({ action }: Need): string => action.slice(0, action.indexOf(":"));

/** A poller's context is as old as its job, so the setting is read from the namespace as it is now. */
export function iamModeOf({ directory, location, account }: RequestContext): AccountSettings["iam"] {
  const holder = directory.cachedHolder(location.accountId);
  if (!holder || holder === account.holder) return account.settings.iam;
  return accountSettings(account.defaults, holder).settings.iam;
}

/** Stackyard's own sessions and requests without a key are never checked. */
export function isChecked(principal: Principal): boolean {
  return principal.kind === "service" || actorOf(principal) !== undefined;
}

export async function inAccountOf(
  context: RequestContext,
  accountId: string,
  region?: string,
): Promise<RequestContext> {
  const location = locate(accountId, region && isRegion(region) ? region : context.location.region);
  if (accountId !== context.location.accountId) return context.forwarder.inAccount(context, location);
  return location.region === context.location.region ? context : { ...context, location };
}

function ownerOf({ location }: RequestContext, { resource = "" }: Need): string {
  return /^\d{12}$/.exec(splitArn(resource).accountId)?.[0] ?? location.accountId;
}

/** Asks the resource's service. Another tenant is not asked: in `sigv4` mode its resources are out of reach anyway. */
async function askService<T>(
  context: RequestContext,
  need: Need,
  ask: (there: RequestContext, arn: string) => Promise<T | undefined>,
): Promise<T | undefined> {
  const [owner, { resource = "" }] = [ownerOf(context, need), need];
  if (!resource.startsWith("arn:") || (owner !== context.location.accountId && context.auth.mode === "sigv4"))
    return undefined;
  const arn = context.iam.rulesOf(serviceOf(need)).holderOf?.(resource) ?? resource;
  const there = await inAccountOf(context, owner, splitArn(resource).region);
  return there.account.holder && ask(there, arn);
}

async function guardOf(context: RequestContext, need: Need): Promise<Guard | undefined> {
  const rules = context.iam.rulesOf(serviceOf(need));
  if (need.guard ?? !rules.guardOf) return need.guard;
  return askService(context, need, (there, arn) =>
    there.iam.cache.read(there, "resources", arn, (own) => unlessRefused(Promise.resolve(rules.guardOf?.(own, arn)))),
  );
}

const texts = new WeakMap<Policy, string>();

function mentions(policy: Policy, key: string): boolean {
  const text = texts.get(policy) ?? JSON.stringify(policy.statements ?? []).toLowerCase();
  texts.set(policy, text);
  return text.includes(key.toLowerCase());
}

/** The condition keys, as far as any policy asks about them. Most policies ask about none. */
async function keysFor(context: RequestContext, requester: KnownRequester, need: Need): Promise<ConditionKeys> {
  const { identity = [], boundary, session = [], organization = [] } = requester;
  const policies = identity.concat(boundary ?? [], session, ...organization, need.guard?.policies ?? []);
  const isAsked = (key: string): boolean => policies.some((policy) => mentions(policy, key));
  if (!isAsked('"condition"') && !isAsked("${")) return {};
  const service = serviceOf(need);
  const rules = context.iam.rulesOf(service);
  const tags = isAsked(":ResourceTag/")
    ? await askService(context, need, (there, arn) => unlessRefused(Promise.resolve(rules.tagsOf?.(there, arn))))
    : undefined;
  return {
    ...requester.conditionKeys(),
    ...requestKeys(context, need),
    ...(tags && { ...tagKeys("aws:resourcetag", tags), ...tagKeys(`${service}:resourcetag`, tags) }),
    ...(need.costlyKeys && isAsked(need.costlyKeys.name) && (await unlessRefused(need.costlyKeys.read()))),
  };
}

export function requestKeys(context: RequestContext, need: Need): ConditionKeys {
  const [now, owner, { region, partition }] = [new Date(), ownerOf(context, need), context.location];
  return {
    "aws:currenttime": [now.toISOString()],
    "aws:epochtime": [String(Math.floor(now.getTime() / 1000))],
    // On AWS the same client would use TLS.
    "aws:securetransport": ["true"],
    "aws:requestedregion": [GLOBAL_SERVICES.test(need.action) && partition === "aws" ? "us-east-1" : region],
    "aws:resourceaccount": [owner],
    ...organizationKeys("resource", context.iam.organizationOf(owner), owner),
    ...need.keys,
  };
}

function resourceSide(context: RequestContext, requester: KnownRequester, need: Need): ResourceSide | undefined {
  const { guard, action } = need;
  if (!guard) return undefined;
  const { policies } = guard;
  // A service belongs to no account.
  if (requester.type === "AWS" && ownerOf(context, need) !== context.location.accountId)
    return { policies, isInOtherAccount: true };
  if (requester.type === "Service" || action.startsWith("sts:")) return { policies, isRequired: true };
  if (requester.identity) return guard;
  // The root is stopped only by an explicit deny, and a role that does not exist by nothing.
  return requester.roleArn !== undefined || REPAIRS.test(action) ? undefined : { policies };
}

async function refusalOf(context: RequestContext, requester: KnownRequester, need: Need): Promise<Refused | undefined> {
  // A service has only the resource's policy to go by. If there is no such resource, its call will say so.
  if (requester.type === "Service" && !need.guard) return undefined;
  const keys = await keysFor(context, requester, need);
  const { resource = "", isPartial = resource === "", alternatives = [] } = need;
  const decideOn = (action: string): Decision =>
    decide(requester, { action, resource, isPartial, keys }, resourceSide(context, requester, need));
  const decision = decideOn(need.action);
  if (decision.outcome === "allowed") return undefined;
  return alternatives.some((action) => decideOn(action).outcome === "allowed") ? undefined : decision;
}

async function objectionTo(
  context: RequestContext,
  requester: KnownRequester,
  need: Need,
): Promise<Objection | undefined> {
  const refused = await refusalOf(context, requester, need);
  if (!refused) return undefined;
  const decider = refused.kind === "resource" ? await inAccountOf(context, ownerOf(context, need)) : context;
  const isUnadmitted = requester.type === "Service" && refused.outcome === "implicitDeny" && decider === context;
  if (isUnadmitted && (await hasRecordedPolicy(context, serviceOf(need)))) return undefined;
  const mode = iamModeOf(decider);
  return mode === "off" ? undefined : { need, denial: denialOf(requester, need, refused, mode === "enforce") };
}

/** Whether the role's trust policy still admits the service that holds the session. */
async function trustObjection(
  context: RequestContext,
  principal: Principal,
  { role }: KnownRequester,
): Promise<Objection | undefined> {
  const { assumedBy } = actorOf(principal) ?? {};
  if (!role || !assumedBy) return undefined;
  const service = serviceRequester(context, assumedBy.service, assumedBy.sourceArn);
  return objectionTo(context, service, { action: "sts:AssumeRole", resource: role.arn, guard: role.trust });
}

/** Decides, and records nothing. The context must be in the principal's account. */
export async function objectionsTo(context: RequestContext, principal: Principal, needs: Need[]): Promise<Objection[]> {
  if (!isChecked(principal) || iamModeOf(context) === "off") return [];
  const [requester, guarded] = await Promise.all([
    requesterOf(context, principal),
    Promise.all(needs.map(async (need) => ({ ...need, guard: await guardOf(context, need) }))),
  ]);
  const objections = [
    await trustObjection(context, principal, requester),
    ...(await Promise.all(guarded.map((need) => objectionTo(context, requester, need)))),
  ];
  return objections.filter((one) => one !== undefined);
}

export function record(context: RequestContext, objections: Objection[]): void {
  for (const { denial } of objections) context.iam.activity.noteDenial(context, denial);
}

/** Records the objections, and throws the first that is enforced. `service` is the one that answers. */
export function raise(context: RequestContext, objections: Objection[], service?: string): void {
  record(context, objections);
  const first = objections.find(({ denial }) => denial.isEnforced);
  if (first) throw denialError(service ?? serviceOf(first.need), first.denial.message);
}

/** Throws a PermissionError unless the principal has all these permissions, or its account does not enforce them. */
export async function authorize(
  given: RequestContext,
  principal: Principal,
  needs: Need[],
  service?: string,
): Promise<void> {
  const context = "accountId" in principal ? await inAccountOf(given, principal.accountId) : given;
  const objections = await objectionsTo(context, principal, needs);
  if (given.principal.kind === "session" && !isChecked(given.principal) && isChecked(principal)) {
    const check = JSON.stringify([principal, needs.map(policyLine)]);
    context.iam.activity.noteTry(
      context,
      check,
      objections.map(({ denial }) => denial),
    );
  }
  raise(context, objections, service);
  const role = actorOf(principal)?.role;
  if (!role || iamModeOf(context) === "off") return;
  for (const need of needs) context.iam.activity.noteUse(context, role.name, policyLine(need));
}
