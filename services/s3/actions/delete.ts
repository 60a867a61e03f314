import type * as api from "@aws-sdk/client-s3";
import { AwsError } from "../../../api-gateway/errors.js";
import { authorize } from "../../../api-gateway/iam/authorize.js";
import { onObject } from "../access.js";
import { type OpenBucket, openBucket, versioningOf } from "../buckets.js";
import { checkWrite } from "../conditions.js";
import type { S3Context, Input } from "../context.js";
import type { Version } from "../disk/format.js";
import { invalidArgument, malformedXml } from "../errors.js";
import { type EventName, notify } from "../notifications.js";
import { replicate } from "../replication/requests.js";
import { currentOf, pushVersion } from "../versions.js";
import { checkKeyLength } from "../wire/address.js";

const MAX_BATCH = 1000;

interface Removal extends api.DeleteObjectOutput {
  event?: EventName;
  /** The delete marker that it has added. */
  marker?: Version;
}

async function remove(
  context: S3Context,
  bucket: OpenBucket,
  { Key = "", VersionId, ETag }: api.ObjectIdentifier,
): Promise<api.DeleteObjectOutput> {
  const { folder } = bucket;
  if (!Key) throw invalidArgument("The key cannot be empty.");
  if (VersionId === "") throw invalidArgument("Version id cannot be the empty string");
  checkKeyLength(Key);
  const { event, marker, ...output } = await folder.locked<Removal>(async () => {
    const before = await folder.keys.versions(Key);
    checkWrite({ IfMatch: ETag }, Key, currentOf(before));
    if (VersionId === undefined && versioningOf(bucket)) {
      const marker = await pushVersion(bucket, Key, before, (stamp) => ({ ...stamp, deleteMarker: true as const }));
      return { DeleteMarker: true, VersionId: marker.versionId, marker, event: "ObjectRemoved:DeleteMarkerCreated" };
    }
    const doomed = VersionId === undefined ? before[0] : before.find(({ versionId }) => versionId === VersionId);
    const after = before.filter((version) => version !== doomed);
    if (doomed) await folder.keys.replace(Key, before, after);
    return { DeleteMarker: doomed?.deleteMarker, VersionId, event: doomed && "ObjectRemoved:Delete" };
  });
  if (marker) await replicate(context, bucket, Key, marker);
  if (event) await notify(context, bucket, event, { key: Key, versionId: output.VersionId });
  return output;
}

export async function deleteObject(
  input: Input<api.DeleteObjectRequest>,
  context: S3Context,
): Promise<api.DeleteObjectOutput> {
  const { Bucket, Key, VersionId, IfMatch } = input;
  return remove(context, await openBucket(context, Bucket), { Key, VersionId, ETag: IfMatch });
}

export async function deleteObjects(
  input: Input<api.DeleteObjectsRequest>,
  context: S3Context,
): Promise<api.DeleteObjectsOutput> {
  const { Objects = [], Quiet } = input.Delete;
  if (Objects.length > MAX_BATCH) throw malformedXml(`Delete takes at most ${MAX_BATCH} objects`);
  const bucket = await openBucket(context, input.Bucket);
  const Deleted: api.DeletedObject[] = [];
  const Errors: api._Error[] = [];
  for (const object of Objects) {
    const { Key, VersionId } = object;
    try {
      const address = { bucket: input.Bucket, key: Key ?? "", versionId: VersionId };
      await authorize(context, context.principal, [onObject(context, "DeleteObject", address)]);
      const { DeleteMarker, VersionId: affected } = await remove(context, bucket, object);
      Deleted.push({ Key, VersionId, DeleteMarker, DeleteMarkerVersionId: DeleteMarker ? affected : undefined });
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      Errors.push({ Key, VersionId, Code: error.code, Message: error.message });
    }
  }
  return { Deleted: Quiet ? [] : Deleted, Errors };
}
