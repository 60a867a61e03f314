// One release's life, in real pods, in sigv4 mode, under the chart's own roles. The steps build on one another.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CloudFront } from "@aws-sdk/client-cloudfront";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { beforeEach, describe, expect, test } from "vitest";
import { PODS } from "../../kube/workload-objects.js";
import { eventually, outputsOf } from "../support/account.js";
import { createTable, idsIn, putItem } from "../support/backend-data.js";
import { runCdk } from "../support/cdk.js";
import { chain, untilDelayed } from "../support/chains.js";
import { permitted } from "../support/policies.js";
import { describeBoundaries } from "../tenancy/boundaries.js";
import { Tenant } from "../tenancy/tenant.js";
import { expectApiToStartExecutions } from "./apis.js";
import { declaredChecks, installStacks, parameterStack } from "./declared.js";
import { expectExtensionsToWork } from "./extensions.js";
import { permissionChecks } from "./permissions.js";
import { quotaChecks } from "./quota.js";
import { expectRenderingToBeHarmless } from "./rendered.js";
import { backUp, declareData } from "./restored.js";
import { report, runnerChecks, runnerImages, untilNoRunners } from "./runners.js";
import { selfServiceChecks } from "./self-service.js";
import * as site from "./site.js";
import { urlChecks } from "./urls.js";
import { workloadChecks } from "./workloads.js";

const { helm, kube, kubectl, RELEASE, stackyard } = site;
const APP = join(import.meta.dirname, "cdk-app");
let red: Tenant;
let blue: Tenant;
let restoreBlue: () => Promise<void>;

// The cluster is gone by the time anyone reads the failure.
beforeEach(({ onTestFailed }) =>
  onTestFailed(async () => {
    const logs = await kubectl("logs", "--selector=app.kubernetes.io/name=stackyard", "--prefix", "--tail=200");
    console.error(await kubectl("get", "pods", "--all-namespaces"));
    console.error(logs.replace(/^.*"level":"info".*\n/gm, ""));
  }),
);

const cdk = (...args: string[]) => runCdk(red, APP, args);

async function expectIntact() {
  expect((await red.describe("orders")).StackStatus).toBe("CREATE_COMPLETE");
  const { AssetUrl } = outputsOf(await red.describe("Site"));
  expect(await red.aws("s3", "cp", AssetUrl, "-")).toBe(readFileSync(join(APP, "cdk.json"), "utf8"));
  expect((await report(red)).account).toBe(red.id);
  expect(await idsIn(red, "items")).toEqual(["kept"]);
}

async function expectSite(Key: string, invalidations: number) {
  const { Pages: Bucket, Distribution: DistributionId } = outputsOf(await red.describe("Site"));
  expect((await red.s3.listObjectsV2({ Bucket })).Contents).toMatchObject([{ Key }]);
  expect(await (await red.s3.getObject({ Bucket, Key })).Body!.transformToString()).toBe(`<h1>${Bucket}</h1>`);
  const { InvalidationList } = await red.client(CloudFront).listInvalidations({ DistributionId });
  expect(InvalidationList!.Items).toHaveLength(invalidations);
}

async function expectNoDenials() {
  const logs = await kubectl("logs", "--selector=app.kubernetes.io/name=stackyard", "--tail=-1");
  expect(logs).toContain('"msg":"served"');
  expect(logs.match(/.*is forbidden: (User|ValidatingAdmissionPolicy).*/g)).toBeNull();
}

test("helm install --wait", async () => {
  await site.prepareCluster();
  expect(await site.install("install")).toContain("stackyard account create");
  red = await site.newTenant("red");
  blue = await site.newTenant("blue");
  await site.accountCommand("create", "brief", "--ttl=2s");
});

test("helm test", async () => {
  expect(await helm("test", RELEASE)).toMatch(/TEST SUITE: +stackyard-test\n.*\n.*\nPhase: +Succeeded/);
  expect(await site.accountCommand("list")).not.toContain("stackyard-test");
});

