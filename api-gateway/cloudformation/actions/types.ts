// The registry, which holds AWS's own resource types and nothing else.
import type * as api from "@aws-sdk/client-cloudformation";
import { Refusal } from "../../../engine/errors.js";
import { PUBLIC_CATALOG } from "../../../provisioners/registry/catalog.js";
import { typeNames } from "../../../provisioners/registry/index.js";
import { providerSchema } from "../../../provisioners/registry/provider-schema.js";
import type { LocationContext } from "../../context.js";
import { AwsError } from "../../errors.js";
import { page } from "../../protocols/paging.js";

/** AWS::Serverless types belong to a transform, and are not in AWS's registry. */
const registered = (): string[] => typeNames().filter((name) => !name.startsWith("AWS::Serverless::"));

function arnOf({ location: { partition, region } }: LocationContext, typeName: string): string {
  return `arn:${partition}:cloudformation:${region}::type/resource/${typeName.replaceAll("::", "-")}`;
}

function provisioningTypeOf(typeName: string): api.ProvisioningType {
  return PUBLIC_CATALOG.types(typeName).identifier ? "FULLY_MUTABLE" : "NON_PROVISIONABLE";
}

export function DescribeType(
  { Type = "RESOURCE", TypeName, Arn }: api.DescribeTypeInput,
  context: LocationContext,
): api.DescribeTypeOutput {
  if ((TypeName === undefined) === (Arn === undefined))
    throw new Refusal("Specify either TypeName and Type, or Arn.", "CFNRegistryException");
  const name =
    Type === "RESOURCE" ? registered().find((one) => one === TypeName || arnOf(context, one) === Arn) : undefined;
  if (name === undefined)
    throw new AwsError("TypeNotFoundException", `The type '${TypeName ?? Arn ?? ""}' cannot be found.`, 404);
  const schema = providerSchema(PUBLIC_CATALOG.model(name));
  return {
    Arn: arnOf(context, name),
    Type,
    TypeName: name,
    Description: schema.description as string,
    Schema: JSON.stringify(schema),
    ProvisioningType: provisioningTypeOf(name),
    DeprecatedStatus: "LIVE",
    Visibility: "PUBLIC",
    IsDefaultVersion: true,
  };
}

/** As on AWS, the default is the account's private types. */
export function ListTypes(input: api.ListTypesInput, context: LocationContext): api.ListTypesOutput {
  const { Visibility, Type = "RESOURCE", DeprecatedStatus = "LIVE", ProvisioningType, Filters = {} } = input;
  const { Category = "AWS_TYPES", PublisherId, TypeNamePrefix = "" } = Filters;
  const isOurs =
    Visibility === "PUBLIC" &&
    Type === "RESOURCE" &&
    DeprecatedStatus === "LIVE" &&
    Category === "AWS_TYPES" &&
    !PublisherId;
  const names = (isOurs ? registered() : []).filter(
    (name) => name.startsWith(TypeNamePrefix) && (!ProvisioningType || provisioningTypeOf(name) === ProvisioningType),
  );
  const { items, NextToken } = page(names, input.NextToken, { keyOf: (name) => name, size: input.MaxResults });
  return { TypeSummaries: items.map((TypeName) => ({ Type, TypeName, TypeArn: arnOf(context, TypeName) })), NextToken };
}
