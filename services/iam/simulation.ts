// SimulateCustomPolicy and SimulatePrincipalPolicy, on the evaluator that checks real requests. Unlike a real request, a
// simulated one has no condition keys but those that it is given.
import * as sdk from "@aws-sdk/client-iam";
import type { InterceptedCall } from "../../api-gateway/backend/interceptors.js";
import { type BackendAnswer, fieldsOf } from "../../api-gateway/backend/messages.js";
import { AwsError } from "../../api-gateway/errors.js";
import { findIdentity } from "../../api-gateway/iam/identities.js";
import type { Identity } from "../../api-gateway/iam/identity.js";
import { serviceControlPolicies } from "../../api-gateway/iam/organizations.js";
import { tagKeys } from "../../api-gateway/iam/rules.js";
import { shapesOf } from "../../api-gateway/protocols/operations.js";
import { decodeQuery } from "../../api-gateway/protocols/query/decode.js";
import { encodeResult } from "../../api-gateway/protocols/query/encode.js";
import { toXml } from "../../api-gateway/protocols/xml.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { decide, type Match, type Requester } from "../../common/iam/decision.js";
import { type ConditionKeys, valuesOf } from "../../common/iam/patterns.js";
import { type Access, applies, namedPolicy, type Policy } from "../../common/iam/policy.js";
import { isJsonObject, parsedIfJson } from "../../common/json.js";
import { asMap } from "../../common/values.js";

type Input = Partial<sdk.SimulatePrincipalPolicyRequest>;

const XMLNS = "https://iam.amazonaws.com/doc/2010-05-08/";
const KINDS = { role: "Role", user: "User", group: "Group" } as const;

interface Scene {
  requester: Requester;
  resourcePolicies: Policy[];
  keys: ConditionKeys;
  accountId: string;
}

const invalid = (message: string): AwsError => new AwsError("InvalidInput", message);

function givenPolicy(name: string, text: string): Policy {
  const document = parsedIfJson(text);
  if (!isJsonObject(document) || document.Statement === undefined)
    throw invalid(`Policy input list item ${name} has invalid content`);
  return namedPolicy(name, document);
}

const givenPolicies = (member: string, texts: string[] = []): Policy[] =>
  texts.map((text, index) => givenPolicy(`${member}.${index + 1}`, text));

async function sourceOf(context: RequestContext, arn = ""): Promise<Identity> {
  const [, kind, name] = /^arn:[\w-]+:iam::\d{12}:(role|user|group)\/(?:.*\/)?(.+)/.exec(arn) ?? [];
  if (!kind || !name) throw invalid(`Invalid ARN provided in the request: ${arn}`);
  const found = await findIdentity(context, KINDS[kind as keyof typeof KINDS], name);
  if (found?.arn !== arn) throw new AwsError("NoSuchEntity", `The ${kind} with name ${name} cannot be found.`, 404);
  return found;
}

