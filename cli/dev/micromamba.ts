import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { findOnPath, writeAtomically } from "./files.js";

const RELEASE = "2.9.0-0";
const RELEASE_URL = `https://github.com/mamba-org/micromamba-releases/releases/download/${RELEASE}`;
const PLATFORMS: Record<string, string> = {
  "darwin-arm64": "osx-arm64",
  "darwin-x64": "osx-64",
  "linux-arm64": "linux-aarch64",
  "linux-x64": "linux-64",
};

interface MicromambaSearch {
  cacheDir: string;
  searchPath?: string;
  releaseUrl?: string;
  signal?: AbortSignal;
  say: (line: string) => void;
}

export function assetName(): string {
  const machine = `${process.platform}-${process.arch}`;
  const platform = PLATFORMS[machine];
  if (!platform) throw new Error(`stackyard dev runs on Linux and macOS, on x64 or arm64. This is ${machine}.`);
  return `micromamba-${platform}`;
}

async function download(url: string, signal?: AbortSignal): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    signal?.throwIfAborted();
    const { message, cause } = error as Error;
    const why = cause instanceof Error ? cause.message : message;
    throw new Error(`Could not download ${url}: ${why}. Try again, or put micromamba on your PATH.`, { cause: error });
  }
}

async function downloadVerified(url: string, signal?: AbortSignal): Promise<Buffer> {
  const [expected] = (await download(`${url}.sha256`, signal)).toString().trim().toLowerCase().split(/\s/);
  const content = await download(url, signal);
  const actual = createHash("sha256").update(content).digest("hex");
  if (actual !== expected) throw new Error(`${url} does not match its published checksum, so it was not installed.`);
  return content;
}

/** The micromamba on the PATH, or else a copy from its makers' release. */
export async function ensureMicromamba(search: MicromambaSearch): Promise<string> {
  const { cacheDir, searchPath, releaseUrl = RELEASE_URL, signal, say } = search;
  const installed = findOnPath("micromamba", searchPath);
  if (installed) return installed;

  const cached = join(cacheDir, `micromamba-${RELEASE}`, "micromamba");
  if (existsSync(cached)) return cached;
  const url = `${releaseUrl}/${assetName()}`;
  say(`Downloading ${url}`);
  const program = await downloadVerified(url, signal);
  mkdirSync(dirname(cached), { recursive: true });
  writeAtomically(cached, program, 0o755);
  return cached;
}
