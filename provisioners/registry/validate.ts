import { isJsonObject, type Json, type JsonObject } from "../../common/json.js";
import { MAX_PROBLEMS } from "../../common/max-problems.js";
import { own } from "../../common/records.js";
import type { PropertyProblem } from "../../crds/resource-type.js";
import { missingProperty, notAllowed, type Path, unknownProperty, wrongType } from "./problems.js";
import { toScalar } from "./scalars.js";
import { type Definition, definitionOf, type ScalarShape, type Shape } from "./schema.js";
import type { TypeModel } from "./type-model.js";

function dotted(path: Path): string {
  return path.filter((step) => typeof step === "string").join(".");
}

export function isUnchecked({ override }: TypeModel, path: Path): boolean {
  return override.unchecked?.includes(dotted(path)) ?? false;
}

/** Stops at MAX_PROBLEMS. Unknown properties do not count, because an account may tolerate them. */
function problemsIn<T>(members: Iterable<T>, check: (member: T) => PropertyProblem[]): PropertyProblem[] {
  const found: PropertyProblem[] = [];
  let count = 0;
  for (const member of members) {
    for (const problem of check(member)) {
      found.push(problem);
      if (problem.kind !== "unknown" && ++count >= MAX_PROBLEMS) return found;
    }
  }
  return found;
}

/** Checks the shape of properties: their names, types and allowed values. */
export class Validator {
  constructor(
    private readonly model: TypeModel,
    private readonly isPending: (value: Json) => boolean = () => false,
  ) {}

  validate(properties: JsonObject): PropertyProblem[] {
    return this.checkObject(this.model.schema, properties, [], this.model.takesAnyProperty);
  }

  check(shape: Shape, value: Json, path: Path): PropertyProblem[] {
    if (this.isPending(value) || isUnchecked(this.model, path)) return [];
    switch (shape.kind) {
      case "json":
        return [];
      case "union":
        return this.checkUnion(shape.options, value, path);
      case "list":
        if (!Array.isArray(value)) break;
        return problemsIn(value.entries(), ([index, member]) => this.check(shape.member, member, [...path, index]));
      case "map":
        if (!isJsonObject(value)) break;
        return problemsIn(Object.entries(value), ([key, member]) => this.check(shape.member, member, [...path, key]));
      case "object":
      case "tag":
        if (!isJsonObject(value)) break;
        // The `tag` shape is shared by all services, and some of them allow more keys than Key and Value.
        return this.checkObject(definitionOf(this.model.schema, shape), value, path, shape.kind === "tag");
      default:
        return this.checkScalar(shape, value, path);
    }
    return [wrongType(path, shape.kind, value)];
  }

  private checkScalar({ kind, allowed }: ScalarShape, value: Json, path: Path): PropertyProblem[] {
    const scalar = toScalar(kind, value);
    if (scalar === undefined) return [wrongType(path, kind, value)];
    const text = String(scalar);
    const matches = (option: string): boolean =>
      this.model.override.anyCaseEnums ? option.toLowerCase() === text.toLowerCase() : option === text;
    return allowed && !allowed.some(matches) ? [notAllowed(path, text, allowed)] : [];
  }

  private checkObject(definition: Definition, value: JsonObject, path: Path, isOpen: boolean): PropertyProblem[] {
    const given = Object.entries(value).flatMap(([name, member]) => {
      const shape = own(definition.properties, name);
      if (shape) return member === null ? [] : this.check(shape, member, [...path, name]);
      return isOpen || definition.isOpen || this.isTolerated([...path, name]) ? [] : [unknownProperty(path, name)];
    });
    const missing = definition.required.filter(
      (name) => (own(value, name) ?? null) === null && !isUnchecked(this.model, [...path, name]),
    );
    return [...given, ...missing.map((name) => missingProperty(path, name))];
  }

  /** AWS's schemas list attributes among the properties, so AWS accepts a template that sets one. */
  private isTolerated(path: Path): boolean {
    return Object.hasOwn(this.model.schema.attributes, dotted(path)) || isUnchecked(this.model, path);
  }

  /** When no option fits, the problems are those of the option that the author most likely meant. */
  private checkUnion(options: Shape[], value: Json, path: Path): PropertyProblem[] {
    const outcomes: PropertyProblem[][] = [];
    for (const option of options) {
      const problems = this.check(option, value, path);
      if (problems.length === 0) return [];
      outcomes.push(problems);
    }
    const misfit = (problems: PropertyProblem[]): number =>
      problems[0]?.kind === "type" && problems[0].path.length === path.length ? Infinity : problems.length;
    return outcomes.reduce((best, problems) => (misfit(problems) < misfit(best) ? problems : best));
  }
}
