import { expect, test } from "vitest";
import { type HookSubject, hooksFor } from "./hooks.js";
import type { RegistryType } from "./schemas/registry.js";

const ROLE = "arn:aws:iam::111122223333:role/deployer";
const stack = { name: "shop-prod", roleArn: ROLE };
const QUEUE: HookSubject = { operation: "RESOURCE", action: "CREATE", name: "AWS::SQS::Queue", stack };
const STACK: HookSubject = { operation: "STACK", action: "UPDATE", name: "STACK", stack };

function applies(more: object, subject: HookSubject, spec: object = { activation: { isActive: true } }) {
  const HookConfiguration = {
    HookInvocationStatus: "ENABLED",
    FailureMode: "FAIL",
    TargetOperations: ["RESOURCE", "STACK"],
    ...more,
  };
  const json = JSON.stringify({ CloudFormationConfiguration: { HookConfiguration } });
  const configurations = [{ alias: "default", revision: 1, document: { json } }];
  const type = {
    spec: { kind: "HOOK", typeName: "A::B::C", defaultVersionId: "1", versions: [], configurations, ...spec },
  };
  return hooksFor([type as unknown as RegistryType], subject).length === 1;
}

const target = (TargetName: string, Action: string) => ({ TargetName, Action, InvocationPoint: "PRE_PROVISION" });
const both = (FilteringCriteria: string) => ({
  StackFilters: { FilteringCriteria, StackNames: { Include: ["other"] }, StackRoles: { Include: [ROLE] } },
});

test.each([
  [{}, true, true],
  [{ HookInvocationStatus: "DISABLED" }, false, false],
  [{ HookInvocationStatus: undefined, TargetStacks: "ALL" }, true, true],
  [{ TargetOperations: undefined }, true, false],
  [{ TargetFilters: { Actions: ["UPDATE"] } }, false, true],
  [{ TargetFilters: { TargetNames: ["AWS::S?S::*"] } }, true, true],
  [{ TargetFilters: { TargetNames: ["AWS::S3::*"] } }, false, true],
  [{ TargetFilters: { TargetNames: ["CHANGE_SET"] } }, false, false],
  [{ TargetFilters: { Targets: [target("AWS::SQS::Queue", "CREATE"), target("STACK", "DELETE")] } }, true, false],
  [{ TargetFilters: { Targets: [target("AWS::SQS::Queue", "DELETE")] } }, false, true],
  [{ StackFilters: { StackNames: { Include: ["shop-*"] } } }, true, true],
  [{ StackFilters: { StackNames: { Include: ["shop-*"], Exclude: ["*-prod"] } } }, false, false],
  [{ StackFilters: { StackRoles: { Exclude: [ROLE] } } }, false, false],
  [both("ALL"), false, false],
  [both("ANY"), true, true],
])("with %j, a queue's create is judged: %s, and a stack's update: %s", (configuration, queue, whole) => {
  expect([applies(configuration, QUEUE), applies(configuration, STACK)]).toEqual([queue, whole]);
});

test.each([
  [{ CREATE: ["AWS::SQS::*"] }, true, false],
  [{ UPDATE: ["*"] }, false, false],
  [{ UPDATE: ["STACK"] }, false, true],
])("a registered hook with handlers for %j", (hookTargets, queue, whole) => {
  const spec = { versions: [{ id: "1", hookTargets }] };
  expect([applies({}, QUEUE, spec), applies({}, STACK, spec)]).toEqual([queue, whole]);
});
