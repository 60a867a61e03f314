// The settings that send a table's activity elsewhere: its Kinesis destination and Contributor Insights.
import type { DynamoDB, KinesisDataStreamDestination, TableDescription } from "@aws-sdk/client-dynamodb";
import { sameValue } from "../../../common/equality.js";
import type { JsonObject } from "../../../common/json.js";
import { asMap, isTrue, objectsIn } from "../../../common/values.js";
import type { Change, ContextWithId, Found } from "../../backend/declaration.js";

type TableChange = Change<DynamoDB, TableDescription>;

export async function activeDestination({
  api,
  id,
}: ContextWithId<DynamoDB>): Promise<KinesisDataStreamDestination | undefined> {
  const { KinesisDataStreamDestinations } = await api.describeKinesisStreamingDestination({ TableName: id });
  return KinesisDataStreamDestinations?.find(({ DestinationStatus }) => DestinationStatus === "ACTIVE");
}

export async function setKinesisDestination(change: TableChange): Promise<void> {
  const { api, send, id: TableName, text } = change;
  const StreamArn = text("KinesisStreamSpecification.StreamArn");
  const active = await activeDestination(change);
  const isKept = active?.StreamArn === StreamArn;
  if (active && !isKept) await api.disableKinesisStreamingDestination({ TableName, StreamArn: active.StreamArn });
  if (!StreamArn) return;
  const precision = text("KinesisStreamSpecification.ApproximateCreationDateTimePrecision") ?? "MILLISECOND";
  if (isKept && precision === active?.ApproximateCreationDateTimePrecision) return;
  const verb = isKept ? "update" : "enable";
  const from = { [`${verb}KinesisStreamingConfiguration`]: { ApproximateCreationDateTimePrecision: precision } };
  await send(`${verb}KinesisStreamingDestination`, { TableName, StreamArn }, { from });
}

export async function actualInsights({ api, id }: ContextWithId<DynamoDB>, IndexName?: string): Promise<object> {
  const found = await api.describeContributorInsights({ TableName: id, IndexName });
  return { Enabled: found.ContributorInsightsStatus === "ENABLED", Mode: found.ContributorInsightsMode };
}

/** The table's global indexes, each with its Contributor Insights if the template sets that. */
export function actualIndexes(found: Found<DynamoDB, TableDescription>): Promise<object[]> {
  const written = objectsIn(found.properties.GlobalSecondaryIndexes);
  const indexes = (found.current.GlobalSecondaryIndexes ?? []).map(async ({ ProvisionedThroughput, ...index }) => {
    const asked = written.find(({ IndexName }) => IndexName === index.IndexName);
    // An index that is billed by request is described with a capacity of 0, which a template need not give.
    const hasCapacity = asked?.ProvisionedThroughput ?? ProvisionedThroughput?.ReadCapacityUnits;
    return {
      ...index,
      ProvisionedThroughput: hasCapacity ? ProvisionedThroughput : undefined,
      ContributorInsightsSpecification:
        asked?.ContributorInsightsSpecification && (await actualInsights(found, index.IndexName)),
    };
  });
  return Promise.all(indexes);
}

/** For the table and each of its global indexes. */
export async function setInsights({
  send,
  ifSupported,
  id: TableName,
  properties,
  previous,
}: TableChange): Promise<void> {
  const subjects = (table: JsonObject): JsonObject[] => [table, ...objectsIn(table.GlobalSecondaryIndexes)];
  const settingOf = (subject: JsonObject = {}): JsonObject => ({
    Enabled: false,
    ...asMap(subject.ContributorInsightsSpecification),
  });
  for (const subject of subjects(properties)) {
    const { IndexName = null } = subject;
    const setting = settingOf(subject);
    if (sameValue(setting, settingOf(subjects(previous).find((one) => one.IndexName === subject.IndexName)))) continue;
    const from = {
      IndexName,
      ContributorInsightsAction: isTrue(setting.Enabled) ? "ENABLE" : "DISABLE",
      ContributorInsightsMode: setting.Mode ?? null,
    };
    await ifSupported("ContributorInsightsSpecification", send("updateContributorInsights", { TableName }, { from }));
  }
}
