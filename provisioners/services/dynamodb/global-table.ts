// A global table is an ordinary one in the stack's region, with that region's settings, and a replica in each other.
import type { DynamoDB, TableDescription } from "@aws-sdk/client-dynamodb";
import type { JsonObject } from "../../../common/json.js";
import { asMap, objectsIn, textAt, textsIn, valueAt } from "../../../common/values.js";
import type { Change, ContextWithId } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { only, reconcile, without } from "../../backend/values.js";
import { AUTO_SCALING, changeScaling, scaledCapacities } from "./auto-scaling.js";
import { activeDestination, actualInsights } from "./monitoring.js";
import { changeReplicaSettings } from "./replica-settings.js";
import { addReplica, NOT_REPLICATED, removeReplica, updateReplica } from "./replicas.js";
import { describeTable, dynamoDb, streamArnOf, table, UPDATABLE } from "./table.js";
import { changeConsistency, CONSISTENCY } from "./witnesses.js";

const REGIONAL = [
  "ContributorInsightsSpecification",
  "DeletionProtectionEnabled",
  "KinesisStreamSpecification",
  "PointInTimeRecoverySpecification",
  "ResourcePolicy",
  "TableClass",
  "Tags",
];
const SHARED = [
  "VectorIndexes",
  "AttributeDefinitions",
  "KeySchema",
  "BillingMode",
  "LocalSecondaryIndexes",
  "SSESpecification",
  "TimeToLiveSpecification",
  "WarmThroughput",
];

/** A seed is only where a table starts from when it leaves on-demand billing, until scaling takes over. */
const SEEDS = ["", "GlobalSecondaryIndexes."]
  .map((at) => `${at}WriteProvisionedThroughputSettings.WriteCapacityAutoScalingSettings.SeedCapacity`)
  .concat(
    ["Replicas.", "Replicas.GlobalSecondaryIndexes."].map(
      (at) => `${at}ReadProvisionedThroughputSettings.ReadCapacityAutoScalingSettings.SeedCapacity`,
    ),
  );
const READS = ["ReadOnDemandThroughputSettings", "ReadProvisionedThroughputSettings"];

/** Nothing autoscales here, so autoscaled capacity is set to its minimum. A region's read settings come first. */
function throughput(shared: JsonObject, regional: JsonObject = {}): JsonObject {
  const writes =
    valueAt(shared, "WriteProvisionedThroughputSettings.WriteCapacityAutoScalingSettings.MinCapacity") ??
    valueAt(shared, "ProvisionedThroughput.WriteCapacityUnits");
  const reads = asMap(regional.ReadProvisionedThroughputSettings ?? shared.ReadProvisionedThroughputSettings);
  const ReadCapacityUnits =
    reads.ReadCapacityUnits ?? valueAt(reads, "ReadCapacityAutoScalingSettings.MinCapacity") ?? 1;
  const limits = {
    ...only(asMap(shared.WriteOnDemandThroughputSettings ?? shared.OnDemandThroughput), ["MaxWriteRequestUnits"]),
    ...asMap(regional.ReadOnDemandThroughputSettings ?? shared.ReadOnDemandThroughputSettings),
  };
  return {
    ...(writes !== undefined && { ProvisionedThroughput: { ReadCapacityUnits, WriteCapacityUnits: writes } }),
    ...(Object.keys(limits).length > 0 && { OnDemandThroughput: limits }),
  };
}

/** The properties of the table in one region. It also takes those that `translate` has made for another. */
function tableProperties(properties: JsonObject, region: string): JsonObject {
  const replica = objectsIn(properties.Replicas).find(({ Region }) => Region === region) ?? {};
  const indexes = objectsIn(properties.GlobalSecondaryIndexes).map((index) => {
    const regional = objectsIn(replica.GlobalSecondaryIndexes).find(({ IndexName }) => IndexName === index.IndexName);
    return {
      ...only(index, ["IndexName", "KeySchema", "Projection", "WarmThroughput"]),
      ...only(regional ?? {}, ["ContributorInsightsSpecification"]),
      ...throughput(index, regional),
    };
  });
  const encryption = {
    ...without(asMap(properties.SSESpecification), ["KMSMasterKeyId"]),
    ...asMap(replica.SSESpecification),
  };
  const stream = {
    ...only(asMap(properties.StreamSpecification), ["StreamViewType"]),
    ...asMap(replica.ReplicaStreamSpecification),
  };
  return {
    ...only(properties, SHARED),
    ...only(replica, REGIONAL),
    ...(properties.StreamSpecification !== undefined && { StreamSpecification: stream }),
    ...throughput(properties, replica),
    ...(properties.SSESpecification !== undefined && { SSESpecification: encryption }),
    GlobalSecondaryIndexes: indexes,
  };
}

function otherRegions(properties: JsonObject, home: string): string[] {
  return textsIn(objectsIn(properties.Replicas).map(({ Region = null }) => Region)).filter((region) => region !== home);
}

/** Brings the table in another region up to date, as a plain table with that region's settings. */
function updateRegion(change: Change<DynamoDB, TableDescription>, region: string): Promise<void> {
  const isNew = !otherRegions(change.previous, change.target.region).includes(region);
  const previous = isNew ? {} : tableProperties(change.previous, region);
  return updateReplica(change, region, { previous, properties: tableProperties(change.properties, region) });
}

