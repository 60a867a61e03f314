import { createHash, createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { pino } from "pino";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import type { StoreContext } from "../../api-gateway/context.js";
import { readRuntimeSettings } from "../../cli/runtimes/settings.js";
import { startGateway } from "../../cli/services.js";
import { readSettings } from "../../cli/settings.js";

import { openStores } from "../../crds/stores/index.js";
import { NAMESPACES } from "../../kube/objects.js";
import { openS3Store } from "../../services/s3/index.js";
import { readObject } from "../../services/s3/read-object.js";
import type { ExternalS3 } from "../../services/s3/store.js";
import { Account } from "../support/account.js";
import { codeOf, dataDirOf, newBucket, ownStackyard, s3For, send, startReplica } from "./helpers.js";

const stackyard = await ownStackyard();
const account = new Account({ stackyard });
const log = pino({ level: "silent" });
const options = (external?: ExternalS3) => ({
  client: account.kube,
  log,
  dataDir: dataDirOf(account),
  s3: { hostNames: [], external },
  runtimes: readRuntimeSettings(process.env),
  say: console.error,
});

/** The account, as seen through a gateway in front of this store. */
async function inFrontOf(external: ExternalS3) {
  const gateway = await startGateway({ ...options(external), settings: readSettings({}), host: "127.0.0.1", port: 0 });
  onTestFinished(() => gateway.stop());
  return new Account({
    id: account.id,
    stackyard: { ...account.stackyard, endpoint: `http://127.0.0.1:${gateway.port}` },
  });
}

describe("with another Stackyard as the store", async () => {
  const front = await startReplica(account, { STACKYARD_S3_ENDPOINT: account.stackyard.endpoint });
  afterAll(() => front.stop());
  const [s3, store] = [s3For(front.account), s3For(account)];

  test("requests reach the caller's account there", async () => {
    const { Bucket, put, read, keys } = await newBucket(account, s3);
    const big = randomBytes(1_500_000).toString("hex");
    await put("../a b//c", big);
    await s3.putObject({ Bucket, Key: "streamed", Body: Readable.from([Buffer.from("abc")]), ContentLength: 3 });
    expect([(await read("../a b//c")) === big, await read("streamed", { Range: "bytes=1-" })]).toEqual([true, "bc"]);
    expect(await keys()).toEqual(["../a b//c", "streamed"]);
    expect((await store.listObjectsV2({ Bucket })).KeyCount).toBe(2);
    expect((await s3.headObject({ Bucket, Key: "streamed" })).ContentLength).toBe(3);
    expect(await codeOf(s3.deleteBucket({ Bucket }))).toBe("BucketNotEmpty");
    expect(await codeOf(s3.putObject({ Bucket: "missing", Key: "a", Body: big }))).toBe("NoSuchBucket");
    expect((await send(front.account, "GET", "/streamed", { host: `${Bucket}.localhost` })).body).toBe("abc");
    const url = await getSignedUrl(s3, new GetObjectCommand({ Bucket, Key: "streamed" }));
    expect(await (await fetch(url)).text()).toBe("abc");
    expect(front.output()).toContain('"action":"PutObject"');
  });

  test.each([
    ["STREAMING-AWS4-HMAC-SHA256-PAYLOAD", {}, "", undefined],
    [
      "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER",
      { "x-amz-trailer": "x-amz-checksum-crc32" },
      "x-amz-checksum-crc32:y/Q5Jg==\r\nx-amz-trailer-signature:0\r\n",
      "y/Q5Jg==",
    ],
  ])("%s is passed on without its signatures", async (form, more, trailers, checksum) => {
    const { Bucket } = await newBucket(account, s3);
    const headers = {
      "x-amz-content-sha256": form,
      "content-encoding": "aws-chunked",
      "x-amz-decoded-content-length": 9,
    };
    const body = `9;chunk-signature=0\r\n123456789\r\n0;chunk-signature=0\r\n${trailers}\r\n`;
    await send(front.account, "PUT", `/${Bucket}/a`, { ...headers, ...more }, body);
    const { Body, ChecksumCRC32, ContentEncoding } = await store.getObject({ Bucket, Key: "a" });
    expect([await Body!.transformToString(), ChecksumCRC32, ContentEncoding]).toEqual([
      "123456789",
      checksum,
      undefined,
    ]);
  });
});

/** Signature Version 4 of a request as it arrived, by AWS's description. */
function signatureOf({ method, url, headers }: IncomingMessage, secret: string) {
  const [, scope, signed] = /Credential=[^/]+\/([^,]+), SignedHeaders=([^,]+)/.exec(headers.authorization!)!;
  const [path, query] = url!.split("?");
  const lines = signed!.split(";").map((name) => `${name}:${headers[name]}`);
  const canonical = [
    method,
    path,
    query!.split("&").sort().join("&"),
    ...lines,
    "",
    signed,
    headers["x-amz-content-sha256"],
  ];
  const hash = createHash("sha256").update(canonical.join("\n")).digest("hex");
  const steps = [...scope!.split("/"), ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash].join("\n")];
  return steps
    .reduce((key, step) => createHmac("sha256", key).update(step).digest(), Buffer.from(`AWS4${secret}`))
    .toString("hex");
}

