// What the operator's code can depend on, in small parts. A function or a controller takes a `deps` whose type names only
// the parts that it uses, such as `HiddenValues & Cached<"resources">`, so its signature says what it touches.
// context.ts builds the one object that has them all.
import type { Logger } from "pino";
import type { AccountDirectory } from "../crds/account-directory.js";
import type { ChangeSet } from "../crds/schemas/change-set.js";
import type { CloudResource } from "../crds/schemas/cloud-resource.js";
import type { DriftDetection } from "../crds/schemas/drift-detection.js";
import type { Export } from "../crds/schemas/export.js";
import type { Fault } from "../crds/schemas/fault.js";
import type { GeneratedTemplate, ResourceScan } from "../crds/schemas/generator.js";
import type { Organization } from "../crds/schemas/organization.js";
import type { RegistryType, TypeVersion } from "../crds/schemas/registry.js";
import type { ResourceRequest } from "../crds/schemas/resource-request.js";
import type { Stack } from "../crds/schemas/stack.js";
import type { StackRefactor } from "../crds/schemas/stack-refactor.js";
import type { StackSet } from "../crds/schemas/stack-set.js";
import type { AccountSettings } from "../crds/settings.js";
import type { HiddenValueStore } from "../crds/stores/hidden-values.js";
import type { LedgerStore } from "../crds/stores/ledgers.js";
import type { SetLedgerStore } from "../crds/stores/set-ledgers.js";
import type { TemplateStore } from "../crds/stores/templates.js";
import type { StackIdentity } from "../engine/identity.js";
import type { TemplateCache } from "../engine/template/cache.js";
import type { Cache } from "../kube/cache.js";
import type { KubeClient } from "../kube/client.js";
import type { ConfigMap, Namespace, Secret } from "../kube/objects.js";
import type { Connection } from "../provisioners/live/connection.js";
import type { HoldGate } from "./hold-gate.js";
import type { LedgerCache } from "./ledger-cache.js";
import type { Shard } from "./shard.js";

/** Requests to the API server that go around the caches. */
export interface KubeApi {
  client: KubeClient;
}

export interface Logging {
  log: Logger;
}

/** Calls to AWS services, through the gateway. */
export interface AwsAccess {
  connection: Connection;
}

/** Which namespace is which account, and with what settings. */
export interface Accounts {
  directory: AccountDirectory;
  /** The same cache as `directory.namespaces`. */
  namespaces: Cache<Namespace>;
  /** The install's settings, which a namespace's annotations override. */
  defaults: AccountSettings;
}

/** Whether this operator may work in a namespace right now. */
export interface Scheduling {
  shard: Shard;
  holdGate: HoldGate;
}

/** The Secrets that hold NoEcho values. */
export interface HiddenValues {
  hiddenValues: HiddenValueStore;
}

export interface Templates {
  templates: TemplateStore;
  parsedTemplates: TemplateCache;
}

/** The stored states of stacks and stack sets. */
export interface Ledgers {
  ledgers: LedgerStore;
  ledgerCache: LedgerCache;
  setLedgers: SetLedgerStore;
}

/** The accounts' private types, modules and hooks. */
export type Registry = Cached<"registryTypes" | "typeVersions">;

/** The watched objects. `Cache.group` goes by namespace, unless a comment here says otherwise. */
export interface Caches {
  /** Grouped by `stackGroup`, as are `changeSets` and `detections`. */
  stacks: Cache<Stack>;
  changeSets: Cache<ChangeSet>;
  detections: Cache<DriftDetection>;
  /** Grouped by `resourceGroup`. */
  resources: Cache<CloudResource>;
  /** Grouped by the key of the CloudResource that they wait for. */
  requests: Cache<ResourceRequest>;
  organizations: Cache<Organization>;
  /** See account-origins.ts. */
  origins: Cache<ConfigMap>;
  /** Only their metadata. See status-events.ts. */
  statusListeners: Cache<Secret>;
  faults: Cache<Fault>;
  exports: Cache<Export>;
  refactors: Cache<StackRefactor>;
  stackSets: Cache<StackSet>;
  registryTypes: Cache<RegistryType>;
  typeVersions: Cache<TypeVersion>;
  scans: Cache<ResourceScan>;
  generatedTemplates: Cache<GeneratedTemplate>;
}

/** Reads and writes of these kinds of object, through their caches. */
export type Cached<Name extends keyof Caches> = Pick<Caches, Name>;

/** A stack with its AWS identity, and what a function needs to act for it. */
export interface StackContext<Deps = unknown> {
  deps: Deps;
  stack: Stack;
  identity: StackIdentity;
}
