// The types that a built-in service stands behind.
import type { Connection } from "../live/connection.js";
import type { Provisioner } from "../provisioner.js";
import { recordedProvisioner } from "../recorded/provisioner.js";
import { cloudFormationTypes } from "../services/cloudformation/live.js";
import { lambdaAlias } from "../services/lambda/alias.js";
import { codeSigningConfig } from "../services/lambda/code-signing-config.js";
import { eventInvokeConfig } from "../services/lambda/event-invoke-config.js";
import { lambdaFunction } from "../services/lambda/function.js";
import { layerVersion } from "../services/lambda/layer-version.js";
import { lambdaPermission, layerVersionPermission } from "../services/lambda/permissions.js";
import { lambdaUrl } from "../services/lambda/url.js";
import { lambdaVersion } from "../services/lambda/version.js";
import { organizationsTypes } from "../services/organizations/live.js";
import { bucketPolicyProvisioner } from "../services/s3/bucket-policy-provisioner.js";
import { bucketProvisioner } from "../services/s3/bucket-provisioner.js";
import { secretResourcePolicy } from "../services/secretsmanager/resource-policy.js";
import { rotationSchedule } from "../services/secretsmanager/rotation-schedule.js";
import { secret } from "../services/secretsmanager/secret.js";
import { secretTargetAttachment } from "../services/secretsmanager/target-attachment.js";
import { ssmParameter } from "../services/ssm/parameter.js";
import { stepFunctionsTypes } from "../services/stepfunctions/live.js";

export const BUILT_IN_TYPES = new Map<string, (connection: Connection, typeName: string) => Provisioner>([
  ...Object.entries(cloudFormationTypes).map(([name, type]) => [`AWS::CloudFormation::${name}`, type] as const),
  // The operator runs a macro from its CloudResource, so there is nothing else to make.
  ["AWS::CloudFormation::Macro", (_, typeName) => ({ ...recordedProvisioner(typeName), tier: "built-in" })],
  ["AWS::Lambda::Alias", lambdaAlias],
  ["AWS::Lambda::CodeSigningConfig", codeSigningConfig.provisioner],
  ["AWS::Lambda::EventInvokeConfig", eventInvokeConfig],
  ["AWS::Lambda::Function", lambdaFunction],
  ["AWS::Lambda::LayerVersion", layerVersion],
  ["AWS::Lambda::LayerVersionPermission", layerVersionPermission],
  ["AWS::Lambda::Permission", lambdaPermission],
  ["AWS::Lambda::Url", lambdaUrl],
  ["AWS::Lambda::Version", lambdaVersion],
  ...Object.entries(organizationsTypes).map(
    ([name, type]) => [`AWS::Organizations::${name}`, type.provisioner] as const,
  ),
  ["AWS::S3::Bucket", bucketProvisioner],
  ["AWS::S3::BucketPolicy", bucketPolicyProvisioner],
  ["AWS::SecretsManager::ResourcePolicy", secretResourcePolicy],
  ["AWS::SecretsManager::RotationSchedule", rotationSchedule],
  ["AWS::SecretsManager::Secret", secret],
  ["AWS::SecretsManager::SecretTargetAttachment", secretTargetAttachment],
  ["AWS::SSM::Parameter", ssmParameter],
  ...Object.entries(stepFunctionsTypes).map(
    ([name, type]) => [`AWS::StepFunctions::${name}`, type.provisioner] as const,
  ),
]);
