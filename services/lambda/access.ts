// What Lambda's calls need, and what a function's own policy allows.
import { isRefusal, rewordingDenial, unlessRefused } from "../../api-gateway/errors.js";
import { authorize, objectionsTo } from "../../api-gateway/iam/authorize.js";
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { type Guard, guardFrom, tagsIn } from "../../api-gateway/iam/rules.js";
import { authorizeSending, principalOfSender } from "../../api-gateway/iam/senders.js";
import { authorizeServiceRole } from "../../api-gateway/iam/trust.js";
import type { Sender } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { textAt } from "../../common/values.js";
import { type Addressed, addressOf, findFunction, functionArn } from "./functions.js";
import type { LambdaFunction, Version } from "./record.js";

const INVALID = "InvalidParameterValueException";

/** A version or an alias has a policy of its own. */
export function policyOf({ permissions }: LambdaFunction, qualifier: string | undefined): string {
  const Statement = permissions.filter((one) => one.qualifier === qualifier).map(({ statement }) => statement);
  return JSON.stringify({ Statement });
}

const guardAt = ({ record, qualifier, arn }: Addressed): Guard => guardFrom(arn, policyOf(record, qualifier));

export const lambdaAccess: AccessRules = {
  needs({ name, input, context: { location } }) {
    const isInvocation = name.startsWith("Invoke");
    const action = isInvocation ? "lambda:InvokeFunction" : actionNamed("lambda", name);
    const FunctionName = name.includes("EventSourceMapping") ? undefined : textAt(input, "FunctionName");
    if (FunctionName === undefined) return [{ action }];
    try {
      const {
        name: bare,
        qualifier,
        arn,
      } = addressOf(location, { FunctionName, Qualifier: textAt(input, "Qualifier") });
      if (isInvocation) return [{ action, resource: arn, keys: { "lambda:invokedviafunctionurl": ["false"] } }];
      return [
        {
          action,
          resource: functionArn(location, bare),
          isPartial: qualifier !== undefined || name.includes("Durable"),
        },
      ];
    } catch (error) {
      // The action says what is wrong with the name.
      if (isRefusal(error)) return [{ action }];
      throw error;
    }
  },
  guardOf: async (context, FunctionName) => guardAt(await findFunction(context, { FunctionName })),
  tagsOf: async (context, FunctionName) => tagsIn((await findFunction(context, { FunctionName })).record.tags),
  changesPolicies: /^((Add|Remove)Permission|(Create|Delete)(Function|Alias)|Update(FunctionConfiguration|Alias))$/,
};

/** If there are any senders, one of them must be allowed. */
export async function checkSenders(context: RequestContext, target: Addressed, senders: Sender[]): Promise<void> {
  const needs = [{ action: "lambda:InvokeFunction", resource: target.arn, guard: guardAt(target) }];
  const [first, ...others] = senders.map((sender) => principalOfSender(context, sender));
  for (const other of others) if ((await objectionsTo(context, other, needs)).length === 0) return;
  if (first) await authorize(context, first, needs);
}

/** Lambda, as it reads and sends for a function with that function's role. */
export function asFunction(
  { location }: RequestContext,
  name: string,
  { settings }: Pick<Version, "settings">,
): Sender {
  return { service: "lambda", sourceArn: functionArn(location, name), roleArn: settings.Role };
}

/** For a poller, which asks at every turn. Undefined if the function has gone. */
export function readerFor(context: RequestContext, FunctionName: string): Promise<Sender | undefined> {
  return context.iam.cache.read(context, "resources", `role of ${FunctionName}`, async (own) => {
    const target = await unlessRefused(findFunction(own, { FunctionName }));
    return target && asFunction(own, target.name, target.version);
  });
}

/** As Lambda does when a dead-letter queue or a destination is set. */
export async function checkDestination(
  context: RequestContext,
  sender: Sender,
  arn: string | undefined,
): Promise<void> {
  if (!arn) return;
  const calls: Record<string, string> = {
    sqs: "SendMessage",
    sns: "Publish",
    lambda: "InvokeFunction",
    events: "PutEvents",
  };
  const refusal = `The provided execution role does not have permissions to call ${calls[splitArn(arn).service] ?? "it"} on ${arn}`;
  await authorizeSending(context, sender, arn).catch(rewordingDenial(INVALID, () => refusal));
}

/** For a function that is being made or changed. `given` is what the request has set. */
export async function checkRole(
  context: RequestContext,
  name: string,
  settings: Version["settings"],
  given: Pick<Version["settings"], "Role" | "DeadLetterConfig">,
): Promise<void> {
  const refusal = "The role defined for the function cannot be assumed by Lambda.";
  await authorizeServiceRole(context, given.Role, "lambda").catch(rewordingDenial(INVALID, () => refusal));
  await checkDestination(context, asFunction(context, name, { settings }), given.DeadLetterConfig?.TargetArn);
}
