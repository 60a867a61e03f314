// Lambda's place on the data volume, which replicas share: <data>/lambda/v1/<the namespace's data key>/.
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Claimant, Claims, UNCLAIMED_MS } from "../../api-gateway/accounts/claims.js";
import type { InstallContext, LocationContext } from "../../api-gateway/context.js";
import { TYPE_VERSIONS } from "../../crds/kinds.js";
import { RECORD_LABELS } from "../../crds/record-labels.js";
import { RECORD_KEY } from "../../api-gateway/records/store.js";
import type { ServiceOptions } from "../../api-gateway/service.js";
import type { Counting } from "../../api-gateway/storage/quota.js";
import { inBlocks } from "../../api-gateway/storage/tally.js";
import { makeFolder, namesIn, removeTree, unlessMissing } from "../../api-gateway/volume.js";
import type { AccountDirectory } from "../../crds/account-directory.js";
import { clusterUidOf } from "../../crds/accounts.js";
import type { KubeClient } from "../../kube/client.js";
import { SECRETS } from "../../kube/objects.js";
import { countExecutions, removeExpired } from "./durable/retention.js";
import { notFound } from "./errors.js";
import { FUNCTION_SERVICE, LAYER_SERVICE } from "./record.js";

const HOUR_MS = 3_600_000;
const SWEEP_INTERVAL_MS = HOUR_MS / 6;
/** Code is written before the record that refers to it, so unused code is kept this long. */
const CODE_GRACE_MS = HOUR_MS;
/** The same, for an account that has more unused code than its whole quota. */
const SHORT_CODE_GRACE_MS = 5 * 60_000;
const ARCHIVE_ID = /^[0-9a-f]{64}$/;
const LOG_RETENTION_MS = 7 * 24 * HOUR_MS;

export async function folderOf(
  { files, directory, location }: LocationContext & InstallContext & { files: LambdaFiles },
  what: "code" | "logs" | "executions",
): Promise<string> {
  const holder = await directory.holder(location.accountId);
  if (!holder) throw notFound();
  return join(await files.of({ accountId: location.accountId, holder }), what);
}

async function removeOlder(folder: string, ageMs: number, kept = new Set<string>()): Promise<void> {
  for (const name of await namesIn(folder)) {
    const file = kept.has(name) ? undefined : await unlessMissing(stat(join(folder, name)));
    if (file && file.mtimeMs <= Date.now() - ageMs) await removeTree(join(folder, name));
  }
}

async function weightOf(folder: string, names: string[]): Promise<number> {
  let sum = 0;
  for (const name of names) sum += inBlocks((await unlessMissing(stat(join(folder, name))))?.size ?? 0);
  return sum;
}

/** Reads the records as text, so that one from a newer Stackyard keeps its code too. */
async function archivesInUse(client: KubeClient, namespace: string): Promise<Set<string>> {
  const labelSelector = `${RECORD_LABELS.service} in (${FUNCTION_SERVICE},${LAYER_SERVICE})`;
  const objects = await client.list(SECRETS, { namespace, labelSelector });
  const texts = objects.map(({ data }) => Buffer.from(data?.[RECORD_KEY] ?? "", "base64").toString());
  const ofTypes = (await client.list(TYPE_VERSIONS, { namespace })).flatMap(
    ({ spec }) => spec.program?.archiveId ?? [],
  );
  return new Set([...texts.flatMap((text) => text.match(/(?<="archiveId":")\w+/g) ?? []), ...ofTypes]);
}

/**
 * Records that this cluster uses the volume, and says whether it is the only one. If not, a folder that matches no
 * namespace here may be another cluster's.
 */
async function isOnlyCluster(client: KubeClient, dataDir: string): Promise<boolean> {
  const clusters = join(dataDir, "lambda", "clusters");
  await makeFolder(join(clusters, await clusterUidOf(client)));
  return (await namesIn(clusters)).length === 1;
}

/** A folder for each account. It is not named by the account id, which a later namespace may take. */
export class LambdaFiles {
  readonly claims: Claims;
  private readonly root: string;

  constructor(private readonly options: ServiceOptions) {
    const root = (this.root = join(options.dataDir, "lambda", "v1"));
    this.claims = new Claims(options, {
      name: "lambda",
      has: async (place) => (await unlessMissing(stat(join(root, place)))) !== undefined,
      places: async () => ((await isOnlyCluster(options.client, options.dataDir)) ? namesIn(root) : []),
      remove: (place) => removeTree(join(root, place)),
    });
  }

  async of(account: Claimant): Promise<string> {
    return join(this.root, (await this.claims.take(account)).place);
  }

  /**
   * Code that no function or layer uses does not count, so deleting one makes room at once. It stays on the volume for
   * a while, though, so whatever of it exceeds the quota is removed early, and counts until then.
   */
  async count({ tally, quotaBytes, ...account }: Counting): Promise<void> {
    const { place, restoredAt = 0 } = await this.claims.take(account);
    await countExecutions(join(this.root, place, "executions"), tally);
    const folder = join(this.root, place, "code");
    const { code: before = 0 } = (await tally.read()).parts;
    const names = (await namesIn(folder)).filter((name) => ARCHIVE_ID.test(name));
    if (names.length === 0 && before === 0) return;
    const inUse = await archivesInUse(this.options.client, account.holder.metadata.name);
    const [used, unused] = [names.filter((name) => inUse.has(name)), names.filter((name) => !inUse.has(name))];
    const excess = async (): Promise<number> => Math.max((await weightOf(folder, unused)) - quotaBytes, 0);
    if ((await excess()) > 0 && Date.now() - restoredAt >= UNCLAIMED_MS)
      await removeOlder(folder, SHORT_CODE_GRACE_MS, inUse);
    const weight = (await weightOf(folder, used)) + (await excess());
    // Keep what was added meanwhile.
    await tally.change(({ parts }) => void (parts.code = weight + Math.max((parts.code ?? 0) - before, 0)));
  }

  /** Removes unused code, old logs and expired executions. */
  async tidy(account: Claimant): Promise<void> {
    const { place, restoredAt = 0 } = await this.claims.take(account);
    await removeOlder(join(this.root, place, "logs"), LOG_RETENTION_MS);
    await removeExpired(join(this.root, place, "executions"));
    // After a restore, the functions that use the code may not have arrived yet.
    if (Date.now() - restoredAt < UNCLAIMED_MS) return;
    const code = join(this.root, place, "code");
    if ((await namesIn(code)).length > 0)
      await removeOlder(code, CODE_GRACE_MS, await archivesInUse(this.options.client, account.holder.metadata.name));
  }

  /** Tidies from time to time, until `signal`. */
  async maintain(directory: AccountDirectory, signal: AbortSignal): Promise<void> {
    const report = (error: unknown): void => this.options.log.warn({ err: error }, "Lambda's files were not swept");
    do {
      for (const account of directory.holders()) await this.tidy(account).catch(report);
    } while (await sleep(SWEEP_INTERVAL_MS, true, { signal, ref: false }).catch(() => false));
  }
}
