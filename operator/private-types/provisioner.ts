// The provisioner of a private type. A create, an update or a delete is one invocation of its handler. If that asks to
// be called back, what it has said is stored in the CloudResource, and the call ends with `StillWorking`.
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { mapValues, own } from "../../common/records.js";
import { asMap, asText, objectsIn } from "../../common/values.js";
import type { CloudResource, HandlerState } from "../../crds/schemas/cloud-resource.js";
import type { Sealed } from "../../crds/schemas/common.js";
import { recombine, separate } from "../../engine/secrets.js";
import { Hidden } from "../../engine/values.js";
import { handlerError } from "../../provisioners/live/errors.js";
import type { Inspected, Provisioned, Provisioner, Target } from "../../provisioners/provisioner.js";
import { prepareProperties } from "../../provisioners/registry/index.js";
import { modelOf } from "../catalogs.js";
import type { AwsAccess, Cached, HiddenValues, Registry } from "../deps.js";
import { noteStatus } from "../resources/progress.js";
import {
  attributesIn,
  type HandlerRequest,
  identifierIn,
  type ProgressEvent,
  progressOf,
  withIdentifier,
} from "./contract.js";
import { failureOf, Handlers } from "./handlers.js";

const DEFAULT_TIMEOUT_MINUTES = 120;
const RETRIABLE = ["Throttling", "NetworkFailure", "ServiceInternalError", "ResourceConflict"];
const MAX_RETRIES = 3;
const MAX_DELAY_SECONDS = 3600;
/** After so many callbacks, a handler that asks for no delay gets one of a second. */
const QUICK_ROUNDS = 20;

/** The handler is to be called again, as `status.handler` says. */
export class StillWorking extends Error {}

type Deps = AwsAccess & HiddenValues & Registry & Cached<"resources">;
type Change = Pick<HandlerRequest, "properties" | "previous"> & { action: "CREATE" | "UPDATE" | "DELETE" };

/** A stack's tags are never hidden. */
function tagsIn(definition: Sealed | undefined): Record<string, string> | undefined {
  const { tags } = asMap(parsedIfJson(definition?.json ?? "{}"));
  return tags === undefined ? undefined : mapValues(asMap(tags), (value) => asText(value) ?? "");
}

function after(seconds: number): string {
  return new Date(Date.now() + Math.min(seconds, MAX_DELAY_SECONDS) * 1000).toISOString();
}

class PrivateProvisioner implements Provisioner {
  readonly tier = "built-in";
  private readonly handlers: Handlers;

  constructor(
    private readonly deps: Deps,
    private readonly resource: CloudResource,
  ) {
    this.handlers = new Handlers(deps, resource.metadata.namespace, modelOf(deps, resource));
  }

  async create(target: Target): Promise<Provisioned> {
    return this.provisioned(target, await this.advance(target, { action: "CREATE", properties: target.properties }));
  }

  async update(target: Target, before: JsonObject): Promise<Provisioned> {
    const { physicalId = "", attributes = {} } = target;
    // Any change of a property has replaced the resource, so only the stack's tags lead here.
    if (this.handlers.model.version && !this.handlers.has("UPDATE")) return { physicalId, attributes };
    const [properties, previous] = [this.identified(target, target.properties), this.identified(target, before)];
    return this.provisioned(target, await this.advance(target, { action: "UPDATE", properties, previous }));
  }

  async delete(target: Target): Promise<void> {
    // The handler never named a resource, so there is none to delete.
    if (target.physicalId === undefined) return;
    await this.advance(target, { action: "DELETE", properties: this.identified(target, target.properties) });
  }

  async isPresent(target: Target): Promise<boolean> {
    return (await this.inspect(target)) !== undefined;
  }

  async inspect(target: Target): Promise<Inspected | undefined> {
    const { model } = this.handlers;
    const asked = target.physicalId ?? identifierIn(model, target.properties);
    const found = asked === undefined ? undefined : await this.handlers.read(target, asked);
    if (!found) return undefined;
    const names = Object.keys(model.schema.properties).filter((name) => name in found || name in target.properties);
    const properties = Object.fromEntries(names.map((name) => [name, own(found, name) ?? null]));
    return {
      physicalId: identifierIn(model, found) ?? asked ?? "",
      attributes: attributesIn(model, found),
      properties: this.withoutStackTags(target, prepareProperties(model, properties, {})),
    };
  }

  private identified({ physicalId }: Target, properties: JsonObject): JsonObject {
    return withIdentifier(this.handlers.model, properties, physicalId);
  }

  /** A handler may put the stack's tags on its resource, which is no drift. */
  private withoutStackTags(target: Target, properties: JsonObject): JsonObject {
    const name = this.handlers.model.version?.document.tagging?.tagProperty?.split("/")[2] ?? "Tags";
    const [read, written, ofStack] = [
      own(properties, name),
      asMap(own(target.properties, name)),
      tagsIn(this.resource.spec.definition),
    ];
    const isOwn = (key = ""): boolean =>
      Object.hasOwn(written, key) || !(key.startsWith("aws:") || own(ofStack, key) !== undefined);
    if (typeof read !== "object" || read === null) return properties;
    const kept = Array.isArray(read)
      ? read.filter((tag) => isOwn(asText(objectsIn([tag])[0]?.Key)))
      : Object.fromEntries(Object.entries(read).filter(([key]) => isOwn(key)));
    return { ...properties, [name]: kept };
  }

