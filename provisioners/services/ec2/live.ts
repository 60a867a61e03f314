import * as networks from "./live-networks.js";
import * as securityGroups from "./live-security-groups.js";

export const ec2Types = { ...networks, ...securityGroups };
