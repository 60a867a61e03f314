// One invocation of a hook: Guard's rules, the account's function, or a registered hook's handler.
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { problemsIn } from "../../common/schema-problems.js";
import { withTextScalars } from "../../common/values.js";
import { type HandlerAnswer, type HookAnswer, type HookCall, hookResponseSchema } from "../../crds/extension-calls.js";
import { enabledHook, GUARD_HOOK, type Hook } from "../../crds/hooks.js";
import { REGISTRY_TYPES } from "../../crds/kinds.js";
import { versionToUse } from "../../crds/registry.js";
import { Refusal } from "../../engine/errors.js";
import { isRefusal } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { type ActingRole, roleClient } from "../role-clients.js";
import { storedVersion } from "./catalog.js";
import { actingRole } from "./execution-roles.js";
import { runGuardHook } from "./guard/hook.js";
import { crashOf, runVersion } from "./handlers.js";
import { withPayloadUrl } from "./hook-payloads.js";
import { lambdaProperties } from "./public-types.js";

/** AWS's limit for one invocation. */
const HOOK_SECONDS = 30;
const TIMED_OUT = `Hook execution timed out after ${HOOK_SECONDS} seconds.`;

/** Calls `invoke` with the event that a Lambda hook and a registered one both get. */
function withEvent<T>(
  context: RequestContext,
  { type, versionId, configuration }: Hook,
  { token, target, model, invocation, callbackContext = null }: HookCall,
  invoke: (event: JsonObject) => Promise<T>,
): Promise<T> {
  const eventWith = (shown: JsonObject): JsonObject => ({
    clientRequestToken: token,
    awsAccountId: context.location.accountId,
    stackId: target.stackId ?? null,
    changeSetId: target.changeSetId ?? null,
    hookTypeName: type.spec.typeName,
    hookTypeVersion: versionId,
    hookModel: configuration.Properties,
    actionInvocationPoint: `${target.action}_PRE_PROVISION`,
    requestData: { targetName: target.name, targetType: target.name, targetLogicalId: target.logicalId, ...shown },
    requestContext: { invocation, callbackContext },
  });
  if ("template" in model)
    return withPayloadUrl(context, model, (payload) => invoke(eventWith({ targetModel: {}, payload })));
  const targetModel = {
    resourceProperties: model.properties,
    ...(model.previous && { previousResourceProperties: model.previous }),
  };
  return invoke(
    eventWith({ targetModel: target.operation === "RESOURCE" ? withTextScalars(targetModel) : targetModel }),
  );
}

async function askFunction(
  context: RequestContext,
  hook: Hook,
  role: ActingRole,
  event: JsonObject,
): Promise<HandlerAnswer> {
  const { LambdaFunction: FunctionName } = lambdaProperties.parse(hook.configuration.Properties);
  const lambda = roleClient(context, role, (await import("@aws-sdk/client-lambda")).Lambda);
  const abortSignal = AbortSignal.timeout(HOOK_SECONDS * 1000);
  try {
    const { Payload, FunctionError } = await lambda.invoke(
      { FunctionName, Payload: JSON.stringify(event) },
      { abortSignal },
    );
    const payload = Payload?.transformToString() ?? "";
    return FunctionError ? { error: `The function ${FunctionName} failed. ${crashOf(payload)}` } : { payload };
  } catch (error) {
    throw abortSignal.aborted ? new Refusal(TIMED_OUT) : error;
  }
}

function toAnswer({ payload = "", error }: HandlerAnswer): HookAnswer {
  if (error?.includes(`Task timed out after ${HOOK_SECONDS}.`)) return { error: TIMED_OUT };
  if (error !== undefined) return { error, mayRetry: true };
  const given = parsedIfJson(payload);
  const { data, error: invalid } = hookResponseSchema.safeParse(given);
  if (data) return { response: data };
  return { error: `The hook's response is not valid. ${problemsIn(invalid)}` };
}

async function invoke(context: RequestContext, hook: Hook, call: HookCall): Promise<HookAnswer> {
  const { type, versionId } = hook;
  const { activation } = type.spec;
  if (!activation) {
    const version = await storedVersion(context, versionToUse(type));
    return toAnswer(await withEvent(context, hook, call, (event) => runVersion(context, version, event, HOOK_SECONDS)));
  }
  const role = actingRole(context, { ...type.spec, versionId }, activation.executionRoleArn ?? "");
  if (activation.originalTypeName === GUARD_HOOK)
    return { response: await runGuardHook(context, hook, role, call, HOOK_SECONDS * 1000) };
  return toAnswer(await withEvent(context, hook, call, (event) => askFunction(context, hook, role, event)));
}

export async function invokeHook(context: RequestContext, call: HookCall): Promise<HookAnswer> {
  const type = await context.client.get(REGISTRY_TYPES, await context.account.namespaceForWriting(), call.hook);
  const hook = type && enabledHook(type);
  if (!hook) return { response: { hookStatus: "SUCCESS", message: "The hook has been turned off." } };
  try {
    return await invoke(context, hook, call);
  } catch (error) {
    if (error instanceof Refusal || (isRefusal(error) && error.status !== 429)) return { error: error.message };
    throw error;
  }
}
