import type { EC2, RouteTable as Table } from "@aws-sdk/client-ec2";
import type { Call } from "../../backend/call.js";
import { declare } from "../../backend/provisioner.js";
import { refused } from "../../live/errors.js";
import { afterLast } from "../../registry/rules.js";
import { ec2, marked, nameless, where } from "./api.js";

const DESTINATIONS = ["DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId"] as const;

const tables = nameless<Table>(
  async (api, RouteTableIds) => (await api.describeRouteTables({ RouteTableIds })).RouteTables,
  (one) => one.RouteTableId,
);

export const RouteTable = declare(ec2, {
  ...tables,
  create: async (call) => (await call.send("createRouteTable", marked(call, "route-table"))).RouteTable?.RouteTableId,
  delete: ({ api, id }) => api.deleteRouteTable({ RouteTableId: id }),
});

export const Route = declare(ec2, {
  async read(call) {
    const table = await tables.read({ ...call, id: call.text("RouteTableId") ?? "" });
    return table?.Routes?.find((route) => DESTINATIONS.some((name) => route[name] === afterLast("|", call.id)));
  },
  create: ({ send }) => send("createRoute"),
  // moto's ReplaceRoute keeps a target of another kind.
  remadeFor: "any change",
  delete: ({ send }) => send("deleteRoute"),
});

async function associationsOf({ api, text }: Call<EC2>): Promise<NonNullable<Table["Associations"]>> {
  const { RouteTables = [] } = await api.describeRouteTables(where({ "association.subnet-id": text("SubnetId") }));
  return RouteTables.flatMap(({ RouteTableId, Associations = [] }) =>
    Associations.map((one) => ({ ...one, RouteTableId })),
  ).filter(({ SubnetId }) => SubnetId === text("SubnetId"));
}

export const SubnetRouteTableAssociation = declare(ec2, {
  read: async (call) => (await associationsOf(call)).find((one) => one.RouteTableAssociationId === call.id),
  find: async (call) =>
    (await associationsOf(call))
      .filter((one) => one.RouteTableId === call.text("RouteTableId"))
      .map((one) => one.RouteTableAssociationId),
  async create(call) {
    const [{ RouteTableAssociationId: AssociationId, RouteTableId: tableNow } = {}] = await associationsOf(call);
    const RouteTableId = call.text("RouteTableId");
    if (!AssociationId || tableNow === RouteTableId) return (await call.send("associateRouteTable")).AssociationId;
    // A subnet has one, so a replacement takes its place.
    if (call.target.records?.claims(AssociationId)) {
      return (await call.api.replaceRouteTableAssociation({ AssociationId, RouteTableId })).NewAssociationId;
    }
    throw refused(
      "Resource.AlreadyAssociated",
      `the specified association for route table ${RouteTableId ?? ""} conflicts with an existing association`,
    );
  },
  delete: ({ api, id }) => api.disassociateRouteTable({ AssociationId: id }),
});
