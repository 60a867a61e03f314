// Tells which statements of a policy apply to a request. decision.ts weighs the kinds of policy against each other.
import { isJsonObject, type Json, type JsonObject } from "../json.js";
import { conditionHolds } from "./conditions.js";
import { all, anyOf, type ConditionKeys, isArnLike, isLike, isStartLike, not } from "./patterns.js";
import { type Pattern, textOf, type Verdict } from "./patterns.js";

export interface Access {
  /** Such as `sqs:SendMessage`. It is `sqs:` if only the service is known. */
  action: string;
  /** Left out where the policy belongs to the resource itself. */
  resource?: string;
  /** Only the start of the resource's ARN is known, which may be none of it. */
  isPartial?: boolean;
  /** For a trust policy or a resource policy: every name that the caller goes by. */
  principal?: { type: "AWS" | "Service"; names: string[] };
  keys: ConditionKeys;
}

export interface Policy {
  /** For people, such as its ARN. */
  name: string;
  /** Undefined if Stackyard cannot know them, as for an AWS managed policy that is newer than this release. */
  statements: JsonObject[] | undefined;
}

const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** Text that cannot be parsed denies everything. */
function documentOf(policy: Json | undefined): JsonObject {
  try {
    return objectOf(typeof policy === "string" ? (JSON.parse(policy) as Json) : policy);
  } catch {
    return { Statement: { Effect: "Deny", Action: "*", Resource: "*", Principal: "*" } };
  }
}

/** A document may be given as JSON text. */
export function statementsOf(policy: Json | undefined): JsonObject[] {
  return [documentOf(policy).Statement ?? []].flat().map(objectOf);
}

export function namedPolicy(name: string, policy: Json | undefined): Policy {
  const document = documentOf(policy);
  // The older version of the language has no variables.
  const escaped = (): string => JSON.stringify(document).replaceAll("${", () => "${$}{");
  return { name, statements: statementsOf(document.Version === "2012-10-17" ? document : escaped()) };
}

/** Matches an element such as `Action`, or else its negated form, `NotAction`. */
function element(statement: JsonObject, name: string, matches: (value: Json) => Verdict): Verdict {
  const [positive, negative] = [statement[name], statement[`Not${name}`]];
  if (positive !== undefined) return matches(positive);
  return negative === undefined ? undefined : not(matches(negative));
}

/** Whether a statement's Principal is `"*"` or `{ AWS: "*" }`. */
export function isEveryone(principal: Json | undefined): boolean {
  return [principal, objectOf(principal).AWS].flat().includes("*");
}

function coversAction(statement: JsonObject, action: string): Verdict {
  const wanted = action.toLowerCase();
  const compare = wanted.endsWith(":") ? isStartLike : isLike;
  return element(statement, "Action", (listed) =>
    anyOf(listed, {}, (one) => compare(textOf(one).toLowerCase(), wanted)),
  );
}

function coversResource(statement: JsonObject, { resource, isPartial, keys }: Access): Verdict {
  if (resource === undefined) return true;
  const compare = (pattern: Pattern): Verdict => {
    if (isPartial) return isStartLike(pattern, resource);
    // AWS documents a few ways in which a wildcard reaches over a colon.
    return isArnLike(pattern, resource) || (isLike(pattern, resource) ? undefined : false);
  };
  return element(statement, "Resource", (listed) => anyOf(listed, keys, compare));
}

function coversPrincipal(statement: JsonObject, { principal }: Access): Verdict {
  if (!principal) return true;
  return element(statement, "Principal", (listed) => {
    const { [principal.type]: named } = objectOf(listed);
    return isEveryone(listed) || anyOf(named, {}, (name) => principal.names.includes(textOf(name)));
  });
}

export function applies(statement: JsonObject, access: Access): Verdict {
  const action = coversAction(statement, access.action);
  if (action === false) return false;
  return all([
    action,
    coversResource(statement, access),
    coversPrincipal(statement, access),
    conditionHolds(statement.Condition ?? {}, access.keys),
  ]);
}

/** For a caller from outside the account, so a Deny counts even if it cannot be told whether it applies. */
export function denies(policies: (Json | undefined)[], access: Access): boolean {
  return policies.flatMap(statementsOf).some((one) => one.Effect !== "Allow" && applies(one, access) !== false);
}

/** Likewise: an Allow counts only if it is certain to apply. */
export function allows(policies: (Json | undefined)[], access: Access): boolean {
  const isAllowed = policies
    .flatMap(statementsOf)
    .some((one) => one.Effect === "Allow" && applies(one, access) === true);
  return isAllowed && !denies(policies, access);
}