test("requests are signed with the store's keys, and a store that is down is named", async () => {
  const received: IncomingMessage[] = [];
  const store = createServer((request, response) => response.end(void received.push(request))).listen(0, "127.0.0.1");
  await once(store, "listening");
  const endpoint = new URL(`http://127.0.0.1:${(store.address() as AddressInfo).port}`);
  const front = await inFrontOf({ endpoint, credentials: { accessKeyId: "store", secretAccessKey: "secret" } });
  await send(
    front,
    "PUT",
    "/files/../a%20b(1)?uploadId=x%2By&partNumber=1",
    { "x-amz-security-token": "callers" },
    "body",
  );
  store.close().closeAllConnections();

  const [request] = received;
  expect(request!.url).toBe("/files/../a%20b%281%29?uploadId=x%2By&partNumber=1");
  expect(request!.headers.authorization).toMatch(new RegExp(`Credential=store/.*=${signatureOf(request!, "secret")}$`));
  expect(request!.headers).not.toHaveProperty("x-amz-security-token");
  expect(await send(front, "GET", "/files")).toMatchObject({
    status: 503,
    body: expect.stringContaining(endpoint.origin),
  });
});

test("a gateway that is its own store says so", async () => {
  const endpoint = new URL("http://127.0.0.1");
  const front = await inFrontOf({ endpoint });
  endpoint.href = front.stackyard.endpoint;
  expect(await send(front, "GET", "/files")).toMatchObject({
    status: 400,
    body: expect.stringContaining("leads back"),
  });
});

test.each([
  ["built-in", undefined],
  ["external", { endpoint: new URL(account.stackyard.endpoint) }],
])("readObject reads from the %s store", async (_, external) => {
  const { Bucket: bucket, put, version } = await newBucket(account);
  await version("Enabled");
  const { VersionId } = await put("a b", "é");
  await put("a b", "newer");
  const s3 = await openS3Store(options(), external);
  const context = {
    ...{ client: account.kube, ...openStores(account.kube) },
    account: { namespace: account.namespace, holder: await account.kube.get(NAMESPACES, "", account.namespace) },
    location: { accountId: account.id, region: account.region },
  } as StoreContext;
  const read = (address: object, maxBytes = 5) =>
    readObject(s3, context, { bucket, key: "a b", ...address }, maxBytes).then(String);
  expect([await read({}), await read({ versionId: VersionId })]).toEqual(["newer", "é"]);
  await expect(read({}, 4)).rejects.toMatchObject({ code: "EntityTooLarge" });
  await expect(read({ bucket: "missing" })).rejects.toMatchObject({ code: "NoSuchBucket" });
  await expect(read({ key: "missing" })).rejects.toMatchObject({ code: "NoSuchKey" });
  await expect(read({ key: "" })).rejects.toMatchObject({ code: "NoSuchKey" });
  await expect(read({ versionId: "missing" })).rejects.toMatchObject({ code: "NoSuchVersion" });
});

test("a store's error that is not XML keeps its status", async () => {
  const store = createServer((_, response) => response.writeHead(403).end("quota < usage")).listen(0, "127.0.0.1");
  onTestFinished(() => store.close().closeAllConnections());
  await once(store, "listening");
  const s3 = await openS3Store(options(), { endpoint: new URL(`http://127.0.0.1:${store.address().port}`) });
  const context = { location: { accountId: account.id, region: account.region } } as StoreContext;
  await expect(readObject(s3, context, { bucket: "files", key: "a" }, 5)).rejects.toMatchObject({ status: 403 });
});
