// `make bench`. It reports a missed target and does not fail for one, since timings vary with the machine.
import { cpus, totalmem } from "node:os";
import { clients, start } from "./clients.js";
import { fleet, history } from "./fleet.js";
import { functions } from "./functions.js";
import { permissions } from "./permissions.js";
import { snapshots } from "./snapshots.js";
import { stacks } from "./stacks.js";

process.env.AWS_EC2_METADATA_DISABLED = "true";
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

const GROUPS = new Map(Object.entries({ clients, stacks, fleet, history, functions, permissions, snapshots, start }));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...GROUPS.keys()];
const unknown = wanted.filter((name) => !GROUPS.has(name));
if (unknown.length > 0)
  throw new Error(`There is no ${unknown.join(", ")}. Choose from ${[...GROUPS.keys()].join(", ")}.`);

console.log(
  `${cpus().length} × ${cpus()[0]!.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node.js ${process.version}\n`,
);
console.log("| Work | Measured | Against | At most | |\n| --- | --- | --- | --- | --- |");
for (const name of wanted) await GROUPS.get(name)!();
