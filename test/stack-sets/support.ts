import type * as api from "@aws-sdk/client-cloudformation";
import { Organizations } from "@aws-sdk/client-organizations";
import { SSM } from "@aws-sdk/client-ssm";
import { expect } from "vitest";
import { Account, eventually } from "../support/account.js";

export const SET = { StackSetName: "base" };
export const [EAST, WEST] = ["us-east-1", "eu-west-1"];
export const AT_ONCE = {
  MaxConcurrentPercentage: 100,
  FailureTolerancePercentage: 100,
  RegionConcurrencyType: "PARALLEL",
} as const;
export const SERVICE_MANAGED = {
  PermissionModel: "SERVICE_MANAGED",
  AutoDeployment: { Enabled: true, RetainStacksOnAccountRemoval: false },
} as const;

export const TemplateBody = JSON.stringify({
  Parameters: {
    Greeting: { Type: "String", Default: "hello" },
    Token: { Type: "String", NoEcho: true, Default: "none" },
  },
  Resources: {
    Greeter: {
      Type: "AWS::SSM::Parameter",
      Properties: { Name: "greeting", Type: "String", Value: { Ref: "Greeting" }, Description: { Ref: "Token" } },
    },
  },
});

export const peer = ({ stackyard }: Account, id?: string, region?: string) => new Account({ stackyard, id, region });

/** Fresh accounts, in the order of their ids. */
export function peers(account: Account, count: number) {
  return Array.from({ length: count }, () => peer(account)).sort((a, b) => a.id.localeCompare(b.id));
}

export const idsOf = (accounts: Account[]) => accounts.map(({ id }) => id);

/** What the set has deployed in an account, if anything. */
export function greetingIn(account: Account, region = EAST) {
  return account
    .client(SSM, region)
    .getParameter({ Name: "greeting" })
    .then(
      ({ Parameter }) => Parameter!.Value,
      (error) => (error.name === "ParameterNotFound" ? undefined : Promise.reject(error)),
    );
}

/** The operation once it has ended. */
export async function finished(
  admin: Account,
  started: Promise<{ OperationId?: string }> | { OperationId?: string },
  selector: api.DescribeStackSetInput = SET,
) {
  const { OperationId } = await started;
  return eventually(async () => {
    const { StackSetOperation } = await admin.cfn.describeStackSetOperation({ ...selector, OperationId });
    expect(StackSetOperation!.Status).toMatch(/SUCCEEDED|FAILED|STOPPED/);
    return StackSetOperation!;
  }, 60_000);
}

export async function instances(admin: Account, selector = SET) {
  return (await admin.cfn.listStackInstances(selector)).Summaries!;
}

/** `STATUS/DETAILED` for each instance, by account and then by region. */
export async function standing(admin: Account) {
  return (await instances(admin)).map((one) => `${one.Status}/${one.StackInstanceStatus!.DetailedStatus}`);
}

export async function deployed(
  admin: Account,
  targets: Account[],
  options: Partial<api.CreateStackInstancesInput> = {},
) {
  await admin.cfn.createStackSet({ ...SET, TemplateBody });
  return finished(
    admin,
    admin.cfn.createStackInstances({ ...SET, Accounts: idsOf(targets), Regions: [EAST], ...options }),
  );
}

/** Makes the account a management account that trusts stack sets. */
export async function organize(admin: Account) {
  const api = admin.client(Organizations);
  await api.createOrganization({});
  await admin.cfn.activateOrganizationsAccess({});
  const root = (await api.listRoots({})).Roots![0]!.Id!;
  let count = 0;
  const move = async ({ id: AccountId }: Account, DestinationParentId: string) => {
    const SourceParentId = (await api.listParents({ ChildId: AccountId })).Parents![0]!.Id;
    await api.moveAccount({ AccountId, SourceParentId, DestinationParentId });
  };
  return {
    api,
    root,
    move,
    unit: async (ParentId = root) =>
      (await api.createOrganizationalUnit({ ParentId, Name: `unit-${++count}` })).OrganizationalUnit!.Id!,
    async member(parent = root) {
      const { CreateAccountStatus } = await api.createAccount({
        AccountName: "member",
        Email: `member-${++count}@example.com`,
      });
      const member = peer(admin, CreateAccountStatus!.AccountId!);
      if (parent !== root) await move(member, parent);
      return member;
    },
  };
}