test("the AWS CLI deploys through the Service, also a SAM template", async () => {
  const deploy = (name: string, file: string) =>
    red.aws("cloudformation", "deploy", "--stack-name", name, "--template-file", file);
  await deploy("orders", "examples/orders.yaml");
  expect(await red.kubectl("get", "stack", "orders")).toContain("CREATE_COMPLETE");
  const file = join(stackyard.stateDir, "sam.json");
  const Resources = { Table: { Type: "AWS::Serverless::SimpleTable" } };
  writeFileSync(file, JSON.stringify({ Transform: "AWS::Serverless-2016-10-31", Resources }));
  await deploy("sam", file);
  expect((await red.resources("sam")).Table!.ResourceType).toBe("AWS::DynamoDB::Table");
});

test("an API answers at AWS's host name, and starts executions", () => expectApiToStartExecutions(red));

describe("runners", () => runnerChecks(() => [red, blue]));

test("hooks, a private type and a scan work under the chart", expectExtensionsToWork);

describe("self-service accounts", () => selfServiceChecks(() => red));

describe("URLs", () => urlChecks(() => blue));

describe("workloads", workloadChecks);

// Here, so that the runners' idle time has passed meanwhile.
test("an idle runner is removed", () => untilNoRunners([red, blue]));

describe("a chart of Stacks", () => declaredChecks(() => red));

test("the CDK deploys an app with custom resources through the Service", async () => {
  await declareData(blue);
  await cdk("bootstrap");
  await cdk("deploy", "--require-approval=never");
  expect(outputsOf(await red.describe("Site")).Shouted).toBe("HELLO");
  await expectSite("index.html", 1);
});

test("the CDK updates its BucketDeployment", async () => {
  await cdk("deploy", "--require-approval=never", "--method=direct", "--context=page=home.html");
  await expectSite("home.html", 2);
});

test("a stack's update finishes though the leader is killed in the middle of it", async () => {
  await red.create("chain", chain(4));
  const mend = await red.fault({ stack: "chain", logicalId: "Link2", delaySeconds: 5 });
  await red.cfn.updateStack({ StackName: "chain", TemplateBody: chain(4, "two") });
  await untilDelayed(red);
  const transitions = () => kubectl("get", "lease", `${RELEASE}-operator`, "-o=jsonpath={.spec.leaseTransitions}");
  const before = Number(await transitions());
  await site.kill(await site.leader());
  expect((await red.resources("chain")).Link3!.ResourceStatus).toBe("CREATE_COMPLETE");
  await eventually(async () => expect(Number(await transitions())).toBe(before + 1), 15_000);
  expect((await red.settled("chain")).StackStatus).toBe("UPDATE_COMPLETE");
  expect(await red.value((await red.resources("chain")).Link3!.PhysicalResourceId!)).toBe("two");
  await mend();
});

test("helm upgrade to a new image replaces the pods and the CRDs, and keeps stacks, data and sessions", async () => {
  await putItem(red, await createTable(red.client(DynamoDB)), "kept");
  await site.tagImage("next");
  const session = await red.assume(await red.role({ AWS: red.id }, permitted("cloudformation:DescribeStacks")));
  const next = join(stackyard.stateDir, "next-chart");
  cpSync(site.CHART, next, { recursive: true });
  const definitions = join(next, "files/definitions.generated.yaml");
  writeFileSync(definitions, readFileSync(definitions, "utf8").replace("A CloudFormation stack.", "The next stack."));
  const pods = async () => [
    ...(await site.podsOf("gateway")),
    ...(await site.podsOf("operator")),
    ...(await site.podsOf("backend")),
  ];
  const old = (await pods()).map(({ metadata }) => metadata.name);

  await report(red);

  // With the three attempts that SDKs make by default.
  const caller = new Tenant(stackyard, session.keys, { maxAttempts: 3 });
  const flags = ["--set=operator.shards={east},operator.replicas=1,settings.deletedStackRetentionSeconds=2000000"];
  let upgraded = false;
  const upgrading = (async () => {
    await helm("upgrade", RELEASE, next, "--reuse-values", "--wait", "--set=image.tag=next", ...flags);
    const left = async () => (await pods()).filter(({ metadata }) => old.includes(metadata.name));
    await eventually(async () => expect(await left()).toEqual([]), 60_000);
  })().finally(() => (upgraded = true));
  while (!upgraded) await Promise.all([caller.describe("orders"), new Promise((wake) => setTimeout(wake, 250))]);
  await upgrading;

  expect(await kubectl("get", "crd", "stacks.stackyard.dev", "--output=json")).toContain("The next stack.");
  await expectIntact();
  await kubectl("label", "namespace", blue.namespace, "stackyard.dev/shard=east");
  expect((await blue.create("sharded", chain(1))).StackStatus).toBe("CREATE_COMPLETE");
  expect(await kubectl("logs", `deployment/${RELEASE}-operator-east`)).toMatch(/"stack":"sharded".*CREATE_COMPLETE/);
});

