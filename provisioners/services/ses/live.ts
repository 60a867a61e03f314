export const sesTypes = {};
