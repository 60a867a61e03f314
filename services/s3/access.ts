// What S3's operations need. Many have another name than their action.
import { type AccessRules, actionNamed, serveAuthorized } from "../../api-gateway/iam/calls.js";
import { given, guardFrom, type Need } from "../../api-gateway/iam/rules.js";
import type { ObjectAddress } from "../../api-gateway/ports.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import type { ConditionKeys } from "../../common/iam/patterns.js";
import type { Json, JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asMap, asText, textAt } from "../../common/values.js";
import { bucketArn, documentOf, getBucket } from "./buckets.js";
import { parseCopySource } from "./wire/address.js";
import type { S3Request } from "./wire/request.js";

const RENAMED: [operations: RegExp, action: string][] = [
  [/^(HeadObject|GetObjectAttributes|SelectObjectContent)$/, "GetObject"],
  [/^(CopyObject|UploadPart(Copy)?|(Create|Complete)MultipartUpload)$/, "PutObject"],
  [/^(HeadBucket|ListObjects(V2)?)$/, "ListBucket"],
  [/^ListObjectVersions$/, "ListBucketVersions"],
  [/^ListBuckets$/, "ListAllMyBuckets"],
  [/^ListMultipartUploads$/, "ListBucketMultipartUploads"],
  [/^ListParts$/, "ListMultipartUploadParts"],
  [/^(Get|Put)BucketNotificationConfiguration$/, "$1BucketNotification"],
  [/^(Get|Put)PublicAccessBlock$/, "$1BucketPublicAccessBlock"],
  [/^(Get|Put)ObjectLockConfiguration$/, "$1BucketObjectLockConfiguration"],
  [
    /^(Get|Put)Bucket(Accelerate|Analytics|Encryption|IntelligentTiering|Inventory|Lifecycle|Metrics|Replication)(Configurations?)?$/,
    "$1$2Configuration",
  ],
];
/** These settings are listed with the action that reads them, and removed with the one that sets them. */
const BY_OTHER_VERB = /^(List|Delete)(?=PublicAccess|Bucket(?!$|s$|Policy|Website|Metadata))/;
const HEADER_KEYS = [
  "acl",
  "server-side-encryption",
  "server-side-encryption-aws-kms-key-id",
  "storage-class",
  "copy-source",
];
const COMMON_KEYS = { "s3:tlsversion": ["1.3"] };

function actionFor(operation: string): string {
  const name = operation.replace(BY_OTHER_VERB, (verb) => (verb === "List" ? "Get" : "Put"));
  const [pattern = "", renamed = ""] = RENAMED.find(([operations]) => operations.test(name)) ?? [];
  return name.replace(pattern, renamed);
}

export function onBucket(context: RequestContext, name: string, bucket: string): Need {
  const keys = { ...COMMON_KEYS, "s3:resourceaccount": [context.location.accountId] };
  return { action: actionNamed("s3", name), resource: bucketArn(context, bucket), keys };
}

export function onObject(context: RequestContext, name: string, { bucket, key, versionId }: ObjectAddress): Need {
  const action = versionId === undefined ? name : name.replace(/(?<=Object)(?=$|Acl$|Tagging$)/, "Version");
  const { resource = "", keys, ...need } = onBucket(context, action, bucket);
  return {
    ...need,
    resource: `${resource}/${key}`,
    scope: `${resource}/*`,
    keys: { ...keys, "s3:versionid": given(versionId) },
  };
}

/** The later parts of an upload are judged by the headers of its start, which they do not repeat. */
function requestKeys(name: string, query: JsonObject, headers: JsonObject): ConditionKeys {
  const pairs = (names: string[], from: JsonObject): [string, string[]][] =>
    names.map((one) => [`s3:${one}`, given(own(from, one))]);
  if (/^ListObject/.test(name)) return { ...Object.fromEntries(pairs(["delimiter"], query)), ...listingKeys(query) };
  const isStart = /^(PutObject|CopyObject|CreateMultipartUpload)$/.test(name);
  return Object.fromEntries(
    isStart
      ? pairs(
          HEADER_KEYS.map((one) => `x-amz-${one}`),
          headers,
        )
      : [],
  );
}

function listingKeys({ prefix, "max-keys": max = "1000" }: JsonObject): ConditionKeys {
  return { "s3:max-keys": given(max), ...(prefix !== undefined && { "s3:prefix": given(prefix) }) };
}

function ofObject(context: RequestContext, name: string, address: ObjectAddress, headers: JsonObject): Need[] {
  const source = name.includes("Copy") ? asText(headers["x-amz-copy-source"]) : undefined;
  const action = actionFor(name);
  const isSet = (header: string): boolean => action === "PutObject" && headers[header] !== undefined;
  return [
    onObject(context, action, address),
    ...(source === undefined ? [] : [onObject(context, "GetObject", parseCopySource(source))]),
    ...(isSet("x-amz-tagging") ? [onObject(context, "PutObjectTagging", address)] : []),
  ];
}

export const s3Access: AccessRules = {
  needs({ name, input, context }) {
    const [bucket, key, query, headers] = [
      textAt(input, "Bucket"),
      textAt(input, "Key"),
      asMap(input.Query),
      asMap(input.Headers),
    ];
    if (bucket === undefined) return [{ action: actionNamed("s3", actionFor(name)) }];
    // The built-in service asks for each of its keys. An external store is only known to delete some object.
    if (name === "DeleteObjects")
      return input.IsExternal
        ? [
            {
              ...onObject(context, "DeleteObject", { bucket, key: "" }),
              isPartial: true,
              alternatives: ["s3:DeleteObjectVersion"],
            },
          ]
        : [];
    const [first, ...rest] =
      key === undefined
        ? [onBucket(context, actionFor(name), bucket)]
        : ofObject(context, name, { bucket, key, versionId: asText(query.versionId) }, headers);
    return first && [{ ...first, keys: { ...first.keys, ...requestKeys(name, query, headers) } }, ...rest];
  },
  holderOf: (arn) => arn.replace(/\/.*/s, ""),
  guardOf: async (context, arn) =>
    guardFrom(arn, documentOf(await getBucket(context, arn.replace(/.*:/, "")), "policy") as Json | undefined),
  changesPolicies: /^(CreateBucket|DeleteBucket|(Put|Delete)BucketPolicy)$/,
};

/** It reads only the request's head, so that an upload is refused before it is sent. */
export function serveIfAllowed<T>(
  context: RequestContext,
  { bucket: Bucket, key: Key, query, headers }: S3Request,
  serve: () => Promise<T>,
  { IsExternal = false } = {},
): Promise<T> {
  const input = { Bucket, Key, Query: Object.fromEntries(query), Headers: Object.fromEntries(headers), IsExternal };
  return serveAuthorized(context, () => ({ name: context.action.name ?? "", input }), serve);
}
