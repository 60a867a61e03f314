// Generates the docs page that lists every CloudFormation action and whether it is supported.
import * as sdk from "@aws-sdk/client-cloudformation";
import { ACTIONS } from "../../api-gateway/cloudformation/index.js";
import { shapesOf } from "../../api-gateway/protocols/operations.js";
import { table } from "./table.js";

const PAGES: [RegExp, string][] = [
  [/StackSet|StackInstance|OrganizationsAccess/, "stack-sets.md"],
  [/Drift/, "drift.md"],
  [/Refactor/, "import-and-refactor.md"],
  [/Hook/, "hooks.md"],
  [/Type|Publisher|HandlerProgress/, "registry.md"],
  [/GeneratedTemplate|ResourceScan/, "generated-templates.md"],
];

function rowFor(name: string): string[] {
  if (!Object.hasOwn(ACTIONS, name)) return [name, "unsupported", ""];
  const [, page = "differences.md"] = PAGES.find(([pattern]) => pattern.test(name)) ?? [];
  return [name, "supported", `[${page}](${page})`];
}

export function generateActionsPage(): string {
  const all = Object.keys(sdk)
    .flatMap((name) => (name.endsWith("$") && shapesOf(sdk, name.slice(0, -1)) ? name.slice(0, -1) : []))
    .sort();
  return `<!-- Generated from the gateway by \`make generate\`. -->

# CloudFormation actions

Stackyard serves ${Object.keys(ACTIONS).length} of the ${all.length} actions.

${table(["Action", "State", "Limits"], all.map(rowFor))}
`;
}
