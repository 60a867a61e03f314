// What a service tells the `authorize` step about its calls. Without rules, a call needs the action of its own name, on a
// resource that is not known.
import type { ConditionKeys } from "../../common/iam/patterns.js";
import type { Permission } from "../../common/iam/permissions.js";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import type { Json, JsonObject } from "../../common/json.js";
import { asMap, asText } from "../../common/values.js";

/** One permission that a call needs. */
export interface Need extends Permission {
  /** Keys that take a call to find out. They are read only if a policy has the name. */
  costlyKeys?: { name: string; read(): Promise<ConditionKeys> };
  /** The resource as a policy would name it, where its ARN is one of very many, as an object's is. */
  scope?: string;
  /** The resource's policies, if the caller has them at hand. Otherwise its service is asked. */
  guard?: Guard;
}

/** A resource's own policies. */
export interface Guard {
  policies: Policy[];
  /** They must allow even the account's own roles, as a key's must. */
  isRequired?: boolean;
}

export interface Call<Context> {
  /** The operation, such as `SendMessageBatch`. */
  name: string;
  /** A built-in service's input is as its SDK has it, and a forwarded one's as it was sent. */
  input: JsonObject;
  context: Context;
}

/** `Context` is the RequestContext, which holds the rules. */
export interface Rules<Context> {
  /** Undefined where the default holds. */
  needs?(call: Call<Context>): Need[] | undefined | Promise<Need[] | undefined>;
  /** Undefined if there is no such resource. The context is in the resource's account and region. */
  guardOf?(context: Context, arn: string): Promise<Guard | undefined>;
  /** The ARN to give `guardOf` and `tagsOf`, for a resource that is a part of another, as an object is. */
  holderOf?(arn: string): string;
  /** For `aws:ResourceTag`. It is asked only if a policy has that key. */
  tagsOf?(context: Context, arn: string): Promise<Record<string, string> | undefined>;
  /** The operations after which `guardOf`, or what `needs` has remembered, may be out of date. */
  changesPolicies?: RegExp;
  /** The SDK's package, for a forwarded REST API, whose requests do not name their operation. */
  restSdk?(): Promise<object>;
}

/** For a resource with one policy, or none. */
export function guardFrom(arn: string, document: Json | undefined): Guard {
  return { policies: [namedPolicy(arn, document || {})] };
}

/** A key's values: none if the request lacks it. */
export function given(value: Json | undefined): string[] {
  return [value ?? []].flat().flatMap((one) => asText(one) ?? []);
}

/** From a map, or from a list of pairs as any service spells it. */
export function tagsIn(tags: unknown): Record<string, string> {
  if (!Array.isArray(tags))
    return Object.fromEntries(Object.entries(asMap(tags as Json)).map(([key, value]) => [key, asText(value) ?? ""]));
  const pairs = (tags as (Partial<Record<string, Json>> | null)[]).map((tag): [string, string] => [
    asText(tag?.Key ?? tag?.key ?? tag?.TagKey) ?? "",
    asText(tag?.Value ?? tag?.value ?? tag?.TagValue) ?? "",
  ]);
  return Object.fromEntries(pairs);
}

/** `prefix` is such as `aws:principaltag`. Any other tag is known to be absent. */
export function tagKeys(prefix: string, tags: Record<string, string>): ConditionKeys {
  const entries = Object.entries(tags).map(([key, value]) => [`${prefix}/${key.toLowerCase()}`, [value]] as const);
  return { ...Object.fromEntries(entries.map(([key, values]) => [key, [...values]])), [`${prefix}/*`]: [] };
}

export function requestTagKeys(tags: Record<string, string>): ConditionKeys {
  return { ...tagKeys("aws:requesttag", tags), "aws:tagkeys": Object.keys(tags) };
}
