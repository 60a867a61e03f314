import { mkdirSync, renameSync, writeFileSync } from "node:fs";

const OUTPUT = new URL("../dist/registry/", import.meta.url);

/** Renamed into place, so that a running process never reads half a file. */
export function writeRegistryFile(name: string, content: unknown): void {
  mkdirSync(OUTPUT, { recursive: true });
  const temporary = new URL(`${name}.${process.pid}.tmp`, OUTPUT);
  writeFileSync(temporary, JSON.stringify(content));
  renameSync(temporary, new URL(`${name}.json`, OUTPUT));
}
