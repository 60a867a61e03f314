// The values in a policy: their wildcards and their policy variables.
import type { Json } from "../json.js";
import { own } from "../records.js";

/** Whether something holds. Undefined where that depends on something that Stackyard does not know. */
export type Verdict = boolean | undefined;

/**
 * By lower-case key. A key that is known to be absent has no values; one that is not listed is not known.
 * `aws:principaltag/*` stands for the other tags, and `*` for all other keys.
 */
export type ConditionKeys = Record<string, string[]>;

/** A character for each place. In a list, one that is no wildcard can have a backslash in front. */
export type Pattern = string | string[];

const VARIABLE = /\$\{([^{}]*)\}/;

export function valuesOf(keys: ConditionKeys, name: string): string[] | undefined {
  const key = name.toLowerCase();
  return own(keys, key) ?? own(keys, key.replace(/(\/|:encryptioncontext:).*/s, "$1*")) ?? own(keys, "*");
}

export function all(verdicts: Verdict[]): Verdict {
  if (verdicts.includes(false)) return false;
  return verdicts.includes(undefined) ? undefined : true;
}

export function not(verdict: Verdict): Verdict {
  return verdict === undefined ? undefined : !verdict;
}

/** `*` is any text and `?` any character. At worst it takes the product of the two lengths. */
export function isLike(pattern: Pattern, text: string): boolean {
  let [p, t, star, resumeAt] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resumeAt] = [p++, t];
    else if (pattern[p] === "?" || pattern[p]?.at(-1) === text[t]) [p, t] = [p + 1, t + 1];
    else if (star < 0) return false;
    else [p, t] = [star + 1, ++resumeAt];
  }
  while (pattern[p] === "*") p++;
  return p >= pattern.length;
}

/** With its wildcards as plain characters. */
export function textOf(pattern: Pattern): string {
  return typeof pattern === "string" ? pattern : pattern.map((one) => one.at(-1)).join("");
}

/** The five parts before the resource, and the resource. Fewer if it is not an ARN. */
function arnParts<T extends Pattern>(arn: T): T[] {
  const parts: T[] = [];
  let start = 0;
  for (let at = 0; at < arn.length && parts.length < 5; at++) {
    if (arn[at]?.at(-1) !== ":") continue;
    parts.push(arn.slice(start, at) as T);
    start = at + 1;
  }
  return [...parts, arn.slice(start) as T];
}

/** Compares part by part, so that a wildcard in the region cannot reach into the resource. */
export function isArnLike(pattern: Pattern, arn: string): boolean {
  const [wanted, actual] = [arnParts(pattern), arnParts(arn)];
  if (wanted.length < 6) return isLike(pattern, arn);
  return wanted.every((part, index) => actual[index] !== undefined && isLike(part, actual[index]));
}

function mayStartWith(pattern: Pattern, start: string): boolean {
  const star = pattern.indexOf("*");
  const length = star < 0 ? start.length : Math.min(star, start.length);
  return isLike(pattern.slice(0, length), start.slice(0, length));
}

/** For a text or an ARN of which only the start is known. */
export function isStartLike(pattern: Pattern, start: string): Verdict {
  if (pattern.at(-1) === "*" && isArnLike(pattern, start)) return true;
  const [wanted, actual] = [arnParts(pattern), arnParts(start)];
  if (wanted.length < 6 || actual.length < 6) return mayStartWith(pattern, start) ? undefined : false;
  const fits = wanted.every((part, index) => (index < 5 ? isLike : mayStartWith)(part, actual[index] ?? ""));
  return fits ? undefined : false;
}

/** False if the request lacks it, and undefined if it is not known. */
function variableValue(body: string, keys: ConditionKeys): string | false | undefined {
  if (["*", "?", "$"].includes(body)) return body;
  const [name = "", fallback] = body.split(/,(.*)/s).map((part) => part.trim());
  const values = valuesOf(keys, name);
  return values && (values[0] ?? fallback?.replace(/^'|'$/g, "") ?? false);
}

function testResolved(text: string, keys: ConditionKeys, test: (value: Pattern) => Verdict): Verdict {
  // A role that is only recorded still has its dynamic references.
  if (text.includes("{{resolve:")) return undefined;
  if (!text.includes("${")) return test(text);
  const pieces = text.split(VARIABLE).map((piece, index) => (index % 2 ? variableValue(piece, keys) : piece));
  if (!pieces.every((piece) => typeof piece === "string")) return pieces.includes(false) ? false : undefined;
  return test(pieces.flatMap((piece, index) => piece.split("").map((one) => (index % 2 ? `\\${one}` : one))));
}

/** Whether any of a policy's values, given as one or as a list, passes the test. */
export function anyOf(values: Json | undefined, keys: ConditionKeys, test: (value: Pattern) => Verdict): Verdict {
  let verdict: Verdict = false;
  for (const value of Array.isArray(values) ? values : values === undefined ? [] : [values]) {
    const one = typeof value === "object" ? undefined : testResolved(String(value), keys, test);
    if (one) return true;
    if (one === undefined) verdict = undefined;
  }
  return verdict;
}
