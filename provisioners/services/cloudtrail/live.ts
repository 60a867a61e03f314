export const cloudTrailTypes = {};
