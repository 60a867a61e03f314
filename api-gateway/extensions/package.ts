// Judges the zip file that `cfn submit` uploads. Each fault is a Refusal that names its cause.
import { z } from "zod";
import type { Json } from "../../common/json.js";
import { problemsIn } from "../../common/schema-problems.js";
import type { HookAction } from "../../crds/schemas/hook-result.js";
import type { TypeVersionSpec } from "../../crds/schemas/registry.js";
import { attempt, bracketed, Refusal } from "../../engine/errors.js";
import { parseFragment } from "../../engine/modules/fragment.js";
import { compileProviderSchema, providerDocument, SchemaError } from "../../provisioners/registry/private-schema.js";
import { type ArchivedFile, filesIn, textOf } from "./archives.js";

const MAX_SCHEMA_BYTES = 512 * 1024;
const MAX_FRAGMENT_BYTES = 1024 * 1024;
const [SCHEMA, SETTINGS] = ["schema.json", ".rpdk-config"];

export interface Package {
  schema: string;
  fragment?: string;
  code?: { file: ArchivedFile; runtime: string; handler: string };
  hookTargets?: Partial<Record<HookAction, string[]>>;
}

const settingsDocument = z.object({ runtime: z.string().min(1), entrypoint: z.string().min(1) });

const hookHandler = z.object({ targetNames: z.array(z.string().max(256)).min(1).max(500) }).optional();
const hookSchemaDocument = z.object({
  typeName: z.string(),
  typeConfiguration: z.record(z.string(), z.json()).optional(),
  handlers: z.strictObject({ preCreate: hookHandler, preUpdate: hookHandler, preDelete: hookHandler }),
});

function parse<Document>(name: string, text: string, form: z.ZodType<Document>): Document {
  let result: z.ZodSafeParseResult<Document>;
  try {
    result = form.safeParse(JSON.parse(text) as Json);
  } catch (error) {
    throw new Refusal(`${name} is not valid JSON: ${(error as Error).message}`);
  }
  if (result.success) return result.data;
  throw new Refusal(`${name} is not valid. ${problemsIn(result.error)}`);
}

function missing(expected: string[], found: (ArchivedFile | undefined)[]): Refusal {
  const lacking = expected.filter((_, index) => !found[index]);
  return new Refusal(
    `The package lacks ${lacking.join(" and ")}. One or more of the following files are missing from the input ` +
      `artifact: ${bracketed(expected)}`,
  );
}

function checkName(declared: string, typeName: string): void {
  if (declared !== typeName) throw new Refusal(`${SCHEMA} is for the type ${declared}, and not for ${typeName}.`);
}

function checkResourceSchema(text: string, typeName: string): void {
  const document = parse(SCHEMA, text, providerDocument);
  checkName(document.typeName, typeName);
  try {
    compileProviderSchema(document);
  } catch (error) {
    if (error instanceof SchemaError) throw new Refusal(`${SCHEMA} is not valid: ${error.message}.`);
    throw error instanceof RangeError ? new Refusal(`${SCHEMA} nests too deeply.`) : error;
  }
}

function hookTargetsOf(text: string, typeName: string): Package["hookTargets"] {
  const { handlers, typeName: declared } = parse(SCHEMA, text, hookSchemaDocument);
  checkName(declared, typeName);
  const { preCreate, preUpdate, preDelete } = handlers;
  if (!(preCreate ?? preUpdate ?? preDelete)) throw new Refusal(`${SCHEMA} declares no handler.`);
  return { CREATE: preCreate?.targetNames, UPDATE: preUpdate?.targetNames, DELETE: preDelete?.targetNames };
}

async function readModule(files: ArchivedFile[], schemaFile: ArchivedFile | undefined): Promise<Package> {
  const [file, ...others] = files.filter(({ name }) => /^fragments\/+[^/]+\.(json|ya?ml|template)$/.test(name));
  if (!schemaFile || !file) throw missing([SCHEMA, "template fragment"], [schemaFile, file]);
  if (others.length > 0) throw new Refusal("A module can have only one template fragment.");
  const [schema, fragment] = [await textOf(schemaFile, MAX_SCHEMA_BYTES), await textOf(file, MAX_FRAGMENT_BYTES)];
  parse(SCHEMA, schema, z.object({}));
  const refusal = attempt(() => parseFragment(fragment));
  if (refusal instanceof Refusal) throw new Refusal(`${file.name}: ${refusal.message}`);
  return { schema, fragment };
}

/** The plugins for Python and TypeScript write ResourceProvider.zip, Go's handler.zip, and Java's a jar. */
function codeIn(files: ArchivedFile[]): ArchivedFile | undefined {
  const forms = [/^ResourceProvider\.zip$/, /^[^/]+\.zip$/, /\.jar$/];
  return forms.map((form) => files.find(({ name }) => form.test(name))).find(Boolean);
}

export async function readPackage(
  bytes: Buffer,
  { kind, typeName }: Pick<TypeVersionSpec, "kind" | "typeName">,
): Promise<Package> {
  const files = await filesIn(bytes, "zip", "The package");
  const [schemaFile, settingsFile] = [SCHEMA, SETTINGS].map((wanted) => files.find(({ name }) => name === wanted));
  if (kind === "MODULE") return readModule(files, schemaFile);
  const file = codeIn(files);
  if (!schemaFile || !settingsFile || !file)
    throw missing([SCHEMA, SETTINGS, "lambda deployment package"], [schemaFile, settingsFile, file]);
  const schema = await textOf(schemaFile, MAX_SCHEMA_BYTES);
  const { runtime, entrypoint } = parse(SETTINGS, await textOf(settingsFile, MAX_SCHEMA_BYTES), settingsDocument);
  const code = { file, runtime, handler: entrypoint };
  if (kind === "HOOK") return { schema, code, hookTargets: hookTargetsOf(schema, typeName) };
  checkResourceSchema(schema, typeName);
  return { schema, code };
}
