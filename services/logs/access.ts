import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { regionalArn } from "../../common/arns.js";
import { namedPolicy } from "../../common/iam/policy.js";
import { textAt } from "../../common/values.js";
import { logsClient } from "./calls.js";

export const logsAccess: AccessRules = {
  needs({ name, input, context }) {
    const named = textAt(input, "logGroupName") ?? textAt(input, "logGroupIdentifier");
    if (named === undefined) return undefined;
    const group = named.startsWith("arn:")
      ? named.replace(/:\*$/, "")
      : regionalArn(context.location, "logs", `log-group:${named}`);
    const [action, stream, scope] = [actionNamed("logs", name), textAt(input, "logStreamName"), `${group}:*`];
    // Policies name a group with and without `:*`, and AWS takes either for most of its actions.
    return [
      stream
        ? { action, resource: `${group}:log-stream:${stream}`, scope }
        : { action, resource: group, isPartial: true, scope },
    ];
  },
  // The policies belong to the account and region, and name their groups.
  holderOf: (arn) => arn.split(":").slice(0, 6).join(":"),
  async guardOf(context) {
    const logs = await logsClient(context);
    const scopes = (["ACCOUNT", "RESOURCE"] as const).map((policyScope) =>
      logs.describeResourcePolicies({ policyScope }),
    );
    const found = (await Promise.all(scopes)).flatMap(({ resourcePolicies = [] }) => resourcePolicies);
    return { policies: found.map((one) => namedPolicy(one.policyName ?? one.resourceArn ?? "", one.policyDocument)) };
  },
  changesPolicies: /^((Put|Delete)ResourcePolicy|DeleteLogGroup)$/,
};
