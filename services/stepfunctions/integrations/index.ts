// Does a task's work, and words its failures as Step Functions does.
import { AwsError, PermissionError } from "../../../api-gateway/errors.js";
import { ServiceError } from "../../../api-gateway/sdk-calls/index.js";
import type { Json, JsonObject } from "../../../common/json.js";
import { isRun, optimizedService } from "../../../common/task-resources.js";
import { asMap, objectsIn, textsIn } from "../../../common/values.js";
import type { StatesContext } from "../context.js";
import type { Execution, Outcome, Task } from "../interpreter/execution.js";
import { resourceOf } from "../interpreter/tasks.js";
import { type Failure, RUNTIME, StateError, TASK_FAILED } from "../language/errors.js";
import { type Caller, callerFor } from "./caller.js";
import { awaitChild, startChild } from "./children.js";
import { awaitJob } from "./jobs.js";
import { readItems, writeResults } from "./map-files.js";
import { callIntegration, invokeFunction } from "./optimized.js";

const MAX_CAUSE_LENGTH = 32_768;

/** Step Functions adds the execution and its machine to each event's resources. */
function withResources({ start, head }: Execution, parameters: JsonObject): JsonObject {
  const entries = objectsIn(parameters.Entries);
  const Entries = entries.map((entry) => ({
    ...entry,
    Resources: [...textsIn(entry.Resources), start.machineArn, head.arn],
  }));
  return { ...parameters, Entries };
}

/** Step Functions stores an object's `Body` as JSON, so a string keeps its quotes. */
function withJsonBody({ resource, parameters }: Task): Json {
  const { Body } = asMap(parameters);
  return resource.endsWith(":s3:putObject") && Body !== undefined
    ? { ...asMap(parameters), Body: JSON.stringify(Body) }
    : parameters;
}

async function callResource(caller: Caller, execution: Execution, task: Task): Promise<Json> {
  const [resource, { parameters }] = [resourceOf(task), task];
  if (resource.kind === "function" || resource.kind === "activity")
    return (
      (await invokeFunction(caller, { FunctionName: task.resource, Payload: JSON.stringify(parameters) })).Payload ??
      null
    );
  if (!isRun(resource)) throw new StateError(TASK_FAILED, `Stackyard does not run ${task.resource}.`);
  const { kind, service, action } = resource;
  if (kind === "sdk") return (await caller.call({ service, action, parameters: withJsonBody(task) })).output;
  if (service === "states") return (task.phase === "watching" ? awaitChild : startChild)(caller, task);
  if (task.phase === "watching") return awaitJob(caller, service, asMap(task.job));
  return callIntegration(
    caller,
    resource,
    service === "events" ? withResources(execution, asMap(parameters)) : asMap(parameters),
  );
}

function failureOf(task: Task, error: AwsError): Failure {
  if (error.message.includes("is not authorized to assume the provided role"))
    return { error: TASK_FAILED, cause: error.message };
  if (error instanceof PermissionError) return { error: "StepFunctions.AccessDeniedException", cause: error.message };
  if (!(error instanceof ServiceError))
    return { error: error.code === "UnsupportedOperation" ? TASK_FAILED : RUNTIME, cause: error.message };
  const resource = resourceOf(task);
  const prefix =
    resource.kind === "sdk"
      ? error.service
      : optimizedService("service" in resource ? resource.service : "lambda")?.errorPrefix;
  return {
    error: `${prefix ?? error.service}.${error.exception}`,
    cause: `${error.message} (Service: ${error.service}, Status Code: ${error.status})`,
  };
}

/** Throws if the work was cancelled, or broke off for a reason that is not the task's. */
export async function performTask(context: StatesContext, execution: Execution, task: Task): Promise<Outcome> {
  try {
    const caller = await callerFor(context, execution, task);
    if (task.kind === "resource") return { output: await callResource(caller, execution, task) };
    return { output: await (task.kind === "read" ? readItems : writeResults)(caller, task) };
  } catch (error) {
    if (context.signal.aborted || error === context.stopping.reason) throw error;
    const cause = (error as Error).message.slice(0, MAX_CAUSE_LENGTH);
    if (task.kind !== "resource")
      return {
        failure: { error: task.kind === "read" ? "States.ItemReaderFailed" : "States.ResultWriterFailed", cause },
      };
    if (error instanceof AwsError) return { failure: failureOf(task, error) };
    if (error instanceof StateError) return { failure: { error: error.error, cause } };
    // Trying again would repeat a call that may have been made.
    context.log.error({ err: error, execution: execution.head.arn }, "a task failed unexpectedly");
    return { failure: { error: TASK_FAILED, cause: "Stackyard failed. The gateway's log has the cause." } };
  }
}
