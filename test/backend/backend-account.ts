import { SQS } from "@aws-sdk/client-sqs";
import { expect } from "vitest";
import { EVENTS } from "../../kube/objects.js";
import { LambdaAccount } from "../lambda/support.js";
import { eventually } from "../support/account.js";
import { admitting, policyText } from "../support/policies.js";

export const permission = (service: string, SourceArn?: unknown, name = "Listener") => ({
  Type: "AWS::Lambda::Permission",
  Properties: {
    FunctionName: { Ref: name },
    Action: "lambda:InvokeFunction",
    Principal: `${service}.amazonaws.com`,
    SourceArn,
  },
});

export class BackendAccount extends LambdaAccount {
  readonly sqs = this.client(SQS);
  private isDeployed = false;

  /** Makes a queue outside any stack, which these services may send to. */
  async queue(QueueName: string, senders = ["events", "s3", "sns"]) {
    const Attributes = senders.length > 0 ? { Policy: policyText(admitting(...senders)) } : {};
    const { QueueUrl } = await this.sqs.createQueue({ QueueName, Attributes });
    return { url: QueueUrl!, arn: `arn:aws:sqs:${this.region}:${this.id}:${QueueName}` };
  }

  /** Takes messages off a queue until there have been this many. */
  async receive(QueueUrl: string, count: number, timeoutMs = 30_000) {
    const messages = [];
    for (const deadline = Date.now() + timeoutMs; messages.length < count && Date.now() < deadline;) {
      const options = {
        MaxNumberOfMessages: 10,
        WaitTimeSeconds: 1,
        VisibilityTimeout: 600,
        MessageAttributeNames: ["All"],
      };
      messages.push(...((await this.sqs.receiveMessage({ QueueUrl, ...options })).Messages ?? []));
    }
    expect(messages).toHaveLength(count);
    return messages.map((message) => ({ ...message, json: JSON.parse(message.Body!) }));
  }

  /** Creates or updates the stack `app`, which must succeed, and gives each resource's `Ref`. */
  async deploy(Resources: object, more = {}) {
    const template = { Resources, ...more };
    const options = { Capabilities: ["CAPABILITY_NAMED_IAM" as const, "CAPABILITY_AUTO_EXPAND" as const] };
    const stack = await (this.isDeployed
      ? this.update("app", template, options)
      : this.create("app", template, options));
    expect(stack.StackStatus, (await this.failures(stack.StackId)).join("\n")).toBe(
      this.isDeployed ? "UPDATE_COMPLETE" : "CREATE_COMPLETE",
    );
    this.isDeployed = true;
    return Object.fromEntries(
      Object.entries(await this.resources("app")).map(([name, one]) => [name, one.PhysicalResourceId!]),
    );
  }

  /** A deployment that must fail and roll back. Gives the reasons. */
  async refused(Resources: object) {
    const before = this.isDeployed ? (await this.failures()).length : 0;
    const stack = await (this.isDeployed ? this.update("app", { Resources }) : this.create("app", { Resources }));
    expect(stack.StackStatus).toMatch(/^(UPDATE_)?ROLLBACK_COMPLETE$/);
    return (await this.failures()).slice(before).join("\n");
  }

  /** An update that goes through, and is then rolled back. */
  async spoil(Resources: object) {
    await this.fault({ logicalId: "Spoiler", message: "Spoiled" });
    expect(
      await this.refused({ ...Resources, Spoiler: { Type: "AWS::CDK::Metadata", DependsOn: Object.keys(Resources) } }),
    ).toBe("Spoiled");
  }

  async failures(stack = "app") {
    const failed = (await this.events(stack)).filter(({ ResourceStatus }) => ResourceStatus!.endsWith("FAILED"));
    return failed.map(({ ResourceStatusReason }) => ResourceStatusReason);
  }

  /** A function called `listener` that logs each event, and then runs `body`. */
  listener(body = "", properties = {}) {
    const code = `exports.handler = async (event) => { console.log("HEARD", JSON.stringify(event)); ${body} };`;
    return this.inline(code, { FunctionName: "listener", ...properties });
  }

  /** Waits until the listener has had this many events. */
  heard(count: number) {
    return eventually(async () => {
      const lines = await this.logged("listener", "HEARD");
      expect(lines).toHaveLength(count);
      return lines.map((line) => JSON.parse(line!.replace(/^.*?HEARD/, "")));
    });
  }

  /** Waits for a Kubernetes Event, and gives the messages of those with this reason. */
  announced(reason: string) {
    return eventually(async () => {
      const events = (await this.kube.list(EVENTS, { namespace: this.namespace })).filter(
        (one) => one.reason === reason,
      );
      expect(events).not.toEqual([]);
      return events.map(({ message }) => message);
    });
  }
}
