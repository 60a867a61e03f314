// Garbage collection. Deletes expired ledgers, refactors and hook results, Exports without a stack, and the Templates,
// Secrets and TypeVersions that no object refers to. It marks what each object refers to, and then deletes the rest.
import { holdOn } from "../crds/holds.js";
import { setUidOf, stackUidOf } from "../crds/identities.js";
import {
  BUCKETS,
  CHANGE_SETS,
  CLOUD_RESOURCES,
  EXPORTS,
  HOOK_RESULTS,
  LEDGERS,
  REGISTRY_TYPES,
  RESOURCE_REQUESTS,
  SET_LEDGERS,
  STACK_REFACTORS,
  STACK_SETS,
  STACKS,
  TEMPLATES,
  TYPE_VERSIONS,
} from "../crds/kinds.js";
import { secretsOf } from "../crds/schemas/cloud-resource.js";
import { ANNOTATIONS, LABELS } from "../crds/schemas/common.js";
import { readEach } from "../crds/stores/readable.js";
import { pendingRequests } from "../engine/lifecycle/statuses.js";
import { isConflict, unless } from "../kube/errors.js";
import { keyOf, type Kind, type KubeObject, SECRETS } from "../kube/objects.js";
import { settingsOf } from "./accounts.js";
import type { Accounts, KubeApi, Ledgers, Logging } from "./deps.js";

export const COLLECTION_INTERVAL_MS = 5 * 60_000;

/** An object is written before whatever refers to it, so a young one is left alone. */
const GRACE_MS = 10 * 60_000;

/** Velero restores kind by kind across the whole cluster, so what refers to an object can come hours after it. */
const RESTORED = { label: "velero.io/restore-name", graceMs: 24 * 60 * 60_000 };

type Deps = KubeApi & Logging & Accounts & Ledgers;

/** One run of the collector. */
interface Pass {
  now: number;
  /**
   * False in an account that has been held for a save or a load since the pass began. A load re-creates objects one by
   * one, so the pass may have missed the one that refers to this.
   */
  mayDelete: (object: KubeObject) => boolean;
}

function beginPass({ namespaces }: Accounts, now: number): Pass {
  const versions = new Map(namespaces.all().map(({ metadata }) => [metadata.name, metadata.resourceVersion]));
  const mayDelete = ({ metadata }: KubeObject): boolean => {
    const namespace = namespaces.get(`/${metadata.namespace}`);
    return !holdOn(namespace) && namespace?.metadata.resourceVersion === versions.get(metadata.namespace);
  };
  return { now, mayDelete };
}

function isIdle({ metadata }: KubeObject, now: number): boolean {
  const lastUsed = Date.parse(metadata.annotations?.[ANNOTATIONS.lastUsed] ?? metadata.creationTimestamp);
  const graceMs = metadata.labels?.[RESTORED.label] === undefined ? GRACE_MS : RESTORED.graceMs;
  return now - lastUsed > GRACE_MS && now - Date.parse(metadata.creationTimestamp) > graceMs;
}

function isExpired(deps: Accounts, ledger: KubeObject, stackUids: Set<string>, { now, mayDelete }: Pass): boolean {
  const { metadata } = ledger;
  if (stackUids.has(metadata.name) || !mayDelete(ledger)) return false;
  const deletedAt = metadata.annotations?.[ANNOTATIONS.deletedAt];
  // Without `deletedAt`, its object has gone without a teardown.
  if (deletedAt === undefined) return isIdle(ledger, now);
  return now - Date.parse(deletedAt) > settingsOf(deps, metadata.namespace).deletedStackRetentionSeconds * 1000;
}

async function deleteUnused<T extends KubeObject>(
  { client }: KubeApi,
  kind: Kind<T>,
  objects: KubeObject[],
  used: Set<string>,
  { now, mayDelete }: Pass,
): Promise<void> {
  for (const object of objects) {
    if (isIdle(object, now) && !used.has(keyOf(object)) && mayDelete(object))
      await unless(isConflict, client.delete(kind, object, { ifUnchanged: true }));
  }
}

/** Notes the Templates and Secrets that an object refers to. */
type MarkUsed = (user: KubeObject, names: (string | undefined)[]) => void;

async function collectLedgers(deps: Deps, stackUids: Set<string>, markUsed: MarkUsed, pass: Pass): Promise<void> {
  for await (const ledger of deps.client.scan(LEDGERS)) {
    // It alone knows the stack's resources, so it stays until its Stack is restored, or is made again for a teardown.
    if (!ledger.metadata.labels?.[LABELS.deleted]) stackUids.add(ledger.metadata.name);
    if (isExpired(deps, ledger, stackUids, pass)) await readEach([ledger], deps.log, (one) => deps.ledgers.delete(one));
    else
      markUsed(ledger, [
        ledger.spec.secret,
        ...(ledger.metadata.annotations?.[ANNOTATIONS.references]?.split(",") ?? []),
      ]);
  }
}

async function collectExports(
  { client }: KubeApi,
  stackUids: Set<string>,
  markUsed: MarkUsed,
  pass: Pass,
): Promise<void> {
  for (const object of await client.list(EXPORTS)) {
    const orphaned = !stackUids.has(object.metadata.labels?.[LABELS.stackUid] ?? "") && isIdle(object, pass.now);
    if (orphaned && pass.mayDelete(object)) await client.delete(EXPORTS, object);
    else markUsed(object, [object.spec.value?.secret]);
  }
}

