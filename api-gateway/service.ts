// What a folder of services/ gives the gateway. The gateway knows no service by name: cli/services.ts hands it a list of
// these. Where order matters, as for routes and interceptors, it is the order of that list.
import type { Request, RequestHandler } from "express";
import type { Logger } from "pino";
import type { Location } from "../common/regions.js";
import type { AccountDirectory } from "../crds/account-directory.js";
import type { Namespace } from "../kube/objects.js";
import type { Claimant, VolumeOptions } from "./accounts/claims.js";
import type { Interceptor } from "./backend/interceptors.js";
import type { BackendRequest } from "./backend/messages.js";
import type { OwnBackend } from "./backend/own-backend.js";
import type { InstallContext } from "./context.js";
import type { Handler, SendError } from "./handler.js";
import type { AccessRules } from "./iam/calls.js";
import type { JobKind } from "./jobs/job.js";
import type { Ports } from "./ports.js";
import type { RequestContext } from "./request-context.js";
import type { CountedStore } from "./storage/quota.js";

export interface Service {
  /** By signing name, such as `sqs`. */
  apis?: Record<string, Api>;
  /** What the `authorize` step knows of its calls, by the prefix of their actions, such as `sqs`. */
  access?: Record<string, AccessRules>;
  /** URLs outside AWS's APIs, such as a function's. They come before authentication, and call `next` for other paths. */
  routes?(host: RouteHost): RequestHandler;
  jobKinds?: JobKind<unknown>[];
  ports?: Ports<RequestContext>;
  files?: AccountFiles;
  /** Background work, from when the gateway listens until `stopping`. It must not reject. */
  maintain?(stopping: AbortSignal, directory: AccountDirectory, host: RouteHost): Promise<void>;
  /** No namespace has this account's id any longer. */
  onAccountEnded?(accountId: string): void;
  /** Called while the gateway still serves requests. */
  stop?(): Promise<void>;
}

/** How the requests that are signed for one name are served. Without a `handler`, they are forwarded to the backend. */
export interface Api {
  handler?: Handler;
  /** Serves the few calls that clients need even where the service has no backend. */
  withoutBackend?: Handler;
  /** They wrap each forwarded call, the first outermost. */
  interceptors?: Interceptor[];
  /** Its interceptors can answer alone, so they run even where the service has no backend. */
  interceptsWithoutBackend?: boolean;
  /** For a forwarded service whose error format cannot be told from the request. */
  sendError?: SendError;
  /** Whether a request with no signature is for this service. The first that says so gets it. */
  recognizesUnsigned?(request: Request): boolean;
  /** In `open` mode, a call for another account's resource is served in that account. Otherwise it is refused. */
  servesOtherAccounts?: boolean;
  /** In `sigv4` mode: the request without those ARNs of other accounts that the service checks by itself. */
  forAccountGuard?(context: RequestContext, request: BackendRequest): BackendRequest;
  /** The account that a member of the input names other than by an ARN, as an SQS queue's URL does. */
  accountNamedBy?(member: string, value: string): string | undefined;
  /** In `open` mode, the account and region that a forwarded call with no signature is for. */
  locateUnsigned?(
    context: InstallContext,
    request: BackendRequest,
    ownBackend: OwnBackend,
  ): Promise<Location | undefined>;
}

export interface RouteHost {
  log: Logger;
  /** A context with an anonymous principal, in which the service of this signing name does the work. */
  open(location: Location, service: string): Promise<RequestContext>;
}

/** What a service keeps on the gateway's volume for an account. */
export interface AccountFiles extends CountedStore {
  /** What `stackyard account save` and `load` copy. */
  foldersOf(account: Claimant): Promise<AccountFolder[]>;
  /** Called when a namespace has gone. */
  end?(namespace: Namespace): void;
  /** Removes the files that `Claims` says may go. Called then too, at the start, and every minute. */
  sweep?(directory: AccountDirectory): Promise<void>;
}

export interface AccountFolder {
  /** Its name in a saved account. crds/archive-files.ts says which names are valid. */
  name: string;
  path: string;
  /** A subfolder whose files never change once written, so that a load can skip those that are there already. */
  immutable?: string;
  /** Runs `work` while nothing else changes the folder. */
  lock?(work: () => Promise<void>): Promise<void>;
}

/** What a service with state of its own is made from. */
export interface ServiceOptions extends VolumeOptions {
  log: Logger;
}

/** By signing name. Two services that serve one name would hide each other, so that is an error. */
export function apisOf(services: Service[]): Map<string, Api> {
  const apis = new Map<string, Api>();
  for (const [name, api] of services.flatMap((service) => Object.entries(service.apis ?? {}))) {
    if (apis.has(name)) throw new Error(`Two services serve the signing name ${name}.`);
    apis.set(name, api);
  }
  return apis;
}
