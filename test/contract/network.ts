// What the cases that need a network share.
export const inVpc = { VpcId: { Ref: "Vpc" } };
export const Vpc = { Type: "AWS::EC2::VPC", Properties: { CidrBlock: "10.0.0.0/16" } };

const subnet = (CidrBlock: string, AvailabilityZone: string) => ({
  Type: "AWS::EC2::Subnet",
  Properties: { ...inVpc, CidrBlock, AvailabilityZone },
});
export const SubnetA = subnet("10.0.0.0/24", "us-east-1a");
export const SubnetB = subnet("10.0.1.0/24", "us-east-1b");

export const FIRST_TAGS = [{ Key: "a", Value: "1" }];
export const SECOND_TAGS = [{ Key: "b", Value: "2" }];

export const ec2Id = (prefix: string) => new RegExp(`^${prefix}-[0-9a-f]{17}$`);

/** Without AWS's own. */
export function tagsIn<Tag extends { Key?: string }>(holder: { Tags?: Tag[] } | undefined) {
  return (holder?.Tags ?? []).filter(({ Key }) => !Key!.startsWith("aws:"));
}
