import type { Command } from "commander";
import { endpointOption } from "../options.js";
import type { IamOptions } from "./reports.js";

const CREDENTIALS = "The account is that of the credentials which the AWS CLI would use.";

export function addIamCommand(program: Command, signal: AbortSignal): void {
  const iam = program.command("iam").summary("show what was denied, and what a role needs");
  iam
    .command("denials")
    .summary("list the account's recent denials")
    .description(
      `List the account's recent denials, the newest first, each with the statement that would allow it. ${CREDENTIALS}`,
    )
    .addOption(endpointOption())
    .addOption(
      iam.createOption("-o, --output <format>", "the form of the list").choices(["text", "json"]).default("text"),
    )
    .action(async (options: IamOptions) => (await import("./reports.js")).showDenials(options, signal));
  iam
    .command("used")
    .summary("print a least-privilege policy from what a role has called")
    .description(`Print a policy that allows what a role has called, and nothing else. ${CREDENTIALS}`)
    .argument("<role>", "its name or its ARN")
    .addOption(endpointOption())
    .action(async (role: string, options: IamOptions) =>
      (await import("./reports.js")).showUses(role, options, signal),
    );
}
