// Carries out Organizations' CreateAccount: makes a namespace and an access role for each pending creation in an
// Organization, and deletes the namespace again if the role cannot be made. It also gives a restored Organization its owner back.
import { derivedUuid } from "../common/derived-uuid.js";
import { locate } from "../common/regions.js";
import { registerAccount } from "../crds/account-directory.js";
import { ASK_FOR_TEMPLATE } from "../crds/account-template.js";
import { accountNamespaceName, labelledAccountId } from "../crds/accounts.js";
import { DEFAULT_REGION, namedResourceObjectName } from "../crds/names.js";
import { ANNOTATIONS, LABELS } from "../crds/schemas/common.js";
import type { AccountCreation, Organization } from "../crds/schemas/organization.js";
import { Refusal } from "../engine/errors.js";
import { isRefusal, isUnauthorized } from "../kube/errors.js";
import { NAMESPACES, ownerReference } from "../kube/objects.js";
import type { WorkQueue } from "../kube/work-queue.js";
import { PUBLIC_CATALOG } from "../provisioners/registry/catalog.js";
import { ownedBy } from "./account-members.js";
import { startCreate } from "./cloud-control/writes.js";
import { accountQueue } from "./controller-queue.js";
import type { Cached, KubeApi, Logging } from "./deps.js";
import { hasWork } from "./resources/has-work.js";
import type { InspectionDeps } from "./resources/inspection.js";

const CONCURRENCY = 4;
const ROLE = "AWS::IAM::Role";

type Deps = InspectionDeps & KubeApi & Logging & Cached<"organizations">;

/** The queue's keys are the ids of management accounts. */
export class OrganizationController {
  readonly queue: WorkQueue;

  constructor(private readonly deps: Deps) {
    const options = { controller: "organization", concurrency: CONCURRENCY };
    this.queue = accountQueue(deps, options, (id) => this.reconcile(id));
    deps.organizations.onChange(({ metadata }) => this.queue.add(metadata.name));
    const addIfManaging = (id = ""): void => {
      if (deps.organizations.get(`/${id}`)) this.queue.add(id);
    };
    deps.directory.namespaces.onChange((namespace) => addIfManaging(labelledAccountId(namespace)));
    deps.directory.accounts.onChange(({ metadata }) => addIfManaging(metadata.name));
    deps.resources.onChange(({ spec: { type, accountId } }) => {
      if (type !== ROLE) return;
      for (const { metadata, spec } of deps.organizations.all())
        if (spec.creations.some((one) => one.state === "IN_PROGRESS" && one.accountId === accountId))
          this.queue.add(metadata.name);
    });
    for (const { metadata } of deps.organizations.all()) this.queue.add(metadata.name);
  }

  private async reconcile(managementId: string): Promise<undefined> {
    const { organizations } = this.deps;
    await this.ensureOwner(managementId);
    const pending =
      organizations.get(`/${managementId}`)?.spec.creations.filter(({ state }) => state === "IN_PROGRESS") ?? [];
    const states = await Promise.all(pending.map((creation) => this.advance(managementId, creation)));
    const latest = organizations.get(`/${managementId}`);
    const ended = new Map(
      pending.flatMap(({ id }, index) =>
        states[index] === "IN_PROGRESS" ? [] : [[id, states[index] === "SUCCEEDED"] as const],
      ),
    );
    if (latest && ended.size > 0) await organizations.update(withEnded(latest, ended));
  }

  /** The management account's namespace owns the organization, so that it ends with that account. */
  private async ensureOwner(managementId: string): Promise<void> {
    const { organizations, directory } = this.deps;
    const [organization, holder] = [organizations.get(`/${managementId}`), directory.cachedHolder(managementId)];
    if (!organization || !holder || organization.metadata.ownerReferences?.length) return;
    const ownerReferences = [ownerReference(NAMESPACES, holder)];
    await organizations.update({ ...organization, metadata: { ...organization.metadata, ownerReferences } });
  }

