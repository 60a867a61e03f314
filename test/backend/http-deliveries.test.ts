// What API destinations and topics send to HTTP endpoints.
import { verify, X509Certificate } from "node:crypto";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { SNS } from "@aws-sdk/client-sns";
import { describe, expect, test } from "vitest";
import { mapValues } from "../../common/records.js";
import { getAtt, needed, ref, ROLE_ARN } from "../contract/shared.js";
import { eventually, refusal } from "../support/account.js";
import { confirmIfAsked, startEndpoint } from "../support/endpoint.js";
import { queuePolicy } from "../support/policies.js";
import { BackendAccount } from "./backend-account.js";

const API_KEY = {
  AuthorizationType: "API_KEY",
  AuthParameters: { ApiKeyAuthParameters: { ApiKeyName: "x-key", ApiKeyValue: "s3cret" } },
};

/** For each name: a connection, a destination, and a target of one rule. */
function destinations(all: Record<string, { url: string; connection?: object; target?: object }>) {
  const parts = Object.entries(all).flatMap(([name, { url, connection = API_KEY }]) => [
    [`${name}Connection`, needed("Events::Connection", connection)],
    [
      name,
      needed("Events::ApiDestination", {
        ConnectionArn: getAtt(`${name}Connection`),
        HttpMethod: "POST",
        InvocationEndpoint: url,
      }),
    ],
  ]);
  const Targets = Object.entries(all).map(([Id, { target }]) => ({
    ...{ Id, Arn: getAtt(Id), RoleArn: ROLE_ARN, DeadLetterConfig: { Arn: getAtt("Dead") } },
    ...target,
  }));
  const Rule = needed("Events::Rule", { EventPattern: { source: ["shop"] }, Targets });
  return { ...Object.fromEntries(parts), Rule, Dead: needed("SQS::Queue"), Open: queuePolicy(["Dead"], "events") };
}

const order = (account: BackendAccount, id: string) =>
  account
    .client(EventBridge)
    .putEvents({ Entries: [{ Source: "shop", DetailType: "Order", Detail: JSON.stringify({ id }) }] });

