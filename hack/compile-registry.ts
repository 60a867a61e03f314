// Compiles the resource schemas of @aws-cdk/aws-service-spec into dist/registry/, one JSON file for each service. The
// whole database is slow and large to load, so at run time Stackyard reads only the files that it needs. What the
// database lacks, such as patterns, comes from schema-supplements.generated.json.
import { readFileSync } from "node:fs";
import { loadAwsServiceSpecSync } from "@aws-cdk/aws-service-spec";
import type { Attribute, Property, PropertyType, Resource, ResourceProperties } from "@aws-cdk/service-spec-types";
import { mapValues } from "../common/records.js";
import { type Definition, EVERY_MEMBER, type Shape, type TypeSchema } from "../provisioners/registry/schema.js";
import type { Supplement } from "./generators/schema-supplements.js";
import { writeRegistryFile } from "./registry-files.js";

const database = loadAwsServiceSpecSync();
const supplements = JSON.parse(
  readFileSync(new URL("schema-supplements.generated.json", import.meta.url), "utf8"),
) as Record<string, Supplement | undefined>;

function propertiesOf(definitionId: string): ResourceProperties {
  return database.get("typeDefinition", definitionId).properties;
}

/** Compiles one resource type's property types into Shapes. Nested definitions are numbered in order of first use. */
class ShapeCompiler {
  readonly definitions: Definition[] = [];
  private readonly indexes = new Map<string, number>();

  definition(properties: ResourceProperties): Definition {
    return {
      properties: mapValues(properties, (property) => this.shapeWithPreviousTypes(property)),
      required: Object.keys(properties).filter((name) => properties[name]?.required),
    };
  }

  shape(type: PropertyType): Shape {
    switch (type.type) {
      case "string":
      case "integer":
        return { kind: type.type, allowed: type.allowedValues?.map(String) };
      case "date-time":
        return { kind: "string" };
      case "null":
        return { kind: "json" };
      case "array":
        return { kind: "list", member: this.shape(type.element) };
      case "map":
        return { kind: "map", member: this.shape(type.element) };
      case "union":
        return { kind: "union", options: type.types.map((option) => this.shape(option)) };
      case "ref":
        return { kind: "object", definition: this.indexOf(type.reference.$ref) };
      default:
        return { kind: type.type };
    }
  }

  /** A union of the property's current type, first, and its previous ones, since AWS keeps old templates working. */
  private shapeWithPreviousTypes({ type, previousTypes = [] }: Attribute): Shape {
    return this.shape(previousTypes.length === 0 ? type : { type: "union", types: [type, ...previousTypes] });
  }

  private indexOf(definitionId: string): number {
    let index = this.indexes.get(definitionId);
    if (index === undefined) {
      index = this.indexes.size;
      this.indexes.set(definitionId, index);
      this.definitions[index] = this.definition(propertiesOf(definitionId));
    }
    return index;
  }
}

/** The definitions that a type refers to, each with one EVERY_MEMBER step for each list or map on the way. */
function nestedDefinitions(type: PropertyType, steps: string[] = []): { id: string; steps: string[] }[] {
  if (type.type === "ref") return [{ id: type.reference.$ref, steps }];
  if (type.type === "union") return type.types.flatMap((option) => nestedDefinitions(option, steps));
  return "element" in type ? nestedDefinitions(type.element, [...steps, EVERY_MEMBER]) : [];
}

/**
 * The database marks every definition beneath a create-only property as causing replacement. A mutable property can
 * share such a definition, and must not inherit those marks.
 */
function definitionsBeneathCreateOnly(resource: Resource): Set<string> {
  const found = new Set<string>();
  const visit = (property: Property): void => {
    for (const { id } of nestedDefinitions(property.type)) {
      if (found.has(id)) continue;
      found.add(id);
      Object.values(propertiesOf(id)).forEach(visit);
    }
  };
  Object.values(resource.properties)
    .filter((property) => property.causesReplacement === "yes")
    .forEach(visit);
  return found;
}

