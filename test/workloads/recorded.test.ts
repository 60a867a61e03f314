import { expect } from "vitest";
import { getAtt, needed, ref } from "../contract/shared.js";
import { inventory, physicalIds, storyOf, template, test } from "../lifecycle/support.js";
import { outputsOf } from "../support/account.js";
import { leftoverChecks } from "./leftovers.js";

leftoverChecks();

const cluster = (Instances = {}, more = {}) =>
  needed("EMR::Cluster", { Name: "jobs", JobFlowRole: "a", ServiceRole: "b", Instances, ...more });
const group = (more = {}) =>
  needed("EMR::InstanceGroupConfig", {
    JobFlowId: ref("Cluster"),
    InstanceRole: "TASK",
    InstanceType: "m5.large",
    InstanceCount: 2,
    ...more,
  });
const fleet = (InstanceType: string) =>
  needed("EMR::InstanceFleetConfig", {
    ClusterId: ref("Cluster"),
    InstanceFleetType: "TASK",
    TargetSpotCapacity: 4,
    InstanceTypeConfigs: [{ InstanceType }],
  });

test("EMR changes sizes and protection in place, and replaces for the rest", async ({ account }) => {
  await account.create("app", template({ Cluster: cluster(), Group: group(), Fleet: fleet("m5.large") }));
  const before = await physicalIds(account);
  const changed = {
    Cluster: cluster({ TerminationProtected: false }, { StepConcurrencyLevel: 2 }),
    Fleet: fleet("c5.large"),
  };
  await account.update("app", template({ ...changed, Group: group({ InstanceCount: 5 }) }));
  expect(await physicalIds(account)).toEqual(before);
  await account.update("app", template({ ...changed, Group: group({ InstanceType: "c5.large" }) }));
  expect(await physicalIds(account)).toEqual({ ...before, Group: expect.not.stringMatching(before.Group!) });
});

test("a protected cluster cannot be deleted", async ({ account }) => {
  await account.create("app", template({ Cluster: cluster({ TerminationProtected: true }) }));
  expect((await account.delete("app")).StackStatus).toBe("DELETE_FAILED");
  expect((await storyOf(account, "Cluster")).at(-1)).toMatch(/DELETE_FAILED.*termination protected/);
});

test("groups and fleets are emptied when they leave the stack, and go with their cluster", async ({ account }) => {
  await account.create("app", template({ Cluster: cluster(), Group: group(), Fleet: fleet("m5.large") }));
  const { Group, Fleet } = await physicalIds(account);
  await account.update("app", template({ Cluster: cluster() }));
  expect(await inventory(account)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: Group, properties: expect.objectContaining({ InstanceCount: 0 }) }),
      expect.objectContaining({ id: Fleet, properties: expect.objectContaining({ TargetSpotCapacity: 0 }) }),
    ]),
  );
  await account.delete("app");
  expect(await inventory(account)).toEqual([]);
});

test("AgentCore's default tools are looked up, so every stack gets the same", async ({ account }) => {
  const body = template(
    {
      Browser: { Type: "AWS::BedrockAgentCore::Browser" },
      Interpreter: { Type: "AWS::BedrockAgentCore::CodeInterpreter" },
    },
    {
      Outputs: {
        Browser: { Value: ref("Browser") },
        Interpreter: { Value: getAtt("Interpreter", "CodeInterpreterId") },
      },
    },
  );
  for (const name of ["one", "two"]) {
    expect(outputsOf(await account.create(name, body))).toEqual({
      Browser: "arn:aws:bedrock-agentcore:us-east-1:aws:browser/aws.browser.v1",
      Interpreter: "aws.codeinterpreter.v1",
    });
    expect((await account.resources(name)).Browser!.ResourceStatusReason).toBeUndefined();
  }
});
