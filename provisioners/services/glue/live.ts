export const glueTypes = {};
