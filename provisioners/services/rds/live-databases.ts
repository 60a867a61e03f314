import { randomUUID } from "node:crypto";
import type { DBCluster as Cluster, DBInstance as Instance, ModifyDBInstanceMessage, RDS } from "@aws-sdk/client-rds";
import { isTrue, textAt } from "../../../common/values.js";
import { listChanges, withoutUnchanged } from "../../backend/changes.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, Waits } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { untilStatus } from "../../backend/statuses.js";
import { isRefusal } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { rds, TAG_CALLS } from "./api.js";
import { BACKUP_READS, BACKUP_REPLICATION, setBackupReplication } from "./backup-replication.js";
import { defaultPort } from "./databases.js";
import { defaultGroup } from "./default-group.js";
import { associateRoles, ownRoles } from "./roles.js";

const NO_SERVER = "The backend lists this database, but no server runs.";
const RENAMED = { VpcSecurityGroupIds: "VPCSecurityGroups" };
const INSIGHTS = { rename: { EnablePerformanceInsights: "PerformanceInsightsEnabled" } };
const LOGS = "EnableCloudwatchLogsExports";
const SOURCES = [
  "DBSnapshotIdentifier",
  "DBClusterSnapshotIdentifier",
  "ReplicationSourceIdentifier",
  "SnapshotIdentifier",
  "SourceDBClusterIdentifier",
  "SourceDbClusterResourceId",
  "SourceDBInstanceAutomatedBackupsArn",
  "SourceDbiResourceId",
];

type Modification = Pick<ModifyDBInstanceMessage, "ApplyImmediately" | "CloudwatchLogsExportConfiguration">;

function restoring({ text }: ApiContext<RDS>): string | undefined {
  return SOURCES.some((name) => text(name))
    ? "The backend does not have the snapshot, the backup or the source to start from."
    : undefined;
}

/** Only what has changed is sent, since RDS refuses some settings even at their present value. */
function modification(change: Change<RDS, { EnabledCloudwatchLogsExports?: string[] }>): Modification {
  const { added, removed } = listChanges(change, LOGS, change.current.EnabledCloudwatchLogsExports);
  return {
    ...withoutUnchanged(change),
    ApplyImmediately: true,
    ...((added ?? removed) && {
      CloudwatchLogsExportConfiguration: { EnableLogTypes: added, DisableLogTypes: removed },
    }),
  };
}

/** A restored database keeps its snapshot's password, so the template gives none. The backend requires one. */
function placeholderPassword({ text, target }: ApiContext<RDS>): { MasterUserPassword?: string } {
  return target.restoredFrom && !text("MasterUserPassword") ? { MasterUserPassword: randomUUID() } : {};
}

function untilAvailable<State>(
  SourceType: "db-instance" | "db-cluster",
  statusOf: (current: State) => string | undefined,
): Waits<RDS, State> {
  return untilStatus({
    minutes: 30,
    statusOf,
    ready: "available",
    failed: ["deleted", "deleting", "failed", "incompatible-parameters", "incompatible-restore"],
    explain: ({ api, id }) =>
      api.describeEvents({ SourceType, SourceIdentifier: id }).then(
        ({ Events }) => Events?.at(-1)?.Message,
        (error: unknown) => (isRefusal(error) ? undefined : Promise.reject(error as Error)),
      ),
  });
}

function createInstance(context: ApiContext<RDS>): Promise<unknown> {
  const { send, text, resource } = context;
  const mapping = { rename: RENAMED };
  if (text("RestoreTime") || isTrue(text("UseLatestRestorableTime")))
    return send("restoreDBInstanceToPointInTime", { TargetDBInstanceIdentifier: resource.name }, mapping);
  return send(
    text("SourceDBInstanceIdentifier") ? "createDBInstanceReadReplica" : "createDBInstance",
    { DBInstanceIdentifier: resource.name, ...placeholderPassword(context) },
    mapping,
  );
}

async function modifyInstance(change: Change<RDS, Instance>): Promise<void> {
  const { api, send, id: DBInstanceIdentifier, text, changed, current } = change;
  const isDropped = (property: string): boolean => changed(property) && !text(property);
  if (isDropped("SourceDBInstanceIdentifier") && current.ReadReplicaSourceDBInstanceIdentifier)
    await api.promoteReadReplica({ DBInstanceIdentifier });
  const given = {
    ...modification(change),
    ...(!text("DBClusterIdentifier") && (await defaultGroup(change, "VPCSecurityGroups"))),
    // A limit that equals the size turns storage autoscaling off.
    ...(isDropped("MaxAllocatedStorage") && {
      MaxAllocatedStorage: Number(text("AllocatedStorage") ?? current.AllocatedStorage),
    }),
    ...(changed("Domain", "DomainFqdn") && !text("Domain") && !text("DomainFqdn") && { DisableDomain: true }),
    DBInstanceIdentifier,
  };
  const renamed = Object.entries({ ...RENAMED, DBPortNumber: "Port" }).filter(([, property]) => changed(property));
  await send("modifyDBInstance", given, { rename: Object.fromEntries(renamed) });
}

