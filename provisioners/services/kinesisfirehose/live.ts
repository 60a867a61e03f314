import { allPages } from "../../../common/pages.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";

const firehose = service("firehose", () => import("@aws-sdk/client-firehose"), "Firehose");

const DESTINATIONS = ["Elasticsearch", "ExtendedS3", "HttpEndpoint", "Redshift", "S3", "Snowflake", "Splunk"];

const DeliveryStream = declare(firehose, {
  read: async ({ api, id }) => (await api.describeDeliveryStream({ DeliveryStreamName: id })).DeliveryStreamDescription,
  aliases: {
    ...Object.fromEntries(
      DESTINATIONS.map((kind) => [`${kind}DestinationConfiguration`, [`Destinations.0.${kind}DestinationDescription`]]),
    ),
    KinesisStreamSourceConfiguration: ["Source.KinesisStreamSourceDescription"],
    S3Configuration: ["S3DestinationDescription"],
  },
  unavailable: ({ properties }) =>
    Object.keys(properties).some((name) => /^(Amazonopensearch|AmazonOpenSearch|Iceberg)/.test(name))
      ? "The backend has no destination of this kind."
      : undefined,
  list: (api) =>
    allPages(async (ExclusiveStartDeliveryStreamName) => {
      const page = await api.listDeliveryStreams({ ExclusiveStartDeliveryStreamName });
      return [page.DeliveryStreamNames, page.HasMoreDeliveryStreams ? page.DeliveryStreamNames?.at(-1) : undefined];
    }),
  // Firehose describes an extended destination in the older form too.
  redundant: ({ ExtendedS3DestinationConfiguration: extended }) => (extended ? ["S3DestinationConfiguration"] : []),
  create: ({ send, resource }) => send("createDeliveryStream", { DeliveryStreamName: resource.name }),
  // moto's UpdateDestination cannot remove a setting, and a stream holds no records that recreating would lose.
  recreateOn: "any change",
  delete: ({ api, id }) => api.deleteDeliveryStream({ DeliveryStreamName: id }),
  taggedAs: ({ id }) => ({ DeliveryStreamName: id }),
  tagCalls: ["tagDeliveryStream", "untagDeliveryStream"],
  limits: "Records that are put directly are written to an S3 destination at once, unprocessed. No source is read.",
});

export const kinesisFirehoseTypes = { DeliveryStream };
