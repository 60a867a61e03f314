import { expect, test } from "vitest";
import { locate } from "../../common/regions.js";
import { checkDependencies, downstreamOf, setNode, upstreamOf } from "./dependencies.js";

const node = (name: string, ...dependsOn: string[]) =>
  setNode(locate("111111111111", "us-east-1"), name, name, {
    permissionModel: "SERVICE_MANAGED",
    autoDeployment: { dependsOn },
  });

test("an account has room for 100 dependencies, and a set for 10", () => {
  const names = Array.from({ length: 10 }, (_, index) => `base${index}`);
  const others = [...names.map((name) => node(name)), ...names.slice(1).map((name) => node(`on-${name}`, ...names))];
  const hundredth = node("last", ...names);
  expect(() => checkDependencies(hundredth, undefined, others)).not.toThrow();
  expect(() => checkDependencies(node("extra", "base0"), undefined, [...others, hundredth])).toThrow(/at most 100/);
  expect(() => checkDependencies(node("wide", ...names, "on-base1"), undefined, others)).toThrow(/at most 10 /);
});

test("dependencies carry through other sets, and a cycle ends the search", () => {
  const sets = [node("a"), node("b", "a"), node("c", "b", "d"), node("d", "c")];
  const names = (found: typeof sets) => found.map(({ name }) => name).sort();
  expect(names(upstreamOf(sets[3]!, sets))).toEqual(["a", "b", "c", "d"]);
  expect(names(downstreamOf(sets[0]!, sets))).toEqual(["b", "c", "d"]);
});
