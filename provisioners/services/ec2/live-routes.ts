import type { EC2, RouteTable as Table } from "@aws-sdk/client-ec2";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { refused } from "../../live/errors.js";
import { afterLast } from "../../registry/rules.js";
import { ec2, identifiedByTags, ownershipTags, where } from "./api.js";
import { listRoutes, listTableAssociations } from "./listings.js";

const DESTINATIONS = ["DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId"] as const;

const tables = identifiedByTags<Table>(
  async (api, RouteTableIds) => (await api.describeRouteTables({ RouteTableIds })).RouteTables,
  (one) => one.RouteTableId,
);

export const RouteTable = declare(ec2, {
  ...tables,
  create: async (context) =>
    (await context.send("createRouteTable", ownershipTags(context, "route-table"))).RouteTable?.RouteTableId,
  delete: ({ api, id }) => api.deleteRouteTable({ RouteTableId: id }),
});

export const Route = declare(ec2, {
  async read(context) {
    const table = await tables.read({ ...context, id: context.text("RouteTableId") ?? "" });
    return table?.Routes?.find((route) => DESTINATIONS.some((name) => route[name] === afterLast("|", context.id)));
  },
  list: listRoutes,
  create: ({ send }) => send("createRoute"),
  // moto's ReplaceRoute keeps a target of another kind.
  recreateOn: "any change",
  delete: ({ send }) => send("deleteRoute"),
  // The backend has no such targets.
  confirms: ["CoreNetworkArn", "LocalGatewayId", "OdbNetworkArn"],
});

async function associationsOf({ api, text }: ApiContext<EC2>): Promise<NonNullable<Table["Associations"]>> {
  const { RouteTables = [] } = await api.describeRouteTables(where({ "association.subnet-id": text("SubnetId") }));
  return RouteTables.flatMap(({ RouteTableId, Associations = [] }) =>
    Associations.map((one) => ({ ...one, RouteTableId })),
  ).filter(({ SubnetId }) => SubnetId === text("SubnetId"));
}

export const SubnetRouteTableAssociation = declare(ec2, {
  read: async (context) => (await associationsOf(context)).find((one) => one.RouteTableAssociationId === context.id),
  find: async (context) =>
    (await associationsOf(context))
      .filter((one) => one.RouteTableId === context.text("RouteTableId"))
      .map((one) => one.RouteTableAssociationId),
  discover: listTableAssociations,
  async create(context) {
    const [{ RouteTableAssociationId: AssociationId, RouteTableId: tableNow } = {}] = await associationsOf(context);
    const RouteTableId = context.text("RouteTableId");
    if (!AssociationId || tableNow === RouteTableId) return (await context.send("associateRouteTable")).AssociationId;
    // A subnet has only one association. If it is another CloudResource's, this is its replacement and takes over.
    if (context.target.records?.isIdOfAnother(AssociationId)) {
      return (await context.api.replaceRouteTableAssociation({ AssociationId, RouteTableId })).NewAssociationId;
    }
    throw refused(
      "Resource.AlreadyAssociated",
      `the specified association for route table ${RouteTableId ?? ""} conflicts with an existing association`,
    );
  },
  delete: ({ api, id }) => api.disassociateRouteTable({ AssociationId: id }),
  applies: ["RouteTableId", "SubnetId"],
});
