import type * as api from "@aws-sdk/client-lambda";
import type { Request } from "express";
import type { AccountContext, LocationContext } from "../../../api-gateway/context.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import { asFunction, checkDestination } from "../access.js";
import { notFound } from "../errors.js";
import { type Addressed, changeFunction, findFunction, functionArn, type Reference } from "../functions.js";
import { ownerFieldOf, visibleTo } from "../owners.js";
import { type EventConfig, LATEST } from "../record.js";
import { paged } from "../shapes.js";

type Shown = api.FunctionEventInvokeConfig;
type Input = api.PutFunctionEventInvokeConfigRequest;

function shown({ location }: LocationContext, name: string, { qualifier, modifiedAt, settings }: EventConfig): Shown {
  return {
    ...settings,
    FunctionArn: functionArn(location, name, qualifier),
    LastModified: new Date(modifiedAt),
    DestinationConfig: { OnSuccess: {}, OnFailure: {}, ...settings.DestinationConfig },
  };
}

function configOf(
  { location }: LocationContext,
  { name, qualifier = LATEST }: Addressed,
  configs: EventConfig[],
): EventConfig {
  const config = configs.find((one) => one.qualifier === qualifier);
  if (!config)
    throw notFound(`The function ${functionArn(location, name, qualifier)} doesn't have an EventInvokeConfig`);
  return config;
}

function write(input: Input, context: RequestContext, request: Request, merges: boolean): Promise<Shown> {
  const { FunctionName, Qualifier, ...given } = input;
  return changeFunction(context, { FunctionName, Qualifier }, async (target) => {
    const { record, qualifier = LATEST } = target;
    for (const destination of [given.DestinationConfig?.OnSuccess, given.DestinationConfig?.OnFailure])
      await checkDestination(context, asFunction(context, record.name, target.version), destination?.Destination);
    const kept = merges ? configOf(context, target, record.eventConfigs).settings : {};
    const old = record.eventConfigs.find((one) => one.qualifier === qualifier);
    const config = {
      ...old,
      ...ownerFieldOf(request),
      qualifier,
      modifiedAt: Date.now(),
      settings: { ...kept, ...given },
    };
    record.eventConfigs = [...record.eventConfigs.filter((other) => other !== old), config];
    return shown(context, record.name, config);
  });
}

export function PutFunctionEventInvokeConfig(input: Input, context: RequestContext, request: Request): Promise<Shown> {
  return write(input, context, request, false);
}

export function UpdateFunctionEventInvokeConfig(
  input: Input,
  context: RequestContext,
  request: Request,
): Promise<Shown> {
  return write(input, context, request, true);
}

export async function GetFunctionEventInvokeConfig(
  input: Reference,
  context: AccountContext,
  request: Request,
): Promise<Shown> {
  const target = await findFunction(context, input);
  return shown(context, target.name, configOf(context, target, visibleTo(request, target.record.eventConfigs)));
}

export async function ListFunctionEventInvokeConfigs(
  input: api.ListFunctionEventInvokeConfigsRequest,
  context: AccountContext,
): Promise<api.ListFunctionEventInvokeConfigsResponse> {
  const { name, record } = await findFunction(context, input);
  const { items, NextMarker } = paged(record.eventConfigs, input, ({ qualifier = "" }) => qualifier);
  return { FunctionEventInvokeConfigs: items.map((config) => shown(context, name, config)), NextMarker };
}

export function DeleteFunctionEventInvokeConfig(
  input: Reference,
  context: AccountContext,
  request: Request,
): Promise<void> {
  return changeFunction(context, input, (target) => {
    const { record } = target;
    const removed = configOf(context, target, visibleTo(request, record.eventConfigs));
    record.eventConfigs = record.eventConfigs.filter((other) => other !== removed);
  });
}
