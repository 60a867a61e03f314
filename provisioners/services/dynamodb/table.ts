import type { DynamoDB, SSESpecification, StreamViewType, TableDescription } from "@aws-sdk/client-dynamodb";
import type { Json } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { asMap, isTrue, objectsIn, textsIn, valueAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, Declaration } from "../../backend/declaration.js";
import { unlessGone } from "../../backend/gone.js";
import { service } from "../../backend/service.js";
import { textOrJson } from "../../backend/values.js";
import { handlerError, refused } from "../../live/errors.js";
import { noEffectNote } from "../../live/no-effect.js";
import { readBack } from "../../live/read-back.js";
import { toTagList } from "../../live/tag-lists.js";
import { indexUpdates, limitsChange } from "./indexes.js";
import { activeDestination, actualIndexes, actualInsights, setInsights, setKinesisDestination } from "./monitoring.js";
import { setStreamSettings } from "./stream-settings.js";
import { checkVectorBilling, vectorIndexUpdates } from "./vector-indexes.js";

export const dynamoDb = service("dynamodb", () => import("@aws-sdk/client-dynamodb"), "DynamoDB");

type TableChange = Change<DynamoDB, TableDescription>;

const SETTINGS = [
  "BillingMode",
  "OnDemandThroughput",
  "TableClass",
  "ProvisionedThroughput",
  "WarmThroughput",
  "DeletionProtectionEnabled",
];
export const UPDATABLE = [
  ...SETTINGS,
  "AttributeDefinitions",
  "ContributorInsightsSpecification",
  "GlobalSecondaryIndexes",
  "KinesisStreamSpecification",
  "ResourcePolicy",
  "SSESpecification",
  "StreamSpecification",
  "TimeToLiveSpecification",
  "VectorIndexes",
];

const viewTypeOf = ({ text }: ApiContext<DynamoDB>): StreamViewType | undefined =>
  text("StreamSpecification.StreamViewType") as StreamViewType | undefined;

function encryptionOf({ text }: ApiContext<DynamoDB>): SSESpecification | undefined {
  const KMSMasterKeyId = text("SSESpecification.KMSMasterKeyId");
  return isTrue(text("SSESpecification.SSEEnabled")) ? { Enabled: true, SSEType: "KMS", KMSMasterKeyId } : undefined;
}

export async function describeTable(api: DynamoDB, TableName: string): Promise<TableDescription | undefined> {
  return (await unlessGone(api.describeTable({ TableName })))?.Table;
}

export async function deleteTable(
  api: DynamoDB,
  { TableName, DeletionProtectionEnabled }: TableDescription,
): Promise<void> {
  const message =
    "Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first.";
  if (DeletionProtectionEnabled) throw refused("ValidationException", message);
  await api.deleteTable({ TableName });
}

function checkKeysAreDefined({ properties }: ApiContext<DynamoDB>): void {
  const namesIn = (list: Json | undefined): string[] => objectsIn(list).flatMap((one) => textsIn(one.AttributeName));
  const indexes = [...objectsIn(properties.GlobalSecondaryIndexes), ...objectsIn(properties.LocalSecondaryIndexes)];
  const defined = namesIn(properties.AttributeDefinitions);
  for (const keys of [properties, ...indexes].map(({ KeySchema }) => namesIn(KeySchema))) {
    if (keys.every((key) => defined.includes(key))) continue;
    throw refused(
      "ValidationException",
      `One or more parameter values were invalid: Some index key attributes are not defined in AttributeDefinitions. Keys: [${keys.join(", ")}], AttributeDefinitions: [${defined.join(", ")}]`,
    );
  }
}

