import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { given, guardFrom, type Need, tagsIn } from "../../api-gateway/iam/rules.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { regionalArn } from "../../common/arns.js";
import { textAt } from "../../common/values.js";
import { findSecret, named } from "./secrets.js";

async function onSecret(context: RequestContext, name: string, id: string): Promise<Need> {
  const [action, { iam, location }] = [actionNamed("secretsmanager", name), context];
  const arn = await iam.cache.read(context, "resources", `${location.region} secret ${id}`, async (own) => {
    const found = await findSecret(own, id);
    return found && named(own, found.record).ARN;
  });
  if (arn !== undefined) return { action, resource: arn };
  // Its ARN would end in six random characters.
  return {
    action,
    resource: id.startsWith("arn:") ? id : regionalArn(location, "secretsmanager", `secret:${id}`),
    isPartial: true,
  };
}

export const secretsAccess: AccessRules = {
  async needs({ name, input, context }) {
    const id = textAt(input, "SecretId") ?? textAt(input, "Name");
    if (id === undefined) return undefined;
    const keys = {
      "secretsmanager:name": given(input.Name),
      ...(input.VersionStage && { "secretsmanager:versionstage": given(input.VersionStage) }),
    };
    return [{ ...(await onSecret(context, name, id)), keys }];
  },
  async guardOf(context, arn) {
    const found = await findSecret(context, arn);
    return found && guardFrom(arn, found.record.policy);
  },
  async tagsOf(context, arn) {
    const found = await findSecret(context, arn);
    return found && tagsIn(found.record.tags);
  },
  changesPolicies: /^(CreateSecret|DeleteSecret|(Put|Delete)ResourcePolicy|.*Replica.*)$/,
};
