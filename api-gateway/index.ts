// Starts the gateway: an HTTP server for CloudFormation's API and the services that it is given, and their job queue.
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import express, { type Express } from "express";
import { AccountDirectory } from "../crds/account-directory.js";
import { clusterUidOf } from "../crds/accounts.js";
import { type Backends, NO_BACKENDS, ownBackendIn, RUN_ID_PATH } from "../crds/backends.js";
import { OPEN } from "../crds/credentials/auth.js";
import { SELF_CHECK_SERVICE } from "../crds/credentials/self-check.js";
import { EXTENSIONS_SERVICE } from "../crds/extension-calls.js";
import type { AccountSettings } from "../crds/settings.js";
import type { HiddenValueStore } from "../crds/stores/hidden-values.js";
import { openStores } from "../crds/stores/index.js";
import { endAccounts } from "./accounts/ending.js";
import { Accounts } from "./accounts/open.js";
import { transferRoutes } from "./accounts/transfer.js";
import { Forwarder } from "./backend/forwarder.js";
import { OwnBackend } from "./backend/own-backend.js";
import { Restores, type SigningNameOf } from "./backend/restores.js";
import { serveRunId } from "./backend/run-id.js";
import { serveCallback } from "./callbacks/index.js";
import { cloudFormationAccess } from "./cloudformation/access.js";
import { cloudFormation } from "./cloudformation/index.js";
import { consoleApi } from "./console/api.js";
import { consolePage } from "./console/page.js";
import { delivery } from "./deliveries/index.js";
import { extensionCalls } from "./extensions/calls.js";
import { HOOK_PAYLOAD_PATH, serveHookPayload } from "./extensions/hook-payloads.js";
import { registration } from "./extensions/registration.js";
import { reportHealth } from "./health-metrics.js";
import { HostIndex, placeByHost, placeByOutput } from "./hosted/host-names.js";
import type { AccessRules } from "./iam/calls.js";
import { selfCheck } from "./iam/self-check.js";
import { IamState } from "./iam/state.js";
import { openJobQueue } from "./jobs/index.js";
import type { JobQueue } from "./jobs/queue.js";
import { listen } from "./listen.js";
import { Peers } from "./peers/index.js";
import type { Ports } from "./ports.js";
import { isQueryRequest } from "./protocols/query/handler.js";
import { serveReadiness } from "./readiness.js";
import { sweepExpiredRecords } from "./records/expiry.js";
import type { OpenContext, RequestContext } from "./request-context.js";
import { sandboxResponses } from "./sandbox.js";
import { type Gateway, lastResort, serveAwsRequest } from "./serve.js";
import { apisOf, type RouteHost, type Service, type ServiceOptions } from "./service.js";
import { StorageQuota } from "./storage/quota.js";

/** How long a stopping gateway lets its jobs run on. */
const JOB_GRACE_MS = 10_000;

export interface GatewayOptions extends ServiceOptions {
  settings: AccountSettings;
  host: string;
  port: number;
  services: Service[];
  /** The gateway's own DNS names. */
  hostNames: string[];
  backends?: Backends;
  signingNameOf: SigningNameOf;
  /** The URL at which functions reach the gateway. By default, its port on loopback. */
  endpoint?: string;
  /** The URL at which it is reached from outside the cluster. */
  publicUrl?: string;
  /** The hosts that API destinations and topics may call, in place of the mode's default. */
  outboundHosts?: string[];
}

/** What the gateway serves whatever services it is given. */
const CORE: Service = {
  apis: {
    cloudformation: { handler: cloudFormation, recognizesUnsigned: isQueryRequest },
    stackyard: { handler: consoleApi },
    [SELF_CHECK_SERVICE]: { handler: selfCheck },
    [EXTENSIONS_SERVICE]: { handler: extensionCalls },
  },
  access: { cloudformation: cloudFormationAccess },
  jobKinds: [delivery, registration],
};

interface AppParts {
  services: Service[];
  ownBackend: OwnBackend | undefined;
  hiddenValues: HiddenValueStore;
  hosts: HostIndex;
  jobs: JobQueue;
  quota: StorageQuota;
  peers: Peers;
}

function hostOf({ log, openContext, stopping: signal }: Gateway): RouteHost {
  return {
    log,
    open: (location, service) =>
      openContext({ location, principal: { kind: "anonymous" }, action: { service }, log, signal }),
  };
}

