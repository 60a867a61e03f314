import type { EventBridge } from "@aws-sdk/client-eventbridge";
import { isJsonObject, type JsonObject } from "../../../common/json.js";
import { withLock } from "../../../common/locks.js";
import { asMap, asText, objectsIn, textAt, textsIn } from "../../../common/values.js";
import { DELIVERABLE, isDeliverable } from "../../../crds/event-targets.js";
import { outboundProblem } from "../../../crds/outbound-hosts.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { textOrJson } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { refused } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";
import { busName } from "./types.js";

export const events = service("events", () => import("@aws-sdk/client-eventbridge"), "EventBridge");

const busOf = ({ target }: ApiContext<EventBridge>): { EventBusName: string } => ({
  EventBusName: busName(target.properties),
});
const targetIds = ({ Targets }: JsonObject): string[] => textsIn(objectsIn(Targets).map(({ Id = null }) => Id));

const ECS_MEMBERS = { PlacementStrategy: "PlacementStrategies", Tags: "TagList" };

const busNames = (api: EventBridge): Promise<string[]> => valuesOf(api, "listEventBuses", "EventBuses", "Name");

const Rule = declare(events, {
  aliases: { PlacementStrategies: ["PlacementStrategy"], TagList: ["Tags"] },
  async read(context) {
    const rule = await context.api.describeRule({ ...busOf(context), Name: afterLast("|", context.id) });
    return { ...rule, Targets: (await context.api.listTargetsByRule({ ...busOf(context), Rule: rule.Name })).Targets };
  },
  // A managed rule, such as an archive's, is AWS's own.
  discover: (api) =>
    under(busNames(api), async (EventBusName) =>
      (await every(api, "listRules", "Rules", { EventBusName }))
        .filter(({ ManagedBy }) => !ManagedBy)
        .map(({ Arn = "", Name = "" }) => ({
          identifier: Arn,
          physicalId: EventBusName === "default" ? Name : `${EventBusName}|${Name}`,
          properties: { EventBusName, Name },
        })),
    ),
  async create(context) {
    // moto fails on a bus that is not there.
    await context.api.describeEventBus({ Name: busOf(context).EventBusName });
    await context.send("putRule", { ...busOf(context), Name: context.resource.name });
  },
  update: (change) => change.send("putRule", { ...busOf(change), Name: change.current.Name }),
  updateResetsOmitted: true,
  async configure(change) {
    const { api, send, properties, previous, current } = change;
    const rule = { ...busOf(change), Rule: current.Name };
    const Ids = targetIds(previous).filter((id) => !targetIds(properties).includes(id));
    if (Ids.length > 0) await api.removeTargets({ ...rule, Ids });
    if (targetIds(properties).length > 0) await send("putTargets", rule, { renameNested: ECS_MEMBERS });
  },
  async delete(found) {
    const rule = { ...busOf(found), Rule: found.current.Name };
    const { Targets = [] } = found.current;
    if (Targets.length > 0) await found.api.removeTargets({ ...rule, Ids: Targets.map(({ Id = "" }) => Id) });
    await found.api.deleteRule({ ...busOf(found), Name: found.current.Name });
  },
  taggedAs: ({ current }) => current.Arn,
  applies: ["Targets"],
  note({ properties }) {
    const idle = objectsIn(properties.Targets).filter(({ Arn }) => !isDeliverable(asText(Arn) ?? ""));
    return idle.length > 0
      ? `Nothing is delivered to ${targetIds({ Targets: idle }).join(", ")}: ${DELIVERABLE}`
      : undefined;
  },
  limits: DELIVERABLE,
});

const BUS_SETTINGS = ["DeadLetterConfig", "Description", "KmsKeyIdentifier", "LogConfig"];

const EventBus = declare(events, {
  read: ({ api, id }) => api.describeEventBus({ Name: id }),
  list: async (api) => (await busNames(api)).filter((name) => name !== "default"),
  create: ({ send }) => send("createEventBus"),
  async update({ send, id, changed }) {
    if (changed(...BUS_SETTINGS)) await send("updateEventBus", { Name: id }, { only: BUS_SETTINGS });
  },
  async configure({ api, id: EventBusName, properties, changed }) {
    if (!changed("Policy")) return;
    const Policy = textOrJson(properties.Policy);
    await (Policy
      ? api.putPermission({ EventBusName, Policy })
      : api.removePermission({ EventBusName, RemoveAllPermissions: true }));
  },
  async delete({ api, id }) {
    // AWS refuses to delete a bus that has rules. moto would delete them with it.
    const { Rules = [] } = await api.listRules({ EventBusName: id });
    if (Rules.length > 0) throw refused("ValidationException", `Cannot delete event bus ${id} since it has rules.`);
    await api.deleteEventBus({ Name: id });
  },
  taggedAs: ({ current }) => current.Arn,
  applies: ["Policy"],
  fixedOnAws: ["EventSourceName"],
});

const statementsIn = (policy: string | undefined): JsonObject[] =>
  objectsIn((JSON.parse(policy || "{}") as JsonObject).Statement);

async function statementsOn(context: ApiContext<EventBridge>): Promise<JsonObject[]> {
  const { Policy } = await context.api.describeEventBus({ Name: busOf(context).EventBusName });
  return statementsIn(Policy);
}

