export const transferTypes = {};
