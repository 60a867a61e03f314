import type { ServiceOverrides } from "../../registry/override.js";
import { byName } from "../../registry/rules.js";
import { clusterAttributes, clusterSnapshot, databaseHost, databaseNaming, groupNaming } from "../rds/databases.js";

const PORT = "27017";

export const docDb: ServiceOverrides = {
  DBCluster: {
    naming: { ...databaseNaming, property: "DBClusterIdentifier" },
    replacement: { EngineVersion: "Never" },
    snapshot: clusterSnapshot,
    ref: byName,
    attributes: (r) => ({ ...clusterAttributes(r, "docdb"), Port: r.text("Port", PORT) }),
  },
  DBClusterParameterGroup: { naming: groupNaming },
  DBInstance: { naming: databaseNaming, attributes: (r) => ({ Endpoint: databaseHost(r, "docdb"), Port: PORT }) },
  DBSubnetGroup: { naming: groupNaming },
};
