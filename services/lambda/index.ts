// Lambda. Functions are records in the account's namespace, their code and logs are files on the gateway's volume, and
// runners run them: a process for each account, or in a cluster pods for each function.
import { onFirstUse } from "../../api-gateway/handler.js";
import type { JobKind } from "../../api-gateway/jobs/job.js";
import type { FunctionsPort } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { sendRestJsonError } from "../../api-gateway/protocols/rest-json/handler.js";
import type { Service, ServiceOptions } from "../../api-gateway/service.js";
import { checkSenders, lambdaAccess } from "./access.js";
import type { LambdaContext, LambdaState } from "./context.js";
import { durableJobs } from "./durable/jobs.js";
import { eventInvocation, invokeLater } from "./events.js";
import { LambdaFiles } from "./files.js";
import { findFunction } from "./functions.js";
import { withImages } from "./images.js";
import { runInternal } from "./internal.js";
import { invokeFound } from "./invoke.js";
import { keepCode, runKept } from "./kept-programs.js";
import { deleteLog, findLog, listLogs, logsOfFunction, readLog } from "./logs.js";
import { provisioning } from "./provisioning.js";
import { functions } from "./record.js";
import { lambdaRoutes } from "./routes.js";
import type { Runners } from "./runners/function-pods.js";
import type { Runtimes } from "./runtimes.js";
import { polling } from "./sources/polling.js";
import { prepareStoredRuntimes } from "./stored-runtimes.js";

function functionsPort(state: LambdaState): FunctionsPort<RequestContext> {
  return {
    exists: async (context, name) => (await functions(context).find(name)) !== undefined,
    async invoke(context, { nameOrArn, payload, senders = [] }, signal) {
      const target = await findFunction(context, { FunctionName: nameOrArn });
      await checkSenders(context, target, senders);
      return invokeFound({ ...context, ...state }, target, payload, { signal });
    },
    async invokeLater(context, { nameOrArn, payload, senders = [], viaLogs }) {
      if (senders.length > 0)
        await checkSenders(context, await findFunction(context, { FunctionName: nameOrArn }), senders);
      await invokeLater({ ...context, ...state, viaLogs }, nameOrArn, payload);
    },
    runInternal: (context, program, payload) => runInternal({ ...context, ...state }, program, payload),
    keepCode: (context, zip, runtime) => keepCode({ ...context, ...state }, zip, runtime),
    runKept: (context, program, payload) => runKept({ ...context, ...state }, program, payload),
    readLog: (context, group) => readLog({ ...context, ...state }, group),
    listLogs: (context, prefix) => listLogs({ ...context, ...state }, prefix),
    findLog: (context, group) => findLog({ ...context, ...state }, group),
    logsOfFunction: (context, name) => logsOfFunction({ ...context, ...state }, name),
    deleteLog: (context, group, { keepForFailures }) => deleteLog({ ...context, ...state }, group, keepForFailures),
    checkSender: async (context, FunctionName, sender) =>
      checkSenders(context, await findFunction(context, { FunctionName }), [sender]),
    sdkModules: () => state.runtimes.sdkModules(),
  };
}

export function lambda(
  options: ServiceOptions & Pick<LambdaState, "surroundings">,
  runners: Runners,
  runtimes: Runtimes,
): Service {
  const files = new LambdaFiles(options);
  const state = { files, runners, runtimes: withImages(runtimes, runners), surroundings: options.surroundings };
  const { handle, sendError } = onFirstUse(() => import("./api.js"), sendRestJsonError);
  const withState = <State>(kind: JobKind<State, LambdaContext>): JobKind<State> => ({
    ...kind,
    run: (job, context, checkpoint) => kind.run(job, { ...context, ...state }, checkpoint),
  });
  return {
    apis: {
      lambda: {
        handler: {
          handle: (request, response, context) => handle(request, response, { ...context, ...state }),
          sendError,
        },
      },
    },
    access: { lambda: lambdaAccess },
    routes: (host) => lambdaRoutes(host, state),
    jobKinds: [withState(eventInvocation), withState(polling), withState(provisioning), ...durableJobs.map(withState)],
    ports: { functions: functionsPort(state) },
    files: {
      foldersOf: async (account) => [{ name: "lambda", path: await files.of(account), immutable: "code" }],
      count: (counting) => files.count(counting),
      end: (namespace) => files.claims.end(namespace),
      sweep: (directory) => files.claims.sweep(directory.namespaces.all(), directory.holders()),
    },
    async maintain(stopping, directory) {
      await Promise.all([files.maintain(directory, stopping), prepareStoredRuntimes(options, directory, runtimes)]);
    },
    onAccountEnded: (accountId) => runners.forget?.(accountId),
    async stop() {
      await Promise.all([runners.stop(), runtimes.stop()]);
    },
  };
}
