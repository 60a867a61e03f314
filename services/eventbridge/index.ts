// EventBridge's rules and the Scheduler's schedules are stored in the backend. The gateway matches events, waits for
// schedules and delivers to their targets.
import type { Service } from "../../api-gateway/service.js";
import { checkScheduleRoles, eventsAccess, schedulerAccess } from "./access.js";
import { hideConnectionSecrets } from "./connection-secrets.js";
import { withoutForeignBuses } from "./other-accounts.js";
import { routeEvents } from "./put-events.js";
import { replayJob, startReplays } from "./replays.js";
import { scheduleJob, startRuleSchedules, startSchedules } from "./schedules.js";
import { noteStatusListeners } from "./status-listeners.js";
import { targetDeliveryJob } from "./target-deliveries.js";

export const eventBridge: Service = {
  apis: {
    events: {
      interceptors: [routeEvents, startRuleSchedules, startReplays, noteStatusListeners, hideConnectionSecrets],
      forAccountGuard: withoutForeignBuses,
    },
    scheduler: { interceptors: [checkScheduleRoles, startSchedules] },
  },
  access: { events: eventsAccess, scheduler: schedulerAccess },
  jobKinds: [scheduleJob, targetDeliveryJob, replayJob],
};
