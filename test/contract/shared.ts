// What the cases share.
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

export const ROLE_ARN = "arn:aws:iam::123456789012:role/service";
export const UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";

export const arnLike = (service: string, resource: string) =>
  new RegExp(`^arn:aws:${service}:us-east-1:\\d{12}:${resource}$`);
export const ref = (name: string) => ({ Ref: name });
export const getAtt = (name: string, attribute = "Arn") => ({ "Fn::GetAtt": [name, attribute] });
export const needed = (type: string, Properties: object = {}) => ({ Type: `AWS::${type}`, Properties });

/** The keys of tags in any service's spelling, without AWS's own. */
export function keysOf(tags: object[] | Record<string, string> = []) {
  const keyOf = (tag: object) => Object.entries(tag).find(([name]) => /key$/i.test(name))![1] as string;
  return (Array.isArray(tags) ? tags.map(keyOf) : Object.keys(tags)).filter((key) => !key.startsWith("aws:"));
}
