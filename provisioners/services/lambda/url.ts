import type { CreateFunctionUrlConfigRequest, FunctionUrlConfig } from "@aws-sdk/client-lambda";
import { partProvisioner } from "./part.js";

type Properties = Omit<CreateFunctionUrlConfigRequest, "FunctionName"> & { TargetFunctionArn: string };

function requestFor({ TargetFunctionArn, Qualifier, ...settings }: Properties): CreateFunctionUrlConfigRequest {
  return { ...settings, FunctionName: TargetFunctionArn, Qualifier: Qualifier || undefined };
}

export const lambdaUrl = partProvisioner<
  Properties,
  Pick<FunctionUrlConfig, "FunctionArn" | "FunctionUrl" | "InvokeMode">
>({
  find: (lambda, properties) => lambda.getFunctionUrlConfig(requestFor(properties)),
  create: (lambda, properties) => lambda.createFunctionUrlConfig(requestFor(properties)),
  update: (lambda, properties) =>
    lambda.updateFunctionUrlConfig({ Cors: {}, InvokeMode: "BUFFERED", ...requestFor(properties) }),
  remove: (lambda, properties) => lambda.deleteFunctionUrlConfig(requestFor(properties)),
  readable: ["AuthType", "Cors", "InvokeMode"],
  describe: ({ FunctionArn = "", FunctionUrl = "", InvokeMode }) => ({
    physicalId: FunctionArn,
    attributes: { FunctionArn, FunctionUrl },
    note: InvokeMode === "RESPONSE_STREAM" ? "Responses are not streamed, and a streaming handler fails." : undefined,
  }),
});
