export const kmsTypes = {};
