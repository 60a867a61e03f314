// Finds the namespace and the settings of the account that a request or a job is for.
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { AccountDirectory } from "../../crds/account-directory.js";
import { ensureAccountNamespace } from "../../crds/accounts.js";
import { hasLapsed, holdOn, isClosed } from "../../crds/holds.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import { type AccountSettings, accountSettings } from "../../crds/settings.js";
import type { KubeClient } from "../../kube/client.js";
import type { Namespace } from "../../kube/objects.js";
import { AwsError, unavailable } from "../errors.js";

/** How long a call waits for its account to be saved or loaded. */
const HOLD_WAIT_MS = 20_000;
const POLL_MS = 20;
/** How long an account's first call waits for the operator to pin its key. */
const KEY_WAIT_MS = 3000;

export interface Account {
  /** The namespace that holds the account's objects. Undefined until the account's first write. */
  holder: Namespace | undefined;
  /** The name of `holder`. */
  namespace: string | undefined;
  settings: AccountSettings;
  /** The install's settings, which the namespace's annotations override. */
  defaults: AccountSettings;
  /** The namespace's name. Creates the namespace if the account has none yet. */
  namespaceForWriting(): Promise<string>;
}

export class Accounts {
  /** By the namespace's uid. */
  private readonly keyDeadlines = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    private readonly client: KubeClient,
    private readonly directory: AccountDirectory,
    private readonly defaults: AccountSettings,
  ) {}

  async open(accountId: string, signal: AbortSignal): Promise<Account> {
    const holder = await this.holderOnceOpen(accountId, signal);
    if (!holder && this.directory.mode === "sigv4")
      throw new AwsError("AccessDenied", `The account ${accountId} does not exist.`, 403);
    const account: Account = {
      holder,
      namespace: holder?.metadata.name,
      settings: accountSettings(this.defaults, holder).settings,
      defaults: this.defaults,
      namespaceForWriting: async () => {
        account.holder ??= await ensureAccountNamespace(this.client, accountId);
        return (account.namespace = account.holder.metadata.name);
      },
    };
    return account;
  }

  /**
   * A backup finds data only by a key that is on the namespace. Calls do not fail for want of an operator, though: the
   * key that it pins later is the uid, which is used until then.
   */
  private awaitsKey(holder: Namespace | undefined): boolean {
    if (!holder || holder.metadata.annotations?.[ANNOTATIONS.dataKey] !== undefined) return false;
    const deadline = this.keyDeadlines.get(holder.metadata.uid) ?? Date.now() + KEY_WAIT_MS;
    this.keyDeadlines.set(holder.metadata.uid, deadline);
    return Date.now() < deadline;
  }

  private async holderOnceOpen(accountId: string, signal: AbortSignal): Promise<Namespace | undefined> {
    const deadline = Date.now() + HOLD_WAIT_MS;
    while (Date.now() < deadline && !signal.aborted) {
      const holder = await this.directory.holder(accountId);
      const hold = holdOn(holder);
      if (!isClosed(holder) && !this.awaitsKey(holder)) return holder;
      if (hold && isClosed(holder) && hasLapsed(hold))
        throw unavailable(
          `Loading the account ${accountId} was cut short. Load it again with --replace, or delete it.`,
        );
      await sleep(POLL_MS);
    }
    throw unavailable(`The account ${accountId} is being saved or loaded.`);
  }
}
