import type { KubeClient } from "../kube/client.js";
import { LedgerStore } from "./ledgers.js";
import { SetLedgerStore } from "./set-ledgers.js";
import { TemplateStore } from "./templates.js";
import { Vault } from "./vault.js";

export interface Stores {
  vault: Vault;
  templates: TemplateStore;
  ledgers: LedgerStore;
  setLedgers: SetLedgerStore;
}

export function openStores(client: KubeClient): Stores {
  const vault = new Vault(client);
  return {
    vault,
    templates: new TemplateStore(client),
    ledgers: new LedgerStore(client, vault),
    setLedgers: new SetLedgerStore(client, vault),
  };
}
