// Step Functions. Machines and activities are records in the account's namespace, standard executions are journals on the
// gateway's volume, and jobs drive them.
import { setMaxListeners } from "node:events";
import { unavailable } from "../../api-gateway/errors.js";
import { onFirstUse } from "../../api-gateway/handler.js";
import type { JobKind } from "../../api-gateway/jobs/job.js";
import { sendJsonError } from "../../api-gateway/protocols/json/handler.js";
import type { Service, ServiceOptions } from "../../api-gateway/service.js";
import { statesAccess } from "./access.js";
import type { StatesContext, StatesState } from "./context.js";
import { ALARM_JOB, EXPRESS_JOB, TURN_JOB } from "./executions/turns.js";
import { ExecutionFiles } from "./files.js";

export function stepFunctions(options: ServiceOptions): Service {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const state: StatesState = { files: new ExecutionFiles(options), stopping: stopping.signal };
  const { handle, sendError } = onFirstUse(() => import("./api.js"), sendJsonError);
  /** The interpreter is loaded on first use. */
  const jobKind = <State>(name: string, load: () => Promise<JobKind<State, StatesContext>["run"]>): JobKind<State> => ({
    name,
    service: "states",
    run: async (job, context, checkpoint) => (await load())(job, { ...context, ...state }, checkpoint),
  });
  return {
    apis: {
      states: {
        handler: {
          handle: (request, response, context) => handle(request, response, { ...context, ...state }),
          sendError,
        },
      },
    },
    access: { states: statesAccess },
    jobKinds: [
      ...[TURN_JOB, ALARM_JOB].map((name) =>
        jobKind(name, async () => (await import("./executions/jobs.js")).runStandard),
      ),
      jobKind(EXPRESS_JOB, async () => (await import("./executions/jobs.js")).runExpress),
      jobKind("states-execution", async () => (await import("./upgrade.js")).resumeEarlier),
    ],
    files: state.files,
    stop() {
      stopping.abort(unavailable("Stackyard is stopping."));
      return Promise.resolve();
    },
  };
}