export const DBInstance = declare(rds, {
  read: async ({ api, id }) => (await api.describeDBInstances({ DBInstanceIdentifier: id })).DBInstances?.[0],
  unavailable: restoring,
  list: (api) => valuesOf(api, "describeDBInstances", "DBInstances", "DBInstanceIdentifier"),
  create: createInstance,
  update: modifyInstance,
  async configure(change) {
    await associateRoles("Instance", change);
    await setBackupReplication(change);
  },
  reads: BACKUP_READS,
  delete: ({ api, id }) => api.deleteDBInstance({ DBInstanceIdentifier: id, SkipFinalSnapshot: true }),
  waits: untilAvailable("db-instance", ({ DBInstanceStatus }: Instance) => DBInstanceStatus),
  taggedAs: ({ current }) => ({ ResourceName: current.DBInstanceArn }),
  tagCalls: TAG_CALLS,
  attributes: ({ current, ...context }) => ({
    ...ownRoles("Instance", context),
    "CertificateDetails.CAIdentifier": current.CACertificateIdentifier,
    DbiResourceId: current.DbiResourceId,
    "Endpoint.Address": current.Endpoint?.Address,
    "Endpoint.HostedZoneId": current.Endpoint?.HostedZoneId,
    // The gateway describes the endpoint from these attributes, so `current` still has the port from before an update.
    "Endpoint.Port": context.text("Port") ?? current.Endpoint?.Port?.toString(),
  }),
  keptWhenDropped: "the rest",
  applies: ["AssociatedRoles", LOGS, ...BACKUP_REPLICATION],
  accepts: [
    ...["AllowMajorVersionUpgrade", "ApplyImmediately", "CertificateRotationRestart", "DeleteAutomatedBackups"],
    // These only describe a volume.
    ...["StorageOperationPercentProgress", "StorageOperationStatus"].map((name) => `AdditionalStorageVolumes.${name}`),
  ],
  acceptsIfEqual: { UseLatestRestorableTime: false },
  note: () => NO_SERVER,
  limits: "No server runs.",
});

export const DBCluster = declare(rds, {
  read: async ({ api, id }) => (await api.describeDBClusters({ DBClusterIdentifier: id })).DBClusters?.[0],
  unavailable: restoring,
  list: (api) => valuesOf(api, "describeDBClusters", "DBClusters", "DBClusterIdentifier"),
  redundant: ({ StorageEncrypted }) => (StorageEncrypted ? [] : ["KmsKeyId"]),
  create: (context) =>
    context.send(
      "createDBCluster",
      { DBClusterIdentifier: context.resource.name, ...placeholderPassword(context) },
      INSIGHTS,
    ),
  update: async (change) =>
    change.send(
      "modifyDBCluster",
      {
        ...modification(change),
        ...(await defaultGroup(change, "VpcSecurityGroupIds")),
        DBClusterIdentifier: change.id,
      },
      INSIGHTS,
    ),
  configure: (change) => associateRoles("Cluster", change),
  delete: ({ api, id }) => api.deleteDBCluster({ DBClusterIdentifier: id, SkipFinalSnapshot: true }),
  waits: untilAvailable("db-cluster", ({ Status }: Cluster) => Status),
  taggedAs: ({ current }) => ({ ResourceName: current.DBClusterArn }),
  tagCalls: TAG_CALLS,
  attributes: ({ current, ...context }) => ({
    ...ownRoles("Cluster", context),
    DBClusterResourceId: current.DbClusterResourceId,
    "Endpoint.Address": current.Endpoint,
    "Endpoint.Port": context.text("Port") ?? current.Port?.toString(),
    "ReadEndpoint.Address": current.ReaderEndpoint,
  }),
  defaults: (properties) => ({
    BackupRetentionPeriod: 1,
    EnableHttpEndpoint: false,
    EnableLocalWriteForwarding: false,
    Port: defaultPort(textAt(properties, "Engine")),
  }),
  keptWhenDropped: "the rest",
  applies: ["AssociatedRoles", LOGS],
  fixedOnAws: ["ReplicationSourceIdentifier"],
  // `DBInstanceParameterGroupName` is only an option for a major upgrade.
  accepts: ["DBInstanceParameterGroupName", "DeleteAutomatedBackups"],
  note: () => NO_SERVER,
  limits: "No server runs.",
});
