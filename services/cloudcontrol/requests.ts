// Only the operator calls provisioners, so every call becomes a ResourceRequest.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { LocationContext, StoreContext, WorkContext } from "../../api-gateway/context.js";
import { AwsError } from "../../api-gateway/errors.js";
import { follow } from "../../api-gateway/follow.js";
import { findType, type FoundType, sealDocument } from "../../api-gateway/stack-resources.js";
import { derivedUuid } from "../../common/derived-uuid.js";
import { isJsonObject, type Json, parsedIfJson } from "../../common/json.js";
import { RESOURCE_REQUESTS } from "../../crds/kinds.js";
import type { ResourceDescription, ResourceRequest, ResourceRequestSpec } from "../../crds/schemas/resource-request.js";
import { unpack } from "../../crds/stores/packing.js";
import { isConflict, unless } from "../../kube/errors.js";

/** How long the operator may take over a read, or over accepting a change. */
const ANSWER_MS = 30_000;
const PATCH_OPERATIONS: Json[] = ["add", "remove", "replace", "move", "copy", "test"];

export interface ResourceOperation extends Pick<
  ResourceRequestSpec,
  "operation" | "typeVersionId" | "identifier" | "after" | "limit"
> {
  type: string | undefined;
  document?: string;
  clientToken?: string;
}

function isRead({ operation }: Pick<ResourceOperation, "operation">): boolean {
  return operation === "READ" || operation === "LIST";
}

function isPatch(document: Json | undefined): boolean {
  const isPointer = (value: Json | undefined): boolean => typeof value === "string" && value.startsWith("/");
  const isStep = (step: Json): boolean =>
    isJsonObject(step) &&
    PATCH_OPERATIONS.includes(step.op ?? "") &&
    isPointer(step.path) &&
    (step.op === "remove" || "value" in step || isPointer(step.from));
  return Array.isArray(document) && document.every(isStep);
}

async function check(context: StoreContext, wanted: ResourceOperation, type: string): Promise<FoundType> {
  const { operation, document } = wanted;
  const found = await findType(context, type);
  if (!found) throw new AwsError("TypeNotFoundException", `The type '${type}' cannot be found.`);
  if (!(found.handlers?.includes(operation.toLowerCase()) ?? (isRead(wanted) || found.isChangeable)))
    throw new AwsError("UnsupportedActionException", `Resource type ${type} does not support ${operation} action`);
  if (document === undefined || (operation === "UPDATE" ? isPatch : isJsonObject)(parsedIfJson(document))) return found;
  throw new AwsError(
    "ValidationException",
    operation === "UPDATE" ? "PatchDocument must be a JSON Patch." : "The resource model must be a JSON object.",
  );
}

async function write(
  context: StoreContext,
  { document, clientToken, ...wanted }: ResourceOperation,
  type: string,
  found: FoundType,
): Promise<ResourceRequest> {
  const { client, account, location } = context;
  const namespace = await account.namespaceForWriting();
  const sealed = document === undefined ? undefined : await sealDocument(context, namespace, found, document);
  const name = clientToken === undefined ? randomUUID() : derivedUuid(location.region, clientToken);
  const spec = { ...wanted, type, region: location.region, document: sealed, time: new Date().toISOString() };
  const request =
    (await unless(isConflict, client.create(RESOURCE_REQUESTS, { metadata: { namespace, name }, spec }))) ??
    (await client.get(RESOURCE_REQUESTS, namespace, name));
  const compared = (one: ResourceRequestSpec): unknown[] => [
    one.operation,
    one.type,
    one.identifier,
    one.document?.json,
  ];
  if (request && isDeepStrictEqual(compared(request.spec), compared(spec))) return request;
  throw new AwsError("ClientTokenConflictException", "The client token was used before, for another request.");
}

/**
 * Resolves once the operator has picked the request up. An error code that ends in "Exception" marks what AWS refuses
 * at the call, so it is thrown and the request is deleted.
 */
export async function submit(context: StoreContext & WorkContext, wanted: ResourceOperation): Promise<ResourceRequest> {
  const { type = "" } = wanted;
  const written = await write(context, wanted, type, await check(context, wanted, type));
  const request =
    (await follow(context, RESOURCE_REQUESTS, written, {
      isDone: ({ status }) => Boolean(status),
      timeoutMs: ANSWER_MS,
    })) ?? written;
  const { errorCode = "", message = "" } = request.status ?? {};
  const isRefused = errorCode.endsWith("Exception") && errorCode !== "GeneralServiceException";
  if (isRefused || isRead(wanted)) await context.client.delete(RESOURCE_REQUESTS, request);
  if (isRefused) throw new AwsError(errorCode, message);
  return request;
}

export async function read(
  context: StoreContext & WorkContext,
  wanted: ResourceOperation,
): Promise<{ descriptions: ResourceDescription[]; next?: string }> {
  const { status } = await submit(context, wanted);
  if (!status) throw new AwsError("ServiceUnavailable", "Stackyard's operator did not answer.", 503);
  if (status.models === undefined) throw new AwsError("GeneralServiceException", status.message ?? "");
  return { descriptions: JSON.parse(unpack(status.models)) as ResourceDescription[], next: status.next };
}

export function isChangeIn({ location }: LocationContext, { spec }: ResourceRequest): boolean {
  return spec.region === location.region && !isRead(spec);
}
