import type { AliasConfiguration, CreateAliasRequest, Lambda } from "@aws-sdk/client-lambda";
import { builtIn } from "../../built-in/provisioner.js";
import { readEach } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listAliases } from "./listings.js";
import { type Address, putProvisioned, readProvisioned } from "./provisioned-concurrency.js";

interface Properties extends Omit<CreateAliasRequest, "RoutingConfig"> {
  RoutingConfig?: { AdditionalVersionWeights?: { FunctionVersion: string; FunctionWeight: number }[] };
}

function requestFor(target: Target): CreateAliasRequest {
  const { RoutingConfig, Description = "", ...rest } = checkedProperties(target) as Properties;
  const weights = RoutingConfig?.AdditionalVersionWeights ?? [];
  const AdditionalVersionWeights = Object.fromEntries(weights.map((one) => [one.FunctionVersion, one.FunctionWeight]));
  return { ...rest, Description, RoutingConfig: { AdditionalVersionWeights } };
}

function addressOf(target: Target): Address {
  const { FunctionName, Name } = requestFor(target);
  return { FunctionName, Qualifier: Name };
}

const find = (lambda: Lambda, target: Target): Promise<AliasConfiguration> => lambda.getAlias(requestFor(target));

function describe({ AliasArn = "" }: AliasConfiguration): Provisioned {
  return { physicalId: AliasArn, attributes: { AliasArn } };
}

export const lambdaAlias = builtIn({
  client: ownerScopedClient,
  discover: listAliases,
  async create(lambda, target) {
    const alias = (await ifFound(find(lambda, target))) ?? (await lambda.createAlias(requestFor(target)));
    await putProvisioned(lambda, addressOf(target), target.properties);
    return describe(alias);
  },
  async update(lambda, target, previous) {
    // It goes first, since the alias may be moving to a version that cannot have it.
    if (previous.ProvisionedConcurrencyConfig) await lambda.deleteProvisionedConcurrencyConfig(addressOf(target));
    const alias = await lambda.updateAlias(requestFor(target));
    await putProvisioned(lambda, addressOf(target), target.properties);
    return describe(alias);
  },
  async inspect(lambda, target) {
    const alias = await ifExists(find(lambda, target));
    if (!alias) return undefined;
    const AdditionalVersionWeights = Object.entries(alias.RoutingConfig?.AdditionalVersionWeights ?? {}).map(
      ([FunctionVersion, FunctionWeight]) => ({ FunctionVersion, FunctionWeight }),
    );
    const description = { ...alias, RoutingConfig: { AdditionalVersionWeights } };
    const properties = readEach(target, description, ["Description", "FunctionVersion", "RoutingConfig"]);
    const provisioned = await readProvisioned(lambda, addressOf(target), target.properties);
    return { ...describe(alias), properties: { ...properties, ...provisioned } };
  },
  async delete(lambda, target) {
    if (await ifExists(find(lambda, target))) await ifFound(lambda.deleteAlias(requestFor(target)));
  },
});
