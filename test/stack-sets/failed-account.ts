// What CreateAccount does when the role cannot be made, which is the same in both auth modes.
import { randomInt, randomUUID } from "node:crypto";
import { Organizations } from "@aws-sdk/client-organizations";
import { expect } from "vitest";
import { FAULTS, ORGANIZATIONS } from "../../crds/kinds.js";
import { ANNOTATIONS, LABELS } from "../../crds/schemas/common.js";
import { NAMESPACES } from "../../kube/objects.js";
import { type Account, eventually } from "../support/account.js";

type Obstacle = (admin: Account, namespace: string) => Promise<unknown>;

const fault: Obstacle = ({ kube }, namespace) =>
  kube.create(FAULTS, {
    metadata: { namespace, name: "no-role" },
    spec: { type: "AWS::IAM::Role", message: "No roles today" },
  });

/** Kubernetes refuses the role's object. The status is set here, since working it out takes a controller a while. */
export const quota: Obstacle = async (admin, namespace) => {
  const kubectl = (...args: string[]) => admin.run("kubectl", ["--namespace", namespace, ...args]);
  const name = "count/cloudresources.stackyard.dev";
  await kubectl("create", "quota", "none", `--hard=${name}=0`);
  const patch = JSON.stringify({ status: { hard: { [name]: "0" }, used: { [name]: "0" } } });
  await kubectl("patch", "quota", "none", "--subresource=status", "--type=merge", "--patch", patch);
};

/**
 * The obstacle has to be in the new account before its role is made. So this leaves a request as an operator would that
 * had died just after making the namespace.
 */
async function doomedRequest(admin: Account, email: string, obstacle: Obstacle) {
  const { kube, id: managementId } = admin;
  const [id, accountId] = [`car-${randomUUID().replaceAll("-", "")}`, String(randomInt(1e11, 1e12))];
  const namespace = `account-${accountId}`;
  const marks = { labels: { [LABELS.accountId]: accountId }, annotations: { [ANNOTATIONS.madeFor]: id } };
  await kube.create(NAMESPACES, { metadata: { name: namespace, ...marks } });
  await obstacle(admin, namespace);
  const organization = (await kube.get(ORGANIZATIONS, "", managementId))!;
  const { creations, tags, attachments } = organization.spec;
  const requestedAt = new Date().toISOString();
  creations.push({ id, accountId, email, name: "doomed", roleName: "Access", state: "IN_PROGRESS", requestedAt });
  tags.push({ resourceId: accountId, key: "team", value: "red" });
  attachments.push({ targetId: accountId, policyId: "p-FullAWSAccess" });
  await kube.update(ORGANIZATIONS, organization);
  return { id, accountId, namespace };
}

export async function checkFailedAccount(admin: Account, obstacle = fault) {
  const api = admin.client(Organizations);
  await api.createOrganization({});
  const { id, accountId, namespace } = await doomedRequest(admin, "red@example.com", obstacle);
  await eventually(async () => {
    const { CreateAccountStatus } = await api.describeCreateAccountStatus({ CreateAccountRequestId: id });
    expect(CreateAccountStatus!.State).not.toBe("IN_PROGRESS");
  });
  const described = await admin.aws(
    "organizations",
    "describe-create-account-status",
    "--create-account-request-id",
    id,
  );
  const status = JSON.parse(described).CreateAccountStatus;
  expect([status.State, status.FailureReason, status.AccountId]).toEqual(["FAILED", "INTERNAL_FAILURE", undefined]);
  const left = await admin.kube.get(NAMESPACES, "", namespace);
  expect(!left || left.metadata.deletionTimestamp).toBeTruthy();
  const { spec } = (await admin.kube.get(ORGANIZATIONS, "", admin.id))!;
  expect(JSON.stringify([spec.accounts, spec.tags, spec.attachments])).not.toContain(accountId);

  const again = ["red", "blue"].map((name) => api.createAccount({ AccountName: name, Email: `${name}@example.com` }));
  expect((await Promise.all(again)).map((one) => one.CreateAccountStatus!.State)).toEqual(["SUCCEEDED", "SUCCEEDED"]);
}
