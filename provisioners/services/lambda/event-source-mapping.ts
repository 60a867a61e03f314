import type { Lambda } from "@aws-sdk/client-lambda";
import { sameValue } from "../../../common/equality.js";
import type { JsonObject } from "../../../common/json.js";
import { textsIn } from "../../../common/values.js";
import type { ApiContext, Mapping } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { namesExcept } from "../../backend/values.js";
import { refused } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";

// The gateway itself stores mappings, but they work only if their sources have a backend. So the signing name is "sqs":
// without a backend for SQS, a mapping is recorded.
const lambda = service("sqs", () => import("@aws-sdk/client-lambda"), "Lambda");

/** These are only stored. Polling goes on as with the values here. */
const STORED_ONLY: JsonObject = { MetricsConfig: {}, ProvisionedPollerConfig: {} };
/** For Amazon MQ and Kafka, whose mappings are recorded. Lambda refuses them for any other source. */
const OF_OTHER_SOURCES = ["Queues", "Topics"];

const sourceOf = ({ text }: ApiContext<Lambda>): string => text("EventSourceArn")?.split(":")[2] ?? "";

function refuseOtherSources({ properties }: ApiContext<Lambda>, names: string[]): void {
  const name = names.find((one) => textsIn(properties[one]).length > 0);
  if (name)
    throw refused("InvalidParameterValueException", `Unsupported ${name} parameter for given event source type.`);
}

function settingsOf(context: ApiContext<Lambda>): Mapping {
  return { only: namesExcept(context.properties, [...OF_OTHER_SOURCES, "Tags"]) };
}

export const EventSourceMapping = declare(lambda, {
  read: ({ api, id }) => api.getEventSourceMapping({ UUID: id }),
  aliases: { FunctionName: ["FunctionArn"] },
  actual: ({ current }) => ({ Enabled: !current.State?.startsWith("Disabl") }),
  find: async ({ send }) => (await send("listEventSourceMappings")).EventSourceMappings?.map(({ UUID }) => UUID) ?? [],
  unavailable: (context) =>
    ["sqs", "kinesis", "dynamodb"].includes(sourceOf(context))
      ? undefined
      : "Only SQS, Kinesis and DynamoDB are polled.",
  list: (api) => valuesOf(api, "listEventSourceMappings", "EventSourceMappings", "UUID"),
  async create(context) {
    refuseOtherSources(context, OF_OTHER_SOURCES);
    return (await context.send("createEventSourceMapping", {}, settingsOf(context))).UUID;
  },
  update(change) {
    refuseOtherSources(
      change,
      OF_OTHER_SOURCES.filter((name) => change.changed(name)),
    );
    const BatchSize = Number(change.text("BatchSize") ?? (sourceOf(change) === "sqs" ? 10 : 100));
    return change.send("updateEventSourceMapping", { UUID: change.id, BatchSize }, settingsOf(change));
  },
  delete: ({ api, id }) => api.deleteEventSourceMapping({ UUID: id }),
  taggedAs: ({ current }) => ({ Resource: current.EventSourceMappingArn }),
  hasSystemTags: true,
  attributes: ({ current }) => ({ EventSourceMappingArn: current.EventSourceMappingArn }),
  defaults: {
    ...STORED_ONLY,
    BisectBatchOnFunctionError: false,
    DestinationConfig: {},
    DocumentDBEventSourceConfig: {},
    Enabled: true,
    FilterCriteria: {},
    FunctionResponseTypes: [],
    KmsKeyArn: "",
    LoggingConfig: {},
    MaximumBatchingWindowInSeconds: 0,
    MaximumRecordAgeInSeconds: -1,
    MaximumRetryAttempts: -1,
    ParallelizationFactor: 1,
    ScalingConfig: {},
    SourceAccessConfigurations: [],
    TumblingWindowInSeconds: 0,
  },
  applies: ["BatchSize", ...OF_OTHER_SOURCES],
  note: ({ properties }) =>
    noEffectNote(
      properties,
      Object.keys(STORED_ONLY).filter((name) => !sameValue(properties[name], STORED_ONLY[name])),
    ),
  limits: "SQS, Kinesis and DynamoDB only. A queue has at most 10 batches under way.",
});
