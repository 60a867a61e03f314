import type { ServiceOverrides } from "../../registry/override.js";
import { clusterAttributes, clusterSnapshot, databaseHost, databaseNaming, groupNaming } from "../rds/databases.js";

const PORT = "8182";

export const neptune: ServiceOverrides = {
  DBCluster: {
    naming: databaseNaming,
    snapshot: clusterSnapshot,
    attributes: (r) => ({ ...clusterAttributes(r, "neptune"), Port: r.text("DBPort", PORT) }),
  },
  DBClusterParameterGroup: { naming: groupNaming },
  DBInstance: { naming: databaseNaming, attributes: (r) => ({ Endpoint: databaseHost(r, "neptune"), Port: PORT }) },
  DBParameterGroup: { naming: groupNaming },
  DBSubnetGroup: { naming: groupNaming },
};
