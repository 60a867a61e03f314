import process from "node:process";
import { DynamoDB } from "@aws-sdk/client-dynamodb";

const dynamoDb = new DynamoDB();

export async function handler({ Records }) {
  for (const { body } of Records) {
    const { id, item } = JSON.parse(body);
    await dynamoDb.putItem({ TableName: process.env.TABLE_NAME, Item: { id: { S: id }, item: { S: item } } });
  }
}