  /** The namespace goes before the failure is stored, so that no crash in between can leave it behind. */
  private async advance(managementId: string, creation: AccountCreation): Promise<AccountCreation["state"]> {
    const { client, namespaces, log } = this.deps;
    // It was asked for before the install was limited.
    if (client.chosen) return "FAILED";
    try {
      return await this.open(managementId, creation);
    } catch (error) {
      if (!(error instanceof Refusal) && (!isRefusal(error) || isUnauthorized(error))) throw error;
      log.warn({ account: managementId, request: creation.id, reason: error.message }, "CreateAccount failed");
      const namespace = await client.get(NAMESPACES, "", accountNamespaceName(creation.accountId));
      if (namespace?.metadata.annotations?.[ANNOTATIONS.madeFor] === creation.id) await namespaces.remove(namespace);
      return "FAILED";
    }
  }

  /** Makes the namespace, and the role by which the management account gets in. */
  private async open(
    managementId: string,
    { id, accountId, roleName }: AccountCreation,
  ): Promise<"IN_PROGRESS" | "SUCCEEDED"> {
    const { deps } = this;
    const { client, directory, resources } = deps;
    const owner = await directory.holder(managementId);
    if (!owner) throw new Error(`The management account ${managementId} has no namespace.`);
    const metadata = ownedBy(owner, {
      name: accountNamespaceName(accountId),
      labels: { [LABELS.accountId]: accountId },
      annotations: { [ANNOTATIONS.madeFor]: id, ...ASK_FOR_TEMPLATE },
    });
    const namespace =
      (await directory.holder(accountId)) ??
      (await client.get(NAMESPACES, "", metadata.name)) ??
      (await deps.namespaces.create({ metadata }));
    // The account id is random. If it happens to be an existing account's, that account must not get the role.
    const taken = new Refusal(`The account id ${accountId} is taken.`);
    if (namespace.metadata.annotations?.[ANNOTATIONS.madeFor] !== id) throw taken;
    if (namespace.metadata.deletionTimestamp) throw new Refusal(`The namespace ${metadata.name} is being deleted.`);
    if (directory.mode === "sigv4" && !(await registerAccount(client, namespace, accountId))) throw taken;
    const scope = {
      deps,
      namespace: metadata.name,
      location: locate(accountId, DEFAULT_REGION),
      model: PUBLIC_CATALOG.model(ROLE),
    };
    const Statement = [
      { Effect: "Allow", Principal: { AWS: `arn:aws:iam::${managementId}:root` }, Action: "sts:AssumeRole" },
    ];
    const properties = {
      RoleName: roleName,
      AssumeRolePolicyDocument: { Version: "2012-10-17", Statement },
      ManagedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"],
    };
    const role =
      resources.get(`${metadata.name}/${namedResourceObjectName(ROLE, [roleName])}`) ??
      (await startCreate(scope, derivedUuid(id), properties));
    if (hasWork(role)) return "IN_PROGRESS";
    if (role.status?.phase === "Failed") throw new Refusal(role.status.reason ?? `The role ${roleName} was not made.`);
    return "SUCCEEDED";
  }
}

/** `ended` says, by a creation's id, whether it succeeded. */
function withEnded({ metadata, spec }: Organization, ended: Map<string, boolean>): Organization {
  const now = new Date().toISOString();
  const made = spec.creations.filter(({ id }) => ended.get(id));
  const members = made.map(({ accountId: id, name, email }) => ({
    id,
    name,
    email,
    parentId: spec.rootId,
    joinedMethod: "CREATED" as const,
    joinedAt: now,
  }));
  const creations = spec.creations.map((creation): AccountCreation => {
    if (!ended.has(creation.id)) return creation;
    return {
      ...creation,
      completedAt: now,
      ...(ended.get(creation.id) ? { state: "SUCCEEDED" } : { state: "FAILED", failureReason: "INTERNAL_FAILURE" }),
    };
  });
  // The request has given the account its tags and its policy already.
  const failed = new Set(spec.creations.filter(({ id }) => ended.get(id) === false).map(({ accountId }) => accountId));
  for (const { id } of spec.accounts) failed.delete(id);
  const tags = spec.tags.filter(({ resourceId }) => !failed.has(resourceId));
  const attachments = spec.attachments.filter(({ targetId }) => !failed.has(targetId));
  return { metadata, spec: { ...spec, accounts: [...spec.accounts, ...members], creations, tags, attachments } };
}
