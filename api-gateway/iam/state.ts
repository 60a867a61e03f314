// What the gateway keeps in order to check permissions.
import type { Logger } from "pino";
import { own } from "../../common/records.js";
import { ORGANIZATIONS } from "../../crds/kinds.js";
import { organizationOf } from "../../crds/organizations.js";
import type { Organization } from "../../crds/schemas/organization.js";
import { Cache } from "../../kube/cache.js";
import type { KubeClient } from "../../kube/client.js";
import { Activity } from "./activity.js";
import { PolicyCache } from "./policy-cache.js";
import { RecordedRoles } from "./recorded-roles.js";
import type { Rules } from "./rules.js";

export class IamState<Context> {
  readonly cache: PolicyCache;
  readonly activity: Activity;
  readonly recordedRoles: RecordedRoles;
  readonly organizations: Cache<Organization>;

  constructor(
    { client, log, dataDir }: { client: KubeClient; log: Logger; dataDir: string },
    /** By the prefix of the service's actions. */
    private readonly rules: Record<string, Rules<Context>>,
  ) {
    this.cache = new PolicyCache(dataDir);
    this.activity = new Activity(dataDir);
    this.recordedRoles = new RecordedRoles(client, log);
    this.organizations = new Cache(client, ORGANIZATIONS, log);
  }

  start(): Promise<void> {
    return this.organizations.start();
  }

  stop(): void {
    this.organizations.stop();
    this.recordedRoles.stop();
  }

  rulesOf(service: string): Rules<Context> {
    return own(this.rules, service) ?? {};
  }

  organizationOf(accountId: string): Organization | undefined {
    return organizationOf(this.organizations.all(), accountId);
  }
}
