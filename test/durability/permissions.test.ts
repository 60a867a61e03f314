import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { IAM } from "@aws-sdk/client-iam";
import { S3 } from "@aws-sdk/client-s3";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, onTestFinished, test } from "vitest";
import { findFreePort } from "../../cli/dev/ports.js";
import { read } from "../../console/client.js";
import { BackendAccount } from "../backend/backend-account.js";
import { eventually } from "../support/account.js";
import { launch, STACKYARD_MAIN } from "../support/control-plane.js";
import { startInstall } from "../support/install.js";
import { allow, clientsWith, makeRole } from "../support/policies.js";

test("a policy that is changed through one gateway holds at once at another, and denials outlast a crash", async () => {
  const install = await startInstall({ withBackend: true });
  onTestFinished(() => install.stop());
  const port = String(await findFreePort(0));
  const flags = ["--kubeconfig", install.kubeconfig, "--port", port, "--data-dir", join(install.stateDir, "data")];
  const second = launch(process.execPath, [STACKYARD_MAIN, "gateway", ...flags], {
    STACKYARD_BACKEND: `moto@${install.moto}`,
  });
  onTestFinished(async () => void (await second.stop("SIGKILL")));
  await second.printed(/"msg":"Started"/);

  const account = new BackendAccount({ stackyard: install as never });
  const [role, queue] = [await makeRole(account), await account.queue("jobs", [])];
  const there = new SQS({ ...(await role.assume()).config, endpoint: `http://127.0.0.1:${port}` } as never);
  for (let round = 0; round < 10; round++) {
    await role.may(allow("sqs:*"));
    await there.listQueues({});
    await role.may(allow("s3:*"));
    await expect(there.listQueues({})).rejects.toThrow("sqs:listqueues");
  }
  const sns = account.client(SNS);
  const { TopicArn } = await sns.createTopic({ Name: "news" });
  await sns.subscribe({ TopicArn, Protocol: "sqs", Endpoint: queue.arn });
  await sns.publish({ TopicArn, Message: "refused" });
  const counts = async () => (await read(account.clientConfig, "denials")).denials.map(({ count }) => count).sort();
  await eventually(async () => expect(await counts()).toEqual([1, 10]));

  for (const part of ["backend", "gateway"] as const) {
    await install.process(part).stop("SIGKILL");
    await install.start(part);
  }
  expect(await counts()).toEqual([1, 10]);
  // The backend has replayed the publish, and must have left the queue out again.
  expect((await account.sqs.receiveMessage({ QueueUrl: queue.url })).Messages ?? []).toEqual([]);
});

test("a role uses the built-in services by its policies while the backend is down, also through a new gateway", async () => {
  const install = await startInstall({ withBackend: true });
  onTestFinished(() => install.stop());
  const account = new BackendAccount({ stackyard: install as never });
  const [role, changed] = [await makeRole(account), await makeRole(account, "changed")];
  const clientOf = async (one: typeof role) => new S3({ ...(await one.assume()).config, maxAttempts: 1 } as never);
  await changed.may(allow("s3:*"));
  const [s3, outdated] = [await clientOf(role), await clientOf(changed)];
  await outdated.listBuckets({});
  await changed.may(allow("sqs:*"));
  await role.may(allow("s3:ListAllMyBuckets"));
  const iam = account.client(IAM);
  await iam.createUser({ UserName: "dev" });
  const { AccessKey } = await iam.createAccessKey({ UserName: "dev" });
  await expect(clientsWith(account, AccessKey!)(S3).listBuckets({})).rejects.toMatchObject({ name: "AccessDenied" });
  await s3.listBuckets({});

  await install.process("backend").stop("SIGKILL");
  await install.process("gateway").stop();
  // Only policies are copied to the volume. A key's record can hold its secret.
  const folder = join(install.stateDir, "data/iam");
  const copies = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.includes("known-"));
  expect(copies.length).toBeGreaterThan(2);
  for (const name of copies)
    expect(JSON.parse(readFileSync(join(folder, name), "utf8")).value).toHaveProperty("policies");
  await install.start("gateway");
  await Promise.all([
    s3.listBuckets({}),
    expect(s3.createBucket({ Bucket: "more" })).rejects.toMatchObject({ name: "AccessDenied" }),
    // What is known of this one is from before its policy changed.
    expect(outdated.listBuckets({})).rejects.toMatchObject({ name: "ServiceUnavailable" }),
  ]);
});
