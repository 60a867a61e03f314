import type { SFN } from "@aws-sdk/client-sfn";
import type { JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { substituteDefinition } from "../../../crds/state-machines.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { textOrJson } from "../../backend/values.js";
import { s3Client } from "../../live/clients.js";
import { hasBackend } from "../../live/connection.js";
import { handlerError } from "../../live/errors.js";
import { textOfObject } from "../../live/object-text.js";
import { states } from "./api.js";
import { definitionNote } from "./notes.js";
import { StateMachineAlias, StateMachineVersion } from "./versions.js";

async function definitionInS3({ connection, target, text }: ApiContext<SFN>): Promise<string | undefined> {
  const [Bucket, Key, VersionId] = ["Bucket", "Key", "Version"].map((part) => text(`DefinitionS3Location.${part}`));
  if (Bucket === undefined) return undefined;
  const stored = await (await s3Client(connection, target)).getObject({ Bucket, Key, VersionId });
  const body = await textOfObject(stored);
  if (body.trimStart().startsWith("{")) return body;
  const yaml = await import("js-yaml");
  try {
    return JSON.stringify(yaml.load(body, { schema: yaml.CORE_SCHEMA }));
  } catch (error) {
    throw handlerError(`Invalid StateMachine definition file: ${(error as Error).message}`, "InvalidRequest");
  }
}

async function definitionOf(context: ApiContext<SFN>): Promise<string> {
  const { Definition, DefinitionString, DefinitionSubstitutions } = context.properties;
  const [given, ...others] = [
    textOrJson(Definition),
    textOrJson(DefinitionString),
    await definitionInS3(context),
  ].filter((one) => one !== undefined);
  if (given !== undefined && others.length === 0) return substituteDefinition(given, DefinitionSubstitutions);
  const message = "Exactly one of DefinitionS3Location, DefinitionString and Definition must be specified.";
  throw handlerError(message, "InvalidRequest");
}

const StateMachine = declare(states, {
  read: ({ api, id }) => api.describeStateMachine({ stateMachineArn: id }),
  list: (api) =>
    allPages(async (nextToken) => {
      const page = await api.listStateMachines({ nextToken });
      return [page.stateMachines?.map(({ stateMachineArn }) => stateMachineArn), page.nextToken];
    }),
  aliases: {
    Definition: ["definition"],
    DefinitionString: ["definition"],
    StateMachineName: ["name"],
    StateMachineType: ["type"],
  },
  actual({ properties: { Definition, DefinitionString, DefinitionSubstitutions }, current }): JsonObject {
    const written = textOrJson(Definition ?? DefinitionString);
    if (written === undefined || !DefinitionSubstitutions) return {};
    const isAsWritten = substituteDefinition(written, DefinitionSubstitutions) === current.definition;
    const definition = isAsWritten ? (Definition ?? DefinitionString) : current.definition;
    return { [Definition ? "Definition" : "DefinitionString"]: definition ?? null, DefinitionSubstitutions };
  },
  redundant: ["Definition"],
  async create(context) {
    const given = { name: context.resource.name, definition: await definitionOf(context) };
    await context.send("createStateMachine", given, { rename: { type: "StateMachineType" } });
  },
  async update(change) {
    const wanted = await definitionOf(change);
    const definition = wanted === change.current.definition ? undefined : wanted;
    await change.send("updateStateMachine", { stateMachineArn: change.id, definition });
  },
  delete: ({ api, id }) => api.deleteStateMachine({ stateMachineArn: id }),
  taggedAs: ({ id }) => id,
  attributes: ({ current }) => ({ StateMachineRevisionId: current.revisionId ?? "INITIAL" }),
  defaults: {
    EncryptionConfiguration: { Type: "AWS_OWNED_KEY" },
    LoggingConfiguration: { Level: "OFF", IncludeExecutionData: false },
    TracingConfiguration: { Enabled: false },
  },
  applies: ["Definition", "DefinitionS3Location", "DefinitionString", "DefinitionSubstitutions"],
  hasSystemTags: true,
  note: ({ current, connection }) =>
    [
      definitionNote(current.definition ?? "", connection),
      current.loggingConfiguration?.level !== "OFF" &&
        !hasBackend(connection, "logs") &&
        "Without a backend, it logs nothing.",
    ]
      .filter(Boolean)
      .join(" ") || undefined,
});

const Activity = declare(states, {
  read: ({ api, id }) => api.describeActivity({ activityArn: id }),
  list: (api) =>
    allPages(async (nextToken) => {
      const page = await api.listActivities({ nextToken });
      return [page.activities?.map(({ activityArn }) => activityArn), page.nextToken];
    }),
  create: ({ send }) => send("createActivity"),
  delete: ({ api, id }) => api.deleteActivity({ activityArn: id }),
  taggedAs: ({ id }) => id,
  hasSystemTags: true,
});

export const stepFunctionsTypes = { Activity, StateMachine, StateMachineAlias, StateMachineVersion };
