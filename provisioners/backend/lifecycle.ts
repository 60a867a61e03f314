// Creates, updates, reads and deletes a resource through its type's declaration.
//
// A create must be safe to repeat, yet many APIs choose the id themselves. So before CreateVpc, say, we store the ids
// of the similar VPCs that exist. If we crash and retry, an id that is new since then is ours, and we create no other.
import { sameValue } from "../../common/equality.js";
import type { JsonObject } from "../../common/json.js";
import { withLock } from "../../common/locks.js";
import { keysOf, own } from "../../common/records.js";
import type { Location } from "../../common/regions.js";
import { liveAttributes } from "../live/attributes.js";
import type { Connection } from "../live/connection.js";
import { handlerError, isRefusal } from "../live/errors.js";
import { noEffectNote } from "../live/no-effect.js";
import { droppedKeys, hasNoTemplate, systemTags, type Tags } from "../live/ownership.js";
import { comparableProperties, readBack, tagsAsWritten, verifiedProperties } from "../live/read-back.js";
import { type Inspected, type Provisioned, ProvisioningError, type Target, type Unready } from "../provisioner.js";
import { recordedProvisioner, refuseAsAwsWould } from "../recorded/provisioner.js";
import { isEmpty } from "../registry/differences.js";
import { typeModel } from "../registry/type-model.js";
import { type ApiContext, openContext, type SentProperties, tagsOf } from "./context.js";
import type { Change, Declaration, Found } from "./declaration.js";
import { missingDependencyReason } from "./fall-back.js";
import { unlessGone } from "./gone.js";
import { ignoredPaths, unchangedNote } from "./ignored.js";
import { dryRun, type Service, withRequestSeeds } from "./service.js";
import { only, without, withValueFrom } from "./values.js";

const idFrom = (result: unknown, otherwise: string): string => (typeof result === "string" ? result : otherwise);

export class Lifecycle<Api, State> {
  constructor(
    private readonly service: Service<Api>,
    private readonly declaration: Declaration<Api, State>,
    private readonly connection: Connection,
    private readonly type: string,
  ) {}

  async create(given: Target): Promise<Provisioned> {
    const target = this.translated(given);
    const { context, sent } = await this.open(target);
    refuseAsAwsWould(context.resource, typeModel(this.type).override);
    const unavailable = this.declaration.unavailable?.(context);
    if (unavailable) return this.record(given, unavailable);

    let found: Found<Api, State> | undefined;
    try {
      return await withRequestSeeds(target.seed, async () => {
        found = await this.require(context, await this.createOnce(context));
        await this.configureNew(found);
        return this.finish(context, found.id, ignoredPaths(target, this.declaration, { sent, ranCreate: true }));
      });
    } catch (error) {
      const cause = missingDependencyReason(error, target);
      if (!cause) throw error;
      if (found) await unlessGone(this.declaration.delete(found));
      return this.record(given, cause);
    }
  }

  async update(given: Target, before: JsonObject): Promise<Provisioned> {
    const target = this.translated(given);
    const previous = this.translated({ ...given, properties: before }).properties;
    const { defaults = {} } = this.declaration;
    const reset = only(typeof defaults === "function" ? defaults(target.properties) : defaults, Object.keys(previous));
    const properties = { ...reset, ...target.properties };
    // A property that has drifted stays comparable. One that has changed must come back as written again.
    const verified = target.verified?.filter((name) => sameValue(own(previous, name), own(properties, name)));
    const { context, sent } = await this.open({ ...target, properties, verified });
    // Dropping a property that only spelled out its default needs no call.
    for (const name of Object.keys(reset)) if (sameValue(previous[name], properties[name])) sent.applied.add(name);
    refuseAsAwsWould(context.resource, typeModel(this.type).override);
    const id = target.physicalId ?? (await this.similarIds(context))[0] ?? context.resource.ref;
    // An earlier try at `recreate` may have crashed between its delete and its create.
    const isMissing = this.declaration.recreateOn !== undefined && !(await this.read(context, id));
    if (isMissing) await this.declaration.create(context);
    const change = this.change(await this.require(context, id), previous);
    const recreates = this.needsRecreating(change);
    const newId = await (recreates ? this.recreate(change) : this.updateInPlace(change));
    const work = {
      sent,
      previous,
      ranCreate: recreates || isMissing,
      resetDropped: recreates || this.declaration.updateResetsOmitted,
    };
    const updated = await this.finish(context, newId, ignoredPaths(target, this.declaration, work));
    const notes = [updated.note, unchangedNote(target, this.declaration, previous)].filter(Boolean);
    return { ...updated, note: notes.join(" ") || undefined };
  }

