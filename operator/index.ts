// Starts the operator: builds its context, fills the caches, and starts each controller with every existing object
// queued.
import type { CloudResource } from "../crds/schemas/cloud-resource.js";
import { keyOf } from "../kube/objects.js";
import { AccountController } from "./account-controller.js";
import { startAccountMaking } from "./account-making.js";
import { statusKeepers } from "./backups/status-keeper.js";
import { reportCensus } from "./census.js";
import { ChangeSetController } from "./change-sets/controller.js";
import { CredentialsController } from "./client-credentials.js";
import { ResourceRequestController } from "./cloud-control/controller.js";
import { collect, COLLECTION_INTERVAL_MS } from "./collector.js";
import { type OperatorOptions, createOperatorContext } from "./context.js";
import { DriftController } from "./drift/controller.js";
import { DriftSchedule } from "./drift/schedule.js";
import { generatedTemplateController, scanController } from "./generator/controllers.js";
import { HoldController } from "./holds.js";
import { OrganizationController } from "./organizations.js";
import { RefactorController } from "./refactors/controller.js";
import { ResourceControllers } from "./resources/controller.js";
import { moveToBuiltIn } from "./resources/moved-types.js";
import { WorkloadRepair } from "./resources/workload-repair.js";
import { StackSetController } from "./stack-sets/controller.js";
import { StackController } from "./stacks/controller.js";
import { LostStackController } from "./stacks/lost-stacks.js";
import { TaskAddresses } from "./task-addresses.js";

export async function startOperator(options: OperatorOptions): Promise<{ stop(): Promise<void> }> {
  const context = createOperatorContext(options);
  const inNamespaces = [
    context.stacks,
    context.changeSets,
    context.resources,
    context.faults,
    context.exports,
    context.detections,
    context.requests,
    context.refactors,
    context.stackSets,
    context.registryTypes,
    context.typeVersions,
    context.scans,
    context.generatedTemplates,
  ];
  const caches = [
    context.directory,
    context.organizations,
    context.origins,
    context.statusListeners,
    context.objectChanges,
    ...inNamespaces,
  ];
  const stopCaches = (): void => caches.forEach((cache) => cache.stop());
  // Every cache is full before any controller runs: a CloudResource missing from it would count as deleted.
  try {
    await Promise.all(caches.map((cache) => cache.start()));
  } catch (error) {
    stopCaches();
    throw error;
  }

  const repair = await new WorkloadRepair(context).start();
  const taskAddresses = await new TaskAddresses(context).start();
  // Cluster-wide work is done only by the main operator, the one without a `shard`.
  const isMain = options.shard === undefined;
  const accountMaking = isMain && !context.client.chosen ? await startAccountMaking(context, options) : undefined;
  const accountController = isMain ? new AccountController(context) : undefined;
  const organizations = isMain ? new OrganizationController(context) : undefined;
  const credentials = isMain ? new CredentialsController(context) : undefined;
  const controllers = [
    { objects: context.stacks, queue: new StackController(context).queue },
    { objects: context.changeSets, queue: new ChangeSetController(context).queue },
    { objects: context.detections, queue: new DriftController(context).queue },
    { objects: context.requests, queue: new ResourceRequestController(context).queue },
    { objects: context.refactors, queue: new RefactorController(context).queue },
    { objects: context.stackSets, queue: new StackSetController(context).queue },
    { objects: context.stacks, queue: new DriftSchedule(context).queue },
    { objects: context.scans, queue: scanController(context) },
    { objects: context.generatedTemplates, queue: generatedTemplateController(context) },
    ...statusKeepers(context),
  ];
  const resources = new ResourceControllers(context);
  const moves = moveToBuiltIn(context);
  const lostStacks = new LostStackController(context);
  const addResource = (resource: CloudResource): void => {
    resources.add(resource);
    moves.add(resource);
  };
  const enqueueIn = (namespace: string): void => {
    lostStacks.add(namespace);
    for (const { objects, queue } of controllers)
      for (const object of objects.inNamespace(namespace)) queue.add(keyOf(object));
    for (const resource of context.resources.inNamespace(namespace)) addResource(resource);
    repair.addIn(namespace);
  };
  for (const { objects, queue } of controllers) for (const object of objects.all()) queue.add(keyOf(object));
  for (const resource of context.resources.all()) addResource(resource);
  context.backendRuns.start();
  context.shard.onGain(enqueueIn);
  const holds = new HoldController(context, inNamespaces, enqueueIn);
  context.namespaces.onChange(({ metadata }) => {
    if (metadata.deletionTimestamp) enqueueIn(metadata.name);
  });
  const collector = setInterval(() => {
    if (isMain) collect(context).catch((error: unknown) => context.log.warn({ err: error }, "collection failed"));
  }, COLLECTION_INTERVAL_MS);

  const stopCensus = reportCensus(context, options.shard);

  return {
    async stop() {
      stopCensus();
      clearInterval(collector);
      context.transforms.stop();
      const parts = [
        context.backendRuns,
        holds.queue,
        lostStacks.queue,
        moves.queue,
        accountMaking,
        accountController?.queue,
        organizations?.queue,
        ...controllers.map(({ queue }) => queue),
        resources,
        repair,
        credentials,
        taskAddresses,
      ];
      await Promise.all(parts.map(async (part) => part?.stop()));
      stopCaches();
    },
  };
}
