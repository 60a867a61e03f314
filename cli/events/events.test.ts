import { expect, test } from "vitest";
import { outcomeOf } from "./events.js";

test.for([
  ["both have ended well", "CREATE_COMPLETE", "succeeded", {}, "succeeded"],
  ["both have ended badly", "ROLLBACK_COMPLETE", "failed", {}, "failed"],
  ["only the log has ended well", "CREATE_IN_PROGRESS", "succeeded", {}, "running"],
  ["only the log has ended badly", "ROLLBACK_IN_PROGRESS", "failed", {}, "running"],
  ["only the log has begun", "CREATE_COMPLETE", "running", {}, "running"],
  ["an edit waits", "CREATE_COMPLETE", "succeeded", { isPending: true }, "running"],
  ["an edit was refused", "CREATE_COMPLETE", "succeeded", { refusal: "No." }, "failed"],
] as const)("the outcome from a stack's status and its log: %s", ([, status, outcome, rest, expected]) => {
  const operations = [{ action: "CREATE", status, outcome, events: [] }];
  const stack = { id: "id", name: "s", status, isPending: false, operations, causes: [], parameters: [], outputs: [] };
  expect(outcomeOf({ ...stack, ...rest })).toBe(expected);
});
