// What is not CloudFormation's own state comes back from a backup, into a new cluster that has the old volumes. The
// steps of each part build on one another, so each restore after the first is of a restored install.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { SNS } from "@aws-sdk/client-sns";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { KIND_LABEL, notBefore, postponed } from "../../api-gateway/jobs/job.js";
import { RECORD_LABELS } from "../../crds/record-labels.js";
import { DEFAULT_ACCOUNT_ID } from "../../crds/accounts.js";
import { ACCOUNTS, ORGANIZATIONS, STACK_SETS } from "../../crds/kinds.js";
import { ANNOTATIONS, LABELS } from "../../crds/schemas/common.js";
import type { KubeClient } from "../../kube/client.js";
import { NAMESPACES, type Secret, SECRETS } from "../../kube/objects.js";
import { BackendAccount } from "../backend/backend-account.js";
import { getAtt, needed, ref } from "../contract/shared.js";
import { LambdaAccount } from "../lambda/support.js";
import { codeOf } from "../s3/helpers.js";
import { finished, greetingIn, organize, SERVICE_MANAGED, SET, standing, TemplateBody } from "../stack-sets/support.js";
import { Account, bodyOf, eventually } from "../support/account.js";
import { idsIn, putItem, queueNames } from "../support/backend-data.js";
import { type BackedUp, discardCluster, restoreBackup, takeBackup } from "../support/backup.js";
import { makeTemporaryDir } from "../support/control-plane.js";
import { setIamMode } from "../support/policies.js";
import { table } from "../support/templates.js";
import { Tenant } from "../tenancy/tenant.js";
import { ACCOUNT_ID, BUCKET, child } from "./state-sample-templates.js";
import { backendFolders, type Site, stackyard, startSite, untilGone } from "./support.js";

const isKind =
  (...kinds: string[]) =>
  ({ kind }: BackedUp) =>
    kinds.includes(kind.kind);
const hasLabel = (label: string) => (one: BackedUp) => label in (one.object.metadata.labels ?? {});

async function backUpAccounts(kube: KubeClient) {
  const namespaces = await kube.list(NAMESPACES, { labelSelector: LABELS.accountId });
  const names = namespaces.map(({ metadata }) => metadata.name);
  // Its jobs are made due, as they would be by the time of a real restore.
  return (await takeBackup(kube, names)).map((one) =>
    hasLabel(KIND_LABEL)(one) ? { ...one, object: postponed(one.object as Secret, 0) } : one,
  );
}

function replaceCluster(site: Site) {
  return site.restart("SIGINT", () => discardCluster(site.stateDir));
}

async function read({ s3 }: Pick<Tenant, "s3">, Bucket: string, Key: string) {
  return (await s3.getObject({ Bucket, Key })).Body!.transformToString();
}

