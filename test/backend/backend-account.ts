import { SQS } from "@aws-sdk/client-sqs";
import { expect } from "vitest";
import { EVENTS } from "../../crds/kube/objects.js";
import { LambdaAccount } from "../lambda/support.js";
import { eventually } from "../support/account.js";

export class BackendAccount extends LambdaAccount {
  readonly sqs = this.client(SQS);

  /** Makes a queue outside any stack. */
  async queue(QueueName: string) {
    const { QueueUrl } = await this.sqs.createQueue({ QueueName });
    return { url: QueueUrl!, arn: `arn:aws:sqs:${this.region}:${this.id}:${QueueName}` };
  }

  /** Takes messages off a queue until there have been this many. */
  async receive(QueueUrl: string, count: number) {
    const messages = [];
    for (const deadline = Date.now() + 30_000; messages.length < count && Date.now() < deadline;) {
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
