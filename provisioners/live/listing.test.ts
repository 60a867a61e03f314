import { expect, test } from "vitest";
import { refused } from "./errors.js";
import { every, idsUnder } from "./listing.js";

type Page = Record<string, unknown> & { Items?: string[] };
type Call = (input: object, options?: never, callback?: (error: never, output?: Page) => void) => unknown;

/** A client that gives these pages in turn, and the requests that it got. */
function serving(pages: Page[]) {
  const requests: object[] = [];
  const list: Call = (input) => Promise.resolve(pages[requests.push(input) - 1]);
  return { api: { list }, requests };
}

test.each([
  ["IAM", { Marker: "m" }, {}, { Marker: "m" }],
  ["EFS, which repeats the request's marker", { NextMarker: "m" }, { Marker: "m" }, { Marker: "m" }],
  ["WAF", { NextMarker: "m" }, {}, { NextMarker: "m" }],
  ["IoT", { nextMarker: "m" }, {}, { marker: "m" }],
  ["API Gateway", { position: "p" }, {}, { position: "p" }],
  ["Cognito's users", { PaginationToken: "t" }, {}, { PaginationToken: "t" }],
  ["DynamoDB", { LastEvaluatedTableName: "a" }, {}, { ExclusiveStartTableName: "a" }],
  ["Route 53", { NextRecordName: "b.", NextRecordType: "A" }, {}, { StartRecordName: "b.", StartRecordType: "A" }],
])("the pages of %s are followed to their end", async (_, first, last, continuation) => {
  const { api, requests } = serving([
    { Items: ["a"], ...first },
    { Items: ["b"], ...last },
  ]);
  expect(await every(api, "list", "Items", { Parent: "x" })).toEqual(["a", "b"]);
  expect(requests).toMatchObject([{ Parent: "x" }, { Parent: "x", ...continuation }]);
});

test("a parent that has gone has no children, and any other error fails the list", async () => {
  const failing = (name: string) => (parent: string) =>
    parent === "b" ? Promise.reject(refused(name, "")) : Promise.resolve(["1"]);
  const parents = Promise.resolve(["a", "b"]);
  expect(await idsUnder(parents, failing("NotFoundException"), "child first")).toEqual(["1|a"]);
  await expect(idsUnder(parents, failing("BackendFailure"))).rejects.toThrow();
});
