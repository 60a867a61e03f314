import type { Json, JsonObject } from "../../common/json.js";
import { bracketed, formatError, Refusal, templateError } from "../errors.js";
import { isObject } from "../values.js";
import { readDocument } from "./document.js";
import { LIMITS, modulesIn, type Template, type TemplateHeader } from "./model.js";
import { readParameter } from "./parameter-declaration.js";
import { checkReferences } from "./references.js";
import { optionalText, readMapping, readOutput, readResource, readRule, readSection } from "./sections.js";

const SECTIONS = [
  ...["AWSTemplateFormatVersion", "Description", "Metadata", "Transform", "Hooks"],
  ...["Parameters", "Rules", "Mappings", "Conditions", "Resources", "Outputs"],
];
const MAX_DESCRIPTION_BYTES = 1024;

function rejectNulls(node: Json, path: string): void {
  if (node === null) throw new Refusal(`[${path}] 'null' values are not allowed in templates`);
  if (typeof node !== "object") return;
  for (const [key, child] of Object.entries(node)) rejectNulls(child, `${path}/${key}`);
}

export function transformName(transform: Json): string {
  const name = isObject(transform) ? transform.Name : transform;
  if (name === undefined) throw new Refusal("Transforms defined as maps require Name key.");
  if (typeof name !== "string") throw new Refusal("Key Name of transform definition must be a string.");
  return name;
}

function embeddedTransforms(node: Json): Json[] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, child]) => (key === "Fn::Transform" ? child : embeddedTransforms(child)));
}

export function declaredTransforms(document: JsonObject): string[] {
  return [...new Set([...embeddedTransforms(document), ...[document.Transform ?? []].flat()].map(transformName))];
}

export function parseHeader(text: string): TemplateHeader {
  const document = readDocument(text);
  if (!isObject(document)) throw formatError("unsupported structure.");
  const version = optionalText(document, "AWSTemplateFormatVersion") ?? "2010-09-09";
  // The missing space is AWS's.
  if (version !== "2010-09-09") throw formatError(`${version} is not a supported value forAWSTemplateFormatVersion.`);
  const transforms = declaredTransforms(document);
  if (transforms.length === 0) rejectNulls(document, "");
  const description = optionalText(document, "Description");
  if (Buffer.byteLength(description ?? "") > MAX_DESCRIPTION_BYTES) {
    throw formatError(`'Description' length is greater than ${MAX_DESCRIPTION_BYTES}.`);
  }
  const parameters = readSection(document, "Parameters", readParameter);
  checkCount("Parameter", parameters.size, LIMITS.parameters);
  return { document, description, transforms, parameters };
}

function checkCount(noun: string, count: number, limit: number): void {
  if (count > limit) throw formatError(`${noun} count ${count} is greater than max allowed ${limit}`);
}

function checkSections(template: Template): void {
  const { document, resources, parameters, outputs, mappings } = template;
  if (resources.size === 0) throw formatError("At least one Resources member must be defined.");
  const unknown = Object.keys(document).filter((key) => !SECTIONS.includes(key));
  if (unknown.length > 0) throw new Refusal(`Invalid template property or properties ${bracketed(unknown)}`);
  if (resources.size > LIMITS.resources) {
    throw formatError(`Number of resources, ${resources.size}, is greater than maximum allowed, ${LIMITS.resources}`);
  }
  checkCount("Outputs", outputs.size, LIMITS.outputs);
  checkCount("Mappings", mappings.size, LIMITS.mappings);
  const clash = [...parameters.keys()].find((name) => resources.has(name));
  if (clash) throw templateError(`all parameters and resources must have unique names; ${clash} is both.`);
}

function withSections(header: TemplateHeader, document: JsonObject): Template {
  return {
    ...header,
    mappings: readSection(document, "Mappings", readMapping),
    conditions: readSection(document, "Conditions", (condition) => condition),
    rules: readSection(document, "Rules", readRule),
    resources: readSection(document, "Resources", readResource),
    outputs: readSection(document, "Outputs", readOutput),
  };
}

export function withoutBody(header: TemplateHeader): Template {
  return withSections(header, {});
}

/** A template with transforms has only its parameters: the rest means nothing until they have run. */
export function readBody(header: TemplateHeader): Template {
  if (header.transforms.length > 0) return withoutBody(header);
  const template = withSections(header, header.document);
  checkSections(template);
  return template;
}

/** A template that names a module is read as it stands if it can be, since a stack may hold a stub of that type. */
export function parseBody(header: TemplateHeader): Template {
  try {
    const template = readBody(header);
    checkReferences(template);
    return template;
  } catch (error) {
    if (error instanceof Refusal && modulesIn(header).length > 0) return { ...withoutBody(header), needsModules: true };
    throw error;
  }
}

export function parseTemplate(text: string): Template {
  return parseBody(parseHeader(text));
}
