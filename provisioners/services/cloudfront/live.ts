export const cloudFrontTypes = {};
