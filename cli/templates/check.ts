// Checks one template as it will be once its local files are in S3 and its transforms have run.
import { readFileSync, statSync } from "node:fs";
import type { JsonObject } from "../../common/json.js";
import { locate } from "../../common/regions.js";
import { DEFAULT_ACCOUNT_ID } from "../../crds/accounts.js";
import { attempt, Refusal } from "../../engine/errors.js";
import { lint, type Problem } from "../../engine/plan/lint.js";
import { resolveParameters } from "../../engine/plan/parameters.js";
import { withEdits } from "../../engine/template/edit.js";
import { type LocalPath, localPathsIn, snippetLocations } from "../../engine/template/local-paths.js";
import { modulesIn, type TemplateHeader } from "../../engine/template/model.js";
import { parseHeader } from "../../engine/template/parse.js";
import { MAX_TEMPLATE_BYTES } from "../../engine/template/url.js";
import { readSnippet } from "../../engine/transforms/include.js";
import { lintTransformed } from "../../engine/transforms/lint.js";
import { SELF_CONTAINED } from "../../engine/transforms/process.js";
import { ANY_ACCOUNT_CATALOG } from "../../provisioners/registry/catalog.js";
import { besideSource, Faults, faultsIn, type Source, whyUnreadable } from "./source.js";
import { NoTranslator, translateSam } from "./translator.js";

export interface CheckOptions {
  region: string;
  /** Those that the template does not declare are ignored. */
  parameter?: Record<string, string>;
  /** The parameters that have no other value come from a Secret. */
  parametersFrom?: string;
}

export interface Checked extends Source {
  header: TemplateHeader;
  localPaths: LocalPath[];
  /** What its transforms made, if they ran. */
  processed?: JsonObject;
  /** What kept all but its parameters from being checked. */
  dependsOn?: string;
  /** Says that its transforms could not be run on this machine, and why. */
  unchecked?: string;
}

function readLocalSnippet(source: Source, written: string): Promise<Uint8Array> {
  try {
    const file = besideSource(source, written);
    if (statSync(file).size > MAX_TEMPLATE_BYTES) throw new Error(`It exceeds ${MAX_TEMPLATE_BYTES} bytes.`);
    return Promise.resolve(readFileSync(file));
  } catch (error) {
    return Promise.reject(new Faults(`${written}: ${whyUnreadable(error)}`));
  }
}

/** Each snippet is read on its own first, so that its fault is placed where it is included. */
async function snippetProblems(source: Source, snippets: LocalPath[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, written } of snippets) {
    await readSnippet(`s3://local/${written}`, () => readLocalSnippet(source, written)).catch((error: unknown) => {
      if (!(error instanceof Refusal || error instanceof Faults)) throw error;
      problems.push({ message: error.message, path });
    });
  }
  return problems;
}

function givenProblems(header: TemplateHeader, given: Record<string, string>): Problem[] {
  return Object.entries(given).flatMap(([key, value]) => {
    const declaration = header.parameters.get(key);
    if (!declaration) return [];
    const alone = { ...header, parameters: new Map([[key, declaration]]) };
    const result = attempt(() => resolveParameters(alone, { [key]: value }, () => ""));
    return result instanceof Refusal ? [{ message: result.message, path: ["Parameters", key] }] : [];
  });
}

/** Throws the template's `Faults`. */
export async function check(source: Source, options: CheckOptions): Promise<Checked> {
  const { region, parameter: given = {}, parametersFrom } = options;
  const location = locate(DEFAULT_ACCOUNT_ID, region);
  const refuse = (problems: Problem[]): void => {
    if (problems.length > 0) throw faultsIn(source, problems);
  };
  const header = attempt(() => parseHeader(source.text));
  if (header instanceof Refusal) throw faultsIn(source, lint(source.text, location, ANY_ACCOUNT_CATALOG.types));

  const localPaths = localPathsIn(header.document, header.transforms.length > 0);
  const plain = localPaths.filter(({ isComputed }) => !isComputed);
  const edits = plain.map(({ path, kind, written, pointTo }) => ({
    path,
    value: pointTo({ bucket: "local", key: kind === "snippet" ? written : "file" }, location),
  }));
  const document = withEdits(header.document, edits) as JsonObject;
  refuse(lint(edits.length > 0 ? JSON.stringify(document) : source.text, location, ANY_ACCOUNT_CATALOG.types));
  refuse(givenProblems(header, given));
  const checked = { ...source, header, localPaths };
  const modules = modulesIn(header);
  if (modules.length > 0) return { ...checked, dependsOn: modules.join(", ") };
  if (header.transforms.length === 0) return checked;

  const snippets = plain.filter(({ kind }) => kind === "snippet");
  refuse(await snippetProblems(source, snippets));
  const runnable = [
    ...SELF_CONTAINED,
    ...(snippets.length === snippetLocations(document).length ? ["AWS::Include"] : []),
  ];
  const others = header.transforms.filter((name) => !runnable.includes(name));
  if (others.length > 0) return { ...checked, dependsOn: others.join(", ") };

  const hidden = [...header.parameters]
    .filter(([key, declaration]) => parametersFrom && declaration.default === undefined && !Object.hasOwn(given, key))
    .map(([key]) => key);
  const readObject = ({ key }: { key: string }): Promise<Uint8Array> => readLocalSnippet(source, key);
  const inputs = { location, types: ANY_ACCOUNT_CATALOG.types, given, hidden, readObject, translateSam };
  try {
    const { problems, processed, wanted } = await lintTransformed({ ...header, document }, inputs);
    refuse(problems);
    const dependsOn = wanted.length > 0 ? `the value of ${wanted.join(", ")}, which -p can give` : undefined;
    return { ...checked, processed, dependsOn };
  } catch (error) {
    if (!(error instanceof NoTranslator)) throw error;
    return { ...checked, unchecked: `${source.file}: not checked. ${error.message}` };
  }
}
