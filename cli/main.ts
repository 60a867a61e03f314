#!/usr/bin/env node
// Each command imports its code when it runs, so that --help and mistakes in flags are answered at once.
import { Command } from "commander";
import { addAccountCommand } from "./account/command.js";
import { addDevCommand } from "./dev/command.js";
import { addDoctorCommand } from "./doctor/command.js";
import { addEventsCommand } from "./events/command.js";
import { addIamCommand } from "./iam/command.js";
import { abortOnStopSignals, StopRequested } from "./lifetime.js";
import { VERSION } from "./package.js";
import { addPartCommands } from "./part-commands.js";
import { addTemplateCommands } from "./templates/command.js";
import { printable } from "./terminal.js";

/** A programming error is shown with its stack trace. Any other error is a message for the user. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isDefect = [TypeError, RangeError, ReferenceError, SyntaxError].some((kind) => error instanceof kind);
  return (isDefect ? error.stack : undefined) ?? error.message;
}

// The lock file keeps the SDK at a version that supports this Node.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

const lifetime = abortOnStopSignals();

const program = new Command("stackyard")
  .description("AWS CloudFormation as a Kubernetes operator, for development and test clusters.")
  .version(VERSION)
  .showHelpAfterError("(add --help for usage)");

addDevCommand(program, lifetime);
addTemplateCommands(program);
addEventsCommand(program, lifetime.signal);
addIamCommand(program, lifetime.signal);
addAccountCommand(program, lifetime.signal);
addDoctorCommand(program);
addPartCommands(program, lifetime.signal);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof StopRequested)) {
    console.error(`error: ${printable(describe(error))}`);
    process.exitCode = 1;
  }
}
// Flush stdout: a pipe takes 64 KB at a time, and exiting would drop the rest. An error means the reader has gone.
await new Promise((resolve) => process.stdout.on("error", resolve).write("", resolve));
// A start that was cut short may have left timers or sockets behind.
process.exit();
