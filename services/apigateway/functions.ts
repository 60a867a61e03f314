// Invokes the function of an integration or an authorizer.
import { AwsError } from "../../api-gateway/errors.js";
import { type FunctionsPort, portOf } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { checkedRole } from "./aws-call.js";
import { misconfigured, timedOut } from "./errors.js";
import { type AtStage, withStageVariables } from "./request.js";

export interface FunctionTarget {
  /** A function's ARN, or an integration URI that contains one: `arn:aws:apigateway:…/functions/<ARN>/invocations`. */
  uri: string | undefined;
  /** With a role, that must be allowed to invoke it. */
  role: string | undefined;
  /** Without a role, the function's policy must allow one of these. */
  sourceArns: [string, ...string[]];
  timeoutMs?: number;
  isAsync?: boolean;
}

/** `event` may be JSON text. */
export async function invoke(
  { context, variables }: AtStage,
  { uri = "", role, sourceArns, timeoutMs = 29_000, isAsync }: FunctionTarget,
  event: object | string,
): ReturnType<FunctionsPort<RequestContext>["invoke"]> {
  const roleArn = role ? await checkedRole(context, role) : undefined;
  const asked = role ? sourceArns.slice(0, roleArn ? 1 : 0) : sourceArns;
  const call = {
    nameOrArn: /arn:[^:]+:lambda:[^/]+$|(?<=functions\/)[^/]+/.exec(withStageVariables(uri, variables))?.[0] ?? "",
    payload: typeof event === "string" ? event : JSON.stringify(event),
    senders: asked.map((sourceArn) => ({ service: "apigateway", sourceArn, roleArn })),
  };
  const functions = portOf(context, "functions");
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    if (!isAsync) return await functions.invoke(context, call, signal);
    await functions.invokeLater(context, call);
    return { payload: "", failed: false };
  } catch (error) {
    if (signal.aborted) throw timedOut();
    throw error instanceof AwsError ? misconfigured(error.message) : error;
  }
}
