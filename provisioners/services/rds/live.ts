import type { DBProxyTarget, Parameter, RDS, TargetType } from "@aws-sdk/client-rds";
import { asMap, asText, textsIn } from "../../../common/values.js";
import { changedExcept } from "../../backend/changes.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";
import { rds, TAG_CALLS } from "./api.js";
import { DBCluster, DBInstance } from "./live-databases.js";

const DBSubnetGroup = declare(rds, {
  read: async ({ api, id }) => (await api.describeDBSubnetGroups({ DBSubnetGroupName: id })).DBSubnetGroups?.[0],
  reads: { SubnetIds: ({ current }) => current.Subnets?.map(({ SubnetIdentifier }) => SubnetIdentifier) },
  list: (api) => valuesOf(api, "describeDBSubnetGroups", "DBSubnetGroups", "DBSubnetGroupName"),
  create: ({ send, resource }) => send("createDBSubnetGroup", { DBSubnetGroupName: resource.name }),
  // moto's ModifyDBSubnetGroup loses the group.
  recreateOn: "any change",
  delete: ({ api, id }) => api.deleteDBSubnetGroup({ DBSubnetGroupName: id }),
  taggedAs: ({ resource, id }) => ({ ResourceName: resource.arnOf("rds", `subgrp:${id}`) }),
  tagCalls: TAG_CALLS,
});

function parametersOf({ properties }: ApiContext<RDS>): Parameter[] {
  return Object.entries(asMap(properties.Parameters)).map(([ParameterName, value]) => ({
    ParameterName,
    ParameterValue: asText(value),
    ApplyMethod: "pending-reboot",
  }));
}

function valuesIn({ Parameters = [] }: { Parameters?: Parameter[] }): object {
  return Object.fromEntries(
    Parameters.map(({ ParameterName = "", ParameterValue }) => [ParameterName, ParameterValue]),
  );
}

/** RDS has a parameter group of its own for each family. */
const isOwn = (name: string): boolean => !name.startsWith("default.");

const FAMILY = { rename: { DBParameterGroupFamily: "Family" } };

const DBParameterGroup = declare(rds, {
  read: async ({ api, id }) =>
    (await api.describeDBParameterGroups({ DBParameterGroupName: id })).DBParameterGroups?.[0],
  reads: {
    Parameters: async ({ api, id }) =>
      valuesIn(await api.describeDBParameters({ DBParameterGroupName: id, Source: "user" })),
  },
  list: async (api) =>
    (await valuesOf(api, "describeDBParameterGroups", "DBParameterGroups", "DBParameterGroupName")).filter(isOwn),
  aliases: { Family: ["DBParameterGroupFamily"] },
  create: ({ send, resource }) => send("createDBParameterGroup", { DBParameterGroupName: resource.name }, FAMILY),
  async configure(change) {
    const Parameters = parametersOf(change);
    if (Parameters.length > 0) await change.api.modifyDBParameterGroup({ DBParameterGroupName: change.id, Parameters });
  },
  // moto cannot reset a parameter.
  recreateOn: ["Parameters"],
  delete: ({ api, id }) => api.deleteDBParameterGroup({ DBParameterGroupName: id }),
  taggedAs: ({ current }) => ({ ResourceName: current.DBParameterGroupArn }),
  tagCalls: TAG_CALLS,
  applies: ["Parameters"],
});

const DBClusterParameterGroup = declare(rds, {
  read: async ({ api, id }) =>
    (await api.describeDBClusterParameterGroups({ DBClusterParameterGroupName: id })).DBClusterParameterGroups?.[0],
  reads: {
    Parameters: async ({ api, id }) =>
      valuesIn(await api.describeDBClusterParameters({ DBClusterParameterGroupName: id, Source: "user" })),
  },
  list: async (api) =>
    (
      await valuesOf(api, "describeDBClusterParameterGroups", "DBClusterParameterGroups", "DBClusterParameterGroupName")
    ).filter(isOwn),
  aliases: { Family: ["DBParameterGroupFamily"] },
  create: ({ send, resource }) =>
    send("createDBClusterParameterGroup", { DBClusterParameterGroupName: resource.name }, FAMILY),
  async configure(change) {
    const Parameters = parametersOf(change);
    if (Parameters.length > 0)
      await change.api.modifyDBClusterParameterGroup({ DBClusterParameterGroupName: change.id, Parameters });
  },
  recreateOn: ["Parameters"],
  delete: ({ api, id }) => api.deleteDBClusterParameterGroup({ DBClusterParameterGroupName: id }),
  taggedAs: ({ current }) => ({ ResourceName: current.DBClusterParameterGroupArn }),
  tagCalls: TAG_CALLS,
  applies: ["Parameters"],
});

