// A schedule's universal target, which is any action of any service.
import { DeliveryFailure } from "../../api-gateway/deliveries/failures.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { callAction, ServiceError } from "../../api-gateway/sdk-calls/index.js";
import { isJsonObject, parsedIfJson } from "../../common/json.js";
import type { UniversalTarget } from "../../crds/event-targets.js";

export async function callUniversalTarget(
  context: RequestContext,
  target: UniversalTarget,
  roleArn: string | undefined,
  input: string,
): Promise<void> {
  const parameters = parsedIfJson(input);
  if (!isJsonObject(parameters)) throw new DeliveryFailure("ValidationException", "The Input is not a JSON object.");
  try {
    await callAction(
      context,
      { roleArn, sessionName: "scheduler", assumedBy: { service: "scheduler" } },
      { ...target, parameters },
      context.signal,
    );
  } catch (error) {
    // A 503 is an outage of Stackyard's own, which uses up no retry.
    if (!(error instanceof ServiceError) || error.status === 503) throw error;
    const isRetryable = error.status >= 500 || error.status === 429 || error.code.includes("Throttl");
    if (!isRetryable) throw error;
    throw new DeliveryFailure(error.code, `${target.service} returned HTTP status ${error.status}`, { isRetryable });
  }
}
