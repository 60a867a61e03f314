// Validates a private type's properties. Its schema is user input, so the work has a time limit.
import { type Schema, Validator } from "@cfworker/json-schema";
import type { Json, JsonObject } from "../../common/json.js";
import { finishesWithin } from "../../common/patterns/match.js";
import { without } from "../../common/records.js";
import type { PropertyProblem } from "../../crds/resource-type.js";
import { coerceProperties } from "./coerce.js";
import type { TypeModel } from "./type-model.js";

const TIMEOUT_MS = 1000;
/** After a timeout the type's resources fail at once for this long, or a large stack would cost a second for each. */
const PENALTY_MS = 60_000;
/** The keywords that the first pass knows nothing of. */
const FURTHER = new Set([
  ...["oneOf", "anyOf", "allOf", "not", "dependencies", "const", "uniqueItems", "contains", "multipleOf"],
  ...["exclusiveMinimum", "exclusiveMaximum", "minProperties", "maxProperties", "additionalProperties"],
]);

const slowUntil = new WeakMap<TypeModel, number>();

function problem(path: string[], message: string): PropertyProblem {
  const pointer = ["#", ...path].join("/");
  return { kind: "type", path, message: `${pointer}: ${message}`, handlerMessage: `${pointer}: ${message}` };
}

/** Checks a document against the whole of a JSON Schema, but for its patterns, which are in Java's syntax. */
function schemaProblems(schema: JsonObject, document: Json): (PropertyProblem & { keyword: string })[] {
  const copy = JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === "pattern" && typeof value === "string" ? undefined : value,
  ) as Schema;
  return new Validator(copy, "7", false).validate(document).errors.map(({ keyword, instanceLocation, error }) => ({
    ...problem(instanceLocation.split("/").slice(1), error),
    keyword,
  }));
}

function furtherProblems(model: TypeModel, properties: JsonObject): PropertyProblem[] {
  const document = without(model.version?.document as JsonObject, ["additionalProperties", "handlers", "$id"]);
  try {
    return schemaProblems(document, coerceProperties(model, properties)).filter(({ keyword }) => FURTHER.has(keyword));
  } catch {
    // A key pattern in syntax that only Java has.
    return [];
  }
}

function hasPending(value: Json, isPending: (value: Json) => boolean): boolean {
  if (typeof value !== "object" || value === null) return isPending(value);
  return Object.values(value).some((member) => hasPending(member, isPending));
}

/** `firstPass` makes the checks that AWS's own types get. */
export function validatePrivate(
  model: TypeModel,
  properties: JsonObject,
  isPending: (value: Json) => boolean,
  firstPass: () => PropertyProblem[],
): PropertyProblem[] {
  let problems: PropertyProblem[] | undefined;
  if ((slowUntil.get(model) ?? 0) < Date.now()) {
    const before = process.cpuUsage();
    const outcome = finishesWithin(TIMEOUT_MS, () => {
      const first = firstPass();
      problems = first.length > 0 || hasPending(properties, isPending) ? first : furtherProblems(model, properties);
    });
    // The machine was busy with something else.
    if (outcome === "timeout" && process.cpuUsage(before).user < (TIMEOUT_MS * 1000) / 4)
      return validatePrivate(model, properties, isPending, firstPass);
    if (outcome === "timeout") slowUntil.set(model, Date.now() + PENALTY_MS);
  }
  return problems ?? [problem([], `Stackyard: the schema of ${model.schema.name} takes too long to check.`)];
}

/** For a type's configuration. */
export function documentProblems(schema: JsonObject, document: JsonObject): string[] {
  let problems: string[] | undefined;
  finishesWithin(TIMEOUT_MS, () => {
    problems = schemaProblems(schema, document).map(({ message }) => message);
  });
  return problems ?? ["Stackyard: the type's schema cannot be checked, or takes too long."];
}
