// Fn::GetStackOutput: another stack's output, in any region, and in any account whose role the template names.
import { splitArn } from "../../common/arns.js";
import { locate } from "../../common/regions.js";
import type { Actor } from "../../crds/credentials/sessions.js";
import { stackNameSchema } from "../../crds/schemas/deployment.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { attempt, Missing, Refusal } from "../../engine/errors.js";
import type { Lookup } from "../../engine/functions/scope.js";
import { arnOf, parseArn } from "../../engine/identity.js";
import { type Hidden, MASK } from "../../engine/values.js";
import { stackAt } from "../cache-groups.js";
import type { Cached, Ledgers, StackContext } from "../deps.js";
import { denialOf } from "../permissions.js";
import { actorOf, type RoleDeps, SESSION_NAME, sessionOf } from "../roles.js";

type Deps = RoleDeps & Ledgers & Cached<"stacks">;

type StackOutput = Extract<Lookup, { kind: "stackOutput" }>;

/** The pattern of AWS's region names rather than a list, so that a typo is refused and a new region is not. */
const AWS_REGION =
  /^(af|ap|ca|cn|eu|eusc|il|me|mx|sa|us)(-gov|-iso[a-z]?|-de)?-(central|(north|south)?(east|west)|north|south)-\d$/;

function serviceError(service: string, status: number, code: string, message: string): Refusal {
  return new Refusal(`${message} (Service: ${service}; Status Code: ${status}; Error Code: ${code})`);
}

interface AssumedRole {
  arn: string;
  accountId: string;
  namespace: string;
}

/** The role must exist, and the stack must be allowed to assume it. */
async function assume({ deps, identity }: StackContext<RoleDeps>, actor: Actor, roleArn: string): Promise<AssumedRole> {
  if (!/^arn:[^:]+:[^:]+:[^:]*:[^:]*:.+/.test(roleArn))
    throw new Refusal(`TemplateError: Invalid RoleArn parameter ${roleArn} in Fn::GetStackOutput`);
  const denial = await denialOf(deps, identity, actor, { assumes: { roleArn, sessionName: SESSION_NAME } });
  const { accountId } = splitArn(roleArn);
  const holder = denial === undefined ? await deps.directory.holder(accountId) : undefined;
  if (!holder) throw serviceError("AWSSecurityTokenService", 403, "AccessDenied", denial ?? "The role has gone.");
  return { arn: roleArn, accountId, namespace: holder.metadata.name };
}

/** A role without the permission does not even learn whether the stack exists. */
async function checkPermission(
  { deps }: StackContext<Deps>,
  { arn, accountId }: AssumedRole,
  { region, stackName }: { region: string; stackName: string },
  source: Stack | Refusal,
): Promise<void> {
  const named = stackName.startsWith("arn:") ? stackName : arnOf("stack", locate(accountId, region), stackName, "*");
  const resource = (source instanceof Refusal ? undefined : source.status?.stackId) ?? named;
  const permissions = [{ action: "cloudformation:DescribeStacks", resource }];
  const denial = await denialOf(deps, { accountId, region }, sessionOf(arn), { permissions });
  if (denial !== undefined)
    throw serviceError(
      "AmazonCloudFormation",
      403,
      "AccessDenied",
      denial.replace(resource, () => named),
    );
}

function checkRegion({ identity }: StackContext, region: string): void {
  if (!AWS_REGION.test(region))
    throw new Refusal(`TemplateError: Region ${region} in Fn::GetStackOutput is not a valid AWS region.`);
  if (locate(identity.accountId, region).partition === identity.partition) return;
  throw serviceError(
    "AmazonCloudFormation",
    403,
    "InvalidClientTokenId",
    "The security token included in the request is invalid.",
  );
}

function findStack(
  { deps }: StackContext<Cached<"stacks">>,
  namespace: string,
  region: string,
  stackName: string,
): Stack {
  const invalid = (message: string): Refusal => serviceError("AmazonCloudFormation", 400, "ValidationError", message);
  const arn = parseArn("stack", stackName);
  if (!stackName.startsWith("arn:") && !stackNameSchema.safeParse(stackName).success) {
    throw invalid(
      `1 validation error detected: Value '${stackName}' at 'stackName' failed to satisfy constraint: Member must ` +
        "satisfy regular expression pattern: [a-zA-Z][-a-zA-Z0-9]*|arn:[-a-zA-Z0-9:/._+]*",
    );
  }
  const source = stackAt(deps, namespace, region, arn?.name ?? stackName);
  if (source && (!arn || source.status?.stackId === stackName)) return source;
  throw new Missing(invalid(`Stack with id ${stackName} does not exist`).message);
}

export async function stackOutput(
  context: StackContext<Deps>,
  lookup: StackOutput,
  serviceRole: string | undefined,
): Promise<string | Hidden> {
  const { deps, stack, identity } = context;
  const { stackName, outputName, roleArn, region = identity.region } = lookup;
  checkRegion(context, region);
  const role =
    roleArn === undefined
      ? undefined
      : await assume(context, actorOf(identity.accountId, serviceRole, stack.spec.requests?.at(-1)?.caller), roleArn);
  const source = attempt(() => findStack(context, (role ?? stack.metadata).namespace, region, stackName));
  if (role) await checkPermission(context, role, { region, stackName }, source);
  if (source instanceof Refusal) throw source;
  const shown = source.status?.outputs?.find(({ key }) => key === outputName);
  const output =
    shown?.value === MASK
      ? (await deps.ledgerCache.state(source)).outputs.find(({ key }) => key === outputName)
      : shown;
  if (output) return output.value;
  throw new Missing(
    `TemplateError: Fn::GetStackOutput references output ${outputName} from stack ${stackName}, but this output was ` +
      "not found. The output may have been deleted.",
  );
}
