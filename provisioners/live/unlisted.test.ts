import { expect, test } from "vitest";
import { BACKEND_TYPES } from "../backend/types.js";
import { BUILT_IN_TYPES } from "../built-in/types.js";
import { UNLISTED_TYPES } from "./unlisted.js";

test("every live type can be listed, or else says why not", () => {
  const connection = { endpoint: "http://127.0.0.1:1" };
  const makers = [
    ...BUILT_IN_TYPES,
    ...[...BACKEND_TYPES].map(([type, { provisioner }]) => [type, provisioner] as const),
  ];
  const lacking = makers.filter(([type, make]) => !make(connection, type).list).map(([type]) => type);
  expect(lacking.sort()).toEqual(Object.keys(UNLISTED_TYPES).sort());
});