  async delete(target: Target): Promise<void> {
    if (target.physicalId === undefined && !target.createProgress?.preexisting) return;
    const { context } = await this.open(this.translated(target));
    const id = target.physicalId ?? this.madeEarlier(target, await this.similarIds(context));
    const found = id === undefined ? undefined : await this.read(context, id);
    if (found) await unlessGone(this.declaration.delete(found));
  }

  async isPresent(target: Target): Promise<boolean> {
    const found = await this.find(target);
    return found !== undefined && (this.declaration.isInEffect?.(found.current) ?? true);
  }

  async inspect(target: Target): Promise<Inspected | undefined> {
    const physicalId = target.physicalId ?? (await this.idByName(target));
    const found = await this.find({ ...target, physicalId });
    if (!found || this.declaration.isInEffect?.(found.current) === false) return undefined;
    const tags = await this.listTags(found);
    const { accepts = [], acceptsIfEqual = {} } = this.declaration;
    const actual = await this.readProperties(found, hasNoTemplate(target));
    const properties = {
      // The service has no such settings, so they cannot drift.
      ...only(target.properties, [...accepts, ...Object.keys(acceptsIfEqual)]),
      ...comparableProperties(target, actual),
      ...(tags !== undefined && tagsAsWritten(target, tags)),
      ...(await this.declaration.actual?.(found)),
    };
    const { redundant = [] } = this.declaration;
    const surplus = typeof redundant === "function" ? redundant(properties) : redundant;
    const omitted = hasNoTemplate(target) ? surplus.filter((name) => !Object.hasOwn(target.properties, name)) : [];
    return {
      ...(await this.describe({ ...found, id: this.declaration.idOf?.(found) ?? found.id }, actual)),
      properties: without(properties, omitted),
    };
  }

  async retag(target: Target, previous: JsonObject): Promise<void> {
    const found = await this.find(target);
    if (!found) return;
    await this.changeTags(this.change(found, previous));
    if (this.declaration.hasSystemTags) await this.addTags(found, systemTags(target));
  }

  async checkReadiness(target: Target): Promise<Unready | undefined> {
    const found = await this.find(target);
    // If the backend has restarted, the operator is about to make the resource again, so do not fail at once.
    if (!found) return { cause: "The service does not have it.", failAfterSeconds: 60 };
    return this.declaration.waits?.check(found);
  }

  /** Whether a resource of this name exists, whoever made it. `properties` has only the name. */
  async isTaken(location: Location, properties: JsonObject, name: string): Promise<boolean> {
    const target = {
      ...location,
      type: this.type,
      stackId: "",
      stackName: "",
      logicalId: "",
      seed: "",
      name,
      properties,
    };
    // An invalid name is not taken. The create will report what is wrong with it.
    const similarIds = await this.similarIds((await this.open(target)).context).catch((error: unknown) => {
      if (isRefusal(error)) return [];
      throw error;
    });
    return similarIds.length > 0;
  }

  private async find(target: Target): Promise<Found<Api, State> | undefined> {
    return this.read((await this.open(this.translated(target))).context, target.physicalId ?? "");
  }

  private translated(target: Target): Target {
    return { ...target, properties: this.declaration.translate?.(target.properties, target) ?? target.properties };
  }

  private async open(target: Target): Promise<{ context: ApiContext<Api>; sent: SentProperties }> {
    const withheld = this.declaration.tags && typeModel(this.type).schema.tags?.property;
    const { context, sent } = await openContext(this.service, this.connection, target, withheld);
    if (this.declaration.hasSystemTags) Object.assign(context.tags, systemTags(target));
    return { context, sent };
  }

  private async read(context: ApiContext<Api>, id: string): Promise<Found<Api, State> | undefined> {
    const current = await unlessGone(this.declaration.read({ ...context, id }));
    return current === undefined ? undefined : { ...context, id, current };
  }

  private async require(context: ApiContext<Api>, id: string): Promise<Found<Api, State>> {
    const found = await this.read(context, id);
    if (found) return found;
    throw handlerError(`Resource of type '${this.type}' with identifier '${id}' was not found.`, "NotFound");
  }

