export const organizationsTypes = {};
