// Prints what `stackyard iam` shows.
import type { Denial, Use } from "../../api-gateway/console/views.js";
import { isLike } from "../../common/iam/patterns.js";
import { read } from "../../console/client.js";
import { callerOf } from "../caller.js";
import { printable } from "../terminal.js";

export interface IamOptions {
  endpoint: string;
  output?: "text" | "json";
}

function textOf({
  time,
  count,
  isEnforced,
  principal,
  action,
  resource,
  policyKind,
  deniedBy,
  remedy,
}: Denial): string {
  const notes = [count > 1 && `${count} times`, !isEnforced && "let through"].filter(Boolean);
  return [
    `${time}  ${action}${notes.length > 0 ? `  (${notes.join(", ")})` : ""}`,
    `  principal:   ${principal}`,
    `  resource:    ${resource}`,
    deniedBy
      ? `  denied by:   the ${policyKind} ${deniedBy.policy}\n               ${JSON.stringify(deniedBy.statement)}`
      : `  denied as:   no ${policyKind} allows it`,
    `  to allow it: ${deniedBy ? "narrow that statement, and have" : "add"} this in ${remedy.place}`,
    `               ${JSON.stringify(remedy.statement)}`,
  ].join("\n");
}

export async function showDenials(options: IamOptions, signal: AbortSignal): Promise<void> {
  const { mode, denials } = await read(await callerOf(options), "denials", "", signal);
  if (mode === "off") console.error("The account's setting iam is off, so nothing is being checked.");
  if (options.output === "json") console.log(JSON.stringify(denials, undefined, 2));
  else console.log(printable(denials.map(textOf).join("\n\n")) || "Nothing has been denied.");
}

/** One statement for each set of resources. A resource that a wider one covers is left out. */
function policyFor(uses: Use[]): object {
  const statements = new Map<string, { Effect: "Allow"; Action: string[]; Resource: string[] }>();
  for (const action of [...new Set(uses.map((use) => use.action))].sort()) {
    const all = uses.flatMap((use) => (use.action === action ? use.resource : [])).sort();
    const wide = all.filter((one) => one.endsWith("*"));
    const Resource = all.filter((one) => !wide.some((other) => other !== one && isLike(other, one)));
    const statement = statements.get(Resource.join()) ?? { Effect: "Allow", Action: [], Resource };
    statement.Action.push(action);
    statements.set(Resource.join(), statement);
  }
  return { Version: "2012-10-17", Statement: [...statements.values()] };
}

export async function showUses(role: string, options: IamOptions, signal: AbortSignal): Promise<void> {
  const uses = await read(await callerOf(options), "uses", role, signal);
  if (uses.length === 0) throw new Error(`No call of the role ${role} has been carried out in this account.`);
  console.log(JSON.stringify(policyFor(uses), undefined, 2));
}
