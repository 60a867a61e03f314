// What Cloud Control says of a case's subject once only its service knows it.
import { expect } from "vitest";
import type { JsonObject } from "../../common/json.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { identifierOf } from "../../operator/resources/locating.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import { only } from "../../provisioners/backend/values.js";
import { differences } from "../../provisioners/registry/differences.js";
import { prepareProperties, resourceTypeOf, serviceProblems } from "../../provisioners/registry/index.js";
import { typeModel } from "../../provisioners/registry/type-model.js";
import { withoutWriteOnly, writeOnlyProperties } from "../../provisioners/registry/write-only.js";
import type { Account } from "../support/account.js";
import { cloudControl } from "../support/drift.js";
import type { Case } from "./case.js";

/**
 * `known` is the type's list from when `resource` was still stored. Gives the subject's identifier and the properties
 * for a template.
 */
export async function expectFound(account: Account, subject: Case, resource: CloudResource, known: string[]) {
  const { type, unread = [] } = subject;
  const model = typeModel(type);
  const control = cloudControl(account);
  const others = known.filter((one) => one !== identifierOf(model, resource));
  const listed = (await control.list(type)).filter((one) => !others.includes(one));
  expect(listed, "what is listed in its CloudResource's place").toHaveLength(1);
  const identifier = listed[0]!;
  const read = only(await control.get(type, identifier), Object.keys(model.schema.properties));

  const written = prepareProperties(model, JSON.parse(resource.spec.definition.json).properties as JsonObject, {});
  // A template must have these, and no read gives them.
  const secret = writeOnlyProperties(model).filter((name) => model.schema.required.includes(name));
  const properties = { ...only(written, secret), ...read };
  const problems = [...resourceTypeOf(model).validate(properties, () => false), ...serviceProblems(model, properties)];

  const { accepts = [], heldOnly = [] } = BACKEND_TYPES.get(type)!;
  const isUnknowable = (path: string) =>
    [...accepts, ...heldOnly, ...unread].some((one) => `${path}.`.startsWith(`${one}.`));
  const lost = differences(model.schema, withoutWriteOnly(model, written), read)
    .filter(({ kind }) => kind !== "ADD")
    .map(({ path }) => path.filter((step) => typeof step === "string").join("."))
    .filter((path) => !isUnknowable(path));
  expect({ problems: problems.map(({ message }) => message), lost }).toEqual({ problems: [], lost: [] });
  return { identifier, properties };
}
