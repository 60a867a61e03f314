export const schedulerTypes = {};
