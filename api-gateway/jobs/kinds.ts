import { delivery } from "../deliveries/index.js";
import { ticking } from "../events/schedules.js";
import { eventInvocation } from "../lambda/events.js";
import { polling } from "../lambda/sources/polling.js";
import { execution } from "../states/execution.js";
import type { JobKind } from "./job.js";

/** A job of any other kind is left for a newer Stackyard. */
export const JOB_KINDS: JobKind<unknown>[] = [delivery, eventInvocation, execution, polling, ticking];