function create(context: ApiContext<DynamoDB>): Promise<unknown> {
  const { send, resource, properties } = context;
  checkKeysAreDefined(context);
  checkVectorBilling(properties);
  const StreamViewType = viewTypeOf(context);
  const isEmpty = (name: string): boolean => objectsIn(properties[name]).length === 0;
  return send("createTable", {
    ...(isEmpty("VectorIndexes") && { VectorIndexes: undefined }),
    ...(isEmpty("GlobalSecondaryIndexes") && { GlobalSecondaryIndexes: undefined }),
    ...(isEmpty("LocalSecondaryIndexes") && { LocalSecondaryIndexes: undefined }),
    TableName: resource.name,
    ResourcePolicy: undefined,
    StreamSpecification: StreamViewType && { StreamEnabled: true, StreamViewType },
    SSESpecification: encryptionOf(context),
  });
}

async function updateStream(change: TableChange): Promise<void> {
  const { api, id: TableName, current } = change;
  const StreamViewType = viewTypeOf(change);
  if (StreamViewType === current.StreamSpecification?.StreamViewType) return;
  // A stream cannot be changed, so it makes way for a new one.
  if (current.StreamSpecification?.StreamEnabled)
    await api.updateTable({ TableName, StreamSpecification: { StreamEnabled: false } });
  if (StreamViewType)
    await api.updateTable({ TableName, StreamSpecification: { StreamEnabled: true, StreamViewType } });
}

async function update(change: TableChange): Promise<void> {
  const { send, id: TableName, properties, previous, current, changed } = change;
  checkKeysAreDefined(change);
  checkVectorBilling(properties);

  if (changed(...SETTINGS, "GlobalSecondaryIndexes", "VectorIndexes", "AttributeDefinitions")) {
    const [before, after] = [objectsIn(previous.GlobalSecondaryIndexes), objectsIn(properties.GlobalSecondaryIndexes)];
    const updates = indexUpdates(current, before, after);
    const vectorUpdates = vectorIndexUpdates(change, updates);
    const from = {
      ...Object.fromEntries(SETTINGS.filter((name) => changed(name)).map((name) => [name, properties[name] ?? null])),
      ...limitsChange(previous, properties),
      AttributeDefinitions: properties.AttributeDefinitions ?? null,
      GlobalSecondaryIndexUpdates: updates.length > 0 ? updates : null,
      VectorIndexUpdates: vectorUpdates.length > 0 ? vectorUpdates : null,
    };
    await send("updateTable", { TableName }, { from });
  }
  if (changed("SSESpecification"))
    await change.api.updateTable({ TableName, SSESpecification: encryptionOf(change) ?? { Enabled: false } });
  if (changed("StreamSpecification")) await updateStream(change);
}

async function setTimeToLive({ api, id: TableName, text }: TableChange): Promise<void> {
  const Enabled = isTrue(text("TimeToLiveSpecification.Enabled"));
  const wanted = text("TimeToLiveSpecification.AttributeName");
  const { TimeToLiveDescription: actual } = await api.describeTimeToLive({ TableName });
  const wasEnabled = actual?.TimeToLiveStatus === "ENABLED";
  if (Enabled && wasEnabled && wanted !== actual.AttributeName) {
    throw handlerError(
      "Invalid request provided: Cannot change time-to-live attribute name. To update this property, you must first disable TTL then enable TTL with the new attribute name.",
      "InvalidRequest",
    );
  }
  if (Enabled === wasEnabled) return;
  const AttributeName = Enabled ? wanted : actual?.AttributeName;
  await api.updateTimeToLive({ TableName, TimeToLiveSpecification: { Enabled, AttributeName } });
}

async function configure(change: TableChange): Promise<void> {
  const { api, send, id: TableName, properties, current, changed } = change;

  if (changed("TimeToLiveSpecification")) await setTimeToLive(change);
  if (changed("PointInTimeRecoverySpecification")) await send("updateContinuousBackups", { TableName });
  if (changed("KinesisStreamSpecification"))
    await change.ifSupported("KinesisStreamSpecification", setKinesisDestination(change));
  await setInsights(change);
  await setStreamSettings(change);
  if (!changed("ResourcePolicy")) return;
  const ResourceArn = current.TableArn;
  const Policy = textOrJson(valueAt(properties, "ResourcePolicy.PolicyDocument"));
  await (Policy
    ? api.putResourcePolicy({ ResourceArn, Policy })
    : unlessGone(api.deleteResourcePolicy({ ResourceArn })));
}

