import type { Json, JsonObject } from "../../crds/json.js";

export const MASK = "****";
export const KNOWN_AFTER_APPLY = "{{changeSet:KNOWN_AFTER_APPLY}}";

/** A NoEcho value, or text built from one. It prints and serializes as the mask. */
export class Hidden {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  reveal(): string {
    return this.#text;
  }

  toJSON(): string {
    return MASK;
  }
}

/** A value that is not known yet. It keeps its expression, so that two of them can be compared. */
export class Deferred {
  constructor(readonly expression: Value) {}

  toJSON(): string {
    return KNOWN_AFTER_APPLY;
  }
}

type Scalar = string | number | boolean;
export type Leaf = Scalar | null | Hidden | Deferred;
export type Value = Leaf | Value[] | ValueObject;

export interface ValueObject {
  [key: string]: Value;
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

export function isObject(value: Json | undefined): value is JsonObject;
export function isObject(value: Value | undefined): value is ValueObject;
export function isObject(value: Value | undefined): boolean {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Reads a key that a user chose, for which `constructor` is a name like any other. */
export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function mapValues<T, R>(record: Record<string, T>, map: (value: T, key: string) => R): Record<string, R> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function mapLeaves(value: Value, map: (leaf: Leaf) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  return isObject(value) ? mapValues(value, (item) => mapLeaves(item, map)) : map(value);
}

export function someLeaf(value: Value | undefined, test: (leaf: Leaf) => boolean): boolean {
  if (Array.isArray(value)) return value.some((item) => someLeaf(item, test));
  if (isObject(value)) return Object.values(value).some((item) => someLeaf(item, test));
  return value !== undefined && test(value);
}

export function isDeferred(value: Value | undefined): boolean {
  return someLeaf(value, (leaf) => leaf instanceof Deferred);
}

export function isHidden(value: Value | undefined): boolean {
  return someLeaf(value, (leaf) => leaf instanceof Hidden);
}

export function hide(value: Value): Value {
  return mapLeaves(value, (leaf) => (isScalar(leaf) ? new Hidden(String(leaf)) : leaf));
}

/** Plain JSON with hidden values in clear, and a placeholder for each unknown one. */
export function reveal(value: ValueObject): JsonObject;
export function reveal(value: Value): Json;
export function reveal(value: Value): Json {
  return mapLeaves(value, (leaf) => {
    if (leaf instanceof Hidden) return leaf.reveal();
    return leaf instanceof Deferred ? KNOWN_AFTER_APPLY : leaf;
  }) as Json;
}

export function revealText(text: string | Hidden): string {
  return text instanceof Hidden ? text.reveal() : text;
}

export function maskText(text: string | Hidden): string {
  return text instanceof Hidden ? MASK : text;
}

/** JSON as CloudFormation shows it: every scalar as a string, and hidden ones masked. */
export function display(value: Value): string {
  return JSON.stringify(value, (_key, item: unknown) => (isScalar(item) ? String(item) : item));
}

/** Equality as CloudFormation sees it: key order does not count, and 5 is "5". */
export function same(a: Value | undefined, b: Value | undefined): boolean {
  if (a instanceof Hidden) return same(a.reveal(), b);
  if (b instanceof Hidden) return same(a, b.reveal());
  if (a instanceof Deferred) return b instanceof Deferred && same(a.expression, b.expression);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (isObject(a)) return isObject(b) && keysOf(a, b).every((key) => same(own(a, key), own(b, key)));
  return isScalar(a) && isScalar(b) ? String(a) === String(b) : a === b;
}

export function keysOf(...records: object[]): string[] {
  return [...new Set(records.flatMap((record) => Object.keys(record)))];
}
