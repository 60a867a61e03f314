import { delivery } from "../deliveries/index.js";
import { eventInvocation } from "../lambda/events.js";
import { execution } from "../states/execution.js";
import type { JobKind } from "./job.js";

/** A job of any other kind is left for a newer Stackyard. */
export const JOB_KINDS: JobKind<unknown>[] = [delivery, eventInvocation, execution];
