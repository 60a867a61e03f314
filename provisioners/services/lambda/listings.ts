// Lists what belongs to functions and layers.
import type { Lambda } from "@aws-sdk/client-lambda";
import type { JsonObject } from "../../../common/json.js";
import type { Location } from "../../../common/regions.js";
import { objectsIn, textAt } from "../../../common/values.js";
import { lambdaClient } from "../../live/clients.js";
import type { Connection } from "../../live/connection.js";
import type { Discovered } from "../../live/discovery.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";
import { ifFound } from "./client.js";

type Listing = (connection: Connection, location: Location) => Promise<Discovered[]>;

const listing =
  (list: (lambda: Lambda) => Promise<Discovered[]>): Listing =>
  async (connection, location) =>
    list(await lambdaClient(connection, location));

const ofFunctions = (childrenOf: (lambda: Lambda, FunctionName: string) => Promise<Discovered[]>): Listing =>
  listing((lambda) =>
    under(valuesOf(lambda, "listFunctions", "Functions", "FunctionName"), (name) => childrenOf(lambda, name)),
  );

/** A template gives a function by its name, its ARN or the end of that. */
const functionIn = (properties: JsonObject): string => afterLast("function:", textAt(properties, "FunctionName") ?? "");

export async function statementsIn(request: Promise<{ Policy?: string }>): Promise<JsonObject[]> {
  return objectsIn((JSON.parse((await ifFound(request))?.Policy ?? "{}") as JsonObject).Statement);
}

async function versionsOf(lambda: Lambda, FunctionName: string): Promise<string[]> {
  const arns = await valuesOf(lambda, "listVersionsByFunction", "Versions", "FunctionArn", { FunctionName });
  return arns.filter((arn) => /:function:[^:]+:\d+$/.test(arn));
}

export const listAliases = ofFunctions(async (lambda, FunctionName) =>
  (await every(lambda, "listAliases", "Aliases", { FunctionName })).map(({ AliasArn = "", Name }) => ({
    identifier: AliasArn,
    properties: { FunctionName, Name },
  })),
);

export const listVersions = ofFunctions(async (lambda, FunctionName) =>
  (await versionsOf(lambda, FunctionName)).map((identifier) => ({ identifier, properties: { FunctionName } })),
);

export const listUrls = ofFunctions(async (lambda, FunctionName) => {
  const arns = await valuesOf(lambda, "listFunctionUrlConfigs", "FunctionUrlConfigs", "FunctionArn", { FunctionName });
  return arns.map((identifier) => {
    const parts = identifier.split(":");
    return { identifier, properties: { TargetFunctionArn: parts.slice(0, 7).join(":"), Qualifier: parts[7] } };
  });
});

export const listInvokeConfigs = ofFunctions(async (lambda, FunctionName) => {
  const configs = await every(lambda, "listFunctionEventInvokeConfigs", "FunctionEventInvokeConfigs", { FunctionName });
  return configs.map(({ FunctionArn = "" }) => {
    const Qualifier = FunctionArn.split(":")[7] ?? "$LATEST";
    return {
      identifier: `${FunctionName}|${Qualifier}`,
      properties: { FunctionName, Qualifier },
      isSameAs: ({ properties }) =>
        functionIn(properties).split(":")[0] === FunctionName && properties.Qualifier === Qualifier,
    };
  });
});

/** Each alias and each version has a policy of its own. */
export const listPermissions = ofFunctions(async (lambda, name) => {
  const aliases = await valuesOf(lambda, "listAliases", "Aliases", "AliasArn", { FunctionName: name });
  return under([name, ...aliases, ...(await versionsOf(lambda, name))], async (FunctionName) =>
    (await statementsIn(lambda.getPolicy({ FunctionName }))).map((statement): Discovered => {
      const id = textAt(statement, "Sid") ?? "";
      return {
        identifier: `${FunctionName}|${id}`,
        physicalId: id,
        properties: { FunctionName },
        isSameAs: ({ physicalId, properties }) =>
          physicalId === id && functionIn(properties) === functionIn({ FunctionName }),
      };
    }),
  );
});

function layerVersionsOf(lambda: Lambda): Promise<{ arn: string; LayerName: string; VersionNumber: number }[]> {
  return under(valuesOf(lambda, "listLayers", "Layers", "LayerName"), async (LayerName) =>
    (await every(lambda, "listLayerVersions", "LayerVersions", { LayerName })).map(
      ({ LayerVersionArn: arn = "", Version: VersionNumber = 0 }) => ({ arn, LayerName, VersionNumber }),
    ),
  );
}

export const listLayerVersions = listing(async (lambda) =>
  (await layerVersionsOf(lambda)).map(({ arn, LayerName }) => ({ identifier: arn, properties: { LayerName } })),
);

export const listLayerPermissions = listing((lambda) =>
  under(layerVersionsOf(lambda), async ({ arn, ...version }) =>
    (await statementsIn(lambda.getLayerVersionPolicy(version))).map((statement) => ({
      identifier: `${arn}#${textAt(statement, "Sid") ?? ""}`,
      properties: { LayerVersionArn: arn },
    })),
  ),
);
