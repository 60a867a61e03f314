import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { S3 } from "@aws-sdk/client-s3";
import { textAt } from "../../../common/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import { s3Client } from "../../live/clients.js";
import { handlerError, ignoring } from "../../live/errors.js";
import { readBack } from "../../live/read-back.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { recordedProvisioner } from "../../recorded/provisioner.js";
import { bucketNames } from "./bucket-provisioner.js";
import { bucketNameProblem } from "./bucket.js";

const BUCKET_WAIT_MS = 15_000;
const BUCKET_POLL_MS = 200;

function bucketOf({ properties }: Target): string {
  return textAt(properties, "Bucket") ?? "";
}

function policyOf({ properties: { PolicyDocument } }: Target): string {
  return typeof PolicyDocument === "string" ? PolicyDocument : JSON.stringify(PolicyDocument);
}

async function readPolicy(s3: S3, Bucket: string): Promise<string | undefined> {
  return (await ignoring(["NoSuchBucketPolicy", "NoSuchBucket"], s3.getBucketPolicy({ Bucket })))?.Policy;
}

/** Some of AWS's sample templates give the bucket's name as text, so the policy may start before the bucket exists. */
async function awaitBucket(s3: S3, Bucket: string): Promise<void> {
  const deadline = Date.now() + BUCKET_WAIT_MS;
  while (!(await ignoring(["NotFound"], s3.headBucket({ Bucket }))) && Date.now() < deadline)
    await sleep(BUCKET_POLL_MS);
}

/** A policy has no tags, so its content is all that tells a repeated create from a second one. */
function isPolicyOf(target: Target, policy: string): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(policy), JSON.parse(policyOf(target)));
  } catch {
    return false;
  }
}

function checkedBucketOf(target: Target): string {
  const problem = bucketNameProblem(bucketOf(target));
  if (problem) throw handlerError(problem, "InvalidRequest");
  return bucketOf(target);
}

/** The id and the attributes follow from the template, as a recorded resource's do. */
async function describe(target: Target, step: "create" | "update"): Promise<Provisioned> {
  return { ...(await recordedProvisioner(target.type)[step](target, {})), note: undefined };
}

export const bucketPolicyProvisioner = builtIn({
  client: s3Client,
  // One that has no policy is then not found.
  list: bucketNames,
  async create(s3, target) {
    const Bucket = checkedBucketOf(target);
    await awaitBucket(s3, Bucket);
    const existing = await readPolicy(s3, Bucket);
    if (existing !== undefined && !isPolicyOf(target, existing)) {
      throw handlerError(`The bucket policy already exists on bucket ${Bucket}.`, "AlreadyExists");
    }
    await s3.putBucketPolicy({ Bucket, Policy: policyOf(target) });
    return describe(target, "create");
  },
  async update(s3, target) {
    await s3.putBucketPolicy({ Bucket: checkedBucketOf(target), Policy: policyOf(target) });
    return describe(target, "update");
  },
  async inspect(s3, target) {
    const PolicyDocument = await readPolicy(s3, checkedBucketOf(target));
    if (PolicyDocument === undefined) return undefined;
    return { ...(await describe(target, "update")), properties: readBack(target, { PolicyDocument }) };
  },
  async delete(s3, target) {
    const Bucket = bucketOf(target);
    if (bucketNameProblem(Bucket)) return;
    const existing = await readPolicy(s3, Bucket);
    if (existing === undefined || (target.physicalId === undefined && !isPolicyOf(target, existing))) return;
    await ignoring(["NoSuchBucket"], s3.deleteBucketPolicy({ Bucket }));
  },
});
