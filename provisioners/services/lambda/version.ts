import type {
  FunctionConfiguration,
  Lambda,
  PublishVersionRequest,
  PutRuntimeManagementConfigRequest,
} from "@aws-sdk/client-lambda";
import { builtIn } from "../../built-in/provisioner.js";
import { handlerError } from "../../live/errors.js";
import { noEffectNote } from "../../live/no-effect.js";
import { hasNoTemplate, isAdopted } from "../../live/ownership.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listVersions } from "./listings.js";
import { type Address, putProvisioned, readProvisioned } from "./provisioned-concurrency.js";

const requestFor = (target: Target): PublishVersionRequest => checkedProperties(target) as PublishVersionRequest;

/** Unless the version was adopted, the client lists only the one that this target published. */
async function find(lambda: Lambda, target: Target): Promise<FunctionConfiguration | undefined> {
  if (isAdopted(target)) {
    const arn = target.physicalId ?? "";
    return /:function:[^:]+:\d+$/.test(arn) ? lambda.getFunctionConfiguration({ FunctionName: arn }) : undefined;
  }
  return (await lambda.listVersionsByFunction({ FunctionName: requestFor(target).FunctionName })).Versions?.[0];
}

async function publish(lambda: Lambda, target: Target): Promise<FunctionConfiguration> {
  const { Version = "" } = await lambda.publishVersion(requestFor(target));
  // If the function has not changed, Lambda returns its last version, which is not ours.
  const published = await find(lambda, target);
  if (published) return published;
  const message = `A version for this Lambda function exists ( ${Version} ). Modify the function to create a new version.`;
  throw handlerError(message, "AlreadyExists");
}

const addressOf = ({ FunctionName, Version }: FunctionConfiguration): Address => ({ FunctionName, Qualifier: Version });

function describe({ FunctionArn = "", Version = "" }: FunctionConfiguration): Provisioned {
  return { physicalId: FunctionArn, attributes: { FunctionArn, Version } };
}

export const lambdaVersion = builtIn({
  client: ownerScopedClient,
  discover: listVersions,
  async create(lambda, target) {
    const { properties } = target;
    const version = (await ifFound(find(lambda, target))) ?? (await publish(lambda, target));
    await putProvisioned(lambda, addressOf(version), properties);
    const policy = properties.RuntimePolicy as Pick<PutRuntimeManagementConfigRequest, "UpdateRuntimeOn"> | undefined;
    if (policy) await lambda.putRuntimeManagementConfig({ ...policy, ...addressOf(version) });
    return { ...describe(version), note: noEffectNote(properties, ["FunctionScalingConfig"]) };
  },
  async inspect(lambda, target) {
    const version = await ifExists(find(lambda, target));
    if (!version) return undefined;
    const provisioned = await readProvisioned(lambda, addressOf(version), target.properties);
    const settings = hasNoTemplate(target) && version.Description && { Description: version.Description };
    return { ...describe(version), properties: { ...settings, ...provisioned } };
  },
  async delete(lambda, target) {
    const version = await ifExists(find(lambda, target));
    if (version) await ifFound(lambda.deleteFunction({ FunctionName: version.FunctionArn }));
  },
});
