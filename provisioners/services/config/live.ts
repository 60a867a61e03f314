export const configTypes = {};
