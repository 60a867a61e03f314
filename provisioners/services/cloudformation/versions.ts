// ResourceVersion, HookVersion and ModuleVersion, and the three types that choose a default among them.
import type * as api from "@aws-sdk/client-cloudformation";
import type { JsonObject } from "../../../common/json.js";
import { textAt } from "../../../common/values.js";
import { parseTypeArn } from "../../../crds/registry.js";
import type { ExtensionKind } from "../../../crds/schemas/registry.js";
import { builtIn } from "../../built-in/provisioner.js";
import type { Connection } from "../../live/connection.js";
import { handlerError, ignoring, Outage } from "../../live/errors.js";
import type { Inspected, Provisioned, Provisioner, Target } from "../../provisioner.js";
import { cloudFormationClient } from "./client.js";
import { describeLive, GONE, loggingOf, privateTypes } from "./registry-calls.js";

const REGISTERED = { Category: "REGISTERED" } as const;

const typeArnOf = (versionArn: string): string => versionArn.replace(/\/\d+$/, "");
const nameProperty = (kind: ExtensionKind): string => (kind === "MODULE" ? "ModuleName" : "TypeName");

function describedVersion(kind: ExtensionKind, found: api.DescribeTypeOutput): Inspected {
  const {
    Arn = "",
    TypeName = "",
    IsDefaultVersion = false,
    Visibility = "PRIVATE",
    ExecutionRoleArn,
    LoggingConfig,
  } = found;
  const common = { Arn, VersionId: parseTypeArn(Arn)?.versionId ?? "", IsDefaultVersion, Visibility };
  const particular = {
    RESOURCE: { TypeArn: typeArnOf(Arn), ProvisioningType: found.ProvisioningType ?? null },
    HOOK: { TypeArn: typeArnOf(Arn) },
    MODULE: {
      ...{
        Description: found.Description ?? "",
        Schema: found.Schema ?? "",
        DocumentationUrl: found.DocumentationUrl ?? "",
      },
      TimeCreated: found.TimeCreated?.toISOString() ?? null,
    },
  };
  const roles = { ExecutionRoleArn: ExecutionRoleArn ?? null, LoggingConfig: { ...LoggingConfig } as JsonObject };
  const properties = { [nameProperty(kind)]: TypeName, ...(kind !== "MODULE" && roles) };
  return { physicalId: Arn, attributes: { ...common, ...particular[kind] }, properties };
}

/** Resolves to the version's ARN. The seed makes a repeat the same registration. */
async function register(cfn: api.CloudFormation, Type: ExtensionKind, { properties, seed }: Target): Promise<string> {
  const { RegistrationToken } = await cfn.registerType({
    Type,
    TypeName: textAt(properties, nameProperty(Type)),
    SchemaHandlerPackage: textAt(properties, Type === "MODULE" ? "ModulePackage" : "SchemaHandlerPackage"),
    ExecutionRoleArn: textAt(properties, "ExecutionRoleArn"),
    LoggingConfig: loggingOf(properties),
    ClientRequestToken: seed,
  });
  const {
    ProgressStatus,
    TypeVersionArn,
    Description = "",
  } = await cfn.describeTypeRegistration({ RegistrationToken });
  if (TypeVersionArn) return TypeVersionArn;
  throw ProgressStatus === "FAILED"
    ? handlerError(Description, "InvalidRequest")
    : new Outage("The registration is in progress.");
}

export function typeVersion(kind: ExtensionKind): (connection: Connection) => Provisioner {
  return builtIn({
    client: cloudFormationClient,
    create: async (cfn, target) =>
      describedVersion(kind, await cfn.describeType({ Arn: target.physicalId ?? (await register(cfn, kind, target)) })),
    async delete(cfn, { physicalId: Arn }) {
      if (await describeLive(cfn, Arn)) await ignoring(GONE, cfn.deregisterType({ Arn }));
    },
    async inspect(cfn, { physicalId }) {
      const found = await describeLive(cfn, physicalId);
      return found?.Type === kind && found.Arn === physicalId ? describedVersion(kind, found) : undefined;
    },
    async list(connection, location) {
      const cfn = await cloudFormationClient(connection, location);
      const types = await privateTypes(connection, location, { Type: kind, Filters: REGISTERED });
      const lists = await Promise.all(types.map(({ TypeArn: Arn }) => cfn.listTypeVersions({ Arn })));
      return lists.flatMap(({ TypeVersionSummaries = [] }) => TypeVersionSummaries.map(({ Arn }) => Arn));
    },
  });
}

/** A module's default is named by its version, and the others by their type. */
function describedDefault(
  kind: ExtensionKind,
  { Arn: versionArn = "", TypeName = "" }: api.DescribeTypeOutput,
): Inspected {
  const Arn = kind === "MODULE" ? versionArn : typeArnOf(versionArn);
  const properties = {
    [nameProperty(kind)]: TypeName,
    [kind === "MODULE" ? "Arn" : "TypeVersionArn"]: versionArn,
    VersionId: parseTypeArn(versionArn)?.versionId ?? "",
  };
  return { physicalId: Arn, attributes: { Arn }, properties };
}

export function defaultVersion(kind: ExtensionKind): (connection: Connection) => Provisioner {
  const create = async (cfn: api.CloudFormation, { properties }: Target): Promise<Provisioned> => {
    const Arn = textAt(properties, kind === "MODULE" ? "Arn" : "TypeVersionArn");
    const byName = {
      Type: kind,
      TypeName: textAt(properties, nameProperty(kind)),
      VersionId: textAt(properties, "VersionId"),
    };
    const selector = Arn ? { Arn } : byName;
    await cfn.setTypeDefaultVersion(selector);
    return describedDefault(kind, await cfn.describeType(selector));
  };
  return builtIn({
    client: cloudFormationClient,
    create,
    // A type always has a default, so there is nothing to undo.
    delete: () => Promise.resolve(),
    async inspect(cfn, { physicalId }) {
      const found = await describeLive(cfn, physicalId);
      return found?.Type === kind && found.IsDefaultVersion ? describedDefault(kind, found) : undefined;
    },
    list: async (connection, location) =>
      (await privateTypes(connection, location, { Type: kind, Filters: REGISTERED })).map(
        ({ TypeArn = "", DefaultVersionId = "" }) => (kind === "MODULE" ? `${TypeArn}/${DefaultVersionId}` : TypeArn),
      ),
  });
}
