import type { Batch, JobDefinition as Revision } from "@aws-sdk/client-batch";
import { isTrue, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";

const batch = service("batch", () => import("@aws-sdk/client-batch"), "Batch");

const NO_JOBS = "No jobs run.";

/** Templates write `State` in any case. */
const stateOf = ({ text }: ApiContext<Batch>): "DISABLED" | "ENABLED" =>
  text("State")?.toUpperCase() === "DISABLED" ? "DISABLED" : "ENABLED";

const ComputeEnvironment = declare(batch, {
  read: async ({ api, resource }) =>
    (await api.describeComputeEnvironments({ computeEnvironments: [resource.name] })).computeEnvironments?.[0],
  list: (api) => valuesOf(api, "describeComputeEnvironments", "computeEnvironments", "computeEnvironmentArn"),
  create: (context) =>
    context.send("createComputeEnvironment", {
      computeEnvironmentName: context.resource.name,
      state: stateOf(context),
      type: context.text("Type")?.toUpperCase() === "MANAGED" ? "MANAGED" : "UNMANAGED",
    }),
  update: (context) =>
    context.send(
      "updateComputeEnvironment",
      { computeEnvironment: context.id, state: stateOf(context) },
      { only: ["ComputeResources", "Context", "EcsSettings", "ServiceRole", "State", "UnmanagedvCpus"] },
    ),
  async configure({ send, id: computeEnvironment, changed }) {
    if (changed("UpdatePolicy"))
      await send("updateComputeEnvironment", { computeEnvironment }, { only: ["UpdatePolicy"] });
  },
  delete: ({ api, id }) => api.deleteComputeEnvironment({ computeEnvironment: id }),
  taggedAs: ({ id }) => id,
  defaults: { State: "ENABLED" },
  applies: ["State"],
  appliesOnCreate: ["Type"],
  accepts: ["ReplaceComputeEnvironment"],
  limits: NO_JOBS,
});

const JobQueue = declare(batch, {
  read: async ({ api, resource }) => (await api.describeJobQueues({ jobQueues: [resource.name] })).jobQueues?.[0],
  unavailable: ({ properties }) =>
    properties.ServiceEnvironmentOrder ? "The backend has no service environments." : undefined,
  list: (api) => valuesOf(api, "describeJobQueues", "jobQueues", "jobQueueArn"),
  create: (context) => context.send("createJobQueue", { jobQueueName: context.resource.name, state: stateOf(context) }),
  update: (context) => context.send("updateJobQueue", { jobQueue: context.id, state: stateOf(context) }),
  delete: ({ api, id }) => api.deleteJobQueue({ jobQueue: id }),
  taggedAs: ({ id }) => id,
  defaults: { JobStateTimeLimitActions: [], State: "ENABLED" },
  confirms: ["ServiceEnvironmentOrder"],
  keptWhenDropped: ["ComputeEnvironmentOrder", "SchedulingPolicyArn", "ServiceEnvironmentOrder"],
  applies: ["State"],
  limits: NO_JOBS,
});

async function activeRevisions({ api, resource }: ApiContext<Batch>): Promise<Revision[]> {
  const { jobDefinitions = [] } = await api.describeJobDefinitions({
    jobDefinitionName: resource.name,
    status: "ACTIVE",
  });
  return jobDefinitions;
}

const JobDefinition = declare(batch, {
  read: async (context) =>
    (await activeRevisions(context)).findLast(({ jobDefinitionArn }) =>
      [jobDefinitionArn, context.resource.name].includes(context.id),
    ),
  idOf: ({ current }) => current.jobDefinitionArn,
  find: async (context) => (await activeRevisions(context)).map(({ jobDefinitionArn }) => jobDefinitionArn),
  allowsDuplicates: true,
  translate: (properties) => ({ ...properties, Type: textAt(properties, "Type")?.toLowerCase() ?? null }),
  unavailable: ({ properties }) =>
    properties.EcsProperties ? "The backend cannot hold a job definition with `EcsProperties`." : undefined,
  list: (api) => valuesOf(api, "describeJobDefinitions", "jobDefinitions", "jobDefinitionName", { status: "ACTIVE" }),
  create: async ({ send, resource }) =>
    (await send("registerJobDefinition", { jobDefinitionName: resource.name })).jobDefinitionArn,
  // As on AWS, each update is a new revision.
  recreateOn: "any change",
  async delete(found) {
    const isUpdate = "previous" in found;
    if (isUpdate && isTrue(found.text("ResourceRetentionPolicy.SkipDeregisterOnUpdate"))) return;
    await found.api.deregisterJobDefinition({ jobDefinition: found.id });
  },
  taggedAs: ({ id }) => id,
  attributes: ({ id }) => ({ JobDefinitionArn: id }),
  accepts: ["ResourceRetentionPolicy"],
  limits: NO_JOBS,
});

export const batchTypes = { ComputeEnvironment, JobDefinition, JobQueue };