describe("in open mode, beginning with a released state directory", () => {
  let site: Site;
  /** `stackyard dev` makes this account's namespace in a new cluster, so a restore skips the one in the backup. */
  let app: BackendAccount;
  let released: LambdaAccount;
  let releasedTopic: string;
  let admin: Account;
  let member: Account;
  let organization: Awaited<ReturnType<typeof organize>>;
  let ids: Record<string, string>;
  let before: Awaited<ReturnType<typeof holdings>>;

  const jobs = () => app.kube.list(SECRETS, { namespace: app.namespace, labelSelector: KIND_LABEL });

  const holdings = async () => ({
    object: await read(app, "files", "note"),
    buckets: (await app.s3.listBuckets()).Buckets,
    items: await idsIn(app, ids.Table!),
    queues: await queueNames(app),
    log: await app.logged("listener", "first"),
    events: await app.events("app"),
    instances: await admin.cfn.listStackInstances(SET).then(({ Summaries }) => Summaries),
    operations: await admin.cfn.listStackSetOperations(SET).then(({ Summaries }) => Summaries),
    greeting: await greetingIn(member),
    accounts: JSON.parse((await stackyard(site, "account", "list", "--output=json")).output),
  });

  async function expectAllBack(mark: string) {
    await eventually(async () => expect(await holdings()).toEqual(before), 60_000, 500);
    expect(await read(released, BUCKET, "one")).toBe(bodyOf(child("one")));
    expect((await released.value("handler")).body).toBe("one");
    await released.client(SNS).publish({ TopicArn: releasedTopic, Message: mark });
    const polled = async () => (await released.client(SSM).getParameter({ Name: "polled" })).Parameter!.Value;
    await eventually(async () => expect(await polled()).toContain(mark));
    await app.sqs.sendMessage({ QueueUrl: ids.Queue, MessageBody: mark });
    await eventually(async () => expect(await app.logged("listener", mark)).toHaveLength(1));
    expect((await jobs()).filter(({ metadata }) => metadata.name.includes("schedule"))).toHaveLength(1);
  }

  beforeAll(async () => {
    const stateDir = makeTemporaryDir();
    const sample = join(import.meta.dirname, "samples/state-format-1.tar.gz");
    execFileSync("tar", ["--extract", "--gzip", "--no-same-owner", "--file", sample], { cwd: stateDir });
    site = await startSite({ stateDir });
    app = new BackendAccount({ id: DEFAULT_ACCOUNT_ID, stackyard: site });
    released = new LambdaAccount({ id: ACCOUNT_ID, stackyard: site });
    // Its role and its queue have no policies, so it takes the changelog's upgrade step.
    await setIamMode(released, "audit");
    releasedTopic = (await released.resources("app")).Topic!.PhysicalResourceId!;
    admin = new Account({ stackyard: site });

    const waitAtGate = `
      while (event.gate && !(await fetch(event.gate)).ok) await new Promise((done) => setTimeout(done, 50));
      if (event.gate) console.log("PASSED");`;
    ids = await app.deploy({
      Listener: app.listener(waitAtGate),
      Bucket: needed("S3::Bucket", { BucketName: "files" }),
      Table: table(),
      Queue: needed("SQS::Queue", {}),
      Mapping: needed("Lambda::EventSourceMapping", { FunctionName: ref("Listener"), EventSourceArn: getAtt("Queue") }),
    });
    await app.s3.putObject({ Bucket: "files", Key: "note", Body: "kept" });
    await putItem(app, ids.Table!, "kept");
    await app.value("listener", "first");
    await app.client(EventBridge).putRule({ Name: "daily", ScheduleExpression: "rate(1 day)" });
    await stackyard(site, "account", "create", "brief", "--ttl=1h");

    organization = await organize(admin);
    const unit = await organization.unit();
    member = await organization.member(unit);
    await admin.cfn.createStackSet({ ...SET, TemplateBody, ...SERVICE_MANAGED });
    const targets = { DeploymentTargets: { OrganizationalUnitIds: [unit] }, Regions: [admin.region] };
    await finished(admin, admin.cfn.createStackInstances({ ...SET, ...targets }));

    before = await holdings();
    expect(before).toMatchObject({ object: "kept", items: ["kept"], log: [expect.anything()], greeting: "hello" });
    expect(before.accounts).toContainEqual(expect.objectContaining({ expiresAt: expect.stringMatching(/^2/) }));
  });

  afterAll(() => site?.remove());

  test("jobs and a stack set that arrive early wait for the rest", async () => {
    const { kube } = app;
    let status = 503;
    const server = createServer((_request, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    const gate = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await app.invoke("listener", { gate }, { InvocationType: "Event", LogType: "None" });
    const backup = await backUpAccounts(kube);
    const queued = (await jobs()).map(({ metadata }) => metadata.name);
    expect(queued).toHaveLength(3);
    status = 200;
    await eventually(async () => expect(await jobs()).toHaveLength(2));
    await replaceCluster(site);

    const lateOnes = [isKind("Organization", "Account", "Bucket", "ConfigMap"), hasLabel(RECORD_LABELS.service)];
    const early = backup.filter((one) => !lateOnes.some((isLate) => isLate(one)));
    await restoreBackup(kube, early, { seed: 1 });
    const restoredAt = Date.now();
    await eventually(async () => {
      // Each job has been tried since, and has put itself off.
      const tried = (await jobs()).filter((job) => notBefore(job) > restoredAt);
      expect(tried.map(({ metadata }) => metadata.name)).toEqual(queued);
      const [set] = await kube.list(STACK_SETS, { namespace: admin.namespace });
      expect(set!.status?.instances).toMatchObject({ total: 1, current: 1 });
    });

    await restoreBackup(kube, backup, { seed: 2 });
    await expectAllBack("second");
    // Once before the cluster was lost, and once as the job in the backup.
    await eventually(async () => expect(await app.logged("listener", "PASSED")).toHaveLength(2));
  });

  test("a restored install is restored again, in another order", async () => {
    const backup = await backUpAccounts(app.kube);
    await replaceCluster(site);
    await restoreBackup(app.kube, backup, { seed: 3 });
    await expectAllBack("third");
  });

  test("a restored account is saved and loaded", async () => {
    const file = join(site.stateDir, "saved.tar.gz");
    expect(await stackyard(site, "account", "save", app.id, file)).toMatchObject({ code: 0 });
    await app.kubectl("delete", "bucket", "files");
    await putItem(app, ids.Table!, "later");
    expect(await stackyard(site, "account", "load", file, "--replace")).toMatchObject({ code: 0 });
    await expectAllBack("fourth");
  });

  test("the stack set follows its organization again, which ends with its account", async () => {
    await organization.move(member, organization.root);
    await eventually(async () => expect([await standing(admin), await greetingIn(member)]).toEqual([[], undefined]));
    const { metadata } = (await admin.kube.get(NAMESPACES, "", admin.namespace))!;
    const { ownerReferences } = (await admin.kube.get(ORGANIZATIONS, "", admin.id))!.metadata;
    expect(ownerReferences).toMatchObject([{ uid: metadata.uid }]);
  });

  test("a restored bucket or account that is deleted loses its data, and its namesake starts empty", async () => {
    await app.kubectl("delete", "bucket", "files");
    await app.s3.createBucket({ Bucket: "files" });
    expect(await codeOf(read(app, "files", "note"))).toBe("NoSuchKey");

    const key = (await app.kube.get(NAMESPACES, "", app.namespace))!.metadata.annotations![ANNOTATIONS.dataKey]!;
    const folders = [
      join(site.stateDir, "data/lambda/v1", key),
      ...backendFolders(app).filter((path) => path.endsWith(key)),
    ];
    expect(folders.filter(existsSync)).toHaveLength(2);
    await app.kubectl("delete", "namespace", app.namespace, "--wait=false");
    await untilGone(app, app.namespace);
    await app.queue("new");
    expect(await queueNames(app)).toEqual(["new"]);
    await eventually(() => expect(folders.filter(existsSync)).toEqual([]));
  });
});

describe("in sigv4 mode", () => {
  let site: Site;
  let tenant: Tenant;
  let session: Tenant;
  let expiresAt: string;

  const keysOf = async (...args: string[]) =>
    JSON.parse((await stackyard(site, "account", ...args, "--output=json")).output);

  async function expectAllBack() {
    await eventually(async () => expect(await read(tenant, "files", "note")).toBe("kept"));
    expect((await session.sts.getCallerIdentity()).Account).toBe(tenant.id);
    const { uid } = (await tenant.kube.get(NAMESPACES, "", "team"))!.metadata;
    expect(await tenant.kube.get(ACCOUNTS, "", tenant.id)).toMatchObject({
      metadata: { ownerReferences: [{ uid }] },
      spec: { namespace: "team", namespaceUid: uid, expiresAt },
    });
  }

  /** Resolves once the operator has dealt with the namespace. */
  async function askForId(name: string, accountId: string) {
    await tenant.kube.create(NAMESPACES, { metadata: { name, labels: { [LABELS.accountId]: accountId } } });
    await eventually(async () => {
      const { annotations } = (await tenant.kube.get(NAMESPACES, "", name))!.metadata;
      expect(annotations).toHaveProperty([ANNOTATIONS.account]);
    });
  }

  beforeAll(async () => {
    site = await startSite({ backend: "none", env: { STACKYARD_AUTH: "sigv4" } });
    tenant = new Tenant(site, await keysOf("create", "team", "--ttl=1h"));
    session = tenant.using((await tenant.sts.getSessionToken()).Credentials!);
    expiresAt = (await tenant.kube.get(ACCOUNTS, "", tenant.id))!.spec.expiresAt!;
    expect(expiresAt).toBeDefined();
    await tenant.s3.createBucket({ Bucket: "files" });
    await tenant.s3.putObject({ Bucket: "files", Key: "note", Body: "kept" });
    await askForId("rival", tenant.id);
  });

  afterAll(() => site?.remove());

  test("an Account that arrives first keeps its id for its namespace", async () => {
    const backup = await backUpAccounts(tenant.kube);
    await replaceCluster(site);
    await restoreBackup(tenant.kube, backup.filter(isKind("Account")), { seed: 1 });
    await askForId("newcomer", tenant.id);
    await restoreBackup(tenant.kube, backup, { seed: 4 });
    await expectAllBack();
  });

  test("a backup without Accounts is enough, though a rival for the id arrives first", async () => {
    const backup = (await backUpAccounts(tenant.kube)).filter((one) => !isKind("Account")(one));
    await replaceCluster(site);
    const others = backup.filter(({ object: { metadata } }) => ![metadata.name, metadata.namespace].includes("team"));
    await restoreBackup(tenant.kube, others, { seed: 5 });
    await askForId("bystander", "123456789012");
    await restoreBackup(tenant.kube, backup, { seed: 6 });
    await expectAllBack();
  });

  test("a Bucket that is copied into another account is empty, and its deletion takes nothing", async () => {
    const other = new Tenant(site, await keysOf("env", "bystander"));
    const copies = (await takeBackup(tenant.kube, ["team"]))
      .filter((one) => isKind("Bucket")(one) || hasLabel(LABELS.hiddenValues)(one))
      .map(({ kind, object }) => ({
        kind,
        object: { ...object, metadata: { ...object.metadata, namespace: other.namespace } },
      }));
    await restoreBackup(tenant.kube, copies, { seed: 7 });
    expect(await codeOf(read(other, "files", "note"))).toBe("NoSuchKey");
    await other.s3.deleteBucket({ Bucket: "files" });
    await expectAllBack();
  });
});
