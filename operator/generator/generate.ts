// Reads the resources of a GeneratedTemplate, and writes the template that describes them.
import type { ResourceDetail } from "@aws-sdk/client-cloudformation";
import pLimit from "p-limit";
import { regionalArn } from "../../common/arns.js";
import type { JsonObject } from "../../common/json.js";
import { locate, type Location } from "../../common/regions.js";
import { asMap, asText } from "../../common/values.js";
import type { Generated, GeneratedTemplate, TemplateMember } from "../../crds/schemas/generator.js";
import { bracketed, Refusal, resourceNotFound } from "../../engine/errors.js";
import { type Described, withReferences } from "../../engine/generator/references.js";
import { readDocument } from "../../engine/template/document.js";
import { reveal } from "../../engine/values.js";
import { ProvisioningError } from "../../provisioners/provisioner.js";
import { identifierNames, isImportable, joinIdentifier } from "../../provisioners/registry/identifiers.js";
import { accountIdOf } from "../accounts.js";
import { catalogAt, refreshRegistry } from "../catalogs.js";
import { describe, readResource } from "../cloud-control/reads.js";
import type { Cached, KubeApi, Templates } from "../deps.js";
import type { InspectionDeps } from "../resources/inspection.js";
import { physicalIdOf, type ResourceScope } from "../resources/locating.js";
import { type Written, writtenProperties } from "./written-properties.js";

const CONCURRENCY = 8;
const POLICIES = { RETAIN: "Retain", DELETE: "Delete" };

export type GeneratorDeps = InspectionDeps & KubeApi & Templates & Cached<"stacks">;

type Outcome = (Described & Written & { type: string }) | { failure: string };

async function read(
  scope: ResourceScope<InspectionDeps>,
  { logicalId, type, identifier }: TemplateMember,
): Promise<Outcome> {
  const { model } = scope;
  if (!model.known || !isImportable(model)) return { failure: `The type ${type} is not supported.` };
  const names = identifierNames(model);
  if (names.some((name) => !Object.hasOwn(identifier, name)))
    return { failure: `The identifier of a ${type} must have the keys ${bracketed(names)}.` };
  const found = await readResource(scope, JSON.stringify(identifier));
  if (!found) return { failure: resourceNotFound(type, joinIdentifier(model, identifier)) };
  const { resource, inspection } = found;
  const { naming, schema } = model;
  return {
    ...{
      logicalId,
      type,
      ...writtenProperties(model, logicalId, JSON.parse(describe(found).Properties) as JsonObject),
    },
    physicalId: physicalIdOf(resource) ?? "",
    arn: Object.hasOwn(schema.attributes, "Arn") ? asText(reveal(inspection.attributes).Arn) : undefined,
    ownProperties: [naming.property, schema.tags?.property].filter((name) => name !== undefined),
  };
}

function asFailure(error: unknown): Outcome {
  if (error instanceof Refusal || error instanceof ProvisioningError) return { failure: error.message };
  throw error;
}

/** The template of the stack that the resources are added to, if there is one. */
async function baseOf(deps: GeneratorDeps, { metadata: { namespace }, spec }: GeneratedTemplate): Promise<JsonObject> {
  if (spec.stackId === undefined) return {};
  const { templateRef } =
    deps.stacks.inNamespace(namespace).find(({ status }) => status?.stackId === spec.stackId)?.status ?? {};
  const text = templateRef && (await deps.templates.get(namespace, templateRef));
  if (!text) throw new Refusal(`Stack with id ${spec.stackId} has no template.`);
  const base = asMap(readDocument(text));
  const clashes = spec.resources.filter(({ logicalId }) => Object.hasOwn(asMap(base.Resources), logicalId));
  if (clashes.length > 0)
    throw new Refusal(`The stack has the logical ids ${bracketed(clashes.map((one) => one.logicalId))} already.`);
  return base;
}

function bodyOf(
  { spec }: GeneratedTemplate,
  location: Location,
  base: JsonObject,
  found: (Described & Written & { type: string })[],
): string {
  const properties = withReferences(found);
  const policies = {
    DeletionPolicy: POLICIES[spec.deletionPolicy],
    UpdateReplacePolicy: POLICIES[spec.updateReplacePolicy],
  };
  const resources = found.map(
    ({ logicalId, type }) => [logicalId, { Type: type, ...policies, Properties: properties.get(logicalId) }] as const,
  );
  const parameters = {
    ...asMap(base.Parameters),
    ...Object.fromEntries(found.flatMap((one) => Object.entries(one.parameters))),
  };
  const template = {
    ...base,
    // `cdk migrate --from-path` finds the identifiers by this.
    Metadata: {
      ...asMap(base.Metadata),
      AWSToolsMetrics: { IaC_Generator: regionalArn(location, "cloudformation", `generatedTemplate/${spec.id}`) },
    },
    ...(Object.keys(parameters).length > 0 && { Parameters: parameters }),
    Resources: { ...asMap(base.Resources), ...Object.fromEntries(resources) },
  };
  return JSON.stringify(template, undefined, 2);
}

/** Throws a Refusal if the stack to start from is in the way. */
export async function generate(deps: GeneratorDeps, template: GeneratedTemplate): Promise<Generated> {
  const [{ namespace }, { region, resources: members }] = [template.metadata, template.spec];
  await refreshRegistry(deps, namespace);
  const [base, catalog] = [await baseOf(deps, template), catalogAt(deps, { namespace, region })];
  const location = locate(await accountIdOf(deps, namespace), region);
  const outcomes = await pLimit(CONCURRENCY).map(members, async (member) => {
    const outcome = await read({ deps, namespace, location, model: catalog.model(member.type) }, member).catch(
      asFailure,
    );
    return { member, outcome };
  });
  const found = outcomes.flatMap(({ outcome }) => ("failure" in outcome ? [] : outcome));
  const resources = outcomes.map(({ member, outcome }): ResourceDetail => ({
    ...{ LogicalResourceId: member.logicalId, ResourceType: member.type, ResourceIdentifier: member.identifier },
    ...("failure" in outcome
      ? { ResourceStatus: "FAILED", ResourceStatusReason: outcome.failure }
      : { ResourceStatus: "COMPLETE", ResourceStatusReason: "Resource details complete", Warnings: outcome.warnings }),
  }));
  return { resources, body: found.length > 0 ? bodyOf(template, location, base, found) : undefined };
}
