// Removes the backend's data and the files of accounts whose namespaces have gone.
//
// No finalizer does this, because a namespace's deletion must finish even while the backend is down. Instead, what is
// stored is compared with the namespaces that exist: when one goes, at each start, and from time to time. claims.ts
// decides what may go.
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { AccountDirectory } from "../../crds/account-directory.js";
import { labelledAccountId } from "../../crds/accounts.js";
import { keyOf } from "../../kube/objects.js";
import type { OwnBackend } from "../backend/own-backend.js";
import type { IamState } from "../iam/state.js";
import type { Service } from "../service.js";
import type { StorageQuota } from "../storage/quota.js";

const RETRY_MS = 1000;
const INTERVAL_MS = 60_000;

interface Cleanup {
  directory: AccountDirectory;
  ownBackend: OwnBackend | undefined;
  services: Service[];
  quota: StorageQuota;
  iam: IamState<unknown>;
}

/** Runs until `stopping`. */
export async function endAccounts(
  { directory, ownBackend, services, quota, iam }: Cleanup,
  log: Logger,
  stopping: AbortSignal,
): Promise<void> {
  const { namespaces } = directory;
  const stores = [ownBackend, ...services.map(({ files }) => files)].filter((store) => store !== undefined);
  let wake = new AbortController();
  namespaces.onChange((namespace, previous) => {
    // A sweep now notes the deletion on the volume, in case this gateway stops before it has finished.
    if (namespace.metadata.deletionTimestamp && !previous?.metadata.deletionTimestamp) wake.abort();
    if (namespaces.get(keyOf(namespace))?.metadata.uid === namespace.metadata.uid) return;
    const accountId = labelledAccountId(namespace);
    // Two namespaces can carry one account's label, and the account ends only with the last.
    if (accountId !== undefined && namespaces.group(accountId).length === 0)
      for (const service of services) service.onAccountEnded?.(accountId);
    for (const store of stores) store.end?.(namespace);
    wake.abort();
  });
  stopping.addEventListener("abort", () => wake.abort());
  while (!stopping.aborted) {
    wake = new AbortController();
    const results = await Promise.allSettled(
      [...stores, quota, iam.activity].map(async (store) => store.sweep?.(directory)),
    );
    const failure = results.find((result) => result.status === "rejected");
    if (failure) log.debug({ err: failure.reason }, "the data of ended accounts was not removed");
    await sleep(failure ? RETRY_MS : INTERVAL_MS, undefined, { signal: wake.signal }).catch(() => undefined);
  }
}
