// A resource's primary identifier, by which Cloud Control and an import name it. It is often not its `Ref`.
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asText, textAt } from "../../common/values.js";
import type { TypeModel } from "./type-model.js";

/** These types are steps of a deployment, with no lasting resource in a service to identify. */
const STEPS = ["CustomResource", "Stack", "WaitCondition", "WaitConditionHandle"].map(
  (name) => `AWS::CloudFormation::${name}`,
);

/** Whether its resources can be checked for drift, imported, moved, and changed through Cloud Control. */
export function isImportable({ takesAnyProperty, schema }: TypeModel): boolean {
  return !takesAnyProperty && !schema.transform && !STEPS.includes(schema.name);
}

export function identifierNames({ schema: { identifier } }: TypeModel): string[] {
  return identifier.length > 0 ? identifier : ["Id"];
}

interface Known {
  physicalId: string;
  name?: string;
  properties: JsonObject;
  attributes?: JsonObject;
}

/** The values of the resource's primary identifier, in the order of `identifierNames`. */
export function identifierValues(model: TypeModel, { physicalId, name, properties, attributes }: Known): string[] {
  const { schema, naming, override } = model;
  return identifierNames(model).map((part) => {
    const path = part.replaceAll("/", ".");
    const known = asText(own(attributes, path)) ?? textAt(properties, path);
    if (path === naming.property) return name ?? known ?? physicalId;
    if (!override.ref && schema.ref.join() === part) return physicalId;
    const inRef = schema.ref.length > 1 ? physicalId.split("|")[schema.ref.indexOf(part)] : undefined;
    const isOptional = schema.identifier.length > 1 && Object.hasOwn(schema.properties, part);
    return known ?? inRef ?? (isOptional ? "" : physicalId);
  });
}

/** Takes the values joined by "|", or a JSON object of them. Undefined if there are not as many as the type has. */
export function parseIdentifier(model: TypeModel, text: string): Record<string, string> | undefined {
  const names = identifierNames(model);
  let values: (string | undefined)[] = names.length > 1 ? text.split("|") : [text];
  try {
    if (text.startsWith("{")) values = names.map((name) => asText(own(JSON.parse(text) as JsonObject, name)));
  } catch {
    return undefined;
  }
  if (values.length !== names.length || values.includes(undefined)) return undefined;
  return Object.fromEntries(names.map((name, index) => [name, values[index] ?? ""]));
}

export function joinIdentifier(model: TypeModel, identifier: Record<string, string>): string {
  return identifierNames(model)
    .map((name) => own(identifier, name))
    .join("|");
}
