// Puts the contents of each module in its place. What a module holds gets the module's logical id in front of its name.
import type { Json, JsonObject } from "../../common/json.js";
import { mapValues, own, without } from "../../common/records.js";
import { asMap, textAt, textsIn } from "../../common/values.js";
import { Budget } from "../budget.js";
import { bracketed, formatError, Refusal } from "../errors.js";
import { moduleTypeOf } from "../template/model.js";
import { isObject } from "../values.js";
import { MERGED_SECTIONS, parseFragment } from "./fragment.js";
import { MODULE_METADATA, moduleInfoIn } from "./info.js";
import { renamed, renamedMember, type Renaming } from "./renaming.js";

/** AWS's limit. */
const MAX_DEPTH = 3;
/** A resource of the module that has none of its own takes the module's. */
const INHERITED = ["DeletionPolicy", "UpdateReplacePolicy", "CreationPolicy", "UpdatePolicy"];

/** The fragment of a module's default version. Undefined if the account has no such module. */
export type FragmentOf = (typeName: string) => string | undefined;

type Sections = Record<string, JsonObject>;

/** One use of a module. */
interface Use {
  logicalId: string;
  type: string;
  declaration: JsonObject;
  /** With its own modules expanded. */
  fragment: JsonObject;
}

function argumentsOf({ logicalId, type, declaration, fragment }: Use): JsonObject {
  const [given, parameters] = [asMap(declaration.Properties), asMap(fragment.Parameters)];
  const refuse = (why: string): Refusal => new Refusal(`Module ${logicalId} (${type}) ${why}`);
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(parameters, name));
  if (unknown.length > 0) throw refuse(`has no parameters ${bracketed(unknown)}`);
  return mapValues(parameters, (parameter, name) => {
    const { Default, Type } = asMap(parameter);
    const written = own(given, name);
    const value = asMap(written).Ref === "AWS::NoValue" ? (Default ?? written) : (written ?? Default);
    if (value === undefined) throw refuse(`needs a value for its parameter ${name}`);
    const isList = typeof Type === "string" && /^(CommaDelimitedList|List<)/.test(Type);
    return isList && typeof value === "string" ? value.split(",").map((item) => item.trim()) : value;
  });
}

function renamingFor(use: Use, budget: Budget): Renaming {
  const given = argumentsOf(use);
  const within = (section: string, name: string): string =>
    Object.hasOwn(asMap(use.fragment[section]), name.replace(/\..*/s, "")) ? use.logicalId + name : name;
  return {
    parameter(name) {
      const value = own(given, name);
      budget.spendOn(value);
      return value;
    },
    resource: (dotted) => within("Resources", dotted),
    dependency: (name) => [within("Resources", name)],
    condition: (name) => within("Conditions", name),
    mapping: (name) => within("Mappings", name),
  };
}

function asPartOf({ logicalId, type, declaration }: Use, resource: JsonObject): JsonObject {
  const inner = moduleInfoIn(resource.Metadata);
  const info = {
    TypeHierarchy: [type, inner?.TypeHierarchy ?? []].flat().join("/"),
    LogicalIdHierarchy: [logicalId, inner?.LogicalIdHierarchy ?? []].flat().join("/"),
  };
  const dependsOn = [...new Set([...textsIn(declaration.DependsOn), ...textsIn(resource.DependsOn)])];
  return {
    ...resource,
    ...Object.fromEntries(Object.entries(declaration).filter(([key]) => INHERITED.includes(key) && !(key in resource))),
    ...(dependsOn.length > 0 && { DependsOn: dependsOn }),
    Metadata: { ...asMap(declaration.Metadata), ...asMap(resource.Metadata), [MODULE_METADATA]: info },
  };
}

/** The module's own Condition holds for all that it contains. */
function applyCondition({ logicalId, declaration }: Use, contents: Sections): void {
  const outer = textAt(declaration, "Condition");
  if (outer === undefined) return;
  const { Conditions = {}, Resources = {}, Outputs = {} } = contents;
  for (const member of [...Object.values(Resources), ...Object.values(Outputs)].filter(isObject) as JsonObject[]) {
    const inner = textAt(member, "Condition");
    member.Condition = inner === undefined ? outer : `${inner}And${logicalId}`;
    if (inner !== undefined)
      Conditions[`${inner}And${logicalId}`] = { "Fn::And": [{ Condition: outer }, { Condition: inner }] };
  }
}

