import type { Json, JsonObject } from "../../../common/json.js";
import { own } from "../../../common/records.js";
import { asMap } from "../../../common/values.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";

// The gateway itself stores pipes, but they work only if their sources have a backend. So the signing name is "sqs":
// without a backend for SQS, a pipe is recorded.
const pipes = service("sqs", () => import("@aws-sdk/client-pipes"), "Pipes");

const PARAMETERS = ["SourceParameters", "EnrichmentParameters", "TargetParameters"] as const;
const SETTINGS = [
  "Description",
  "DesiredState",
  "Enrichment",
  "KmsKeyIdentifier",
  "LogConfiguration",
  "RoleArn",
  "Target",
];

/** These have required members, so no update removes them. They are read only with their own kind of target. */
const LASTING = ["BatchJobParameters", "EcsTaskParameters", "RedshiftDataParameters", "TimestreamParameters"];

/** UpdatePipe keeps a member that it is not given, and removes one that is empty. */
function emptied(group: string, current: object = {}): JsonObject {
  const lasting = group === "TargetParameters" ? [...LASTING, "KinesisStreamParameters"] : [];
  const members = Object.keys(current).filter((name) => !lasting.includes(name));
  return Object.fromEntries(members.map((name): [string, Json] => [name, name === "InputTemplate" ? "" : {}]));
}

const Pipe = declare(pipes, {
  read: ({ api, id }) => api.describePipe({ Name: id }),
  list: (api) => valuesOf(api, "listPipes", "Pipes", "Name"),
  create: ({ send, resource }) => send("createPipe", { Name: resource.name }),
  update({ send, id, properties, current }) {
    const from = { ...properties };
    for (const group of PARAMETERS)
      from[group] = { ...emptied(group, current[group]), ...asMap(own(properties, group)) };
    return send("updatePipe", { Name: id }, { from, applies: [...SETTINGS, ...PARAMETERS] });
  },
  delete: ({ api, id }) => api.deletePipe({ Name: id }),
  taggedAs: ({ current }) => current.Arn,
  defaults: {
    Description: "",
    DesiredState: "RUNNING",
    Enrichment: "",
    KmsKeyIdentifier: "",
    LogConfiguration: { Level: "OFF" },
  },
  note({ current, properties, text }) {
    const [, lack] = /^Stackyard: (.+)/.exec(current.StateReason ?? "") ?? [];
    return lack ?? noEffectNote(properties, text("LogConfiguration.Level") === "OFF" ? [] : ["LogConfiguration"]);
  },
  limits: "SQS, Kinesis and DynamoDB sources, and the targets of rules. It writes no execution logs.",
});

export const pipesTypes = { Pipe };
