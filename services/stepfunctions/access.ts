import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { textAt } from "../../common/values.js";
import { kindOf, statesArn } from "./arns.js";

const MEMBERS = ["executionArn", "stateMachineArn", "activityArn", "mapRunArn", "resourceArn"];

export const statesAccess: AccessRules = {
  needs({ name, input, context }) {
    const action = actionNamed("states", name);
    const made = name === "CreateStateMachine" ? "stateMachine" : name === "CreateActivity" && "activity";
    if (made) return [{ action, resource: statesArn(context, made, textAt(input, "name") ?? "") }];
    const resource = MEMBERS.map((member) => textAt(input, member)).find(Boolean);
    if (resource === undefined) return undefined;
    const whole = resource.split(":").slice(0, 7).join(":");
    if (kindOf(resource) !== "stateMachine")
      return [{ action, resource, scope: whole === resource ? whole : `${whole}:*` }];
    // A version or an alias may be authorized by its machine's ARN.
    return [{ action, resource: whole, isPartial: whole !== resource }];
  },
};
