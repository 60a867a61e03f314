// Log streams and metric filters.
import { describe, expect, test } from "vitest";
import { needed, ref } from "../contract/shared.js";
import { BackendAccount } from "./backend-account.js";

const Group = needed("Logs::LogGroup", { LogGroupName: "app" });
const inGroup = { logGroupName: "app" };

describe.concurrent("a log stream", () => {
  const stream = (LogStreamName: unknown, more = {}) => ({
    ...needed("Logs::LogStream", { LogGroupName: ref("Group"), LogStreamName }),
    ...more,
  });
  const names = async (account: BackendAccount) =>
    (await account.logs.describeLogStreams(inGroup)).logStreams!.map(({ logStreamName }) => logStreamName);

  test("keeps its events through a replacement that is rolled back, and is left by Retain", async () => {
    const account = new BackendAccount();
    await account.deploy({ Group, Stream: stream("one") });
    await account.logs.putLogEvents({
      ...inGroup,
      logStreamName: "one",
      logEvents: [{ timestamp: Date.now(), message: "kept" }],
    });
    await account.spoil({ Group, Stream: stream("two") });
    expect(await names(account)).toEqual(["one"]);
    expect((await account.logs.getLogEvents({ ...inGroup, logStreamName: "one" })).events).toMatchObject([
      { message: "kept" },
    ]);
    await account.deploy({ Group, Stream: stream("two", { UpdateReplacePolicy: "Retain" }) });
    expect(await names(account)).toEqual(["one", "two"]);
  });

  test("keeps a generated name, and refuses an empty one", async () => {
    const account = new BackendAccount();
    const { Stream } = await account.deploy({ Group, Stream: stream(ref("AWS::NoValue")) });
    expect((await account.deploy({ Group, Stream: stream(undefined, { Metadata: { changed: true } }) })).Stream).toBe(
      Stream,
    );
    expect(await account.refused({ Group, Stream: stream(undefined), Empty: stream("") })).toContain(
      "Member must have length greater than or equal to 1",
    );
  });
});

describe.concurrent("a metric filter", () => {
  const MetricTransformations = [{ MetricName: "Errors", MetricNamespace: "App", MetricValue: "1" }];
  const metricTransformations = [{ metricName: "Errors", metricNamespace: "App", metricValue: "1" }];
  const filter = (FilterName: string, FilterPattern = "ERROR") => ({
    ...needed("Logs::MetricFilter", { LogGroupName: ref("Group"), FilterName, FilterPattern, MetricTransformations }),
    UpdateReplacePolicy: "Retain",
  });
  const filters = async (account: BackendAccount) => (await account.logs.describeMetricFilters(inGroup)).metricFilters!;
  const putOutside = (account: BackendAccount, filterName: string) =>
    account.logs.putMetricFilter({ ...inGroup, filterName, filterPattern: "THEIRS", metricTransformations });

  test("is deleted before it is replaced, despite Retain, and so fits in a full group", async () => {
    const account = new BackendAccount();
    await account.deploy({ Group, Filter: filter("one") });
    for (let count = 0; count < 99; count++) await putOutside(account, `other-${count}`);
    const before = (await account.events("app")).length;
    expect((await account.deploy({ Group, Filter: filter("two") })).Filter).toBe("two");
    const statuses = (await account.events("app"))
      .slice(before)
      .filter((event) => event.LogicalResourceId === "Filter")
      .map((event) => event.ResourceStatus);
    expect([...new Set(statuses)]).toEqual([
      "UPDATE_IN_PROGRESS",
      "DELETE_IN_PROGRESS",
      "DELETE_COMPLETE",
      "CREATE_IN_PROGRESS",
      "CREATE_COMPLETE",
      "UPDATE_COMPLETE",
    ]);
    expect((await filters(account)).filter(({ filterPattern }) => filterPattern === "ERROR")).toMatchObject([
      { filterName: "two" },
    ]);
    expect(await account.refused({ Group, Filter: filter("two"), Another: filter("three") })).toContain(
      "Resource limit exceeded",
    );
  });

  test("is made again by a rollback, whether its replacement or something after it failed", async () => {
    const account = new BackendAccount();
    await account.deploy({ Group, Filter: filter("one") });
    await account.spoil({ Group, Filter: filter("two", "WARN") });
    expect(await filters(account)).toMatchObject([{ filterName: "one", filterPattern: "ERROR" }]);

    await putOutside(account, "taken");
    expect(await account.refused({ Group, Filter: filter("taken") })).toContain("already exists");
    expect(
      (await filters(account)).map(({ filterName, filterPattern }) => `${filterName} ${filterPattern}`).sort(),
    ).toEqual(["one ERROR", "taken THEIRS"]);
    expect((await account.resources("app")).Filter).toMatchObject({
      PhysicalResourceId: "one",
      ResourceStatus: "UPDATE_COMPLETE",
    });
    expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  });
});
