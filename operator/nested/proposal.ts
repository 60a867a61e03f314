// Turns the properties of an AWS::CloudFormation::Stack resource into its child Stack's spec.
import { digest } from "../../crds/names.js";
import type { Stack, StackSpec } from "../../crds/schemas/stack.js";
import { Refusal } from "../../engine/errors.js";
import { textOf } from "../../engine/functions/syntax.js";
import { childParameters, NESTED_STACK } from "../../engine/lifecycle/nested.js";
import { type Definition, refuseLostDefinition } from "../../engine/plan/definition.js";
import { isObject, reveal, type ValueObject } from "../../engine/values.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { prepareProperties } from "../../provisioners/registry/index.js";
import type { AwsAccess, HiddenValues, StackContext, Templates } from "../deps.js";
import { resolveReferences } from "../resources/dynamic-references.js";
import { readTemplateUrl } from "../service-reads.js";
import { storeParameters } from "../stacks/parameters.js";

/** A template may nest itself behind a condition. After this many levels it is taken to be endless. */
const MAX_REPEATS = 10;

interface ChildProposal {
  spec: Pick<
    StackSpec,
    "templateRef" | "parameters" | "parametersFrom" | "tags" | "notificationARNs" | "timeoutInMinutes"
  >;
  /** The parameters that a preview cannot know yet. */
  pendingKeys: string[];
  lineage: string[];
}

/**
 * A lineage has one `<template>:<digest of parameters>` for each ancestor. The same link twice means an endless
 * recursion.
 */
function extendLineage(lineage: string[], templateRef: string, parameters: ValueObject, url: string): string[] {
  const link = `${templateRef}:${digest(parameters)}`;
  const repeats = lineage.filter((ancestor) => ancestor.startsWith(`${templateRef}:`)).length;
  if (lineage.includes(link) || repeats >= MAX_REPEATS)
    throw new Refusal(`Stackyard: the template ${url} nests itself, and the recursion does not end.`);
  return [...lineage, link];
}

export function lineageOf({ spec }: Stack): string[] {
  return spec.parent?.lineage ?? [];
}

/** Reads the child's template, and stores it and the hidden parameters. */
export async function proposeChild(
  { deps, stack, identity }: StackContext<AwsAccess & HiddenValues & Templates>,
  definition: Definition,
  lineage: string[],
): Promise<ChildProposal> {
  const { namespace } = stack.metadata;
  refuseLostDefinition(definition, NESTED_STACK);
  const { properties } = await resolveReferences({ connection: deps.connection, location: identity }, definition);
  const { TemplateURL, Tags, NotificationARNs, TimeoutInMinutes } = prepareProperties(
    PUBLIC_CATALOG.model(NESTED_STACK),
    reveal(properties),
    definition.tags ?? {},
  );
  if (TemplateURL === undefined) throw new Refusal("TemplateURL must be specified.");
  const templateRef = await deps.templates.put(
    namespace,
    await readTemplateUrl(deps.connection, identity, textOf(TemplateURL)),
  );
  const { given, texts, pendingKeys } = childParameters(properties);
  const tags = [Tags ?? []]
    .flat()
    .flatMap((tag) => (isObject(tag) ? [[textOf(tag.Key), textOf(tag.Value)] as const] : []));
  return {
    spec: {
      templateRef,
      ...(await storeParameters(deps, namespace, texts)),
      tags: Object.fromEntries(tags),
      notificationARNs: Array.isArray(NotificationARNs) ? NotificationARNs.map(textOf) : undefined,
      timeoutInMinutes: typeof TimeoutInMinutes === "number" && TimeoutInMinutes >= 1 ? TimeoutInMinutes : undefined,
    },
    pendingKeys,
    lineage: extendLineage(lineage, templateRef, given, textOf(TemplateURL)),
  };
}
