// A NAT gateway's secondary addresses. A public gateway's are Elastic IPs, and a private one's are its subnet's.
import type { EC2, NatGateway, NatGatewayAddress } from "@aws-sdk/client-ec2";
import { textsIn } from "../../../common/values.js";
import type { Change, Declaration } from "../../backend/declaration.js";
import { refused } from "../../live/errors.js";

type NatChange = Change<EC2, NatGateway>;

const ADDRESSES = "SecondaryPrivateIpAddresses";
const ALLOCATIONS = "SecondaryAllocationIds";
const COUNT = "SecondaryPrivateIpAddressCount";
export const SECONDARIES = [ALLOCATIONS, COUNT, ADDRESSES];
export const ZONES = "AvailabilityZoneAddresses";

const addressesOf = ({ NatGatewayAddresses = [] }: NatGateway, isPrimary: boolean): NatGatewayAddress[] =>
  NatGatewayAddresses.filter(({ IsPrimary }) => IsPrimary === isPrimary);

export const NAT_READS: Declaration<EC2, NatGateway>["reads"] = {
  ConnectivityType: ({ current }) => (current.ConnectivityType === "private" ? "private" : "public"),
  PrivateIpAddress: ({ current }) => addressesOf(current, true)[0]?.PrivateIp,
  SecondaryAllocationIds: ({ current }) => addressesOf(current, false).map(({ AllocationId }) => AllocationId),
  SecondaryPrivateIpAddressCount: ({ current }) => addressesOf(current, false).length,
  SecondaryPrivateIpAddresses: ({ current }) => addressesOf(current, false).map(({ PrivateIp }) => PrivateIp),
};

/** Each Elastic IP goes with the private address in the same position, if the template gives one. */
async function setPublic({ api, id: NatGatewayId, properties, current }: NatChange): Promise<void> {
  const privateIps = textsIn(properties.SecondaryPrivateIpAddresses);
  const wanted = textsIn(properties.SecondaryAllocationIds).map((allocation, index) => ({
    allocation,
    ip: privateIps[index],
  }));
  const matches = (
    { AllocationId, PrivateIp }: NatGatewayAddress,
    { allocation, ip }: (typeof wanted)[number],
  ): boolean => AllocationId === allocation && (ip ?? PrivateIp) === PrivateIp;
  const actual = addressesOf(current, false);
  const extra = actual.filter((address) => !wanted.some((one) => matches(address, one)));
  const AssociationIds = extra.flatMap(({ AssociationId }) => AssociationId ?? []);
  if (AssociationIds.length > 0) await api.disassociateNatGatewayAddress({ NatGatewayId, AssociationIds });
  for (const { allocation, ip } of wanted.filter((one) => !actual.some((address) => matches(address, one)))) {
    const PrivateIpAddresses = ip === undefined ? undefined : [ip];
    await api.associateNatGatewayAddress({ NatGatewayId, AllocationIds: [allocation], PrivateIpAddresses });
  }
}

async function setPrivate({ api, id: NatGatewayId, properties, text, current }: NatChange): Promise<void> {
  const actual = addressesOf(current, false).flatMap(({ PrivateIp }) => PrivateIp ?? []);
  const count = Number(text("SecondaryPrivateIpAddressCount") ?? 0);
  const wanted = count > 0 ? actual.slice(0, count) : textsIn(properties.SecondaryPrivateIpAddresses);
  const [extra, lacking] = [actual.filter((ip) => !wanted.includes(ip)), wanted.filter((ip) => !actual.includes(ip))];
  if (extra.length > 0) await api.unassignPrivateNatGatewayAddress({ NatGatewayId, PrivateIpAddresses: extra });
  if (lacking.length > 0) await api.assignPrivateNatGatewayAddress({ NatGatewayId, PrivateIpAddresses: lacking });
  if (count > actual.length)
    await api.assignPrivateNatGatewayAddress({ NatGatewayId, PrivateIpAddressCount: count - actual.length });
}

/** Why EC2 would refuse the addresses that this change sets. */
function refusalOf({ properties, changed }: NatChange, isPrivate: boolean): string | undefined {
  const sets = (name: string): boolean => changed(name) && [properties[name] ?? []].flat().length > 0;
  if (sets(ZONES)) return `${ZONES} is only for a regional NAT gateway.`;
  if (isPrivate) return sets(ALLOCATIONS) ? `${ALLOCATIONS} is only for a public NAT gateway.` : undefined;
  if (sets(COUNT) && Number(properties[COUNT]) > 0) return `${COUNT} is only for a private NAT gateway.`;
  return sets(ADDRESSES) && textsIn(properties[ADDRESSES]).length > textsIn(properties[ALLOCATIONS]).length
    ? `A public NAT gateway needs one of ${ALLOCATIONS} for each of its ${ADDRESSES}.`
    : undefined;
}

export async function setSecondaryAddresses(change: NatChange): Promise<void> {
  const isPrivate = change.text("ConnectivityType") === "private";
  const refusal = refusalOf(change, isPrivate);
  if (refusal) throw refused("InvalidParameterCombination", refusal);
  const changed = SECONDARIES.filter((name) => change.changed(name));
  if (changed.length === 0) return;
  const request = isPrivate ? setPrivate(change) : setPublic(change);
  for (const name of changed) await change.ifSupported(name, request);
}