function keysOf({ ContextEntries = [] }: Input, source: Identity | undefined): ConditionKeys {
  const entries = ContextEntries.map(({ ContextKeyName = "", ContextKeyValues = [] }) => [
    ContextKeyName.toLowerCase(),
    ContextKeyValues,
  ]);
  const user = source?.arn.includes(":user/") && { "aws:username": [source.arn.replace(/.*\//, "")] };
  const known = source && { "aws:principalarn": [source.arn], ...tagKeys("aws:principaltag", source.tags), ...user };
  return { ...known, ...(Object.fromEntries(entries) as ConditionKeys) };
}

function sceneOf({ iam, location }: RequestContext, input: Input, source: Identity | undefined): Scene {
  const caller = input.CallerArn ?? source?.arn ?? "";
  const accountId = splitArn(caller).accountId || location.accountId;
  const [boundary = source?.boundary] = givenPolicies(
    "PermissionsBoundaryPolicyInputList",
    input.PermissionsBoundaryPolicyInputList,
  );
  const requester: Requester = {
    type: "AWS",
    ...(caller.includes(":role/") ? { names: [], roleArn: caller } : { names: [caller] }),
    accountNames: [accountId, `arn:${location.partition}:iam::${accountId}:root`],
    identity: [...(source?.policies ?? []), ...givenPolicies("PolicyInputList", input.PolicyInputList)],
    boundary,
    organization: source && serviceControlPolicies(iam.organizationOf(accountId), accountId),
  };
  const resourcePolicies = input.ResourcePolicy ? [givenPolicy("ResourcePolicy", input.ResourcePolicy)] : [];
  return { requester, resourcePolicies, keys: keysOf(input, source), accountId };
}

/** The keys that the statements for this action and resource ask about, and that were not given. */
function missingKeys(
  { requester: { identity = [], boundary }, resourcePolicies, keys }: Scene,
  access: Access,
): string[] {
  const named = [...identity, ...(boundary ? [boundary] : []), ...resourcePolicies]
    .flatMap(({ statements = [] }) => statements)
    .filter((statement) => applies({ ...statement, Condition: {} }, { ...access, keys }) !== false)
    .flatMap(({ Condition }) => Object.values(asMap(Condition)).flatMap((tests) => Object.keys(asMap(tests))));
  return [...new Set(named)].filter((key) => !valuesOf(keys, key));
}

function shown({ kind, policy }: Match): sdk.Statement {
  const managed = policy.includes(":iam::aws:") ? "aws-managed" : "user-managed";
  const [, inline, holder] = /^(.*), in arn:.*?:(role|user|group)\//.exec(policy) ?? [];
  if (inline) return { SourcePolicyId: inline, SourcePolicyType: holder as sdk.PolicySourceType };
  if (policy.startsWith("arn:")) return { SourcePolicyId: policy.replace(/.*\//, ""), SourcePolicyType: managed };
  return { SourcePolicyId: policy, SourcePolicyType: kind === "resource" ? "resource" : "none" };
}

function evaluate(scene: Scene, action: string, resource: string, owner: string | undefined): sdk.EvaluationResult {
  const { requester, resourcePolicies: policies, keys, accountId } = scene;
  const access = { action, resource, keys: { ...keys, "*": [] } };
  const isInOtherAccount = policies.length > 0 && (splitArn(owner ?? resource).accountId || accountId) !== accountId;
  const decision = decide(requester, access, { policies, isInOtherAccount });
  const matches =
    decision.outcome === "allowed" ? decision.matches : decision.outcome === "explicitDeny" ? [decision] : [];
  const passes = (part: Partial<Requester>): boolean =>
    decide({ ...requester, identity: undefined, boundary: undefined, organization: [], ...part }, access).outcome ===
    "allowed";
  const { boundary, organization = [] } = requester;
  return {
    EvalActionName: action,
    EvalResourceName: resource,
    EvalDecision: decision.outcome,
    MatchedStatements: matches.filter(({ kind }) => kind !== "organization").map(shown),
    MissingContextValues: missingKeys(scene, access),
    PermissionsBoundaryDecisionDetail: boundary && { AllowedByPermissionsBoundary: passes({ boundary }) },
    OrganizationsDecisionDetail:
      organization.length > 0 ? { AllowedByOrganizations: passes({ organization }) } : undefined,
  };
}

function pageOf(scene: Scene, input: Input): sdk.SimulatePolicyResponse {
  const { ActionNames = [], ResourceArns = [], MaxItems = 100, Marker = "0", ResourceOwner } = input;
  if (ActionNames.length === 0) throw invalid("At least one action must be given in ActionNames.");
  if (!/^\d{1,9}$/.test(Marker) || MaxItems < 1 || MaxItems > 1000)
    throw invalid("The Marker or MaxItems is not valid.");
  const resources = ResourceArns.length > 0 ? ResourceArns : ["*"];
  const [start, total] = [Number(Marker), ActionNames.length * resources.length];
  const end = Math.min(start + MaxItems, total);
  const EvaluationResults = Array.from({ length: Math.max(end - start, 0) }, (_, offset) => {
    const [action, resource] = [Math.floor((start + offset) / resources.length), (start + offset) % resources.length];
    return evaluate(scene, ActionNames[action] ?? "", resources[resource] ?? "", ResourceOwner);
  });
  return { EvaluationResults, IsTruncated: end < total, Marker: end < total ? String(end) : undefined };
}

export async function simulate({ action = "", request, context }: InterceptedCall): Promise<BackendAnswer> {
  const shapes = shapesOf(sdk, action);
  if (!shapes) throw new Error(`The SDK lacks ${action}.`);
  const input = decodeQuery(shapes.input, fieldsOf(request)) as Input;
  const source = action === "SimulatePrincipalPolicy" ? await sourceOf(context, input.PolicySourceArn) : undefined;
  const result = encodeResult(shapes.output, pageOf(sceneOf(context, input, source), input));
  const body = { "@xmlns": XMLNS, [`${action}Result`]: result, ResponseMetadata: { RequestId: context.requestId } };
  return {
    status: 200,
    headers: { "content-type": "text/xml" },
    body: Buffer.from(toXml({ [`${action}Response`]: body })),
  };
}
