import { DynamoDB } from "@aws-sdk/client-dynamodb";
import type { Case, Scene } from "../case.js";
import { arnLike, FIRST_TAGS, needed, ref } from "../shared.js";

const shape = {
  AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
  KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
  BillingMode: "PAY_PER_REQUEST",
  StreamSpecification: { StreamViewType: "NEW_AND_OLD_IMAGES" },
};
const REGIONS = ["us-east-1", "eu-west-1", "us-west-2"];
const replica = (Region: string) => ({
  ServiceToken: "arn:aws:lambda:us-east-1:123456789012:function:absent",
  TableName: ref("Table"),
  Region,
});

async function regionsWith({ account }: Scene, table: string, regions: string[]) {
  const listings = await Promise.all(regions.map((region) => account.client(DynamoDB, region).listTables({})));
  const found = regions.filter((_, index) => listings[index]!.TableNames!.includes(table));
  return found.length > 0 ? found : undefined;
}

export default [
  {
    type: "AWS::DynamoDB::GlobalTable",
    ref: /^app-Subject-\w+$/,
    attributes: { Arn: arnLike("dynamodb", "table/app-Subject-\\w+") },
    notRestored: /StreamArn/,
    note: /^Stackyard: Each region has a table of its own[^.]*\.$/,
    observe: (scene) => regionsWith(scene, scene.id, REGIONS),
    states: [
      [
        { ...shape, Replicas: [{ Region: "us-east-1", Tags: FIRST_TAGS }, { Region: "eu-west-1" }] },
        ["us-east-1", "eu-west-1"],
      ],
      [{ ...shape, Replicas: [{ Region: "us-east-1" }, { Region: "us-west-2" }] }, ["us-east-1", "us-west-2"]],
    ],
  },
  {
    type: "Custom::DynamoDBReplica",
    needs: { Table: needed("DynamoDB::Table", { ...shape, TableName: "orders" }) },
    ref: /^orders-(eu-west-1|us-west-2)$/,
    replaces: true,
    note: /does not copy items/,
    observe: (scene) => regionsWith(scene, "orders", [scene.id.replace("orders-", "")]),
    states: [
      [replica("eu-west-1"), ["eu-west-1"]],
      [replica("us-west-2"), ["us-west-2"]],
    ],
  },
] satisfies Case[];
