import { keyOf, type KubeObject } from "../crds/kube/objects.js";
import { ChangeSetController } from "./change-sets/controller.js";
import { type OperatorOptions, watchCluster } from "./cluster.js";
import { collect, COLLECTION_INTERVAL_MS } from "./collector.js";
import { Registrar } from "./registrar.js";
import { ResourceControllers } from "./resources/controller.js";
import { StackController } from "./stacks/controller.js";
import { restoreFinalizers } from "./suspension.js";

export async function startOperator(options: OperatorOptions): Promise<{ stop(): Promise<void> }> {
  const cluster = watchCluster(options);
  const caches = [
    cluster.directory,
    cluster.stacks,
    cluster.changeSets,
    cluster.resources,
    cluster.faults,
    cluster.exports,
  ];
  const stopCaches = (): void => caches.forEach((cache) => cache.stop());
  // Every cache is full before any controller runs: a CloudResource missing from it would count as deleted.
  try {
    await Promise.all(caches.map((cache) => cache.start()));
    await Promise.all([restoreFinalizers(cluster.stacks), restoreFinalizers(cluster.resources)]);
  } catch (error) {
    stopCaches();
    throw error;
  }

  // What concerns the whole cluster falls to the operator that has the rest of the namespaces.
  const isMain = options.shard === undefined;
  const registrar = isMain ? new Registrar(cluster) : undefined;
  const stacks = new StackController(cluster);
  const changeSets = new ChangeSetController(cluster);
  const resources = new ResourceControllers(cluster);
  const enqueue = (wanted: (object: KubeObject) => boolean): void => {
    for (const stack of cluster.stacks.all().filter(wanted)) stacks.queue.add(keyOf(stack));
    for (const changeSet of cluster.changeSets.all().filter(wanted)) changeSets.queue.add(keyOf(changeSet));
    for (const resource of cluster.resources.all().filter(wanted)) resources.add(resource);
  };
  enqueue(() => true);
  cluster.epochs.start();
  cluster.shard.onGain((namespace) => enqueue(({ metadata }) => metadata.namespace === namespace));
  cluster.namespaces.onChange(({ metadata }) => {
    if (!metadata.deletionTimestamp) return;
    for (const stack of cluster.stacks.all())
      if (stack.metadata.namespace === metadata.name) stacks.queue.add(keyOf(stack));
  });
  const collector = setInterval(() => {
    if (isMain) collect(cluster).catch((error: unknown) => cluster.log.warn({ err: error }, "collection failed"));
  }, COLLECTION_INTERVAL_MS);

  return {
    async stop() {
      clearInterval(collector);
      cluster.transforms.stop();
      const parts = [cluster.epochs, registrar?.queue, stacks.queue, changeSets.queue, resources];
      await Promise.all(parts.map(async (part) => part?.stop()));
      stopCaches();
    },
  };
}
