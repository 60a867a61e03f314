import type { AliasConfiguration, CreateAliasRequest } from "@aws-sdk/client-lambda";
import { partProvisioner } from "./part.js";

interface Properties extends Omit<CreateAliasRequest, "RoutingConfig"> {
  RoutingConfig?: { AdditionalVersionWeights?: { FunctionVersion: string; FunctionWeight: number }[] };
}

function requestFor({ RoutingConfig, Description = "", ...rest }: Properties): CreateAliasRequest {
  const weights = RoutingConfig?.AdditionalVersionWeights ?? [];
  const AdditionalVersionWeights = Object.fromEntries(weights.map((one) => [one.FunctionVersion, one.FunctionWeight]));
  return { ...rest, Description, RoutingConfig: { AdditionalVersionWeights } };
}

export const lambdaAlias = partProvisioner<Properties, AliasConfiguration>({
  find: (lambda, properties) => lambda.getAlias(properties),
  create: (lambda, properties) => lambda.createAlias(requestFor(properties)),
  update: (lambda, properties) => lambda.updateAlias(requestFor(properties)),
  remove: (lambda, properties) => lambda.deleteAlias(properties),
  readable: ["Description", "FunctionVersion"],
  describe: ({ AliasArn = "" }) => ({ physicalId: AliasArn, attributes: { AliasArn } }),
});