/** For drift: the regional settings of the table in each of the template's regions that has one. */
async function actualReplicas(found: ContextWithId<DynamoDB>): Promise<object[]> {
  const { id: TableName, properties, connection, target } = found;
  const replicas = objectsIn(properties.Replicas).map(async (replica) => {
    const Region = textAt(replica, "Region") ?? target.region;
    const api = await dynamoDb.client(connection, { ...target, region: Region });
    const described = (await describeTable(api, TableName)) ?? {};
    const { TableArn, DeletionProtectionEnabled, GlobalSecondaryIndexes = [], TableClassSummary } = described;
    if (!TableArn) return [];
    const { Tags = [] } = await api.listTagsOfResource({ ResourceArn: TableArn });
    const backups = (await api.describeContinuousBackups({ TableName })).ContinuousBackupsDescription;
    const PointInTimeRecoveryEnabled = backups?.PointInTimeRecoveryDescription?.PointInTimeRecoveryStatus === "ENABLED";
    return {
      // A replica need list only the indexes that it has settings for.
      GlobalSecondaryIndexes: GlobalSecondaryIndexes.filter(({ IndexName }) =>
        objectsIn(replica.GlobalSecondaryIndexes).some((written) => written.IndexName === IndexName),
      ),
      ContributorInsightsSpecification:
        replica.ContributorInsightsSpecification && (await actualInsights({ ...found, api })),
      KinesisStreamSpecification: replica.KinesisStreamSpecification && (await activeDestination({ ...found, api })),
      DisassociationProtectionEnabled: described.DisassociationProtectionEnabled,
      GlobalTableSettingsReplicationMode: described.GlobalTableSettingsReplicationMode,
      ReadOnDemandThroughputSettings: described.OnDemandThroughput,
      ReadProvisionedThroughputSettings: described.ProvisionedThroughput,
      ...{ Region, DeletionProtectionEnabled, TableClass: TableClassSummary?.TableClass },
      PointInTimeRecoverySpecification: {
        ...backups?.PointInTimeRecoveryDescription,
        PointInTimeRecoveryEnabled,
      },
      Tags: Tags.filter(({ Key }) => !Key?.startsWith("aws:")),
    };
  });
  return (await Promise.all(replicas)).flat();
}

export const GlobalTable = declare<DynamoDB, TableDescription>(dynamoDb, {
  ...table,
  list: undefined,
  translate(properties, { region }) {
    const scaled = scaledCapacities(properties);
    return {
      ...without(properties, ["WriteOnDemandThroughputSettings", "WriteProvisionedThroughputSettings"]),
      ...tableProperties(properties, region),
      ...(scaled.length > 0 && { [AUTO_SCALING]: scaled }),
    };
  },
  reads: {
    ...table.reads,
    Replicas: actualReplicas,
    GlobalTableWitnesses: ({ current }) =>
      current.GlobalTableWitnesses?.map(({ RegionName }) => ({ Region: RegionName })) ?? [],
  },
  async actual(found) {
    const { MaxWriteRequestUnits = -1 } = found.current.OnDemandThroughput ?? {};
    const isLimited = MaxWriteRequestUnits > 0 || valueAt(found.properties, "OnDemandThroughput.MaxWriteRequestUnits");
    return {
      ...(await table.actual?.(found)),
      WriteOnDemandThroughputSettings: isLimited ? { MaxWriteRequestUnits } : null,
    };
  },
  applies: [...UPDATABLE, ...CONSISTENCY, ...READS, AUTO_SCALING, "Replicas"],
  heldOnly: ["TableType"],
  keptWhenDropped: ["GlobalTableSourceArn"],
  confirms: [...(table.confirms ?? []), ...CONSISTENCY],
  accepts: [...(table.accepts ?? []), "Tags", ...SEEDS],
  async configure(change) {
    const { id, properties, previous, target } = change;
    await table.configure?.(change);
    await reconcile(
      { previous: otherRegions(previous, target.region), wanted: otherRegions(properties, target.region) },
      { add: (region) => addReplica(change, id, region), remove: (region) => removeReplica(change, id, region) },
    );
    for (const region of otherRegions(properties, target.region)) await updateRegion(change, region);
    await changeConsistency(change);
    await changeScaling(change, previous, properties);
    await changeReplicaSettings(change);
  },
  async delete(found) {
    // The table goes last, so that a retry finds it if a replica is protected. If it is protected itself, nothing goes.
    const regions = found.current.DeletionProtectionEnabled ? [] : otherRegions(found.properties, found.target.region);
    if (!found.current.DeletionProtectionEnabled) await changeScaling(found, found.properties, {});
    for (const region of regions) await removeReplica(found, found.id, region);
    await table.delete(found);
  },
  attributes: ({ current, resource }) => ({ StreamArn: streamArnOf(current), TableId: current.TableId ?? resource.id }),
  note: async (found) =>
    [otherRegions(found.properties, found.target.region).length > 0 && NOT_REPLICATED, await table.note?.(found)]
      .filter(Boolean)
      .join(" ") || undefined,
  limits: `${NOT_REPLICATED} Capacity is not scaled.`,
});
