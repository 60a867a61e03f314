import type { SecretsManager } from "@aws-sdk/client-secrets-manager";
import type { JsonObject } from "../../../common/json.js";
import { isTrue } from "../../../common/values.js";
import { textOrJson } from "../../backend/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import { secretsManagerClient } from "../../live/clients.js";
import { handlerError } from "../../live/errors.js";
import { readBack } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { secretsWith } from "./listings.js";
import { OwnerTag, provisionedOn } from "./owner-tag.js";

async function put(client: SecretsManager, target: Target, previous?: JsonObject): Promise<Provisioned> {
  const ownerTag = new OwnerTag(client, target, "policy");
  const secret = await ownerTag.secret();
  const exists = (await client.getResourcePolicy({ SecretId: secret.arn })).ResourcePolicy !== undefined;
  if (previous && !exists) throw handlerError(`The secret ${secret.arn} has no resource policy.`, "NotFound");
  if (!previous && exists && !ownerTag.isSetOn(secret)) throw ownerTag.conflict(secret);
  await ownerTag.take(secret, previous);
  const { ResourcePolicy: policy, BlockPublicPolicy } = target.properties;
  await client.putResourcePolicy({
    SecretId: secret.arn,
    ResourcePolicy: textOrJson(policy),
    BlockPublicPolicy: isTrue(BlockPublicPolicy),
  });
  return provisionedOn(secret);
}

export const secretResourcePolicy = builtIn({
  client: secretsManagerClient,
  discover: secretsWith(async (client, { ARN }) => (await client.getResourcePolicy({ SecretId: ARN })).ResourcePolicy),
  create: (client, target) => put(client, target),
  update: put,
  async inspect(client, target) {
    const secret = await new OwnerTag(client, target, "policy").ownedSecret();
    const { ResourcePolicy } = secret ? await client.getResourcePolicy({ SecretId: secret.arn }) : {};
    return secret && ResourcePolicy
      ? { ...provisionedOn(secret), properties: readBack(target, { ResourcePolicy }) }
      : undefined;
  },
  async delete(client, target) {
    const ownerTag = new OwnerTag(client, target, "policy");
    const secret = await ownerTag.ownedSecret();
    if (!secret) return;
    await client.deleteResourcePolicy({ SecretId: secret.arn });
    await client.untagResource({ SecretId: secret.arn, TagKeys: [ownerTag.key] });
  },
});
