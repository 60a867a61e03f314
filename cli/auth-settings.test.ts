import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readAuth, readGivenAuth } from "./settings.js";

const folder = mkdtempSync(join(tmpdir(), "stackyard-"));
afterAll(() => rmSync(folder, { recursive: true }));

function sigv4(key: string) {
  const path = join(folder, String(key.length));
  writeFileSync(path, key);
  return { STACKYARD_AUTH: "sigv4", STACKYARD_SIGNING_KEY_FILE: path };
}

test("open is the default, and a key is its file without the line's end", () => {
  expect(readAuth({ STACKYARD_AUTH: "" }).mode).toBe("open");
  expect(readAuth(sigv4(`${"k".repeat(32)}\n`))).toEqual({ mode: "sigv4", signingKey: "k".repeat(32) });
});

test.each([
  [{ STACKYARD_AUTH: "SigV4" }, "STACKYARD_AUTH: must be open or sigv4, not SigV4."],
  [{ STACKYARD_AUTH: "sigv4" }, "STACKYARD_SIGNING_KEY_FILE: must be set in sigv4 mode"],
  [{ STACKYARD_SIGNING_KEY_FILE: join(folder, "missing") }, "STACKYARD_SIGNING_KEY_FILE: cannot be read: ENOENT"],
  [sigv4("k".repeat(31)), "must hold at least 32 random characters"],
  [{ ...sigv4("k".repeat(40)), STACKYARD_S3_ACCESS_KEY_ID: "shared" }, "all accounts would share its buckets"],
])("bad settings are named: $1", (env, message) => expect(() => readAuth(env)).toThrow(message));

test("sigv4 mode may leave its key to stackyard dev, and a given key comes first", () => {
  const env = { STACKYARD_AUTH: "sigv4" };
  const ownKeyFile = () => sigv4("o".repeat(48)).STACKYARD_SIGNING_KEY_FILE;
  expect(readGivenAuth(env)).toBeUndefined();
  expect(readAuth(env, ownKeyFile)).toEqual({ mode: "sigv4", signingKey: "o".repeat(48) });
  expect(readAuth(sigv4("k".repeat(32)), ownKeyFile).signingKey).toBe("k".repeat(32));
});
