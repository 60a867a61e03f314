// How an ECS task is aimed at the gateway. test/cluster runs the pods.
import { readFileSync } from "node:fs";
import { STS } from "@aws-sdk/client-sts";
import yaml from "js-yaml";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { accountSettingsSchema } from "../../crds/settings.js";
import { decodeSecretData } from "../../crds/stores/packing.js";
import { SECRETS } from "../../kube/objects.js";
import { DEPLOYMENTS } from "../../kube/workload-objects.js";
import { createOperatorContext } from "../../operator/context.js";
import { TaskAddresses } from "../../operator/task-addresses.js";
import { provisionerFor } from "../../provisioners/index.js";
import { targetFor } from "../../provisioners/testing/targets.js";
import { test } from "../lifecycle/support.js";
import { eventually } from "../support/account.js";
import { clientsWith } from "../support/policies.js";

type Loose = ReturnType<typeof JSON.parse>;

test("a task gets its role's key, the gateway's own URLs, and S3 at an IP address that is kept current", async ({
  account,
}) => {
  const { namespace, kube: client, id: accountId } = await account.open();
  const values = yaml.load(readFileSync("charts/stackyard/values.yaml", "utf8")) as Loose;
  const workloads = { ...values.workloads, clusterDomain: "cluster.local", pod: {} };
  const [endpoint, publicUrl] = [account.stackyard.endpoint.replace("127.0.0.1", "localhost"), "https://aws.test"];
  const settings = accountSettingsSchema.parse({});
  const log = pino({ level: "silent" });
  const context = createOperatorContext({ client, endpoint, publicUrl, workloads, settings, log });
  const containers = [
    { Name: "app", Image: "any", Environment: [{ Name: "QUEUE", Value: `${publicUrl}/${accountId}/orders` }] },
    { Name: "other", Image: "any", Environment: [{ Name: "AWS_ENDPOINT_URL", Value: "http://other" }] },
  ];
  const lookUp = async () => ({
    properties: { ContainerDefinitions: containers, TaskRoleArn: `arn:aws:iam::${accountId}:role/path/app` },
    attributes: {},
  });
  const target = targetFor("AWS::ECS::Service", { TaskDefinition: "app:1" }, { accountId, namespace, lookUp });
  await provisionerFor(target.type, context.connection).create(target);

  const deployment = async () => (await client.list(DEPLOYMENTS, { namespace }))[0]!;
  const { name } = (await deployment()).metadata;
  const entries = decodeSecretData((await client.get(SECRETS, namespace, name))!.data);
  const environments = async () =>
    (await deployment()).spec.template.spec.containers.map(({ env }: Loose) =>
      Object.fromEntries(env.map((one: Loose) => [one.name, one.value ?? entries[one.valueFrom.secretKeyRef.key]])),
    );
  const [app, other] = await environments();
  expect(app).toMatchObject({
    QUEUE: `${endpoint}/${accountId}/orders`,
    AWS_ENDPOINT_URL_S3: account.stackyard.endpoint,
    STACKYARD_PUBLIC_URL: publicUrl,
  });
  const keys = { AccessKeyId: app.AWS_ACCESS_KEY_ID, SecretAccessKey: app.AWS_SECRET_ACCESS_KEY };
  expect((await clientsWith(account, keys)(STS).getCallerIdentity({})).Arn).toContain(":assumed-role/app/");
  expect(other).not.toHaveProperty("AWS_ENDPOINT_URL_S3");

  await account.kubectl("set", "env", `deployment/${name}`, "--containers=app", "AWS_ENDPOINT_URL_S3=http://127.0.0.2");
  await context.directory.start();
  const keeper = await new TaskAddresses(context).start();
  onTestFinished(() => keeper.stop().then(() => context.directory.stop()));
  await eventually(async () => expect(await environments()).toEqual([app, other]));
});
