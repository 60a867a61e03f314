import { isPrivateName } from "../../crds/registry.js";
import { bracketed } from "../../engine/errors.js";
import { declaredResources } from "../../engine/plan/capabilities.js";
import { printable } from "../terminal.js";
import { check, type Checked, type CheckOptions } from "./check.js";
import { checkRules, readRules } from "./rules.js";
import { Faults, readSource } from "./source.js";

export type ValidateOptions = Pick<CheckOptions, "region" | "parameter"> & { rules?: string[] };

function caveatOf({ header, processed = header.document, dependsOn }: Checked): string {
  if (dependsOn) return `, as far as its parameters. The rest depends on ${dependsOn}.`;
  const types = declaredResources({ ...header, document: processed }).map(({ type }) => type);
  const unchecked = [...new Set(types)].filter(isPrivateName);
  return unchecked.length > 0
    ? `, if the account has these private types, which were not checked: ${unchecked.join(", ")}.`
    : "";
}

/** Prints the result for each file, and returns whether all are valid. */
export async function validate(files: string[], options: ValidateOptions): Promise<boolean> {
  const unused = new Set(Object.keys(options.parameter ?? {}));
  const rules = readRules(options.rules ?? []);
  let allValid = true;
  for (const file of files) {
    try {
      const checked = await check(readSource(file), options);
      const { header, dependsOn, unchecked } = checked;
      if (unchecked) throw new Faults(unchecked);
      if (rules.length > 0 && dependsOn)
        throw new Faults(`${file}: the rules were not run, as it depends on ${dependsOn}.`);
      if (rules.length > 0) await checkRules(checked, rules);
      for (const key of header.parameters.keys()) unused.delete(key);
      console.log(printable(`${file}: valid${caveatOf(checked)}`));
    } catch (error) {
      if (!(error instanceof Faults)) throw error;
      console.log(printable(error.message));
      allValid = false;
    }
  }
  if (allValid && unused.size > 0) throw new Error(`Parameters: ${bracketed(unused)} do not exist in any template`);
  return allValid;
}