/** A table keeps the ARN of a stream that has been turned off. */
export function streamArnOf({ StreamSpecification, LatestStreamArn }: TableDescription): string | null {
  return StreamSpecification?.StreamEnabled && LatestStreamArn ? LatestStreamArn : null;
}

export const table: Declaration<DynamoDB, TableDescription> = {
  read: ({ api, id }) => describeTable(api, id),
  list: (api) =>
    allPages(async (ExclusiveStartTableName) => {
      const page = await api.listTables({ ExclusiveStartTableName });
      return [page.TableNames, page.LastEvaluatedTableName];
    }),
  aliases: { TableClass: ["TableClassSummary.TableClass"] },
  reads: {
    ContributorInsightsSpecification: actualInsights,
    GlobalSecondaryIndexes: actualIndexes,
    KinesisStreamSpecification: activeDestination,
    ResourcePolicy: async ({ api, current }) => ({
      PolicyDocument: (await api.getResourcePolicy({ ResourceArn: current.TableArn })).Policy,
    }),
    SSESpecification: ({ current: { SSEDescription: { Status, SSEType, KMSMasterKeyArn } = {} } }) => ({
      SSEEnabled: Status === "ENABLED",
      SSEType,
      KMSMasterKeyId: KMSMasterKeyArn,
    }),
  },
  redundant: ({ BillingMode }) => (BillingMode === "PAY_PER_REQUEST" ? ["ProvisionedThroughput"] : []),
  async actual({ api, id: TableName, target, current }) {
    const { TimeToLiveDescription: expiry } = await api.describeTimeToLive({ TableName });
    const backups = (await api.describeContinuousBackups({ TableName })).ContinuousBackupsDescription;
    const written = (name: string): object => asMap(target.properties[name]);
    const [Enabled, recovery] = [expiry?.TimeToLiveStatus === "ENABLED", backups?.PointInTimeRecoveryDescription];
    const PointInTimeRecoveryEnabled = recovery?.PointInTimeRecoveryStatus === "ENABLED";
    return readBack(target, {
      BillingMode: current.BillingModeSummary?.BillingMode ?? "PROVISIONED",
      TimeToLiveSpecification: { ...written("TimeToLiveSpecification"), ...(Enabled && expiry), Enabled },
      PointInTimeRecoverySpecification: { ...written("PointInTimeRecoverySpecification"), PointInTimeRecoveryEnabled },
    });
  },
  create,
  update,
  configure,
  delete: ({ api, current }) => deleteTable(api, current),
  tags: {
    async add({ api, current: { TableArn: ResourceArn } }, tags) {
      // moto would list a key twice.
      await api.untagResource({ ResourceArn, TagKeys: Object.keys(tags) });
      await api.tagResource({ ResourceArn, Tags: toTagList(tags) });
    },
    remove: ({ api, current }, TagKeys) => api.untagResource({ ResourceArn: current.TableArn, TagKeys }),
    list: async ({ api, current }) => (await api.listTagsOfResource({ ResourceArn: current.TableArn })).Tags ?? [],
  },
  attributes: ({ current }) => ({ StreamArn: streamArnOf(current) }),
  defaults: {
    BillingMode: "PROVISIONED",
    DeletionProtectionEnabled: false,
    TableClass: "STANDARD",
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: false },
  },
  confirms: ["VectorIndexes"],
  applies: UPDATABLE,
  appliesOnCreate: ["LocalSecondaryIndexes"],
  // The first has a call of its own. The second can only be `KMS`.
  accepts: ["GlobalSecondaryIndexes.ContributorInsightsSpecification", "SSESpecification.SSEType"],
  note: ({ properties }) =>
    noEffectNote(properties, ["KinesisStreamSpecification", "StreamSpecification.ResourcePolicy", "VectorIndexes"]),
  limits:
    "Items do not expire. Nothing is written to its Kinesis destination, Contributor Insights reports nothing, and vector indexes cannot be searched.",
};
