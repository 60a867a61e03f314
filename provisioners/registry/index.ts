// The type registry: for each resource type, how to validate, name and replace it. It calls no service, so the gateway
// uses it too.
import type { Json, JsonObject } from "../../common/json.js";
import { textAt } from "../../common/values.js";
import type { PropertyProblem, ResourceType } from "../../crds/resource-type.js";
import { coerceProperties } from "./coerce.js";
import { violations } from "./constraints.js";
import { identifierNames, isImportable } from "./identifiers.js";
import { identify } from "./identity.js";
import { suggestionFor } from "./nearest-type.js";
import { validatePrivate } from "./private-validation.js";
import { brokenLimit, brokenServiceLimit } from "./problems.js";
import { needsReplacement, recreation } from "./replacement.js";
import { secureReferencePaths } from "./secure-references.js";
import { withStackTags } from "./tags.js";
import type { TypeModel } from "./type-model.js";
import { Validator } from "./validate.js";

export { typeNames } from "./load.js";
export { nearestType } from "./nearest-type.js";

function validate(model: TypeModel, properties: JsonObject, isPending: (value: Json) => boolean): PropertyProblem[] {
  // A transform validates its own types, such as AWS::Serverless::Function, and our schemas for those lag behind it.
  if (model.schema.transform) return [];
  const check = (): PropertyProblem[] => [
    ...new Validator(model, isPending).validate(properties),
    ...violations(model, "schema", properties, isPending).map(brokenLimit),
  ];
  return model.version ? validatePrivate(model, properties, isPending, check) : check();
}

/** A private type's handlers are given the stack's tags apart from its properties. */
function takesTags({ schema, version }: TypeModel): boolean {
  return version
    ? (version.document.tagging?.taggable ?? version.document.taggable ?? true)
    : schema.tags !== undefined;
}

function buildType(model: TypeModel): ResourceType {
  const { schema, override } = model;
  const { name } = schema;
  return {
    name,
    known: model.known && !schema.transform,
    suggestion: () => suggestionFor(name, schema.transform),
    identifier: isImportable(model) ? identifierNames(model) : undefined,
    takesTags: takesTags(model),
    supportsSnapshot: override.snapshot !== undefined,
    checksConsistency: override.checksConsistency,
    secureReferencePaths: secureReferencePaths(name),
    validate: (properties, isPending) => validate(model, properties, isPending),
    hasAttribute: (attribute) =>
      Object.hasOwn(schema.attributes, attribute) ||
      (override.propertiesAreAttributes === true && Object.hasOwn(schema.properties, attribute)) ||
      (override.attributePattern?.test(attribute) ?? false),
    changingAttributes: override.changingAttributes,
    hasProperty: (property) => Object.hasOwn(schema.properties, property),
    recreation: (property, before, after) => recreation(model, property, before, after),
    needsReplacement: (before, after) => needsReplacement(model, before, after),
    deletesBeforeReplacing: schema.deletesBeforeReplacing,
    updateRefusal: override.updateRefusal,
    identify: (properties, placement) => identify(model.naming, properties, placement),
    defaultDeletionPolicy: (properties) => (override.snapshotsByDefault?.(properties) ? "Snapshot" : "Delete"),
    capability: (properties) => override.capability?.(properties),
  };
}

const types = new WeakMap<TypeModel, ResourceType>();

export function resourceTypeOf(model: TypeModel): ResourceType {
  const type = types.get(model) ?? buildType(model);
  types.set(model, type);
  return type;
}

/** Valid properties as a provisioner gets them: coerced to the schema's types, and with the stack's tags. */
export function prepareProperties(
  model: TypeModel,
  properties: JsonObject,
  stackTags: Record<string, string>,
): JsonObject {
  return withStackTags(model.schema, coerceProperties(model, properties), stackTags);
}

/** The limits of the service's API that the properties break. Many handlers do not send an empty value, so it passes. */
export function serviceProblems(model: TypeModel, properties: JsonObject): PropertyProblem[] {
  const isEmpty = (value: Json): boolean => value === "" || (Array.isArray(value) && value.length === 0);
  return violations(model, "service", properties, isEmpty).map(brokenServiceLimit);
}

export function givesName(model: TypeModel, properties: JsonObject): boolean {
  return textAt(properties, model.naming.property ?? "") !== undefined;
}
