export const batchTypes = {};
