// Describing and listing the types of the registry: AWS's own, and the account's.
import type * as api from "@aws-sdk/client-cloudformation";
import { HOOKS_PUBLISHER } from "../../../crds/hooks.js";
import { TYPE_VERSIONS } from "../../../crds/kinds.js";
import { isLive, typeArnOf } from "../../../crds/registry.js";
import type { RegistryType, TypeVersion } from "../../../crds/schemas/registry.js";
import type { AccountContext } from "../../context.js";
import { addressOf, typeNotFound, type VersionAddress } from "../../extensions/addresses.js";
import { storedType, storedTypes, storedVersion, type TypeAddress } from "../../extensions/catalog.js";
import {
  describeActivated,
  describePublic,
  describeVersion,
  publicProvisioningType,
} from "../../extensions/descriptions.js";
import { publicArnOf, publicTypes } from "../../extensions/public-types.js";
import { page } from "../../protocols/paging.js";

/** Also those that have been deregistered, for as long as they are kept. */
async function versionsOf({ client }: AccountContext, { metadata, spec }: RegistryType): Promise<TypeVersion[]> {
  const listed = new Set(spec.versions.map(({ object }) => object));
  return (await client.list(TYPE_VERSIONS, { namespace: metadata.namespace })).filter(
    ({ metadata: { name }, spec: { region, kind, typeName, progress } }) =>
      region === spec.region &&
      kind === spec.kind &&
      typeName === spec.typeName &&
      (progress === "COMPLETE" || listed.has(name)),
  );
}

async function describePrivate(
  context: AccountContext,
  address: VersionAddress,
  isByArn: boolean,
): Promise<api.DescribeTypeOutput | undefined> {
  const type = address.isElsewhere ? undefined : await storedType(context, address);
  if (!type || !(isLive(type) || isByArn)) return undefined;
  if (type.spec.activation) return describeActivated(context.location, type);
  const { versionId = type.spec.defaultVersionId } = address;
  const listed = type.spec.versions.find(({ id }) => id === versionId);
  const version = listed
    ? await storedVersion(context, listed.object)
    : (await versionsOf(context, type)).find(({ spec }) => spec.versionId === versionId);
  return version && describeVersion(context.location, type, version);
}

export async function DescribeType(
  input: api.DescribeTypeInput,
  context: AccountContext,
): Promise<api.DescribeTypeOutput> {
  const address = addressOf(context, input);
  const isPublic = (one: TypeAddress): boolean =>
    one.kind === address.kind &&
    one.typeName === address.typeName &&
    (input.Arn === undefined || input.Arn === publicArnOf(context.location, one));
  if (publicTypes().some(isPublic)) return describePublic(context.location, address);
  const described = await describePrivate(context, address, input.Arn !== undefined);
  if (!described) throw typeNotFound(address.typeName);
  return described;
}

interface Listed extends api.TypeSummary {
  category: api.Category;
  provisioningType: () => api.ProvisioningType | undefined;
}

function listPublic({ location }: AccountContext): Listed[] {
  return publicTypes().map((type) => ({
    Type: type.kind,
    TypeName: type.typeName,
    TypeArn: publicArnOf(location, type),
    PublisherId: type.kind === "HOOK" ? HOOKS_PUBLISHER : undefined,
    category: "AWS_TYPES",
    provisioningType: () => publicProvisioningType(type),
  }));
}

async function listPrivate(context: AccountContext, wantsLive: boolean): Promise<Listed[]> {
  const listed: Listed[] = [];
  for (const type of await storedTypes(context)) {
    if (isLive(type) !== wantsLive) continue;
    const { kind, typeName, defaultVersionId, time, activation } = type.spec;
    const described = wantsLive ? await describePrivate(context, type.spec, false) : undefined;
    listed.push({
      Type: kind,
      TypeName: typeName,
      TypeArn: typeArnOf(context.location, type.spec),
      DefaultVersionId: defaultVersionId,
      LastUpdated: new Date(time),
      Description: described?.Description,
      ...(activation && { OriginalTypeName: activation.originalTypeName, PublisherId: HOOKS_PUBLISHER }),
      category: activation ? "ACTIVATED" : "REGISTERED",
      provisioningType: () => described?.ProvisioningType,
    });
  }
  return listed;
}

/** As on AWS, the default is the account's private types. */
export async function ListTypes(input: api.ListTypesInput, context: AccountContext): Promise<api.ListTypesOutput> {
  const { Visibility, Type, DeprecatedStatus = "LIVE", ProvisioningType, Filters = {} } = input;
  const { Category, PublisherId, TypeNamePrefix = "" } = Filters;
  const wantsLive = DeprecatedStatus === "LIVE";
  const all =
    Visibility === "PUBLIC" ? listPublic(context).filter(() => wantsLive) : await listPrivate(context, wantsLive);
  const wanted = all.filter(
    (one) =>
      one.Type === (Type ?? one.Type) &&
      one.category === (Category ?? one.category) &&
      one.PublisherId === (PublisherId ?? one.PublisherId) &&
      one.TypeName?.startsWith(TypeNamePrefix) &&
      (!ProvisioningType || one.provisioningType() === ProvisioningType),
  );
  const keyOf = ({ TypeName = "", Type: kind }: Listed): string => `${TypeName} ${kind ?? ""}`;
  const { items, NextToken } = page(wanted, input.NextToken, { keyOf, size: input.MaxResults });
  return { TypeSummaries: items, NextToken };
}

export async function ListTypeVersions(
  input: api.ListTypeVersionsInput,
  context: AccountContext,
): Promise<api.ListTypeVersionsOutput> {
  const { location } = context;
  const address = addressOf(context, input);
  const type = address.isElsewhere ? undefined : await storedType(context, address);
  if (!type) throw typeNotFound(address.typeName);
  const described = type.spec.activation
    ? [{ ...describeActivated(location, type), VersionId: type.spec.defaultVersionId }]
    : (await versionsOf(context, type)).map((version) => ({
        ...describeVersion(location, type, version),
        VersionId: version.spec.versionId,
      }));
  const wanted = described.filter(({ DeprecatedStatus }) => DeprecatedStatus === (input.DeprecatedStatus ?? "LIVE"));
  const paging = { keyOf: ({ VersionId = "" }: api.TypeVersionSummary) => VersionId, size: input.MaxResults };
  const { items, NextToken } = page(wanted, input.NextToken, paging);
  return { TypeVersionSummaries: items, NextToken };
}
