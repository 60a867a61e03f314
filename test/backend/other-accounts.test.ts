// In open mode, a call that names another account's resource never acts on the caller's own of that name.
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EC2 } from "@aws-sdk/client-ec2";
import { ECS } from "@aws-sdk/client-ecs";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { KMS } from "@aws-sdk/client-kms";
import { SNS } from "@aws-sdk/client-sns";
import { expect, test } from "vitest";
import { NAMESPACES } from "../../kube/objects.js";
import { refusal } from "../support/account.js";
import { createTable, queueNames } from "../support/backend-data.js";
import { BackendAccount } from "./backend-account.js";

const lengthOf = async ({ sqs }: BackendAccount, QueueUrl: string) =>
  (await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes!.ApproximateNumberOfMessages;

test.concurrent("a queue's URL names its owner's queue", async () => {
  const [caller, owner, nobody] = [new BackendAccount(), new BackendAccount(), new BackendAccount()];
  const [own, theirs] = [await caller.queue("jobs"), await owner.queue("jobs")];
  await owner.sqs.addPermission({ QueueUrl: theirs.url, Label: "l", AWSAccountIds: [caller.id], Actions: ["*"] });
  // A message that is itself a URL of a third account is only text.
  const MessageBody = own.url.replace(caller.id, nobody.id);
  await caller.sqs.sendMessage({ QueueUrl: theirs.url, MessageBody });
  expect([await lengthOf(caller, own.url), await lengthOf(owner, theirs.url)]).toEqual(["0", "1"]);
  expect((await caller.sqs.getQueueUrl({ QueueName: "jobs", QueueOwnerAWSAccountId: owner.id })).QueueUrl).toBe(
    theirs.url,
  );

  expect((await refusal(caller.sqs.deleteQueue({ QueueUrl: MessageBody }))).code).toBe("AccessDenied");
  expect(await queueNames(caller)).toEqual(["jobs"]);
  expect(await caller.kube.get(NAMESPACES, "", nobody.namespace)).toBeUndefined();
});

test.concurrent(
  "a topic delivers to the queue that its subscription names, whoever subscribes or publishes",
  async () => {
    const [publisher, reader] = [new BackendAccount(), new BackendAccount()];
    const [own, theirs] = [await publisher.queue("feed"), await reader.queue("feed")];
    const { TopicArn } = await publisher.client(SNS).createTopic({ Name: "news" });
    await publisher
      .client(SNS)
      .addPermission({ TopicArn, Label: "l", AWSAccountId: [reader.id], ActionName: ["Subscribe", "Publish"] });
    await reader.client(SNS).subscribe({ TopicArn, Protocol: "sqs", Endpoint: theirs.arn });
    await publisher.client(SNS).publish({ TopicArn, Message: "one" });
    await reader.client(SNS).publish({ TopicArn, Message: "two" });
    expect((await reader.receive(theirs.url, 2)).map(({ json }) => json.Message)).toEqual(["one", "two"]);
    expect(await lengthOf(publisher, own.url)).toBe("0");
  },
);

test.concurrent("other services refuse", async () => {
  const caller = new BackendAccount();
  const arn = (service: string, resource: string) => `arn:aws:${service}:us-east-1:999988887777:${resource}`;
  const [kms, ecs, events, dynamodb] = [
    caller.client(KMS),
    caller.client(ECS),
    caller.client(EventBridge),
    caller.client(DynamoDB),
  ];
  await kms.createAlias({ AliasName: "alias/app", TargetKeyId: (await kms.createKey()).KeyMetadata!.KeyId });
  await ecs.createCluster({ clusterName: "app" });
  await events.createEventBus({ Name: "app" });
  await createTable(dynamodb, "app");
  const entry = { Source: "s", DetailType: "d", Detail: "{}", EventBusName: arn("events", "event-bus/app") };
  const calls = [
    kms.encrypt({ KeyId: arn("kms", "alias/app"), Plaintext: Buffer.from("x") }),
    ecs.deleteCluster({ cluster: arn("ecs", "cluster/app") }),
    events.putRule({ Name: "rule", EventPattern: '{"source":["s"]}', EventBusName: entry.EventBusName }),
    caller.client(EC2).createVpcPeeringConnection({ VpcId: "vpc-1", PeerVpcId: "vpc-2", PeerOwnerId: "999988887777" }),
    dynamodb.deleteTable({ TableName: arn("dynamodb", "table/app") }),
  ];
  for (const { code, message } of await Promise.all(calls.map(refusal)))
    expect([code, message]).toEqual(["AccessDenied", expect.stringContaining("of the account 999988887777")]);
  expect((await refusal(events.putEvents({ Entries: [entry] }))).code).toBe("AccessDeniedException");

  // To refer to one is allowed.
  await events.putRule({ Name: "rule", EventPattern: '{"source":["s"]}' });
  const { FailedEntryCount } = await events.putTargets({
    Rule: "rule",
    Targets: [{ Id: "1", Arn: entry.EventBusName }],
  });
  expect(FailedEntryCount).toBe(0);
});
