import type { Kind, KubeObject } from "../kube/objects.js";
import { accountCrd, type AccountObject } from "./schemas/account.js";
import { type AccountRequest, accountRequestCrd } from "./schemas/account-request.js";
import { bucketCrd, type BucketObject } from "./schemas/bucket.js";
import { type ChangeSet, changeSetCrd } from "./schemas/change-set.js";
import { type CloudResource, cloudResourceCrd } from "./schemas/cloud-resource.js";
import { API_VERSION, type CrdDefinition } from "./schemas/common.js";
import { type DriftDetection, driftDetectionCrd } from "./schemas/drift-detection.js";
import { type Export, exportCrd } from "./schemas/export.js";
import { type Fault, faultCrd } from "./schemas/fault.js";
import {
  type GeneratedTemplate,
  generatedTemplateCrd,
  type ResourceScan,
  resourceScanCrd,
} from "./schemas/generator.js";
import { type HookResult, hookResultCrd } from "./schemas/hook-result.js";
import { type Organization, organizationCrd } from "./schemas/organization.js";
import {
  type EventChunk,
  eventChunkCrd,
  ledgerCrd,
  setLedgerCrd,
  type StackLedger,
  type StackSetLedger,
  templateCrd,
  type TemplateObject,
} from "./schemas/records.js";
import { type RegistryType, registryTypeCrd, type TypeVersion, typeVersionCrd } from "./schemas/registry.js";
import { type ResourceRequest, resourceRequestCrd } from "./schemas/resource-request.js";
import { type Stack, stackCrd } from "./schemas/stack.js";
import { type StackRefactor, stackRefactorCrd } from "./schemas/stack-refactor.js";
import { type StackSet, stackSetCrd } from "./schemas/stack-set.js";

export const CRDS = [
  stackCrd,
  changeSetCrd,
  cloudResourceCrd,
  faultCrd,
  exportCrd,
  templateCrd,
  ledgerCrd,
  eventChunkCrd,
  bucketCrd,
  accountCrd,
  driftDetectionCrd,
  stackRefactorCrd,
  stackSetCrd,
  setLedgerCrd,
  resourceRequestCrd,
  organizationCrd,
  accountRequestCrd,
  registryTypeCrd,
  typeVersionCrd,
  hookResultCrd,
  resourceScanCrd,
  generatedTemplateCrd,
];

export function kindOf<T extends KubeObject>({ kind, plural, clusterScoped }: CrdDefinition): Kind<T> {
  return { apiVersion: API_VERSION, kind, plural, clusterScoped };
}

export const ACCOUNTS = kindOf<AccountObject>(accountCrd);
export const ACCOUNT_REQUESTS = kindOf<AccountRequest>(accountRequestCrd);
export const STACKS = kindOf<Stack>(stackCrd);
export const CHANGE_SETS = kindOf<ChangeSet>(changeSetCrd);
export const CLOUD_RESOURCES = kindOf<CloudResource>(cloudResourceCrd);
export const BUCKETS = kindOf<BucketObject>(bucketCrd);
export const FAULTS = kindOf<Fault>(faultCrd);
export const EXPORTS = kindOf<Export>(exportCrd);
export const TEMPLATES = kindOf<TemplateObject>(templateCrd);
export const LEDGERS = kindOf<StackLedger>(ledgerCrd);
export const EVENT_CHUNKS = kindOf<EventChunk>(eventChunkCrd);
export const DRIFT_DETECTIONS = kindOf<DriftDetection>(driftDetectionCrd);
export const STACK_REFACTORS = kindOf<StackRefactor>(stackRefactorCrd);
export const STACK_SETS = kindOf<StackSet>(stackSetCrd);
export const SET_LEDGERS = kindOf<StackSetLedger>(setLedgerCrd);
export const RESOURCE_REQUESTS = kindOf<ResourceRequest>(resourceRequestCrd);
export const ORGANIZATIONS = kindOf<Organization>(organizationCrd);
export const REGISTRY_TYPES = kindOf<RegistryType>(registryTypeCrd);
export const TYPE_VERSIONS = kindOf<TypeVersion>(typeVersionCrd);
export const HOOK_RESULTS = kindOf<HookResult>(hookResultCrd);
export const RESOURCE_SCANS = kindOf<ResourceScan>(resourceScanCrd);
export const GENERATED_TEMPLATES = kindOf<GeneratedTemplate>(generatedTemplateCrd);
