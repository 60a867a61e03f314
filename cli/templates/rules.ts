// Runs Guard rules on a template, with the evaluator that a Guard hook uses.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { evaluateRules } from "../../api-gateway/extensions/guard/evaluator.js";
import type { RuleFile } from "../../api-gateway/extensions/guard/protocol.js";
import { decodeText } from "../../common/text.js";
import { asMap } from "../../common/values.js";
import { Refusal } from "../../engine/errors.js";
import type { Checked } from "./check.js";
import { faultsIn, whyUnreadable } from "./source.js";

const TIMEOUT_MS = 30_000;

function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.(guard|ruleset)$/.test(name),
  );
  if (names.length === 0) throw new Error("It holds no .guard file.");
  return names.sort().map((name) => join(path, name));
}

/** Each path is a rule file, or a folder of them. */
export function readRules(paths: string[]): RuleFile[] {
  return paths.flatMap((path) => {
    try {
      const refuse = (file: string) => (reason: string) =>
        new Error(file === path ? reason : `${basename(file)}: ${reason}`);
      return filesAt(path).map((name) => ({ name, content: decodeText(readFileSync(name), refuse(name)) }));
    } catch (error) {
      throw new Error(`${path}: ${whyUnreadable(error)}`, { cause: error });
    }
  });
}

/** Throws the template's `Faults`. As a hook does, the rules see it after its transforms. */
export async function checkRules(checked: Checked, rules: RuleFile[]): Promise<void> {
  const { header, processed } = checked;
  const evaluation = { rules, data: JSON.stringify(processed ?? header.document) };
  const failures = await evaluateRules("", evaluation, TIMEOUT_MS).catch((error: unknown) => {
    throw error instanceof Refusal ? new Error(error.message) : error;
  });
  const problems = failures.map(({ rule, message, logicalId }) => {
    const isWritten = logicalId !== undefined && Object.hasOwn(asMap(header.document.Resources), logicalId);
    const subject = logicalId === undefined ? "" : ` for ${logicalId}`;
    return {
      message: `The rule ${rule} failed${subject}: ${message}`,
      path: isWritten ? ["Resources", logicalId] : [],
    };
  });
  if (problems.length > 0) throw faultsIn(checked, problems);
}
