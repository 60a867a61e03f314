// Finds the errors in a template that do not depend on its parameters, each with its path. The API reports only the
// first.
import type { Json, JsonObject } from "../../common/json.js";
import { MAX_PROBLEMS } from "../../common/max-problems.js";
import { own } from "../../common/records.js";
import type { Location } from "../../common/regions.js";
import type { TypeCatalog } from "../../crds/resource-type.js";
import { attempt, Refusal } from "../errors.js";
import { evaluate } from "../functions/evaluate.js";
import type { Scope } from "../functions/scope.js";
import { readDocument } from "../template/document.js";
import { modulesIn, type ResourceDeclaration, type Template, type TemplateHeader } from "../template/model.js";
import { readParameter } from "../template/parameter-declaration.js";
import { parseHeader, readBody } from "../template/parse.js";
import { childrenOf } from "../template/paths.js";
import { type Block, checkBlock, checkConditionsExist, checkReferences } from "../template/references.js";
import { readMapping, readOutput, readResource, readRule } from "../template/sections.js";
import { isObject } from "../values.js";
import { checkAttribute } from "./attributes.js";
import { compileAlone, trace } from "./blueprint.js";
import { define, defineOutput } from "./definition.js";
import { unrecognizedTypes } from "./unknown-types.js";
import { problemsOf } from "./validation.js";

export interface Problem {
  message: string;
  /** From the top of the document. Absent if the text is not well-formed. */
  path?: string[];
  /** It was found in the last stage, so the template's structure and references are sound. */
  isOfValue?: boolean;
}

const READERS: Record<string, (member: Json, name: string) => unknown> = {
  Parameters: readParameter,
  Mappings: readMapping,
  Rules: readRule,
  Resources: readResource,
  Outputs: readOutput,
};

/**
 * Finds an error's path from its message, which either has one, as in `[/Resources/Queue]`, or names a key of `node`.
 */
function placed({ message }: Refusal, node: Json, path: string[] = []): Problem {
  const spelt = /\[\/([^\]]+)\]/.exec(message)?.[1];
  if (spelt) return { message, path: spelt.split("/") };
  const words = message.split(/[^\w:]+|(?=AWSTemplateFormatVersion)/);
  const named = (parent: Json | undefined): string[] =>
    words.filter((word) => isObject(parent) && Object.hasOwn(parent, word)).slice(-1);
  const member = childrenOf(node).flatMap(([key, child]) =>
    path.length === 0 ? named(child).map((name) => [key, name]) : [],
  );
  return { message, path: [...path, ...(member[0] ?? named(node))] };
}

function refusalsOf(check: () => unknown, node: Json, path?: string[]): Problem[] {
  const result = attempt(check);
  return result instanceof Refusal ? [placed(result, node, path)] : [];
}

/** The smallest parts of `node` that `check` refuses. */
function innermost(node: Json, path: string[], check: (node: Json) => unknown): Problem[] {
  const result = attempt(() => check(node));
  if (!(result instanceof Refusal)) return [];
  const inner = childrenOf(node).flatMap(([key, child]) => innermost(child, [...path, key], check));
  return inner.length > 0 ? inner : [{ message: result.message, path }];
}

function memberProblems(document: JsonObject): Problem[] {
  return Object.entries(READERS).flatMap(([section, read]) =>
    childrenOf(isObject(own(document, section)) ? document[section] : {}).flatMap(([name, member]) =>
      refusalsOf(() => read(member, name), member, [section, name]),
    ),
  );
}

function referenceProblems(template: Template): Problem[] {
  const inBlock = (block: Block): Problem[] =>
    childrenOf(template.document[block]).flatMap(([name, member]) =>
      innermost(member, [block, name], (node) => checkBlock(block, [node], template)),
    );
  const inDependsOn = [...template.resources].flatMap(([name, { dependsOn }]) =>
    refusalsOf(() => checkBlock("Resources", [], template, dependsOn), null, ["Resources", name, "DependsOn"]),
  );
  const inConditions = (block: Block, members: Map<string, { condition?: string }>): Problem[] =>
    [...members].flatMap(([name, member]) =>
      refusalsOf(() => checkConditionsExist(block, [member], template), null, [block, name, "Condition"]),
    );
  return [
    ...(["Conditions", "Rules", "Resources", "Outputs"] as const).flatMap(inBlock),
    ...inDependsOn,
    ...inConditions("Resources", template.resources),
    ...inConditions("Outputs", template.outputs),
  ];
}

