import type { FunctionEventInvokeConfig, PutFunctionEventInvokeConfigRequest } from "@aws-sdk/client-lambda";
import { describeResource } from "../../recorded/resource.js";
import { typeModel } from "../../registry/type-model.js";
import { deadEnds, inertNote } from "./notes.js";
import { partProvisioner } from "./part.js";

const DESTINATIONS = ["OnSuccess", "OnFailure"].map((outcome) => `DestinationConfig.${outcome}.Destination`);

export const eventInvokeConfig = partProvisioner<PutFunctionEventInvokeConfigRequest, FunctionEventInvokeConfig>({
  find: (lambda, properties) => lambda.getFunctionEventInvokeConfig(properties),
  create: (lambda, properties) => lambda.putFunctionEventInvokeConfig(properties),
  update: (lambda, properties) => lambda.putFunctionEventInvokeConfig(properties),
  remove: (lambda, properties) => lambda.deleteFunctionEventInvokeConfig(properties),
  readable: ["DestinationConfig", "MaximumEventAgeInSeconds", "MaximumRetryAttempts"],
  describe: (_made, target, connection) => ({
    physicalId: describeResource(target, typeModel(target.type)).ref,
    attributes: {},
    note: inertNote(target.properties, deadEnds(connection, target.properties, DESTINATIONS)),
  }),
});