describe.concurrent("an API destination", () => {
  test("is called with each kind of authorization, and with its parameters", async ({ onTestFinished }) => {
    let tokens = 0;
    const { origin, got, at } = await startEndpoint(onTestFinished, ({ url, headers }) => {
      if (url === "/token") return { status: 200, body: JSON.stringify({ access_token: `t${++tokens}` }) };
      return { status: headers.authorization === "Bearer t1" ? 401 : 200 };
    });
    const account = new BackendAccount();
    const InvocationHttpParameters = { BodyParameters: [{ Key: "tenant", Value: "acme" }] };
    const OAuthParameters = {
      AuthorizationEndpoint: `${origin}/token`,
      HttpMethod: "POST",
      ClientParameters: { ClientID: "id", ClientSecret: "secret" },
      OAuthHttpParameters: { BodyParameters: [{ Key: "grant_type", Value: "client_credentials" }] },
    };
    const HttpParameters = {
      PathParameterValues: ["$.detail.id"],
      HeaderParameters: { "x-source": "$.source" },
      QueryStringParameters: { id: "$.detail.id" },
    };
    const BasicAuthParameters = { Username: "ada", Password: "pw" };
    await account.deploy(
      destinations({
        Key: {
          url: `${origin}/key/*`,
          connection: { ...API_KEY, AuthParameters: { ...API_KEY.AuthParameters, InvocationHttpParameters } },
          target: { HttpParameters, InputPath: "$.detail" },
        },
        Basic: {
          url: `${origin}/basic`,
          connection: { AuthorizationType: "BASIC", AuthParameters: { BasicAuthParameters } },
        },
        OAuth: {
          url: `${origin}/oauth`,
          connection: { AuthorizationType: "OAUTH_CLIENT_CREDENTIALS", AuthParameters: { OAuthParameters } },
        },
      }),
    );
    expect((await account.resources("app")).Key!.ResourceStatusReason).toBeUndefined();

    await order(account, "a/b&c");
    expect(await got("/key", 1)).toMatchObject([
      {
        method: "POST",
        url: "/key/a%2Fb%26c?id=a%2Fb%26c",
        headers: { "x-key": "s3cret", "x-source": "shop", "user-agent": "Amazon/EventBridge/ApiDestinations" },
        body: '{"id":"a/b&c","tenant":"acme"}',
      },
    ]);
    expect((await got("/basic", 1))[0]!.headers.authorization).toBe(`Basic ${btoa("ada:pw")}`);
    // A 401 brings a new token, which the next event uses too.
    await got("/oauth", 2);
    await order(account, "2");
    const used = (await got("/oauth", 3)).map(({ headers }) => headers.authorization);
    expect(used).toEqual(["Bearer t1", "Bearer t2", "Bearer t2"]);
    expect(at("/token")[0]).toMatchObject({
      headers: { authorization: `Basic ${btoa("id:secret")}` },
      body: "grant_type=client_credentials",
    });
  });

  test("that fails is retried by its status, and then dead-lettered", async ({ onTestFinished }) => {
    const { origin, at } = await startEndpoint(onTestFinished, ({ url }) => ({
      status: Number(url.slice(1)) || 200,
      headers: { location: "/moved" },
      body: "no",
    }));
    const account = new BackendAccount();
    const ids = await account.deploy(
      destinations({
        Broken: { url: `${origin}/500`, target: { RetryPolicy: { MaximumRetryAttempts: 1 } } },
        Refusing: { url: `${origin}/400` },
        Moved: { url: `${origin}/307` },
        Split: { url: `${origin}/split`, target: { HttpParameters: { HeaderParameters: { "x-id": "$.detail.id" } } } },
      }),
    );
    await order(account, "1\r\nx-more: 2");
    const letters = await account.receive(ids.Dead!, 4);
    const about = (name: string) =>
      letters
        .map(({ MessageAttributes }) => mapValues(MessageAttributes!, ({ StringValue }) => StringValue))
        .find(({ TARGET_ARN }) => TARGET_ARN!.includes(`/${ids[name]}/`));
    expect(about("Broken")).toMatchObject({
      RULE_ARN: `arn:aws:events:us-east-1:${account.id}:rule/${ids.Rule}`,
      EXHAUSTED_RETRY_CONDITION: "MaximumRetryAttempts",
      RETRY_ATTEMPTS: "1",
    });
    expect(about("Refusing")!.ERROR_MESSAGE).toContain("HTTP status 400");
    expect(about("Split")!.ERROR_CODE).toBe("INVALID_PARAMETER");
    expect(["/500", "/400", "/307", "/moved", "/split"].map((path) => at(path).length)).toEqual([2, 1, 1, 0, 0]);
  });
});

/** As AWS's documentation tells a subscriber to. */
async function isSigned(message: Record<string, string>, names: string[]) {
  const { publicKey } = new X509Certificate(await (await fetch(message.SigningCertURL!)).text());
  const signed = Buffer.from(names.map((name) => `${name}\n${message[name]}\n`).join(""));
  const hash = message.SignatureVersion === "1" ? "sha1" : "sha256";
  return verify(hash, signed, publicKey, Buffer.from(message.Signature!, "base64"));
}

