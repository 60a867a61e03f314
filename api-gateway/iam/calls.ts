// Works out what a client's call needs, from its service's rules, and serves it if its caller may make it.
import { passedRoles } from "../../common/iam/permissions.js";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { findIamAction } from "../../provisioners/registry/iam-catalogue.js";
import type { RequestContext } from "../request-context.js";
import { authorize, iamModeOf, isChecked } from "./authorize.js";
import { type Call, type Need, requestTagKeys, type Rules, tagsIn } from "./rules.js";

export type AccessRules = Rules<RequestContext>;
export type ApiCall = Call<RequestContext>;

/** The services whose actions have another prefix than their signing name. */
const PREFIXES: Record<string, string> = {
  cloudcontrolapi: "cloudformation",
  email: "ses",
  "iot-jobs-data": "iotjobsdata",
  iotdata: "iot",
  monitoring: "cloudwatch",
  "mturk-requester": "mechanicalturk",
  tagging: "tag",
};

const TAKES_A_ROLE =
  /^(Create|Update|Put|Register|Run|Start|ActivateType$|DeleteStack$|RollbackStack$|ContinueUpdateRollback$)/;
const IAM_READS = /^(Get|List|Simulate|Generate)/;

export const prefixOf = (signingName: string): string => own(PREFIXES, signingName) ?? signingName;

/** The action of the operation's own name. If IAM has none, only the service is known. */
export function actionNamed(service: string, name: string): string {
  return findIamAction(service, name) ?? `${service}:`;
}

async function needsOf(service: string, call: ApiCall): Promise<Need[]> {
  const { name, input, context } = call;
  const needs = (await context.iam.rulesOf(service).needs?.(call)) ?? [{ action: actionNamed(service, name) }];
  const tags = input.Tags ?? input.tags;
  const keys = tags !== undefined && /^(Create|Tag)/.test(name) ? requestTagKeys(tagsIn(tags)) : {};
  const passed = TAKES_A_ROLE.test(name) ? passedRoles(service, input) : [];
  return [...needs.map((need) => ({ ...need, keys: { ...keys, ...need.keys } })), ...passed];
}

function mayBeDenied(context: RequestContext, service: string): boolean {
  const { principal, iam, location } = context;
  if (!isChecked(principal) || iamModeOf(context) === "off") return false;
  // Only its organization and a resource's own policy can stop an account's root.
  if (principal.kind !== "root") return true;
  return iam.rulesOf(service).guardOf !== undefined || iam.organizationOf(location.accountId) !== undefined;
}

async function noteChanges(context: RequestContext, service: string, name: string): Promise<void> {
  const { cache, organizations } = context.iam;
  if (service === "iam" && !IAM_READS.test(name)) await cache.noteChange(context, "identities");
  else if (service === "organizations" && !/^(Describe|List)/.test(name)) await organizations.resync("");
  else if (context.iam.rulesOf(service).changesPolicies?.test(name)) await cache.noteChange(context, "resources");
}

/**
 * Every handler serves its calls through this, once `beginAction` has named the operation. `read` gives the input, and is
 * called only if the caller is checked. A forwarded REST call learns its operation's name there too.
 */
export async function serveAuthorized<T>(
  context: RequestContext,
  read: () => Promise<Omit<ApiCall, "context">> | Omit<ApiCall, "context">,
  serve: () => Promise<T> | T,
): Promise<T> {
  const service = prefixOf(context.action.service);
  if (mayBeDenied(context, service))
    await authorize(context, context.principal, await needsOf(service, { ...(await read()), context }), service);
  try {
    return await serve();
  } finally {
    // Also after an error, since a call that has timed out may still have been carried out.
    await noteChanges(context, service, context.action.name ?? "");
  }
}

/** For a built-in service, whose input has been decoded. */
export function decoded(name: string, input: unknown): () => Omit<ApiCall, "context"> {
  return () => ({ name, input: input as JsonObject });
}
