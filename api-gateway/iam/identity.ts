// A role, a user or a group, with all the policies that it has.
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import type { Json } from "../../common/json.js";
import { awsManagedPolicy } from "../../provisioners/registry/iam-catalogue.js";
import type { Guard } from "./rules.js";

export type IdentityKind = "Role" | "User" | "Group";

export interface Identity {
  arn: string;
  /** Undefined for a role that is only recorded. */
  id?: string;
  tags: Record<string, string>;
  policies: Policy[];
  boundary?: Policy;
  /** For a role. */
  trust?: Guard;
  maxSessionSeconds?: number;
}

export const isAwsManaged = (arn: string): boolean => arn.includes(":iam::aws:policy/");

export const unknownPolicy = (name: string): Policy => ({ name, statements: undefined });

export const inlinePolicy = (name: string, holder: string, document: Json | undefined): Policy =>
  namedPolicy(`${name}, in ${holder}`, document);

const catalogued = new Map<string, Policy>();

/** Undefined unless it is one of AWS's own that this release knows. */
export function cataloguedPolicy(arn: string): Policy | undefined {
  const [, partition = "", name = ""] = /^arn:(aws(?:-cn|-us-gov)?):iam::aws:policy\/(?:.*\/)?(.+)/.exec(arn) ?? [];
  const text = name ? awsManagedPolicy(name) : undefined;
  if (text === undefined) return undefined;
  const key = `${partition} ${name}`;
  const policy = catalogued.get(key) ?? namedPolicy(arn, text.replaceAll("arn:aws:", `arn:${partition}:`));
  catalogued.set(key, policy);
  return policy;
}
