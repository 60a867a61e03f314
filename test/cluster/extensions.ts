// Private types, hooks and scans, with handlers in pods and the evaluator in the gateway's image.
import { expect } from "vitest";
import {
  counter,
  counters,
  ENCRYPTED_QUEUES,
  guardHook,
  install,
  lambdaHook,
  queue,
  registerCounter,
  upload,
  verdicts,
} from "../extensions/support.js";
import { eventually } from "../support/account.js";
import * as site from "./site.js";

export async function expectExtensionsToWork() {
  const account = await site.newTenant("extended");
  const { cfn } = account;
  await registerCounter(account);
  const { Resources, Outputs } = lambdaHook(
    "return { hookStatus: 'SUCCESS', message: String((await fetch(event.requestData.payload)).status) };",
  );
  const guard = guardHook(await upload(account, "rules.guard", ENCRYPTED_QUEUES)).Resources;
  const Guard = {
    ...guard.Hook,
    Properties: { ...guard.Hook.Properties, ExecutionRole: { "Fn::GetAtt": "Reader.Arn" } },
  };
  await install(account, { Resources: { ...Resources, Guard, Reader: guard.Role }, Outputs });

  expect((await account.create("blocked", { Resources: { Queue: queue() } })).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect((await verdicts(account, "blocked")).sort()).toEqual([
    expect.stringMatching(/HOOK_COMPLETE_FAILED.*queues_are_encrypted/),
    expect.stringMatching(/HOOK_COMPLETE_SUCCEEDED.*200$/),
  ]);
  expect((await account.create("app", { Resources: { Counter: counter({}) } })).StackStatus).toBe("CREATE_COMPLETE");
  expect(await counters(account)).toEqual({ visits: "1" });

  const { ResourceScanId } = await cfn.startResourceScan({ ScanFilters: [{ Types: ["AWS::SSM::Parameter"] }] });
  const scanned = await eventually(() => cfn.listResourceScanResources({ ResourceScanId }));
  const found = scanned.Resources!.map(({ ResourceType, ResourceIdentifier }) => ({
    ResourceType,
    ResourceIdentifier,
  }));
  await cfn.createGeneratedTemplate({ GeneratedTemplateName: "found", Resources: found });
  const { TemplateBody } = await cfn.getGeneratedTemplate({ GeneratedTemplateName: "found" });
  expect(TemplateBody).toContain("/counters/visits");

  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect(await counters(account)).toEqual({});
  await site.accountCommand("delete", "extended");
}
