import { expect, it } from "vitest";
import type { Json } from "../../common/json.js";
import { provisionerFor } from "../index.js";
import { prepareProperties, typeNames } from "../registry/index.js";
import { typeModel } from "../registry/type-model.js";
import { Validator } from "../registry/validate.js";
import { CHINA, minimalProperties, targetFor } from "../testing/targets.js";

const WELL_FORMED_ARN = /^arn:aws-cn:[a-z0-9-]+:(cn-north-1)?:(111122223333)?:\S*[^\s/:]$/;
const JAVASCRIPT_TYPES: Record<string, string> = {
  string: "string",
  integer: "number",
  number: "number",
  boolean: "boolean",
};

function stringsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

async function checkType(name: string): Promise<void> {
  const model = typeModel(name);
  const validator = new Validator(model);
  expect(validator.validate(minimalProperties(name)), name).toEqual([]);
  const tagged = prepareProperties(typeModel(name), minimalProperties(name), { team: "shop" });
  if (!model.schema.transform) expect(validator.validate(tagged), `${name} with the stack's tags`).toEqual([]);

  const target = targetFor(name, name === "AWS::IAM::Policy" ? { Roles: ["reader"] } : {}, CHINA);
  const created = await provisionerFor(name).create(target);
  expect(await provisionerFor(name).create(target), `${name} repeated`).toEqual(created);
  expect(created.physicalId, name).toMatch(/^[^\s|]+(\|[^\s|]+)*$/);

  for (const [attribute, shape] of Object.entries(model.schema.attributes)) {
    const [value, label] = [created.attributes[attribute], `${name} ${attribute}`];
    expect(value, label).toBeDefined();
    if (shape.kind in JAVASCRIPT_TYPES) expect(typeof value, label).toBe(JAVASCRIPT_TYPES[shape.kind]);
    const problems = validator.check(shape, value ?? null, []);
    expect(
      problems.filter(({ kind }) => kind === "type"),
      label,
    ).toEqual([]);
    const isMadeUpArn = shape.kind === "string" && /(Arn|ARN)$/.test(attribute) && value !== "example";
    if (isMadeUpArn) expect(value, label).toMatch(WELL_FORMED_ARN);
  }
  for (const text of [...created.physicalId.split("|"), ...stringsIn(created.attributes)]) {
    expect(text, name).not.toMatch(/\$\{|undefined|NaN|\[object/);
    if (text.startsWith("arn:")) expect(text, name).toMatch(WELL_FORMED_ARN);
  }
}

it(
  "makes a minimal resource of every type, with a well-formed Ref and every attribute",
  { timeout: 120_000 },
  async () => {
    const failures: string[] = [];
    for (const name of typeNames()) await checkType(name).catch((error) => failures.push(`${name}: ${error}`));
    expect(failures).toEqual([]);
  },
);
