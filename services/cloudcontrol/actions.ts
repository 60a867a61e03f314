import type * as api from "@aws-sdk/client-cloudcontrol";
import type { AccountContext, StoreContext, WorkContext } from "../../api-gateway/context.js";
import { AwsError } from "../../api-gateway/errors.js";
import { follow } from "../../api-gateway/follow.js";
import { decodeToken, encodeToken, page } from "../../api-gateway/protocols/paging.js";
import { RESOURCE_REQUESTS } from "../../crds/kinds.js";
import { typeArnOf } from "../../crds/registry.js";
import { isFinished, type ResourceRequest } from "../../crds/schemas/resource-request.js";
import { retryOnConflict } from "../../kube/errors.js";
import { type ResourceOperation, isChangeIn, read, submit } from "./requests.js";

function toProgressEvent(request: ResourceRequest): api.ProgressEvent {
  const { metadata, spec, status } = request;
  return {
    TypeName: spec.type,
    Identifier: status?.identifier ?? spec.identifier,
    RequestToken: metadata.name,
    Operation: spec.operation as api.Operation,
    HooksRequestToken: status?.hooks && metadata.name,
    OperationStatus: spec.cancel && !isFinished(request) ? "CANCEL_IN_PROGRESS" : (status?.phase ?? "PENDING"),
    EventTime: new Date(status?.time ?? spec.time ?? metadata.creationTimestamp),
    StatusMessage: status?.message,
    ErrorCode: status?.errorCode as api.HandlerErrorCode | undefined,
  };
}

async function settled(
  context: AccountContext & WorkContext,
  request: ResourceRequest,
  seconds = Infinity,
): Promise<ResourceRequest> {
  const timeoutMs = Math.min(seconds, context.account.settings.settleSeconds) * 1000;
  return (await follow(context, RESOURCE_REQUESTS, request, { isDone: isFinished, timeoutMs })) ?? request;
}

/**
 * How long a change waits for its result before answering. The CDK's hotswap does not poll, and most changes take less
 * than this.
 */
const CHANGE_HOLD_SECONDS = 2;

async function change(
  context: StoreContext & WorkContext,
  wanted: ResourceOperation,
): Promise<{ ProgressEvent: api.ProgressEvent }> {
  return { ProgressEvent: toProgressEvent(await settled(context, await submit(context, wanted), CHANGE_HOLD_SECONDS)) };
}

export function CreateResource(
  input: api.CreateResourceInput,
  context: StoreContext & WorkContext,
): Promise<api.CreateResourceOutput> {
  return change(context, {
    operation: "CREATE",
    type: input.TypeName,
    typeVersionId: input.TypeVersionId,
    document: input.DesiredState,
    clientToken: input.ClientToken,
  });
}

export function UpdateResource(
  input: api.UpdateResourceInput,
  context: StoreContext & WorkContext,
): Promise<api.UpdateResourceOutput> {
  const { TypeName: type, Identifier: identifier, PatchDocument: document, ClientToken: clientToken } = input;
  return change(context, {
    operation: "UPDATE",
    type,
    typeVersionId: input.TypeVersionId,
    identifier,
    document,
    clientToken,
  });
}

export function DeleteResource(
  input: api.DeleteResourceInput,
  context: StoreContext & WorkContext,
): Promise<api.DeleteResourceOutput> {
  return change(context, {
    operation: "DELETE",
    type: input.TypeName,
    typeVersionId: input.TypeVersionId,
    identifier: input.Identifier,
    clientToken: input.ClientToken,
  });
}

export async function GetResource(
  { TypeName, TypeVersionId: typeVersionId, Identifier }: api.GetResourceInput,
  context: StoreContext & WorkContext,
): Promise<api.GetResourceOutput> {
  const { descriptions } = await read(context, {
    operation: "READ",
    type: TypeName,
    typeVersionId,
    identifier: Identifier,
  });
  return { TypeName, ResourceDescription: descriptions[0] };
}

export async function ListResources(
  input: api.ListResourcesInput,
  context: StoreContext & WorkContext,
): Promise<api.ListResourcesOutput> {
  const { TypeName, NextToken, MaxResults: limit, ResourceModel: document } = input;
  const after =
    NextToken === undefined
      ? undefined
      : decodeToken(NextToken, (key) => typeof key === "string", "ValidationException");
  const { descriptions, next } = await read(context, {
    operation: "LIST",
    type: TypeName,
    typeVersionId: input.TypeVersionId,
    after,
    limit,
    document,
  });
  return { TypeName, ResourceDescriptions: descriptions, NextToken: next && encodeToken(next) };
}

async function requireRequest(context: AccountContext, token = ""): Promise<ResourceRequest> {
  const { namespace } = context.account;
  const request = namespace && (await context.client.get(RESOURCE_REQUESTS, namespace, token));
  if (request && isChangeIn(context, request)) return request;
  throw new AwsError("RequestTokenNotFoundException", `Request with token ${token} was not found`);
}

export async function GetResourceRequestStatus(
  { RequestToken }: api.GetResourceRequestStatusInput,
  context: AccountContext & WorkContext,
): Promise<api.GetResourceRequestStatusOutput> {
  const request = await settled(context, await requireRequest(context, RequestToken));
  const ProgressEvent = toProgressEvent(request);
  const HooksProgressEvent = request.status?.hooks?.map(({ typeName, versionId, status, reason, failureMode }) => ({
    HookTypeName: typeName,
    HookTypeVersionId: versionId,
    HookTypeArn: typeArnOf(context.location, { kind: "HOOK", typeName }, versionId),
    InvocationPoint: "PRE_PROVISION",
    HookStatus: status,
    HookEventTime: ProgressEvent.EventTime,
    HookStatusMessage: reason,
    FailureMode: failureMode,
  }));
  return { ProgressEvent, HooksProgressEvent };
}

export function CancelResourceRequest(
  { RequestToken = "" }: api.CancelResourceRequestInput,
  context: AccountContext,
): Promise<api.CancelResourceRequestOutput> {
  return retryOnConflict(async () => {
    const request = await requireRequest(context, RequestToken);
    if (isFinished(request)) {
      const message = `Request ${RequestToken} is already in status ${request.status?.phase ?? ""}`;
      throw new AwsError("ConcurrentModificationException", message);
    }
    const cancelled = await context.client.update(RESOURCE_REQUESTS, {
      ...request,
      spec: { ...request.spec, cancel: true },
    });
    return { ProgressEvent: toProgressEvent(cancelled) };
  });
}

export async function ListResourceRequests(
  input: api.ListResourceRequestsInput,
  context: AccountContext,
): Promise<api.ListResourceRequestsOutput> {
  const { namespace } = context.account;
  const { Operations, OperationStatuses } = input.ResourceRequestStatusFilter ?? {};
  const passes = (allowed: string[] | undefined, value = ""): boolean => !allowed?.length || allowed.includes(value);
  const events = (namespace ? await context.client.list(RESOURCE_REQUESTS, { namespace }) : [])
    .filter((request) => isChangeIn(context, request))
    .map(toProgressEvent)
    .filter(
      ({ Operation, OperationStatus }) => passes(Operations, Operation) && passes(OperationStatuses, OperationStatus),
    );
  const { items, NextToken } = page(events, input.NextToken, {
    keyOf: ({ RequestToken = "" }) => RequestToken,
    size: input.MaxResults,
    errorCode: "ValidationException",
  });
  return { ResourceRequestStatusSummaries: items, NextToken };
}
