import { setTimeout as sleep } from "node:timers/promises";
import type { DescribeSecretResponse, RotationRulesType, SecretsManager } from "@aws-sdk/client-secrets-manager";
import { isDeepEqual } from "../../../common/equality.js";
import type { JsonObject } from "../../../common/json.js";
import { isTrue, textAt } from "../../../common/values.js";
import { digest } from "../../../crds/names.js";
import { builtIn } from "../../built-in/provisioner.js";
import { secretsManagerClient } from "../../live/clients.js";
import { hasNoTemplate, isAdopted } from "../../live/ownership.js";
import { readBack } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { secretsWith } from "./listings.js";
import { OwnerTag, provisionedOn } from "./owner-tag.js";

const SETTLE_MS = 20_000;
const POLL_MS = 250;

/** Why nothing here can rotate the secret, if that is so. */
function noteFor(properties: JsonObject, { Name = "", RotationLambdaARN }: DescribeSecretResponse): string | undefined {
  if (properties.RotationLambdaARN) return undefined;
  if (properties.HostedRotationLambda)
    return "The secret is not rotated: AWS's hosted rotation functions do not run here. Give a RotationLambdaARN.";
  const isManaged =
    properties.ExternalSecretRotationRoleArn !== undefined || (/^\w+!/.test(Name) && !RotationLambdaARN);
  return isManaged ? "The secret is not rotated: only rotation by a function of your own runs here." : undefined;
}

function versionWith({ VersionIdsToStages = {} }: DescribeSecretResponse, stage: string): string | undefined {
  return Object.entries(VersionIdsToStages).find(([, stages]) => stages.includes(stage))?.[0];
}

function isRotating(secret: DescribeSecretResponse): boolean {
  return ![undefined, versionWith(secret, "AWSCURRENT")].includes(versionWith(secret, "AWSPENDING"));
}

/** A rollback can follow at once. It would be refused while a rotation runs, or leave that half done. */
async function settled(client: SecretsManager, SecretId: string): Promise<DescribeSecretResponse> {
  const deadline = Date.now() + SETTLE_MS;
  for (;;) {
    const secret = await client.describeSecret({ SecretId });
    if (!isRotating(secret) || Date.now() >= deadline) return secret;
    await sleep(POLL_MS);
  }
}

async function rotate(
  client: SecretsManager,
  { properties, seed }: Target,
  secret: DescribeSecretResponse,
): Promise<void> {
  const RotationLambdaARN = textAt(properties, "RotationLambdaARN");
  const RotationRules = properties.RotationRules as RotationRulesType | undefined;
  const isInPlace =
    secret.RotationEnabled &&
    secret.RotationLambdaARN === RotationLambdaARN &&
    isDeepEqual(secret.RotationRules, RotationRules, Object.is);
  // So an update that a failed rotation has blocked can be rolled back.
  if (isInPlace && isRotating(secret)) return;
  await client.rotateSecret({
    ...{ SecretId: secret.ARN, RotationLambdaARN, RotationRules },
    RotateImmediately: isTrue(properties.RotateImmediatelyOnUpdate ?? true),
    ClientRequestToken: digest(JSON.stringify([seed, properties, versionWith(secret, "AWSCURRENT")]), 32),
  });
}

async function put(client: SecretsManager, target: Target, previous?: JsonObject): Promise<Provisioned> {
  const ownerTag = new OwnerTag(client, target, "rotation");
  const secret = await ownerTag.secret();
  const SecretId = secret.arn;
  const note = noteFor(target.properties, await client.describeSecret({ SecretId }));
  if (note === undefined) await rotate(client, target, await settled(client, SecretId));
  else if (previous?.RotationLambdaARN) await client.cancelRotateSecret({ SecretId });
  // As on AWS, the newest schedule takes the secret over. Deleting an older one then leaves the rotation alone.
  await ownerTag.take(secret, {});
  return provisionedOn(secret, note);
}

export const rotationSchedule = builtIn({
  client: secretsManagerClient,
  discover: secretsWith((_, { RotationEnabled }) => Promise.resolve(RotationEnabled)),
  create: (client, target) => put(client, target),
  update: put,
  async inspect(client, target) {
    const secret = await new OwnerTag(client, target, "rotation").ownedSecret();
    if (!secret) return undefined;
    const described = await client.describeSecret({ SecretId: secret.arn });
    if (hasNoTemplate(target) && isAdopted(target) && !described.RotationEnabled) return undefined;
    if (noteFor(target.properties, described)) return { ...provisionedOn(secret), properties: {} };
    const { RotationEnabled, RotationLambdaARN, RotationRules } = described;
    const properties = readBack(target, { RotationLambdaARN, RotationRules });
    return RotationEnabled ? { ...provisionedOn(secret), properties } : undefined;
  },
  async delete(client, target) {
    const ownerTag = new OwnerTag(client, target, "rotation");
    const secret = await ownerTag.ownedSecret();
    if (!secret) return;
    await settled(client, secret.arn);
    await client.cancelRotateSecret({ SecretId: secret.arn });
    await client.untagResource({ SecretId: secret.arn, TagKeys: [ownerTag.key] });
  },
});
