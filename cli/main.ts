#!/usr/bin/env node
// Each command imports its code when it runs, so that --help and mistakes in flags are answered at once.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import type { Backends } from "../crds/backends.js";
import { addAccountCommand } from "./account/command.js";
import { MOTO, parseBackends } from "./backend/setting.js";
import type { DevOptions } from "./dev/dev.js";
import { abortOnStopSignals, StopRequested, unlessAborted } from "./lifetime.js";
import { VERSION } from "./package.js";
import type { RunnerFlags } from "./runner.js";
import type { GatewayOptions, OperatorOptions } from "./serve.js";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("A port is a number from 0 to 65535.");
  return Number(text);
}

function parseCount(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError("It must be a number from 0 to 999999.");
  return Number(text);
}

function parseNonEmpty(text: string): string {
  if (!text) throw new InvalidArgumentError("It cannot be empty.");
  return text;
}

function parseUrl(text: string): string {
  if (!/^https?:$/.test(URL.parse(text)?.protocol ?? "")) throw new InvalidArgumentError("It must be an HTTP URL.");
  return text;
}

function parseExistingFile(text: string): string {
  if (!statSync(text, { throwIfNoEntry: false })?.isFile()) throw new InvalidArgumentError("There is no such file.");
  return resolve(text);
}

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

function parseLease(text: string): OperatorOptions["lease"] {
  const [namespace = "", name = "", ...rest] = text.split("/");
  if (rest.length > 0 || ![namespace, ...name.split(".")].every((part) => DNS_LABEL.test(part)))
    throw new InvalidArgumentError("It must be a namespace and a name, like stackyard/operator.");
  return { namespace, name };
}

function parseShard(text: string): string {
  if (!DNS_LABEL.test(text))
    throw new InvalidArgumentError("A shard's name has lowercase letters, digits and hyphens.");
  return text;
}

function parseBackendList(text: string): Backends {
  try {
    return parseBackends(text, { takesMoto: true });
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

function hostOption(): Option {
  return new Option("--host <address>", "address to listen on; * for all")
    .argParser((text) => (text === "*" ? "" : parseNonEmpty(text)))
    .default("127.0.0.1");
}

function metricsPortOption(): Option {
  return new Option("--metrics-port <number>", "serve /metrics, /healthz and /readyz here").argParser(parsePort);
}

function portOption(): Option {
  return new Option("--port <number>", "port of the AWS endpoint; 0 picks a free one")
    .argParser(parsePort)
    .default(4566);
}

function kubeconfigOption(
  description = "the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)",
): Option {
  return new Option("--kubeconfig <file>", description).argParser(parseExistingFile);
}

/** A defect is shown with its stack; any other error is a message for the user. */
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

program
  .command("dev")
  .summary("run all of Stackyard on this machine")
  .description(
    "Run the operator and the gateway in the foreground, on a Kubernetes API server of their own. " +
      "Missing programs are installed on first use. Ctrl-C stops everything; the next start finds the same stacks.",
  )
  .addOption(portOption())
  .option("--state-dir <dir>", "where stacks, logs and the env file are kept", parseNonEmpty, ".stackyard")
  .addOption(
    new Option("--backend <list>", "the emulator behind other services: moto, a URL or none; add ,SERVICE=URL for one")
      .argParser(parseBackendList)
      .default(parseBackendList(MOTO), MOTO),
  )
  .addOption(kubeconfigOption("install the CRDs into this existing cluster and use it instead"))
  .addHelpText(
    "after",
    `
Then, in another terminal:
  source .stackyard/env
  aws cloudformation deploy --stack-name demo --template-file template.yaml
  kubectl get stacks

Environment:
  STACKYARD_AUTH       open (default), or sigv4 to verify signatures
  STACKYARD_CACHE_DIR  where programs are installed (default: ~/.cache/stackyard)
  STACKYARD_LOG_LEVEL  trace, debug, info (default), warn, error or silent`,
  )
  .action(async (options: DevOptions) => {
    const { runDev } = await import("./dev/dev.js");
    await runDev(options, lifetime);
  });

program
  .command("operator")
  .description("run the controllers that carry out stack operations")
  .addOption(kubeconfigOption())
  .option("--endpoint <url>", "the gateway, where provisioners call services", parseUrl, "http://127.0.0.1:4566")
  .option("--lease <namespace/name>", "act only while holding this Lease, so that replicas can stand by", parseLease)
  .option("--shard <name>", "act only in namespaces labelled stackyard.dev/shard=<name>", parseShard)
  .addOption(
    new Option("--other-shards <names>", "leave the namespaces of these shards to their operators; comma-separated")
      .argParser((text) => text.split(",").map(parseShard))
      .conflicts("shard"),
  )
  .addOption(hostOption())
  .addOption(metricsPortOption())
  .action(async (options: OperatorOptions) => {
    const { serveOperator } = await import("./serve.js");
    await serveOperator(options, lifetime.signal);
  });

program
  .command("gateway")
  .description("serve the AWS API")
  .addOption(kubeconfigOption())
  .addOption(hostOption())
  .addOption(portOption())
  .addOption(metricsPortOption())
  .option("--data-dir <dir>", "where data that is too large for Kubernetes is kept", parseNonEmpty, ".stackyard/data")
  .action(async (options: GatewayOptions) => {
    const { serveGateway } = await import("./serve.js");
    await serveGateway(options, lifetime.signal);
  });

addAccountCommand(program, { kubeconfigOption, parseUrl });
program
  .command("runner")
  .description("run one account's functions; the gateway starts these itself")
  .option("--host <address>", "address to listen on", parseNonEmpty, "127.0.0.1")
  .option("--port <number>", "port to listen on; 0 picks a free one", parsePort, 4567)
  .option("--idle-seconds <number>", "exit after this long without work; 0 for never", parseCount, 600)
  .option("--max-workers <number>", "how many invocations can run at once", parseCount, 32)
  .addHelpText(
    "after",
    `
Environment:
  STACKYARD_RUNNER_TOKEN  the bearer token that requests must carry
  STACKYARD_PYTHON        the interpreter for Python functions, with boto3`,
  )
  .action(async (options: RunnerFlags) => {
    const { serveRunner } = await import("./runner.js");
    await serveRunner(options, lifetime.signal);
  });

program
  .command("suspend")
  .summary("take Stackyard's finalizers off, once no operator is left")
  .description(
    "Remove function runners, and take Stackyard's finalizers off every object, so that namespaces can be " +
      "deleted with no operator running. The next operator to start puts them back. `helm uninstall` runs this.",
  )
  .addOption(kubeconfigOption())
  .action(async ({ kubeconfig }: { kubeconfig?: string }) => {
    const { suspend } = await import("./suspend.js");
    await unlessAborted(lifetime.signal, suspend(kubeconfig));
  });

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof StopRequested)) {
    console.error(`error: ${describe(error)}`);
    process.exitCode = 1;
  }
}
// A start that was cut short may have left timers or sockets behind.
process.exit();
