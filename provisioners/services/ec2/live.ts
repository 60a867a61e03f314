export const ec2Types = {};
