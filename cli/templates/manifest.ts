import { parse } from "node:path";
import yaml from "js-yaml";
import { hashedName, stackObjectNames } from "../../crds/names.js";
import { API_VERSION } from "../../crds/schemas/common.js";
import { type Capability, stackNameSchema } from "../../crds/schemas/deployment.js";
import { requiredCapability } from "../../engine/plan/capabilities.js";
import { resolveParameters } from "../../engine/plan/parameters.js";
import type { TemplateHeader } from "../../engine/template/model.js";
import { SAM } from "../../engine/transforms/process.js";
import { ANY_ACCOUNT_CATALOG } from "../../provisioners/registry/catalog.js";
import { printable } from "../terminal.js";
import { check, type Checked } from "./check.js";
import { MAX_PLAIN_APPLY_BYTES, maxFileBytes } from "./limits.js";
import { Packager } from "./packager.js";
import { readSource } from "./source.js";

/** The label by which a stack's ConfigMaps are pruned or deleted. */
const FILE_OF = "stackyard.dev/file-of";

interface ObjectName {
  name: string;
  namespace?: string;
}

interface Printed extends Record<string, unknown> {
  metadata: ObjectName & { labels?: Pairs };
}

type Pairs = Record<string, string>;

export interface ManifestOptions {
  name?: string;
  namespace?: string;
  region: string;
  parameter?: Pairs;
  parametersFrom?: string;
  tag?: Pairs;
  capability?: Capability[];
  serverSide?: boolean;
}

function checkParameters(header: TemplateHeader, { parameter: given = {}, parametersFrom }: ManifestOptions): void {
  const hidden = Object.keys(given).find((key) => header.parameters.get(key)?.noEcho);
  if (hidden) throw new Error(`${hidden} is NoEcho. Put it in a Secret, and name that with --parameters-from.`);
  // With --parameters-from, check only the given parameters. The Secret may supply any of the others.
  const parameters = new Map([...header.parameters].filter(([key]) => !parametersFrom || Object.hasOwn(given, key)));
  resolveParameters({ ...header, parameters }, given, () => "");
}

/** What the template and those nested in it need, before their transforms and after. */
function capabilitiesOf(templates: Checked[], given: Capability[] = []): Capability[] | undefined {
  const forIam = templates
    .flatMap(({ header, processed }) => (processed ? [header, { ...header, document: processed }] : [header]))
    // SAM makes a role for each function, also where it could not be run here.
    .map(
      (one) =>
        requiredCapability(one, ANY_ACCOUNT_CATALOG.types)?.capability ??
        (one.transforms.includes(SAM) && "CAPABILITY_IAM"),
    );
  const strongest = (["CAPABILITY_NAMED_IAM", "CAPABILITY_IAM"] as const).find((one) => forIam.includes(one));
  const expands = templates.some(({ header }) => header.transforms.length > 0) ? "CAPABILITY_AUTO_EXPAND" : undefined;
  const all = [...new Set([strongest, expands, ...given] as const)].filter((one) => one !== undefined);
  return all.length > 0 ? all : undefined;
}

/** Its name is the stack's own, so that pruning another stack leaves it, and changes with the file, as the spec must. */
function configMapFor(stack: ObjectName, key: string, content: Buffer | string): Printed {
  const name = hashedName(`${stack.name}-file`, [stack.name, key]);
  const empty = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, namespace: stack.namespace, labels: { [FILE_OF]: stack.name } },
    immutable: true,
  };
  const readable = typeof content === "string" && { ...empty, data: { [key]: content } };
  // Text that is full of escapes is smaller in base64.
  if (readable && fitsPlainApply(readable)) return readable;
  return { ...empty, binaryData: { [key]: Buffer.from(content).toString("base64") } };
}

function toYaml(object: Printed): string {
  // YAML escapes control characters, but not the marks that reorder a line. In double quotes, `printable`'s are valid.
  const plain = yaml.dump(object, { lineWidth: -1 });
  if (printable(plain) === plain) return plain;
  return printable(yaml.dump(object, { lineWidth: -1, forceQuotes: true, quotingType: '"' }));
}

function fitsPlainApply(object: Printed): boolean {
  // kubectl writes each of these characters as an escape of six.
  return Buffer.byteLength(JSON.stringify(object).replace(/[<>&\u2028\u2029]/g, "\\u0000")) <= MAX_PLAIN_APPLY_BYTES;
}

export async function manifest(
  file: string,
  options: ManifestOptions,
): Promise<{ output: string; warnings: string[] }> {
  const { namespace, region, parameter: parameters, parametersFrom, tag: tags, serverSide } = options;
  const checked = await check(readSource(file), options);
  const stackName =
    options.name ??
    parse(file)
      .name.replace(/\.template$/, "")
      .replace(/[_.]/g, "-");
  if (!stackNameSchema.safeParse(stackName).success)
    throw new Error(
      `"${stackName}" is no stack name. Give --name a letter, then up to 127 letters, digits and hyphens.`,
    );
  checkParameters(checked.header, options);
  const packager = new Packager(checked, region, maxFileBytes(serverSide));
  const template = await packager.pack();
  const [name = stackName] = stackObjectNames(region, stackName);
  const metadata = { name, namespace };
  const configMaps = [...packager.files].map(([key, content]) => configMapFor(metadata, key, content));
  const templates = [checked, ...packager.nested];
  const spec = {
    stackName: name === stackName ? undefined : stackName,
    region,
    capabilities: capabilitiesOf(templates, options.capability),
    parameters,
    parametersFrom,
    tags,
    filesFrom: configMaps.length > 0 ? configMaps.map((one) => one.metadata.name) : undefined,
    template,
  };
  const stack = { apiVersion: API_VERSION, kind: "Stack", metadata, spec };
  const warnings = templates.flatMap(({ unchecked }) => unchecked ?? []);
  if (!serverSide && !fitsPlainApply(stack))
    warnings.push("The template is too large for a plain `kubectl apply`. Use `kubectl apply --server-side`.");
  return { output: [...configMaps, stack].map(toYaml).join("---\n"), warnings };
}
