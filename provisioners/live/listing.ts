// Follows the pages of a service's list calls, and walks from parents to their children.
import pLimit from "p-limit";
import { unlessGone } from "../backend/gone.js";

type Signature<Api, Operation extends keyof Api> = Api[Operation] extends (
  input: infer Input,
  options: never,
  callback: (error: never, output?: infer Output) => void,
) => void
  ? { input: Input; output: Output }
  : never;

type Output<Api, Operation extends keyof Api> = Signature<Api, Operation>["output"];
type Item<List> = NonNullable<List> extends (infer One)[] ? One : never;

const CONCURRENCY = 8;

/** Each member by which an answer says that there is more, and the members of the next request that may take it. */
const CONTINUATIONS: Record<string, string[]> = {
  // EFS and Route 53 repeat the request's `Marker`, so `NextMarker` comes later and overrides it.
  Marker: ["Marker"],
  NextMarker: ["Marker", "NextMarker"],
  nextMarker: ["marker"],
  NextToken: ["NextToken"],
  nextToken: ["nextToken"],
  ContinuationToken: ["ContinuationToken"],
  position: ["position"],
  PaginationToken: ["PaginationToken"],
  LastEvaluatedTableName: ["ExclusiveStartTableName"],
  NextRecordName: ["StartRecordName"],
  NextRecordType: ["StartRecordType"],
  NextRecordIdentifier: ["StartRecordIdentifier"],
};

function continuationOf(page: Record<string, unknown>): Record<string, unknown> {
  const given = Object.entries(CONTINUATIONS).filter(([from]) => page[from]);
  return Object.fromEntries(given.flatMap(([from, members]) => members.map((member) => [member, page[from]])));
}

/** The items in `member` of every page of a call. */
export async function every<Api, Operation extends keyof Api, Member extends keyof Output<Api, Operation>>(
  api: Api,
  operation: Operation,
  member: Member,
  input?: Signature<Api, Operation>["input"],
): Promise<Item<Output<Api, Operation>[Member]>[]> {
  type Items = Item<Output<Api, Operation>[Member]>[];
  const call = api[operation] as (input: object) => Promise<Record<PropertyKey, unknown>>;
  const items: Items = [];
  let position: Record<string, unknown> = {};
  for (;;) {
    const page = await call.call(api, { ...(input as object | undefined), ...position });
    items.push(...((page[member] ?? []) as Items));
    const next = continuationOf(page);
    if (Object.entries(next).every(([name, value]) => position[name] === value)) return items;
    position = next;
  }
}

/** One member of each of those items, such as its id. */
export async function valuesOf<Api, Operation extends keyof Api, Member extends keyof Output<Api, Operation>>(
  api: Api,
  operation: Operation,
  member: Member,
  key: keyof Item<Output<Api, Operation>[Member]>,
  input?: Signature<Api, Operation>["input"],
): Promise<string[]> {
  return (await every(api, operation, member, input)).flatMap((item) => (item[key] as string | undefined) ?? []);
}

/** The children of all the parents. A parent that has gone since it was listed has none. */
export async function under<Parent, Child>(
  parents: Promise<Parent[]> | Parent[],
  childrenOf: (parent: Parent) => Promise<Child[]>,
): Promise<Child[]> {
  const children = await pLimit(CONCURRENCY).map(await parents, (parent) => unlessGone(childrenOf(parent)));
  return children.flatMap((some) => some ?? []);
}

/** Identifiers that consist of a parent's and a child's, in the order that the type's schema has them. */
export function idsUnder(
  parents: Promise<string[]>,
  childrenOf: (parent: string) => Promise<string[]>,
  order: "parent first" | "child first" = "parent first",
): Promise<string[]> {
  return under(parents, async (parent) =>
    (await childrenOf(parent)).map((child) => (order === "parent first" ? [parent, child] : [child, parent]).join("|")),
  );
}
