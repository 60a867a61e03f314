// One release, upgraded from `open` to `sigv4` and then limited to chosen namespaces. Helm, the roles and the admission
// policies are the real ones. With no node, the pods' commands run as processes. The steps build on one another.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Organizations } from "@aws-sdk/client-organizations";
import { S3 } from "@aws-sdk/client-s3";
import yaml from "js-yaml";
import { expect, test } from "vitest";
import { findFreePort } from "../../cli/dev/ports.js";
import { ensureTools } from "../../cli/dev/tools.js";
import { ACCOUNTS, STACKS } from "../../crds/kinds.js";
import { LABELS } from "../../crds/schemas/common.js";
import { LEASES } from "../../kube/leadership.js";
import { NAMESPACES } from "../../kube/objects.js";
import { answer, handler, requests, seed } from "../custom/support.js";
import { heldIn, hold, physicalIds, startCreate, statuses, template } from "../lifecycle/support.js";
import { EAST, finished, instances } from "../stack-sets/support.js";
import { eventually, parameters, refusal } from "../support/account.js";
import { chain, untilDelayed } from "../support/chains.js";
import { launch, launchStackyard } from "../support/control-plane.js";
import { allow, serviceRole } from "../support/policies.js";
import { parameter, Tenant } from "../tenancy/tenant.js";
import { openSite } from "./site.js";

type Manifest = ReturnType<typeof JSON.parse>;

const site = await openSite();
// It would take jobs from the release's gateways.
await site.gateway.stop();
const [NAMESPACE, OPERATOR, OUTSIDE] = ["yard", "stackyard-operator", "Stackyard writes only in namespaces"];
const [{ binDir, prefix }, port] = await Promise.all([ensureTools(), findFreePort(0)]);
const endpoint = `http://127.0.0.1:${port}`;
const accountOf = (id?: string) => site.account({ ...site.gateway, endpoint }, id);
const [first, second] = [accountOf(), accountOf()];
const { kube, stackyard } = first;

const run = (program: string, args: string[], input = "") =>
  first.run(join(binDir, program), ["--namespace", NAMESPACE, "--kubeconfig", stackyard.kubeconfig, ...args], {
    input,
  });
const kubectl = (...args: string[]) => run("kubectl", args);
const as = (part: string) => `--as=system:serviceaccount:${NAMESPACE}:stackyard-${part}`;

function install(values: object) {
  const args = ["upgrade", "--install", "stackyard", "charts/stackyard", "--create-namespace", "--values=-"];
  return run("helm", args, JSON.stringify({ crds: { install: false }, ...values }));
}