async function collectStackSets(deps: KubeApi & Accounts, markUsed: MarkUsed, pass: Pass): Promise<void> {
  const { client } = deps;
  const sets = await client.list(STACK_SETS);
  for (const set of sets) {
    const { templateRef, parametersFrom, instances = [], requests = [] } = set.spec;
    markUsed(set, [
      templateRef,
      parametersFrom,
      ...[...instances, ...requests].map((group) => group.parameterOverridesFrom),
    ]);
  }
  const uids = new Set(sets.map(setUidOf));
  for await (const ledger of client.scan(SET_LEDGERS)) {
    if (isExpired(deps, ledger, uids, pass)) await client.delete(SET_LEDGERS, ledger);
    else markUsed(ledger, [ledger.spec.secret, ledger.metadata.annotations?.[ANNOTATIONS.references]]);
  }
}

/** AWS's API cannot delete a refactor, so those made through it carry a label that lets them expire. */
async function collectRefactors(deps: KubeApi & Accounts, markUsed: MarkUsed, now: number): Promise<void> {
  for (const refactor of await deps.client.list(STACK_REFACTORS)) {
    const { metadata, spec, status } = refactor;
    const lifetimeMs = Math.max(GRACE_MS, settingsOf(deps, metadata.namespace).deletedStackRetentionSeconds * 1000);
    if (metadata.labels?.[LABELS.expires] && now - Date.parse(metadata.creationTimestamp) > lifetimeMs)
      await deps.client.delete(STACK_REFACTORS, refactor);
    markUsed(refactor, [
      ...[...spec.stacks, ...(status?.stacks ?? [])].map(({ templateRef }) => templateRef),
      status?.decision?.secret,
    ]);
  }
}

function hasOutlived(deps: Accounts, object: KubeObject, since: string, pass: Pass): boolean {
  const retentionMs = settingsOf(deps, object.metadata.namespace).deletedStackRetentionSeconds * 1000;
  return pass.now - Date.parse(since) > retentionMs && isIdle(object, pass.now) && pass.mayDelete(object);
}

/** A version that is not listed has failed or been deregistered. Its handlers stay while a resource needs them. */
async function collectRegistry(
  deps: KubeApi & Accounts,
  used: Set<string>,
  markUsed: MarkUsed,
  pass: Pass,
): Promise<void> {
  const { client } = deps;
  const versions = await client.list(TYPE_VERSIONS);
  for (const type of await client.list(REGISTRY_TYPES)) {
    const { versions: listed, configurations = [] } = type.spec;
    markUsed(type, [...listed.map(({ object }) => object), ...configurations.map(({ document }) => document.secret)]);
  }
  const unlisted = versions.filter(
    (one) =>
      one.spec.progress !== "IN_PROGRESS" &&
      !used.has(keyOf(one)) &&
      hasOutlived(deps, one, one.spec.deregisteredAt ?? one.spec.time, pass),
  );
  for await (const resource of unlisted.length > 0 ? client.scan(CLOUD_RESOURCES) : [])
    markUsed(resource, [resource.spec.typeVersion]);
  await deleteUnused(deps, TYPE_VERSIONS, unlisted, used, pass);
  for (const result of await client.listMetadata(HOOK_RESULTS))
    if (hasOutlived(deps, result, result.metadata.creationTimestamp, pass)) await client.delete(HOOK_RESULTS, result);
}

export async function collect(deps: Deps, now = Date.now()): Promise<void> {
  const { client } = deps;
  const pass = beginPass(deps, now);
  const templates = await client.listMetadata(TEMPLATES);
  const secrets = await client.listMetadata(SECRETS, { labelSelector: LABELS.hiddenValues });
  const used = new Set<string>();
  const markUsed: MarkUsed = ({ metadata }, names) => {
    for (const name of names) used.add(`${metadata.namespace}/${name ?? ""}`);
  };
  // A Template's name moves from a change set to its stack, and then to the ledger. Reading them in that order cannot
  // miss one that moves during the pass.
  for await (const changeSet of client.scan(CHANGE_SETS)) {
    const { spec, status } = changeSet;
    markUsed(changeSet, [
      spec.templateRef,
      spec.parametersFrom,
      spec.processedTemplateRef,
      status?.processedTemplateRef,
    ]);
  }
  await collectRefactors(deps, markUsed, now);
  await collectStackSets(deps, markUsed, pass);
  await collectRegistry(deps, used, markUsed, pass);
  for (const request of await client.list(RESOURCE_REQUESTS)) markUsed(request, [request.spec.document?.secret]);
  const stackUids = new Set<string>();
  for await (const stack of client.scan(STACKS)) {
    stackUids.add(stackUidOf(stack));
    const processed = pendingRequests(stack).map(({ processedTemplateRef }) => processedTemplateRef);
    const digests = (stack.spec.requests ?? []).map(({ inputDigestFrom }) => inputDigestFrom);
    markUsed(stack, [stack.spec.templateRef, stack.spec.parametersFrom, ...processed, ...digests]);
  }
  await collectLedgers(deps, stackUids, markUsed, pass);
  for await (const resource of secrets.length > 0 ? client.scan(CLOUD_RESOURCES) : [])
    markUsed(resource, secretsOf(resource));
  await collectExports(deps, stackUids, markUsed, pass);
  for (const bucket of await client.list(BUCKETS)) markUsed(bucket, [bucket.spec.secret]);
  await deleteUnused(deps, TEMPLATES, templates, used, pass);
  await deleteUnused(deps, SECRETS, secrets, used, pass);
}
