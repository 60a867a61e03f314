// A stack whose failure lies two levels down, in a function's log.
import { S3 } from "@aws-sdk/client-s3";
import { type Account, bodyOf, parameters } from "./account.js";

export const PASSWORD = "hunter2-hunter2";
export const LOGGED = 'relation "orders" already exists';

const MIGRATE = `
const response = require("cfn-response");
exports.handler = (event, context) => {
  if (event.RequestType === "Delete") return response.send(event, context, "SUCCESS", {});
  console.log("connecting as admin with", event.ResourceProperties.Password);
  console.log("applying 0007_add_orders.sql");
  console.error('${LOGGED}');
  return fetch(event.ResponseURL, { method: "PUT", body: JSON.stringify({
    ...event, ResourceProperties: undefined, Status: "FAILED", PhysicalResourceId: "schema", Reason: "Migration 0007 failed",
  }) }).then(() => undefined);
};`;

export async function startFailingShop(account: Account, StackName = "shop") {
  const s3 = account.client(S3);
  const Bucket = `templates-${account.id}`;
  await s3.createBucket({ Bucket });
  const Parameters = { Password: { Type: "String", NoEcho: true } };
  const Password = { Ref: "Password" };
  const nested = async (Key: string, Resources: object, DependsOn: string[] = []) => {
    await s3.putObject({ Bucket, Key, Body: bodyOf({ Parameters, Resources }) });
    const TemplateURL = `https://${Bucket}.s3.amazonaws.com/${Key}`;
    return { Type: "AWS::CloudFormation::Stack", DependsOn, Properties: { TemplateURL, Parameters: { Password } } };
  };
  const Role = `arn:aws:iam::${account.id}:role/migrate`;
  const Schema = await nested("schema", {
    Migrate: {
      Type: "AWS::Lambda::Function",
      Properties: {
        FunctionName: "migrate",
        Role,
        Runtime: "nodejs20.x",
        Handler: "index.handler",
        Timeout: 30,
        Code: { ZipFile: MIGRATE },
      },
    },
    Migration: { Type: "Custom::Migration", Properties: { ServiceToken: { "Fn::GetAtt": "Migrate.Arn" }, Password } },
  });
  const Resources = {
    Assets: { Type: "AWS::S3::Bucket" },
    Orders: { Type: "AWS::SQS::Queue" },
    Alerts: { Type: "AWS::SNS::Topic" },
    OrdersUrl: { Type: "AWS::SSM::Parameter", Properties: { Type: "String", Value: { Ref: "Orders" } } },
    Network: await nested("network", { Vpc: { Type: "AWS::EC2::VPC", Properties: { CidrBlock: "10.0.0.0/16" } } }),
    Database: await nested("database", { Schema }, ["Network"]),
  };
  const TemplateBody = bodyOf({ Description: "The web shop", Parameters, Resources });
  await account.cfn.createStack({ StackName, TemplateBody, Parameters: parameters({ Password: PASSWORD }) });
}
