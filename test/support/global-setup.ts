import { rmSync } from "node:fs";
import type { TestProject } from "vitest/node";
import { type Launched, makeTemporaryDir, type Stackyard, startDev } from "./control-plane.js";

declare module "vitest" {
  interface ProvidedContext {
    stackyard: Stackyard;
  }
}

// Vitest loads this module afresh for each project, so what they share has to be global.
const shared = globalThis as { stackyardUnderTest?: Promise<Stackyard & Launched> };

/** One `stackyard dev` for all of a run's test files. */
export async function shareDev(project: TestProject, backend: string) {
  const dev = await (shared.stackyardUnderTest ??= startDev({ stateDir: makeTemporaryDir(), backend }));
  const { endpoint, kubeconfig, stateDir, env } = dev;
  project.provide("stackyard", { endpoint, kubeconfig, stateDir, env });

  return async () => {
    if (!shared.stackyardUnderTest) return;
    delete shared.stackyardUnderTest;
    if ((await dev.stop()) !== 0) {
      process.exitCode = 1;
      console.error(`The shared stackyard dev failed:\n${dev.output()}`);
    }
    if (process.exitCode) console.error(`The logs of the shared stackyard dev are kept in ${stateDir}/logs.`);
    else rmSync(stateDir, { recursive: true, force: true });
  };
}

export default (project: TestProject) => shareDev(project, "none");