function createApp(
  gateway: Gateway,
  { services, ownBackend, hiddenValues, hosts, jobs, quota, peers }: AppParts,
): Express {
  const { client, log, auth, backends, directory } = gateway;
  const app = express().disable("x-powered-by").disable("etag");
  const host = hostOf(gateway);
  app.use(sandboxResponses, placeByHost(gateway, hosts), placeByOutput(hosts));
  app.use(peers.route);
  for (const service of services) if (service.routes) app.use(service.routes(host));

  // A signed request for these paths is for a bucket of that name.
  const unsigned = express.Router();
  unsigned.get("/healthz", (_request, response) => void response.type("text").send("ok\n"));
  unsigned.get("/readyz", (_request, response) => serveReadiness({ client, backends, ownBackend }, response));
  unsigned.use(transferRoutes({ directory, ownBackend, services, jobs, quota }));
  unsigned.get(`${RUN_ID_PATH}:service`, (request, response) => serveRunId(backends, log, request, response));
  unsigned.get(`${HOOK_PAYLOAD_PATH}/:namespace/:name`, (request, response) =>
    serveHookPayload(gateway, request, response),
  );
  unsigned.put("/_stackyard/*path", (request, response) => serveCallback(client, hiddenValues, log, request, response));
  unsigned.use(consolePage(auth));
  app.use((request, response, next) => (request.headers.authorization ? next() : unsigned(request, response, next)));

  app.use((request, response) => serveAwsRequest(gateway, request, response));
  return app.use(lastResort(log));
}

export async function startGateway(options: GatewayOptions): Promise<{ port: number; stop(): Promise<void> }> {
  const { client, log, hostNames, publicUrl, outboundHosts, auth = OPEN, backends = NO_BACKENDS } = options;
  const services = [...options.services, CORE];
  const apis = apisOf(services);
  const ports = services.reduce<Ports<RequestContext>>((all, service) => ({ ...all, ...service.ports }), {});
  const stores = openStores(client);
  const clusterUid = await clusterUidOf(client);
  const ownMoto = ownBackendIn(backends);
  const ownBackend = ownMoto && new OwnBackend(ownMoto, clusterUid, options);
  const directory = new AccountDirectory(client, auth.mode, log);
  await directory.start();
  const accounts = new Accounts(client, directory, options.settings);
  const restores = new Restores(client, backends, options.signingNameOf);
  const forwarder = new Forwarder({ apis, accounts, restores, ownBackend, clusterUid });
  const counted = [ownBackend, ...services.map(({ files }) => files)].filter((store) => store !== undefined);
  const quota = new StorageQuota(options, counted);
  const peers = new Peers(options.dataDir, log);
  const access = services.reduce<Record<string, AccessRules>>((all, service) => ({ ...all, ...service.access }), {});
  const iam = new IamState(options, access);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  const openContext: OpenContext = async ({ requestId = randomUUID(), ...seed }) => {
    const account = await accounts.open(seed.location.accountId, seed.signal);
    const install = { auth, directory, backends, endpoint: gateway.endpoint, publicUrl, outboundHosts };
    return { ...seed, ...stores, ...install, requestId, client, account, ports, forwarder, iam, quota, peers };
  };
  // The endpoint is filled in once the port is known.
  const gateway: Gateway = {
    client,
    auth,
    directory,
    backends,
    endpoint: "",
    publicUrl,
    apis,
    hostNames,
    openContext,
    log,
    stopping: stopping.signal,
  };
  const kinds = services.flatMap(({ jobKinds = [] }) => jobKinds);
  const jobs = openJobQueue({ client, namespaces: directory.namespaces, log, kinds }, openContext);
  const hosts = new HostIndex(client, log);
  await Promise.all([hosts.start(), iam.start()]);
  const app = createApp(gateway, {
    services,
    ownBackend,
    hiddenValues: stores.hiddenValues,
    hosts,
    jobs,
    quota,
    peers,
  });
  const server = await listen(app, options.host, options.port).catch((error: unknown) => {
    directory.stop();
    hosts.stop();
    iam.stop();
    throw error;
  });
  gateway.endpoint = options.endpoint ?? `http://127.0.0.1:${server.port}`;
  peers.start(options.host, server.port);

  await jobs.start();
  void endAccounts({ directory, ownBackend, services, quota, iam }, log, stopping.signal);
  void quota.maintain(directory, stopping.signal);
  reportHealth({ backends, ownBackend, directory, quota, dataDir: options.dataDir }, stopping.signal);
  sweepExpiredRecords(client, log, stopping.signal);
  for (const service of services) void service.maintain?.(stopping.signal, directory, hostOf(gateway));

  return {
    port: server.port,
    async stop() {
      // First, since the functions that jobs run still call the gateway.
      await Promise.all([jobs.stop(JOB_GRACE_MS), ...services.map(async (service) => service.stop?.())]);
      stopping.abort();
      directory.stop();
      hosts.stop();
      iam.stop();
      await Promise.all([server.close(), peers.stop()]);
    },
  };
}
