// The job that turns a package into a version. Each of its writes is safe to repeat.
import { withLock } from "../../common/locks.js";
import { REGISTRY_TYPES, TYPE_VERSIONS } from "../../crds/kinds.js";
import { registryObjectName, versionIdOf } from "../../crds/registry.js";
import type { RegistryTypeSpec, TypeVersion, TypeVersionSpec } from "../../crds/schemas/registry.js";
import { pack } from "../../crds/stores/packing.js";
import { Refusal } from "../../engine/errors.js";
import { isConflict, retryOnConflict, unless } from "../../kube/errors.js";
import type { AccountContext } from "../context.js";
import { isRefusal } from "../errors.js";
import { awaitsRestore, type JobKind } from "../jobs/job.js";
import { portOf } from "../ports.js";
import type { RequestContext } from "../request-context.js";
import { storedType, storedVersion } from "./catalog.js";
import { type Package, readPackage } from "./package.js";
import { parseS3Uri } from "./s3-uris.js";

const MAX_PACKAGE_BYTES = 100 * 1024 * 1024;
/** AWS's quota. */
const MAX_VERSIONS = 50;
/** With its schema, a version must fit into one object. */
const MAX_PACKED_LENGTH = 1_000_000;

export interface Registration {
  token: string;
  spec: TypeVersionSpec;
}

/** The call and its job each make the object, so that a crash between the two leaves no registration without a job. */
export async function ensureVersion(context: AccountContext, { token, spec }: Registration): Promise<TypeVersion> {
  const metadata = { namespace: await context.account.namespaceForWriting(), name: token };
  const created = await unless(isConflict, context.client.create(TYPE_VERSIONS, { metadata, spec }));
  return created ?? (await storedVersion(context, token)) ?? ensureVersion(context, { token, spec });
}

async function contentOf(context: RequestContext, spec: TypeVersionSpec): Promise<[Partial<TypeVersionSpec>, Package]> {
  const bytes = await portOf(context, "objects")
    .read(context, parseS3Uri(spec.package), MAX_PACKAGE_BYTES)
    .catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      const why = error.code === "EntityTooLarge" ? `It is larger than ${MAX_PACKAGE_BYTES} bytes.` : error.message;
      throw new Refusal(`The package ${spec.package} cannot be read. ${why}`);
    });
  const found = await readPackage(bytes, spec);
  const [schema, fragment] = [pack(found.schema), found.fragment && pack(found.fragment)];
  if (schema.length + (fragment?.length ?? 0) > MAX_PACKED_LENGTH)
    throw new Refusal("The module is too large to store.");
  if (!found.code) return [{ schema, fragment }, found];
  const { file, runtime, handler } = found.code;
  const archiveId = await portOf(context, "functions")
    .keepCode(context, await file.open(), runtime)
    .catch((error: unknown) => {
      throw isRefusal(error) ? new Refusal(`${file.name}: ${error.message}`) : error;
    });
  return [{ schema, program: { runtime, handler, archiveId } }, found];
}

/** Gives the version the next number. The write to the RegistryType decides between registrations that race. */
async function enlist(
  context: AccountContext,
  token: string,
  [content, { hookTargets }]: [Partial<TypeVersionSpec>, Package],
): Promise<void> {
  const { client } = context;
  const version = await storedVersion(context, token);
  if (!version) return;
  const { region, kind, typeName } = version.spec;
  const type = await storedType(context, version.spec);
  const { versions = [], lastVersion = 0, defaultVersionId, activation, configurations } = type?.spec ?? {};
  if (versions.some(({ object }) => object === token)) return;
  if (activation?.isActive) throw new Refusal(`${typeName} is the name of an activated type.`);
  if (versions.length >= MAX_VERSIONS)
    throw new Refusal(`${typeName} has ${MAX_VERSIONS} versions, which is the limit. Deregister one.`);
  const id = versionIdOf(lastVersion + 1);
  await client.update(TYPE_VERSIONS, { ...version, spec: { ...version.spec, ...content, versionId: id } });
  const spec: RegistryTypeSpec = {
    ...{ region, kind, typeName, configurations, time: new Date().toISOString() },
    versions: [...versions, { id, object: token, hookTargets }],
    lastVersion: lastVersion + 1,
    defaultVersionId: kind === "MODULE" || versions.length === 0 ? id : defaultVersionId,
  };
  const metadata = { namespace: version.metadata.namespace, name: registryObjectName(region, spec) };
  await (type ? client.update(REGISTRY_TYPES, { ...type, spec }) : client.create(REGISTRY_TYPES, { metadata, spec }));
}

async function register(context: RequestContext, { token, spec }: Registration): Promise<Partial<TypeVersionSpec>> {
  const isListed = (await storedType(context, spec))?.spec.versions.some(({ object }) => object === token);
  try {
    if (isListed) return { progress: "COMPLETE" };
    // A package is in memory while it is read.
    const content = await withLock("registration", () => contentOf(context, spec));
    await withLock(`registration ${context.location.accountId}`, () =>
      retryOnConflict(() => enlist(context, token, content)),
    );
    return { progress: "COMPLETE" };
  } catch (error) {
    if (!(error instanceof Refusal) || awaitsRestore(context)) throw error;
    return { progress: "FAILED", failure: error.message.slice(0, 4096), versionId: undefined };
  }
}

export const registration: JobKind<Registration> = {
  name: "type-registration",
  service: "cloudformation",
  async run(wanted, context) {
    const { spec } = await ensureVersion(context, wanted);
    if (spec.progress !== "IN_PROGRESS") return undefined;
    const outcome = await register(context, { token: wanted.token, spec });
    const latest = await storedVersion(context, wanted.token);
    if (latest) await context.client.update(TYPE_VERSIONS, { ...latest, spec: { ...latest.spec, ...outcome } });
    return undefined;
  },
};
