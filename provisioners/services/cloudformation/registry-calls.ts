// The registry's calls that several of its resource types share.
import type * as api from "@aws-sdk/client-cloudformation";
import { type JsonObject, parsedIfJson } from "../../../common/json.js";
import type { Location } from "../../../common/regions.js";
import { asMap, textAt } from "../../../common/values.js";
import type { Connection } from "../../live/connection.js";
import { ignoring } from "../../live/errors.js";
import { every } from "../../live/listing.js";
import { cloudFormationClient } from "./client.js";

export const GONE = ["TypeNotFoundException"];

/** Undefined for what has been deregistered or deactivated, too. */
export async function describeLive(cfn: api.CloudFormation, Arn = ""): Promise<api.DescribeTypeOutput | undefined> {
  const found = Arn.startsWith("arn:") ? await ignoring(GONE, cfn.describeType({ Arn })) : undefined;
  return found?.DeprecatedStatus === "LIVE" ? found : undefined;
}

export async function configurationAt(
  cfn: api.CloudFormation,
  identifier: api.TypeConfigurationIdentifier,
): Promise<api.TypeConfigurationDetails | undefined> {
  return (await cfn.batchDescribeTypeConfigurations({ TypeConfigurationIdentifiers: [identifier] }))
    .TypeConfigurations?.[0];
}

export function hookConfigurationIn(text = ""): JsonObject {
  return asMap(asMap(asMap(parsedIfJson(text)).CloudFormationConfiguration).HookConfiguration);
}

export function hookDocumentOf(HookConfiguration: object): string {
  return JSON.stringify({ CloudFormationConfiguration: { HookConfiguration } });
}

export function loggingOf(properties: JsonObject): api.LoggingConfig | undefined {
  const [LogGroupName, LogRoleArn] = ["LogGroupName", "LogRoleArn"].map((name) =>
    textAt(properties, `LoggingConfig.${name}`),
  );
  return (LogGroupName ?? LogRoleArn) ? { LogGroupName, LogRoleArn } : undefined;
}

export async function privateTypes(
  connection: Connection,
  location: Location,
  input: api.ListTypesInput,
): Promise<api.TypeSummary[]> {
  const cfn = await cloudFormationClient(connection, location);
  return every(cfn, "listTypes", "TypeSummaries", { ...input, Visibility: "PRIVATE" });
}
