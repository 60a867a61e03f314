import { leftoverChecks } from "../workloads/leftovers.js";

leftoverChecks();
