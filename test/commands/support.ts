import { spawn } from "node:child_process";
import { once } from "node:events";
import { STACKYARD_MAIN } from "../support/control-plane.js";

/** Starts the command with only these variables. `ended` has its exit code and all that it printed. */
export function command(args: string[], env: Record<string, string> = {}, input: string | Buffer = "") {
  const child = spawn(process.execPath, [STACKYARD_MAIN, ...args], { env: { HOME: "/nonexistent", ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  child.stdin.on("error", () => undefined).end(input);
  return { output: () => output, ended: once(child, "close").then(([code]) => ({ code, output })) };
}