  private async provisioned(target: Target, { resourceModel }: ProgressEvent): Promise<Provisioned> {
    const { model } = this.handlers;
    const given = { ...target.properties, ...resourceModel };
    const physicalId = target.physicalId ?? identifierIn(model, given);
    if (physicalId === undefined) {
      const message = `The handler's model lacks the primary identifier, ${model.schema.identifier.join(" and ")}.`;
      throw handlerError(message, "InternalFailure", this.resource.spec.task?.id);
    }
    // As on AWS, attributes come from the read handler. The change has been made, so it stands even if that fails.
    const needsRead = Object.keys(model.schema.attributes).some((name) => !model.schema.identifier.includes(name));
    const read = needsRead ? await this.handlers.read(target, physicalId).catch(() => undefined) : undefined;
    const known = withIdentifier(model, { ...given, ...read }, physicalId);
    return { physicalId, attributes: { ...target.attributes, ...attributesIn(model, known) } };
  }

  private async opened(sealed: Sealed): Promise<ProgressEvent> {
    const text = recombine(await this.deps.hiddenValues.open(this.resource.metadata.namespace, sealed)) as Hidden;
    return progressOf({ payload: text.reveal() });
  }

  /** What the handler has told RecordHandlerProgress, or else its answer to one more invocation. */
  private async nextProgress(target: Target, change: Change): Promise<ProgressEvent> {
    const { spec, status } = this.resource;
    const token = taskIdOf(this.resource);
    if (status?.recordedProgress?.taskId === token) return this.opened(status.recordedProgress.event);
    const stored = handlerStateOf(this.resource)?.progress;
    const last = stored && (await this.opened(stored));
    return this.handlers.invoke(target, {
      ...{ ...change, token, callbackContext: last?.callbackContext },
      properties: last?.resourceModel ?? change.properties,
      tags: tagsIn(spec.definition),
      previousTags: change.previous && tagsIn(spec.previous),
    });
  }

  /** Resolves to the handler's success. */
  private async advance(target: Target, change: Change): Promise<ProgressEvent> {
    if (!this.handlers.model.version)
      throw handlerError(`The version of ${this.resource.spec.type} that made it has gone.`, "InternalFailure");
    const progress = await this.nextProgress(target, change);
    const { status, errorCode } = progress;
    if (status === "SUCCESS" || (change.action === "DELETE" && errorCode === "NotFound")) return progress;
    const [taskId, now] = [taskIdOf(this.resource), new Date().toISOString()];
    const state = handlerStateOf(this.resource) ?? { taskId, round: 0, retries: 0, startedAt: now, dueAt: now };
    if (status === "FAILED" && !(RETRIABLE.includes(errorCode ?? "") && state.retries < MAX_RETRIES))
      throw failureOf(progress, taskId);
    this.checkTime(change, state.startedAt);
    const next = { ...state, round: state.round + 1 };
    if (status === "FAILED") {
      const handler = { ...next, retries: state.retries + 1, dueAt: after(1) };
      await noteStatus(this.deps, this.resource, () => ({ handler }));
    } else await this.noteCallback(next, progress);
    throw new StillWorking();
  }

  private async noteCallback(state: HandlerState, progress: ProgressEvent): Promise<void> {
    const text = separate(new Hidden(JSON.stringify(progress)));
    const handler = {
      ...state,
      dueAt: after(Math.max(progress.callbackDelaySeconds ?? 0, state.round > QUICK_ROUNDS ? 1 : 0)),
      progress: await this.deps.hiddenValues.seal(this.resource.metadata.namespace, text, state.progress?.secret),
    };
    const named = identifierIn(this.handlers.model, progress.resourceModel ?? {});
    await noteStatus(this.deps, this.resource, ({ physicalId = named }) => ({ handler, physicalId }));
  }

  private checkTime({ action }: Change, startedAt: string): void {
    const handlers = this.handlers.model.version?.document.handlers;
    const minutes = own(handlers, action.toLowerCase())?.timeoutInMinutes ?? DEFAULT_TIMEOUT_MINUTES;
    if (Date.now() - Date.parse(startedAt) > minutes * 60_000)
      throw handlerError(
        `Exceeded attempts to wait: the handler had ${minutes} minutes.`,
        "NotStabilized",
        taskIdOf(this.resource),
      );
  }
}

/** Deleting the object with kubectl is a task of its own. */
function taskIdOf({ metadata, spec: { task } }: CloudResource): string {
  return task && (task.action === "Delete" || !metadata.deletionTimestamp) ? task.id : metadata.uid;
}

/** Undefined before the present task's first callback. */
export function handlerStateOf(resource: CloudResource): HandlerState | undefined {
  const { handler } = resource.status ?? {};
  return handler?.taskId === taskIdOf(resource) ? handler : undefined;
}

export function privateProvisioner(deps: Deps, resource: CloudResource): Provisioner {
  return new PrivateProvisioner(deps, resource);
}
