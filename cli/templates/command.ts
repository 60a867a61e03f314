import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_REGION } from "../../crds/names.js";
import { parseDnsLabel, parseNonEmpty, regionOption } from "../options.js";
import type { ManifestOptions } from "./manifest.js";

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
      "Check templates' syntax, references, functions, resource types and properties, with no cluster and no " +
        "network. Each fault is printed as file:line:column. The exit status is 1 if there is any. Transforms are " +
        "not run, so only the parameters of a template that has them are checked.",
    )
    .argument("<file...>", "JSON or YAML; - for the standard input")
    .addOption(regionOption("the value of AWS::Region").default(DEFAULT_REGION))
    .addHelpText("after", "\nExample:\n  stackyard validate template.yaml cdk.out/*.template.json")
    .action(async (files: string[], options: { region: string }) => {
      const { validate } = await import("./validate.js");
      if (!validate(files, options)) process.exitCode = 1;
    });

  program
    .command("manifest")
    .summary("print a Stack object for a template")
    .description("Check a template, and print a Stack object that deploys it, with the capabilities that it needs.")
    .argument("<file>", "JSON or YAML; - for the standard input")
    .option("--name <name>", "the stack's name (default: the file's)")
    .option("-n, --namespace <name>", "the account's namespace", parseDnsLabel)
    .addOption(regionOption("the stack's region").default(DEFAULT_REGION))
    .option("-p, --parameter <key=value>", "a parameter's value; repeatable", addPair)
    .option("--parameters-from <secret>", "a Secret with more values, which NoEcho parameters need", parseNonEmpty)
    .option("--tag <key=value>", "a tag for the stack; repeatable", addPair)
    .addOption(
      new Option("--capability <name...>", "more capabilities, for what nested stacks and macros add").choices([
        "CAPABILITY_IAM",
        "CAPABILITY_NAMED_IAM",
        "CAPABILITY_AUTO_EXPAND",
      ]),
    )
    .addHelpText(
      "after",
      "\nExample:\n  stackyard manifest orders.yaml -p Stage=test | kubectl apply --server-side -f -",
    )
    .action(async (file: string, options: ManifestOptions) => {
      const { manifest } = await import("./manifest.js");
      process.stdout.write(manifest(file, options));
    });
}
