// Two stack sets that work in one order only: `app` imports what `network` exports.
import { template, topic } from "../lifecycle/support.js";
import { type Account, bodyOf } from "../support/account.js";
import { EAST, finished, instances, SERVICE_MANAGED } from "./support.js";

export const NETWORK = bodyOf(
  template({ Network: topic() }, { Outputs: { Id: { Value: "net-1", Export: { Name: "network" } } } }),
);
export const APP = bodyOf(template({ App: topic({ DisplayName: { "Fn::ImportValue": "network" } }) }));

export const dependingOn = (...DependsOn: string[]) => ({
  ...SERVICE_MANAGED,
  AutoDeployment: { ...SERVICE_MANAGED.AutoDeployment, DependsOn },
});

export const describeSet = async (admin: Account, StackSetName: string) =>
  (await admin.cfn.describeStackSet({ StackSetName })).StackSet!;

/** Returns its ARN. */
export async function makeSet(admin: Account, StackSetName: string, TemplateBody: string, ...dependencies: string[]) {
  await admin.cfn.createStackSet({ StackSetName, TemplateBody, ...dependingOn(...dependencies) });
  return (await describeSet(admin, StackSetName)).StackSetARN!;
}

export async function target(admin: Account, names: string[], OrganizationalUnitIds: string[]) {
  for (const StackSetName of names) {
    const input = { StackSetName, DeploymentTargets: { OrganizationalUnitIds }, Regions: [EAST] };
    await finished(admin, admin.cfn.createStackInstances(input), { StackSetName });
  }
}

/** The detailed status and the unit of the member's instance of `network`, and of `app`. */
export function placed(admin: Account, member: Account) {
  return Promise.all(
    ["network", "app"].map(async (StackSetName) => {
      const found = (await instances(admin, { StackSetName })).find((one) => one.Account === member.id);
      return found && `${found.StackInstanceStatus!.DetailedStatus} ${found.OrganizationalUnitId}`;
    }),
  );
}
