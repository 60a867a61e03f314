import { text } from "node:stream/consumers";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Pipes } from "@aws-sdk/client-pipes";
import { Scheduler } from "@aws-sdk/client-scheduler";
import type { Case, Scene } from "../case.js";
import { arnLike, FIRST_TAGS, getAtt, keysOf, needed, ref, ROLE_ARN, SECOND_TAGS, UUID } from "../shared.js";

const Bus = needed("Events::EventBus", { Name: "orders" });
const Queue = needed("SQS::Queue");
const EventPattern = { source: ["shop"] };
const allow = (account: string) => ({
  Effect: "Allow",
  Principal: { AWS: `arn:aws:iam::${account}:root` },
  Action: "events:PutEvents",
  Resource: "*",
});
const connection = {
  AuthorizationType: "API_KEY",
  AuthParameters: { ApiKeyAuthParameters: { ApiKeyName: "key", ApiKeyValue: "value" } },
};
const destination = { ConnectionArn: getAtt("Connection"), InvocationEndpoint: "https://localhost/hook" };
const schedule = {
  Name: "nightly",
  ScheduleExpression: "rate(1 day)",
  FlexibleTimeWindow: { Mode: "OFF" },
  Target: { Arn: getAtt("Queue"), RoleArn: ROLE_ARN },
};
const pipe = { RoleArn: ROLE_ARN, Source: getAtt("Queue"), Target: getAtt("Bus") };

async function tagsOn({ client }: Scene, ResourceARN?: string) {
  return keysOf((await client(EventBridge).listTagsForResource({ ResourceARN })).Tags);
}

async function schedulesNamed({ client, id }: Scene) {
  const found = (await client(Scheduler).listSchedules({})).Schedules!.filter(({ Name }) => Name === id);
  return found.length > 0 ? found : undefined;
}

