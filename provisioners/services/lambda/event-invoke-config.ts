import type { FunctionEventInvokeConfig, Lambda, PutFunctionEventInvokeConfigRequest } from "@aws-sdk/client-lambda";
import { builtIn } from "../../built-in/provisioner.js";
import type { Connection } from "../../live/connection.js";
import { readEach } from "../../live/read-back.js";
import { noEffectNote } from "../../live/no-effect.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { describeResource } from "../../recorded/resource.js";
import { typeModel } from "../../registry/type-model.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listInvokeConfigs } from "./listings.js";
import { undeliverablePaths } from "./notes.js";

const DESTINATIONS = ["OnSuccess", "OnFailure"].map((outcome) => `DestinationConfig.${outcome}.Destination`);
const READABLE = ["DestinationConfig", "MaximumEventAgeInSeconds", "MaximumRetryAttempts"];

const requestFor = (target: Target): PutFunctionEventInvokeConfigRequest =>
  checkedProperties(target) as PutFunctionEventInvokeConfigRequest;

const find = (lambda: Lambda, target: Target): Promise<FunctionEventInvokeConfig> =>
  lambda.getFunctionEventInvokeConfig(requestFor(target));

function describe(target: Target, connection: Connection): Provisioned {
  const note = noEffectNote(target.properties, undeliverablePaths(connection, target.properties, DESTINATIONS));
  return { physicalId: describeResource(target, typeModel(target.type)).ref, attributes: {}, note };
}

export const eventInvokeConfig = builtIn({
  client: ownerScopedClient,
  discover: listInvokeConfigs,
  async create(lambda, target, connection) {
    if (!(await ifFound(find(lambda, target)))) await lambda.putFunctionEventInvokeConfig(requestFor(target));
    return describe(target, connection);
  },
  async update(lambda, target, _previous, connection) {
    await lambda.putFunctionEventInvokeConfig(requestFor(target));
    return describe(target, connection);
  },
  async inspect(lambda, target, connection) {
    const config = await ifExists(find(lambda, target));
    return config && { ...describe(target, connection), properties: readEach(target, config, READABLE) };
  },
  async delete(lambda, target) {
    if (await ifExists(find(lambda, target))) await ifFound(lambda.deleteFunctionEventInvokeConfig(requestFor(target)));
  },
});
