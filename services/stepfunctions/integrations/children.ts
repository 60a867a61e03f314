// The integration with Step Functions itself.
import { AwsError } from "../../../api-gateway/errors.js";
import { hasCode } from "../../../common/error-codes.js";
import { type Json, type JsonObject, parsedIfJson } from "../../../common/json.js";
import { mapValues, without } from "../../../common/records.js";
import { asMap, textAt } from "../../../common/values.js";
import type { Task } from "../interpreter/execution.js";
import { patternOf } from "../interpreter/tasks.js";
import { StateError, TASK_FAILED } from "../language/errors.js";
import type { Caller } from "./caller.js";
import { callOptimized, withMetadata } from "./optimized.js";
import { isUnwanted, until } from "./waiting.js";

/** Marks the job of a `.sync` task whose machine is an express one. */
const EXPRESS = "Express";

async function isExpress(caller: Caller, arn: string): Promise<boolean> {
  const StateMachineArn = arn.split(":").slice(0, 7).join(":");
  await caller.authorize({
    action: "states:StartExecution",
    resource: StateMachineArn,
    isPartial: StateMachineArn !== arn,
  });
  return (
    (await callOptimized(caller.unchecked(), "states", "describeStateMachine", { StateMachineArn })).output.Type ===
    "EXPRESS"
  );
}

/** Safe to repeat, since a child without a name gets its task's id for one. */
export async function startChild(caller: Caller, task: Task): Promise<Json> {
  const given = asMap(task.parameters);
  const machineArn = textAt(given, "StateMachineArn") ?? "";
  // An express execution cannot be described, so the wait for it starts it.
  if (patternOf(task).startsWith(".sync") && (await isExpress(caller, machineArn))) return { [EXPRESS]: true };
  try {
    return withMetadata(await callOptimized(caller, "states", "startExecution", { Name: task.id, ...given }));
  } catch (error) {
    if (!hasCode(error, "ExecutionAlreadyExists") || given.Name !== undefined) throw error;
    const ExecutionArn = `${machineArn.split(":").slice(0, 7).with(5, "execution").join(":")}:${task.id}`;
    const described = await callOptimized(caller.unchecked(), "states", "describeExecution", { ExecutionArn });
    return withMetadata({ ...described, output: { ExecutionArn, StartDate: described.output.StartDate ?? null } });
  }
}

async function awaitStandard(caller: Caller, ExecutionArn: Json): Promise<JsonObject> {
  try {
    return await until(caller.context, async () => {
      const { output } = await callOptimized(caller.unchecked(), "states", "describeExecution", { ExecutionArn });
      return output.Status === "RUNNING" ? undefined : output;
    });
  } finally {
    const stop = { ExecutionArn, Cause: "The Task state in AWS Step Functions execution was aborted" };
    if (isUnwanted(caller.context))
      await callOptimized(caller.detached(), "states", "stopExecution", stop).catch((error: unknown) => {
        if (!(error instanceof AwsError)) throw error;
      });
  }
}

export async function awaitChild(caller: Caller, task: Task): Promise<Json> {
  const job = asMap(task.job);
  const ended = job[EXPRESS]
    ? without((await callOptimized(caller.unchecked(), "states", "startSyncExecution", task.parameters)).output, [
        "BillingDetails",
      ])
    : await awaitStandard(caller, job.ExecutionArn ?? null);
  if (ended.Status !== "SUCCEEDED") throw new StateError(TASK_FAILED, JSON.stringify(ended));
  const isParsed = (key: string): boolean => patternOf(task) === ".sync:2" && ["Input", "Output"].includes(key);
  return mapValues(ended, (value, key) => (isParsed(key) ? parsedIfJson(value as string) : value));
}
