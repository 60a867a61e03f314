// Holds a stack's work on a resource to the permissions of whoever the stack acts as.
import { regionalArn } from "../../common/arns.js";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { locate } from "../../common/regions.js";
import { textAt } from "../../common/values.js";
import { hasServiceControl, organizationOf } from "../../crds/organizations.js";
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { isReadable } from "../../crds/stores/readable.js";
import { parseArn } from "../../engine/identity.js";
import { redact } from "../../engine/secrets.js";
import { reveal } from "../../engine/values.js";
import { handlerError } from "../../provisioners/live/errors.js";
import { permissionsFor, type ResourceChange } from "../../provisioners/registry/permissions.js";
import { settingsOf } from "../accounts.js";
import { stackAt } from "../cache-groups.js";
import type { Cached, Ledgers } from "../deps.js";
import { denialOf } from "../permissions.js";
import { actorOf } from "../roles.js";
import { openDefinition } from "../stacks/observations.js";
import type { ProvisionerDeps } from "./call-provisioner.js";

type Deps = ProvisionerDeps & Ledgers & Cached<"stacks" | "organizations">;

/** The ARNs that follow from a resource's name. */
const NAMED: Record<string, [service: string, prefix: string]> = {
  "AWS::DynamoDB::Table": ["dynamodb", "table/"],
  "AWS::Lambda::Function": ["lambda", "function:"],
  "AWS::SNS::Topic": ["sns", ""],
  "AWS::SQS::Queue": ["sqs", ""],
  "AWS::SSM::Parameter": ["ssm", "parameter/"],
  "AWS::StepFunctions::StateMachine": ["states", "stateMachine:"],
};

const VIA_CLOUDFORMATION = {
  "aws:viaawsservice": ["true"],
  ...Object.fromEntries(["", "first", "last"].map((end) => [`aws:calledvia${end}`, ["cloudformation.amazonaws.com"]])),
};

function arnOf({ spec: { type, name, accountId, region } }: CloudResource, properties: JsonObject): string | undefined {
  if (name === undefined || name.includes("{{resolve:")) return undefined;
  const location = locate(accountId, region);
  if (type === "AWS::S3::Bucket") return `arn:${location.partition}:s3:::${name}`;
  if (type === "AWS::IAM::Role")
    return `arn:${location.partition}:iam::${accountId}:role${textAt(properties, "Path") ?? "/"}${name}`;
  const [service, prefix = ""] = own(NAMED, type) ?? [];
  return service && regionalArn(location, service, prefix + name.replace(/^\//, ""));
}

/** A nested stack acts as its root does. */
function rootStackOf(deps: Deps, { metadata: { namespace }, spec }: CloudResource): Stack | undefined {
  const stack = stackAt(deps, namespace, spec.region, spec.stackName);
  const rootName = parseArn("stack", stack?.spec.parent?.rootId ?? "")?.name;
  return rootName === undefined ? stack : stackAt(deps, namespace, spec.region, rootName);
}

/** Undefined if the task changes nothing in the service, or has been allowed already. */
function actionOf({ spec, status }: CloudResource, task: ResourceTask): ResourceChange["action"] | undefined {
  if (status?.taskId === task.id && (status.request?.id === task.id || status.phase === "Stabilizing"))
    return undefined;
  if (task.action === "Create") return task.find === undefined && !task.adopt ? "Create" : undefined;
  if (task.action === "Update") return spec.previous && "Update";
  // A create that was denied has left nothing to delete.
  return task.action === "Delete" && status?.physicalId !== undefined ? "Delete" : undefined;
}

export async function authorizeTask(deps: Deps, resource: CloudResource, task: ResourceTask): Promise<void> {
  const { metadata, spec } = resource;
  const [action, stack] = [actionOf(resource, task), spec.retained ? undefined : rootStackOf(deps, resource)];
  if (!action || !stack || !isReadable(resource) || settingsOf(deps, metadata.namespace).iam === "off") return;
  const { roleARN, operation } = await deps.ledgerCache.state(stack);
  const actor = actorOf(spec.accountId, roleARN, operation?.caller);
  const organization = actor.isRoot && organizationOf(deps.organizations.all(), spec.accountId);
  if (actor.isRoot && !(organization && hasServiceControl(organization, spec.accountId))) return;
  const open = (sealed: Sealed): ReturnType<typeof openDefinition> => openDefinition(deps, metadata.namespace, sealed);
  const definition = await open(spec.definition);
  const properties = reveal(definition.properties);
  const previous = action === "Update" && spec.previous ? reveal((await open(spec.previous)).properties) : undefined;
  const permissions = permissionsFor({
    type: spec.type,
    action,
    properties,
    previous,
    arn: arnOf(resource, properties),
  }).map((one) => ({ ...one, keys: { ...one.keys, ...(roleARN === undefined && VIA_CLOUDFORMATION) } }));
  const denial = permissions.length > 0 ? await denialOf(deps, spec, actor, { permissions }) : undefined;
  if (denial !== undefined) throw handlerError(redact(denial, definition.properties), "AccessDenied");
}
