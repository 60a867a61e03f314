// A module's template fragment, and what AWS does not allow in one.
import type { Json, JsonObject } from "../../common/json.js";
import { asMap } from "../../common/values.js";
import { bracketed, formatError } from "../errors.js";
import { readDocument } from "../template/document.js";
import { isObject } from "../values.js";

const SECTIONS = ["AWSTemplateFormatVersion", "Description", "Metadata", "Parameters"];
/** The sections whose members go into the template that uses the module. */
export const MERGED_SECTIONS = ["Mappings", "Conditions", "Resources", "Outputs"];
const FORBIDDEN_TYPES: Json[] = ["AWS::CloudFormation::Stack", "AWS::CloudFormation::Macro"];
const FORBIDDEN_FUNCTIONS = ["Fn::ImportValue", "Fn::Transform"];

function checkFunctions(node: Json): void {
  if (typeof node !== "object" || node === null) return;
  for (const [key, child] of Object.entries(node)) {
    if (FORBIDDEN_FUNCTIONS.includes(key)) throw formatError(`A module cannot use ${key}.`);
    checkFunctions(child);
  }
}

function membersOf(fragment: JsonObject, section: string): [string, JsonObject][] {
  const { [section]: members = {} } = fragment;
  if (!isObject(members)) throw formatError(`The ${section} of a module must be an object.`);
  return Object.entries(members).map(([name, member]) => [name, asMap(member)]);
}

export function parseFragment(text: string): JsonObject {
  const fragment = readDocument(text);
  if (!isObject(fragment)) throw formatError("unsupported structure.");
  const unknown = Object.keys(fragment).filter((key) => ![...SECTIONS, ...MERGED_SECTIONS].includes(key));
  if (unknown.length > 0) throw formatError(`A module cannot have the sections ${bracketed(unknown)}.`);
  const resources = membersOf(fragment, "Resources");
  if (resources.length === 0) throw formatError("At least one Resources member must be defined.");
  for (const [name, { Type }] of [...resources, ...membersOf(fragment, "Parameters")]) {
    if (typeof Type !== "string") throw formatError(`${name} must have a Type.`);
    if (FORBIDDEN_TYPES.includes(Type)) throw formatError(`A module cannot have a resource of the type ${Type}.`);
  }
  const [exported] = membersOf(fragment, "Outputs").find(([, { Export }]) => Export !== undefined) ?? [];
  if (exported !== undefined) throw formatError(`A module cannot export its output ${exported}.`);
  checkFunctions(fragment);
  return fragment;
}
