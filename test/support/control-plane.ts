// Real control planes and real `stackyard` processes for tests. They run from dist, so build first.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCluster } from "../../cli/dev/cluster.js";
import { prepareStateDir } from "../../cli/dev/state-dir.js";
import { Supervisor } from "../../cli/dev/supervisor.js";
import { ensureTools } from "../../cli/dev/tools.js";
import { PACKAGE_ROOT } from "../../cli/package.js";

export const STACKYARD_MAIN = join(PACKAGE_ROOT, "dist/cli/main.js");

type Variables = Record<string, string>;

export interface Stackyard {
  endpoint: string;
  kubeconfig: string;
  stateDir: string;
  /** What sourcing the env file gives a shell that had only a PATH. */
  env: Variables;
}

export interface Launched {
  pid: number;
  /** All of stdout and stderr so far. */
  output(): string;
  /** The first match in the output. Rejects if the process ends without one. */
  printed(pattern: RegExp): Promise<RegExpMatchArray>;
  /** The exit status, or null after a fatal signal. */
  exited: Promise<number | null>;
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

export interface DevOptions {
  stateDir: string;
  /** Added to this process's environment. */
  env?: Variables;
  port?: number;
  kubeconfig?: string;
  /** As `--backend` takes it. Most tests need none, and start sooner without. */
  backend?: string;
}

export function makeTemporaryDir(): string {
  return mkdtempSync(join(tmpdir(), "stackyard-"));
}

/** Starts a process without waiting for it. */
export function launch(command: string, args: string[], env: Variables = {}): Launched {
  const child = spawn(command, args, { cwd: PACKAGE_ROOT, env: { ...process.env, ...env }, stdio: "pipe" });
  const streams = [child.stdout, child.stderr];
  let output = "";
  for (const stream of streams) stream.setEncoding("utf8").on("data", (text: string) => (output += text));

  const abandon = () => child.kill();
  process.once("exit", abandon);
  const exited = new Promise<number | null>((resolve) => child.on("close", resolve));
  void exited.then(() => process.off("exit", abandon));

  return {
    pid: child.pid as number,
    output: () => output,
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => {
          const match = output.match(pattern);
          if (match) resolve(match);
        };
        look();
        for (const stream of streams) stream.on("data", look);
        void exited.then(() => reject(new Error(`${command} ended without printing ${pattern}:\n${output}`)));
      }),
    exited,
    stop(signal = "SIGINT") {
      child.kill(signal);
      return exited;
    },
  };
}

export function launchStackyard(args: string[], env?: Variables): Launched {
  return launch(process.execPath, [STACKYARD_MAIN, ...args], env);
}

export function launchDev({ stateDir, env, port = 0, kubeconfig, backend = "none" }: DevOptions): Launched {
  const cluster = kubeconfig ? ["--kubeconfig", kubeconfig] : [];
  return launchStackyard(
    ["dev", "--state-dir", stateDir, "--port", String(port), "--backend", backend, ...cluster],
    env,
  );
}

/** The variables of a shell that had `before`, and then sourced the state directory's env file. */
export function sourceEnvFile(stateDir: string, before: Variables = {}): Variables {
  const script = 'set -eu; . "$1/env"; "$2" --print "JSON.stringify(process.env)"';
  const env = { PATH: process.env.PATH, ...before };
  const after = JSON.parse(execFileSync("sh", ["-c", script, "sh", stateDir, process.execPath], { env }).toString());
  for (const shellsOwn of ["PWD", "OLDPWD", "SHLVL", "_"]) delete after[shellsOwn];
  return after;
}

export async function whenReady(dev: Launched, stateDir: string): Promise<Stackyard & Launched> {
  await dev.printed(/Stackyard is ready/);
  const env = sourceEnvFile(stateDir);
  return { ...dev, endpoint: env.AWS_ENDPOINT_URL as string, kubeconfig: env.KUBECONFIG as string, stateDir, env };
}

/** Starts `stackyard dev` and waits until it is ready. Stopping it leaves the state directory. */
export function startDev(options: DevOptions): Promise<Stackyard & Launched> {
  return whenReady(launchDev(options), options.stateDir);
}

export interface TestControlPlane {
  kubeconfig: string;
  /** Stops Kubernetes, runs `meanwhile`, and starts it again with the same data and address. */
  restart(meanwhile: () => Promise<void>, options?: { kill?: boolean }): Promise<void>;
  stop(): Promise<void>;
}

/** Kubernetes with our definitions and the default account's namespace, but no operator and no gateway. */
export async function startTestControlPlane(): Promise<TestControlPlane> {
  const tools = await ensureTools();
  const state = prepareStateDir(makeTemporaryDir());
  let supervisor = await Supervisor.start();
  const stop = async () => {
    await supervisor.stop();
    rmSync(state.root, { recursive: true, force: true });
  };
  const start = async () => {
    const { client } = await openCluster({ tools, state, supervisor, lifetime: new AbortController() });
    client.close();
  };
  const restart = async (meanwhile: () => Promise<void>, { kill = false } = {}) => {
    if (kill) process.kill(-supervisor.pid, "SIGKILL");
    await supervisor.stop();
    await meanwhile();
    supervisor = await Supervisor.start();
    await start();
  };
  try {
    await start();
    return { kubeconfig: state.kubeconfig, restart, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
