export const elastiCacheTypes = {};