describeBoundaries(() => ({ ...stackyard, accounts: [red.keys, blue.keys] }));

describe("permissions", () => permissionChecks(() => [red, blue]));

describe("the storage quota", () => quotaChecks(() => [red, blue]));

test("an account goes when its time is up, and so does a deleted one that had workloads", async () => {
  await Promise.all(["brief", "team"].map(site.untilGone));
});

test("the runners of the release before the upgrade have gone", async () => {
  await eventually(async () => expect(await runnerImages()).not.toContain("local.test/stackyard:test"));
});

test("no request of the operator's or the gateway's was denied by their roles", expectNoDenials);

test("an account is backed up", async () => {
  restoreBlue = await backUp(blue);
});

test("helm uninstall leaves no pod and no stuck namespace, and the next install finds everything", async () => {
  await report(red);
  const session = await red.assume(await red.role({ AWS: red.id }, permitted("cloudformation:DescribeStacks")));
  await helm("uninstall", RELEASE, "--wait");
  await kubectl("delete", "namespace", blue.namespace, "--wait=false");
  await eventually(async () => expect(await kube.list(PODS)).toEqual([]), 60_000);
  await site.untilGone(blue.namespace);
  const kinds = "clusterroles,clusterrolebindings,validatingadmissionpolicies,serviceaccounts,services";
  expect(await kubectl("get", kinds, `--selector=app.kubernetes.io/instance=${RELEASE}`, "--output=name")).toBe("");
  expect(await kubectl("get", "leases", "--output=name")).toBe("");

  // No operator sees this Stack for many seconds, in which Helm must not take it for ready.
  const [early] = await Promise.all([
    installStacks(red, "early", { early: parameterStack() }),
    site.install("install"),
  ]);
  expect(early).toEqual(["CREATE_COMPLETE"]);
  await expectIntact();
  expect((await new Tenant(stackyard, session.keys).describe("orders")).StackName).toBe("orders");
});

test("the deleted account is restored with its function, its object, its item and its row", async () => {
  await restoreBlue();
  await expectNoDenials();
});

test("the chart is rendered and applied twice, and again with other values", expectRenderingToBeHarmless);

test("the CDK destroys its app, whose function empties the buckets first", async () => {
  const { Bucket, Pages } = outputsOf(await red.describe("Site"));
  await red.s3.putObject({ Bucket, Key: "upload", Body: "in the way" });
  await cdk("destroy", "--force");
  for (const name of [Bucket, Pages]) {
    await expect(red.s3.headBucket({ Bucket: name })).rejects.toMatchObject({ name: "NotFound" });
  }
});

test("after a last uninstall, every namespace can be deleted", async () => {
  await helm("uninstall", RELEASE, "--wait");
  await kubectl("delete", "namespace", red.namespace, blue.namespace, RELEASE, "--wait=false");
  await Promise.all([red.namespace, blue.namespace, RELEASE].map(site.untilGone));
});
