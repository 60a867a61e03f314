import type { AddLayerVersionPermissionRequest, AddPermissionRequest } from "@aws-sdk/client-lambda";
import type { Provisioned, Target } from "../../provisioner.js";
import { partProvisioner, resourceOf } from "./part.js";

function describe(_statementId: string, target: Target): Provisioned {
  const { ref } = resourceOf(target);
  return { physicalId: ref, attributes: { Id: ref } };
}

/** The owner's client is refused a policy that has no statement of its own. */
export const lambdaPermission = partProvisioner<AddPermissionRequest, string>({
  async find(lambda, { FunctionName }, target) {
    await lambda.getPolicy({ FunctionName });
    return resourceOf(target).name;
  },
  async create(lambda, properties, target) {
    const StatementId = resourceOf(target).name;
    await lambda.addPermission({ ...properties, StatementId });
    return StatementId;
  },
  remove: (lambda, { FunctionName }, StatementId) => lambda.removePermission({ FunctionName, StatementId }),
  describe,
});

type LayerProperties = AddLayerVersionPermissionRequest & { LayerVersionArn: string };

function layerOf({ LayerVersionArn }: LayerProperties): { LayerName: string; VersionNumber: number } {
  const [, LayerName = LayerVersionArn, number = "0"] = /^(.+):(\d{1,9})$/.exec(LayerVersionArn) ?? [];
  return { LayerName, VersionNumber: Number(number) };
}

export const layerVersionPermission = partProvisioner<LayerProperties, string>({
  async find(lambda, properties, target) {
    await lambda.getLayerVersionPolicy(layerOf(properties));
    return resourceOf(target).name;
  },
  async create(lambda, properties, target) {
    const StatementId = resourceOf(target).name;
    await lambda.addLayerVersionPermission({ ...properties, ...layerOf(properties), StatementId });
    return StatementId;
  },
  remove: (lambda, properties, StatementId) =>
    lambda.removeLayerVersionPermission({ ...layerOf(properties), StatementId }),
  describe,
});
