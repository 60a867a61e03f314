// Stores bucket policies.
import type * as api from "@aws-sdk/client-s3";
import type { StoreContext } from "../../../api-gateway/context.js";
import { isEveryone, statementsOf } from "../../../common/iam/policy.js";
import { isJsonObject, type Json, type JsonObject } from "../../../common/json.js";
import { publicAccessBlockOf } from "../acl.js";
import { changeBucket, documentOf, getBucket, withDocument } from "../buckets.js";
import type { Input } from "../context.js";
import { accessDenied, S3Error } from "../errors.js";

const MAX_POLICY_BYTES = 20 * 1024;

function malformed(message: string): S3Error {
  return new S3Error("MalformedPolicy", message);
}

function parseObject(text: string): JsonObject {
  try {
    const policy = JSON.parse(text) as Json;
    if (isJsonObject(policy)) return policy;
  } catch {
    // Refused below.
  }
  throw malformed("Policies must be valid JSON and the first byte must be '{'");
}

function parsePolicy(text: string): JsonObject {
  const policy = parseObject(text);
  if (Buffer.byteLength(JSON.stringify(policy)) > MAX_POLICY_BYTES) {
    throw malformed(`Normalized policy document exceeds the maximum allowed size of ${MAX_POLICY_BYTES} bytes`);
  }
  const statements = statementsOf(policy);
  if (statements.length === 0) throw malformed("Missing required field Statement");
  for (const statement of statements) {
    const missing = ["Effect", "Principal", "Action", "Resource"].find(
      (field) => !(field in statement) && !(`Not${field}` in statement),
    );
    if (missing) throw malformed(`Missing required field ${missing}`);
  }
  return policy;
}

/** Here any condition makes a statement non-public. S3 is stricter, and counts some conditions as public. */
function isPublic(policy: JsonObject): boolean {
  return statementsOf(policy).some(
    ({ Effect, Principal, Condition }) => Effect === "Allow" && !Condition && isEveryone(Principal),
  );
}

async function storedPolicy(context: StoreContext, BucketName: string): Promise<JsonObject> {
  const policy = documentOf(await getBucket(context, BucketName), "policy");
  if (!policy)
    throw new S3Error("NoSuchBucketPolicy", "The bucket policy does not exist", 404, { fields: { BucketName } });
  return policy as JsonObject;
}

export async function putBucketPolicy(
  { Bucket, Policy }: Input<api.PutBucketPolicyRequest>,
  context: StoreContext,
): Promise<void> {
  await changeBucket(context, Bucket, (bucket) => {
    const policy = parsePolicy(Policy);
    if (isPublic(policy) && publicAccessBlockOf(bucket).BlockPublicPolicy) {
      throw accessDenied("Public policies are prevented by the BlockPublicPolicy setting in S3 Block Public Access.");
    }
    return withDocument(bucket.spec, "policy", policy);
  });
}

export async function getBucketPolicy(
  { Bucket }: Input<api.GetBucketPolicyRequest>,
  context: StoreContext,
): Promise<api.GetBucketPolicyOutput> {
  return { Policy: JSON.stringify(await storedPolicy(context, Bucket)) };
}

export async function getBucketPolicyStatus(
  { Bucket }: Input<api.GetBucketPolicyStatusRequest>,
  context: StoreContext,
): Promise<api.GetBucketPolicyStatusOutput> {
  return { PolicyStatus: { IsPublic: isPublic(await storedPolicy(context, Bucket)) } };
}

export async function deleteBucketPolicy(
  { Bucket }: Input<api.DeleteBucketPolicyRequest>,
  context: StoreContext,
): Promise<void> {
  await changeBucket(context, Bucket, ({ spec }) => withDocument(spec, "policy", undefined));
}
