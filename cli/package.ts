import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

export const PACKAGE_ROOT = dirname(require.resolve("#package.json"));
const { version, engines } = require("#package.json") as { version: string; engines: { node: string } };

export const VERSION = version;
export const MINIMUM_NODE = engines.node.replace(">=", "");
