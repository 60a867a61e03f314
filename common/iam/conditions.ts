// A policy statement's Condition block.
import { BlockList, isIP } from "node:net";
import { isJsonObject, type Json } from "../json.js";
import { own } from "../records.js";
import { all, anyOf, type ConditionKeys, isArnLike, isLike, not, type Pattern } from "./patterns.js";
import { textOf, valuesOf, type Verdict } from "./patterns.js";

type Comparison = (wanted: Pattern, actual: string) => boolean;

function entriesOf(value: Json | undefined): [string, Json][] | undefined {
  return isJsonObject(value) ? Object.entries(value) : undefined;
}

const equalsIgnoringCase: Comparison = (wanted, actual) => textOf(wanted).toLowerCase() === actual.toLowerCase();

const isInRange: Comparison = (range, address) => {
  const [network = "", length] = textOf(range).split("/");
  const bits = isIP(network) === 6 ? 128 : 32;
  const prefix = Number(length ?? bits);
  if (!isIP(network) || isIP(network) !== isIP(address) || !(Number.isInteger(prefix) && prefix >= 0 && prefix <= bits))
    return false;
  const [ranges, family] = [new BlockList(), bits === 128 ? ("ipv6" as const) : ("ipv4" as const)];
  ranges.addSubnet(network, prefix, family);
  return ranges.check(address, family);
};

const numberIn = (text: string): number => (text.trim() === "" ? NaN : Number(text));

/** Four digits are a year, and more are seconds since 1970. */
const timeIn = (text: string): number => (/^\d{5,}$/.test(text) ? Number(text) * 1000 : Date.parse(text));

function orderings(family: string, read: (text: string) => number): Record<string, Comparison> {
  const by =
    (test: (difference: number) => boolean): Comparison =>
    (wanted, actual) =>
      test(read(actual) - read(textOf(wanted)));
  return {
    [`${family}Equals`]: by((difference) => difference === 0),
    [`${family}LessThan`]: by((difference) => difference < 0),
    [`${family}LessThanEquals`]: by((difference) => difference <= 0),
    [`${family}GreaterThan`]: by((difference) => difference > 0),
    [`${family}GreaterThanEquals`]: by((difference) => difference >= 0),
  };
}

/** A negated form, such as StringNotEquals, is found without its `Not`. */
const COMPARISONS: Record<string, Comparison> = {
  StringEquals: (wanted, actual) => textOf(wanted) === actual,
  StringEqualsIgnoreCase: equalsIgnoringCase,
  StringLike: isLike,
  ArnEquals: isArnLike,
  ArnLike: isArnLike,
  BinaryEquals: (wanted, actual) => Buffer.from(textOf(wanted), "base64").equals(Buffer.from(actual, "base64")),
  Bool: equalsIgnoringCase,
  IpAddress: isInRange,
  ...orderings("Numeric", numberIn),
  ...orderings("Date", timeIn),
};

const OPERATOR = /^(?:(ForAnyValue|ForAllValues):)?(String|Arn|Numeric|Date|)(Not(?=[EIL]))?(\w*?)(IfExists)?$/;

function holds(operator: string, key: string, wanted: Json, keys: ConditionKeys): Verdict {
  const actual = valuesOf(keys, key);
  if (!actual) return undefined;
  if (operator === "Null") return anyOf(wanted, keys, (one) => equalsIgnoringCase(one, String(actual.length === 0)));
  const [, quantifier, family = "", negated, relation = "", ifExists] = OPERATOR.exec(operator) ?? [];
  const compare = own(COMPARISONS, family + relation);
  if (!compare) return undefined;
  if (ifExists && actual.length === 0) return true;
  const verdicts = actual.map((value) => {
    const matched = anyOf(wanted, keys, (pattern) => compare(pattern, value));
    return negated ? not(matched) : matched;
  });
  const needsAll = quantifier ? quantifier === "ForAllValues" : negated !== undefined;
  return needsAll ? all(verdicts) : not(all(verdicts.map(not)));
}

export function conditionHolds(condition: Json, keys: ConditionKeys): Verdict {
  const verdicts = entriesOf(condition)?.flatMap(
    ([operator, tests]) => entriesOf(tests)?.map(([key, wanted]) => holds(operator, key, wanted, keys)) ?? [undefined],
  );
  return verdicts && all(verdicts);
}
