// S3 Control's three calls for a bucket's tags, which Terraform uses. They are signed for S3, and differ only in their path.
import type { ServerResponse } from "node:http";
import type { Tag } from "@aws-sdk/client-s3";
import type { Request } from "express";
import { XMLParser } from "fast-xml-parser";
import { unsupported } from "../../api-gateway/errors.js";
import { authorize } from "../../api-gateway/iam/authorize.js";
import { readBody } from "../../api-gateway/protocols/body.js";
import { toXml } from "../../api-gateway/protocols/xml.js";
import { beginAction, type RequestContext } from "../../api-gateway/request-context.js";
import { own, without } from "../../common/records.js";
import { resolveEntities } from "../../common/xml-entities.js";
import { onBucket } from "./access.js";
import { changeBucket, getBucket } from "./buckets.js";
import { malformedXml } from "./errors.js";
import { checkTags, isSystemTag, tagSetOf } from "./tags.js";

const MAX_BODY_BYTES = 64 * 1024;
const PATH = /^\/v20180820\/tags\/(.+)/;
const ACTIONS = { GET: "ListTagsForResource", POST: "TagResource", DELETE: "UntagResource" };

const parser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  tagValueProcessor: (_name, text) => resolveEntities(text, malformedXml),
  isArray: (name) => name === "Tag",
});

/** S3 Control's clients always say whose account it is. A bucket may be called `v20180820`. */
export function isControlCall({ path, headers }: Request): boolean {
  return path.startsWith("/v20180820/") && headers["x-amz-account-id"] !== undefined;
}

export async function serveControlCall(
  request: Request,
  response: ServerResponse,
  incoming: RequestContext,
): Promise<void> {
  const [, name] = /^arn:[\w-]+:s3:::([^/]+)$/.exec(decodeURIComponent(PATH.exec(request.path)?.[1] ?? "")) ?? [];
  const action = own(ACTIONS, request.method);
  if (!name || !action) throw unsupported("S3 Control, apart from a bucket's tags");
  const context = beginAction(incoming, action);
  const older = request.method === "GET" ? "s3:GetBucketTagging" : "s3:PutBucketTagging";
  await authorize(context, context.principal, [{ ...onBucket(context, action, name), alternatives: [older] }]);
  if (request.method === "GET") {
    const Tag = tagSetOf((await getBucket(context, name)).spec.tags ?? {});
    response
      .writeHead(200, { "Content-Type": "application/xml" })
      .end(toXml({ ListTagsForResourceResult: { Tags: { Tag } } }));
    return;
  }
  const sent = parser.parse(await readBody(request, MAX_BODY_BYTES)) as {
    TagResourceRequest?: { Tags?: { Tag?: Tag[] } };
  };
  const added = checkTags(sent.TagResourceRequest?.Tags?.Tag ?? [], "bucket");
  const removed = new URL(request.url, "http://gateway").searchParams
    .getAll("tagKeys")
    .filter((key) => !isSystemTag(key));
  await changeBucket(context, name, ({ spec }) => ({
    ...spec,
    tags: checkTags(tagSetOf({ ...without(spec.tags ?? {}, removed), ...added }), "bucket"),
  }));
  response.writeHead(204).end();
}
