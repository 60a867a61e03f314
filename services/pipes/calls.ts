// A pipe's calls to other services, which it makes as its role.
import type { PipeEnrichmentHttpParameters } from "@aws-sdk/client-pipes";
import { invokeApiDestination } from "../../api-gateway/deliveries/api-destinations/index.js";
import { DeliveryFailure } from "../../api-gateway/deliveries/failures.js";
import { authorizeSending } from "../../api-gateway/iam/senders.js";
import type { Sender } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { roleClient, type RoleClientClass } from "../../api-gateway/role-clients.js";
import { splitArn } from "../../common/arns.js";
import { parsedIfJson } from "../../common/json.js";
import { locate, type Location } from "../../common/regions.js";
import { asMap, textAt } from "../../common/values.js";
import { type Pipe, pipeArn } from "./record.js";

/** An enrichment or a target, for one batch. */
export interface Callee {
  context: RequestContext;
  pipe: Pipe;
  arn: string;
  /** To be given to each call. It ends the batch when its time is up. */
  options: { abortSignal: AbortSignal };
}

function locationOf({ context, arn }: Callee): Location {
  return locate(context.location.accountId, splitArn(arn).region);
}

/** Pipes, as it reads and sends with the pipe's role. */
export function asPipe(context: RequestContext, { name, settings }: Pipe): Sender {
  return { service: "pipes", sourceArn: pipeArn(context, name), roleArn: settings.RoleArn };
}

export function clientFor<Client>(callee: Callee, Class: RoleClientClass<Client>): Client {
  const { context, pipe } = callee;
  return roleClient(
    { ...context, location: locationOf(callee) },
    {
      roleArn: pipe.settings.RoleArn,
      sessionName: pipe.name,
      assumedBy: { service: "pipes", sourceArn: pipeArn(context, pipe.name) },
    },
    Class,
  );
}

async function invokeFunction(callee: Callee, payload: string, waits: boolean): Promise<string> {
  const lambda = clientFor(callee, (await import("@aws-sdk/client-lambda")).Lambda);
  const { FunctionError, Payload } = await lambda.invoke(
    { FunctionName: callee.arn, Payload: payload, InvocationType: waits ? "RequestResponse" : "Event" },
    callee.options,
  );
  // The SDK gives no bytes for an empty payload.
  const answer = Payload?.length ? new TextDecoder().decode(Payload) : "";
  if (!FunctionError) return answer;
  const type = textAt(asMap(parsedIfJson(answer)), "errorType") ?? FunctionError;
  throw new DeliveryFailure("FunctionError", `${callee.arn} failed with ${type}.`);
}

async function startMachine(callee: Callee, input: string, waits: boolean): Promise<string> {
  const states = clientFor(callee, (await import("@aws-sdk/client-sfn")).SFN);
  const request = { stateMachineArn: callee.arn, input };
  if (!waits) return states.startExecution(request, callee.options).then(() => "");
  const { status, output = "", error = status } = await states.startSyncExecution(request, callee.options);
  if (status === "SUCCEEDED") return output;
  throw new DeliveryFailure("ExecutionFailed", `${callee.arn} failed with ${String(error)}.`);
}

/** Resolves to the body of its answer. */
export async function callDestination(
  callee: Callee,
  body: string,
  http?: PipeEnrichmentHttpParameters,
): Promise<string> {
  const context = { ...callee.context, location: locationOf(callee), signal: callee.options.abortSignal };
  await authorizeSending(context, asPipe(context, callee.pipe), callee.arn);
  return invokeApiDestination(context, { arn: callee.arn, body, http });
}

/** Gives a function or a state machine the batch as one JSON array. Resolves to its answer, or to "" if not `waits`. */
export function invoke(callee: Callee, inputs: string[], waits: boolean): Promise<string> {
  const call = splitArn(callee.arn).service === "lambda" ? invokeFunction : startMachine;
  return call(callee, `[${inputs.join(",")}]`, waits);
}
