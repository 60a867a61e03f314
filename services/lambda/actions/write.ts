// Making, changing and deleting functions.
import { randomUUID } from "node:crypto";
import type * as api from "@aws-sdk/client-lambda";
import type { Request } from "express";
import type { AccountContext, LocationContext } from "../../../api-gateway/context.js";
import { retryOnConflict } from "../../../kube/errors.js";
import { checkRole } from "../access.js";
import { storeFunctionCode } from "../code.js";
import { checkSigningConfig } from "../code-signing.js";
import type { LambdaContext } from "../context.js";
import { deleteExecutionsOf } from "../durable/outcomes.js";
import { checkRevision, conflict, invalid, notFound } from "../errors.js";
import { addressOf, changeFunction, dropQualifier, findFunction, functionArn } from "../functions.js";
import { attachLayers } from "../layers.js";
import { ownerFieldOf } from "../owners.js";
import { publish } from "../publish.js";
import { functions, type LambdaFunction, LATEST, type Settings, type Version } from "../record.js";
import { arePods } from "../runners/function-pods.js";
import { deployed } from "../runtimes.js";
import { checkVersion, withSettings } from "../settings.js";
import { configurationOf } from "../shapes.js";
import { tagged } from "../tags.js";

type Configuration = api.FunctionConfiguration;
type Code = Pick<Version, "archive" | "imageUri">;

async function takeCode(context: LambdaContext, { PackageType }: Settings, code: api.FunctionCode): Promise<Code> {
  if (PackageType === "Image") {
    if (!code.ImageUri) throw invalid("Please provide ImageUri when PackageType is Image.");
    return { imageUri: code.ImageUri };
  }
  if (code.ImageUri) throw invalid("Please don't provide ImageUri when the function's PackageType is Zip.");
  return { archive: await storeFunctionCode(context, code) };
}

function revised(version: Omit<Version, "version" | "revision" | "modifiedAt">): Version {
  const next = { ...version, version: LATEST, revision: randomUUID(), modifiedAt: Date.now() };
  checkVersion(next);
  return next;
}

function shown({ location }: LocationContext, { name }: LambdaFunction, version: Version): Configuration {
  return configurationOf(
    name,
    functionArn(location, name, version.version === LATEST ? undefined : version.version),
    version,
  );
}

export async function CreateFunction(input: api.CreateFunctionRequest, context: LambdaContext): Promise<Configuration> {
  const { name, qualifier } = addressOf(context.location, input);
  if (qualifier !== undefined || !/^[\w-]{1,64}$/.test(name)) {
    throw invalid("A function's name is up to 64 letters, digits, hyphens and underscores.");
  }
  const taken = conflict(`Function already exist: ${name}`);
  if (await functions(context).find(name)) throw taken;
  if (input.DurableConfig && input.DurableConfig.ExecutionTimeout === undefined)
    throw invalid("You cannot create a function with a durable configuration without an executionTimeout");
  await checkSigningConfig(context, input.CodeSigningConfigArn);
  const settings = withSettings(name, {}, input);
  await checkRole(context, name, settings, input);
  const layers = await attachLayers(context, input.Layers ?? []);
  const latest = revised({ settings, layers, ...(await takeCode(context, settings, input.Code ?? {})) });
  const lists = { versions: [], aliases: [], permissions: [], eventConfigs: [], urls: [] };
  const record: LambdaFunction = { format: 1, name, latest, ...lists, tags: tagged([], input.Tags) };
  const version = input.Publish ? publish(record) : latest;
  if (!(await functions(context).create(record))) throw taken;
  return deployed(context.runtimes, configurationOf(name, functionArn(context.location, name), version));
}

export async function UpdateFunctionCode(
  input: api.UpdateFunctionCodeRequest,
  context: LambdaContext,
): Promise<Configuration> {
  const { record: found } = await findFunction(context, input);
  const code = await takeCode(context, found.latest.settings, input);
  const change = ({ record }: { record: LambdaFunction }): Configuration => {
    const { latest } = record;
    checkRevision(input.RevisionId, latest.revision);
    const settings = { ...latest.settings, Architectures: input.Architectures ?? latest.settings.Architectures };
    record.latest = revised({ settings, layers: latest.layers, runtimeManagement: latest.runtimeManagement, ...code });
    return shown(context, record, input.Publish ? publish(record) : record.latest);
  };
  if (input.DryRun) return change({ record: found });
  return deployed(context.runtimes, await changeFunction(context, input, change));
}

export async function UpdateFunctionConfiguration(
  input: api.UpdateFunctionConfigurationRequest,
  context: LambdaContext,
): Promise<Configuration> {
  const changed = await changeFunction(context, input, async ({ record, version }) => {
    if (version !== record.latest) throw invalid("A published version cannot be changed.");
    checkRevision(input.RevisionId, version.revision);
    if (input.DurableConfig && !version.settings.DurableConfig) {
      throw invalid("DurableConfig cannot be added to a function that was created without it.");
    }
    const layers = input.Layers ? await attachLayers(context, input.Layers, version.layers) : version.layers;
    const settings = withSettings(record.name, version.settings, input);
    await checkRole(context, record.name, settings, input);
    record.latest = revised({ ...version, layers, settings });
    return shown(context, record, record.latest);
  });
  return deployed(context.runtimes, changed);
}

export function PublishVersion(
  input: api.PublishVersionRequest,
  context: AccountContext,
  request: Request,
): Promise<Configuration> {
  return changeFunction(context, input, ({ record }) => {
    checkRevision(input.RevisionId, record.latest.revision);
    const { CodeSha256: actual = "" } = shown(context, record, record.latest);
    if (input.CodeSha256 && input.CodeSha256 !== actual) {
      throw invalid(
        `CodeSHA256 (${input.CodeSha256}) is different from current CodeSHA256 in $LATEST (${actual}). ` +
          "Please try again with the CodeSHA256 in $LATEST.",
      );
    }
    return shown(context, record, publish(record, input.Description, ownerFieldOf(request)));
  });
}

function deleteVersion(record: LambdaFunction, qualifier: string): void {
  if (qualifier === LATEST) throw invalid("$LATEST version cannot be deleted without deleting the function.");
  if (!/^\d+$/.test(qualifier)) throw invalid("Deletion of aliases is not currently supported.");
  const users = record.aliases.filter(({ version, weights = {} }) => version === qualifier || qualifier in weights);
  if (users.length > 0) {
    const names = users.map(({ name }) => name).join(", ");
    throw conflict(`Unable to delete version because the following aliases reference it: [${names}]`);
  }
  record.versions = record.versions.filter(({ version }) => version !== qualifier);
  dropQualifier(record, qualifier);
}

export async function DeleteFunction(
  input: api.DeleteFunctionRequest,
  context: LambdaContext,
): Promise<api.DeleteFunctionResponse> {
  const { name, qualifier, arn } = addressOf(context.location, input);
  if (qualifier === undefined) {
    await retryOnConflict(async () => {
      const found = await functions(context).find(name);
      if (!found) throw notFound(`Function not found: ${arn}`);
      if (found.record.latest.settings.DurableConfig) await deleteExecutionsOf(context, name);
      await functions(context).remove(found);
    });
  } else await changeFunction(context, { FunctionName: name }, ({ record }) => deleteVersion(record, qualifier));
  const { runners, account, location } = context;
  if (arePods(runners) && account.namespace)
    await runners.dismiss(account.namespace, functionArn(location, name), qualifier);
  return { StatusCode: 204 };
}
