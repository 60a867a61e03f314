// Invokes the function by which an account says whether a stack set may act in it.
import { regionalArn } from "../../common/arns.js";
import { parsedIfJson } from "../../common/json.js";
import { locate, type Location } from "../../common/regions.js";
import { asMap, asText } from "../../common/values.js";
import { isServiceManaged } from "../../engine/stack-sets/checks.js";
import { rolesOf } from "../../engine/stack-sets/roles.js";
import type { GateResult, SetDefinition, Site } from "../../engine/stack-sets/state.js";
import { lambdaClient } from "../../provisioners/live/clients.js";
import { ignoring } from "../../provisioners/live/errors.js";
import { denialOf } from "../permissions.js";
import { type RoleDeps, sessionOf } from "../roles.js";

const FunctionName = "AWSCloudFormationStackSetAccountGate";
const NOT_FOUND = ["ResourceNotFoundException"];
/** Longer than any function may run, so that its own timeout is what ends it. */
const TIMEOUT_MS = 20 * 60_000;

/** Only an explicit SUCCEEDED opens the gate. */
function verdictOf(payload: string, hasThrown: boolean): GateResult {
  const { Status, errorMessage } = asMap(parsedIfJson(payload));
  if (hasThrown)
    return { status: "FAILED", reason: `The account gate function failed: ${asText(errorMessage) ?? payload}` };
  if (Status === "SUCCEEDED") return { status: "SUCCEEDED" };
  const what = Status === "FAILED" ? "FAILED" : "no Status of SUCCEEDED or FAILED";
  return { status: "FAILED", reason: `The account gate function returned ${what}.` };
}

export async function invokeGate(
  deps: RoleDeps,
  home: Location,
  definition: SetDefinition,
  { account, region }: Site,
  abortSignal: AbortSignal,
): Promise<GateResult> {
  const target = locate(account, region);
  const arn = regionalArn(target, "lambda", `function:${FunctionName}`);
  const absent: GateResult = { status: "SKIPPED", reason: `Function not found: ${arn}` };
  if (!(await deps.directory.holder(account))) return absent;
  const lambda = await lambdaClient(deps.connection, target);
  // Looked up first, so that an account with no gate has no denial recorded against its role.
  if (!(await ignoring(NOT_FOUND, lambda.getFunctionConfiguration({ FunctionName }, { abortSignal })))) return absent;
  if (!isServiceManaged(definition)) {
    const role = sessionOf(rolesOf(definition, home).ExecutionRoleName);
    const permissions = [{ action: "lambda:InvokeFunction", resource: arn }];
    const denial = await denialOf(deps, target, role, { permissions });
    if (denial !== undefined) return { status: "SKIPPED", reason: denial };
  }
  const answer = await ignoring(
    NOT_FOUND,
    lambda.invoke({ FunctionName, Payload: "{}" }, { abortSignal, requestTimeout: TIMEOUT_MS }),
  );
  return answer ? verdictOf(answer.Payload?.transformToString() ?? "", answer.FunctionError !== undefined) : absent;
}
