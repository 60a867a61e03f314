// Builds everything that the controllers depend on. Only index.ts, which starts them, sees the whole.
import type { Logger } from "pino";
import { AccountDirectory } from "../crds/account-directory.js";
import { type Backends, NO_BACKENDS } from "../crds/backends.js";
import { type Auth, OPEN } from "../crds/credentials/auth.js";
import {
  CHANGE_SETS,
  CLOUD_RESOURCES,
  DRIFT_DETECTIONS,
  EXPORTS,
  FAULTS,
  GENERATED_TEMPLATES,
  ORGANIZATIONS,
  REGISTRY_TYPES,
  RESOURCE_REQUESTS,
  RESOURCE_SCANS,
  STACK_REFACTORS,
  STACK_SETS,
  STACKS,
  TYPE_VERSIONS,
} from "../crds/kinds.js";
import { RECORD_LABELS } from "../crds/record-labels.js";
import { LABELS } from "../crds/schemas/common.js";
import type { AccountSettings } from "../crds/settings.js";
import { LISTENER_RECORDS } from "../crds/status-events.js";
import { openStores } from "../crds/stores/index.js";
import type { WorkloadSettings } from "../crds/workloads.js";
import { TemplateCache } from "../engine/template/cache.js";
import { Cache } from "../kube/cache.js";
import type { KubeClient } from "../kube/client.js";
import { CONFIG_MAPS, SECRETS } from "../kube/objects.js";
import type { AccountMakingOptions } from "./account-making.js";
import { type BackendCheck, BackendRuns } from "./backend/runs.js";
import { resourceGroup, stackGroup } from "./cache-groups.js";
import type {
  Accounts,
  AwsAccess,
  Caches,
  HiddenValues,
  KubeApi,
  Ledgers,
  Logging,
  Scheduling,
  Templates,
} from "./deps.js";
import { HoldGate } from "./hold-gate.js";
import { type HookRunner, Hooks } from "./hooks/index.js";
import { LedgerCache } from "./ledger-cache.js";
import { ObjectChangeFeed, type ObjectChanges } from "./object-changes.js";
import { Shard, type ShardOptions } from "./shard.js";
import { type TransformRunner, Transforms } from "./transforms/index.js";

export interface OperatorOptions extends ShardOptions, AccountMakingOptions {
  client: KubeClient;
  /** The gateway's URL, where provisioners call services. */
  endpoint: string;
  /** Must match the gateway's. */
  publicUrl?: string;
  /** Must match the gateway's. */
  outboundHosts?: string[];
  settings: AccountSettings;
  auth?: Auth;
  /** Must match the gateway's. */
  backends?: Backends;
  /** Without these, databases, caches and containers get no pods, and are made in the backend or only recorded. */
  workloads?: WorkloadSettings;
  /** The interpreter that has AWS's SAM translator. */
  python?: string;
  log: Logger;
  /** Awaited before every write to Kubernetes and every call of a service. */
  fence?: () => Promise<void>;
}

export type OperatorContext = KubeApi &
  Logging &
  AwsAccess &
  Accounts &
  Scheduling &
  HiddenValues &
  Templates &
  Ledgers &
  Caches &
  BackendCheck &
  ObjectChanges &
  HookRunner &
  TransformRunner;

export function createOperatorContext(options: OperatorOptions): OperatorContext {
  const { endpoint, settings: defaults, auth = OPEN, backends = NO_BACKENDS, workloads, python, log, fence } = options;
  const client = fence ? options.client.fencedBy(fence) : options.client;
  const stores = openStores(client);
  const directory = new AccountDirectory(client, auth.mode, log);
  const shard = new Shard(directory.namespaces, options);
  const parts = {
    client,
    connection: {
      endpoint,
      publicUrl: options.publicUrl,
      outboundHosts: options.outboundHosts,
      auth,
      backends,
      fence,
      workloads: workloads && { client, settings: workloads },
    },
    log,
    defaults,
    ...stores,
    holdGate: new HoldGate(directory.namespaces),
    ledgerCache: new LedgerCache(stores.ledgers, shard),
    shard,
    transforms: new Transforms(python),
    objectChanges: new ObjectChangeFeed(client, log),
    parsedTemplates: new TemplateCache(),
    directory,
    namespaces: directory.namespaces,
    stacks: new Cache(client, STACKS, log, stackGroup),
    changeSets: new Cache(client, CHANGE_SETS, log, stackGroup),
    resources: new Cache(client, CLOUD_RESOURCES, log, ({ metadata }) =>
      resourceGroup(metadata.namespace, metadata.labels?.[LABELS.stackUid]),
    ),
    detections: new Cache(client, DRIFT_DETECTIONS, log, stackGroup),
    requests: new Cache(client, RESOURCE_REQUESTS, log, ({ metadata, status }) =>
      status?.phase === "IN_PROGRESS" ? `${metadata.namespace}/${status.resource ?? ""}` : undefined,
    ),
    organizations: new Cache(client, ORGANIZATIONS, log),
    origins: new Cache(client, CONFIG_MAPS, log, undefined, { labelSelector: LABELS.origin }),
    statusListeners: new Cache(client, SECRETS, log, undefined, {
      labelSelector: `${RECORD_LABELS.service}=${LISTENER_RECORDS}`,
      metadataOnly: true,
    }),
    refactors: new Cache(client, STACK_REFACTORS, log),
    stackSets: new Cache(client, STACK_SETS, log),
    registryTypes: new Cache(client, REGISTRY_TYPES, log),
    typeVersions: new Cache(client, TYPE_VERSIONS, log),
    scans: new Cache(client, RESOURCE_SCANS, log),
    generatedTemplates: new Cache(client, GENERATED_TEMPLATES, log),
    faults: new Cache(client, FAULTS, log),
    exports: new Cache(client, EXPORTS, log),
  };
  return { ...parts, backendRuns: new BackendRuns(parts), hooks: new Hooks(parts) };
}
