// The types that pods and volumes can stand behind.
import { ecsWorkloads } from "../services/ecs/workloads.js";
import { efsWorkloads } from "../services/efs/workloads.js";
import { cacheWorkloads } from "../services/elasticache/workloads.js";
import { rdsWorkloads } from "../services/rds/workloads.js";
import { redshiftWorkloads } from "../services/redshift/workloads.js";
import type { Workload } from "./workload.js";

export const WORKLOAD_TYPES = new Map<string, Workload>(
  Object.entries({ ...cacheWorkloads, ...ecsWorkloads, ...efsWorkloads, ...rdsWorkloads, ...redshiftWorkloads }),
);
