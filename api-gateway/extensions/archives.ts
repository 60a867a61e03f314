// Lists the files in an archive that a user has uploaded, and unpacks only those that are asked for.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { extract } from "tar-stream";
import yauzl from "yauzl";
import { decodeText } from "../../common/text.js";
import { Refusal } from "../../engine/errors.js";

const MAX_ENTRIES = 50_000;
const MAX_TAR_BYTES = 32 * 1024 * 1024;

export interface ArchivedFile {
  name: string;
  size: number;
  open(): Promise<Readable>;
}

function unreadable(what: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? error : new Refusal(`${what} cannot be unpacked: ${(error as Error).message}`);
  };
}

/** macOS adds a file of attributes beside each real one. */
function isContent(name: string): boolean {
  return !name.endsWith("/") && !/^__MACOSX\/|(^|\/)\._/.test(name);
}

async function listZip(bytes: Buffer): Promise<ArchivedFile[]> {
  const zip = await yauzl.fromBufferPromise(bytes);
  if (zip.entryCount > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} files`);
  const files: ArchivedFile[] = [];
  for await (const entry of zip.eachEntry())
    files.push({ name: entry.fileName, size: entry.uncompressedSize, open: () => zip.openReadStreamPromise(entry) });
  return files;
}

async function listTar(bytes: Buffer): Promise<ArchivedFile[]> {
  const tar = extract();
  tar.end(await promisify(gunzip)(bytes, { maxOutputLength: MAX_TAR_BYTES }));
  const files: ArchivedFile[] = [];
  for await (const entry of tar) {
    const content = await buffer(entry);
    const open = (): Promise<Readable> => Promise.resolve(Readable.from([content]));
    if (entry.header.type === "file") files.push({ name: entry.header.name, size: content.length, open });
  }
  return files;
}

/** `what` names the archive in a refusal. */
export async function filesIn(bytes: Buffer, format: "zip" | "tar.gz", what: string): Promise<ArchivedFile[]> {
  const files = await (format === "zip" ? listZip(bytes) : listTar(bytes)).catch(unreadable(what));
  return files.map((file) => ({ ...file, name: file.name.replace(/^\.\//, "") })).filter(({ name }) => isContent(name));
}

export async function textOf(file: ArchivedFile, maxBytes: number): Promise<string> {
  if (file.size > maxBytes) throw new Refusal(`${file.name} is larger than ${maxBytes} bytes.`);
  const bytes = await file.open().then(buffer).catch(unreadable(file.name));
  return decodeText(bytes, (reason) => new Refusal(`${file.name}: ${reason}`));
}
