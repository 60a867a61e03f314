import type { FunctionEventInvokeConfig, PutFunctionEventInvokeConfigRequest } from "@aws-sdk/client-lambda";
import { deadEnds, inertNote } from "./notes.js";
import { partProvisioner, resourceOf } from "./part.js";

const DESTINATIONS = ["OnSuccess", "OnFailure"].map((outcome) => `DestinationConfig.${outcome}.Destination`);

export const eventInvokeConfig = partProvisioner<PutFunctionEventInvokeConfigRequest, FunctionEventInvokeConfig>({
  find: (lambda, properties) => lambda.getFunctionEventInvokeConfig(properties),
  create: (lambda, properties) => lambda.putFunctionEventInvokeConfig(properties),
  update: (lambda, properties) => lambda.putFunctionEventInvokeConfig(properties),
  remove: (lambda, properties) => lambda.deleteFunctionEventInvokeConfig(properties),
  readable: ["DestinationConfig", "MaximumEventAgeInSeconds", "MaximumRetryAttempts"],
  describe: (_made, target, connection) => ({
    physicalId: resourceOf(target).ref,
    attributes: {},
    note: inertNote(target.properties, deadEnds(connection, target.properties, DESTINATIONS)),
  }),
});
