// A template's URL is never fetched. It only names a bucket and a key in the caller's account.
import { decodeText } from "../../common/text.js";
import { Refusal } from "../errors.js";

export const MAX_TEMPLATE_BYTES = 1024 * 1024;

export interface ObjectAddress {
  bucket: string;
  key: string;
  versionId?: string;
}

/** The bucket, if there is one in the host, comes before any of S3's host forms. */
const S3_HOST =
  /^(?:(.+)\.)?s3(?:[.-][a-z0-9-]+)*?\.(?:amazonaws\.com(?:\.cn)?|amazonaws\.eu|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$/;

const WEBSITE_HOST = /\.s3-website[.-][a-z0-9-]+\.amazonaws\.(?:com|com\.cn|eu)$/;

/** The URL is a good one, and its bucket has no such object. */
export class MissingObject extends Refusal {}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/**
 * The buckets and keys that a URL may name, most likely first. With an unknown host, such as the gateway's, it could be
 * path-style or virtual-hosted.
 */
export function readings(text: string): { addresses: ObjectAddress[]; isS3: boolean } {
  const url = URL.parse(text);
  // Unlike AWS's, the gateway's own address may be plain HTTP.
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    throw new Refusal("The location for an Amazon S3 bucket must start with https://");
  if (WEBSITE_HOST.test(url.hostname)) throw new Refusal("S3 static website URLs are not supported.");
  const versionId = url.searchParams.get("versionId") ?? undefined;
  const path = decoded(url.pathname.slice(1));
  const [first = "", ...rest] = path.split("/");
  const pathStyle = { bucket: first, key: rest.join("/"), versionId };
  const inHost = (bucket: string): ObjectAddress => ({ bucket, key: path, versionId });
  const aws = S3_HOST.exec(url.hostname);
  const local = /^(?:(.+?)\.)??(?:s3\.)?localhost$|^[\d.]+$|^\[/.exec(url.hostname);
  const known = aws ?? local;
  const addresses = known
    ? [known[1] ? inHost(known[1]) : pathStyle]
    : [pathStyle, inHost(url.hostname.split(".")[0] ?? "")];
  return { addresses: addresses.filter(({ bucket, key }) => bucket && key), isS3: known !== null };
}

/** Throws a Refusal whose code is S3's, such as NoSuchBucket. */
export type ReadObject = (address: ObjectAddress, maxBytes: number) => Promise<Uint8Array>;

async function bytesAt(url: string, parameter: string, readObject: ReadObject): Promise<Uint8Array> {
  const { addresses, isS3 } = readings(url);
  for (const address of addresses) {
    try {
      return await readObject(address, MAX_TEMPLATE_BYTES);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "EntityTooLarge")
        throw new Refusal(`Template may not exceed ${MAX_TEMPLATE_BYTES} bytes in size.`);
      if (/^(NoSuchKey|NoSuchVersion)$/.test(error.code)) {
        throw new MissingObject(
          `S3 object does not exist. Bucket: ${address.bucket}, Key: ${address.key}. Error: ${error.code}`,
        );
      }
      if (isS3 || !/^(NoSuchBucket|InvalidBucketName)$/.test(error.code)) {
        throw new Refusal(`S3 error: ${error.message} (bucket ${address.bucket}, key ${address.key})`);
      }
    }
  }
  throw new Refusal(`${parameter} must be a supported URL.`);
}

/** `parameter` is the URL's name in the request, for messages. */
export async function readUrl(url: string, parameter: string, readObject: ReadObject): Promise<string> {
  return decodeText(
    await bytesAt(url, parameter, readObject),
    (reason) => new Refusal(`${parameter} ${url}: ${reason}`),
  );
}
