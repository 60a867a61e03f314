import type { Location } from "../common/regions.js";
import type { Backend } from "../crds/backends.js";
import type { ChunkSignatures } from "./auth/signature.js";
import type { BackendAnswer, BackendRequest } from "./backend/messages.js";
import type {
  CallerContext,
  InstallContext,
  LocationContext,
  RestoreContext,
  StoreContext,
  UrlContext,
  WorkContext,
} from "./context.js";
import type { IamState } from "./iam/state.js";
import type { Peers } from "./peers/index.js";
import type { PortsContext } from "./ports.js";
import type { StorageQuota } from "./storage/quota.js";

/** All the parts of a context. It is for handlers, interceptors and jobs, and for whatever calls a backend. */
export interface RequestContext
  extends
    StoreContext,
    WorkContext,
    InstallContext,
    CallerContext,
    PortsContext<RequestContext>,
    RestoreContext,
    UrlContext {
  forwarder: BackendAccess;
  iam: IamState<RequestContext>;
  quota: StorageQuota;
  peers: Peers;
  /** Checks an upload whose chunks are signed, in `sigv4` mode. */
  chunkSignatures?: ChunkSignatures;
  /** The operator sent this call to recreate what a backend has lost, so it must not wait for that to finish. */
  isRestoring?: boolean;
  /** The call comes from another account, so it must not create a namespace for this one. */
  isFromOtherAccount?: boolean;
  /** The call passes on a message that was accepted earlier, so the backend takes it even if the account is full. */
  isDelivery?: boolean;
}

export interface BackendAccess {
  /** Through the guards and the service's interceptors. `origin` is how the URLs in the answer begin. */
  forward(context: RequestContext, request: BackendRequest, origin: string): Promise<BackendAnswer>;
  /** Straight to a backend, by default that of the request's service. */
  exchange(context: RequestContext, request: BackendRequest, backend?: Backend): Promise<BackendAnswer>;
  /** The context in another account. It checks no permission, so the caller must. */
  inAccount(context: RequestContext, location: Location): Promise<RequestContext>;
}

/** What differs from one request or job to the next. */
type ContextSeed = LocationContext & CallerContext & Pick<WorkContext, "log" | "signal"> & { requestId?: string };

/** Finds the account and builds the context. It waits while the account is being saved or loaded. */
export type OpenContext = (seed: ContextSeed) => Promise<RequestContext>;

/** Callers can make names up. */
const MAX_ACTION_LENGTH = 64;

/**
 * A handler calls this once it has read which action the request is for, and before it acts. Only CORS preflights
 * have no action.
 */
export function beginAction<Context extends CallerContext & WorkContext>(
  context: Context,
  name: string | undefined,
): Context {
  const action = { ...context.action, name: name?.slice(0, MAX_ACTION_LENGTH) };
  context.log.setBindings({ action: action.name });
  return { ...context, action };
}
