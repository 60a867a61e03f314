import * as gateways from "./live-gateways.js";
import * as instances from "./live-instances.js";
import * as lists from "./live-network-acls.js";
import * as networks from "./live-networks.js";
import * as routes from "./live-routes.js";
import * as securityGroups from "./live-security-groups.js";

export const ec2Types = { ...gateways, ...instances, ...lists, ...networks, ...routes, ...securityGroups };
