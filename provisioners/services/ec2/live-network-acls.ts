import type { EC2, NetworkAcl as Acl, NetworkAclAssociation } from "@aws-sdk/client-ec2";
import { isTrue } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { ec2, identifiedByTags, ownershipTags, where } from "./api.js";
import { dependencyViolation } from "./dependents.js";
import { listAclAssociations, listAclEntries } from "./listings.js";

const lists = identifiedByTags<Acl>(
  async (api, NetworkAclIds) => (await api.describeNetworkAcls({ NetworkAclIds })).NetworkAcls,
  (one) => one.NetworkAclId,
);

export const NetworkAcl = declare(ec2, {
  ...lists,
  create: async (context) =>
    (await context.send("createNetworkAcl", ownershipTags(context, "network-acl"))).NetworkAcl?.NetworkAclId,
  async delete({ api, id, current }) {
    if (current.Associations?.length) throw dependencyViolation("networkAcl", id);
    await api.deleteNetworkAcl({ NetworkAclId: id });
  },
});

const direction = ({ text }: ApiContext<EC2>): { Egress: boolean } => ({ Egress: isTrue(text("Egress")) });

export const NetworkAclEntry = declare(ec2, {
  async read(context) {
    const list = await lists.read({ ...context, id: context.text("NetworkAclId") ?? "" });
    return list?.Entries?.find(
      ({ RuleNumber, Egress }) =>
        String(RuleNumber) === context.text("RuleNumber") && Egress === direction(context).Egress,
    );
  },
  discover: listAclEntries,
  aliases: { Icmp: ["IcmpTypeCode"] },
  create: (context) => context.send("createNetworkAclEntry", direction(context), { rename: { IcmpTypeCode: "Icmp" } }),
  recreateOn: "any change",
  delete: (context) => context.send("deleteNetworkAclEntry", direction(context)),
  applies: ["Egress"],
});

type Association = NetworkAclAssociation & Pick<Acl, "VpcId">;

/** The subnet's network ACL association, of which there is always exactly one. */
async function associationOf({ api, text }: ApiContext<EC2>): Promise<Association | undefined> {
  const { NetworkAcls: [list] = [] } = await api.describeNetworkAcls(
    where({ "association.subnet-id": text("SubnetId") }),
  );
  const association = list?.Associations?.find(({ SubnetId }) => SubnetId === text("SubnetId"));
  return association && { ...association, VpcId: list?.VpcId, NetworkAclId: list?.NetworkAclId };
}

export const SubnetNetworkAclAssociation = declare(ec2, {
  async read(context) {
    const association = await associationOf(context);
    return association?.NetworkAclAssociationId === context.id ? association : undefined;
  },
  async find(context) {
    const association = await associationOf(context);
    return association?.NetworkAclId === context.text("NetworkAclId") ? [association?.NetworkAclAssociationId] : [];
  },
  allowsDuplicates: true,
  discover: listAclAssociations,
  async create(context) {
    await context.api.describeSubnets({ SubnetIds: [context.text("SubnetId") ?? ""] });
    const AssociationId = (await associationOf(context))?.NetworkAclAssociationId;
    return (await context.send("replaceNetworkAclAssociation", { AssociationId })).NewAssociationId;
  },
  async delete({ api, id, current }) {
    const { NetworkAcls } = await api.describeNetworkAcls(where({ "vpc-id": current.VpcId, default: "true" }));
    await api.replaceNetworkAclAssociation({ AssociationId: id, NetworkAclId: NetworkAcls?.[0]?.NetworkAclId });
  },
  applies: ["SubnetId"],
});
