// What the calls of CloudFormation need, and those of Cloud Control, whose actions have the same prefix.
import { regionalArn } from "../../common/arns.js";
import { parsedIfJson } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asMap, textAt } from "../../common/values.js";
import { stackNameOf } from "../../engine/lifecycle/spec.js";
import { permissionsFor, type ResourceChange } from "../../provisioners/registry/permissions.js";
import type { AccountContext } from "../context.js";
import { type AccessRules, actionNamed } from "../iam/calls.js";
import type { Need } from "../iam/rules.js";
import { stacksWithAlias } from "./stacks.js";

const CLOUD_CONTROL: Record<string, ResourceChange["action"]> = {
  CreateResource: "Create",
  UpdateResource: "Update",
  DeleteResource: "Delete",
};

/** A stack's ARN ends in an id that its name does not tell. An alias must not get round a policy on that name. */
export async function stackResource(
  context: AccountContext,
  nameOrId: string,
): Promise<Pick<Need, "resource" | "isPartial">> {
  if (nameOrId.startsWith("arn:")) return { resource: nameOrId };
  const [aliased] = await stacksWithAlias(context, nameOrId);
  const name = aliased ? stackNameOf(aliased) : nameOrId;
  return { resource: regionalArn(context.location, "cloudformation", `stack/${name}/`), isPartial: true };
}

export const cloudFormationAccess: AccessRules = {
  async needs({ name, input, context }) {
    const [action, change] = [actionNamed("cloudformation", name), own(CLOUD_CONTROL, name)];
    if (change) {
      const properties = asMap(parsedIfJson(textAt(input, "DesiredState") ?? "{}"));
      const ofType = permissionsFor({ type: textAt(input, "TypeName") ?? "", action: change, properties });
      // With a role of its own, the caller needs only to pass that.
      return [{ action }, ...(input.RoleArn ? [] : ofType)];
    }
    const stack = textAt(input, name === "RemoveAlias" ? "AliasName" : "StackName");
    // An instance signals with no permission.
    if (name === "SignalResource") return [];
    return stack ? [{ action, ...(await stackResource(context, stack)) }] : undefined;
  },
};