describe.concurrent("an HTTP subscription", () => {
  test("is pending until it is confirmed, gets signed messages, and can unsubscribe", async ({ onTestFinished }) => {
    const { origin, got } = await startEndpoint(onTestFinished);
    const sns = new BackendAccount().client(SNS);
    const { TopicArn } = await sns.createTopic({ Name: "news" });
    const listed = async () =>
      (await sns.listSubscriptionsByTopic({ TopicArn })).Subscriptions!.map((one) => one.SubscriptionArn);
    expect((await refusal(sns.subscribe({ TopicArn, Protocol: "https", Endpoint: origin }))).message).toContain(
      "Endpoint must match the specified protocol",
    );
    const { SubscriptionArn } = await sns.subscribe({ TopicArn, Protocol: "http", Endpoint: origin });
    expect([SubscriptionArn, await listed()]).toEqual(["pending confirmation", ["PendingConfirmation"]]);
    await sns.publish({ TopicArn, Message: "too early" });

    const [asked] = await got("/", 1);
    const confirmation = JSON.parse(asked!.body);
    expect(asked!.headers).toMatchObject({
      "x-amz-sns-message-type": "SubscriptionConfirmation",
      "x-amz-sns-topic-arn": TopicArn,
      "content-type": "text/plain; charset=UTF-8",
    });
    const names = ["Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"];
    expect(await isSigned(confirmation, names)).toBe(true);
    const forged = confirmation.Token.slice(0, 32).padEnd(96, "0");
    expect((await refusal(sns.confirmSubscription({ TopicArn, Token: forged }))).message).toBe("Invalid token");
    expect(await (await fetch(confirmation.SubscribeURL)).text()).toContain(`<SubscriptionArn>${TopicArn}:`);
    const again = await sns.confirmSubscription({ TopicArn, Token: confirmation.Token });
    expect(await listed()).toEqual([again.SubscriptionArn]);

    await sns.setTopicAttributes({ TopicArn, AttributeName: "SignatureVersion", AttributeValue: "2" });
    const { MessageId } = await sns.publish({ TopicArn, Subject: "Today", Message: "héllo" });
    const [, told] = await got("/", 2);
    const notification = JSON.parse(told!.body);
    expect(told!.headers).toMatchObject({
      "x-amz-sns-message-type": "Notification",
      "x-amz-sns-message-id": MessageId,
      "x-amz-sns-subscription-arn": again.SubscriptionArn,
    });
    expect(notification).toMatchObject({ Type: "Notification", Message: "héllo", SignatureVersion: "2" });
    const signed = ["Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type"];
    expect(await isSigned(notification, signed)).toBe(true);

    expect((await fetch(notification.UnsubscribeURL.slice(0, -1))).status).toBe(400);
    expect((await fetch(notification.UnsubscribeURL)).status).toBe(200);
    expect(await listed()).toEqual([]);
  });

  test("of a stack is filtered, raw, retried and dead-lettered", async ({ onTestFinished }) => {
    const { origin, got, at } = await startEndpoint(onTestFinished, async ({ url, body }) => ({
      status: url === "/deaf" || (await confirmIfAsked(body)) ? 200 : 503,
    }));
    const account = new BackendAccount();
    const Resources = {
      Dead: needed("SQS::Queue"),
      Open: queuePolicy(["Dead"], "sns"),
      Hook: needed("SNS::Subscription", {
        ...{ TopicArn: ref("Topic"), Protocol: "http", Endpoint: `${origin}/hook`, RawMessageDelivery: true },
        FilterPolicyScope: "MessageBody",
        FilterPolicy: { kind: ["order"] },
        DeliveryPolicy: { healthyRetryPolicy: { numRetries: 2, numNoDelayRetries: 2 } },
        RedrivePolicy: { deadLetterTargetArn: getAtt("Dead") },
      }),
    };
    const Subscription = [{ Protocol: "http", Endpoint: `${origin}/deaf` }];
    const { Topic: TopicArn, Dead } = await account.deploy({
      ...Resources,
      Topic: needed("SNS::Topic", { Subscription }),
    });
    await got("/hook", 1);
    const sns = account.client(SNS);
    for (const kind of ["other", "order"]) await sns.publish({ TopicArn, Message: JSON.stringify({ kind }) });
    expect((await account.receive(Dead!, 1))[0]!.json).toEqual({ kind: "order" });
    const tries = at("/hook").map(({ body, headers }) => [body, headers["x-amz-sns-rawdelivery"]]);
    expect(tries.slice(1)).toEqual(Array(3).fill(['{"kind":"order"}', "true"]));

    await account.deploy({ ...Resources, Topic: needed("SNS::Topic") });
    await eventually(async () => expect((await sns.listSubscriptions()).Subscriptions).toHaveLength(1));
    expect(at("/deaf")).toHaveLength(1);
  });
});
