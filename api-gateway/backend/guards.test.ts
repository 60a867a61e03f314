import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { checkOwnAccount, checkRoute } from "./guards.js";

const [MINE, THEIRS] = ["111111111111", "222222222222"];
const request = (path: string, body = "", service = "sns") => ({
  ...{ service, method: "POST", path, headers: {} },
  body: Buffer.from(body),
});

test.for(["/moto-api/reset", "//moto-api/reset", "/%6Doto-api/", "/x/../moto-api/", "/_localstack/state", "http://x/"])(
  "the path %s is refused",
  (path) => expect(() => checkRoute(request(path))).toThrow("a backend's own routes"),
);

test("a service's own routes pass, but not under a name that is no service's", () => {
  expect(() => checkRoute(request("/v2/apis?next=/moto-api"))).not.toThrow();
  expect(() => checkRoute(request("/", "", "moto_api"))).toThrow("a backend's own routes");
});

const arn = (account: string) => `arn:aws:sns:us-east-1:${account}:news`;
const naming = (account: string) => [
  request("/", `Action=Publish&TopicArn=${encodeURIComponent(arn(account))}`),
  request("/", JSON.stringify({ Targets: [{ Arn: arn(account) }] }).replace("arn:", "\\u0061rn:")),
  request("/", JSON.stringify({ QueueUrl: `http://gateway/${account}/jobs` })),
  request(`/tags/${encodeURIComponent(arn(account))}`),
  request(`/?TopicArn=${arn(account)}`),
  request(`/from/${arn(MINE)}/to/${arn(account)}`),
  { ...request("/"), headers: { "content-encoding": "gzip" }, body: gzipSync(`TopicArn=${arn(account)}`) },
  { ...request("/", `\xa1cArnx'${arn(account)}`), headers: { "smithy-protocol": "rpc-v2-cbor" } },
];

test.for([...naming(MINE).keys()])("request %i may name only the caller's account", (index) => {
  expect(() => checkOwnAccount(naming(MINE)[index]!, MINE)).not.toThrow();
  expect(() => checkOwnAccount(naming(THEIRS)[index]!, MINE)).toThrow(`cannot reach the account ${THEIRS}`);
});

test("a policy may name any account", () => {
  const Policy = JSON.stringify({ Statement: [{ Principal: { AWS: `arn:aws:iam::${THEIRS}:root` } }] });
  expect(() => checkOwnAccount(request("/", JSON.stringify({ Policy })), MINE)).not.toThrow();
});

test.for(["gzip", "br"])("a body that cannot be read as %s is refused", (encoding) => {
  const unreadable = { ...request("/", "text"), headers: { "content-encoding": encoding } };
  expect(() => checkOwnAccount(unreadable, MINE)).toThrow("cannot read this body");
});
