// What the types of REST APIs share.
import type { APIGateway, PatchOperation } from "@aws-sdk/client-api-gateway";
import { allPages } from "../../../common/pages.js";
import type { Location } from "../../../common/regions.js";
import type { Change } from "../../backend/declaration.js";
import { service } from "../../backend/service.js";
import { textOrJson } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";

export const apiGateway = service("apigateway", () => import("@aws-sdk/client-api-gateway"), "APIGateway");

/** The ARN of what is at this path of API Gateway's own API, in either version. */
export const arnAt = ({ target }: { target: Location }, path: string): string =>
  `arn:${target.partition}:apigateway:${target.region}::${path}`;

export const restApiIds = (api: APIGateway): Promise<string[]> => valuesOf(api, "getRestApis", "items", "id");

export const memberOf = (property: string): string => property.replace(/^./, (first) => first.toLowerCase());

/** A `replace` patch operation for each of the named properties that has changed. */
export function replacing(
  { properties, changed }: Change<APIGateway, unknown>,
  names: string[],
): { patchOperations: PatchOperation[] } {
  const operation = (name: string): PatchOperation => ({
    op: "replace",
    path: `/${memberOf(name)}`,
    value: textOrJson(properties[name]) ?? "",
  });
  return { patchOperations: names.filter((name) => changed(name)).map(operation) };
}

/** The patch operation for a change of `EndpointConfiguration`, if it changes the type from `actual`. */
export function endpointTypeChange(
  { text, changed }: Change<APIGateway, unknown>,
  [actual]: string[] = [],
): PatchOperation[] {
  const [from, value] = [actual ?? "EDGE", text("EndpointConfiguration.Types.0") ?? "EDGE"];
  return changed("EndpointConfiguration") && from !== value
    ? [{ op: "replace", path: `/endpointConfiguration/types/${from}`, value }]
    : [];
}

/** The same for the type of its IP addresses. */
export function addressTypeChange({ text, changed }: Change<APIGateway, unknown>, actual?: string): PatchOperation[] {
  const value = text("EndpointConfiguration.IpAddressType") ?? (actual && "ipv4");
  return changed("EndpointConfiguration") && value !== actual
    ? [{ op: "replace", path: "/endpointConfiguration/ipAddressType", value }]
    : [];
}

/** A `remove` for each member that a list has lost, and an `add` for each that it has gained. */
export function listChanges(
  actual: string[],
  wanted: string[],
  at: (member: string) => PatchOperation,
): PatchOperation[] {
  return [
    ...actual.filter((one) => !wanted.includes(one)).map((one): PatchOperation => ({ ...at(one), op: "remove" })),
    ...wanted.filter((one) => !actual.includes(one)).map((one): PatchOperation => ({ ...at(one), op: "add" })),
  ];
}

/** Every item of one of this API's listings. */
export function allItems<T>(
  read: (position: string | undefined) => Promise<{ items?: T[]; position?: string }>,
): Promise<T[]> {
  return allPages(async (position) => {
    const page = await read(position);
    return [page.items, page.position];
  });
}
