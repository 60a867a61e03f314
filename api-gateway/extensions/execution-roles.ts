// The roles that extensions work as.
import type * as api from "@aws-sdk/client-cloudformation";
import { parseRoleArn } from "../../common/iam/roles.js";
import type { JsonObject } from "../../common/json.js";
import { typeArnOf } from "../../crds/registry.js";
import type { TypeVersionSpec } from "../../crds/schemas/registry.js";
import type { InstallContext, LocationContext } from "../context.js";
import { AwsError } from "../errors.js";
import { type ActingRole, roleCredentials } from "../role-clients.js";
import { registryError } from "./addresses.js";

type Extension = Pick<TypeVersionSpec, "kind" | "typeName" | "versionId">;

export function readRoles(
  { location }: LocationContext,
  { ExecutionRoleArn, LoggingConfig }: Pick<api.RegisterTypeInput, "ExecutionRoleArn" | "LoggingConfig">,
): Pick<TypeVersionSpec, "executionRoleArn" | "logging"> {
  const { LogGroupName: group = "", LogRoleArn: roleArn = "" } = LoggingConfig ?? {};
  for (const arn of [ExecutionRoleArn, LoggingConfig && roleArn].filter((one) => one !== undefined)) {
    const role = parseRoleArn(arn);
    if (!role) throw registryError(`${arn} is not the ARN of a role.`);
    if (role.accountId !== location.accountId)
      throw new AwsError("AccessDenied", "Cross-account pass role is not allowed.", 403);
  }
  return { executionRoleArn: ExecutionRoleArn, logging: LoggingConfig && { group, roleArn } };
}

/** The role must trust the service that runs this kind of extension. */
export function actingRole({ location }: LocationContext, extension: Extension, roleArn: string): ActingRole {
  const service = extension.kind === "HOOK" ? "hooks.cloudformation" : "resources.cloudformation";
  const sourceArn = typeArnOf(location, extension, extension.versionId);
  return { roleArn, sessionName: "AWSCloudFormation", assumedBy: { service, sourceArn } };
}

/** As a handler's event has them. Without a role, a handler gets none. */
export async function handlerCredentials(
  context: LocationContext & InstallContext,
  extension: Extension,
  roleArn: string | undefined,
): Promise<JsonObject | null> {
  if (roleArn === undefined) return null;
  const { accessKeyId, secretAccessKey, sessionToken } = await roleCredentials(
    context,
    actingRole(context, extension, roleArn),
  )();
  return { accessKeyId, secretAccessKey, sessionToken };
}
