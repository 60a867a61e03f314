import type { GetScheduleOutput, Scheduler } from "@aws-sdk/client-scheduler";
import { isCallable } from "../../../common/sdk-services.js";
import { asText } from "../../../common/values.js";
import { DELIVERABLE, isDeliverable, universalTargetOf } from "../../../crds/event-targets.js";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { every, valuesOf } from "../../live/listing.js";

const scheduler = service("scheduler", () => import("@aws-sdk/client-scheduler"), "Scheduler");

const groupOf = ({ text }: ApiContext<Scheduler>): string => text("GroupName") ?? "default";

function whyIdle(targetArn: string): string | undefined {
  const universal = universalTargetOf(targetArn);
  if (!universal) return isDeliverable(targetArn) ? undefined : `It does not run. ${DELIVERABLE}`;
  return isCallable(universal.service)
    ? undefined
    : `It does not run. There is no SDK client for ${universal.service}.`;
}

const Schedule = declare(scheduler, {
  async read(context) {
    const find = (GroupName: string): Promise<GetScheduleOutput> =>
      context.api.getSchedule({ Name: context.id, GroupName });
    // While `GroupName` changes, the schedule is still in the old group, which its stored ARN names.
    const lastGroup = asText(context.storedAttributes.Arn)?.split("/")[1];
    return (lastGroup ? await unlessGone(find(lastGroup)) : undefined) ?? find(groupOf(context));
  },
  discover: async (api) =>
    (await every(api, "listSchedules", "Schedules")).map(({ Name = "", GroupName }) => ({
      identifier: Name,
      properties: { Name, GroupName },
    })),
  async create(context) {
    await context.api.getScheduleGroup({ Name: groupOf(context) });
    await context.send("createSchedule", { Name: context.resource.name });
  },
  update: ({ send, id, text }) =>
    send("updateSchedule", { Name: id, State: text("State") === "DISABLED" ? "DISABLED" : "ENABLED" }),
  updateResetsOmitted: true,
  recreateOn: ["GroupName"],
  delete: ({ api, id, current }) => api.deleteSchedule({ Name: id, GroupName: current.GroupName }),
  applies: ["State"],
  note: ({ text }) => whyIdle(text("Target.Arn") ?? ""),
  limits: `${DELIVERABLE} So are universal targets. It runs at the start of its time window.`,
});

const ScheduleGroup = declare(scheduler, {
  read: ({ api, id }) => api.getScheduleGroup({ Name: id }),
  list: async (api) =>
    (await valuesOf(api, "listScheduleGroups", "ScheduleGroups", "Name")).filter((name) => name !== "default"),
  create: ({ send, resource }) => send("createScheduleGroup", { Name: resource.name }),
  delete: ({ api, id }) => api.deleteScheduleGroup({ Name: id }),
  taggedAs: ({ current }) => current.Arn,
  attributes: ({ current }) => ({ State: current.State }),
});

export const schedulerTypes = { Schedule, ScheduleGroup };
