import type { Tier } from "../crds/schemas/cloud-resource.js";
import { BACKEND_TYPES } from "./backend/types.js";
import { CREDENTIALS, RESTORABLE } from "./databases/kinds.js";
import { withManagedPassword } from "./databases/managed-password.js";
import { withRestoring } from "./databases/restoring.js";
import { type Connection, hasBackend } from "./live/connection.js";
import { type Provisioner, ProvisioningError } from "./provisioner.js";
import { recordedProvisioner } from "./recorded/provisioner.js";
import { LAMBDA_PROVISIONERS } from "./services/lambda/index.js";
import { ORGANIZATIONS_PROVISIONERS } from "./services/organizations/live.js";
import { bucketPolicyProvisioner } from "./services/s3/bucket-policy-provisioner.js";
import { bucketProvisioner } from "./services/s3/bucket-provisioner.js";
import { secretResourcePolicy } from "./services/secretsmanager/resource-policy.js";
import { secret } from "./services/secretsmanager/secret.js";
import { secretTargetAttachment } from "./services/secretsmanager/target-attachment.js";
import { ssmParameter } from "./services/ssm/parameter.js";
import { snapshotProvisioner, workloadProvisioner } from "./workloads/provisioner.js";
import { WORKLOAD_TYPES } from "./workloads/types.js";

const MACRO = "AWS::CloudFormation::Macro";

/** The types that have a built-in service behind them. */
export const BUILT_IN = new Map<string, (connection: Connection) => Provisioner>([
  // The operator finds a macro by its record, so that is all it takes.
  [MACRO, () => ({ ...recordedProvisioner(MACRO), tier: "built-in" })],
  ...LAMBDA_PROVISIONERS,
  ...ORGANIZATIONS_PROVISIONERS,
  ["AWS::S3::Bucket", bucketProvisioner],
  ["AWS::S3::BucketPolicy", bucketPolicyProvisioner],
  ["AWS::SecretsManager::ResourcePolicy", secretResourcePolicy],
  ["AWS::SecretsManager::Secret", secret],
  ["AWS::SecretsManager::SecretTargetAttachment", secretTargetAttachment],
  ["AWS::SSM::Parameter", ssmParameter],
]);

function inBackend(typeName: string, connection: Connection, tier: Tier | undefined): Provisioner | undefined {
  const type = BACKEND_TYPES.get(typeName);
  if (!type) return undefined;
  if (hasBackend(connection, type.signingName)) return type.provisioner(connection, typeName);
  if (tier !== "backend") return undefined;
  const message = `Stackyard: this resource was made in a backend, and there is none for ${type.signingName} now.`;
  const refuse = (): Promise<never> => Promise.reject(new ProvisioningError(message));
  return { tier, create: refuse, update: refuse, delete: () => Promise.resolve() };
}

function listed(typeName: string, connection: Connection, tier: Tier | undefined): Provisioner {
  if (tier === "recorded") return recordedProvisioner(typeName);
  return BUILT_IN.get(typeName)?.(connection) ?? inBackend(typeName, connection, tier) ?? recordedProvisioner(typeName);
}

function inTier(typeName: string, connection: Connection, tier: Tier | undefined, isInBackend: boolean): Provisioner {
  const workload = WORKLOAD_TYPES.get(typeName);
  if (tier === "workload") {
    const next = listed(typeName, connection, isInBackend ? "backend" : "recorded");
    if (!workload) return snapshotProvisioner(connection, next);
    // Its pods keep its name taken, whatever the backend has.
    return { ...workloadProvisioner(workload, connection, next), exists: undefined };
  }
  const next = listed(typeName, connection, tier);
  return workload && connection.workloads && !tier ? workloadProvisioner(workload, connection, next) : next;
}

/** A resource keeps the tier that it was made in. */
export function provisionerFor(
  typeName: string,
  connection?: Connection,
  tier?: Tier,
  isInBackend = false,
): Provisioner {
  if (!connection) return recordedProvisioner(typeName);
  const [credentials, restorable] = [CREDENTIALS.get(typeName), RESTORABLE.get(typeName)];
  const bare = inTier(typeName, connection, tier, isInBackend);
  const managed = credentials ? withManagedPassword(credentials, connection, bare) : bare;
  return restorable ? withRestoring(restorable, managed) : managed;
}