const DBProxy = declare(rds, {
  read: async ({ api, id }) => (await api.describeDBProxies({ DBProxyName: id })).DBProxies?.[0],
  list: (api) => valuesOf(api, "describeDBProxies", "DBProxies", "DBProxyName"),
  create: ({ send }) => send("createDBProxy"),
  async update(change) {
    if (!changedExcept(change, "Tags")) return;
    await change.send("modifyDBProxy", {}, { rename: { SecurityGroups: "VpcSecurityGroupIds" } });
  },
  defaults: { DebugLogging: false, IdleClientTimeout: 1800, RequireTLS: false },
  keptWhenDropped: ["Auth", "DefaultAuthScheme"],
  delete: ({ api, id }) => api.deleteDBProxy({ DBProxyName: id }),
  taggedAs: ({ current }) => ({ ResourceName: current.DBProxyArn }),
  tagCalls: TAG_CALLS,
  attributes: ({ current: { DBProxyArn, Endpoint, VpcId } }) => ({ DBProxyArn, Endpoint, VpcId }),
  note: () => "The backend lists this proxy, but nothing answers at its endpoint.",
  limits: "Nothing answers at its endpoint.",
});

const targetsOf =
  (type: TargetType) =>
  ({ current }: { current: { targets: DBProxyTarget[] } }): unknown =>
    current.targets.filter(({ Type }) => Type === type).map(({ RdsResourceId }) => RdsResourceId);

const DBProxyTargetGroup = declare(rds, {
  async read({ api, text }) {
    const proxy = { DBProxyName: text("DBProxyName"), TargetGroupName: "default" };
    await api.describeDBProxies({ DBProxyName: proxy.DBProxyName });
    const [{ TargetGroups }, { Targets = [] }] = await Promise.all([
      api.describeDBProxyTargetGroups(proxy),
      api.describeDBProxyTargets(proxy),
    ]);
    const [{ TargetGroupArn: arn, ConnectionPoolConfig } = {}] = TargetGroups ?? [];
    return { arn, targets: Targets, ConnectionPoolConfigurationInfo: ConnectionPoolConfig };
  },
  isInEffect: ({ targets }) => targets.length > 0,
  // A proxy always has its default target group, so there is no conflict to find. This type only configures the group.
  find: () => Promise.resolve([]),
  reads: { DBClusterIdentifiers: targetsOf("TRACKED_CLUSTER"), DBInstanceIdentifiers: targetsOf("RDS_INSTANCE") },
  discover: (api) =>
    under(valuesOf(api, "describeDBProxies", "DBProxies", "DBProxyName"), async (DBProxyName) =>
      (await every(api, "describeDBProxyTargetGroups", "TargetGroups", { DBProxyName })).map(
        ({ TargetGroupArn = "", TargetGroupName }) => ({
          identifier: TargetGroupArn,
          properties: { DBProxyName, TargetGroupName },
        }),
      ),
    ),
  async create({ send }) {
    // moto crashes on the target groups of a proxy that does not exist.
    await send("describeDBProxies");
    return (await send("describeDBProxyTargetGroups")).TargetGroups?.[0]?.TargetGroupArn;
  },
  async configure({ send, properties, current, changed }) {
    if (changed("ConnectionPoolConfigurationInfo")) {
      await send(
        "modifyDBProxyTargetGroup",
        {},
        { rename: { ConnectionPoolConfig: "ConnectionPoolConfigurationInfo" } },
      );
    }
    const actual = current.targets.map(({ RdsResourceId = "" }) => RdsResourceId);
    const lists = ["DBClusterIdentifiers", "DBInstanceIdentifiers"].map((name) => textsIn(properties[name]));
    const surplus = actual.filter((id) => !lists.flat().includes(id));
    if (surplus.length > 0)
      await send("deregisterDBProxyTargets", { DBClusterIdentifiers: surplus, DBInstanceIdentifiers: surplus });
    const [DBClusterIdentifiers = [], DBInstanceIdentifiers = []] = lists.map((ids) =>
      ids.filter((id) => !actual.includes(id)),
    );
    if (DBClusterIdentifiers.length + DBInstanceIdentifiers.length > 0)
      await send("registerDBProxyTargets", { DBClusterIdentifiers, DBInstanceIdentifiers });
  },
  delete: ({ send }) => send("deregisterDBProxyTargets"),
  tags: {
    add: ({ api, ifSupported, id: ResourceName }, tags) =>
      ifSupported("Tags", api.addTagsToResource({ ResourceName, Tags: toTagList(tags) }), "InvalidParameterValue"),
    remove: ({ api, ifSupported, id: ResourceName }, TagKeys) =>
      ifSupported("Tags", api.removeTagsFromResource({ ResourceName, TagKeys }), "InvalidParameterValue"),
    list: async ({ api, id: ResourceName }) => (await api.listTagsForResource({ ResourceName })).TagList,
  },
  attributes: ({ current }) => ({ TargetGroupArn: current.arn }),
  applies: ["DBClusterIdentifiers", "DBInstanceIdentifiers", "DBProxyName"],
});

export const rdsTypes = {
  DBCluster,
  DBClusterParameterGroup,
  DBInstance,
  DBParameterGroup,
  DBProxy,
  DBProxyTargetGroup,
  DBSubnetGroup,
};
