import { Organizations } from "@aws-sdk/client-organizations";
import { expect, test } from "vitest";
import { STACK_SETS } from "../../../crds/kinds.js";
import { NAMESPACES } from "../../../kube/objects.js";
import { executeRefactor, PARAMETER, proposeRefactor } from "../../adoption/support.js";
import { EAST, finished, instances, SERVICE_MANAGED } from "../../stack-sets/support.js";
import { bodyOf, eventually, refusal } from "../../support/account.js";
import { cloudControl, driftOf, set } from "../../support/drift.js";
import { permitted } from "../../support/policies.js";
import type { Scene } from "../scene.js";
import { parameter, unique } from "../tenant.js";

const planting = (name: string) => bodyOf({ Resources: { Planted: parameter(name, "planted") } });

export function stackSetChecks(scene: Scene) {
  test("a stack set reaches another account only through a role there that trusts its own", async () => {
    const { owner, stranger } = scene;
    const [name, ExecutionRoleName] = [unique("set"), unique("execution")];
    const selector = { StackSetName: name };
    const where = { ...selector, Accounts: [owner.id], Regions: [EAST] };
    const AdministrationRoleARN = await stranger.role(
      { Service: "cloudformation.amazonaws.com" },
      permitted("sts:AssumeRole"),
    );
    await stranger.cfn.createStackSet({
      ...selector,
      TemplateBody: planting(name),
      AdministrationRoleARN,
      ExecutionRoleName,
    });
    expect((await finished(stranger, stranger.cfn.createStackInstances(where), selector)).Status).toBe("FAILED");
    expect((await instances(stranger, selector))[0]!.StatusReason).toMatch(
      `Account ${owner.id} should have '${ExecutionRoleName}' role with trust relationship`,
    );
    await finished(stranger, stranger.cfn.deleteStackInstances({ ...where, RetainStacks: false }), selector);
    expect(
      (
        await finished(
          stranger,
          stranger.cfn.importStacksToStackSet({ ...selector, StackIds: [scene.stackId] }),
          selector,
        )
      ).Status,
    ).toBe("FAILED");
    await finished(stranger, stranger.cfn.deleteStackInstances({ ...where, RetainStacks: false }), selector);
    await scene.expectIntact();

    await owner.role({ AWS: AdministrationRoleARN }, { RoleName: ExecutionRoleName } as object);
    await finished(stranger, stranger.cfn.createStackInstances(where), selector);
    expect((await instances(stranger, selector))[0]!.StatusReason).toContain(
      "is not authorized to perform: ssm:PutParameter",
    );
    await finished(stranger, stranger.cfn.deleteStackInstances({ ...where, RetainStacks: false }), selector);

    const Properties = { ...permitted("ssm:*").Policies[0], Roles: [ExecutionRoleName] };
    await owner.create(
      unique("policy"),
      { Resources: { Policy: { Type: "AWS::IAM::Policy", Properties } } },
      { Capabilities: ["CAPABILITY_IAM"] },
    );
    await finished(stranger, stranger.cfn.createStackInstances(where), selector);
    expect(await owner.value(name)).toBe("planted");
    expect((await finished(stranger, stranger.cfn.detectStackSetDrift(selector), selector)).Status).toBe("SUCCEEDED");
    await finished(stranger, stranger.cfn.deleteStackInstances({ ...where, RetainStacks: false }), selector);
    await stranger.cfn.deleteStackSet(selector);
  });

  test("a hand-written StackSet gets no further than the API's", async () => {
    const { owner, stranger } = scene;
    const metadata = { namespace: stranger.namespace, name: unique("set") };
    await stranger.kube.create(STACK_SETS, {
      metadata,
      spec: { region: EAST, template: planting(metadata.name), instances: [{ accounts: [owner.id], regions: [EAST] }] },
    });
    await eventually(async () =>
      expect((await stranger.kube.get(STACK_SETS, metadata.namespace, metadata.name))!.status?.operation?.status).toBe(
        "FAILED",
      ),
    );
    expect((await refusal(owner.value(metadata.name))).code).toBe("ParameterNotFound");
  });

  test("an organization reaches the accounts that it has made, and no other", async () => {
    const { owner, stranger } = scene;
    const api = stranger.client(Organizations);
    await api.createOrganization({});
    await stranger.cfn.activateOrganizationsAccess({});
    await api.inviteAccountToOrganization({ Target: { Type: "ACCOUNT", Id: owner.id } });
    const { AccountId } = (await api.createAccount({ AccountName: "made", Email: "made@example.com" }))
      .CreateAccountStatus!;
    const selector = { StackSetName: unique("set") };
    await stranger.cfn.createStackSet({ ...selector, TemplateBody: planting("planted"), ...SERVICE_MANAGED });
    const DeploymentTargets = {
      OrganizationalUnitIds: [(await api.listRoots({})).Roots![0]!.Id!],
      Accounts: [owner.id],
    };
    await finished(
      stranger,
      stranger.cfn.createStackInstances({ ...selector, DeploymentTargets, Regions: [EAST] }),
      selector,
    );
    expect(await instances(stranger, selector)).toMatchObject([{ Account: AccountId }]);
    const role = `arn:aws:iam::${AccountId}:role/OrganizationAccountAccessRole`;
    expect(await (await stranger.assume(role)).value("planted")).toBe("planted");
    expect((await refusal(owner.assume(role))).code).toBe("AccessDenied");
    await stranger.kube.delete(NAMESPACES, (await stranger.kube.get(NAMESPACES, "", `account-${AccountId}`))!);
  });

  test("Cloud Control, drift and refactors work in an account, and see no other", async () => {
    const { owner, stranger } = scene;
    expect((await refusal(cloudControl(stranger).get(PARAMETER, scene.name))).code).toBe("ResourceNotFoundException");
    expect((await refusal(proposeRefactor(stranger, { [scene.stackId]: {} }))).message).toMatch(/does not exist/);
    const name = unique("app");
    await owner.create(name, { Resources: { Old: parameter(name, "one") } });
    expect(
      await executeRefactor(
        owner,
        await proposeRefactor(owner, { [name]: { Resources: { New: parameter(name, "one") } } }),
      ),
    ).toBe("EXECUTE_COMPLETE");
    await cloudControl(owner).patch(PARAMETER, name, set("/Value", "two"));
    expect(await driftOf(owner, name)).toEqual(["New NOT_EQUAL /Value: one -> two"]);
  });
}
