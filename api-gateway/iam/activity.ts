// What each account has been denied of late, and what its roles have called. They are files on the data volume, so that
// every gateway shows the same. No request waits for them, and they end with their account.
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { AccountDirectory } from "../../crds/account-directory.js";
import { digest } from "../../crds/names.js";
import type { Denial, Use } from "../console/views.js";
import type { AccountContext, WorkContext } from "../context.js";
import { namesIn, readJson, removeTree, replaceJson } from "../volume.js";
import { exclusively } from "../volume-lock.js";
import { accountFolder, iamFolder } from "./policy-cache.js";

const MAX_DENIALS = 200;
const MAX_USES = 2000;

type Context = AccountContext & WorkContext;

/** A file's entries, the newest last. */
interface List<Entry> {
  file: string;
  max: number;
  keyOf(entry: Entry): string;
  /** Undefined drops both. */
  merge(earlier: Entry | undefined, later: Entry): Entry | undefined;
}

const DENIALS: List<Denial> = {
  file: "denials.json",
  max: MAX_DENIALS,
  keyOf: ({ principal, action, resource, message, isEnforced }) =>
    JSON.stringify([principal, action, resource, message, isEnforced]),
  merge: (earlier, later) => (later.count === 0 ? undefined : { ...later, count: (earlier?.count ?? 0) + later.count }),
};

const usesOf = (role: string): List<Use> => ({
  file: `uses-${digest(role, 32)}.json`,
  max: MAX_USES,
  keyOf: ({ action, resource }) => `${action} ${resource}`,
  merge: (_earlier, later) => later,
});

function merged<Entry>(list: List<Entry>, entries: Entry[]): Entry[] {
  const byKey = new Map<string, Entry>();
  for (const entry of entries) {
    const key = list.keyOf(entry);
    const kept = list.merge(byKey.get(key), entry);
    byKey.delete(key);
    if (kept) byKey.set(key, kept);
  }
  return [...byKey.values()].slice(-list.max);
}

export class Activity {
  /** By path, the entries that wait for the write that is next in line. */
  private readonly waiting = new Map<string, unknown[]>();
  private readonly noted = new LRUCache<string, true>({ max: 20_000 });

  private readonly early = new LRUCache<string, Denial[]>({ max: 1000, ttl: 120_000 });

  constructor(private readonly dataDir: string) {}

  noteDenial(context: Context, denial: Denial): void {
    this.add(context, DENIALS, denial);
  }

  /**
   * For a check that a stack's work has caused. The stack tries again while it may still be making the policy, so when the
   * same check passes, its earlier denials were none, and are taken off the list.
   */
  noteTry(context: Context, check: string, denials: Denial[]): void {
    const key = `${context.account.holder?.metadata.uid ?? ""} ${check}`;
    const gone = (this.early.get(key) ?? []).filter(({ message }) => !denials.some((one) => one.message === message));
    for (const denial of gone) this.add(context, DENIALS, { ...denial, count: 0 });
    if (denials.length > 0) this.early.set(key, denials);
    else this.early.delete(key);
  }

  noteUse(context: Context, role: string, use: Use): void {
    const key = [context.account.holder?.metadata.uid, role, use.action, use.resource].join(" ");
    if (this.noted.get(key)) return;
    this.noted.set(key, true);
    this.add(context, usesOf(role), use);
  }

  /** The newest first. */
  async denials(context: AccountContext): Promise<Denial[]> {
    return (await this.read(context, DENIALS)).reverse();
  }

  uses(context: AccountContext, role: string): Promise<Use[]> {
    return this.read(context, usesOf(role));
  }

  /** Removes the folders of the namespaces that have gone. */
  async sweep({ namespaces }: AccountDirectory): Promise<void> {
    const names = await namesIn(iamFolder(this.dataDir));
    const uids = new Set(namespaces.all().map(({ metadata }) => metadata.uid));
    for (const name of names) if (!uids.has(name)) await removeTree(join(iamFolder(this.dataDir), name));
  }

  private folderOf({ account: { holder } }: AccountContext): string | undefined {
    return holder && accountFolder(this.dataDir, holder);
  }

  private async read<Entry>(context: AccountContext, { file }: List<Entry>): Promise<Entry[]> {
    const folder = this.folderOf(context);
    if (folder === undefined) return [];
    // In line behind this gateway's writes.
    return (await exclusively(join(folder, file), () => readJson<Entry[]>(join(folder, file)))) ?? [];
  }

  private add<Entry>(context: Context, list: List<Entry>, entry: Entry): void {
    const folder = this.folderOf(context);
    if (folder === undefined) return;
    const path = join(folder, list.file);
    const batch = this.waiting.get(path);
    if (batch) return void batch.push(entry);
    const entries = [entry];
    this.waiting.set(path, entries);
    const close = (): boolean => this.waiting.get(path) === entries && this.waiting.delete(path);
    exclusively(path, async () => {
      close();
      await replaceJson(path, merged(list, [...((await readJson<Entry[]>(path)) ?? []), ...entries]), folder);
    }).catch((error: unknown) => {
      close();
      context.log.warn({ err: error }, "a denial or a role's call was not recorded");
    });
  }
}
