import type { Lambda, LayerVersionsListItem, PublishLayerVersionRequest } from "@aws-sdk/client-lambda";
import { without } from "../../../common/records.js";
import { builtIn } from "../../built-in/provisioner.js";
import { hasNoTemplate, isAdopted } from "../../live/ownership.js";
import { readBack } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listLayerVersions } from "./listings.js";

function requestFor(target: Target): PublishLayerVersionRequest {
  const properties = checkedProperties(target) as PublishLayerVersionRequest;
  return { ...properties, LayerName: properties.LayerName || target.logicalId };
}

/** Unless the version was adopted, the client lists only the one that this target published. */
async function find(lambda: Lambda, target: Target): Promise<LayerVersionsListItem | undefined> {
  if (isAdopted(target)) return lambda.getLayerVersionByArn({ Arn: target.physicalId });
  return (await lambda.listLayerVersions({ LayerName: requestFor(target).LayerName })).LayerVersions?.[0];
}

function describe({ LayerVersionArn = "" }: LayerVersionsListItem): Provisioned {
  return { physicalId: LayerVersionArn, attributes: { LayerVersionArn } };
}

export const layerVersion = builtIn({
  client: ownerScopedClient,
  discover: listLayerVersions,
  create: async (lambda, target) =>
    describe((await ifFound(find(lambda, target))) ?? (await lambda.publishLayerVersion(requestFor(target)))),
  async inspect(lambda, target) {
    const version = await ifExists(find(lambda, target));
    return (
      version && {
        ...describe(version),
        properties: hasNoTemplate(target) ? without(readBack(target, version), ["Content"]) : {},
      }
    );
  },
  async delete(lambda, target) {
    const version = await ifExists(find(lambda, target));
    if (!version) return;
    const { LayerVersionArn = "", Version: VersionNumber } = version;
    await ifFound(lambda.deleteLayerVersion({ LayerName: LayerVersionArn.replace(/:\d+$/, ""), VersionNumber }));
  },
});
