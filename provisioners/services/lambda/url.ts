import type { CreateFunctionUrlConfigRequest, FunctionUrlConfig, Lambda } from "@aws-sdk/client-lambda";
import { builtIn } from "../../built-in/provisioner.js";
import { readEach } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listUrls } from "./listings.js";

type Properties = Omit<CreateFunctionUrlConfigRequest, "FunctionName"> & { TargetFunctionArn: string };
type UrlConfig = Pick<FunctionUrlConfig, "FunctionArn" | "FunctionUrl">;

function requestFor(target: Target): CreateFunctionUrlConfigRequest {
  const { TargetFunctionArn, Qualifier, ...settings } = checkedProperties(target) as Properties;
  return { ...settings, FunctionName: TargetFunctionArn, Qualifier: Qualifier || undefined };
}

const find = (lambda: Lambda, target: Target): Promise<UrlConfig> => lambda.getFunctionUrlConfig(requestFor(target));

function describe({ FunctionArn = "", FunctionUrl = "" }: UrlConfig): Provisioned {
  return { physicalId: FunctionArn, attributes: { FunctionArn, FunctionUrl } };
}

export const lambdaUrl = builtIn({
  client: ownerScopedClient,
  discover: listUrls,
  create: async (lambda, target) =>
    describe((await ifFound(find(lambda, target))) ?? (await lambda.createFunctionUrlConfig(requestFor(target)))),
  update: async (lambda, target) =>
    describe(await lambda.updateFunctionUrlConfig({ Cors: {}, InvokeMode: "BUFFERED", ...requestFor(target) })),
  async inspect(lambda, target) {
    const url = await ifExists(find(lambda, target));
    return url && { ...describe(url), properties: readEach(target, url, ["AuthType", "Cors", "InvokeMode"]) };
  },
  async delete(lambda, target) {
    if (await ifExists(find(lambda, target))) await ifFound(lambda.deleteFunctionUrlConfig(requestFor(target)));
  },
});
