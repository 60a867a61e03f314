import { expect, test } from "vitest";
import { withoutFilledIn } from "./filled-in.js";

test("a value that the service filled in is left out, and one that was set stays", () => {
  const [usual, warmed] = [12_000, 20_000].map((ReadUnitsPerSecond) => ({
    ReadUnitsPerSecond,
    WriteUnitsPerSecond: 4000,
  }));
  const GlobalSecondaryIndexes = [
    { IndexName: "a", WarmThroughput: usual! },
    { IndexName: "b", WarmThroughput: warmed! },
  ];
  expect(withoutFilledIn("AWS::DynamoDB::Table", { WarmThroughput: usual!, GlobalSecondaryIndexes })).toEqual({
    GlobalSecondaryIndexes: [{ IndexName: "a" }, { IndexName: "b", WarmThroughput: warmed }],
  });
  expect(withoutFilledIn("AWS::Lambda::Function", { RecursiveLoop: "Terminate", Timeout: 3 })).toEqual({ Timeout: 3 });
  expect(withoutFilledIn("AWS::Lambda::Function", { RecursiveLoop: "Allow" })).toEqual({ RecursiveLoop: "Allow" });
});
