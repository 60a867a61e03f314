import type { RoutingConfigurationListItem, SFN } from "@aws-sdk/client-sfn";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { handlerError } from "../../live/errors.js";
import { under, valuesOf } from "../../live/listing.js";
import { states } from "./api.js";

const machineOf = (qualifiedArn = ""): string => qualifiedArn.split(":").slice(0, 7).join(":");

const machineArns = (api: SFN): Promise<string[]> =>
  valuesOf(api, "listStateMachines", "stateMachines", "stateMachineArn");

export const StateMachineVersion = declare(states, {
  async read({ api, id }) {
    const version = await api.describeStateMachine({ stateMachineArn: id });
    return {
      ...version,
      stateMachineArn: machineOf(id),
      Arn: id,
      StateMachineRevisionId: version.revisionId ?? "INITIAL",
    };
  },
  /** A revision has only one version. */
  async find({ api, text }) {
    const stateMachineArn = text("StateMachineArn");
    const [newest] =
      (await api.listStateMachineVersions({ stateMachineArn, maxResults: 1 })).stateMachineVersions ?? [];
    if (!newest) return [];
    const arns = [stateMachineArn, newest.stateMachineVersionArn];
    const [machine, version] = await Promise.all(arns.map((arn) => api.describeStateMachine({ stateMachineArn: arn })));
    return machine?.revisionId === version?.revisionId ? [newest.stateMachineVersionArn] : [];
  },
  list: (api) =>
    under(machineArns(api), (stateMachineArn) =>
      valuesOf(api, "listStateMachineVersions", "stateMachineVersions", "stateMachineVersionArn", { stateMachineArn }),
    ),
  create: async ({ send }) =>
    (await send("publishStateMachineVersion", {}, { rename: { revisionId: "StateMachineRevisionId" } }))
      .stateMachineVersionArn,
  delete: ({ api, id }) => api.deleteStateMachineVersion({ stateMachineVersionArn: id }),
  attributes: ({ id }) => ({ Arn: id }),
});

/** A gradual deployment is at its end at once. */
function routesOf({ properties, text }: ApiContext<SFN>): RoutingConfigurationListItem[] {
  const deployed = text("DeploymentPreference.StateMachineVersionArn");
  if ((deployed === undefined) === (properties.RoutingConfiguration === undefined))
    throw handlerError(
      "Exactly one of RoutingConfiguration and DeploymentPreference must be specified.",
      "InvalidRequest",
    );
  if (deployed !== undefined) return [{ stateMachineVersionArn: deployed, weight: 100 }];
  return objectsIn(properties.RoutingConfiguration).map((route) => ({
    stateMachineVersionArn: textAt(route, "StateMachineVersionArn"),
    weight: Number(route.Weight),
  }));
}

export const StateMachineAlias = declare(states, {
  read: async ({ api, id }) => ({
    ...(await api.describeStateMachineAlias({ stateMachineAliasArn: id })),
    stateMachineArn: machineOf(id),
  }),
  async find(context) {
    const stateMachineArn = machineOf(routesOf(context)[0]?.stateMachineVersionArn);
    const arns = await allPages(async (nextToken) => {
      const page = await context.api.listStateMachineAliases({ stateMachineArn, nextToken });
      return [page.stateMachineAliases?.map(({ stateMachineAliasArn }) => stateMachineAliasArn), page.nextToken];
    });
    return arns.filter((arn) => arn === `${stateMachineArn}:${context.resource.name}`);
  },
  list: (api) =>
    under(machineArns(api), (stateMachineArn) =>
      valuesOf(api, "listStateMachineAliases", "stateMachineAliases", "stateMachineAliasArn", { stateMachineArn }),
    ),
  create: async (context) =>
    (
      await context.send("createStateMachineAlias", {
        name: context.resource.name,
        routingConfiguration: routesOf(context),
      })
    ).stateMachineAliasArn,
  update: (change) =>
    change.send("updateStateMachineAlias", { stateMachineAliasArn: change.id, routingConfiguration: routesOf(change) }),
  delete: ({ api, id }) => api.deleteStateMachineAlias({ stateMachineAliasArn: id }),
  attributes: ({ id }) => ({ Arn: id }),
  defaults: { Description: "" },
  applies: ["DeploymentPreference", "Name", "RoutingConfiguration"],
  accepts: ["DeploymentPreference", "StateMachineArn"],
  note: ({ text }) =>
    (text("DeploymentPreference.Type") ?? "ALL_AT_ONCE") === "ALL_AT_ONCE" && !text("DeploymentPreference.Alarms.0")
      ? undefined
      : "All traffic moves to the new version at once, and no alarm is watched.",
});
