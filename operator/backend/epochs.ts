// Notices that a backend has lost its state, and has its resources made again before any task goes on.
import { backendFor, EPOCH_PATH, NO_BACKENDS } from "../../crds/backends.js";
import type { CloudResource } from "../../crds/schemas/cloud-resource.js";
import { BACKEND_TYPES } from "../../provisioners/backend/types.js";
import type { Cluster } from "../cluster.js";
import { restore } from "./restore.js";

const POLL_MS = 2000;
const TIMEOUT_MS = 30_000;

/** It stays the same object until something has had to be restored. */
interface Settled {
  epoch: string;
}

interface Watch {
  origin: string;
  /** One of the services that it stands behind. */
  service: string;
  settled?: Settled;
  /** The look that has been asked for and has not begun, which later callers share. */
  next?: Promise<Settled>;
  /** That look is to go through the resources even if the epoch is the same. */
  thorough?: boolean;
  last: Promise<unknown>;
}

export class Epochs {
  private readonly watches = new Map<string, Watch>();
  private timer?: NodeJS.Timeout;
  private stopped = false;

  /** A function, because the cluster has this among its parts. */
  constructor(private readonly clusterOf: () => Cluster) {}

  private get cluster(): Cluster {
    return this.clusterOf();
  }

  /** A backend has no watch to offer, so it is polled, but only while it holds something of ours. */
  start(): void {
    if (![...(this.cluster.connection.backends?.values() ?? [])].some(Boolean)) return;
    this.timer = setInterval(() => {
      this.settleAll().catch((error: unknown) => this.cluster.log.debug({ err: error }, "the backend is away"));
    }, POLL_MS);
  }

  /** Resolves once the resource's backend has back all that it had lost. Undefined in another tier. */
  settle({ spec, status }: CloudResource, { thorough = false } = {}): Promise<Settled | undefined> {
    const watch = (status?.tier ?? "backend") === "backend" || status?.inBackend ? this.watchFor(spec.type) : undefined;
    return watch ? this.ask(watch, thorough) : Promise.resolve(undefined);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.timer);
    await Promise.all([...this.watches.values()].map(({ last }) => last));
  }

  private async settleAll(): Promise<void> {
    const types = new Set(this.cluster.resources.all().flatMap(({ spec, status }) => (status?.epoch ? spec.type : [])));
    const watches = new Set([...types].flatMap((type) => this.watchFor(type) ?? []));
    await Promise.all([...watches].map((watch) => this.ask(watch, true)));
  }

  private watchFor(type: string): Watch | undefined {
    const service = BACKEND_TYPES.get(type)?.signingName;
    const origin = service && backendFor(this.cluster.connection.backends ?? NO_BACKENDS, service);
    if (!origin) return undefined;
    const watch = this.watches.get(origin) ?? { origin, service, last: Promise.resolve() };
    this.watches.set(origin, watch);
    return watch;
  }

  private ask(watch: Watch, thorough: boolean): Promise<Settled> {
    watch.thorough ||= thorough;
    if (watch.next) return watch.next;
    watch.next = watch.last.then(() => this.look(watch));
    watch.last = watch.next.catch(() => undefined);
    return watch.next;
  }

  private async look(watch: Watch): Promise<Settled> {
    const { thorough, settled } = watch;
    Object.assign(watch, { next: undefined, thorough: false });
    const url = new URL(EPOCH_PATH + watch.service, this.cluster.connection.endpoint);
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const epoch = await response.text();
    if (!response.ok) throw new Error(epoch);
    if (epoch === settled?.epoch && !thorough) return settled;
    const stale = this.cluster.resources
      .all()
      .filter(({ spec, status }) => status?.epoch && status.epoch !== epoch && this.watchFor(spec.type) === watch);
    const restored = await restore(this.cluster, stale, epoch, () => this.stopped);
    watch.settled = epoch === settled?.epoch && !restored ? settled : { epoch };
    return watch.settled;
  }
}
