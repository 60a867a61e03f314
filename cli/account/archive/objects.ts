// Decides which of a namespace's Kubernetes objects belong to the account, and the form in which they are saved.
import { z } from "zod";
import { KIND_LABEL, QUEUED_IN } from "../../../api-gateway/jobs/job.js";
import { isRoleKey } from "../../../crds/credentials/access-keys.js";
import { RECORD_LABELS } from "../../../crds/record-labels.js";
import { ACCOUNT_REQUESTS, CRDS, kindOf, STACKS } from "../../../crds/kinds.js";
import { ANNOTATIONS, type Condition, LABELS } from "../../../crds/schemas/common.js";
import type { StackSpec } from "../../../crds/schemas/stack.js";
import type { KubeClient } from "../../../kube/client.js";
import { CONFIG_MAPS, type Kind, type KubeObject, SECRETS } from "../../../kube/objects.js";
import { atGeneration } from "../../../kube/status.js";

/** A request is another account, which a load must neither make nor end. */
const OUR_CRDS = CRDS.filter(({ kind, clusterScoped }) => !clusterScoped && kind !== ACCOUNT_REQUESTS.kind);

/** The only kinds that are loaded, so that a crafted file cannot create a pod or grant a role. */
export const KINDS = new Map<string, Kind<KubeObject>>(
  [SECRETS, CONFIG_MAPS, ...OUR_CRDS.map((crd) => kindOf(crd))].map((kind) => [kind.kind, kind]),
);

/** The labels of our own Secrets: hidden values, the built-in services' records, and the gateway's jobs. */
const SECRET_LABELS = [LABELS.hiddenValues, RECORD_LABELS.service, KIND_LABEL];

const UNSAVED_ANNOTATIONS: string[] = [
  // With an old date, the collector could delete a loaded Template before its Stack is loaded.
  ANNOTATIONS.lastUsed,
  // The status itself is saved, and the operator copies it again.
  ANNOTATIONS.statusCopy,
  // A Bucket that is made again gets a new folder, since the old one goes with the Bucket that it replaces.
  ANNOTATIONS.dataKey,
  // A loaded job has all that it needs, unlike a restored one.
  QUEUED_IN,
];

const texts = z.record(z.string(), z.string());
const fields = z.record(z.string(), z.unknown());
const address = z.object({ kind: z.string(), name: z.string().regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/) });

export const savedObjectSchema = address
  .extend({
    /** Marks what `--replace` does not delete: an access key, or a user's Secret or ConfigMap that a stack reads. */
    role: z.enum(["key", "input"]).optional(),
    labels: texts.optional(),
    annotations: texts.optional(),
    finalizers: z.array(z.string()).optional(),
    owners: z.array(address).optional(),
    spec: fields.optional(),
    status: fields.optional(),
    data: texts.optional(),
    binaryData: texts.optional(),
    immutable: z.boolean().optional(),
  })
  .superRefine(({ kind, name, spec, status }, context) => {
    const crd = OUR_CRDS.find((one) => one.kind === kind);
    const fits = crd ? crd.spec.safeParse(spec).success && (!status || crd.status?.safeParse(status).success) : true;
    if (!KINDS.has(kind) || !fits) context.addIssue(`the ${kind} ${name} is not one that Stackyard saves`);
  });
export type SavedObject = z.infer<typeof savedObjectSchema>;

/** An object of any kind in `KINDS`. */
export interface AnyObject extends KubeObject, Pick<SavedObject, "data" | "binaryData" | "immutable"> {
  spec?: Record<string, unknown>;
  status?: Record<string, unknown> & { observedGeneration?: number; conditions?: Condition[] };
}

export interface AccountObject {
  object: AnyObject;
  saved: SavedObject;
}

export function keyOfSaved({ kind, name }: Pick<SavedObject, "kind" | "name">): string {
  return `${kind} ${name}`;
}

function savedForm(kind: string, object: AnyObject, role: SavedObject["role"]): SavedObject {
  const { metadata, spec, status, data, binaryData, immutable } = object;
  const { name, labels, finalizers } = metadata;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !UNSAVED_ANNOTATIONS.includes(key));
  const owners = metadata.ownerReferences?.filter((owner) => KINDS.has(owner.kind)) ?? [];
  const saved = {
    ...{ kind, name, role, labels, finalizers, spec, status: atGeneration(status, 1), data, binaryData, immutable },
    annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
    owners: owners.length > 0 ? owners.map((owner) => ({ kind: owner.kind, name: owner.name })) : undefined,
  };
  // The round trip drops undefined fields, so that the result compares equal to an object read from a file.
  return JSON.parse(JSON.stringify(saved)) as SavedObject;
}

/** The Secrets and ConfigMaps that a Stack or a StackSet deploys from, as `keyOfSaved` names them. */
function inputsOf({ spec = {} }: AnyObject): string[] {
  const { parametersFrom, templateFrom, filesFrom = [] } = spec as StackSpec;
  const groups = [spec.instances, spec.requests].flat() as ({ parameterOverridesFrom?: string } | undefined)[];
  const keysOf = ({ kind }: Kind<KubeObject>, names: (string | undefined)[]): string[] =>
    names.flatMap((name) => (name === undefined ? [] : keyOfSaved({ kind, name })));
  return [
    ...keysOf(SECRETS, [parametersFrom, ...groups.map((group) => group?.parameterOverridesFrom)]),
    ...keysOf(CONFIG_MAPS, [templateFrom?.configMap, ...filesFrom]),
  ];
}

/** The account's objects in the namespace. `others` are the Secrets and ConfigMaps that are not the account's. */
export async function findObjects(
  client: KubeClient,
  namespace: string,
): Promise<{ found: AccountObject[]; others: AccountObject[] }> {
  const lists = [...KINDS].map(async ([kind, type]) =>
    (await client.list<AnyObject>(type, { namespace })).map((object) => ({ kind, object })),
  );
  const all = (await Promise.all(lists)).flat();
  const inputs = new Set(all.flatMap(({ object }) => inputsOf(object)));
  const [found, others]: [AccountObject[], AccountObject[]] = [[], []];
  for (const { kind, object } of all) {
    const { name, labels = {}, ownerReferences = [] } = object.metadata;
    const isOutputs = ownerReferences.some((owner) => owner.kind === STACKS.kind);
    const isCore = kind === SECRETS.kind || kind === CONFIG_MAPS.kind;
    const isOurs = !isCore || isOutputs || SECRET_LABELS.some((label) => label in labels) || isRoleKey(labels);
    const isKey = kind === SECRETS.kind && LABELS.accessKey in labels;
    const usersRole = isKey ? "key" : inputs.has(keyOfSaved({ kind, name })) ? "input" : undefined;
    const role = isOurs ? undefined : usersRole;
    (isOurs || role ? found : others).push({ object, saved: savedForm(kind, object, role) });
  }
  return { found, others };
}
