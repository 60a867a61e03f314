export const elasticLoadBalancingV2Types = {};