async function putStatement(context: ApiContext<EventBridge>): Promise<unknown> {
  const { Statement, StatementId: Sid = "" } = context.properties;
  if (!isJsonObject(Statement)) return context.send("putPermission", busOf(context));
  const others = (await statementsOn(context)).filter((one) => one.Sid !== Sid);
  const Policy = JSON.stringify({ Version: "2012-10-17", Statement: [...others, { ...Statement, Sid }] });
  return context.api.putPermission({ ...busOf(context), Policy });
}

/** Adding a statement rewrites the bus's whole policy, so two at once would lose one. */
const putStatementSerially = (context: ApiContext<EventBridge>): Promise<unknown> =>
  withLock(context.resource.arnOf("events", busOf(context).EventBusName), () => putStatement(context));

const EventBusPolicy = declare(events, {
  read: async (context) => (await statementsOn(context)).find(({ Sid }) => Sid === context.text("StatementId")),
  reads: {
    EventBusName: (found) => busOf(found).EventBusName,
    Principal: ({ current: { Principal } }) => textAt(asMap(Principal), "AWS")?.split(":")[4] ?? Principal,
    Statement: ({ current, text }) => ({ ...current, Sid: text("Statement.Sid") }),
    Condition: ({ current }) =>
      Object.entries(asMap(current.Condition)).flatMap(([Type, keys]) =>
        Object.entries(asMap(keys)).map(([Key, Value]) => ({ Type, Key, Value })),
      )[0],
  },
  discover: async (api) =>
    (await every(api, "listEventBuses", "EventBuses")).flatMap(({ Name: bus = "", Policy }) =>
      statementsIn(Policy).map((statement): Discovered => {
        const StatementId = textAt(statement, "Sid") ?? "";
        const id = bus === "default" ? StatementId : `${bus}|${StatementId}`;
        return {
          identifier: `${bus}|${StatementId}`,
          physicalId: id,
          properties: { EventBusName: bus, StatementId },
          isSameAs: ({ physicalId }) => physicalId === id,
          isPartOf: ({ type, physicalId, properties }) =>
            type === "AWS::Events::EventBus" && physicalId === bus && "Policy" in properties,
        };
      }),
    ),
  redundant: ["Action", "Condition", "Principal"],
  create: putStatementSerially,
  recreateOn: "any change",
  delete: (context) =>
    withLock(context.resource.arnOf("events", busOf(context).EventBusName), () =>
      context.send("removePermission", busOf(context)),
    ),
  applies: ["Statement", "StatementId"],
  accepts: ["EventBusName"],
});

const Archive = declare(events, {
  read: ({ api, id }) => api.describeArchive({ ArchiveName: id }),
  list: (api) => valuesOf(api, "listArchives", "Archives", "ArchiveName"),
  aliases: { SourceArn: ["EventSourceArn"] },
  create: ({ send, resource, text }) =>
    send(
      "createArchive",
      { ArchiveName: resource.name, RetentionDays: Number(text("RetentionDays") ?? 0) },
      { rename: { EventSourceArn: "SourceArn" } },
    ),
  update: ({ send, id }) => send("updateArchive", { ArchiveName: id }),
  delete: ({ api, id }) => api.deleteArchive({ ArchiveName: id }),
  defaults: { KmsKeyIdentifier: "" },
  // AWS keeps what the template has dropped.
  accepts: ["Description", "EventPattern", "RetentionDays"],
  limits: "Its events do not expire. In a moto that is selected by URL, it stays empty.",
});

const Connection = declare(events, {
  // These only describe the connection.
  accepts: ["AuthParameters.ConnectivityParameters", "InvocationConnectivityParameters"].map(
    (parent) => `${parent}.ResourceParameters.ResourceAssociationArn`,
  ),
  read: ({ api, id }) => api.describeConnection({ Name: id }),
  list: (api) => valuesOf(api, "listConnections", "Connections", "Name"),
  create: ({ send, resource }) => send("createConnection", { Name: resource.name }),
  update: ({ send, id }) => send("updateConnection", { Name: id }),
  delete: ({ api, id }) => api.deleteConnection({ Name: id }),
  attributes: ({ current }) => ({ Arn: current.ConnectionArn, SecretArn: current.SecretArn }),
  defaults: { Description: "", KmsKeyIdentifier: "" },
  keptWhenDropped: ["AuthorizationType", "AuthParameters", "InvocationConnectivityParameters"],
  note({ connection, text }) {
    const url = text("AuthParameters.OAuthParameters.AuthorizationEndpoint");
    const problem = url && outboundProblem(connection, url);
    return problem && `It gets no token. ${problem}`;
  },
  limits: "Its secret is not in Secrets Manager.",
});

const ApiDestination = declare(events, {
  read: ({ api, id }) => api.describeApiDestination({ Name: id }),
  list: (api) => valuesOf(api, "listApiDestinations", "ApiDestinations", "Name"),
  create: ({ send, resource }) => send("createApiDestination", { Name: resource.name }),
  update: ({ send, id }) => send("updateApiDestination", { Name: id }),
  delete: ({ api, id }) => api.deleteApiDestination({ Name: id }),
  attributes: ({ current }) => ({ Arn: current.ApiDestinationArn }),
  defaults: { Description: "", InvocationRateLimitPerSecond: 300 },
  note({ connection, text }) {
    const problem = outboundProblem(connection, text("InvocationEndpoint") ?? "");
    if (problem) return `It is never called. ${problem}`;
    return text("InvocationRateLimitPerSecond") && "Its rate limit is not enforced.";
  },
  limits: "Only hosts that the install allows are called. Its rate limit is not enforced.",
});

export const eventsTypes = { ApiDestination, Archive, Connection, EventBus, EventBusPolicy, Rule };
