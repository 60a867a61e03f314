import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { type Need, tagsIn } from "../../api-gateway/iam/rules.js";
import type { Location } from "../../common/regions.js";
import { textAt, textsIn } from "../../common/values.js";
import { asPath, parameterArn, withoutArn } from "./names.js";
import { parameters } from "./parameters.js";
import { isSecretReference } from "./secret-references.js";

function onParameter(location: Location, action: string, nameOrArn: string): Need {
  const name = withoutArn(location, nameOrArn);
  if (name.startsWith("arn:")) return { action };
  const path = asPath(name).replace(/:.*/, "");
  // A public parameter's ARN has no account, and a secret's is its own.
  if (path.startsWith("/aws/")) return { action };
  const resource = parameterArn(location, path);
  // Policies name a hierarchy with and without a slash or a wildcard at the end.
  return action.endsWith("ByPath")
    ? { action, resource: resource.replace(/\/$/, ""), isPartial: true }
    : { action, resource };
}

export const ssmAccess: AccessRules = {
  needs({ name, input, context }) {
    const names = name.includes("Parameter")
      ? textsIn(input.Names ?? textAt(input, "Name") ?? textAt(input, "Path"))
      : [];
    if (names.length === 0) return undefined;
    const ofSecrets = names.some(isSecretReference) ? [{ action: "secretsmanager:GetSecretValue" }] : [];
    return [...names.map((one) => onParameter(context.location, actionNamed("ssm", name), one)), ...ofSecrets];
  },
  async tagsOf(context, arn) {
    const found = await parameters(context).find(withoutArn(context.location, arn));
    return found && tagsIn(found.record.tags);
  },
};
