import { randomBytes } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { isJsonObject } from "../../../common/json.js";
import type { TypeCatalog } from "../../../crds/resource-type.js";
import { attempt, bracketed, Refusal } from "../../../engine/errors.js";
import { currentStatus } from "../../../engine/lifecycle/statuses.js";
import { compileAlone } from "../../../engine/plan/blueprint.js";
import { declaredResources, requiredCapability } from "../../../engine/plan/capabilities.js";
import { checkExpressions } from "../../../engine/plan/deployment.js";
import { checkTypesExist } from "../../../engine/plan/unknown-types.js";
import type { Template, TemplateHeader } from "../../../engine/template/model.js";
import { parseBody, parseHeader } from "../../../engine/template/parse.js";
import { display, MASK } from "../../../engine/values.js";
import type { LocationContext, StoreContext, WorkContext } from "../../context.js";
import { catalogFor, withModulesExpanded } from "../../extensions/catalog.js";
import type { PortsContext } from "../../ports.js";
import type { RequestContext } from "../../request-context.js";
import { requireChangeSet } from "../change-sets.js";
import { storedTemplate, templateIn, templateText } from "../documents.js";
import { awaitPickup } from "../settling.js";
import { unlessEmpty } from "../shapes.js";
import { requireSet } from "../stack-sets/sets.js";
import { MISSING, requireStack } from "../stacks.js";

async function sentHeader(
  context: StoreContext & PortsContext,
  input: api.ValidateTemplateInput,
): Promise<TemplateHeader> {
  const header = parseHeader(await templateText(context, input));
  const expanded = await withModulesExpanded(context, header);
  return expanded === undefined ? header : parseHeader(expanded);
}

/** Everything that can be checked with no parameter values. A transform may yet make sense of the rest. */
function checkAlone({ location }: LocationContext, header: TemplateHeader, types: TypeCatalog): Template | undefined {
  if (header.transforms.length > 0) return undefined;
  const template = parseBody(header);
  checkExpressions(compileAlone(template, location), types);
  return template;
}

/** A NoEcho parameter's default is masked only if the template `isDeployed`, and so was not sent by this caller. */
function summarize(
  header: TemplateHeader,
  types: TypeCatalog,
  { isDeployed = false } = {},
): Omit<api.ValidateTemplateOutput, "Parameters"> & { Parameters: api.ParameterDeclaration[] } {
  const required = requiredCapability(header, types);
  const expansion = header.transforms.length > 0 ? (["CAPABILITY_AUTO_EXPAND"] as const) : [];
  return {
    Description: header.description,
    Capabilities: unlessEmpty([...(required ? [required.capability] : []), ...expansion]),
    CapabilitiesReason: required && `The following resource(s) require capabilities: ${bracketed(required.types)}`,
    DeclaredTransforms: unlessEmpty(header.transforms),
    Parameters: [...header.parameters].map(([key, declaration]) => ({
      ParameterKey: key,
      ParameterType: declaration.type,
      DefaultValue: isDeployed && declaration.noEcho && declaration.default ? MASK : declaration.default,
      NoEcho: declaration.noEcho,
      Description: declaration.description,
      ParameterConstraints: { AllowedValues: declaration.allowedValues },
    })),
  };
}

export async function ValidateTemplate(
  input: api.ValidateTemplateInput,
  context: StoreContext & PortsContext,
): Promise<api.ValidateTemplateOutput> {
  const header = await sentHeader(context, input);
  const { types } = await catalogFor(context, header);
  const template = checkAlone(context, header, types);
  if (template) checkTypesExist(template, { types, settings: context.account.settings });
  return summarize(header, types);
}

/** Stackyard has no prices. The link has AWS's form, but the calculator has no estimate under its id. */
export async function EstimateTemplateCost(
  input: api.EstimateTemplateCostInput,
  context: StoreContext & PortsContext,
): Promise<api.EstimateTemplateCostOutput> {
  await ValidateTemplate(input, context);
  return { Url: `https://calculator.aws/#/estimate?id=cloudformation/${randomBytes(20).toString("hex")}` };
}

