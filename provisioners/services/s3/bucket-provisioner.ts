import { isDeepStrictEqual } from "node:util";
import type { S3 } from "@aws-sdk/client-s3";
import type { JsonObject } from "../../../common/json.js";
import type { Location } from "../../../common/regions.js";
import { objectsIn, textAt } from "../../../common/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import { liveAttributes } from "../../live/attributes.js";
import { s3Client } from "../../live/clients.js";
import type { Connection } from "../../live/connection.js";
import { handlerError, ignoring } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { droppedKeys, isOwnedBy, systemTags, type Tags } from "../../live/ownership.js";
import { comparableProperties, tagsAsWritten, verifiedProperties } from "../../live/read-back.js";
import { fromTagList, toTagList } from "../../live/tag-lists.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { attributesOf } from "../../recorded/attributes.js";
import { recordedProvisioner } from "../../recorded/provisioner.js";
import { describeResource } from "../../recorded/resource.js";
import { typeModel } from "../../registry/type-model.js";
import { bucketNameProblem } from "./bucket.js";
import { configureBucket } from "./bucket-configuration.js";
import { asApi } from "./bucket-documents.js";
import { bucketNote } from "./bucket-note.js";
import { readBucket } from "./bucket-reading.js";

function tagsIn(properties: JsonObject): Tags {
  return Object.fromEntries(
    objectsIn(properties.Tags).map((tag) => [textAt(tag, "Key") ?? "", textAt(tag, "Value") ?? ""]),
  );
}

function wantedTags(target: Target): Tags {
  return { ...tagsIn(target.properties), ...systemTags(target) };
}

/** Rejects with NoSuchBucket. */
async function readTags(s3: S3, Bucket: string): Promise<Tags> {
  return fromTagList((await ignoring(["NoSuchTagSet"], s3.getBucketTagging({ Bucket })))?.TagSet);
}

async function updateTags(s3: S3, Bucket: string, target: Target, previous: JsonObject): Promise<void> {
  const current = await readTags(s3, Bucket);
  const wanted = wantedTags(target);
  const dropped = droppedKeys(tagsIn(previous), wanted);
  const tags = { ...Object.fromEntries(Object.entries(current).filter(([key]) => !dropped.includes(key))), ...wanted };
  if (isDeepStrictEqual(current, tags)) return;
  await s3.putBucketTagging({ Bucket, Tagging: { TagSet: toTagList(tags) } });
}

/** False if the name has just been taken. */
async function makeBucket(s3: S3, Bucket: string, target: Target): Promise<boolean> {
  const creation = s3.createBucket({
    Bucket,
    // The SDK adds the region.
    CreateBucketConfiguration: { Tags: toTagList(wantedTags(target)) },
    ObjectLockEnabledForBucket: target.properties.ObjectLockEnabled === true || undefined,
    BucketNamespace: asApi(target.properties.BucketNamespace),
  });
  return (await ignoring(["BucketAlreadyOwnedByYou", "BucketAlreadyExists"], creation)) !== undefined;
}

async function ensureOwnBucket(s3: S3, Bucket: string, target: Target): Promise<void> {
  // Check first, because in us-east-1 an external S3 server may report success for a bucket that already exists.
  const existing = await ignoring(["NoSuchBucket"], readTags(s3, Bucket));
  if (!existing && (await makeBucket(s3, Bucket, target))) return;
  if (!isOwnedBy(target, existing ?? (await readTags(s3, Bucket)))) {
    throw handlerError(`${Bucket} already exists`, "AlreadyExists");
  }
}

function bucketAttributes(target: Target): JsonObject {
  const model = typeModel(target.type);
  const resource = describeResource(target, model);
  // No metadata tables are made here, so a bucket that asks for them gets stand-ins.
  const { MetadataConfiguration, MetadataTableConfiguration } = target.properties;
  return (MetadataConfiguration ?? MetadataTableConfiguration)
    ? attributesOf(resource, model)
    : liveAttributes(resource, model);
}

/** The id follows from the template, as a recorded resource's does. */
async function configure(
  s3: S3,
  { physicalId }: Provisioned,
  target: Target,
  previous: JsonObject,
  connection: Connection,
): Promise<Provisioned> {
  await updateTags(s3, physicalId, target, previous);
  await configureBucket(s3, physicalId, target.properties, previous);
  const verified = verifiedProperties(target, await readBucket(s3, physicalId, target, { writtenOnly: true }));
  return {
    physicalId,
    attributes: bucketAttributes(target),
    verified,
    note: bucketNote(connection, target),
  };
}

export async function bucketNames(connection: Connection, location: Location): Promise<string[]> {
  return valuesOf(await s3Client(connection, location), "listBuckets", "Buckets", "Name", {
    BucketRegion: location.region,
  });
}

export const bucketProvisioner = builtIn({
  client: s3Client,
  async create(s3, target, connection) {
    const described = await recordedProvisioner(target.type).create(target);
    await ensureOwnBucket(s3, described.physicalId, target);
    // This sets the tags again, because an external S3 server may ignore those in CreateBucket.
    return configure(s3, described, target, {}, connection);
  },
  update: async (s3, target, previous, connection) =>
    configure(s3, await recordedProvisioner(target.type).update(target, previous), target, previous, connection),
  async inspect(s3, target) {
    const Bucket = target.physicalId ?? target.name ?? "";
    const tags = bucketNameProblem(Bucket) ? undefined : await ignoring(["NoSuchBucket"], readTags(s3, Bucket));
    if (!tags) return undefined;
    const settings = comparableProperties(target, await readBucket(s3, Bucket, target));
    return {
      physicalId: Bucket,
      attributes: bucketAttributes(target),
      properties: { ...settings, ...tagsAsWritten(target, tags) },
      verified: [],
    };
  },
  retag: (s3, target, previous) => updateTags(s3, target.physicalId ?? "", target, previous),
  async delete(s3, target) {
    const Bucket = target.physicalId ?? target.name ?? "";
    if (bucketNameProblem(Bucket)) return;
    const tags = await ignoring(["NoSuchBucket"], readTags(s3, Bucket));
    if (tags && isOwnedBy(target, tags)) await ignoring(["NoSuchBucket"], s3.deleteBucket({ Bucket }));
  },
  list: bucketNames,
  async exists(connection, location, Bucket) {
    if (bucketNameProblem(Bucket)) return false;
    const s3 = await s3Client(connection, location);
    return (await ignoring(["NotFound"], s3.headBucket({ Bucket }))) !== undefined;
  },
});
