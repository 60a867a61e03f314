// Keeps the policies that requests are checked against, so that a checked call costs no second call.
//
// Every change of a policy passes through some gateway. Before it answers, that one writes a new random stamp on the data
// volume, and each gateway reads the stamp before it trusts what it has kept. So a change holds from the next request on.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { digest } from "../../crds/names.js";
import type { Namespace } from "../../kube/objects.js";
import type { AccountContext, InstallContext, WorkContext } from "../context.js";
import { readJson, replaceJson } from "../volume.js";

/** For a change that no stamp tells of: one made with kubectl, or just before a gateway crashed. */
const KEEP_MS = 10_000;
const LOAD_TIMEOUT_MS = 60_000;

/** Roles, users and their policies, or the policies of resources. */
export type Subject = "identities" | "resources";

type Context = AccountContext & InstallContext & WorkContext;

export const iamFolder = (dataDir: string): string => join(dataDir, "iam");

export const accountFolder = (dataDir: string, holder: Namespace): string =>
  join(iamFolder(dataDir), holder.metadata.uid);

/** Not on the thread pool, whose four round trips would cost more than the whole decision. */
const readStamp = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");

/** Keeps a copy on the volume, so that a role can use the built-in services while the backend that holds it is down. */
async function withCopy<T>(
  { log }: Context,
  { path, stamp, isWritten }: { path: string; stamp: string; isWritten: boolean },
  loading: Promise<T>,
): Promise<T> {
  try {
    const value = await loading;
    if (value !== undefined && !isWritten)
      replaceJson(path, { stamp, value }, dirname(path)).catch((error: unknown) => {
        log.warn({ err: error }, "no copy of an identity's policies was kept");
      });
    return value;
  } catch (error) {
    const copy = await readJson<{ stamp: string; value: T }>(path);
    if (copy?.stamp !== stamp) throw error;
    return copy.value;
  }
}

export class PolicyCache {
  private readonly kept = new LRUCache<string, { stamp: string; value: Promise<unknown> }>({
    max: 2000,
    ttl: KEEP_MS,
  });

  constructor(private readonly dataDir: string) {}

  async read<Own extends Context, T>(
    context: Own,
    subject: Subject,
    key: string,
    load: (context: Own) => Promise<T>,
    /** Never for a value that holds a secret, since the copy is plain text. */
    { isCopied = false } = {},
  ): Promise<T> {
    const { holder } = context.account;
    if (!holder) return load(context);
    const written = readStamp(this.stampOf(holder, subject));
    // Loading a saved account changes its namespace.
    const { resourceVersion } = (context.directory.cachedHolder(context.location.accountId) ?? holder).metadata;
    const [stamp, name] = [`${written} ${resourceVersion}`, `${holder.metadata.uid} ${key}`];
    const found = this.kept.peek(name, { allowStale: true });
    if (found?.stamp === stamp && this.kept.get(name)) return found.value as Promise<T>;
    // Others wait for it too, so it must not end when this caller hangs up.
    const loading = load({ ...context, signal: AbortSignal.timeout(LOAD_TIMEOUT_MS) });
    const path = join(accountFolder(this.dataDir, holder), `known-${digest(key, 32)}.json`);
    const value = isCopied ? withCopy(context, { path, stamp, isWritten: found?.stamp === stamp }, loading) : loading;
    this.kept.set(name, { stamp, value });
    value.catch(() => this.kept.peek(name)?.value === value && this.kept.delete(name));
    return value;
  }

  async noteChange({ account: { holder }, log }: Context, subject: Subject): Promise<void> {
    if (!holder) return;
    const path = this.stampOf(holder, subject);
    // Over the old one, so that a full disk is no obstacle and no reader finds it empty.
    const overwritten = writeFile(path, randomUUID(), { flag: "r+" });
    await overwritten
      .catch(() => mkdir(dirname(path), { recursive: true }).then(() => writeFile(path, randomUUID())))
      .catch((error: unknown) => {
        this.kept.clear();
        log.warn({ err: error }, "the other gateways were not told of a changed policy");
      });
  }

  private stampOf(holder: Namespace, subject: Subject): string {
    return join(accountFolder(this.dataDir, holder), `${subject}.stamp`);
  }
}
