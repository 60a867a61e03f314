import type { DynamoDB } from "@aws-sdk/client-dynamodb";
import { backendClient } from "../../api-gateway/backend/own-calls.js";
import { type AccessRules, actionNamed, type ApiCall } from "../../api-gateway/iam/calls.js";
import { guardFrom, type Need, tagsIn } from "../../api-gateway/iam/rules.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { regionalArn } from "../../common/arns.js";
import type { ConditionKeys } from "../../common/iam/patterns.js";
import type { JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asMap, asText, objectsIn, textAt } from "../../common/values.js";

/** A transaction has no action of its own. Each of its parts needs one. */
const IN_TRANSACTION: Record<string, string> = {
  ConditionCheck: "ConditionCheckItem",
  Delete: "DeleteItem",
  Get: "GetItem",
  Put: "PutItem",
  Update: "UpdateItem",
};

async function clientOf(context: RequestContext): Promise<DynamoDB> {
  return backendClient(context, "dynamodb", (await import("@aws-sdk/client-dynamodb")).DynamoDB);
}

function tableArn({ location }: RequestContext, table: string): string {
  return table.startsWith("arn:") ? table : regionalArn(location, "dynamodb", `table/${table}`);
}

/** The partition key that a request for one item, or a query, names. */
function leadingKeyIn(request: JsonObject, attribute: string): string | undefined {
  const names = asMap(request.ExpressionAttributeNames);
  const terms = [...(textAt(request, "KeyConditionExpression") ?? "").matchAll(/(?<![#\w])(#?\w+)\s*=\s*(:\w+)/g)];
  const [, , placeholder = ""] = terms.find(([, name = ""]) => (own(names, name) ?? name) === attribute) ?? [];
  const value =
    own(asMap(request.Key ?? request.Item), attribute) ?? own(asMap(request.ExpressionAttributeValues), placeholder);
  return asText(Object.values(asMap(value))[0]);
}

async function leadingKeys(context: RequestContext, table: string, requests: JsonObject[]): Promise<ConditionKeys> {
  const attribute = await context.iam.cache.read(context, "resources", `key of ${table}`, async (own) => {
    const { Table } = await (await clientOf(own)).describeTable({ TableName: table.replace(/.*\//, "") });
    return Table?.KeySchema?.find(({ KeyType }) => KeyType === "HASH")?.AttributeName ?? "";
  });
  const values = requests.map((request) => leadingKeyIn(request, attribute));
  return values.every((value) => value !== undefined) ? { "dynamodb:leadingkeys": values } : {};
}

function onTable(context: RequestContext, name: string, table: string, requests: JsonObject[]): Need {
  const [action, resource] = [actionNamed("dynamodb", name), tableArn(context, table)];
  const index = textAt(requests[0] ?? {}, "IndexName");
  if (index !== undefined) return { action, resource: `${resource}/index/${index}` };
  return {
    action,
    resource,
    costlyKeys: { name: "dynamodb:LeadingKeys", read: () => leadingKeys(context, resource, requests) },
  };
}

function ofBatch({ name, input, context }: ApiCall): Need[] {
  return Object.entries(asMap(input.RequestItems)).map(([table, asked]) => {
    const requests = Array.isArray(asked)
      ? objectsIn(asked).map((one) => asMap(one.PutRequest ?? one.DeleteRequest))
      : objectsIn(asMap(asked).Keys).map((Key) => ({ Key }));
    return onTable(context, name, table, requests);
  });
}

function ofTransaction({ input, context }: ApiCall): Need[] {
  return objectsIn(input.TransactItems)
    .flatMap((item) => Object.entries(item))
    .map(([kind, part]) =>
      onTable(context, own(IN_TRANSACTION, kind) ?? "", textAt(asMap(part), "TableName") ?? "", [asMap(part)]),
    );
}

function ofStatement(context: RequestContext, statement: string): Need {
  const [, verb = ""] = /^\s*(\w+)/.exec(statement) ?? [];
  const [, table] = /\b(?:from|into|update)\s+"?([\w.-]+)/i.exec(statement) ?? [];
  const action = actionNamed("dynamodb", `PartiQL${verb}`);
  // It may be for one of the table's indexes.
  return table ? { action, resource: tableArn(context, table.replace(/\..*/, "")), isPartial: true } : { action };
}

export const dynamoDbAccess: AccessRules = {
  needs(call) {
    const { name, input, context } = call;
    if (name === "DescribeEndpoints") return [];
    if (name.includes("Execute"))
      return objectsIn(input.Statements ?? input.TransactStatements ?? [input]).map((one) =>
        ofStatement(context, textAt(one, "Statement") ?? ""),
      );
    if (name.startsWith("Batch")) return ofBatch(call);
    if (name.startsWith("Transact")) return ofTransaction(call);
    const table = /Backup|^List(Streams|Contributor)/.test(name) ? undefined : textAt(input, "TableName");
    if (table !== undefined) return [onTable(context, name, table, [input])];
    return [
      { action: actionNamed("dynamodb", name), resource: textAt(input, "StreamArn") ?? textAt(input, "ResourceArn") },
    ];
  },
  holderOf: (arn) => arn.replace(/\/index\/.*/, ""),
  guardOf: async (context, ResourceArn) =>
    guardFrom(ResourceArn, (await (await clientOf(context)).getResourcePolicy({ ResourceArn })).Policy),
  tagsOf: async (context, ResourceArn) =>
    tagsIn((await (await clientOf(context)).listTagsOfResource({ ResourceArn })).Tags),
  changesPolicies: /^(CreateTable|DeleteTable|(Put|Delete)ResourcePolicy)$/,
};
