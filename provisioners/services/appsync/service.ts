import type { AppSync } from "@aws-sdk/client-appsync";
import type { ApiContext } from "../../backend/context.js";
import { service } from "../../backend/service.js";
import { s3Client } from "../../live/clients.js";
import { handlerError } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { textOfObject } from "../../live/object-text.js";

export const appSync = service("appsync", () => import("@aws-sdk/client-appsync"), "AppSync");

export async function textInS3({ connection, target }: ApiContext<AppSync>, location: string): Promise<string> {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)/.exec(location) ?? [];
  if (!Bucket) throw handlerError(`S3 location not valid: ${location}`, "InvalidRequest");
  return textOfObject(await (await s3Client(connection, target)).getObject({ Bucket, Key }));
}

export const apiIds = (api: AppSync): Promise<string[]> => valuesOf(api, "listGraphqlApis", "graphqlApis", "apiId");
