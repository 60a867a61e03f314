import { Refusal } from "../../engine/errors.js";
import { type ObjectAddress, readings } from "../../engine/template/url.js";

/** Takes `s3://bucket/key`, or one of S3's own URLs. Neither is fetched: it only names an object of the account. */
export function parseS3Uri(uri: string, versionId?: string): ObjectAddress {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(uri) ?? [];
  if (bucket && key) return { bucket, key, versionId };
  const [address] = uri.startsWith("http") ? readings(uri).addresses : [];
  if (address) return address;
  throw new Refusal(`${uri} is not the address of an object in S3, such as s3://bucket/key.`);
}
