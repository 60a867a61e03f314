// A generated template is a GeneratedTemplate object. The gateway keeps its list of resources, and the operator reads them.
import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-cloudformation";
import { dump } from "js-yaml";
import { regionalArn } from "../../../common/arns.js";
import { GENERATED_TEMPLATES } from "../../../crds/kinds.js";
import { hashedName } from "../../../crds/names.js";
import {
  type Generated,
  type GeneratedTemplate,
  type GeneratedTemplateSpec,
  isGenerated,
} from "../../../crds/schemas/generator.js";
import { unpack } from "../../../crds/stores/packing.js";
import { Refusal } from "../../../engine/errors.js";
import { withMembers } from "../../../engine/generator/members.js";
import { isConflict, retryOnConflict, unless } from "../../../kube/errors.js";
import type { AccountContext, LocationContext, StoreContext, WorkContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { follow } from "../../follow.js";
import { page } from "../../protocols/paging.js";
import { identityOf, MISSING, requireLiveStack } from "../stacks.js";

/** AWS's quotas. */
const [MAX_IN_PROGRESS, MAX_TEMPLATES] = [5, 1000];

type Context = AccountContext & WorkContext;

/** On AWS another service stands behind these calls, and its client's trailer shows. */
function generatorError({ requestId }: WorkContext, code: string, message: string, status = 400): AwsError {
  const details = `Service: AmazonCloudFormation; Status Code: ${status}; Error Code: ${code}; Request ID: ${requestId}`;
  return new AwsError(code, `${message} (${details}; Proxy: null)`, status);
}

function notFound(context: WorkContext, name: string): AwsError {
  return generatorError(context, "GeneratedTemplateNotFound", `Template with arn ${name} does not exist`, 404);
}

function arnOf({ location }: LocationContext, { spec }: Pick<GeneratedTemplate, "spec">): string {
  return regionalArn(location, "cloudformation", `generatedTemplate/${spec.id}`);
}

function objectNameOf({ region, name }: Pick<GeneratedTemplateSpec, "region" | "name">): string {
  return hashedName(name, [region, name]);
}

async function templatesOf({ client, account: { namespace }, location }: AccountContext): Promise<GeneratedTemplate[]> {
  const all = namespace ? await client.list(GENERATED_TEMPLATES, { namespace }) : [];
  return all.filter(({ spec }) => spec.region === location.region);
}

/** Waits up to `settleSeconds` for the operator. */
async function requireTemplate(context: Context, name = ""): Promise<GeneratedTemplate> {
  const { client, account, location } = context;
  const found = name.startsWith("arn:")
    ? (await templatesOf(context)).find((one) => arnOf(context, one) === name)
    : account.namespace &&
      (await client.get(GENERATED_TEMPLATES, account.namespace, objectNameOf({ ...location, name })));
  const timeoutMs = account.settings.settleSeconds * 1000;
  const settled = found && (await follow(context, GENERATED_TEMPLATES, found, { isDone: isGenerated, timeoutMs }));
  if (!settled) throw notFound(context, name);
  return settled;
}

async function requireIdle(context: Context, name: string | undefined): Promise<GeneratedTemplate> {
  const template = await requireTemplate(context, name);
  if (isGenerated(template)) return template;
  throw new Refusal(`Template ${template.spec.name} is in ${statusOf(template)} state and cannot be changed.`);
}

async function create(context: Context, spec: GeneratedTemplateSpec): Promise<GeneratedTemplate> {
  const metadata = { namespace: await context.account.namespaceForWriting(), name: objectNameOf(spec) };
  const created = await unless(isConflict, context.client.create(GENERATED_TEMPLATES, { metadata, spec }));
  if (created) return created;
  throw generatorError(context, "AlreadyExistsException", `Template with name ${spec.name} already exists.`);
}

export async function CreateGeneratedTemplate(
  input: api.CreateGeneratedTemplateInput,
  context: StoreContext & WorkContext,
): Promise<api.CreateGeneratedTemplateOutput> {
  const { GeneratedTemplateName: name = "", StackName, TemplateConfiguration: configuration } = input;
  const others = await templatesOf(context);
  if (others.length >= MAX_TEMPLATES)
    throw generatorError(
      context,
      "LimitExceededException",
      `An account can have ${MAX_TEMPLATES} generated templates.`,
    );
  if (others.filter((one) => !isGenerated(one)).length >= MAX_IN_PROGRESS) {
    const message = "Rate exceeded. Concurrent template generation limit exceeded.";
    throw generatorError(context, "ConcurrentResourcesLimitExceeded", message, 429);
  }
  const stack = StackName === undefined ? undefined : await requireLiveStack(context, StackName, MISSING.bracketed);
  const template = await create(context, {
    ...{ region: context.location.region, id: randomUUID(), name, createdAt: new Date().toISOString() },
    resources: withMembers([], input.Resources),
    stackId: stack && identityOf(context, stack).stackId,
    deletionPolicy: configuration?.DeletionPolicy ?? "RETAIN",
    updateReplacePolicy: configuration?.UpdateReplacePolicy ?? "RETAIN",
  });
  return { GeneratedTemplateId: arnOf(context, template) };
}

/** Every resource is read again. Under a new name it is a new object, so that the API server keeps names unique. */
export function UpdateGeneratedTemplate(
  input: api.UpdateGeneratedTemplateInput,
  context: Context,
): Promise<api.UpdateGeneratedTemplateOutput> {
  const { AddResources, RemoveResources, TemplateConfiguration: configuration } = input;
  return retryOnConflict(async () => {
    const template = await requireIdle(context, input.GeneratedTemplateName);
    const spec = {
      ...template.spec,
      name: input.NewGeneratedTemplateName ?? template.spec.name,
      updatedAt: new Date().toISOString(),
      resources: withMembers(template.spec.resources, AddResources, RemoveResources),
      deletionPolicy: configuration?.DeletionPolicy ?? template.spec.deletionPolicy,
      updateReplacePolicy: configuration?.UpdateReplacePolicy ?? template.spec.updateReplacePolicy,
    };
    if (spec.name === template.spec.name) await context.client.update(GENERATED_TEMPLATES, { ...template, spec });
    else {
      await create(context, spec);
      await context.client.delete(GENERATED_TEMPLATES, template);
    }
    return { GeneratedTemplateId: arnOf(context, template) };
  });
}

export async function DeleteGeneratedTemplate(
  input: api.DeleteGeneratedTemplateInput,
  context: Context,
): Promise<void> {
  await context.client.delete(GENERATED_TEMPLATES, await requireIdle(context, input.GeneratedTemplateName));
}

function statusOf(template: GeneratedTemplate): api.GeneratedTemplateStatus {
  if (template.status && isGenerated(template)) return template.status.phase;
  return template.spec.updatedAt ? "UPDATE_IN_PROGRESS" : "CREATE_IN_PROGRESS";
}

function generatedOf(template: GeneratedTemplate): Generated {
  if (template.status && isGenerated(template)) return JSON.parse(unpack(template.status.results)) as Generated;
  const resources = template.spec.resources.map(({ logicalId, type, identifier }) => ({
    ...{ LogicalResourceId: logicalId, ResourceType: type, ResourceIdentifier: identifier },
    ResourceStatus: "PENDING" as const,
  }));
  return { resources };
}

function summarize(context: LocationContext, template: GeneratedTemplate): api.TemplateSummary {
  const { name, createdAt, updatedAt = createdAt, resources } = template.spec;
  return {
    GeneratedTemplateId: arnOf(context, template),
    GeneratedTemplateName: name,
    Status: statusOf(template),
    StatusReason: isGenerated(template) ? template.status?.reason : undefined,
    CreationTime: new Date(createdAt),
    LastUpdatedTime: new Date(updatedAt),
    NumberOfResources: resources.length,
  };
}

export async function DescribeGeneratedTemplate(
  input: api.DescribeGeneratedTemplateInput,
  context: Context,
): Promise<api.DescribeGeneratedTemplateOutput> {
  const template = await requireTemplate(context, input.GeneratedTemplateName);
  const [{ spec }, { resources }] = [template, generatedOf(template)];
  const count = (status: string): number => resources.filter(({ ResourceStatus }) => ResourceStatus === status).length;
  return {
    ...summarize(context, template),
    Resources: resources,
    StackId: spec.stackId,
    TemplateConfiguration: { DeletionPolicy: spec.deletionPolicy, UpdateReplacePolicy: spec.updateReplacePolicy },
    Progress: {
      ...{ ResourcesSucceeded: count("COMPLETE"), ResourcesFailed: count("FAILED") },
      ...{ ResourcesProcessing: 0, ResourcesPending: count("PENDING") },
    },
    TotalWarnings: resources.flatMap(({ Warnings = [] }) => Warnings).length,
  };
}

export async function GetGeneratedTemplate(
  { GeneratedTemplateName: name = "", Format }: api.GetGeneratedTemplateInput,
  context: Context,
): Promise<api.GetGeneratedTemplateOutput> {
  const template = await requireTemplate(context, name);
  const [Status, { body }] = [statusOf(template), generatedOf(template)];
  if (body === undefined && Status === "COMPLETE") throw notFound(context, name);
  return { Status, TemplateBody: body && Format === "YAML" ? dump(JSON.parse(body), { lineWidth: -1 }) : body };
}

export async function ListGeneratedTemplates(
  input: api.ListGeneratedTemplatesInput,
  context: AccountContext,
): Promise<api.ListGeneratedTemplatesOutput> {
  const keyOf = ({ spec }: GeneratedTemplate): string => spec.createdAt + spec.id;
  const paging = { keyOf, descending: true, size: input.MaxResults ?? 50 };
  const { items, NextToken } = page(await templatesOf(context), input.NextToken, paging);
  return { Summaries: items.map((template) => summarize(context, template)), NextToken };
}
