// What a service can learn about resource types and about the resources that stacks have made. The engine's hidden
// values stay behind these functions: they take and give plain JSON, with NoEcho text in clear.
import type { JsonObject } from "../common/json.js";
import { CLOUD_RESOURCES } from "../crds/kinds.js";
import { namedResourceObjectName } from "../crds/names.js";
import type { CloudResource } from "../crds/schemas/cloud-resource.js";
import type { Sealed } from "../crds/schemas/common.js";
import type { Unsealed } from "../crds/stores/hidden-values.js";
import { readRoleDefinition } from "../crds/stores/named-definitions.js";
import type { Definition } from "../engine/plan/definition.js";
import { recombine, separate } from "../engine/secrets.js";
import { Hidden, reveal, type ValueObject } from "../engine/values.js";
import { isImportable } from "../provisioners/registry/identifiers.js";
import { typeNames } from "../provisioners/registry/load.js";
import { writeOnlyPaths } from "../provisioners/registry/write-only.js";
import type { AccountContext, StoreContext } from "./context.js";
import { loadCatalog } from "./extensions/catalog.js";

/** Of the regional resource with this unique name, if a stack has it or is making it. */
export async function namedResourceState(
  { client, account, location }: AccountContext,
  type: string,
  name: string,
): Promise<{ createdAt: number; isBeingCreated: boolean } | undefined> {
  if (account.namespace === undefined) return undefined;
  const found = await client.get(
    CLOUD_RESOURCES,
    account.namespace,
    namedResourceObjectName(type, [name, location.region]),
  );
  if (!found) return undefined;
  const { metadata, spec, status } = found;
  const isBeingCreated = spec.task?.action === "Create" && status?.phase !== "Complete" && status?.phase !== "Failed";
  return { createdAt: Date.parse(metadata.creationTimestamp), isBeingCreated };
}

function propertiesIn(definition: Unsealed): JsonObject {
  return reveal((recombine(definition) as Definition).properties);
}

export async function readProperties(
  { hiddenValues }: StoreContext,
  { metadata, spec }: CloudResource,
): Promise<JsonObject> {
  return propertiesIn(await hiddenValues.open(metadata.namespace, spec.definition));
}

export async function readRoleProperties(
  context: StoreContext,
  namespace: string,
  name: string,
): Promise<JsonObject | undefined> {
  const definition = await readRoleDefinition(context, namespace, name);
  return definition && propertiesIn(definition);
}

/** What `Fn::GetAtt` gives for the resource. */
export async function readAttributes(
  { hiddenValues }: StoreContext,
  { metadata, status }: CloudResource,
): Promise<JsonObject> {
  return reveal(
    recombine(await hiddenValues.open(metadata.namespace, status?.attributes ?? { json: "{}" })) as ValueObject,
  );
}

export interface FoundType {
  /** It can be created, updated and deleted outside a stack. */
  isChangeable: boolean;
  /** For a private type, the handlers that it has, such as `list`. */
  handlers?: string[];
  /** The top-level properties that are write-only, or have members that are. */
  writeOnly: string[];
}

/** Undefined for a type that is not in the account's registry. */
export async function findType(context: AccountContext, type: string): Promise<FoundType | undefined> {
  const model = (await loadCatalog(context, [type])).model(type);
  if (!model.version && !typeNames().includes(type)) return undefined;
  return {
    isChangeable: isImportable(model),
    handlers: model.version && Object.keys(model.version.document.handlers),
    writeOnly: writeOnlyPaths(model).map(([name = ""]) => name),
  };
}

/** Prepares a document about a resource for storing. One that names a write-only property, such as a password, goes into a Secret. */
export function sealDocument(
  { hiddenValues }: StoreContext,
  namespace: string,
  { writeOnly }: FoundType,
  document: string,
): Promise<Sealed> {
  const mayHoldSecrets = writeOnly.some((name) => document.includes(name));
  return hiddenValues.seal(namespace, separate(mayHoldSecrets ? new Hidden(document) : document));
}