export default [
  {
    type: "AWS::Events::Rule",
    needs: { Bus, Queue },
    ref: /^orders\|app-Subject-\w+$/,
    attributes: { Arn: arnLike("events", "rule/orders/app-Subject-\\w+") },
    async observe(scene) {
      const [EventBusName, Name] = scene.id.split("|");
      const rule = await scene.client(EventBridge).describeRule({ EventBusName, Name });
      const { Targets } = await scene.client(EventBridge).listTargetsByRule({ EventBusName, Rule: Name });
      return { ...rule, Targets, tags: await tagsOn(scene, rule.Arn) };
    },
    states: [
      [
        {
          EventBusName: ref("Bus"),
          EventPattern,
          State: "DISABLED",
          Targets: [{ Id: "one", Arn: getAtt("Queue") }],
          Tags: FIRST_TAGS,
        },
        { State: "DISABLED", EventPattern: '{"source":["shop"]}', Targets: [{ Id: "one" }], tags: ["a"] },
      ],
      [
        {
          EventBusName: getAtt("Bus"),
          EventPattern,
          Targets: [{ Id: "two", Arn: getAtt("Queue") }],
          Tags: SECOND_TAGS,
        },
        { State: "ENABLED", Targets: [{ Id: "two" }], tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::Events::EventBus",
    ref: /^orders$/,
    attributes: { Arn: arnLike("events", "event-bus/orders"), Name: /^orders$/ },
    async observe(scene) {
      const bus = await scene.client(EventBridge).describeEventBus({ Name: scene.id });
      return { ...bus, hasPolicy: Boolean(bus.Policy), tags: await tagsOn(scene, bus.Arn) };
    },
    states: [
      [
        {
          Name: "orders",
          Description: "one",
          Policy: { Version: "2012-10-17", Statement: [{ Sid: "one", ...allow("111111111111") }] },
          Tags: FIRST_TAGS,
        },
        { Description: "one", hasPolicy: true, tags: ["a"] },
      ],
      [
        { Name: "orders", Description: "one", Tags: SECOND_TAGS },
        { hasPolicy: false, tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::Events::EventBusPolicy",
    needs: { Bus },
    ref: /^orders\|partner$/,
    async observe({ client }) {
      const { Policy } = await client(EventBridge).describeEventBus({ Name: "orders" });
      return Policy ? JSON.parse(Policy).Statement : undefined;
    },
    states: [
      [
        { EventBusName: ref("Bus"), StatementId: "partner", Statement: allow("111111111111") },
        [{ Sid: "partner", Principal: allow("111111111111").Principal }],
      ],
      [
        { EventBusName: ref("Bus"), StatementId: "partner", Action: "events:PutEvents", Principal: "222222222222" },
        [{ Sid: "partner", Principal: allow("222222222222").Principal }],
      ],
    ],
  },
  {
    type: "AWS::Events::Archive",
    needs: { Bus },
    ref: /^Subject-\w+$/,
    attributes: { Arn: arnLike("events", "archive/Subject-\\w+") },
    observe: ({ client, id }) => client(EventBridge).describeArchive({ ArchiveName: id }),
    states: [
      [
        { SourceArn: getAtt("Bus"), EventPattern, RetentionDays: 1 },
        { EventPattern: '{"source":["shop"]}', RetentionDays: 1 },
      ],
      [{ SourceArn: getAtt("Bus"), EventPattern, RetentionDays: 2 }, { RetentionDays: 2 }],
    ],
  },
  {
    type: "AWS::Events::Connection",
    // They are not valid without the key, which is write-only.
    unread: ["AuthParameters.ApiKeyAuthParameters"],
    ref: /^Subject-\w+$/,
    attributes: { Arn: arnLike("events", `connection/Subject-\\w+/${UUID}`) },
    observe: async ({ client, id }) => {
      let sent = "";
      const events = client(EventBridge);
      // The SDK would leave out a member that AWS never sends.
      events.middlewareStack.add(
        (next) => async (args) => {
          const { response } = await next(args);
          sent = await text(response.body);
          return { response: Object.assign(response, { body: Buffer.from(sent) }) };
        },
        { step: "deserialize", priority: "low" },
      );
      return { ...(await events.describeConnection({ Name: id })), showsSecret: sent.includes("ApiKeyValue") };
    },
    states: [
      [
        { ...connection, Description: "one" },
        { Description: "one", showsSecret: false },
      ],
      [{ ...connection, Description: "two" }, { Description: "two" }],
    ],
  },
  {
    type: "AWS::Events::ApiDestination",
    needs: { Connection: needed("Events::Connection", connection) },
    ref: /^Subject-\w+$/,
    attributes: { Arn: arnLike("events", `api-destination/Subject-\\w+/${UUID}`) },
    observe: ({ client, id }) => client(EventBridge).describeApiDestination({ Name: id }),
    states: [
      [{ ...destination, HttpMethod: "POST" }, { HttpMethod: "POST" }],
      [{ ...destination, HttpMethod: "PUT" }, { HttpMethod: "PUT" }],
    ],
  },
  {
    type: "AWS::Scheduler::Schedule",
    needs: { Queue },
    ref: /^nightly$/,
    attributes: { Arn: arnLike("scheduler", "schedule/default/nightly") },
    observe: schedulesNamed,
    states: [
      [{ ...schedule, State: "DISABLED" }, [{ State: "DISABLED" }]],
      [schedule, [{ State: "ENABLED" }]],
    ],
  },
  {
    type: "AWS::Scheduler::Schedule",
    variant: "moving to another group",
    needs: { Queue, Group: needed("Scheduler::ScheduleGroup", { Name: "jobs" }) },
    ref: /^nightly$/,
    attributes: { Arn: arnLike("scheduler", "schedule/(default|jobs)/nightly") },
    observe: schedulesNamed,
    states: [
      [schedule, [{ GroupName: "default" }]],
      [{ ...schedule, GroupName: ref("Group") }, [{ GroupName: "jobs" }]],
    ],
  },
  {
    type: "AWS::Scheduler::ScheduleGroup",
    ref: /^app-Subject-\w+$/,
    async observe({ client, id }) {
      const { Arn } = await client(Scheduler).getScheduleGroup({ Name: id });
      return keysOf((await client(Scheduler).listTagsForResource({ ResourceArn: Arn })).Tags);
    },
    states: [
      [{ Tags: FIRST_TAGS }, ["a"]],
      [{ Tags: SECOND_TAGS }, ["b"]],
    ],
  },
  {
    type: "AWS::Pipes::Pipe",
    needs: { Bus, Queue },
    ref: /^Subject-\w+$/,
    observe: ({ client, id }) => client(Pipes).describePipe({ Name: id }),
    states: [
      [{ ...pipe, Description: "one" }, { Description: "one" }],
      [
        { ...pipe, Description: "two", Tags: { b: "2" } },
        { Description: "two", Tags: { b: "2" } },
      ],
    ],
  },
] satisfies Case[];
