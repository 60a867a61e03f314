import { randomUUID } from "node:crypto";
import process from "node:process";
import { SNS } from "@aws-sdk/client-sns";

const sns = new SNS();

export async function handler({ body }) {
  const order = { id: randomUUID(), item: JSON.parse(body).item };
  await sns.publish({ TopicArn: process.env.TOPIC_ARN, Message: JSON.stringify(order) });
  return { statusCode: 202, body: JSON.stringify({ id: order.id }) };
}