async function kubeconfigOf(part: string) {
  const config = yaml.load(readFileSync(stackyard.kubeconfig, "utf8")) as Manifest;
  config.users[0].user = { token: (await kubectl("create", "token", `stackyard-${part}`)).trim() };
  const path = join(stackyard.stateDir, `${part}-${Math.random()}`);
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Those of a container's variables that send it to no address in the cluster. */
function envOf({ env = [] }: Manifest): Record<string, string> {
  const kept = env.filter(({ name }: Manifest) =>
    /^(STACKYARD_(AUTH|NAMESPACES|WORKLOADS)|SCRIPT|AWS_DEFAULT_REGION)$/.test(name),
  );
  return Object.fromEntries(kept.map(({ name, value }: Manifest) => [name, value]));
}

async function startPod(part: string, flags: string[], env = {}) {
  const { spec } = JSON.parse(await kubectl("get", "deployment", `stackyard-${part}`, "--output=json"));
  const [container] = spec.template.spec.containers;
  const local = ["--kubeconfig", await kubeconfigOf(part), "--host=127.0.0.1", ...flags];
  return site.start([...container.args, ...local], { ...envOf(container), ...env });
}

const startGateway = () => startPod("gateway", [`--port=${port}`, `--data-dir=${stackyard.stateDir}`]);

async function startOperator(env = {}) {
  await kube.apply(LEASES, { metadata: { namespace: NAMESPACE, name: OPERATOR }, spec: { holderIdentity: "" } });
  return startPod("operator", [`--endpoint=${endpoint}`], env);
}

async function tenantOf(id: string) {
  const command = launchStackyard(["account", "env", id, "--output=json", "--kubeconfig", stackyard.kubeconfig]);
  expect(await command.exited).toBe(0);
  return new Tenant(stackyard, JSON.parse(/^\{.*^\}/ms.exec(command.output())![0]));
}

/** Makes what Helm would for a hook, but for its pod, whose container it returns. */
async function prepareHook(hooks: string, event: string) {
  const all = (yaml.loadAll(hooks) as Manifest[]).filter((one) => one?.metadata.annotations["helm.sh/hook"] === event);
  const { spec } = all.find(({ kind }) => kind === "Pod" || kind === "Job");
  for (const object of all.filter(({ kind }) => kind !== "Pod" && kind !== "Job")) {
    const namespace = `--namespace=${object.metadata.namespace ?? NAMESPACE}`;
    await run("kubectl", [namespace, "create", "--filename=-"], JSON.stringify(object));
  }
  return (spec.template?.spec ?? spec).containers[0];
}

async function expectToDeploy(namespace: string, name: string, spec = {}) {
  await kube.create(STACKS, { metadata: { namespace, name }, spec: { region: EAST, template: chain(1), ...spec } });
  await expectReady(namespace, name);
}

function expectReady(namespace: string, name: string) {
  return eventually(async () => {
    const { status } = (await kube.get(STACKS, namespace, name))!;
    expect(status?.conditions).toContainEqual(expect.objectContaining({ type: "Ready", status: "True" }));
  });
}

const makeAccount = (name: string, id: string) =>
  kube.create(NAMESPACES, { metadata: { name, labels: { [LABELS.accountId]: id } } });

test("operations that began in open mode finish in sigv4 mode, whichever part is switched first", async () => {
  await install({});
  const [openGateway, openOperator] = await Promise.all([startGateway(), startOperator()]);
  const RoleARN = `arn:aws:iam::${first.id}:role/never-made`;
  const s3 = first.client(S3);
  await s3.createBucket({ Bucket: "templates" });
  await s3.putObject({ Bucket: "templates", Key: "child", Body: chain(1) });
  const role = serviceRole("lambda", allow("ssm:PutParameter"));
  const resources = {
    // In sigv4 mode, a function's role must exist.
    Role: { ...role, Properties: { ...role.Properties, RoleName: "handler" } },
    Handler: { ...handler(), DependsOn: "Role" },
    Early: seed({ IgnoreOn: "Create" }),
    Between: { ...parameter("between", "made"), DependsOn: "Early" },
    Handle: { Type: "AWS::CloudFormation::WaitConditionHandle" },
    Wait: { Type: "AWS::CloudFormation::WaitCondition", Properties: { Handle: { Ref: "Handle" }, Timeout: "600" } },
    Late: seed({}, { DependsOn: "Wait" }),
    Child: {
      Type: "AWS::CloudFormation::Stack",
      DependsOn: "Wait",
      Properties: { TemplateURL: "https://templates.s3.amazonaws.com/child" },
    },
  };
  await startCreate(first, template(resources), { RoleARN, Capabilities: ["CAPABILITY_NAMED_IAM"] });
  await expectToDeploy(first.namespace, "resting", { roleARN: RoleARN });
  const release = await hold(second, { logicalId: "Link0" });
  const set = { StackSetName: "spread" };
  await first.cfn.createStackSet({ ...set, TemplateBody: chain(1) });
  const spreading = await first.cfn.createStackInstances({ ...set, Accounts: [second.id], Regions: [EAST] });
  await untilDelayed(second);
  const request = await eventually(async () => (await requests(first))[0] ?? expect.unreachable());
  await heldIn(first, "CREATE_IN_PROGRESS");
  const { Handle } = await physicalIds(first);
  await Promise.all([openGateway.stop(), openOperator.stop()]);
  expect(await kube.list(ACCOUNTS)).toEqual([]);

  await install({ auth: { mode: "sigv4" } });
  const gateway = await startGateway();
  const tenant = await tenantOf(first.id);
  expect((await refusal(first.cfn.listStacks({}))).code).toBe("InvalidClientTokenId");
  expect((await answer(request)).status).toBe(200);

  // Outside the chart, an operator in open mode need have no signing key.
  const keyless = await site.startOperator([], { endpoint });
  await eventually(() => expect(gateway.output().match(/UnrecognizedClientException/g)?.length).toBeGreaterThan(1));
  await keyless.stop();
  const lagging = await startOperator({ STACKYARD_AUTH: "open" });
  await eventually(async () => expect((await statuses(tenant)).Between).toBe("CREATE_COMPLETE"));
  // As by the first write to a gateway that is still in open mode.
  await makeAccount("straggler", "333333333333");
  await expectToDeploy("straggler", "late");
  await lagging.stop();

  await startOperator();
  const signal = JSON.stringify({ Status: "SUCCESS", UniqueId: "one" });
  expect((await fetch(Handle!, { method: "PUT", body: signal })).status).toBe(200);
  expect((await tenant.settled("app")).StackStatus).toBe("CREATE_COMPLETE");
  expect(await requests(tenant)).toHaveLength(2);
  await release();
  expect((await finished(tenant, Promise.resolve(spreading), set)).Status).toBe("SUCCEEDED");
  await expectReady(first.namespace, "resting");

  // What begins now is checked.
  expect((await refusal(tenant.create("new", chain(1), { RoleARN }))).message).toContain("cannot be assumed");
  expect((await tenant.handWritten(JSON.parse(chain(1)), { roleARN: RoleARN })).message).toContain("cannot be assumed");
  const again = tenant.cfn.updateStackSet({ ...set, TemplateBody: chain(1, "two") });
  expect((await finished(tenant, again, set)).Status).toBe("FAILED");
});

test("the operator writes ConfigMaps and Secrets in no namespace that has nothing to do with it", async () => {
  const labels = { [LABELS.origin]: "true" };
  const owner = { apiVersion: "stackyard.dev/v1alpha1", kind: "AccountRequest", name: "job", uid: "any" };
  const create = (kind: string, namespace: string, metadata: object) =>
    run(
      "kubectl",
      [as("operator"), `--namespace=${namespace}`, "create", "--dry-run=server", "--filename=-"],
      JSON.stringify({ apiVersion: "v1", kind, metadata: { name: "any", ...metadata } }),
    );
  await kubectl("label", "namespace", "straggler", `${LABELS.accountId}-`);
  for (const kind of ["ConfigMap", "Secret"]) {
    await create(kind, first.namespace, {});
    await create(kind, "straggler", { labels });
    await expect(create(kind, "straggler", {})).rejects.toThrow(OUTSIDE);
    await expect(create(kind, "default", { labels })).rejects.toThrow(OUTSIDE);
    await expect(create(kind, "kube-system", { labels, ownerReferences: [owner] })).rejects.toThrow(OUTSIDE);
  }
  await create("Secret", "default", { labels, ownerReferences: [owner] });

  const dry = [as("operator"), "--dry-run=server"];
  const theirs = ["--namespace=kube-system", "configmap", "theirs"];
  await kubectl("create", ...theirs);
  await expect(kubectl("delete", ...theirs, ...dry)).rejects.toThrow(OUTSIDE);
  const label = async (name: string) => {
    const { metadata } = (await kube.get(NAMESPACES, "", name))!;
    const labelled = { ...metadata, labels: { [LABELS.accountId]: "444444444444" } };
    const input = JSON.stringify({ apiVersion: "v1", kind: "Namespace", metadata: labelled });
    return run("kubectl", ["replace", "--filename=-", ...dry], input);
  };
  await label("default");
  await expect(label("kube-system")).rejects.toThrow("makes no account of a namespace whose name starts with kube-");

  // A Stack that cannot start there says why, and can be deleted.
  await startOperator();
  const metadata = { namespace: "kube-system", name: "stray" };
  await kube.create(STACKS, { metadata, spec: { region: EAST, template: chain(1) } });
  await eventually(async () => expect(await kubectl("get", "events", "-n=kube-system")).toContain("makes no account"));
  await kubectl("delete", "stack", "stray", "--namespace=kube-system", "--timeout=1m");
});

test("a limited install works in its namespaces with nothing forbidden, and can read nothing in others", async () => {
  const namespaces = [first.namespace, "later", "leaving"];
  await makeAccount("leaving", "555555555555");
  await install({ auth: { mode: "sigv4" }, namespaces });
  const parts = await Promise.all([startGateway(), startOperator()]);
  const tenant = await tenantOf(first.id);
  const secretive = template(
    { Files: { Type: "AWS::S3::Bucket" }, Kept: parameter("kept", { "Fn::Sub": "${Given}-${Usual}" }) },
    {
      Parameters: {
        Given: { Type: "String", NoEcho: true },
        Usual: { Type: "String", NoEcho: true, Default: "sesame" },
      },
    },
  );
  const stack = await tenant.create("limited", secretive, { Parameters: parameters({ Given: "swordfish" }) });
  expect([stack.StackStatus, await tenant.value("kept")]).toEqual(["CREATE_COMPLETE", "swordfish-sesame"]);
  await expectToDeploy("leaving", "declared", { writeOutputsTo: { configMap: "outputs", secret: "outputs" } });
  expect((await fetch(`${endpoint}/readyz`)).status).toBe(200);

  const { args, ...smoke } = await prepareHook(await run("helm", ["get", "hooks", "stackyard"]), "test");
  const script = `stackyard() { "${process.execPath}" dist/cli/main.js "$@"; }\n${args[0]}`;
  const tested = launch("sh", ["-ec", script], {
    ...envOf(smoke),
    PATH: `${join(prefix, "bin")}:${process.env.PATH}`,
    KUBECONFIG: await kubeconfigOf("test"),
    AWS_ENDPOINT_URL: endpoint,
  });
  await tested.printed(/Deployed, used and deleted/);
  for (const part of parts) {
    expect(await part.metrics()).toMatch(/kube.*code="200"/);
    expect(await part.metrics()).not.toMatch(/kube.*code="403"/);
  }

  for (const part of ["operator", "gateway"]) {
    const get = (...request: string[]) => kubectl(as(part), "get", ...request);
    for (const where of ["--all-namespaces", `--namespace=${NAMESPACE}`, `--namespace=${second.namespace}`])
      await expect(get("secrets", where)).rejects.toThrow("Forbidden");
    await expect(get("secret", "sh.helm.release.v1.stackyard.v1")).rejects.toThrow("Forbidden");
    const rights = await kubectl(as(part), "auth", "can-i", "--list", "--namespace=kube-system");
    const kinds = rights.match(/^(?!selfsubject|Resources)\S+/gm);
    expect(new Set(kinds)).toEqual(new Set(["accounts.stackyard.dev", "namespaces", "organizations.stackyard.dev"]));
  }
  const leftOut = await tenantOf(second.id);
  expect((await refusal(leftOut.cfn.listStacks({}))).code).toBe("InvalidClientTokenId");

  // Its stack's finalizer needs the RoleBindings, which Kubernetes deletes along with it.
  await parts[1].stop();
  await kubectl("delete", "namespace", "leaving", "--wait=false");
  await kubectl("wait", "namespace/leaving", "--for=condition=NamespaceFinalizersRemaining", "--timeout=1m");
  await startOperator();
  await kubectl("wait", "namespace/leaving", "--for=delete", "--timeout=2m");
  await expectToDeploy(first.namespace, "after");
  // Stacks that are applied before the RoleBindings are found once those come.
  for (const name of ["later", "leaving"]) {
    await kube.create(NAMESPACES, { metadata: { name } });
    await kube.create(STACKS, { metadata: { namespace: name, name }, spec: { region: EAST, template: chain(1) } });
  }
  await install({ auth: { mode: "sigv4" }, namespaces });
  for (const name of ["later", "leaving"]) await expectReady(name, name);
});

test("`view`, `edit` and `admin` take in the tenants' rights, and `view` shows no hidden value", async () => {
  // This control plane does not run the controller that copies the rules.
  const takenInBy = async (role: string) => {
    const { aggregationRule } = JSON.parse(await kubectl("get", "clusterrole", role, "--output=json"));
    const [[key, value]] = Object.entries(aggregationRule.clusterRoleSelectors[0].matchLabels) as [[string, string]];
    const selector = `--selector=${key}=${value},app.kubernetes.io/name=stackyard`;
    return JSON.parse(await kubectl("get", "clusterroles", selector, "--output=json")).items as Manifest[];
  };
  for (const role of ["edit", "admin"])
    expect(await takenInBy(role)).toMatchObject([{ metadata: { name: "stackyard-editor" } }]);
  const [view] = await takenInBy("view");
  const kinds = view.rules.flatMap(({ resources }: Manifest) => resources).join();
  const read = (what: string) => kubectl("get", what, `--namespace=${first.namespace}`, "--output=json");

  expect(kinds).not.toMatch(/templates|secrets/);
  const shown = await read(kinds);
  const unpacked = [...shown.matchAll(/"(H4sI[^"]+)"/g)].map(([, text]) => gunzipSync(Buffer.from(text!, "base64")));
  expect(unpacked.join()).toContain("Usual");
  expect(shown + unpacked.join()).not.toMatch(/swordfish|sesame/);
});

test("a limited install makes no account, says why, and starts without some of its namespaces", async () => {
  await install({ namespaces: [first.namespace, "unbound", "missing"] });
  await makeAccount("unbound", "666666666666");
  await Promise.all([startGateway(), startOperator()]);
  const limited = expect.stringContaining("this install is limited to chosen namespaces");
  const denied = { code: "AccessDenied", message: limited };
  for (const stranger of [accountOf(), second]) expect(await refusal(stranger.create("app", chain(1)))).toEqual(denied);
  const organizations = first.client(Organizations);
  await organizations.createOrganization({});
  const member = organizations.createAccount({ AccountName: "member", Email: "member@example.test" });
  expect((await refusal(member)).message).toEqual(limited);
  const set = { StackSetName: "outward" };
  await first.cfn.createStackSet({ ...set, TemplateBody: chain(1) });
  await finished(first, first.cfn.createStackInstances({ ...set, Accounts: ["777777777777"], Regions: [EAST] }), set);
  expect(await instances(first, set)).toMatchObject([{ StatusReason: limited }]);
});

test("its uninstall hook takes the finalizers off, with the hook's own rights", async () => {
  const finalizers = async () => (await kube.get(STACKS, first.namespace, "limited"))!.metadata.finalizers;
  expect(await finalizers()).toHaveLength(1);
  const hooks = await run("helm", ["get", "hooks", "stackyard"]);
  await run("helm", ["uninstall", "stackyard", "--no-hooks"]);
  const job = await prepareHook(hooks, "post-delete");
  const hook = launchStackyard([...job.args, "--kubeconfig", await kubeconfigOf("uninstall")], envOf(job));
  await hook.printed(/Removed 0 function runners/);
  expect(await hook.exited).toBe(0);
  expect(await finalizers()).toBeUndefined();
});
