// AWS's contract with the handlers of a resource type: the event that they get, and the progress that they answer.
import { z } from "zod";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { mapValues, own } from "../../common/records.js";
import { problemsIn } from "../../common/schema-problems.js";
import { asMap, asText, valueAt, withTextScalars } from "../../common/values.js";
import type { HandlerAnswer } from "../../crds/extension-calls.js";
import type { Target } from "../../provisioners/provisioner.js";
import { toScalar } from "../../provisioners/registry/scalars.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";

type HandlerAction = "CREATE" | "UPDATE" | "DELETE" | "READ" | "LIST";

const model = z.record(z.string(), z.json());
const progressEvent = z.object({
  status: z.enum(["PENDING", "IN_PROGRESS", "SUCCESS", "FAILED"]),
  errorCode: z.string().nullish(),
  message: z.string().nullish(),
  callbackContext: z.json().optional(),
  callbackDelaySeconds: z.number().nullish(),
  resourceModel: model.nullish(),
  resourceModels: z.array(model).nullish(),
  nextToken: z.string().nullish(),
});
export type ProgressEvent = z.infer<typeof progressEvent>;

export function progressOf({ payload = "", error }: HandlerAnswer): ProgressEvent {
  const failed = (message: string): ProgressEvent => ({ status: "FAILED", errorCode: "InternalFailure", message });
  if (error !== undefined) return failed(`The handler failed. ${error}`);
  const { data, error: invalid } = progressEvent.safeParse(parsedIfJson(payload));
  return invalid ? failed(`The handler's answer is no progress event. ${problemsIn(invalid)}`) : data;
}

/** The values of the primary identifier, joined by "|". Undefined if the model lacks one. */
export function identifierIn({ schema }: TypeModel, resourceModel: JsonObject): string | undefined {
  const values = schema.identifier.map((part) => asText(valueAt(resourceModel, part.replaceAll("/", "."))));
  return values.some((value) => !value) ? undefined : values.join("|");
}

function withValueAt(object: JsonObject, [name = "", ...rest]: string[], value: JsonObject[string]): JsonObject {
  return { ...object, [name]: rest.length > 0 ? withValueAt(asMap(own(object, name)), rest, value) : value };
}

/** A handler finds its resource by the primary identifier, which a template has only if it is not read-only. */
export function withIdentifier(
  { schema }: TypeModel,
  properties: JsonObject,
  physicalId: string | undefined,
): JsonObject {
  if (physicalId === undefined) return properties;
  const values = schema.identifier.length > 1 ? physicalId.split("|") : [physicalId];
  return schema.identifier.reduce((result, part, index) => {
    const [text = "", { kind } = { kind: "string" }] = [
      values[index],
      own(schema.properties, part) ?? own(schema.attributes, part),
    ];
    return withValueAt(
      result,
      part.split("/"),
      kind === "integer" || kind === "number" ? (toScalar(kind, text) ?? text) : text,
    );
  }, properties);
}

export function attributesIn({ schema }: TypeModel, resourceModel: JsonObject): JsonObject {
  const values = Object.entries(mapValues(schema.attributes, (_, name) => valueAt(resourceModel, name) ?? null));
  return Object.fromEntries(values.filter(([, value]) => value !== null));
}

export interface HandlerRequest {
  action: HandlerAction;
  /** The same for every invocation of one operation, so that a handler can tell a repeat. */
  token: string;
  properties: JsonObject;
  previous?: JsonObject;
  tags?: Record<string, string>;
  previousTags?: Record<string, string>;
  callbackContext?: ProgressEvent["callbackContext"];
  nextToken?: string;
}

export type HandlerPlace = Pick<Target, "accountId" | "region"> & Partial<Pick<Target, "stackId" | "currentPlace">>;

export function eventFor(
  { schema, version }: TypeModel,
  { accountId, region, stackId, currentPlace }: HandlerPlace,
  request: HandlerRequest,
  typeConfiguration: JsonObject | undefined,
): JsonObject {
  const { action, token, properties, previous, tags, previousTags, callbackContext, nextToken } = request;
  // A stack sends every scalar as text, and a handler's library turns it back. Cloud Control keeps the types.
  const sent = (given: JsonObject): JsonObject => (stackId ? withTextScalars(given) : given);
  const systemTags = stackId && {
    "aws:cloudformation:stack-id": stackId,
    "aws:cloudformation:stack-name": currentPlace?.stackName,
    "aws:cloudformation:logical-id": currentPlace?.logicalId,
  };
  const requestData = {
    logicalResourceId: stackId ? currentPlace?.logicalId : token,
    resourceProperties: sent(properties),
    previousResourceProperties: previous && sent(previous),
    stackTags: tags,
    previousStackTags: previousTags,
    systemTags: systemTags || undefined,
    previousSystemTags: (previous && systemTags) || undefined,
    typeConfiguration,
  };
  const event = {
    ...{ action, region, callbackContext, nextToken, requestData },
    awsAccountId: accountId,
    bearerToken: token,
    resourceType: schema.name,
    resourceTypeVersion: version?.id,
    stackId: stackId || undefined,
  };
  return JSON.parse(JSON.stringify(event)) as JsonObject;
}
