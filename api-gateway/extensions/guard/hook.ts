// AWS::Hooks::GuardHook: reads its rules from S3 as its role, and evaluates them on what the operation would deploy.
import type { S3 } from "@aws-sdk/client-s3";
import type { JsonObject } from "../../../common/json.js";
import { decodeText } from "../../../common/text.js";
import { asMap } from "../../../common/values.js";
import type { HookCall, HookResponse } from "../../../crds/extension-calls.js";
import type { Hook } from "../../../crds/hooks.js";
import { Refusal } from "../../../engine/errors.js";
import { redact } from "../../../engine/secrets.js";
import { readDocument } from "../../../engine/template/document.js";
import { hide } from "../../../engine/values.js";
import { isRefusal } from "../../errors.js";
import type { RequestContext } from "../../request-context.js";
import { type ActingRole, roleClient } from "../../role-clients.js";
import { filesIn, textOf } from "../archives.js";
import { guardProperties, type S3Location } from "../public-types.js";
import { parseS3Uri } from "../s3-uris.js";
import { evaluateRules } from "./evaluator.js";
import type { RuleFailure, RuleFile } from "./protocol.js";

const MAX_BYTES = 4 * 1024 * 1024;

async function download(s3: S3, { uri, versionId }: S3Location): Promise<Buffer> {
  const { bucket: Bucket, key: Key, versionId: VersionId } = parseS3Uri(uri, versionId);
  const { Body, ContentLength = 0 } = await s3.getObject({ Bucket, Key, VersionId }).catch((error: unknown) => {
    throw isRefusal(error) ? new Refusal(`${uri} cannot be read. ${error.message}`) : error;
  });
  if (ContentLength <= MAX_BYTES) return Buffer.from((await Body?.transformToByteArray()) ?? []);
  await Body?.transformToWebStream().cancel();
  throw new Refusal(`${uri} is larger than ${MAX_BYTES} bytes.`);
}

/** The one file at the location, or those in its archive whose names are `wanted`. */
async function filesAt(s3: S3, location: S3Location, wanted: RegExp): Promise<RuleFile[]> {
  const { uri } = location;
  const bytes = await download(s3, location);
  const format = uri.endsWith(".zip") ? "zip" : /\.(tar\.gz|tgz)$/.test(uri) ? "tar.gz" : undefined;
  const name = uri.slice(uri.lastIndexOf("/") + 1);
  if (!format) return [{ name, content: decodeText(bytes, (reason) => new Refusal(`${uri}: ${reason}`)) }];
  const files = (await filesIn(bytes, format, uri)).filter((file) => wanted.test(file.name));
  if (files.length === 0) throw new Refusal(`${uri} holds no file whose name matches ${wanted.source}`);
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES)
    throw new Refusal(`The files in ${uri} are larger than ${MAX_BYTES} bytes.`);
  return Promise.all(files.map(async (file) => ({ name: file.name, content: await textOf(file, MAX_BYTES) })));
}

function shownOf({ target, model }: HookCall): JsonObject {
  if ("template" in model) {
    const { template, previousTemplate, changedResources } = model;
    return {
      ...asMap(readDocument(template)),
      ...(previousTemplate && { Previous: readDocument(previousTemplate) }),
      ...(changedResources && { Changes: changedResources }),
    };
  }
  // Under a template's names too, so that one rule serves for stacks and for resources.
  const entry = (Properties: JsonObject): JsonObject => ({
    [target.logicalId]: { Type: target.name, Properties, ResourceType: target.name, ResourceProperties: Properties },
  });
  return { Resources: entry(model.properties), ...(model.previous && { Previous: entry(model.previous) }) };
}

function hookContextOf(accountId: string, { type, versionId }: Hook, { target, model }: HookCall): JsonObject {
  return {
    AWSAccountID: accountId,
    StackId: target.stackId ?? "",
    HookTypeName: type.spec.typeName,
    HookTypeVersion: versionId,
    InvocationPoint: `${target.action}_PRE_PROVISION`,
    TargetName: target.name,
    TargetType: "template" in model ? target.operation : "RESOURCE",
    TargetLogicalId: target.logicalId,
    ChangeSetId: target.changeSetId ?? "",
  };
}

function verdictOn(failures: RuleFailure[]): HookResponse {
  if (failures.length === 0) return { hookStatus: "SUCCESS", message: "Successful validation" };
  const rules = [...new Set(failures.map(({ rule }) => rule))];
  const said = (name: string): string[] =>
    failures.flatMap(({ rule, message, logicalId }) =>
      rule === name ? `${logicalId ? `${logicalId}: ` : ""}${message}` : [],
    );
  return {
    hookStatus: "FAILED",
    message: `Template failed validation, the following rule(s) failed: ${rules.join(", ")}.`,
    annotations: rules.map((rule) => ({
      annotationName: rule,
      status: "FAILED",
      statusMessage: [...new Set(said(rule))].join("\n"),
    })),
  };
}

export async function runGuardHook(
  context: RequestContext,
  hook: Hook,
  role: ActingRole,
  call: HookCall,
  timeoutMs: number,
): Promise<HookResponse> {
  const { accountId } = context.location;
  const { ruleLocation, inputParams = [], logBucket } = guardProperties.parse(hook.configuration.Properties);
  const s3 = roleClient(context, role, (await import("@aws-sdk/client-s3")).S3);
  const rules = await filesAt(s3, ruleLocation, /\.(guard|ruleset)$/);
  const parameters = (await Promise.all(inputParams.map((one) => filesAt(s3, one, /\.(json|ya?ml)$/)))).flat();
  const data = {
    ...shownOf(call),
    ...Object.fromEntries(parameters.flatMap(({ content }) => Object.entries(asMap(readDocument(content))))),
    HookContext: hookContextOf(accountId, hook, call),
  };
  const failures = await evaluateRules(accountId, { rules, data: JSON.stringify(data) }, timeoutMs);
  const verdict = verdictOn(failures.map((one) => ({ ...one, message: redact(one.message, hide(call.hidden)) })));
  if (logBucket === undefined) return verdict;
  const Key = `cfn-guard-validate-report/${hook.type.spec.typeName.replaceAll("::", "--")}/${call.token}.json`;
  try {
    await s3.putObject({ Bucket: logBucket, Key, Body: JSON.stringify({ target: call.target, ...verdict }) });
    return { ...verdict, message: `${verdict.message ?? ""} Full output was written to s3://${logBucket}/${Key}` };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return {
      ...verdict,
      message: `${verdict.message ?? ""} The report was not written to ${logBucket}: ${error.message}`,
    };
  }
}
