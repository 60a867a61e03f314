export const rdsTypes = {};
