// Carries out Organizations' CreateAccount: makes a namespace and an access role for each pending creation in an
// Organization. It also gives a restored Organization its owner back.
import { derivedUuid } from "../common/derived-uuid.js";
import { locate } from "../common/regions.js";
import { registerAccount } from "../crds/account-directory.js";
import { ASK_FOR_TEMPLATE } from "../crds/account-template.js";
import { accountNamespaceName, labelledAccountId } from "../crds/accounts.js";
import { DEFAULT_REGION, namedResourceObjectName } from "../crds/names.js";
import { ANNOTATIONS, LABELS } from "../crds/schemas/common.js";
import type { AccountCreation, Organization } from "../crds/schemas/organization.js";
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
const POLL_MS = 50;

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
    for (const { metadata } of deps.organizations.all()) this.queue.add(metadata.name);
  }

  private async reconcile(managementId: string): Promise<number | undefined> {
    const { organizations } = this.deps;
    await this.ensureOwner(managementId);
    const pending =
      organizations.get(`/${managementId}`)?.spec.creations.filter(({ state }) => state === "IN_PROGRESS") ?? [];
    const states = await Promise.all(pending.map((creation) => this.open(managementId, creation)));
    const latest = organizations.get(`/${managementId}`);
    const ended = new Map(
      pending.flatMap(({ id }, index) =>
        states[index] === "IN_PROGRESS" ? [] : [[id, states[index] === "SUCCEEDED"] as const],
      ),
    );
    if (latest && ended.size > 0) await organizations.update(withEnded(latest, ended));
    return ended.size < pending.length ? Date.now() + POLL_MS : undefined;
  }

  /** The management account's namespace owns the organization, so that it ends with that account. */
  private async ensureOwner(managementId: string): Promise<void> {
    const { organizations, directory } = this.deps;
    const [organization, holder] = [organizations.get(`/${managementId}`), directory.cachedHolder(managementId)];
    if (!organization || !holder || organization.metadata.ownerReferences?.length) return;
    const ownerReferences = [ownerReference(NAMESPACES, holder)];
    await organizations.update({ ...organization, metadata: { ...organization.metadata, ownerReferences } });
  }

  /** Makes the namespace, and the role by which the management account gets in. */
  private async open(
    managementId: string,
    { id, accountId, roleName }: AccountCreation,
  ): Promise<AccountCreation["state"]> {
    const { deps } = this;
    const { client, directory, resources } = deps;
    // It was asked for before the install was limited.
    if (client.chosen) return "FAILED";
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
    if (namespace.metadata.annotations?.[ANNOTATIONS.madeFor] !== id) return "FAILED";
    if (directory.mode === "sigv4" && !(await registerAccount(client, namespace, accountId))) return "FAILED";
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
    // In `open` mode nobody needs the role to get in.
    return directory.mode === "sigv4" && hasWork(role) ? "IN_PROGRESS" : "SUCCEEDED";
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
  return { metadata, spec: { ...spec, accounts: [...spec.accounts, ...members], creations } };
}
