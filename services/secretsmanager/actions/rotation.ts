import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-secrets-manager";
import type { AccountContext } from "../../../api-gateway/context.js";
import { AwsError, isRefusal, PermissionError, unsupported } from "../../../api-gateway/errors.js";
import { portOf } from "../../../api-gateway/ports.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import { invalidRequest } from "../errors.js";
import type { SecretRecord } from "../record.js";
import { beginPending, unfinishedVersion } from "../rotation/pending.js";
import { checkRules } from "../rotation/schedule.js";
import { runPending, senderFor } from "../rotation/steps.js";
import { replaceTimer } from "../rotation/timer.js";
import { changeSecret, checkIsPrimary, checkNotDeleted, named, requireSecret } from "../secrets.js";

async function checkFunction(context: RequestContext, arn: string, secretArn: string): Promise<void> {
  try {
    await portOf(context, "functions").checkSender(context, arn, senderFor(secretArn));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    throw new (error instanceof PermissionError ? PermissionError : AwsError)(
      "AccessDeniedException",
      "Secrets Manager cannot invoke the specified Lambda function. Ensure that the function policy grants access to the principal secretsmanager.amazonaws.com.",
    );
  }
}

/** A mere test of the configuration gives way. */
function isBlocked(record: SecretRecord, token: string): boolean {
  const unfinished = unfinishedVersion(record);
  return unfinished !== undefined && unfinished.id !== token && !unfinished.isTest;
}

export async function RotateSecret(
  input: api.RotateSecretRequest,
  context: RequestContext,
): Promise<api.RotateSecretResponse> {
  const { SecretId, RotationRules, RotateImmediately = true, ClientRequestToken: token = randomUUID() } = input;
  const { record: found } = await requireSecret(context, SecretId);
  checkIsPrimary(found);
  checkNotDeleted(found);
  if (input.ExternalSecretRotationRoleArn) throw unsupported("the rotation of managed external secrets");
  if (RotationRules) checkRules(RotationRules);
  const functionArn = input.RotationLambdaARN || found.rotation?.functionArn;
  if (!functionArn) throw invalidRequest("No Lambda rotation function ARN is associated with this secret.");
  await checkFunction(context, functionArn, named(context, found).ARN);

  const changed = await changeSecret(context, SecretId, (record) => {
    if (isBlocked(record, token)) return;
    const rules = RotationRules ?? record.rotation?.rules;
    const timer = rules && randomUUID();
    record.rotation = { ...record.rotation, isEnabled: true, functionArn, rules, timer, startedAt: Date.now() };
    // A token that has a version is that of a repeated request.
    if (!record.versions.some(({ id }) => id === token)) beginPending(record, token, !RotateImmediately);
  });
  await runPending(context, changed);
  if (isBlocked(changed, token))
    throw invalidRequest("A previous rotation isn't complete. That rotation will be reattempted.");
  await replaceTimer(context, changed, found.rotation?.timer);
  return { ...named(context, changed), VersionId: token };
}

/** As on AWS, a rotation that is under way leaves its label AWSPENDING for the caller to remove. */
export async function CancelRotateSecret(
  { SecretId }: api.CancelRotateSecretRequest,
  context: AccountContext,
): Promise<api.CancelRotateSecretResponse> {
  let timer: string | undefined;
  const changed = await changeSecret(context, SecretId, (record) => {
    timer = record.rotation?.timer;
    record.rotation &&= { ...record.rotation, isEnabled: false, timer: undefined };
  });
  await replaceTimer(context, changed, timer);
  return { ...named(context, changed), VersionId: unfinishedVersion(changed)?.id };
}
