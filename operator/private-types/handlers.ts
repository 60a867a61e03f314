// One invocation of a private type's handler, and the two handlers that must answer at once: read and list.
import { randomUUID } from "node:crypto";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { locate } from "../../common/regions.js";
import { asMap } from "../../common/values.js";
import { configurationOf } from "../../crds/registry.js";
import { recombine, redact, refuseLost } from "../../engine/secrets.js";
import { type Hidden, hide, reveal, revealText, type Value } from "../../engine/values.js";
import { handlerError } from "../../provisioners/live/errors.js";
import type { ProvisioningError } from "../../provisioners/provisioner.js";
import type { TypeModel } from "../../provisioners/registry/type-model.js";
import { registryTypeAt } from "../catalogs.js";
import type { AwsAccess, HiddenValues, Registry } from "../deps.js";
import { callExtension } from "../gateway-calls.js";
import { resolveReferences } from "../resources/dynamic-references.js";
import {
  eventFor,
  type HandlerPlace,
  type HandlerRequest,
  identifierIn,
  type ProgressEvent,
  progressOf,
  withIdentifier,
} from "./contract.js";

const MAX_LIST_PAGES = 100;

export function failureOf({ message, errorCode }: ProgressEvent, token: string): ProvisioningError {
  return handlerError(message ?? "null", errorCode ?? "InternalFailure", token);
}

/** The handlers of one version of a type, in one account. */
export class Handlers {
  constructor(
    private readonly deps: AwsAccess & HiddenValues & Registry,
    private readonly namespace: string,
    readonly model: TypeModel,
  ) {}

  has(action: HandlerRequest["action"]): boolean {
    return Object.hasOwn(this.model.version?.document.handlers ?? {}, action.toLowerCase());
  }

  async invoke(place: HandlerPlace, request: HandlerRequest): Promise<ProgressEvent> {
    const { model } = this;
    if (!this.has(request.action)) {
      const message = `Resource type ${model.schema.name} does not support ${request.action} action`;
      return { status: "FAILED", errorCode: "InvalidRequest", message };
    }
    const { configuration, secrets } = await this.configuration(place);
    const event = eventFor(model, place, request, configuration);
    const version = model.version?.object ?? "";
    const progress = progressOf(await callExtension(this.deps, place, { call: "InvokeHandler", version, event }));
    return { ...progress, message: progress.message && redact(progress.message, secrets) };
  }

  /** Undefined if the resource is gone. */
  async read(place: HandlerPlace, physicalId: string): Promise<JsonObject | undefined> {
    const token = randomUUID();
    const properties = withIdentifier(this.model, {}, physicalId);
    const progress = await this.invoke(place, { action: "READ", token, properties });
    if (progress.errorCode === "NotFound") return undefined;
    if (progress.status === "SUCCESS") return progress.resourceModel ?? properties;
    throw failureOf({ message: "A read handler must answer at once.", ...progress }, token);
  }

  async list(place: HandlerPlace): Promise<(string | undefined)[]> {
    const identifiers: (string | undefined)[] = [];
    let nextToken: string | undefined;
    for (let pages = 0; pages < MAX_LIST_PAGES; pages++) {
      const token = randomUUID();
      const progress = await this.invoke(place, { action: "LIST", token, properties: {}, nextToken });
      if (progress.status !== "SUCCESS") throw failureOf(progress, token);
      identifiers.push(...(progress.resourceModels ?? []).map((one) => identifierIn(this.model, one)));
      if (!progress.nextToken) return identifiers;
      nextToken = progress.nextToken;
    }
    throw handlerError(`Stackyard reads at most ${MAX_LIST_PAGES} pages of a list handler.`, "InternalFailure");
  }

  /** With its dynamic references resolved. `secrets` are their values. */
  private async configuration({
    accountId,
    region,
  }: HandlerPlace): Promise<{ configuration?: JsonObject; secrets: Value }> {
    const { deps, namespace, model } = this;
    const type = registryTypeAt(deps, { namespace, region }, "RESOURCE", model.schema.name);
    const stored = type && configurationOf(type);
    if (!stored) return { secrets: null };
    const text = recombine(await deps.hiddenValues.open(namespace, stored.document)) as Hidden;
    refuseLost(text, `the configuration of ${model.schema.name}`);
    const resolver = { connection: deps.connection, location: locate(accountId, region) };
    const { properties, values } = await resolveReferences(resolver, {
      properties: asMap(parsedIfJson(revealText(text))),
    });
    return { configuration: reveal(properties), secrets: hide(values) };
  }
}
