import { rmSync } from "node:fs";
import type { TestProject } from "vitest/node";
import { makeTemporaryDir, startDev } from "../support/control-plane.js";

export default async function setup(project: TestProject) {
  const dev = await startDev({ stateDir: makeTemporaryDir(), backend: "moto", env: { STACKYARD_AUTH: "sigv4" } });
  const { endpoint, kubeconfig, stateDir, env } = dev;
  project.provide("stackyard", { endpoint, kubeconfig, stateDir, env });
  return async () => {
    await dev.stop();
    rmSync(stateDir, { recursive: true, force: true });
  };
}
