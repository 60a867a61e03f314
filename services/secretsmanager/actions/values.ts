import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-secrets-manager";
import type { AccountContext } from "../../../api-gateway/context.js";
import { AwsError } from "../../../api-gateway/errors.js";
import { authorize } from "../../../api-gateway/iam/authorize.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import { invalidParameter, invalidRequest, notFound } from "../errors.js";
import { listSecrets } from "../list-secrets.js";
import { randomPassword } from "../passwords.js";
import { CURRENT, type SecretRecord, versionAt } from "../record.js";
import { changeSecret, findSecret, named, requireSecret } from "../secrets.js";
import { describeValue } from "../shapes.js";
import { addVersion, moveStage, removeStage, valueIn } from "../versions.js";

export async function GetSecretValue(
  input: api.GetSecretValueRequest,
  context: AccountContext,
): Promise<api.GetSecretValueResponse> {
  return describeValue(context, (await requireSecret(context, input.SecretId)).record, input);
}

async function batchOf(
  context: RequestContext,
  wanted: [id: string, record: SecretRecord | undefined][],
): Promise<api.BatchGetSecretValueResponse> {
  const SecretValues: api.SecretValueEntry[] = [];
  const Errors: api.APIErrorType[] = [];
  for (const [SecretId, record] of wanted) {
    try {
      if (!record) throw notFound();
      await authorize(context, context.principal, [
        { action: "secretsmanager:GetSecretValue", resource: named(context, record).ARN },
      ]);
      SecretValues.push(describeValue(context, record));
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      Errors.push({ SecretId, ErrorCode: error.code, Message: error.message });
    }
  }
  return { SecretValues, Errors };
}

export async function BatchGetSecretValue(
  { SecretIdList, Filters, MaxResults, NextToken }: api.BatchGetSecretValueRequest,
  context: RequestContext,
): Promise<api.BatchGetSecretValueResponse> {
  if (!SecretIdList === !Filters)
    throw invalidParameter("Either 'SecretIdList' or 'Filters' must be provided, but not both.");
  if (!SecretIdList) {
    const { items, ...more } = await listSecrets(context, { Filters, MaxResults: MaxResults ?? 20, NextToken });
    return {
      ...(await batchOf(
        context,
        items.map((record) => [named(context, record).ARN, record]),
      )),
      ...more,
    };
  }
  if (MaxResults !== undefined) throw invalidParameter("'MaxResults' can only be used with 'Filters'.");
  const ids = [...new Set(SecretIdList)];
  const found = await Promise.all(ids.map((id) => findSecret(context, id)));
  return batchOf(
    context,
    ids.map((id, index) => [id, found[index]?.record]),
  );
}

export async function PutSecretValue(
  input: api.PutSecretValueRequest,
  context: AccountContext,
): Promise<api.PutSecretValueResponse> {
  const { SecretId, VersionStages, ClientRequestToken: VersionId = randomUUID() } = input;
  const value = valueIn(input);
  if (!value) throw invalidRequest("You must provide either SecretString or SecretBinary.");
  const updated = await changeSecret(context, SecretId, (record) =>
    addVersion(record, VersionId, value, VersionStages),
  );
  const stages = updated.versions.find(({ id }) => id === VersionId)?.stages;
  return { ...named(context, updated), VersionId, VersionStages: stages };
}

function restage(record: SecretRecord, input: api.UpdateSecretVersionStageRequest): void {
  const { VersionStage: stage = "", RemoveFromVersionId: fromId, MoveToVersionId: toId } = input;
  const holder = versionAt(record, stage);
  const to = record.versions.find(({ id }) => id === toId);
  if (toId !== undefined && !to) throw notFound(`secret version: ${toId}`);
  if (fromId !== undefined && fromId !== holder?.id) {
    throw invalidParameter(`The staging label ${stage} is not attached to the version ${fromId}.`);
  }
  if (holder && holder !== to && fromId === undefined) {
    throw invalidParameter(
      `The parameter RemoveFromVersionId can't be empty. Staging label ${stage} is currently attached to version ${holder.id}, so you must explicitly reference that version in RemoveFromVersionId.`,
    );
  }
  if (to) moveStage(record, stage, to);
  else if (stage === CURRENT)
    throw invalidParameter(`You can only move ${CURRENT} to a different version. It can't be removed.`);
  else if (holder) removeStage(holder, stage);
  else throw invalidParameter("You must provide MoveToVersionId or RemoveFromVersionId.");
}

export async function UpdateSecretVersionStage(
  input: api.UpdateSecretVersionStageRequest,
  context: AccountContext,
): Promise<api.UpdateSecretVersionStageResponse> {
  return named(context, await changeSecret(context, input.SecretId, (record) => restage(record, input)));
}

export function GetRandomPassword(input: api.GetRandomPasswordRequest): api.GetRandomPasswordResponse {
  return { RandomPassword: randomPassword(input) };
}
