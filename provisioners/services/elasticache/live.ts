import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";

const elastiCache = service("elasticache", () => import("@aws-sdk/client-elasticache"), "ElastiCache");

const TAG_CALLS = ["addTagsToResource", "removeTagsFromResource"] as const;
const NO_SERVER = "The backend lists this cache, but no server runs.";

const CacheCluster = declare(elastiCache, {
  async read({ api, id }) {
    const { CacheClusters: [cluster] = [] } = await api.describeCacheClusters({ CacheClusterId: id });
    // moto lists a deleted one for ever.
    return cluster?.CacheClusterStatus?.startsWith("delet") ? undefined : cluster;
  },
  isFussy: true,
  create: ({ send, resource }) =>
    send(
      "createCacheCluster",
      { CacheClusterId: resource.name, CacheSubnetGroupName: undefined },
      { rename: { SecurityGroupIds: "VpcSecurityGroupIds" } },
    ),
  delete: ({ api, id }) => api.deleteCacheCluster({ CacheClusterId: id }),
  taggedAs: ({ current }) => ({ ResourceName: current.ARN }),
  tagCalls: TAG_CALLS,
  handles: ["CacheSubnetGroupName"],
  note: () => NO_SERVER,
  limits: "No server runs. An update applies only `Tags`.",
});

export const elastiCacheTypes = { CacheCluster };
