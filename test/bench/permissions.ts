// The same calls as the same role, in an account that checks permissions and in one that does not.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { SQS } from "@aws-sdk/client-sqs";
import { IAM } from "@aws-sdk/client-iam";
import { SSM } from "@aws-sdk/client-ssm";
import { STS } from "@aws-sdk/client-sts";
import { KubeClient } from "../../kube/client.js";
import { NAMESPACES } from "../../kube/objects.js";
import { makeTemporaryDir, type Stackyard, startDev } from "../support/control-plane.js";
import { compare, medians, seconds } from "./report.js";
import { newAccountId } from "./work.js";

// Short turns, so that both accounts meet the same changes in the machine's speed.
const CALLS = 20;

const perCall = (call: () => Promise<unknown>) => async () =>
  (await seconds(async () => {
    for (let count = 0; count < CALLS; count++) await call();
  })) / CALLS;

async function callsOfRole({ endpoint }: Stackyard, kube: KubeClient, mode: string) {
  const id = newAccountId();
  const root = {
    endpoint,
    region: "us-east-1",
    maxAttempts: 1,
    credentials: { accessKeyId: id, secretAccessKey: "test" },
  };
  const [iam, RoleName] = [new IAM(root), "worker"];
  const text = (statement: object) =>
    JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
  const { Role } = await iam.createRole({
    RoleName,
    AssumeRolePolicyDocument: text({ Action: "sts:AssumeRole", Principal: { AWS: id } }),
  });
  await iam.attachRolePolicy({
    RoleName,
    PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
  });
  const own = {
    Action: ["sqs:SendMessage", "ssm:GetParameter"],
    Resource: ["arn:aws:sqs:*:*:jobs-*", "arn:aws:ssm:*:*:parameter/*"],
  };
  await iam.putRolePolicy({ RoleName, PolicyName: "own", PolicyDocument: text(own) });
  await new SSM(root).putParameter({ Name: "setting", Type: "String", Value: "1" });
  const namespace = (await kube.get(NAMESPACES, "", `account-${id}`))!;
  namespace.metadata.annotations = { ...namespace.metadata.annotations, "stackyard.dev/iam": mode };
  await kube.update(NAMESPACES, namespace);
  const { AccessKeyId, SecretAccessKey, SessionToken } = (
    await new STS(root).assumeRole({ RoleArn: Role!.Arn, RoleSessionName: "bench" })
  ).Credentials!;
  const session = {
    ...root,
    credentials: { accessKeyId: AccessKeyId!, secretAccessKey: SecretAccessKey!, sessionToken: SessionToken },
  };
  const [sqs, ssm] = [new SQS(session), new SSM(session)];
  return {
    // moto slows as a queue fills, which would hide the cost of the check.
    async SendMessage() {
      const { QueueUrl } = await new SQS(root).createQueue({ QueueName: `jobs-${randomUUID()}` });
      const send = () => sqs.sendMessage({ QueueUrl, MessageBody: "job" });
      await send();
      return perCall(send)();
    },
    GetParameter: perCall(() => ssm.getParameter({ Name: "setting" })),
  };
}

export async function permissions() {
  const dev = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
  const kube = KubeClient.fromFile(dev.kubeconfig);
  try {
    const [checked, unchecked] = [await callsOfRole(dev, kube, "enforce"), await callsOfRole(dev, kube, "off")];
    for (const name of ["SendMessage", "GetParameter"] as const) {
      const took = await medians(150, { checked: checked[name], unchecked: unchecked[name] });
      compare(`${name} as a role`, took.checked, ["with `iam: off`", took.unchecked], 1.1);
    }
  } finally {
    kube.close();
    await dev.stop();
    rmSync(dev.stateDir, { recursive: true, force: true });
  }
}
