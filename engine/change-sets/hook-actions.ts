import type { ResourceChange } from "@aws-sdk/client-cloudformation";
import type { HookAction } from "../../crds/schemas/hook-result.js";

/** What a change is to a hook. Undefined for one that no hook sees, such as an import. */
export function hookActionOf({ Action }: ResourceChange): HookAction | undefined {
  if (Action === "Add") return "CREATE";
  if (Action === "Remove") return "DELETE";
  return Action === "Modify" || Action === "Dynamic" ? "UPDATE" : undefined;
}
