import type { Kinesis, MetricsName, StreamDescriptionSummary, StreamMode } from "@aws-sdk/client-kinesis";
import { allPages } from "../../../common/pages.js";
import { textAt, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile } from "../../backend/values.js";
import { under, valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";

const kinesis = service("kinesis", () => import("@aws-sdk/client-kinesis"), "Kinesis");

type StreamChange = Change<Kinesis, StreamDescriptionSummary>;

function capacityOf({ text }: ApiContext<Kinesis>): { StreamMode: StreamMode; shards: number | undefined } {
  const count = text("ShardCount");
  const StreamMode = (text("StreamModeDetails.StreamMode") ?? (count ? "PROVISIONED" : "ON_DEMAND")) as StreamMode;
  return { StreamMode, shards: StreamMode === "PROVISIONED" ? Number(count ?? 1) : undefined };
}

async function update(change: StreamChange): Promise<void> {
  const { api, id: StreamName, current } = change;
  const { StreamMode, shards } = capacityOf(change);
  if (StreamMode !== current.StreamModeDetails?.StreamMode) {
    await api.updateStreamMode({ StreamARN: current.StreamARN, StreamModeDetails: { StreamMode } });
  }
  // One call can at most double the count, or halve it.
  let count = current.OpenShardCount ?? 1;
  while (shards !== undefined && count !== shards) {
    count = Math.min(Math.max(shards, Math.ceil(count / 2)), count * 2);
    await api.updateShardCount({ StreamName, TargetShardCount: count, ScalingType: "UNIFORM_SCALING" });
  }
}

const RECORD_KIB = 1024;
const DISTRIBUTION = "RecordDistributionStrategy";
const BY_KEY = "USER_PARTITION_KEY";

/** The settings that only our moto stores. */
async function changeLimits({ send, ifSupported, properties, current, changed }: StreamChange): Promise<void> {
  const { StreamARN } = current;
  if (changed("MaxRecordSizeInKiB") && properties.MaxRecordSizeInKiB !== (current.MaxRecordSizeInKiB ?? RECORD_KIB))
    await ifSupported("MaxRecordSizeInKiB", send("updateMaxRecordSize", { StreamARN }));
  if (changed("WarmThroughputMiBps") && properties.WarmThroughputMiBps !== undefined)
    await ifSupported("WarmThroughputMiBps", send("updateStreamWarmThroughput", { StreamARN }));
  if (changed(DISTRIBUTION) && properties[DISTRIBUTION] !== (current[DISTRIBUTION] ?? BY_KEY))
    await ifSupported(DISTRIBUTION, send("updateStreamRecordDistributionStrategy", { StreamARN }));
}

async function configure(change: StreamChange): Promise<void> {
  const { api, send, id: StreamName, properties, previous, current, changed } = change;
  if (changed("RetentionPeriodHours")) {
    const growth = Number(properties.RetentionPeriodHours) - (current.RetentionPeriodHours ?? 0);
    if (growth > 0) await send("increaseStreamRetentionPeriod", { StreamName });
    if (growth < 0) await send("decreaseStreamRetentionPeriod", { StreamName });
  }
  await changeLimits(change);
  if (changed("StreamEncryption")) {
    const from = properties.StreamEncryption;
    await send(
      from ? "startStreamEncryption" : "stopStreamEncryption",
      { StreamName },
      { from: from ?? previous.StreamEncryption },
    );
  }
  if (!changed("DesiredShardLevelMetrics")) return;
  const request = (metric: string): { StreamName: string; ShardLevelMetrics: MetricsName[] } => ({
    StreamName,
    ShardLevelMetrics: [metric as MetricsName],
  });
  await reconcile(
    { previous: textsIn(previous.DesiredShardLevelMetrics), wanted: textsIn(properties.DesiredShardLevelMetrics) },
    {
      add: (metric) => api.enableEnhancedMonitoring(request(metric)),
      remove: (metric) => api.disableEnhancedMonitoring(request(metric)),
    },
  );
}

const Stream = declare(kinesis, {
  read: async ({ api, id }) => (await api.describeStreamSummary({ StreamName: id })).StreamDescriptionSummary,
  list: (api) =>
    allPages(async (NextToken) => {
      const page = await api.listStreams({ NextToken });
      return [page.StreamNames, page.NextToken];
    }),
  aliases: {
    Name: ["StreamName"],
    ShardCount: ["OpenShardCount"],
    WarmThroughputMiBps: ["WarmThroughput.TargetMiBps"],
  },
  reads: {
    [DISTRIBUTION]: ({ current }) => current[DISTRIBUTION] ?? BY_KEY,
    DesiredShardLevelMetrics: ({ current }) => current.EnhancedMonitoring?.flatMap((one) => one.ShardLevelMetrics),
    StreamEncryption: ({ current }) => (current.EncryptionType === "KMS" ? current : undefined),
  },
  redundant: (properties) => (textAt(properties, "StreamModeDetails.StreamMode") === "ON_DEMAND" ? ["ShardCount"] : []),
  create(context) {
    const { StreamMode, shards: ShardCount } = capacityOf(context);
    return context.api.createStream({
      StreamName: context.resource.name,
      ShardCount,
      StreamModeDetails: { StreamMode },
    });
  },
  update,
  configure,
  delete: ({ api, id }) => api.deleteStream({ StreamName: id, EnforceConsumerDeletion: true }),
  tags: {
    add: ({ api, id }, Tags) => api.addTagsToStream({ StreamName: id, Tags }),
    remove: ({ api, id }, TagKeys) => api.removeTagsFromStream({ StreamName: id, TagKeys }),
    list: async ({ api, id }) => (await api.listTagsForStream({ StreamName: id })).Tags ?? [],
  },
  defaults: { MaxRecordSizeInKiB: RECORD_KIB, [DISTRIBUTION]: BY_KEY, RetentionPeriodHours: 24 },
  applies: [
    "DesiredShardLevelMetrics",
    "MaxRecordSizeInKiB",
    DISTRIBUTION,
    "RetentionPeriodHours",
    "ShardCount",
    "StreamEncryption",
    "StreamModeDetails",
  ],
  // No call takes warm throughput away.
  keptWhenDropped: ["WarmThroughputMiBps"],
  note: ({ properties }) => noEffectNote(properties, properties[DISTRIBUTION] === BY_KEY ? [] : [DISTRIBUTION]),
});

const StreamConsumer = declare(kinesis, {
  read: async ({ api, id }) => (await api.describeStreamConsumer({ ConsumerARN: id })).ConsumerDescription,
  find: async ({ send }) => [(await send("describeStreamConsumer")).ConsumerDescription?.ConsumerARN],
  list: (api) =>
    under(valuesOf(api, "listStreams", "StreamSummaries", "StreamARN"), (StreamARN) =>
      valuesOf(api, "listStreamConsumers", "Consumers", "ConsumerARN", { StreamARN }),
    ),
  create: async ({ send }) => (await send("registerStreamConsumer")).Consumer?.ConsumerARN,
  delete: ({ api, id }) => api.deregisterStreamConsumer({ ConsumerARN: id }),
  taggedAs: ({ id }) => id,
  limits: "`SubscribeToShard` is not served.",
});

export const kinesisTypes = { Stream, StreamConsumer };