interface Checker {
  template: Template;
  scope: Scope;
  types: TypeCatalog;
}

function expressionProblems({ template, scope, types }: Checker, node: Json, path: string[]): Problem[] {
  return innermost(node, path, (part) => {
    evaluate(part, scope);
    for (const { logicalId, attribute } of trace(part, scope).references) {
      if (attribute !== undefined) checkAttribute(types(template.resources.get(logicalId)?.type ?? ""), attribute);
    }
  });
}

function resourceProblems(
  { scope, types }: Checker,
  logicalId: string,
  resource: ResourceDeclaration,
  node: Json,
): Problem[] {
  const [type, path] = [types(resource.type), ["Resources", logicalId]];
  if (!type.known) return [{ message: unrecognizedTypes([type.name], types).message, path: [...path, "Type"] }];
  const definition = attempt(() => define({ ...resource, logicalId, needs: [] }, type, {}, scope));
  if (definition instanceof Refusal) return [placed(definition, node, path)];
  // If `Properties` as a whole depends on a parameter, `define` gives `{}`, which must not be validated.
  const isKnown = isObject(evaluate(resource.properties, scope) ?? {});
  const problems = isKnown ? problemsOf(type, definition.properties, { unknownProperties: "fail" }) : [];
  return problems.map(({ message, path: inner }) => ({ message, path: [...path, "Properties", ...inner.map(String)] }));
}

function valueProblems(checker: Checker): Problem[] {
  const { template, scope } = checker;
  const inSection = <T extends { condition?: string }>(
    section: string,
    members: Map<string, T>,
    check: (name: string, member: T, node: Json) => Problem[],
  ): Problem[] =>
    childrenOf(template.document[section]).flatMap(([name, node]) => {
      const member = members.get(name);
      if (!member || (member.condition !== undefined && scope.condition(member.condition) === false)) return [];
      const found = expressionProblems(checker, node, [section, name]);
      return found.length > 0 ? found : check(name, member, node);
    });
  return [
    ...inSection("Resources", template.resources, (...member) => resourceProblems(checker, ...member)),
    ...inSection("Outputs", template.outputs, (name, output) =>
      refusalsOf(() => defineOutput(name, output, scope), null, ["Outputs", name]),
    ),
  ];
}

/**
 * Checks members, then references, then values. Errors of no single member, such as a cycle, come from compiling the
 * whole.
 */
function bodyProblems(header: TemplateHeader, location: Location, types: TypeCatalog): Problem[] {
  const members = memberProblems(header.document);
  if (members.length > 0) return members;
  const template = readBody(header);
  const references = referenceProblems(template);
  if (references.length > 0) return references;
  checkReferences(template);
  const { scope } = compileAlone({ ...template, resources: new Map(), outputs: new Map() }, location);
  const values = valueProblems({ template, scope, types }).map((problem) => ({ ...problem, isOfValue: true }));
  const whole = refusalsOf(() => compileAlone(template, location), header.document);
  return [...values, ...whole.filter(({ message }) => !values.some((one) => one.message === message))];
}

/** A template with transforms has only its header checked: the rest means nothing until they have run. */
export function lint(text: string, location: Location, types: TypeCatalog): Problem[] {
  const document = attempt(() => readDocument(text));
  if (document instanceof Refusal) return [{ message: document.message }];
  const parameters = isObject(document) ? memberProblems({ Parameters: document.Parameters ?? {} }) : [];
  if (parameters.length > 0) return parameters;
  const problems = attempt(() => {
    const header = parseHeader(text);
    return header.transforms.length > 0 || modulesIn(header).length > 0 ? [] : bodyProblems(header, location, types);
  });
  return problems instanceof Refusal ? [placed(problems, document)] : problems.slice(0, MAX_PROBLEMS);
}
