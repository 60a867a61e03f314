export const ecrTypes = {};
