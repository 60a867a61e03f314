export const serviceDiscoveryTypes = {};
