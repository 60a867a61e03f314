// Takes one hook to its verdict on one target, with its callbacks and retries, and stores that as a HookResult.
import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import type { HookCall, HookModel } from "../../crds/extension-calls.js";
import type { Hook } from "../../crds/hooks.js";
import { HOOK_RESULTS } from "../../crds/kinds.js";
import type { HookAnnotation, HookResultSpec, HookTarget } from "../../crds/schemas/hook-result.js";
import { hiddenIn, redact } from "../../engine/secrets.js";
import type { Value } from "../../engine/values.js";
import { isConflict, unless } from "../../kube/errors.js";
import type { AwsAccess, KubeApi } from "../deps.js";
import { callExtension } from "../gateway-calls.js";

/** AWS's limits. */
const [MAX_RETRIES, MAX_INVOCATIONS, MAX_DELAY_SECONDS] = [3, 3, 30];
const [MAX_TEXT_LENGTH, MAX_ANNOTATIONS] = [4096, 50];

/** What hooks are to judge. */
export interface Judged {
  namespace: string;
  location: Location;
  /** Unique to this occasion, and the same after a restart. */
  occasion: string;
  target: HookTarget;
  stack?: { name: string; roleArn: string | undefined };
  /** Called only if a hook has to run. `secrets` are masked in what it says. */
  load(): Promise<{ model: HookModel; secrets?: Value }>;
}

type Outcome = Pick<HookResultSpec, "status" | "reason" | "annotations">;

async function outcomeOf(deps: AwsAccess, location: Location, call: Omit<HookCall, "invocation">): Promise<Outcome> {
  let [retries, invocation] = [0, 1];
  let callbackContext: Json | undefined;
  while (invocation <= MAX_INVOCATIONS) {
    const { response, error, mayRetry } = await callExtension(deps, location, { ...call, invocation, callbackContext });
    if (!response && mayRetry && retries++ < MAX_RETRIES) continue;
    if (!response) return { status: "HOOK_FAILED", reason: error };
    const { hookStatus, message, annotations, callbackDelaySeconds } = response;
    if (hookStatus !== "IN_PROGRESS") {
      const status = hookStatus === "SUCCESS" ? "HOOK_COMPLETE_SUCCEEDED" : "HOOK_COMPLETE_FAILED";
      return { status, reason: message ?? undefined, annotations: annotations ?? undefined };
    }
    callbackContext = response.callbackContext;
    if (invocation++ < MAX_INVOCATIONS)
      await sleep(Math.min(Math.max(callbackDelaySeconds ?? 0, 0), MAX_DELAY_SECONDS) * 1000, undefined, {
        ref: false,
      });
  }
  return {
    status: "HOOK_FAILED",
    reason: `The hook answered IN_PROGRESS ${MAX_INVOCATIONS} times, and gave no verdict.`,
  };
}

function masked({ status, reason, annotations }: Outcome, secrets: Value): Outcome {
  const shown = <Text extends string | undefined>(text: Text): Text =>
    (text && redact(text, secrets).slice(0, MAX_TEXT_LENGTH)) as Text;
  const annotation = (one: HookAnnotation): HookAnnotation => ({
    ...one,
    annotationName: shown(one.annotationName),
    statusMessage: shown(one.statusMessage),
    remediationMessage: shown(one.remediationMessage),
    remediationLink: shown(one.remediationLink),
  });
  return { status, reason: shown(reason), annotations: annotations?.slice(0, MAX_ANNOTATIONS).map(annotation) };
}

/** A result that was stored before a restart stands, so a hook that has answered is not asked again. */
export async function resultOf(
  deps: AwsAccess & KubeApi,
  id: string,
  hook: Hook,
  judged: Judged,
): Promise<HookResultSpec> {
  const { namespace, location, target } = judged;
  const stored = await deps.client.get(HOOK_RESULTS, namespace, id);
  if (stored) return stored.spec;
  const { type, versionId, configuration, configurationRevision } = hook;
  const time = new Date().toISOString();
  const { model, secrets = null } = await judged.load();
  const hidden = hiddenIn(secrets).flatMap((one) => [one.reveal(), ...one.revealParts()]);
  const outcome = await outcomeOf(deps, location, {
    call: "InvokeHook",
    hook: type.metadata.name,
    token: id,
    hidden,
    target,
    model,
  });
  const spec: HookResultSpec = {
    ...{ region: location.region, time, target, versionId, configurationRevision, ...masked(outcome, secrets) },
    typeName: type.spec.typeName,
    originalTypeName: type.spec.activation?.originalTypeName,
    failureMode: configuration.FailureMode,
  };
  await unless(isConflict, deps.client.create(HOOK_RESULTS, { metadata: { namespace, name: id }, spec }));
  return spec;
}