  private async idByName(target: Target): Promise<string | undefined> {
    return (await this.similarIds((await this.open(this.translated(target))).context))[0];
  }

  private async similarIds(context: ApiContext<Api>): Promise<string[]> {
    if (!this.declaration.find) return (await this.read(context, context.resource.ref)) ? [context.resource.ref] : [];
    return ((await unlessGone(this.declaration.find(context))) ?? []).filter((id) => id !== undefined);
  }

  private async record(target: Target, why: string): Promise<Provisioned> {
    const recorded = await recordedProvisioner(this.type).create({ ...target, physicalId: undefined });
    return { ...recorded, tier: "recorded", note: [recorded.note, why].filter(Boolean).join(" ") };
  }

  /** The id that an earlier try of this create made: one that is new since it began, and in no other CloudResource. */
  private madeEarlier({ createProgress, records }: Target, similarIds: string[]): string | undefined {
    const { preexisting = similarIds } = createProgress ?? {};
    return similarIds.find((id) => !preexisting.includes(id) && !records?.isIdOfAnother(id));
  }

  /** Resolves to the id of the resource, which an earlier try may have made. */
  private async createOnce(context: ApiContext<Api>): Promise<string> {
    const { physicalId, createProgress, accountId, region } = context.target;
    if (physicalId !== undefined && (await this.read(context, physicalId))) return this.resume(context, physicalId);
    if (!this.declaration.allowsDuplicates) return this.createUnlessMade(context);
    // Duplicates cannot be told apart, so create one at a time. A crash then leaves at most one id that is not stored.
    return withLock(`${accountId}/${region}/${this.type}`, async () => {
      const id = await this.createUnlessMade(context);
      await createProgress?.storeId(id);
      return id;
    });
  }

  /** The resource exists already. A dry run of `create` still tells which properties `send` put into the request. */
  private async resume(context: ApiContext<Api>, id: string): Promise<string> {
    await dryRun(() => this.declaration.create(context));
    return id;
  }

  /** Stores the similar ids before the create, for `madeEarlier`. */
  private async createUnlessMade(context: ApiContext<Api>): Promise<string> {
    const { target } = context;
    const similarIds = await this.similarIds(context);
    const earlier = this.madeEarlier(target, similarIds);
    if (earlier !== undefined) return this.resume(context, earlier);
    if (similarIds[0] !== undefined && !this.declaration.allowsDuplicates) {
      const name = target.name ?? similarIds[0];
      throw handlerError(`Resource of type '${this.type}' with identifier '${name}' already exists.`, "AlreadyExists");
    }
    await target.createProgress?.begin(similarIds);
    const id = await this.declaration.create(context).catch(async (error: unknown) => {
      // Nothing was made, so whatever turns up later is someone else's.
      const isFinal = error instanceof ProvisioningError || (isRefusal(error) && error.name !== "BackendFailure");
      if (isFinal) await target.createProgress?.reset();
      throw error;
    });
    return idFrom(id, context.resource.ref);
  }

  private change(found: Found<Api, State>, previous: JsonObject): Change<Api, State> {
    const differs = (key: string): boolean => !sameValue(own(previous, key), own(found.target.properties, key));
    return { ...found, previous, changed: (...keys) => keys.some(differs) };
  }

  private needsRecreating({ changed, previous, target }: Change<Api, State>): boolean {
    const { recreateOn = [], tags } = this.declaration;
    if (recreateOn !== "any change") return changed(...recreateOn);
    const tagProperty = tags && typeModel(this.type).schema.tags?.property;
    return changed(...keysOf(previous, target.properties).filter((key) => key !== tagProperty));
  }

  private async updateInPlace(change: Change<Api, State>): Promise<string> {
    const id = idFrom(await this.declaration.update?.(change), change.id);

    // Under a new id it is a new resource.
    if (id !== change.id) await this.configureNew(await this.require(change, id));
    else {
      await this.declaration.configure?.(change);
      await this.changeTags(change);
    }
    return id;
  }

  private async recreate(change: Change<Api, State>): Promise<string> {
    const { declaration } = this;
    const outside = await this.outsideTags(change);
    const dropped = droppedKeys(tagsOf(this.type, change.previous), change.tags);
    if (dropped.length > 0) await declaration.tags?.remove(change, dropped);
    await declaration.delete(change);
    const id = idFrom(await declaration.create(change), change.id);

    const remade = await this.require(change, id);
    // Under another id it is another resource, such as a job definition's next revision.
    if (id === change.id) await this.addTags(remade, outside);
    await this.configureNew(remade);
    return id;
  }

