// The contract between the operator and the provisioners: what a provisioner is given, and what it returns.
import type { JsonObject } from "../common/json.js";
import type { Location } from "../common/regions.js";
import type { Placement } from "../crds/resource-type.js";
import type { Tier } from "../crds/schemas/cloud-resource.js";
import type { RemainingResource } from "./registry/override.js";
import type { Lister } from "./live/discovery.js";

/** One physical resource, as its provisioner sees it. */
export interface Target extends Placement {
  type: string;
  /** Empty for a resource that Cloud Control acts on. */
  stackId: string;
  /** Its current stack name and logical id, if it was imported or moved. The `Placement` has the original ones. */
  currentPlace?: Pick<Placement, "stackName" | "logicalId">;
  /** The account's namespace. */
  namespace?: string;
  /** From `ResourceType.identify`. */
  name?: string;
  /** Validated, coerced to the schema's types, and with the stack's tags merged in. */
  properties: JsonObject;
  creationPolicy?: JsonObject;
  /** From the last create or update. Absent until a create has returned. */
  physicalId?: string;
  attributes?: JsonObject;
  /** The paths of the properties that the last call did not apply. */
  ignored?: string[];
  /** What the last call returned as `verified`. */
  verified?: string[];
  /** The properties of the snapshot that it starts from. */
  restoredFrom?: JsonObject;
  createProgress?: CreateProgress;
  records?: Records;
  /** Finds another resource of the account and region, whatever its tier. */
  lookUp?: (type: string, physicalId: string) => Promise<OtherResource | undefined>;
  /** The account's resources of a type, in every region, by physical id. */
  lookUpAll?: (type: string) => Promise<[physicalId: string, properties: JsonObject][]>;
}

/** What a create stores in the CloudResource as it goes, so that a retry after a crash can find what it made. */
interface CreateProgress {
  /** The ids of similar resources that existed before the create. Undefined until `begin` is called. */
  preexisting: string[] | undefined;
  /** Stores `preexisting`, just before the create is sent. */
  begin(preexisting: string[]): Promise<void>;
  /** Stores the new id at once, before the rest of the create. */
  storeId(physicalId: string): Promise<void>;
  /** Undoes `begin`, after a create that certainly made nothing. */
  reset(): Promise<void>;
}

/** Lookups in the account's CloudResources. */
export interface Records {
  /** Whether another resource of this type and region has the id. */
  isIdOfAnother(physicalId: string): boolean;
  /** Whether a resource of any type has the id. */
  hasId(physicalId: string): boolean;
  /** Whether another resource of this type in the same stack is being created or changed. */
  isUnderWay(type: string): boolean;
  /** The resources in the recorded tier, which no service knows. */
  recorded(): { type: string; physicalId: string }[];
}

/** Another resource of the account. Hidden values, such as NoEcho parameters, are in plain text here. */
export interface OtherResource {
  properties: JsonObject;
  attributes: JsonObject;
}

export interface Provisioned {
  /** Also the value of `Ref`. */
  physicalId: string;
  /** By their `Fn::GetAtt` names, dotted where nested. */
  attributes: JsonObject;
  /** What was not done as AWS would do it. Shown as the resource's status reason, after "Stackyard: ". */
  note?: string;
  /** The dotted paths of the properties that were not applied. The status reason lists them after `note`. */
  ignored?: string[];
  /** From `verifiedProperties`. Absent if drift detection can compare all that `inspect` returns. */
  verified?: string[];
  /** Set if the create fell back to another tier, such as `recorded` when the backend cannot hold the resource. */
  tier?: Tier;
  /** For a workload: the resource was also made in the backend. */
  inBackend?: boolean;
}

export interface Inspected extends Provisioned {
  /** The properties that the service can report. Null means unset. */
  properties: JsonObject;
}

export interface Unready {
  cause: string;
  /** What a crashed container printed. The operator masks it, and only then shortens it and adds it to the cause. */
  output?: string;
  /** Values to mask besides the template's hidden ones. */
  secrets?: string[];
  /** Fail the resource if this is still the cause after so many seconds. Without it, wait until the type's timeout. */
  failAfterSeconds?: number;
}

interface Readiness {
  minutes: number;
  /** Undefined once the resource is ready. */
  check(target: Target): Promise<Unready | undefined>;
}

/** What `DeletionPolicy: Snapshot` leaves behind. */
export interface Snapshot extends RemainingResource {
  /** `workload` if it holds data. */
  tier?: Tier;
}

/**
 * What the operator calls for one resource type. A type does not implement this by hand: see docs/provisioners.md.
 * Every call must be safe to repeat. `update` must also work from a half-applied change, because a rollback is an
 * update with the two sides swapped. The engine decides on replacement.
 */
export interface Provisioner extends Lister {
  tier: Tier;
  create(target: Target): Promise<Provisioned>;
  /** Also marks the resource as owned by the target, which is how an existing resource is imported. */
  update(target: Target, previous: JsonObject): Promise<Provisioned>;
  /** Succeeds if the resource is gone, and leaves alone one that this target did not make. */
  delete(target: Target, options?: { keepsData?: boolean }): Promise<void>;
  /** Whether a resource of this name exists, whoever made it. Absent where only CloudResources can tell. */
  exists?: (location: Location, name: string) => Promise<boolean>;
  /** Whether the service still has the resource that the target made. */
  isPresent?(target: Target): Promise<boolean>;
  /** The resource of the target's physical id, or else of its name, whoever made it. Undefined if it is gone. */
  inspect?(target: Target): Promise<Inspected | undefined>;
  /** Marks the resource as the target's and gives it the target's tags. It changes nothing else. */
  retag?(target: Target, previous: JsonObject): Promise<void>;
  /**
   * Describes the snapshot that a delete would leave, and changes nothing. Present where the type `supportsSnapshot`.
   */
  snapshot?: (target: Target) => Promise<Snapshot>;
  /** Present where a create or an update returns before the resource is ready. */
  readiness?: Readiness;
  /** For a workload, the provisioner of the tier below. The operator uses it alone to refill a restarted backend. */
  inner?: Provisioner;
  /** Starts a workload's pods again, with an empty volume if it has none. */
  startPods?: (target: Target) => Promise<void>;
}

/** Fails the resource with this message. Any other error counts as temporary, and the call is repeated. */
export class ProvisioningError extends Error {}

/** A service found a permission missing. The call is repeated while the stack may still be making the policy. */
export class MissingPermission extends ProvisioningError {}
