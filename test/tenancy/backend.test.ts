// A backend checks nothing, so the gateway keeps its tenants apart.
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Kinesis } from "@aws-sdk/client-kinesis";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, test } from "vitest";
import { getAtt, needed, ref } from "../contract/shared.js";
import { startEndpoint } from "../support/endpoint.js";
import { admitting, policyText } from "../support/policies.js";
import { newTenant } from "./support.js";

test("a tenant reaches neither another's queue by its URL nor its topic by its ARN", async () => {
  const [owner, stranger] = await Promise.all([newTenant(), newTenant()]);
  const { QueueUrl } = await owner.client(SQS).createQueue({ QueueName: "private" });
  const { TopicArn } = await owner.client(SNS).createTopic({ Name: "private" });
  await owner.client(SQS).sendMessage({ QueueUrl, MessageBody: "secret" });

  await expect(stranger.client(SQS).receiveMessage({ QueueUrl })).rejects.toThrow("cannot reach the account");
  await expect(stranger.client(SNS).publish({ TopicArn, Message: "forged" })).rejects.toThrow(
    "cannot reach the account",
  );
  expect((await stranger.client(SQS).listQueues({})).QueueUrls ?? []).toEqual([]);
  expect((await owner.client(SQS).receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: "secret" }]);
});

async function queueOf(tenant: Awaited<ReturnType<typeof newTenant>>, QueueName: string) {
  const sqs = tenant.client(SQS);
  const { QueueUrl } = await sqs.createQueue({ QueueName, Attributes: { Policy: policyText(admitting("events")) } });
  const next = async () =>
    (await sqs.receiveMessage({ QueueUrl, WaitTimeSeconds: 20, MessageAttributeNames: ["All"] })).Messages![0]!;
  return { Arn: `arn:aws:sqs:us-east-1:${tenant.id}:${QueueName}`, next };
}

const SHOP = { Name: "shop", EventPattern: '{"source":["shop"]}' };
const ORDER = { Source: "shop", DetailType: "Order", Detail: "{}" };

test("a tenant's events reach another's bus only by its policy", async () => {
  const [owner, sender] = await Promise.all([newTenant(), newTenant()]);
  const [theirs, ours] = [owner.client(EventBridge), sender.client(EventBridge)];
  const [heard, dead] = [await queueOf(owner, "heard"), await queueOf(sender, "dead")];
  const EventBusName = `arn:aws:events:us-east-1:${owner.id}:event-bus/default`;
  for (const events of [theirs, ours]) await events.putRule(SHOP);
  await theirs.putTargets({ Rule: "shop", Targets: [{ Id: "1", Arn: heard.Arn }] });
  await ours.putTargets({
    Rule: "shop",
    Targets: [{ Id: "1", Arn: EventBusName, DeadLetterConfig: { Arn: dead.Arn } }],
  });
  const put = (DetailType: string, more = {}) => ours.putEvents({ Entries: [{ ...ORDER, DetailType, ...more }] });

  await expect(put("refused", { EventBusName })).rejects.toThrow("is not authorized to perform: events:PutEvents");
  await put("refused");
  expect((await dead.next()).MessageAttributes!.TARGET_ARN!.StringValue).toBe(EventBusName);

  await theirs.putPermission({ StatementId: "sender", Action: "events:PutEvents", Principal: sender.id });
  for (const more of [{}, { EventBusName }]) {
    await put("allowed", more);
    expect(JSON.parse((await heard.next()).Body!)).toMatchObject({ account: sender.id, "detail-type": "allowed" });
  }
  for (const call of [
    () => ours.putRule({ ...SHOP, EventBusName }),
    () => ours.putTargets({ Rule: "shop", EventBusName, Targets: [{ Id: "2", Arn: dead.Arn }] }),
    () => ours.putTargets({ Rule: "shop", Targets: [{ Id: "2", Arn: heard.Arn }] }),
  ])
    await expect(call()).rejects.toThrow("cannot reach the account");
});

test("no HTTP endpoint is called by default, and its resource says so", async ({ onTestFinished }) => {
  const [tenant, { origin, at }] = await Promise.all([newTenant(), startEndpoint(onTestFinished)]);
  const dead = await queueOf(tenant, "dead");
  const AuthParameters = { ApiKeyAuthParameters: { ApiKeyName: "key", ApiKeyValue: "value" } };
  const Resources = {
    Topic: needed("SNS::Topic"),
    Hook: needed("SNS::Subscription", { TopicArn: ref("Topic"), Protocol: "http", Endpoint: origin }),
    Connection: needed("Events::Connection", { AuthorizationType: "API_KEY", AuthParameters }),
    Api: needed("Events::ApiDestination", {
      ConnectionArn: getAtt("Connection"),
      HttpMethod: "POST",
      InvocationEndpoint: origin,
    }),
    Rule: needed("Events::Rule", {
      EventPattern: SHOP.EventPattern,
      Targets: [{ Id: "1", Arn: getAtt("Api"), DeadLetterConfig: { Arn: dead.Arn } }],
    }),
  };
  await tenant.create("app", { Resources });
  const why = `The host ${new URL(origin).host} is not in STACKYARD_OUTBOUND_HOSTS.`;
  const { Hook, Api } = await tenant.resources("app");
  for (const resource of [Hook, Api]) expect(resource!.ResourceStatusReason).toContain(why);
  await tenant.client(EventBridge).putEvents({ Entries: [ORDER] });
  expect((await dead.next()).MessageAttributes!.ERROR_MESSAGE!.StringValue).toContain(why);
  expect(at("/")).toEqual([]);
});

test("a signature over HTTP/2 is verified", async () => {
  const tenant = await newTenant();
  expect((await tenant.client(Kinesis).listStreams({})).StreamNames).toEqual([]);
  await expect(tenant.with({ secretAccessKey: "wrong" }).client(Kinesis).listStreams({})).rejects.toThrow(/signature/);
});
