// IAM is in the backend. The gateway reads its policies to check requests, and so serves the simulations itself.
import type { Interceptor } from "../../api-gateway/backend/interceptors.js";
import { type AccessRules, actionNamed, type ApiCall } from "../../api-gateway/iam/calls.js";
import { findIdentity } from "../../api-gateway/iam/identities.js";
import { given } from "../../api-gateway/iam/rules.js";
import type { Service } from "../../api-gateway/service.js";
import { textAt } from "../../common/values.js";

const simulations: Interceptor = async (call, forward) =>
  call.action === "SimulateCustomPolicy" || call.action === "SimulatePrincipalPolicy"
    ? (await import("./simulation.js")).simulate(call)
    : forward();

async function resourceOf({ name, input, context }: ApiCall): Promise<string | undefined> {
  // These are authorized by another resource than the identity that they name.
  if (/InstanceProfile|(To|From)Group$|MFA/.test(name)) return undefined;
  const kind = (["Role", "User", "Group"] as const).find((one) => textAt(input, `${one}Name`) !== undefined);
  if (!kind) return textAt(input, "PolicyArn");
  const [{ partition, accountId }, named] = [context.location, textAt(input, `${kind}Name`) ?? ""];
  if (name !== `Create${kind}`) return (await findIdentity(context, kind, named))?.arn;
  return `arn:${partition}:iam::${accountId}:${kind.toLowerCase()}${textAt(input, "Path") ?? "/"}${named}`;
}

const rules: AccessRules = {
  async needs(call) {
    const { name, input } = call;
    const keys = {
      ...(/^(Attach|Detach)/.test(name) && { "iam:policyarn": given(input.PolicyArn) }),
      ...(/^Create(Role|User)$/.test(name) && { "iam:permissionsboundary": given(input.PermissionsBoundary) }),
    };
    return [{ action: actionNamed("iam", name), resource: await resourceOf(call), keys }];
  },
};

export const iam: Service = {
  apis: { iam: { interceptors: [simulations], interceptsWithoutBackend: true } },
  access: { iam: rules },
};
