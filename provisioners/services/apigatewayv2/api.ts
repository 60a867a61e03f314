import type { ApiGatewayV2 } from "@aws-sdk/client-apigatewayv2";
import { allPages } from "../../../common/pages.js";
import type { ApiContext } from "../../backend/context.js";
import { service } from "../../backend/service.js";
import { hasBackend, hasOwnBackend } from "../../live/connection.js";
import { valuesOf } from "../../live/listing.js";

export const apiGatewayV2 = service("apigateway", () => import("@aws-sdk/client-apigatewayv2"), "ApiGatewayV2");

export const apiIds = (api: ApiGatewayV2): Promise<string[]> => valuesOf(api, "getApis", "Items", "ApiId");

export function allItems<Item>(
  read: (NextToken?: string) => Promise<{ Items?: Item[]; NextToken?: string }>,
): Promise<Item[]> {
  return allPages(async (token) => {
    const page = await read(token);
    return [page.Items, page.NextToken];
  });
}

/** moto itself has no deployments, cannot update a stage, and lacks some lists. */
export function isExternal({ connection }: ApiContext<ApiGatewayV2>): boolean {
  return hasBackend(connection, "apigateway") && !hasOwnBackend(connection, "apigateway");
}

/** For `unavailable`. */
export const needsOwnBackend =
  (consequence: string) =>
  (context: ApiContext<ApiGatewayV2>): string | undefined =>
    isExternal(context) ? `With an external backend, ${consequence}.` : undefined;
