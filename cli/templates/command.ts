import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_REGION } from "../../crds/names.js";
import { parseDnsLabel, parseNonEmpty, regionOption } from "../options.js";
import { printable } from "../terminal.js";
import { LIMITS_IN_WORDS } from "./limits.js";
import type { ManifestOptions } from "./manifest.js";
import type { ValidateOptions } from "./validate.js";

function addPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("It must be Key=Value.");
  return { ...earlier, [key]: value };
}

export function addTemplateCommands(program: Command): void {
  program
    .command("validate")
    .summary("check templates offline")
    .description(
      "Check templates' syntax, references, functions, resource types and properties, with no cluster. Each fault " +
        "is printed as file:line:column. The exit status is 1 if there is any. SAM and AWS::LanguageExtensions are " +
        "run first; only installing SAM's translator, once, needs the network. Of a template with a macro, a " +
        "module or a snippet in S3, only the parameters are checked.",
    )
    .argument("<file...>", "JSON or YAML; - for the standard input")
    .addOption(regionOption("the value of AWS::Region").default(DEFAULT_REGION))
    .option("-p, --parameter <key=value>", "a parameter's value, for transforms; repeatable", addPair)
    .option("--rules <path>", "Guard rules to run, in a file or a folder; repeatable", (path, earlier?: string[]) => [
      ...(earlier ?? []),
      path,
    ])
    .addHelpText("after", "\nExample:\n  stackyard validate template.yaml cdk.out/*.template.json")
    .action(async (files: string[], options: ValidateOptions) => {
      const { validate } = await import("./validate.js");
      if (!(await validate(files, options))) process.exitCode = 1;
    });

  program
    .command("manifest")
    .summary("print a Stack object for a template")
    .description(
      "Check a template, and print a Stack object that deploys it, with the capabilities that it needs. Local code, " +
        `nested templates and other files that it names are printed too, as ConfigMaps: ${LIMITS_IN_WORDS}.`,
    )
    .argument("<file>", "JSON or YAML; - for the standard input")
    .option("--name <name>", "the stack's name (default: the file's)")
    .option("-n, --namespace <name>", "the account's namespace", parseDnsLabel)
    .addOption(regionOption("the stack's region").default(DEFAULT_REGION))
    .option("-p, --parameter <key=value>", "a parameter's value; repeatable", addPair)
    .option("--parameters-from <secret>", "a Secret with more values, which NoEcho parameters need", parseNonEmpty)
    .option("--tag <key=value>", "a tag for the stack; repeatable", addPair)
    .addOption(
      new Option("--capability <name...>", "more capabilities, for what macros and templates in S3 add").choices([
        "CAPABILITY_IAM",
        "CAPABILITY_NAMED_IAM",
        "CAPABILITY_AUTO_EXPAND",
      ]),
    )
    .option("--server-side", "allow files that only `kubectl apply --server-side` takes")
    .addHelpText("after", "\nExample:\n  stackyard manifest orders.yaml -p Stage=test | kubectl apply -f -")
    .action(async (file: string, options: ManifestOptions) => {
      const { manifest } = await import("./manifest.js");
      const { output, warnings } = await manifest(file, options);
      process.stdout.write(output);
      for (const warning of warnings) console.error(printable(`warning: ${warning}`));
    });
}
