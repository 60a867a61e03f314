// Takes in the zip file of a function or a layer, and keeps it under its hash.
import { createHash, randomUUID } from "node:crypto";
import { rename, rm, stat } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { Readable } from "node:stream";
import type { LayerVersionContentInput } from "@aws-sdk/client-lambda";
import { zipSync } from "fflate";
import type { InstallContext, LocationContext, StoreContext, UrlContext } from "../../api-gateway/context.js";
import { publicUrlFor } from "../../api-gateway/public-url.js";
import { isRefusal } from "../../api-gateway/errors.js";
import { portOf, type PortsContext } from "../../api-gateway/ports.js";
import { whileArriving } from "../../api-gateway/storage/arrivals.js";
import { inBlocks } from "../../api-gateway/storage/tally.js";
import { syncFolder, unlessMissing, writeNewFile } from "../../api-gateway/volume.js";
import { ArchiveError, MAX_UNZIPPED_BYTES, tooLarge, unzippedSize } from "../../runner/archive.js";
import type { LambdaContext, LambdaState } from "./context.js";
import { invalid } from "./errors.js";
import { folderOf } from "./files.js";
import { HOT_RELOAD_BUCKET, HOT_RELOAD_RULE, usableFolder } from "./hot-reload.js";
import type { Archive } from "./record.js";

export const CODE_PATH = "/_stackyard/lambda/code";
const EMPTY_ZIP_BYTES = 22;

export async function archivePath(
  context: LocationContext & InstallContext & LambdaState,
  archiveId: string,
): Promise<string> {
  return join(await folderOf(context, "code"), archiveId);
}

/**
 * The URL needs no signature: only someone who may read the function, or who has its code already, knows the hash in
 * it.
 */
export function archiveUrl(context: LocationContext & UrlContext, { archiveId }: Archive): string {
  return `${publicUrlFor(context) ?? context.endpoint}${CODE_PATH}/${context.location.accountId}/${archiveId}`;
}

export function codeSha256({ archiveId }: Archive): string {
  return Buffer.from(archiveId, "hex").toString("base64");
}

async function openSource(context: StoreContext & PortsContext, source: LayerVersionContentInput): Promise<Readable> {
  const { ZipFile, S3Bucket: bucket, S3Key: key, S3ObjectVersion: versionId } = source;
  if (ZipFile && (bucket ?? key))
    throw invalid("Please do not provide other FunctionCode parameters when providing a ZipFile.");
  if (ZipFile) return Readable.from([ZipFile]);
  if (bucket === undefined || key === undefined) throw invalid("Please provide a source for function code.");
  try {
    return await portOf(context, "objects").open(context, { bucket, key, versionId });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (bucket === HOT_RELOAD_BUCKET) throw invalid(`${HOT_RELOAD_RULE} Upload a zip file.`);
    throw invalid(`Error occurred while GetObject. S3 Error Code: ${error.code}. S3 Error Message: ${error.message}`);
  }
}

export function storeArchive(context: LambdaContext, source: LayerVersionContentInput): Promise<Archive> {
  return whileArriving(context, (reach) => takeIn(context, () => openSource(context, source), reach));
}

export function storeStream(context: LambdaContext, zip: Readable): Promise<Archive> {
  return whileArriving(context, (reach) => takeIn(context, () => Promise.resolve(zip), reach));
}

/** Unlike a layer, a function remembers where its code came from, and may run a folder. */
export async function storeFunctionCode(context: LambdaContext, code: LayerVersionContentInput): Promise<Archive> {
  const { ZipFile, S3Bucket: bucket, S3Key: key, S3ObjectVersion } = code;
  if (ZipFile || bucket === undefined || key === undefined) return storeArchive(context, code);
  if (bucket === HOT_RELOAD_BUCKET && isAbsolute(key) && context.surroundings?.hasInnerLoop) {
    usableFolder(key, context.surroundings);
    // This is what GetFunction offers for download, and the same folder always gives the same CodeSha256.
    const note = zipSync({ "hot-reload.txt": Buffer.from(`${key}\n`) }, { mtime: new Date(2000, 0, 1) });
    return { ...(await storeArchive(context, { ZipFile: note })), folder: key };
  }
  return { ...(await storeArchive(context, code)), ...(!S3ObjectVersion && { source: { bucket, key } }) };
}

async function takeIn(
  context: LambdaContext,
  open: () => Promise<Readable>,
  reach: (bytes: number) => void,
): Promise<Archive> {
  await context.account.namespaceForWriting();
  const temporary = await archivePath(context, randomUUID());
  const content = await open();
  const hash = createHash("sha256");
  async function* measured(): AsyncGenerator<Buffer> {
    let length = 0;
    for await (const chunk of content as AsyncIterable<Buffer>) {
      length += chunk.length;
      if (length > MAX_UNZIPPED_BYTES) throw tooLarge();
      reach(length);
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    const size = await writeNewFile(temporary, measured());
    const archive = { archiveId: hash.digest("hex"), size, unzippedSize: await unzippedSize(temporary) };
    if (size <= EMPTY_ZIP_BYTES) throw invalid("Uploaded file must be a non-empty zip");
    const path = await archivePath(context, archive.archiveId);
    // Code that is there already takes no room, so a full account can roll a function back.
    const growth = (await unlessMissing(stat(path))) ? 0 : inBlocks(size);
    await context.quota.require(context, "code", growth);
    // Replace the file even if it exists: its new modification time keeps the sweep from removing it before the record
    // is written.
    await rename(temporary, path);
    const { holder } = context.account;
    if (holder && growth > 0) await context.quota.tallyOf({ holder }).add("code", growth);
    await syncFolder(dirname(temporary));
    return archive;
  } catch (error) {
    await rm(temporary, { force: true });
    throw error instanceof ArchiveError ? invalid(error.message) : error;
  } finally {
    content.destroy();
  }
}
