import { METHOD_MEMBER } from "../../api-gateway/backend/call-input.js";
import { PATH_MEMBER } from "../../api-gateway/backend/owners.js";
import type { AccessRules } from "../../api-gateway/iam/calls.js";
import { textAt } from "../../common/values.js";

/** The calls that define APIs are authorized by their method and their path. */
export const apiGatewayAccess: AccessRules = {
  needs({ input, context: { location } }) {
    const action = `apigateway:${textAt(input, METHOD_MEMBER) ?? ""}`;
    const path = (textAt(input, PATH_MEMBER) ?? "").replace(/^\/v2/, "");
    const resource = `arn:${location.partition}:apigateway:${location.region}::${path}`;
    return [path.includes("%") ? { action } : { action, resource }];
  },
};
