import type { AccessPointDescription, EFS, FileSystemDescription, MountTargetDescription } from "@aws-sdk/client-efs";
import { textsIn } from "../../../common/values.js";
import type { Declaration } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { untilStatus } from "../../backend/statuses.js";
import { ignoring } from "../../live/errors.js";
import { under, valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";
import { actualReplication, REPLICATION, setReplication, stopReplication } from "./replication.js";
import { hasAutomaticBackups } from "./types.js";

const efs = service("elasticfilesystem", () => import("@aws-sdk/client-efs"), "EFS");

const waits = untilStatus<EFS, { LifeCycleState?: string }>({
  minutes: 10,
  statusOf: ({ LifeCycleState }) => LifeCycleState,
  ready: "available",
  failed: ["deleted", "deleting", "error"],
});

const tags: Declaration<EFS, unknown>["tags"] = {
  add: ({ api, id }, added) => api.tagResource({ ResourceId: id, Tags: toTagList(added) }),
  remove: ({ api, id }, TagKeys) => api.untagResource({ ResourceId: id, TagKeys }),
};

const PROTECTION = "FileSystemProtection";
const THROUGHPUT = ["ProvisionedThroughputInMibps", "ThroughputMode"];

const fileSystemIds = (api: EFS): Promise<string[]> =>
  valuesOf(api, "describeFileSystems", "FileSystems", "FileSystemId");

const FileSystem = declare<EFS, FileSystemDescription>(efs, {
  read: async ({ api, id }) => (await api.describeFileSystems({ FileSystemId: id })).FileSystems?.[0],
  find: async ({ api, target }) =>
    (await api.describeFileSystems({ CreationToken: target.seed })).FileSystems?.map((one) => one.FileSystemId) ?? [],
  reads: {
    BackupPolicy: async ({ api, id }) => (await api.describeBackupPolicy({ FileSystemId: id })).BackupPolicy,
    FileSystemPolicy: async ({ api, id }) => (await api.describeFileSystemPolicy({ FileSystemId: id })).Policy,
    LifecyclePolicies: async ({ api, id }) =>
      (await api.describeLifecycleConfiguration({ FileSystemId: id })).LifecyclePolicies,
    // A destination's protection had to be disabled, so being one is not drift.
    [PROTECTION]: ({ current: { FileSystemProtection: actual } }) =>
      actual?.ReplicationOverwriteProtection === "REPLICATING"
        ? { ReplicationOverwriteProtection: "DISABLED" }
        : actual,
    [REPLICATION]: actualReplication,
  },
  list: fileSystemIds,
  create: async ({ send, target, properties }) =>
    (await send("createFileSystem", { CreationToken: target.seed, Backup: hasAutomaticBackups(properties) }))
      .FileSystemId,
  async update({ api, send, id: FileSystemId, changed, properties }) {
    if (changed(...THROUGHPUT)) await send("updateFileSystem", { FileSystemId }, { only: THROUGHPUT });
    if (changed("BackupPolicy")) {
      const Status = hasAutomaticBackups(properties) ? "ENABLED" : "DISABLED";
      await api.putBackupPolicy({ FileSystemId, BackupPolicy: { Status } });
    }
    if (changed("FileSystemPolicy") && !properties.FileSystemPolicy) await api.deleteFileSystemPolicy({ FileSystemId });
  },
  async configure(change) {
    const { send, ifSupported, id: FileSystemId, changed, properties } = change;
    if (changed(REPLICATION)) await ifSupported(REPLICATION, setReplication(change));
    if (changed(PROTECTION)) {
      const from = properties[PROTECTION];
      await ifSupported(PROTECTION, send("updateFileSystemProtection", { FileSystemId }, { from }));
    }
    if (changed("LifecyclePolicies")) await send("putLifecycleConfiguration", { FileSystemId });
    if (changed("FileSystemPolicy") && properties.FileSystemPolicy)
      await send("putFileSystemPolicy", { FileSystemId }, { rename: { Policy: "FileSystemPolicy" } });
  },
  async delete(found) {
    if (found.properties[REPLICATION]) await ignoring(["BackendFailure"], stopReplication(found));
    await found.api.deleteFileSystem({ FileSystemId: found.id });
  },
  tags,
  waits,
  attributes: ({ current }) => ({ Arn: current.FileSystemArn }),
  defaults: {
    [PROTECTION]: { ReplicationOverwriteProtection: "ENABLED" },
    LifecyclePolicies: [],
    ThroughputMode: "bursting",
  },
  applies: ["BackupPolicy", "FileSystemPolicy", PROTECTION, REPLICATION],
  // A destination's status only describes it.
  accepts: [
    "BypassPolicyLockoutSafetyCheck",
    `${REPLICATION}.Destinations.Status`,
    `${REPLICATION}.Destinations.StatusMessage`,
  ],
  note: () => "The backend lists this file system, but no volume stands behind it.",
  limits: "No volume stands behind it, and nothing is copied to a replica.",
});

const MountTarget = declare<EFS, MountTargetDescription>(efs, {
  read: async ({ api, id }) => (await api.describeMountTargets({ MountTargetId: id })).MountTargets?.[0],
  async find({ api, text }) {
    const { MountTargets = [] } = await api.describeMountTargets({ FileSystemId: text("FileSystemId") });
    return MountTargets.filter(({ SubnetId }) => SubnetId === text("SubnetId")).map((one) => one.MountTargetId);
  },
  reads: {
    SecurityGroups: async ({ api, id }) =>
      (await api.describeMountTargetSecurityGroups({ MountTargetId: id })).SecurityGroups,
  },
  // Its `Id` attribute is not its identifier, so a read cannot be checked against that.
  discover: (api) =>
    under(fileSystemIds(api), async (FileSystemId) =>
      (await valuesOf(api, "describeMountTargets", "MountTargets", "MountTargetId", { FileSystemId })).map(
        (identifier) => ({ identifier }),
      ),
    ),
  create: async ({ send }) => (await send("createMountTarget")).MountTargetId,
  update: ({ api, id, properties }) =>
    api.modifyMountTargetSecurityGroups({ MountTargetId: id, SecurityGroups: textsIn(properties.SecurityGroups) }),
  delete: ({ api, id }) => api.deleteMountTarget({ MountTargetId: id }),
  waits,
  // As on AWS, `Id` is the file system's.
  attributes: ({ current }) => ({ Id: current.FileSystemId, IpAddress: current.IpAddress }),
  applies: ["SecurityGroups"],
});

const AccessPoint = declare<EFS, AccessPointDescription>(efs, {
  read: async ({ api, id }) => (await api.describeAccessPoints({ AccessPointId: id })).AccessPoints?.[0],
  async find({ api, text, target }) {
    const { AccessPoints = [] } = await api.describeAccessPoints({ FileSystemId: text("FileSystemId") });
    const token = text("ClientToken") ?? target.seed;
    return AccessPoints.filter(({ ClientToken }) => ClientToken === token).map((one) => one.AccessPointId);
  },
  list: (api) => valuesOf(api, "describeAccessPoints", "AccessPoints", "AccessPointId"),
  create: async ({ send, text, target }) =>
    (await send("createAccessPoint", { ClientToken: text("ClientToken") ?? target.seed })).AccessPointId,
  delete: ({ api, id }) => api.deleteAccessPoint({ AccessPointId: id }),
  tags,
  waits,
  attributes: ({ current }) => ({ Arn: current.AccessPointArn }),
  appliesOnCreate: ["ClientToken"],
});

export const efsTypes = { AccessPoint, FileSystem, MountTarget };
