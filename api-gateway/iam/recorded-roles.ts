// Reads a role that no backend holds from the CloudResources that make it up.
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import type { JsonObject } from "../../common/json.js";
import { objectsIn, textAt, textsIn } from "../../common/values.js";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { isReadable } from "../../crds/stores/readable.js";
import { Cache } from "../../kube/cache.js";
import type { KubeClient } from "../../kube/client.js";
import type { StoreContext } from "../context.js";
import { readProperties } from "../stack-resources.js";
import { cataloguedPolicy, type Identity, inlinePolicy, unknownPolicy } from "./identity.js";
import { guardFrom, tagsIn } from "./rules.js";

const ROLE = "AWS::IAM::Role";
const TYPES = [ROLE, "AWS::IAM::Policy", "AWS::IAM::RolePolicy", "AWS::IAM::ManagedPolicy"];
const IDLE_MS = 60_000;

interface Recorded {
  type: string;
  id: string;
  properties: JsonObject;
}

export function openRecorded(context: StoreContext, resources: CloudResource[]): Promise<Recorded[]> {
  const made = resources.filter(
    (one) => TYPES.includes(one.spec.type) && one.status?.physicalId && !one.metadata.deletionTimestamp,
  );
  return Promise.all(
    made.filter(isReadable).map(async (resource) => ({
      type: resource.spec.type,
      id: resource.status?.physicalId ?? "",
      properties: await readProperties(context, resource),
    })),
  );
}

export function managedPolicyAmong(recorded: Recorded[], arn: string): Policy {
  const own = recorded.find(({ id }) => id === arn);
  return own ? namedPolicy(arn, own.properties.PolicyDocument) : (cataloguedPolicy(arn) ?? unknownPolicy(arn));
}

export function roleAmong({ location }: StoreContext, recorded: Recorded[], name: string): Identity | undefined {
  const role = recorded.find(({ type, id }) => type === ROLE && id === name)?.properties;
  if (!role) return undefined;
  const arn = `arn:${location.partition}:iam::${location.accountId}:role${textAt(role, "Path") ?? "/"}${name}`;
  const attached = recorded.filter(
    ({ type, properties }) => type !== ROLE && textsIn(properties.Roles ?? properties.RoleName).includes(name),
  );
  const inline = (policy: JsonObject): Policy =>
    inlinePolicy(textAt(policy, "PolicyName") ?? "", arn, policy.PolicyDocument);
  const boundary = textAt(role, "PermissionsBoundary");
  return {
    arn,
    tags: tagsIn(role.Tags),
    policies: [
      ...objectsIn(role.Policies).map(inline),
      ...textsIn(role.ManagedPolicyArns).map((one) => managedPolicyAmong(recorded, one)),
      ...attached.map(({ id, properties }) =>
        id.startsWith("arn:") ? managedPolicyAmong(recorded, id) : inline(properties),
      ),
    ],
    boundary: boundary ? managedPolicyAmong(recorded, boundary) : undefined,
    trust: guardFrom(arn, role.AssumeRolePolicyDocument),
    maxSessionSeconds: Number(role.MaxSessionDuration) || undefined,
  };
}

interface Watched {
  cache: Cache<CloudResource>;
  started: Promise<void>;
  recorded?: Promise<Recorded[]>;
}

/** For an install without a backend for IAM. No call tells of a change there, so an account in use is watched. */
export class RecordedRoles {
  private readonly watched = new LRUCache<string, Watched>({
    max: 100,
    ttl: IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: ({ cache }) => cache.stop(),
  });

  constructor(
    private readonly client: KubeClient,
    private readonly log: Logger,
  ) {}

  async of(context: StoreContext, namespace: string): Promise<Recorded[]> {
    const watched = this.watched.get(namespace) ?? this.watch(namespace);
    try {
      await watched.started;
      return await (watched.recorded ??= openRecorded(context, watched.cache.all()));
    } catch (error) {
      this.watched.delete(namespace);
      throw error;
    }
  }

  stop(): void {
    this.watched.clear();
  }

  private watch(namespace: string): Watched {
    const cache = new Cache(this.client, CLOUD_RESOURCES, this.log, undefined, { namespace });
    const watched: Watched = { cache, started: cache.start() };
    cache.onChange(({ spec }) => {
      if (TYPES.includes(spec.type)) watched.recorded = undefined;
    });
    this.watched.set(namespace, watched);
    return watched;
  }
}
