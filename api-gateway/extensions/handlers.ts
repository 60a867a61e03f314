// Runs the code of a registered type where the account's functions run.
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { asMap, textAt } from "../../common/values.js";
import type { HandlerAnswer, HandlerCall } from "../../crds/extension-calls.js";
import type { TypeVersion } from "../../crds/schemas/registry.js";
import { isRefusal } from "../errors.js";
import { portOf } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { storedVersion } from "./catalog.js";
import { handlerCredentials } from "./execution-roles.js";

/** AWS gives a handler this long for each invocation. */
const HANDLER_SECONDS = 60;

/** What a function that has failed returned, as a sentence. */
export function crashOf(payload: string): string {
  const error = asMap(parsedIfJson(payload));
  return [textAt(error, "errorType"), textAt(error, "errorMessage")].filter(Boolean).join(": ") || payload;
}

function logGroupOf({ spec }: TypeVersion): string {
  return spec.logging?.group ?? `/aws/cloudformation/${spec.typeName.replaceAll("::", "-")}`;
}

export async function runVersion(
  context: RequestContext,
  version: TypeVersion | undefined,
  event: JsonObject,
  timeoutSeconds: number,
): Promise<HandlerAnswer> {
  if (!version?.spec.program) return { error: "Its version has gone from the registry." };
  const { spec, metadata } = version;
  const credentials = {
    callerCredentials: await handlerCredentials(context, spec, spec.executionRoleArn),
    providerCredentials: await handlerCredentials(context, spec, spec.logging?.roleArn),
  };
  // A hook's libraries expect each as JSON text.
  const asSent = Object.entries(credentials).map(([name, value]) => [
    name,
    value && spec.kind === "HOOK" ? JSON.stringify(value) : value,
  ]);
  const requestData = {
    ...asMap(event.requestData),
    ...(Object.fromEntries(asSent) as JsonObject),
    providerLogGroupName: spec.logging?.group ?? null,
  };
  const program = {
    ...version.spec.program,
    name: `type-${metadata.name}`,
    timeoutSeconds,
    logGroup: logGroupOf(version),
  };
  try {
    const { payload, failed } = await portOf(context, "functions").runKept(
      context,
      program,
      JSON.stringify({ ...event, requestData }),
    );
    return failed ? { error: `${crashOf(payload)} (see the log group ${program.logGroup})` } : { payload };
  } catch (error) {
    if (!isRefusal(error) || error.status === 429) throw error;
    return { error: error.message };
  }
}

export async function invokeHandler(context: RequestContext, { version, event }: HandlerCall): Promise<HandlerAnswer> {
  return runVersion(context, await storedVersion(context, version), event, HANDLER_SECONDS);
}
