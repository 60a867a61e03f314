export const iamTypes = {};
