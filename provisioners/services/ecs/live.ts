export const ecsTypes = {};
