// What the calls of CloudFormation need, and those of Cloud Control, whose actions have the same prefix.
import { regionalArn } from "../../common/arns.js";
import { parsedIfJson } from "../../common/json.js";
import { own } from "../../common/records.js";
import type { Location } from "../../common/regions.js";
import { asMap, textAt } from "../../common/values.js";
import { permissionsFor, type ResourceChange } from "../../provisioners/registry/permissions.js";
import { type AccessRules, actionNamed } from "../iam/calls.js";
import type { Need } from "../iam/rules.js";

const CLOUD_CONTROL: Record<string, ResourceChange["action"]> = {
  CreateResource: "Create",
  UpdateResource: "Update",
  DeleteResource: "Delete",
};

/** A stack's ARN ends in an id that its name does not tell. */
export function stackResource(location: Location, nameOrId: string): Pick<Need, "resource" | "isPartial"> {
  if (nameOrId.startsWith("arn:")) return { resource: nameOrId };
  return { resource: regionalArn(location, "cloudformation", `stack/${nameOrId}/`), isPartial: true };
}

export const cloudFormationAccess: AccessRules = {
  needs({ name, input, context }) {
    const [action, change] = [actionNamed("cloudformation", name), own(CLOUD_CONTROL, name)];
    if (change) {
      const properties = asMap(parsedIfJson(textAt(input, "DesiredState") ?? "{}"));
      const ofType = permissionsFor({ type: textAt(input, "TypeName") ?? "", action: change, properties });
      // With a role of its own, the caller needs only to pass that.
      return [{ action }, ...(input.RoleArn ? [] : ofType)];
    }
    const stack = textAt(input, "StackName");
    // An instance signals with no permission.
    if (name === "SignalResource") return [];
    return stack ? [{ action, ...stackResource(context.location, stack) }] : undefined;
  },
};
