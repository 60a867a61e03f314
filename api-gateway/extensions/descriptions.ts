// What DescribeType and ListTypes say of a type.
import type * as api from "@aws-sdk/client-cloudformation";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import { asMap, textAt } from "../../common/values.js";
import { HOOKS_PUBLISHER } from "../../crds/hooks.js";
import { isLive, typeArnOf } from "../../crds/registry.js";
import type { RegistryType, TypeVersion, TypeVersionSpec } from "../../crds/schemas/registry.js";
import { unpack } from "../../crds/stores/packing.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { providerSchema } from "../../provisioners/registry/provider-schema.js";
import type { TypeAddress } from "./catalog.js";
import { publicArnOf, publicHookSchema } from "./public-types.js";

export function schemaOf(version: TypeVersion | undefined): JsonObject {
  return version?.spec.schema ? asMap(parsedIfJson(unpack(version.spec.schema))) : {};
}

export function publicProvisioningType({ kind, typeName }: TypeAddress): api.ProvisioningType | undefined {
  if (kind !== "RESOURCE") return undefined;
  return PUBLIC_CATALOG.types(typeName).identifier ? "FULLY_MUTABLE" : "NON_PROVISIONABLE";
}

function provisioningTypeOf(schema: JsonObject): api.ProvisioningType {
  const handlers = asMap(schema.handlers);
  if (!handlers.create || !handlers.read || !handlers.delete) return "NON_PROVISIONABLE";
  return handlers.update ? "FULLY_MUTABLE" : "IMMUTABLE";
}

function fromSchema(schema: JsonObject): api.DescribeTypeOutput {
  return {
    Description: textAt(schema, "description"),
    Schema: JSON.stringify(schema),
    ConfigurationSchema: schema.typeConfiguration ? JSON.stringify(schema.typeConfiguration) : undefined,
    SourceUrl: textAt(schema, "sourceUrl"),
    DocumentationUrl: textAt(schema, "documentationUrl"),
  };
}

function toLoggingConfig(logging: TypeVersionSpec["logging"]): api.LoggingConfig | undefined {
  return logging && { LogGroupName: logging.group, LogRoleArn: logging.roleArn };
}

export function describePublic(location: Location, address: TypeAddress): api.DescribeTypeOutput {
  const { kind, typeName } = address;
  return {
    ...fromSchema(kind === "HOOK" ? publicHookSchema(typeName) : providerSchema(PUBLIC_CATALOG.model(typeName))),
    Arn: publicArnOf(location, address),
    Type: kind,
    TypeName: typeName,
    PublisherId: kind === "HOOK" ? HOOKS_PUBLISHER : undefined,
    ProvisioningType: publicProvisioningType(address),
    DeprecatedStatus: "LIVE",
    Visibility: "PUBLIC",
    IsDefaultVersion: true,
  };
}

export function describeActivated(location: Location, type: RegistryType): api.DescribeTypeOutput {
  const { kind, typeName, time, defaultVersionId, activation } = type.spec;
  const { originalTypeName = "", executionRoleArn, logging, autoUpdate } = activation ?? {};
  return {
    ...fromSchema(publicHookSchema(originalTypeName)),
    Arn: typeArnOf(location, type.spec),
    Type: kind,
    TypeName: typeName,
    OriginalTypeName: originalTypeName,
    OriginalTypeArn: publicArnOf(location, { kind, typeName: originalTypeName }),
    PublisherId: HOOKS_PUBLISHER,
    DefaultVersionId: defaultVersionId,
    IsDefaultVersion: true,
    ExecutionRoleArn: executionRoleArn,
    LoggingConfig: toLoggingConfig(logging),
    AutoUpdate: autoUpdate,
    DeprecatedStatus: isLive(type) ? "LIVE" : "DEPRECATED",
    Visibility: "PRIVATE",
    TimeCreated: new Date(type.metadata.creationTimestamp),
    LastUpdated: new Date(time),
  };
}

export function describeVersion(location: Location, type: RegistryType, version: TypeVersion): api.DescribeTypeOutput {
  const { kind, typeName, versionId, executionRoleArn, logging, time } = version.spec;
  const schema = schemaOf(version);
  const isListed = type.spec.versions.some(({ id }) => id === versionId);
  return {
    ...fromSchema(schema),
    Schema: unpack(version.spec.schema ?? ""),
    Arn: typeArnOf(location, version.spec, versionId),
    Type: kind,
    TypeName: typeName,
    DefaultVersionId: type.spec.defaultVersionId,
    IsDefaultVersion: versionId === type.spec.defaultVersionId,
    ProvisioningType: kind === "RESOURCE" ? provisioningTypeOf(schema) : undefined,
    TypeTestsStatus: "NOT_TESTED",
    ExecutionRoleArn: executionRoleArn,
    LoggingConfig: toLoggingConfig(logging),
    DeprecatedStatus: isListed ? "LIVE" : "DEPRECATED",
    Visibility: "PRIVATE",
    TimeCreated: new Date(time),
    LastUpdated: new Date(type.spec.time),
  };
}
