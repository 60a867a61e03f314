import { z } from "zod";

export const GROUP = "stackyard.dev";
export const VERSION = "v1alpha1";
export const API_VERSION = `${GROUP}/${VERSION}`;

export const LABELS = {
  accountId: `${GROUP}/account-id`,
  /** On a namespace: which operators act in it. */
  shard: `${GROUP}/shard`,
  /** The UUID of the stack that an object belongs to, from `stackUidOf`. */
  stackUid: `${GROUP}/stack-uid`,
  /** The Stack object's name, for people. */
  stack: `${GROUP}/stack`,
  /** A digest of a stack's region and name. */
  stackKey: `${GROUP}/stack-key`,
  /** On a Stack that has an alias: the same digest of that. */
  aliasKey: `${GROUP}/alias-key`,
  changeSetUid: `${GROUP}/change-set-uid`,
  /** On the ledger of a stack that has been deleted. */
  deleted: `${GROUP}/deleted`,
  /** On a ledger whose Stack object has been deleted, and waits for its teardown. A backup leaves such a Stack out. */
  leaving: `${GROUP}/leaving`,
  /**
   * On an EventChunk: the number of its segment of the stack's event log, so that old segments can be deleted by label.
   */
  eventSegment: `${GROUP}/era`,
  /** On a StackRefactor that the gateway made, which is deleted after a time. */
  expires: `${GROUP}/expires`,
  /** On Secrets that hold other objects' hidden values. */
  hiddenValues: `${GROUP}/vault`,
  /** On Secrets that hold an access key. */
  accessKey: `${GROUP}/access-key`,
  /** On the Secret `stackyard-credentials`, if it is ours. */
  credentials: `${GROUP}/credentials`,
  /** On the ConfigMap that keeps a namespace's data key and age. */
  origin: `${GROUP}/origin`,
  /** On the Secret with an AccountRequest's key, and on its Role and RoleBinding: the request's name. */
  accountRequest: `${GROUP}/account-request`,
} as const;

export const ANNOTATIONS = {
  /**
   * The Templates and Secrets that an object's compressed state refers to, comma-separated. The collector keeps them.
   */
  references: `${GROUP}/holds`,
  /** On a Stack: the name that SetAlias gave it. */
  alias: `${GROUP}/alias`,
  lastUsed: `${GROUP}/last-used`,
  /** On a ledger, when its stack was deleted. On a Stack, it was made again only to be deleted. */
  deletedAt: `${GROUP}/deleted-at`,
  /** On an instance's Stack and its DriftDetections: the namespace, name and uid of the StackSet. */
  stackSet: `${GROUP}/stack-set`,
  /** What caused the object to be made. On a StackSet: its CloudResource. On a namespace: its CreateAccount request. */
  madeFor: `${GROUP}/made-for`,
  /** On a namespace or a Bucket: the key of its stored data. Unlike the uid, it survives a restore from backup. */
  dataKey: `${GROUP}/data-key`,
  /** When the object was first made. Unlike its creationTimestamp, it survives a restore from backup. */
  createdAt: `${GROUP}/created-at`,
  /** On a namespace: a note of its Account. See crds/account-notes.ts. */
  account: `${GROUP}/account`,
  /** On a namespace that has yet to get the account template. Empty, or why Kubernetes refused it. */
  pendingTemplate: `${GROUP}/pending-template`,
  /** On a namespace: the time to live that it has yet to be given, or `default`. */
  pendingTtl: `${GROUP}/pending-ttl`,
  /** On a namespace: the time to live that `stackyard account create` last asked for, or `default`. */
  ttl: `${GROUP}/ttl`,
  /** On an AccountRequest and the namespace that it made. See operator/account-requests/ownership.ts, also for `grant`. */
  request: `${GROUP}/request`,
  grant: `${GROUP}/grant`,
  /** On the namespace of an organization's member: the namespace that it ends with. */
  owner: `${GROUP}/owner`,
  /** On the namespace of an account that is being saved or loaded. */
  hold: `${GROUP}/hold`,
  /** On a Stack: a new value has the operator try its spec again. */
  reconcile: `${GROUP}/reconcile`,
  /** A copy of the object's status, which a restore from backup drops. See `operator/backups/`. */
  statusCopy: `${GROUP}/status-copy`,
} as const;

interface PrinterColumn {
  name: string;
  type: "string" | "integer" | "date";
  jsonPath: string;
  /** 1 shows only with `-o wide`. */
  priority?: 1;
}

export interface CrdDefinition {
  kind: string;
  plural: string;
  shortNames?: string[];
  clusterScoped?: boolean;
  description: string;
  spec: z.ZodType;
  status?: z.ZodType;
  columns: PrinterColumn[];
}

const conditionSchema = z.object({
  type: z.string().describe("Ready, Reconciling or Stalled."),
  status: z.enum(["True", "False"]).describe("Whether the condition holds."),
  reason: z.string().describe("The cause, as one word in CamelCase."),
  message: z.string().describe("The cause in full. It may be empty."),
  observedGeneration: z.int().describe("The metadata.generation that the condition was worked out for."),
  lastTransitionTime: z.string().describe("When `status` last changed."),
});
export type Condition = z.infer<typeof conditionSchema>;

export const conditionsSchema = z
  .array(conditionSchema)
  .optional()
  .describe("The standard conditions, which kubectl wait and GitOps tools read.");

export const observedGenerationSchema = z
  .int()
  .optional()
  .describe(
    "The metadata.generation that this status was worked out for, or -1 until the operator has seen the object.",
  );

/** For a kind whose status does not depend on its generation. */
export const unseenGenerationSchema = z
  .int()
  .optional()
  .describe("-1 until the operator has seen the object, and then absent.");

/** A JSON value whose hidden parts, such as NoEcho parameters, are kept in a Secret. */
export const sealedSchema = z.object({
  json: z.string().describe("JSON text, with **** in place of each hidden value, such as a NoEcho parameter."),
  secret: z.string().optional().describe("The Secret that holds the hidden values."),
});
export type Sealed = z.infer<typeof sealedSchema>;

/** A CEL rule for `.meta()`. */
export function rule(expression: string, message: string): Record<string, unknown> {
  return { "x-kubernetes-validations": [{ rule: expression, message }] };
}

export const READY_COLUMN: PrinterColumn = {
  name: "Ready",
  type: "string",
  jsonPath: '.status.conditions[?(@.type=="Ready")].status',
};
export const AGE_COLUMN: PrinterColumn = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };
