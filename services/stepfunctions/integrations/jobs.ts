// How a `.sync` task waits for another service's job.
import type { Json, JsonObject } from "../../../common/json.js";
import { own } from "../../../common/records.js";
import { asMap, textAt, valueAt } from "../../../common/values.js";
import { StateError, TASK_FAILED } from "../language/errors.js";
import type { Caller } from "./caller.js";
import { callOptimized } from "./optimized.js";
import { until } from "./waiting.js";

interface Watch {
  action: string;
  /** From what the first call returned. */
  request(job: JsonObject): Record<string, Json | undefined>;
  /** Dotted paths: of the task's result in the answer, and of the status in that. */
  result?: string;
  status: string;
}

const WATCHES: Record<string, Watch> = {
  athena: {
    action: "getQueryExecution",
    request: ({ QueryExecutionId }) => ({ QueryExecutionId }),
    status: "QueryExecution.Status.State",
  },
  batch: {
    action: "describeJobs",
    request: ({ JobId = null }) => ({ Jobs: [JobId] }),
    result: "Jobs.0",
    status: "Status",
  },
  codebuild: {
    action: "batchGetBuilds",
    request: (job) => ({ Ids: [valueAt(job, "Build.Id") ?? null] }),
    result: "Builds.0",
    status: "BuildStatus",
  },
  glue: {
    action: "getJobRun",
    request: ({ JobName, JobRunId }) => ({ JobName, RunId: JobRunId }),
    result: "JobRun",
    status: "JobRunState",
  },
};

const ENDED = /^(SUCCEEDED|FAILED|FAULT|ERROR|CANCELLED|STOPPED|EXPIRED|TIMEOUT|TIMED_OUT)$/;

export async function awaitJob(caller: Caller, service: string, job: JsonObject): Promise<Json> {
  const watch = own(WATCHES, service);
  if (!watch) throw new StateError(TASK_FAILED, `Stackyard cannot wait for a job of ${service}.`);
  const ended = await until(caller.context, async () => {
    const { output } = await callOptimized(caller.unchecked(), service, watch.action, watch.request(job) as JsonObject);
    const result = watch.result === undefined ? output : asMap(valueAt(output, watch.result));
    return ENDED.test(textAt(result, watch.status) ?? "FAILED") ? result : undefined;
  });
  if (textAt(ended, watch.status) !== "SUCCEEDED") throw new StateError(TASK_FAILED, JSON.stringify(ended));
  return service === "codebuild" ? { Build: ended } : ended;
}
