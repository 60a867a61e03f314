// A declaration says which calls of a service's API read, create, update and delete one resource type. `lifecycle.ts`
// makes those calls in the right order, and has the rules that all types share. docs/provisioners.md has an example.
import type { Json, JsonObject } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import type { Discovered } from "../live/discovery.js";
import type { Tags } from "../live/ownership.js";
import type { Aliases } from "../live/read-back.js";
import type { Unready } from "../provisioner.js";
import type { ApiContext } from "./context.js";

export interface ContextWithId<Api> extends ApiContext<Api> {
  /** The physical id, which is also `Ref`. */
  id: string;
}

export interface Found<Api, State> extends ContextWithId<Api> {
  /** What `read` returned. */
  current: State;
}

export interface Change<Api, State> extends Found<Api, State> {
  /** The properties before the update. Empty right after a create. */
  previous: JsonObject;
  /** Whether any of these properties differs from `previous`. */
  changed: (...properties: string[]) => boolean;
}

export interface Waits<Api, State> {
  /** How long the resource may take to become ready. */
  minutes: number;
  /** Undefined once the resource is ready. */
  check(found: Found<Api, State>): Promise<Unready | undefined> | Unready | undefined;
}

/** The properties that count as applied although `send` does not map them. The status reason names all others. */
export interface AppliedProperties {
  /** The declaration's own code applies these, in a create and in an update. */
  applies?: string[];
  /** Only `create` applies these, so an update in place does not. */
  appliesOnCreate?: string[];
  /** Dotted paths of which AWS's own update accepts a change and does nothing. The status reason says so. */
  fixedOnAws?: string[];
  /** Those of `applies` that go unused beside these properties, such as `Body` when `BodyS3Location` is given. */
  skips?: (properties: JsonObject) => string[];
  /** Dotted paths that need no call, such as an option for the delete. */
  accepts?: string[];
  /** Dotted paths, outside lists, that the SDK has no member for. The CloudResource holds them, and they read as written. */
  heldOnly?: string[];
  /** AWS leaves these as they are when the template drops them. "the rest" is all that the declaration does not reset. */
  keptWhenDropped?: string[] | "the rest";
  /** Settings that the backend lacks, each with the value that it behaves as. Any other value is not applied. */
  acceptsIfEqual?: JsonObject;
}

export interface Declaration<Api, State> extends AppliedProperties {
  /** Rewrites the properties before the rest of the declaration sees them, such as a global table's into a table's. */
  translate?(properties: JsonObject, location: Location): JsonObject;
  /** The service's description of the resource. If it is gone, return undefined or throw its not-found error. */
  read(context: ContextWithId<Api>): Promise<State | undefined>;
  /** For drift: where the result of `read` has a property under another name. */
  aliases?: Aliases;
  /** For drift: by property, how to get one that `read` lacks or has in another form. See `readProperties`. */
  reads?: Record<string, (found: Found<Api, State>) => unknown>;
  /** Like `reads`, but always compared, even if a value did not come back as written after the deploy. Null means unset. */
  actual?(found: Found<Api, State>): Promise<JsonObject> | JsonObject;
  /** Properties that only our moto stores. One that is set and is not read back is reported as not applied. */
  confirms?: string[];
  /** Returns the physical id, for a type whose `read` also accepts other ids, such as a name. */
  idOf?(found: Found<Api, State>): string | undefined;
  /** The primary identifiers of all the account's resources of the type. See live/listing.ts. */
  list?(api: Api): Promise<(string | undefined)[]>;
  /** In place of `list`, where `read` needs more than the identifier, or a template may spell that in another way. */
  discover?(api: Api, location: Location): Promise<Discovered[]>;
  /** For a resource that is read with no template: the properties that cannot be written beside the others. */
  redundant?: string[] | ((properties: JsonObject) => string[]);
  /** Whether it is set. For a type that is only a setting on another resource, where `read` always finds something. */
  isInEffect?(current: State): boolean;
  /**
   * The ids of existing resources that could be this one, such as those with its name or its tags.
   * Not needed where `Ref` follows from the template.
   */
  find?(context: ApiContext<Api>): Promise<(string | undefined)[]>;
  /** What `find` returns may exist beside a new resource. Without this, the create fails with AlreadyExists. */
  allowsDuplicates?: boolean;
  /** Why the backend cannot hold a resource with these properties. The resource is then recorded instead. */
  unavailable?(context: ApiContext<Api>): string | undefined;
  /** Makes the resource with a single write. It resolves to the id, unless that follows from the template. */
  create(context: ApiContext<Api>): Promise<unknown>;
  /** Changes what `create` set. If that changes `Ref`, it resolves to the new id. */
  update?(change: Change<Api, State>): Promise<unknown>;
  /** The service resets whatever `update` leaves out, so dropping a property counts as applied. */
  updateResetsOmitted?: boolean;
  /** Sets what `create` cannot. It runs after both `create` and `update`, and must be safe to repeat. */
  configure?(change: Change<Api, State>): Promise<unknown>;
  /** The backend cannot change these properties, so an update of one deletes the resource and creates it again. */
  recreateOn?: string[] | "any change";
  delete(found: Found<Api, State>): Promise<unknown>;
  /** How to change tags. With this, `send` leaves the tags out, and they are set after the create. */
  tags?: {
    add(found: Found<Api, State>, tags: Tags): Promise<unknown>;
    remove(found: Found<Api, State>, keys: string[]): Promise<unknown>;
    /** The current tags, in the service's own form. Not needed where `read` returns them. */
    list?(found: Found<Api, State>): Promise<unknown>;
  };
  /** A short form of `tags`: the resource's ARN, or the request members that name the resource in `tagCalls`. */
  taggedAs?(found: Found<Api, State>): string | undefined | Record<string, string | undefined>;
  /** The operations for `taggedAs`. The default is `tagResource` and `untagResource`. */
  tagCalls?: readonly [add: keyof Api & string, remove: keyof Api & string];
  /** `create` sends the context's `tags` itself, so only a later change needs the calls above. */
  createSendsTags?: boolean;
  /** As on AWS, the resource has the `aws:cloudformation:*` tags too. */
  hasSystemTags?: boolean;
  /** With `taggedAs`: the current tags, where the service lists them in an unusual way. */
  listTags?(found: Found<Api, State>): Promise<unknown>;
  /** For a type that is not ready when its create or update returns. */
  waits?: Waits<Api, State>;
  /** The attributes that `read` has under other names. Null is one that the resource lacks. See live/attributes.ts. */
  attributes?(found: Found<Api, State>): Record<string, Json | undefined>;
  /** When the template drops one of these properties, the update sees this value for it. */
  defaults?: JsonObject | ((properties: JsonObject) => JsonObject);
  /** What AWS would do with this resource and the backend will not. It becomes the status reason. */
  note?(found: Found<Api, State>): Promise<string | undefined> | string | undefined;
  /** What the type cannot do, for docs/types.generated.md. */
  limits?: string;
}