function contentsOf(use: Use, budget: Budget): Sections {
  budget.spendOn(use.fragment);
  const renaming = renamingFor(use, budget);
  const rewritten = (section: string, member: Json): Json => {
    if (section === "Mappings") return member;
    if (section === "Conditions") return renamed(member, renaming);
    const inner = renamedMember(member, renaming);
    if (section === "Outputs") return inner;
    budget.spendOn(without(use.declaration, ["Properties"]));
    return asPartOf(use, asMap(inner));
  };
  const membersOf = (section: string): [string, Json][] =>
    Object.entries(asMap(use.fragment[section])).map(([name, member]) => [
      use.logicalId + name,
      rewritten(section, member),
    ]);
  const contents = Object.fromEntries(
    MERGED_SECTIONS.map((section) => [section, Object.fromEntries(membersOf(section))]),
  );
  applyCondition(use, contents);
  return contents;
}

/** From outside, a module's resource is `ModuleResource` or `Module.Resource`, and the module stands for them all. */
function seenFromOutside(resourcesByModule: Map<string, string[]>): Renaming {
  const all = new Set([...resourcesByModule.values()].flat());
  const resource = (dotted: string): string => {
    const parts = dotted.split(".");
    for (let count = 2; resourcesByModule.has(parts[0] ?? "") && count <= MAX_DEPTH + 1; count++) {
      const logicalId = parts.slice(0, count).join("");
      if (all.has(logicalId)) return [logicalId, ...parts.slice(count)].join(".");
    }
    return dotted;
  };
  return { resource, dependency: (name) => resourcesByModule.get(name) ?? [resource(name)] };
}

class Expansion {
  private readonly budget = Budget.forTransforms();
  private readonly fragments = new Map<string, JsonObject | undefined>();

  constructor(private readonly fragmentOf: FragmentOf) {}

  expand(document: JsonObject, depth: number): JsonObject {
    const uses = Object.entries(asMap(document.Resources)).flatMap(([logicalId, member]): Use[] => {
      const type = moduleTypeOf(member);
      const fragment = type === undefined ? undefined : this.fragment(type, depth + 1);
      return type && fragment ? [{ logicalId, type, declaration: asMap(member), fragment }] : [];
    });
    if (uses.length === 0) return document;
    const sections: Sections = Object.fromEntries(MERGED_SECTIONS.map((name) => [name, { ...asMap(document[name]) }]));
    sections.Resources = without(
      sections.Resources ?? {},
      uses.map(({ logicalId }) => logicalId),
    );
    const resourcesByModule = new Map<string, string[]>();
    for (const use of uses) {
      const contents = contentsOf(use, this.budget);
      resourcesByModule.set(use.logicalId, Object.keys(contents.Resources ?? {}));
      for (const [name, members] of Object.entries(sections)) this.merge(use, members, contents[name]);
    }
    const outside = seenFromOutside(resourcesByModule);
    for (const name of ["Resources", "Outputs"])
      sections[name] = mapValues(sections[name] ?? {}, (member) => renamedMember(member, outside));
    return {
      ...document,
      ...Object.fromEntries(Object.entries(sections).filter(([, one]) => Object.keys(one).length > 0)),
    };
  }

  private merge({ logicalId }: Use, members: JsonObject, added: JsonObject = {}): void {
    for (const [name, member] of Object.entries(added)) {
      if (Object.hasOwn(members, name))
        throw formatError(`The module ${logicalId} makes ${name}, which exists already.`);
      members[name] = member;
    }
  }

  private fragment(type: string, depth: number): JsonObject | undefined {
    const key = `${type} ${depth}`;
    const text = this.fragments.has(key) ? undefined : this.fragmentOf(type);
    if (text !== undefined && depth > MAX_DEPTH)
      throw formatError(`Modules nest at most ${MAX_DEPTH} deep, and ${type} is deeper.`);
    if (text !== undefined) this.fragments.set(key, this.expand(parseFragment(text), depth));
    return this.fragments.get(key);
  }
}

/** A module that the account lacks stays as it is, like any type that is not known. */
export function expandModules(document: JsonObject, fragmentOf: FragmentOf): JsonObject {
  return new Expansion(fragmentOf).expand(document, 0);
}
