import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findFreePort } from "../../cli/dev/ports.js";
import { ensureTools } from "../../cli/dev/tools.js";
import { launch } from "./control-plane.js";

/** moto's own server, without what Stackyard adds to it. */
export async function startStockMoto(port?: number) {
  const [{ prefix }, free] = await Promise.all([ensureTools(), port ?? findFreePort(0)]);
  const url = `http://127.0.0.1:${free}`;
  const moto = launch(join(prefix, "bin/python"), ["-I", "-m", "moto.server", "--host=127.0.0.1", `--port=${free}`], {
    MOTO_IAM_LOAD_MANAGED_POLICIES: "true",
    MOTO_PORT: String(free),
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  await moto.printed(/Running on/);
  return { ...moto, url, port: free };
}

/** Kills the moto that this `stackyard dev` runs under its guardian. */
export function killMoto(devPid: number) {
  const childOf = (parent: number, pattern: string) =>
    Number(execFileSync("pgrep", ["--parent", String(parent), "--full", pattern]).toString());
  process.kill(childOf(childOf(devPid, "guardian"), "serve_moto"), "SIGKILL");
}