  private async listTags(found: Found<Api, State>): Promise<unknown> {
    return this.declaration.tags?.list?.(found).catch((error: unknown) => {
      // moto cannot list the tags of some types.
      if (!isRefusal(error)) throw error;
    });
  }

  /** The resource's tags that neither the last template nor this one has. */
  private async outsideTags(change: Change<Api, State>): Promise<Tags> {
    const { target, current, previous, tags } = change;
    const listed = await this.listTags(change);
    const actual = tagsOf(this.type, listed === undefined ? readBack(target, current) : tagsAsWritten(target, listed));
    const written = { ...tagsOf(this.type, previous), ...tags };
    return Object.fromEntries(Object.entries(actual).filter(([key]) => !Object.hasOwn(written, key)));
  }

  private async configureNew(found: Found<Api, State>): Promise<void> {
    await this.declaration.configure?.(this.change(found, {}));
    if (!this.declaration.createSendsTags) await this.addTags(found, found.tags);
  }

  private async addTags(found: Found<Api, State>, tags: Tags): Promise<void> {
    if (Object.keys(tags).length > 0) await this.declaration.tags?.add(found, tags);
  }

  /** Touches only the tags that the template has changed, so those added from outside stay. */
  private async changeTags(change: Change<Api, State>): Promise<void> {
    const before = tagsOf(this.type, change.previous);
    const after = tagsOf(this.type, change.properties);
    const dropped = droppedKeys(before, after);
    const added = Object.entries(after).filter(([key, value]) => own(before, key) !== value);
    if (dropped.length > 0) await this.declaration.tags?.remove(change, dropped);
    await this.addTags(change, Object.fromEntries(added));
  }

  private async finish(context: ApiContext<Api>, id: string, ignored: string[] | undefined): Promise<Provisioned> {
    const found = await this.require(context, id);
    const actual = await this.readProperties(found);
    const isSet = (properties: JsonObject, name: string): boolean => [own(properties, name) ?? []].flat().length > 0;
    const discarded = this.declaration.confirms?.filter(
      (name) => isSet(found.properties, name) && !isSet(actual, name),
    );
    const unapplied = [...new Set([...(ignored ?? []), ...(discarded ?? [])])].sort();
    return this.describe(found, actual, unapplied.length > 0 ? unapplied : undefined);
  }

  /** The properties in what `read` returned, and those of the declaration's `reads` that the template sets, or `all`. */
  private async readProperties(found: Found<Api, State>, all = false): Promise<JsonObject> {
    const { reads = {}, aliases, heldOnly = [] } = this.declaration;
    const isWritten = (name: string): boolean => Object.hasOwn(found.properties, name);
    const needed = Object.entries(reads).filter(([name]) => all || isWritten(name));
    const replaced = needed.map(([name]) => name);
    const properties = without(readBack(found.target, found.current, aliases), replaced);
    for (const [name, read] of needed) {
      try {
        const setting = readBack(found.target, { [name]: await read(found) }, aliases);
        if (isWritten(name) || !isEmpty(setting[name])) Object.assign(properties, setting);
      } catch (error) {
        // The setting is not there, or the backend cannot tell.
        if (!isRefusal(error)) throw error;
      }
    }
    return heldOnly.reduce((read, path) => withValueFrom(found.properties, path, read), properties);
  }

  private async describe(found: Found<Api, State>, actual: JsonObject, ignored?: string[]): Promise<Provisioned> {
    const { id, resource } = found;
    const known = Object.entries(this.declaration.attributes?.(found) ?? {}).filter(([, value]) => value !== undefined);
    // Where an attribute is the `Ref` that we guessed from the template, use the service's real id.
    const derived = Object.entries(liveAttributes(resource, typeModel(this.type), found.current)).map(
      ([name, value]) => [name, value === resource.ref ? id : value],
    );
    const attributes = Object.fromEntries([...derived, ...known]) as JsonObject;
    const verified = verifiedProperties(found.target, actual);
    const note = await this.declaration.note?.(found);
    const notes = [note, noEffectNote(found.properties, this.declaration.heldOnly ?? [])];
    return { physicalId: id, attributes, note: notes.filter(Boolean).join(" ") || undefined, ignored, verified };
  }
}
