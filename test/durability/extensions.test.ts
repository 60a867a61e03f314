// kill -9 while a registration, a hook, a handler and a scan are under way.
import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TYPE_VERSIONS } from "../../crds/kinds.js";
import { overwrite, valueOf } from "../adoption/support.js";
import {
  COUNTER,
  counter,
  counters,
  counterSchema,
  install,
  lambdaHook,
  registerCounter,
  upload,
  verdicts,
  zip,
} from "../extensions/support.js";
import { Account, bodyOf, eventually } from "../support/account.js";
import { type Install, startInstall } from "../support/install.js";

let site: Install;
beforeAll(async () => void (site = await startInstall()));
afterAll(() => site.stop());

/** Notes that it has been asked, and answers once the parameter `go` is there. */
const PATIENT_HOOK = `
  const ssm = new (require("@aws-sdk/client-ssm").SSM)();
  if (!event.stackId.includes("/gated/")) return { hookStatus: "SUCCESS", message: "Other" };
  await ssm.putParameter({ Name: "asked", Value: "yes", Type: "String", Overwrite: true });
  while (!(await ssm.getParameter({ Name: "go" }).catch(() => false))) await new Promise((end) => setTimeout(end, 200));
  return { hookStatus: "SUCCESS", message: "Fine" };`;

test("registrations, a hook, a handler's callback and a scan all finish after a crash of both parts", async () => {
  const account = new Account({ stackyard: site as never });
  const { cfn, kube, namespace } = account;
  await registerCounter(account);
  await install(account, lambdaHook(PATIENT_HOOK));
  const large = zip({
    "schema.json": counterSchema(),
    ".rpdk-config": { runtime: "python3.12", entrypoint: "a.b" },
    "handler.zip": zip({ data: randomBytes(8_000_000) }),
  });
  const SchemaHandlerPackage = await upload(account, "large.zip", large);
  await cfn.createStack({
    StackName: "gated",
    TemplateBody: bodyOf({ Resources: { Counter: counter({ Name: "gated" }) } }),
  });
  await eventually(() => valueOf(account, "asked"));
  await cfn.createStack({
    StackName: "slow",
    TemplateBody: bodyOf({ Resources: { Counter: counter({ Name: "slow", Delay: 6 }) } }),
  });
  await eventually(async () => expect((await account.resources("slow")).Counter?.PhysicalResourceId).toBeDefined());
  const { ResourceScanId } = await cfn.startResourceScan({ ScanFilters: [{ Types: ["AWS::SSM::Parameter"] }] });
  await Promise.all([2, 3, 4, 5, 6].map(() => cfn.registerType({ TypeName: COUNTER, SchemaHandlerPackage })));

  await Promise.all([site.process("gateway").stop("SIGKILL"), site.process("operator").stop("SIGKILL")]);
  const progress = async () => (await kube.list(TYPE_VERSIONS, { namespace })).map(({ spec }) => spec.progress);
  expect(await progress()).toContain("IN_PROGRESS");
  await Promise.all([site.start("gateway"), site.start("operator")]);
  await eventually(() => overwrite(account, "go", "yes"));

  for (const name of ["gated", "slow"]) expect((await account.settled(name)).StackStatus).toBe("CREATE_COMPLETE");
  expect(await verdicts(account, "gated")).toEqual([expect.stringContaining("Fine")]);
  expect(await counters(account)).toEqual({ gated: "1", slow: "1" });
  expect((await valueOf(account, "/counters/slow")).Version).toBe(1);
  await eventually(async () => expect(await progress()).toEqual(Array(6).fill("COMPLETE")), 90_000, 300);
  const { TypeVersionSummaries } = await cfn.listTypeVersions({ Type: "RESOURCE", TypeName: COUNTER });
  expect(TypeVersionSummaries!.map(({ VersionId }) => Number(VersionId))).toEqual([1, 2, 3, 4, 5, 6]);
  expect((await cfn.describeResourceScan({ ResourceScanId })).Status).toBe("COMPLETE");
});
