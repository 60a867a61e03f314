// S3: either the built-in store, with its files on the gateway's volume, or an external one that requests are passed on to.
import type { Request } from "express";
import { pageRoutes } from "../../api-gateway/hosted/pages.js";
import { isQueryRequest } from "../../api-gateway/protocols/query/handler.js";
import type { Service, ServiceOptions } from "../../api-gateway/service.js";
import { clusterUidOf } from "../../crds/accounts.js";
import { s3Access } from "./access.js";
import { openBuiltInStore } from "./built-in.js";
import { s3Handler } from "./handler.js";
import { openObject, readObject } from "./read-object.js";
import type { ExternalS3, S3Settings, S3Store } from "./store.js";
import { bucketInHost } from "./wire/address.js";

export async function openS3Store(options: ServiceOptions, external: ExternalS3 | undefined): Promise<S3Store> {
  if (!external) return openBuiltInStore(options, await clusterUidOf(options.client));
  const { ExternalStore } = await import("./external.js");
  return new ExternalStore(external);
}

/** S3's own POSTs are a browser's multipart form, or name their action in the query. */
function isNoUpload(request: Request): boolean {
  return !request.is("multipart") && !/[?&](delete|restore|select|uploadId|uploads)\b/.test(request.url);
}

/** Of a request with no signature. S3 takes no JSON by POST, and no bucket's name has an underscore in front. */
function mayBeForS3(request: Request, hostNames: string[]): boolean {
  const host = (request.hostname as string | undefined) ?? "";
  if (isQueryRequest(request) || (request.method === "POST" && isNoUpload(request))) return false;
  if (bucketInHost(host, hostNames)) return true;
  const isOtherService = /\.(amazonaws\.com(\.cn)?|on\.aws)$/.test(host) && !/^s3[.-]/.test(host);
  return !isOtherService && request.path !== "/" && !request.path.startsWith("/_");
}

export async function s3(options: ServiceOptions, { hostNames, external }: S3Settings): Promise<Service> {
  const store = await openS3Store(options, external);
  return {
    apis: {
      s3: {
        handler: s3Handler(store, hostNames),
        recognizesUnsigned: (request) => mayBeForS3(request, hostNames),
      },
    },
    access: { s3: s3Access },
    routes: (host) => pageRoutes(host, "sites", async () => (await import("./website/serve.js")).serveWebsite),
    ports: {
      objects: {
        open: (context, address) => openObject(store, context, address),
        read: (context, address, maxBytes) => readObject(store, context, address, maxBytes),
      },
    },
    jobKinds: store.jobKinds,
    files: store.files,
    maintain: async (stopping, directory) => store.maintain?.(stopping, directory),
  };
}