async function headerToSummarize(input: api.GetTemplateSummaryInput, context: RequestContext): Promise<TemplateHeader> {
  if (input.StackSetName) {
    const { set, state } = await requireSet(context, { ...input, StackSetName: input.StackSetName });
    return parseHeader(await storedTemplate(context, set.metadata.namespace, state.definition?.templateRef));
  }
  if (input.StackName === undefined) return sentHeader(context, input);
  const stack = await awaitPickup(context, await requireStack(context, input.StackName, MISSING.withId));
  if (currentStatus(stack) === "REVIEW_IN_PROGRESS")
    throw new Refusal("GetTemplateSummary cannot be called on REVIEW_IN_PROGRESS stacks.");
  const original = parseHeader(await templateText(context, { ...input, UsePreviousTemplate: true }, stack));
  if (!stack.status?.originalTemplateRef) return original;
  const processed = await storedTemplate(context, stack.metadata.namespace, stack.status.templateRef);
  return { ...parseHeader(processed), transforms: original.transforms };
}

function identifierSummaries({ document }: TemplateHeader, types: TypeCatalog): api.ResourceIdentifierSummary[] {
  const resources = Object.entries(isJsonObject(document.Resources) ? document.Resources : {});
  const typed = resources.flatMap(([logicalId, body]) =>
    isJsonObject(body) && typeof body.Type === "string" ? { logicalId, type: body.Type } : [],
  );
  return [...new Set(typed.map(({ type }) => type))].flatMap((ResourceType) => {
    const ResourceIdentifiers = types(ResourceType).identifier;
    const LogicalResourceIds = typed.filter(({ type }) => type === ResourceType).map(({ logicalId }) => logicalId);
    return ResourceIdentifiers ? { ResourceType, LogicalResourceIds, ResourceIdentifiers } : [];
  });
}

export async function GetTemplateSummary(
  input: api.GetTemplateSummaryInput,
  context: RequestContext,
): Promise<api.GetTemplateSummaryOutput> {
  const header = await headerToSummarize(input, context);
  const { types } = await catalogFor(context, header);
  const template = input.StackName === undefined ? checkAlone(context, header, types) : undefined;
  const lenient = input.TemplateSummaryConfig?.TreatUnrecognizedResourceTypesAsWarnings;
  if (template && !lenient) checkTypesExist(template, { types, settings: context.account.settings });
  const declared = declaredResources(header).map(({ type }) => type);
  const unknown = [...new Set(declared.filter((type) => !types(type).known))];
  const { Metadata: metadata } = header.document;
  return {
    ...summarize(header, types, { isDeployed: (input.StackName ?? input.StackSetName) !== undefined }),
    Version: "2010-09-09",
    ResourceTypes: declared,
    ResourceIdentifierSummaries: unlessEmpty(identifierSummaries(header, types)),
    Metadata: metadata === undefined ? undefined : display(metadata),
    Warnings: lenient && unknown.length > 0 ? { UnrecognizedResourceTypes: unknown } : undefined,
  };
}

const BOTH_STAGES: api.TemplateStage[] = ["Original", "Processed"];

async function changeSetTemplate(
  input: api.GetTemplateInput,
  context: StoreContext & WorkContext,
): Promise<api.GetTemplateOutput> {
  const { StackName, ChangeSetName = "", TemplateStage } = input;
  if (!ChangeSetName.startsWith("arn:")) await requireStack(context, StackName, MISSING.withId);
  const { changeSet } = await requireChangeSet(context, { StackName, ChangeSetName });
  const { metadata, spec, status } = changeSet;
  const processedRef = status?.processedTemplateRef ?? spec.processedTemplateRef;
  if (processedRef && TemplateStage !== "Original") {
    return {
      TemplateBody: await storedTemplate(context, metadata.namespace, processedRef),
      StagesAvailable: BOTH_STAGES,
    };
  }
  const TemplateBody = await templateIn(context, changeSet);
  const header = processedRef ? undefined : attempt(() => parseHeader(TemplateBody));
  const unprocessed = header && !(header instanceof Refusal) && header.transforms.length > 0;
  return { TemplateBody, StagesAvailable: unprocessed ? ["Original"] : BOTH_STAGES };
}

export async function GetTemplate(
  input: api.GetTemplateInput,
  context: StoreContext & WorkContext,
): Promise<api.GetTemplateOutput> {
  const { StackName, ChangeSetName, TemplateStage } = input;
  if (ChangeSetName !== undefined) return changeSetTemplate(input, context);
  if (StackName === undefined) throw new Refusal("StackName is required if ChangeSetName is not specified.");
  const { metadata, status } = await awaitPickup(context, await requireStack(context, StackName, MISSING.withId));
  const ref = (TemplateStage === "Original" ? status?.originalTemplateRef : undefined) ?? status?.templateRef;
  return { TemplateBody: await storedTemplate(context, metadata.namespace, ref), StagesAvailable: BOTH_STAGES };
}
