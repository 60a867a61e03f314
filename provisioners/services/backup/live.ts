import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";

const backup = service("backup", () => import("@aws-sdk/client-backup"), "Backup");

const SETTINGS = ["AccessPolicy", "LockConfiguration", "Notifications"] as const;

const BackupVault = declare(backup, {
  read: ({ api, id }) => api.describeBackupVault({ BackupVaultName: id }),
  reads: {
    AccessPolicy: async ({ api, id }) => (await api.getBackupVaultAccessPolicy({ BackupVaultName: id })).Policy,
    Notifications: ({ api, id }) => api.getBackupVaultNotifications({ BackupVaultName: id }),
    BackupVaultTags: async ({ api, current }) => (await api.listTags({ ResourceArn: current.BackupVaultArn })).Tags,
    LockConfiguration: ({ current }) => current,
  },
  list: (api) => valuesOf(api, "listBackupVaults", "BackupVaultList", "BackupVaultName"),
  create: ({ send }) => send("createBackupVault"),
  async configure({ send, ifSupported, id: BackupVaultName, properties, changed }) {
    for (const setting of SETTINGS.filter((name) => changed(name))) {
      const value = properties[setting];
      const from = setting === "AccessPolicy" ? { Policy: value ?? null } : (value ?? {});
      await ifSupported(
        setting,
        send(`${value ? "put" : "delete"}BackupVault${setting}`, { BackupVaultName }, { from }),
      );
    }
  },
  delete: ({ api, id }) => api.deleteBackupVault({ BackupVaultName: id }),
  tags: {
    add: ({ api, current }, Tags) => api.tagResource({ ResourceArn: current.BackupVaultArn, Tags }),
    remove: ({ api, current }, TagKeyList) => api.untagResource({ ResourceArn: current.BackupVaultArn, TagKeyList }),
  },
  applies: [...SETTINGS],
  limits: "Nothing is backed up, no notifications are sent, and its policy is not enforced.",
});

export const backupTypes = { BackupVault };
