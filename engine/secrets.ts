// Takes hidden values out of what is stored, and puts them back.
import type { JsonObject } from "../common/json.js";
import { mapValues } from "../common/records.js";
import type { StoredSecret, Unsealed } from "../crds/stores/hidden-values.js";
import { attempt, Refusal } from "./errors.js";
import { maskValues, maskValuesAndPieces } from "./redaction.js";
import { Hidden, hide, isHidden, isLost, Lost, MASK, mapLeaves, reveal, someLeaf } from "./values.js";
import type { Value, ValueObject } from "./values.js";

function toStored(original: unknown): StoredSecret {
  if (original instanceof Lost) return false;
  if (!(original instanceof Hidden)) return null;
  const [text, parts] = [original.reveal(), original.revealParts()];
  return parts.every((part) => part === text) ? text : [text, ...parts];
}

function fromStored(secret: StoredSecret = false): Value {
  if (secret === null) return MASK;
  if (secret === false) return new Lost();
  return typeof secret === "string" ? new Hidden(secret) : new Hidden(secret[0], secret.slice(1));
}

export function separate(value: unknown): Unsealed {
  // A replacer makes this five times slower, and most values have no mask.
  const plain = JSON.stringify(value) as string | undefined;
  if (plain !== undefined && !plain.includes(MASK)) return { json: plain };
  const secrets: StoredSecret[] = [];
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    if (item === MASK) secrets.push(toStored(this[key]));
    return item;
  });
  return secrets.some((secret) => secret !== null) ? { json, secrets } : { json };
}

export function recombine({ json, secrets }: Unsealed): unknown {
  if (!secrets) return JSON.parse(json);
  let index = 0;
  return JSON.parse(json, (_key, item: unknown) => (item === MASK ? fromStored(secrets[index++]) : item));
}

/** `what` is the subject of the message, such as "the parameter Password". */
export function lostValue(what: string): Refusal {
  return new Refusal(
    `Stackyard: ${what} needs a NoEcho value that is lost, because the hidden-* Secret that held it has been deleted. ` +
      "Give the value again in an update, or delete the stack.",
  );
}

export function refuseLost(value: Value | undefined, what: string): void {
  if (isLost(value)) throw lostValue(what);
}

export function hiddenIn(value: Value): Hidden[] {
  const found: Hidden[] = [];
  mapLeaves(value, (leaf) => {
    if (leaf instanceof Hidden && leaf.reveal() !== "") found.push(leaf);
    return leaf;
  });
  return found;
}

/** Hides each attribute that repeats a hidden property, as an SSM parameter's `Value` does. */
export function hideEchoes(attributes: JsonObject, properties: ValueObject): ValueObject {
  if (!isHidden(properties)) return attributes;
  const texts = hiddenIn(properties).map((one) => one.reveal());
  const echoes = (value: Value): boolean =>
    someLeaf(value, (leaf) => texts.some((text) => JSON.stringify(reveal(leaf)).includes(escaped(text))));
  return mapValues(attributes, (value) => (echoes(value) ? hide(value) : value));
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Masks the hidden values of `source` wherever a message quotes them. */
export function redact(message: string, source: Value): string {
  return maskValues(message, hiddenIn(source));
}

/** `redact` for a program's output. It may have been given a value in pieces, or have split it, so those go too. */
export function redactOutput(output: string, source: Value): string {
  return maskValuesAndPieces(output, hiddenIn(source));
}

/** Runs `action`, and masks the hidden values of `source` in its refusal. */
export function redacting<T>(source: Value, action: () => T): T {
  const result = attempt(action);
  if (result instanceof Refusal) throw new Refusal(redact(result.message, source), result.code);
  return result;
}
