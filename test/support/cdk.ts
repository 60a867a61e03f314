import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package.js";
import type { Account } from "./account.js";

const CDK = join(PACKAGE_ROOT, "node_modules/.bin/cdk");

/** Runs the real CDK in an app's folder, and returns all that it printed. */
export function runCdk(account: Account, app: string, args: string[], { validates = false } = {}) {
  const home = join(account.stackyard.stateDir, "cdk", account.id);
  const command = ["-c", '"$@" 2>&1', "sh", CDK, ...args, "--output", join(home, "out"), "--no-color"];
  // `cdk migrate` runs `npm install`, and goes on if that fails.
  const offline = { npm_config_offline: "true", npm_config_update_notifier: "false" };
  // The CDK's own offline check of a template makes no call to Stackyard, and takes nine tenths of a synthesis.
  const env = { CDK_HOME: home, ...offline, ...(!validates && { CDK_VALIDATION: "false" }) };
  return account.run("sh", command, { cwd: app, env });
}