function replacementPaths(resource: Resource, flag: "yes" | "maybe"): string[][] {
  const ignored = definitionsBeneathCreateOnly(resource);
  const search = (properties: ResourceProperties, ancestors: string[]): string[][] =>
    Object.entries(properties).flatMap(([name, property]) => {
      if (property.causesReplacement === flag) return [[name]];
      return nestedDefinitions(property.type)
        .filter(({ id }) => !ignored.has(id) && !ancestors.includes(id) && leadsToFlag(id))
        .flatMap(({ id, steps }) =>
          search(propertiesOf(id), [...ancestors, id]).map((rest) => [name, ...steps, ...rest]),
        );
    });
  return search(resource.properties, []);
}

/**
 * Whether any property beneath a definition can cause replacement. This keeps the search out of large recursive
 * definitions, such as WAF's statements, whose paths are too many to list.
 */
function leadsToFlag(definitionId: string, seen = new Set<string>()): boolean {
  if (seen.has(definitionId)) return false;
  seen.add(definitionId);
  return Object.values(propertiesOf(definitionId)).some(
    ({ causesReplacement = "no", type }) =>
      causesReplacement !== "no" || nestedDefinitions(type).some(({ id }) => leadsToFlag(id, seen)),
  );
}

function tagging({ tagInformation, properties }: Resource): TypeSchema["tags"] {
  if (!tagInformation) return undefined;
  const property = tagInformation.tagPropertyName;
  // Tags that are wrapped in an object fit none of the known forms.
  return properties[property]?.type.type === "ref" ? undefined : { property, form: tagInformation.variant };
}

const split = (path: string): string[] => path.split(".");

/** The database leaves some types' parents out of their identifiers, such as a model's `RestApiId`. */
function identifierOf({ primaryIdentifier = [] }: Resource, { identifier = [] }: Supplement): string[] {
  const isFuller = identifier.length > primaryIdentifier.length;
  return isFuller && primaryIdentifier.every((part) => identifier.includes(part)) ? identifier : primaryIdentifier;
}

function conditionalPaths(resource: Resource, { maybeReplacedBy = [] }: Supplement): string[][] {
  const paths = [...replacementPaths(resource, "maybe").map((path) => path.join(".")), ...maybeReplacedBy];
  return [...new Set(paths)].map(split).filter(([name = ""]) => name in resource.properties);
}

function compile(resource: Resource, arnService: string): TypeSchema {
  const shapes = new ShapeCompiler();
  const supplement = supplements[resource.cloudFormationType] ?? {};
  return {
    name: resource.cloudFormationType,
    ...shapes.definition(resource.properties),
    attributes: mapValues(resource.attributes, ({ type }) => shapes.shape(type)),
    definitions: shapes.definitions,
    identifier: identifierOf(resource, supplement),
    ref: resource.cfnRefIdentifier ?? resource.primaryIdentifier ?? [],
    arnTemplate: resource.arnTemplate?.replace(/^arn:aws:/, "arn:${Partition}:"),
    arnService,
    replacedBy: [...replacementPaths(resource, "yes"), ...(resource.additionalReplacementProperties ?? [])],
    maybeReplacedBy: conditionalPaths(resource, supplement),
    deletesBeforeReplacing: supplement.deletesBeforeReplacing,
    writeOnly: supplement.writeOnly?.map(split).filter(([name = ""]) => name in resource.properties),
    constraints: supplement.constraints,
    tags: tagging(resource),
    transform: resource.cloudFormationTransform,
  };
}

const fileByType: Record<string, string> = {};
for (const service of database.all("service")) {
  const resources = database.follow("hasResource", service).map(({ entity }) => entity);
  const arnService =
    resources.find(({ arnTemplate }) => arnTemplate)?.arnTemplate?.split(":")[2] ??
    service.shortName.replace(/v2$/, "");
  const schemas = resources.map((resource) => compile(resource, arnService));
  writeRegistryFile(service.name, schemas);
  for (const { name } of schemas) fileByType[name] = service.name;
}
writeRegistryFile("index", fileByType);
console.log(`Compiled ${Object.keys(fileByType).length} resource types`);
