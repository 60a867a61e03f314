// SDK clients with which a service calls the gateway's own port as one of the account's roles, as a state machine's task
// or a pipe does. They reach built-in and forwarded services alike.
import { Agent } from "node:http";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import type { HttpRequest, MiddlewareStack } from "@smithy/types";
import { roleNameOf } from "../common/iam/roles.js";
import { ONCE_HEADER } from "../crds/backends.js";
import { type Actor, namespaceUidOf, type SessionCredentials, startSession } from "../crds/credentials/sessions.js";
import type { InstallContext, LocationContext } from "./context.js";
import { AwsError, unavailable } from "./errors.js";

const SESSION_SECONDS = 3600;

/** Shared, and for Kinesis too, whose client would otherwise keep an HTTP/2 session of its own. So destroy no client. */
const requestHandler = new NodeHttpHandler({ httpAgent: new Agent({ keepAlive: true, timeout: 30_000 }) });

/** Every option that a client would otherwise look up is set, so it never contacts AWS or instance metadata. */
const FIXED_CONFIG = {
  maxAttempts: 1,
  defaultsMode: "standard" as const,
  useFipsEndpoint: false,
  useDualstackEndpoint: false,
  forcePathStyle: true,
  // Otherwise StartSyncExecution would go to the host `sync-<endpoint>`.
  disableHostPrefix: true,
  // Otherwise SQS's client would follow a queue's public URL.
  useQueueUrlAsEndpoint: false,
};

interface RoleClientConfig extends Readonly<typeof FIXED_CONFIG> {
  endpoint: string;
  region: string;
  credentials: () => Promise<SessionCredentials>;
  requestHandler: NodeHttpHandler;
}

export interface ActingRole {
  /** Without one, the client acts as Stackyard itself, which no policy restricts. */
  roleArn: string | undefined;
  sessionName: string;
  /** The service that the role must trust. */
  assumedBy?: Actor["assumedBy"];
  /** For a client that makes one write, and may have to repeat it. See `ONCE_HEADER`. */
  once?: string;
}

/** One of the SDK's classes, such as `SQS`. */
export type RoleClientClass<Client> = new (config: RoleClientConfig) => Client;

function rethrowAsAwsError(error: unknown): never {
  const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  const status = $metadata?.httpStatusCode ?? 0;
  if (status >= 300) throw new AwsError(name, message, status);
  throw (error as NodeJS.ErrnoException).code?.startsWith("E") ? unavailable(message) : error;
}

/** For signing a request as the role. */
export function roleCredentials(
  { auth, directory, location: { accountId } }: LocationContext & InstallContext,
  { roleArn, sessionName, assumedBy }: ActingRole,
): () => Promise<SessionCredentials> {
  const role = roleArn === undefined ? undefined : { name: roleNameOf(roleArn), sessionName };
  return async () => {
    const namespaceUid = namespaceUidOf(await directory.holder(accountId));
    return startSession(auth, { accountId, seconds: SESSION_SECONDS, role, assumedBy, namespaceUid });
  };
}

/** What the service answers with an error is thrown as an AwsError. So is a lost connection, as a 503. */
export function roleClient<Client>(
  context: LocationContext & InstallContext,
  { once, ...role }: ActingRole,
  Class: RoleClientClass<Client>,
): Client {
  const [{ endpoint }, { region }, credentials] = [context, context.location, roleCredentials(context, role)];
  const client = new Class({ ...FIXED_CONFIG, endpoint, region, credentials, requestHandler });
  const { middlewareStack } = client as { middlewareStack: MiddlewareStack<object, object> };
  middlewareStack.add((next) => (args) => next(args).catch(rethrowAsAwsError), { step: "initialize" });
  middlewareStack.add(
    (next) => (args) => {
      if (once !== undefined) (args.request as HttpRequest).headers[ONCE_HEADER] = once;
      return next(args);
    },
    { step: "build" },
  );
  return client;
}
